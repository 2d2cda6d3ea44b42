#include "model/analysis/mismatch.h"

#include <glib/gi18n.h>

#include "model/analysis/lines.h"
#include "model/base/hash.h"
#include "model/providers/code-reader.h"
#include "model/source/declarations.h"
#include "model/source/fingerprint.h"
#include "model/source/structure.h"

/* A frame that has a line, and what it called there. */
typedef struct
{
  EmberFrameId frame;
  EmberFunctionId callee; /* EMBER_NONE for a leaf */
} CallSite;

/* The call sites of one metric by file, and the results of checking them. It is attached to the finder. */
typedef struct
{
  /* A comparison holds its finder, so a reference would be a cycle. That to `symbols` tells a later profile at the
   * same address from this one. */
  EmberProfile *profile;
  EmberSymbols *symbols;
  const EmberMetric *metric;
  EmberMap file_indices; /* from ember_lines_identify_file() to an index of `files` */
  GPtrArray *files;      /* arrays of CallSite */
  GHashTable *sources;   /* the set of checked sources, whose references keep their addresses unique */
  EmberMap result_indices;
  GPtrArray *results; /* a message or nullptr for each check of a source */
} MismatchCache;

static constexpr char CACHE_KEY[] = "ember-mismatch-cache";
static GMutex cache_mutex;

static const EmberLineRange *
find_body (const GArray *bodies, guint line)
{
  for (guint i = 0; bodies != nullptr && i < bodies->len; i++)
    if (g_array_index (bodies, EmberLineRange, i).first <= line &&
        line <= g_array_index (bodies, EmberLineRange, i).last)
      return &g_array_index (bodies, EmberLineRange, i);
  return nullptr;
}

static bool
range_contains_name (const EmberStructure *structure, EmberLineRange range, EmberStr name)
{
  for (guint line = range.first; line <= range.last; line++)
    if (ember_contains_identifier (ember_structure_get_code (structure, line), name))
      return true;
  return false;
}

/* javac puts bridge methods and the members of records and enums on the header of their class, and ECJ on line 1. A
 * Python function starts at its decorators. */
static bool
is_header_line (const EmberStructure *structure, guint line)
{
  static const char *const keywords[] = { "class", "interface", "enum", "record", "new" };
  const EmberLineRange statement = ember_structure_get_statement (structure, line);

  if (line == 1 || ember_str_has_prefix (ember_str_trim_start (ember_structure_get_code (structure, line)), "@"))
    return true;
  if (ember_structure_get_syntax (structure) != EMBER_SYNTAX_JAVA ||
      ember_str_find_first (ember_structure_get_code (structure, statement.last), '{') == nullptr)
    return false;
  for (gsize i = 0; i < G_N_ELEMENTS (keywords); i++)
    if (range_contains_name (structure, statement, ember_str (keywords[i])))
      return true;
  return false;
}

/* Returns the name of the function whose body must contain the frame's line, or an empty string. */
static EmberStr
get_enclosing_name (const EmberSource *source, const EmberProfile *profile, const EmberFunction *function)
{
  const EmberSyntax syntax = ember_structure_get_syntax (ember_source_get_structure (source));

  /* Initializers lie outside of any method. */
  if (syntax == EMBER_SYNTAX_JAVA && function->language == EMBER_LANGUAGE_JAVA &&
      !g_str_has_suffix (function->name, ">") && strstr (function->name, ".lambda$new$") == nullptr)
    return ember_function_get_declared_name (function);
  /* Go's own profiler has a frame for each inlined call, which perf need not have. */
  if (syntax == EMBER_SYNTAX_PYTHON || (syntax == EMBER_SYNTAX_GO && g_str_equal (profile->format, "pprof")))
    return ember_get_last_identifier (ember_str (function->name));
  return EMBER_STR_NONE;
}

/* Compilers, macros and annotation processors write many functions that no source names. */
static bool
is_function_missing (const EmberSource *source, const EmberFunction *function, const EmberFrame *frame)
{
  static const char *const implicit_names[] = { "values",   "valueOf", "equals", "hashCode",
                                                "toString", "static",  "null",   nullptr };
  const EmberStructure *structure = ember_source_get_structure (source);
  const EmberSyntax syntax = ember_structure_get_syntax (structure);
  const EmberStr name = ember_function_get_declared_name (function);
  bool must_be_named;

  if (name.length == 0 || ember_is_digit (name.data[0]) || ember_structure_get_uses (structure, name) != nullptr)
    return false;
  if (syntax == EMBER_SYNTAX_JAVA)
    must_be_named = function->language == EMBER_LANGUAGE_JAVA && !ember_str_is_any (name, implicit_names) &&
                    !is_header_line (structure, frame->line);
  else if (syntax == EMBER_SYNTAX_PYTHON)
    must_be_named = ember_str_is (name, function->name);
  else
    must_be_named = frame->level <= 1 && g_str_has_suffix (source->location, ".c") && name.data[0] != '_' &&
                    strstr (source->text, "G_DEFINE_") == nullptr && strstr (source->text, "##") == nullptr;
  return must_be_named &&
         !range_contains_name (structure, (EmberLineRange){ 1, ember_source_count_lines (source) }, name);
}

static bool
has_generated_functions (const EmberSource *source)
{
  return strstr (source->text, "lombok") != nullptr || strstr (source->text, "//go:linkname") != nullptr;
}

/* V8 records only where a function's parameter list starts. */
static char *
check_script_position (const EmberStructure *structure, const EmberFunction *function)
{
  guint line = 0;

  if (ember_function_get_script (function, &line).length == 0 || line == 1 ||
      ember_structure_get_syntax (structure) != EMBER_SYNTAX_JAVASCRIPT || strchr (function->name, '<') != nullptr)
    return nullptr;

  const EmberStr code = ember_structure_get_code (structure, line);

  /* A literal may be a template that contains the function. */
  if (ember_str_find_first (code, '(') != nullptr || ember_str_find_first (code, '"') != nullptr ||
      ember_str_find (code, "=>") != nullptr || ember_str_find (code, "class") != nullptr)
    return nullptr;
  return g_strdup_printf (_ ("This is not the file that was recorded: no function starts on line %u."), line);
}

char *
ember_source_check_frame (const EmberSource *source, const EmberProfile *profile, EmberFrameId id)
{
  const EmberFrame *frame = ember_symbols_get_frame (profile->symbols, id);
  const EmberFunction *function = ember_symbols_get_function (profile->symbols, frame->function);
  const EmberStructure *structure = ember_source_get_structure (source);
  const guint line_count = ember_source_count_lines (source);

  /* Kotlin numbers the lines that it inlines from past the end of the file. */
  if (frame->line > line_count && g_str_has_suffix (source->location, ".kt"))
    return nullptr;
  if (frame->line > line_count)
    return g_strdup_printf (
        ngettext ("This is not the file that was recorded: it has %u line, and the capture has line %u.",
                  "This is not the file that was recorded: it has %u lines, and the capture has line %u.", line_count),
        line_count, frame->line);
  if (is_function_missing (source, function, frame) && !has_generated_functions (source))
    return g_strdup_printf (_ ("This is not the file that was recorded: it has no method %s."), function->short_name);
  if (frame->line == 0)
    return check_script_position (structure, function);
  if (frame->line > 1 && ember_structure_get_code (structure, frame->line).length == 0)
    return g_strdup_printf (_ ("This is not the file that was recorded: the capture has line %u, which holds no code."),
                            frame->line);

  const GArray *bodies = ember_structure_get_bodies (structure, get_enclosing_name (source, profile, function));

  if (bodies != nullptr && find_body (bodies, frame->line) == nullptr && !is_header_line (structure, frame->line) &&
      !has_generated_functions (source))
    return g_strdup_printf (
        _ ("This is not the file that was recorded: the capture has %s on line %u, which is outside that method."),
        function->short_name, frame->line);
  return nullptr;
}

typedef enum
{
  CALL_UNDECIDED,
  CALL_CONFIRMED,
  CALL_MOVED,
} CallStatus;

/* Many calls have no name in the source. So a call has moved only if its statement lacks the callee's name while
 * another statement of the method calls that name. */
static CallStatus
check_call (const EmberSource *source, const EmberProfile *profile, const CallSite *site)
{
  static const char *const implicit_names[] = { "valueOf",     "toString",       "append",        "iterator",
                                                "hasNext",     "next",           "close",         "hashCode",
                                                "equals",      "ordinal",        "intValue",      "longValue",
                                                "shortValue",  "byteValue",      "charValue",     "floatValue",
                                                "getClass",    "requireNonNull", "loadClass",     "invoke",
                                                "doubleValue", "booleanValue",   "addSuppressed", nullptr };
  const EmberStructure *structure = ember_source_get_structure (source);
  const EmberFrame *frame = ember_symbols_get_frame (profile->symbols, site->frame);
  const EmberFunction *function = ember_symbols_get_function (profile->symbols, frame->function);
  const EmberLineRange *body =
      find_body (ember_structure_get_bodies (structure, get_enclosing_name (source, profile, function)), frame->line);

  if (body == nullptr || site->callee == EMBER_NONE)
    return CALL_UNDECIDED;

  const EmberFunction *callee = ember_symbols_get_function (profile->symbols, site->callee);
  const EmberStr name = ember_get_last_identifier (ember_str (callee->name));
  const GArray *uses = ember_structure_get_uses (structure, name);
  const EmberLineRange statement = ember_structure_get_statement (structure, frame->line);

  if (uses == nullptr || callee->language != function->language)
    return CALL_UNDECIDED;
  /* The text, and not the code, because an f-string can contain a call. */
  for (guint line = statement.first; line <= statement.last; line++)
    if (ember_contains_identifier (ember_source_get_line (source, line), name))
      return CALL_CONFIRMED;
  if (range_contains_name (structure, statement, name))
    return CALL_CONFIRMED;
  if (ember_str_is_any (name, implicit_names) || ember_str_has_prefix (name, "__") ||
      ember_str_equal (name, ember_get_last_identifier (ember_str (function->name))))
    return CALL_UNDECIDED;
  for (guint i = 0; i < uses->len && g_array_index (uses, guint, i) <= body->last; i++)
    if (g_array_index (uses, guint, i) >= body->first)
      return CALL_MOVED;
  return CALL_UNDECIDED;
}

/* A sampler can attribute a call to the wrong line, but an edit moves all the calls below it. So a moved call counts
 * only if no call on or below its line is confirmed. `sites` is sorted by descending line. */
static char *
check_calls (const EmberSource *source, const EmberProfile *profile, const GArray *sites)
{
  const CallSite *moved = nullptr;
  guint moved_line = 0;

  for (guint i = 0; i < sites->len; i++)
    {
      const CallSite *site = &g_array_index (sites, CallSite, i);
      const guint line = ember_symbols_get_frame (profile->symbols, site->frame)->line;

      if (line < moved_line)
        break;

      const CallStatus status = check_call (source, profile, site);

      if (status == CALL_CONFIRMED)
        return nullptr;
      if (status == CALL_MOVED && moved == nullptr)
        {
          moved = site;
          moved_line = line;
        }
    }
  if (moved == nullptr)
    return nullptr;
  return g_strdup_printf (
      _ ("This is not the file that was recorded: the capture calls %s from line %u, and the file from another line."),
      ember_symbols_get_function (profile->symbols, moved->callee)->short_name, moved_line);
}

static int
compare_sites (gconstpointer a, gconstpointer b, gpointer symbols)
{
  const CallSite *first = a, *second = b;
  int order = EMBER_COMPARE (ember_symbols_get_frame (symbols, second->frame)->line,
                             ember_symbols_get_frame (symbols, first->frame)->line);

  if (order == 0)
    order = ember_symbols_compare_frames (symbols, first->frame, second->frame);
  if (order != 0 || first->callee == EMBER_NONE || second->callee == EMBER_NONE)
    return order != 0 ? order : EMBER_COMPARE (first->callee, second->callee);
  return ember_symbols_compare_functions (symbols, first->callee, second->callee);
}

static char *
check_file (const MismatchCache *self,
            const EmberSource *source,
            EmberSourceFinder *finder,
            const GArray *recorded_sites)
{
  g_autoptr (GArray) sites = g_array_new (false, false, sizeof (CallSite));
  char *mismatch = nullptr;

  /* One relative path can name several files. */
  for (guint i = 0; i < recorded_sites->len; i++)
    {
      const CallSite *site = &g_array_index (recorded_sites, CallSite, i);
      g_autoptr (EmberSource) site_source = ember_source_finder_find (finder, self->profile, site->frame);

      if (site_source == source)
        g_array_append_vals (sites, site, 1);
    }
  g_array_sort_with_data (sites, compare_sites, self->profile->symbols);
  for (guint i = sites->len; mismatch == nullptr && i-- > 0;)
    mismatch = ember_source_check_frame (source, self->profile, g_array_index (sites, CallSite, i).frame);
  return mismatch != nullptr ? mismatch : check_calls (source, self->profile, sites);
}

static void
add_site (MismatchCache *self, EmberMap *seen_sites, EmberFrameId id, EmberFrameId callee_frame)
{
  const EmberSymbols *symbols = self->profile->symbols;
  const gsize seen_count = seen_sites->size;

  if (ember_symbols_get_frame (symbols, id)->line == 0)
    return;
  ember_map_add (seen_sites, (guint64) id << 32 | callee_frame, 0);
  if (seen_sites->size == seen_count)
    return;

  const CallSite site = { id, callee_frame != EMBER_NONE ? ember_symbols_get_frame (symbols, callee_frame)->function
                                                         : EMBER_NONE };
  const guint32 index =
      ember_map_add (&self->file_indices, ember_lines_identify_file (symbols, ember_symbols_get_frame (symbols, id)),
                     self->files->len);

  if (index == self->files->len)
    g_ptr_array_add (self->files, g_array_new (false, false, sizeof (CallSite)));
  g_array_append_val (g_ptr_array_index (self->files, index), site);
}

static void
collect_sites (MismatchCache *self)
{
  const GArray *batches = ember_profile_get_samples (self->profile, self->metric, nullptr, nullptr);
  g_auto (EmberMap) seen_stacks = {};
  g_auto (EmberMap) seen_sites = {};

  for (guint i = 0; batches != nullptr && i < batches->len; i++)
    for (guint32 j = 0; j < g_array_index (batches, EmberBatch, i).length; j++)
      {
        EmberStackId stack = ember_batch_get (&g_array_index (batches, EmberBatch, i), j).stack;

        for (EmberFrameId callee = EMBER_NONE; stack != EMBER_NONE;)
          {
            const EmberStackSegment *segment = ember_stacks_get (self->profile->stacks, stack);
            const guint32 seen_count = (guint32) seen_stacks.size;
            const bool is_new = ember_map_add (&seen_stacks, stack, seen_count) == seen_count;
            /* Of a segment that was seen before, only the callee of its last frame can be new. */
            const guint32 first = is_new || segment->length == 0 ? 0 : segment->length - 1;

            for (guint32 k = segment->length; k-- > first; callee = segment->frames[k])
              add_site (self, &seen_sites, segment->frames[k], callee);
            stack = is_new ? segment->parent : EMBER_NONE;
          }
      }
}

static void
mismatch_cache_free (gpointer data)
{
  MismatchCache *self = data;

  g_ptr_array_unref (self->results);
  ember_map_clear (&self->result_indices);
  g_hash_table_unref (self->sources);
  g_clear_pointer (&self->files, g_ptr_array_unref);
  ember_map_clear (&self->file_indices);
  ember_symbols_unref (self->symbols);
  g_free (self);
}

static MismatchCache *
ensure_cache (EmberSourceFinder *finder, EmberProfile *profile, const EmberMetric *metric)
{
  MismatchCache *self = g_object_get_data (G_OBJECT (finder), CACHE_KEY);

  if (self != nullptr && self->profile == profile && self->symbols == profile->symbols && self->metric == metric)
    return self;
  self = g_new (MismatchCache, 1);
  *self = (MismatchCache){ .profile = profile,
                           .symbols = ember_symbols_ref (profile->symbols),
                           .metric = metric,
                           .sources =
                               g_hash_table_new_full (nullptr, nullptr, (GDestroyNotify) ember_source_unref, nullptr),
                           .results = g_ptr_array_new_with_free_func (g_free) };
  g_object_set_data_full (G_OBJECT (finder), CACHE_KEY, self, mismatch_cache_free);
  return self;
}

static const GArray *
find_sites (MismatchCache *self, EmberFrameId frame)
{
  const EmberSymbols *symbols = self->profile->symbols;

  if (self->files == nullptr)
    {
      self->files = g_ptr_array_new_with_free_func ((GDestroyNotify) g_array_unref);
      collect_sites (self);
    }

  const guint32 index = ember_map_lookup (
      &self->file_indices, ember_lines_identify_file (symbols, ember_symbols_get_frame (symbols, frame)));

  return index != EMBER_NONE ? g_ptr_array_index (self->files, index) : nullptr;
}

char *
ember_source_find_mismatch (EmberSource *source, EmberSourceFinder *finder, const EmberSlice *slice, EmberFrameId frame)
{
  if (source->version_warning != nullptr)
    return g_strdup (source->version_warning);
  if (source->is_verified)
    return nullptr;

  const EmberSourceFingerprint *fingerprint = ember_code_reader_get_fingerprint (slice->profile->code, frame);
  char *mismatch = nullptr;

  g_mutex_lock (&cache_mutex);

  MismatchCache *self =
      ensure_cache (finder, slice->profile, slice->metric->is_baseline ? slice->metric->paired_metric : slice->metric);
  const GArray *sites = fingerprint == nullptr ? find_sites (self, frame) : nullptr;

  if (fingerprint != nullptr || sites != nullptr)
    {
      const guint32 index = ember_map_add (
          &self->result_indices, ember_hash_pair ((guintptr) source, (guintptr) fingerprint | (guintptr) sites),
          self->results->len);

      if (!g_hash_table_contains (self->sources, source))
        g_hash_table_add (self->sources, ember_source_ref (source));
      if (index == self->results->len && fingerprint != nullptr)
        g_ptr_array_add (self->results, ember_fingerprint_find_mismatch (fingerprint, source));
      else if (index == self->results->len)
        g_ptr_array_add (self->results, check_file (self, source, finder, sites));
      mismatch = g_strdup (g_ptr_array_index (self->results, index));
    }
  g_mutex_unlock (&cache_mutex);

  if (mismatch == nullptr && fingerprint == nullptr && slice->metric->paired_metric == nullptr)
    mismatch = ember_source_check_frame (source, slice->profile, frame);
  return mismatch;
}
