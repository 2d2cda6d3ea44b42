/* Functions match by their stable names. A module distinguishes two of one name only if both sides have it: a program
 * may have been renamed, and some formats have no modules. Files match by base name, since builds happen in different
 * directories. Threads match by name, except in a merge. */
#include "model/compare/matching.h"

#include "model/analysis/lines.h"
#include "model/base/hash.h"
#include "model/compare/line-matching.h"
#include "model/compare/stable-names.h"
#include "model/source/system-code.h"
#include "model/store/merged-threads.h"
#include "model/store/thread-pools.h"

#define AMBIGUOUS_PATH ((gpointer) "")

struct EmberCaptureMap
{
  EmberFrameMatcher *matcher;
  const EmberProfile *profile;
  EmberComparisonSide side;
  guint capture_index;
  guint32 n_registered_frames; /* with the line matcher */
  GHashTable *other_side_modules;
  /* By the capture's handle. They grow on demand, because a lazily loaded metric adds names. */
  GArray *functions;
  GArray *threads;
  GArray *details;
};

struct EmberFrameMatcher
{
  EmberSymbols *symbols;
  bool has_one_format;
  bool is_merge;
  GHashTable *modules[EMBER_N_SIDES]; /* sets of module names and paths */
  GHashTable *ambiguous_modules;      /* the names that several paths of one capture have, such as __init__.py */
  GPtrArray *maps[EMBER_N_SIDES];
  EmberMap function_of_name;
  EmberLineMatcher *lines;
  GHashTable *path_of_base_name; /* of the candidate side's source files */
};

static int
compare_functions (gconstpointer a, gconstpointer b, gpointer symbols)
{
  return ember_symbols_compare_functions (symbols, *(const EmberFunctionId *) a, *(const EmberFunctionId *) b);
}

/* Returns the most specific name of the function's module that the other side has too. */
static const char *
get_module_key (const EmberCaptureMap *self, const EmberFunction *function)
{
  if (function->language == EMBER_LANGUAGE_JAVA)
    return "";
  if (self->matcher->is_merge && self->matcher->has_one_format)
    return g_hash_table_contains (self->matcher->ambiguous_modules, function->module) ? function->module_path
                                                                                      : function->module;
  if (g_hash_table_contains (self->other_side_modules, function->module_path) &&
      g_hash_table_contains (self->matcher->ambiguous_modules, function->module))
    return function->module_path;
  return g_hash_table_contains (self->other_side_modules, function->module) ? function->module : "";
}

static EmberFunctionId
match_function (EmberCaptureMap *self, const EmberFunction *function, EmberStableName *name)
{
  EmberFunctionId match;
  guint64 key;

  ember_stable_name_set (name, function);
  key = ember_hash_pair (ember_hash (ember_str_from_gstring (name->name)),
                         ember_hash (ember_str (get_module_key (self, function))));
  match = ember_map_lookup (&self->matcher->function_of_name, key);
  if (match != EMBER_NONE)
    return match;

  match = ember_symbols_add_function (self->matcher->symbols,
                                      &(EmberFunctionSpec){ .name = ember_str_from_gstring (name->name),
                                                            .signature = EMBER_STR_NONE,
                                                            .module_path = ember_str (function->module_path),
                                                            .package_length = name->package_length,
                                                            .class_length = name->class_length,
                                                            .language = function->language });
  return ember_map_add (&self->matcher->function_of_name, key, match);
}

/* In the order of their names, since the first of several that match gives its module to them all. */
static void
match_new_functions (EmberCaptureMap *self)
{
  const EmberSymbols *symbols = self->profile->symbols;
  g_autoptr (GArray) ids = g_array_new (false, false, sizeof (EmberFunctionId));
  g_autoptr (GString) text = g_string_new (nullptr);
  EmberStableName name = { .name = text };

  for (EmberFunctionId id = self->functions->len; id < ember_symbols_count_functions (symbols); id++)
    g_array_append_val (ids, id);
  g_array_set_size (self->functions, self->functions->len + ids->len);
  g_array_sort_with_data (ids, compare_functions, (gpointer) symbols);
  for (guint i = 0; i < ids->len; i++)
    {
      const EmberFunctionId id = g_array_index (ids, EmberFunctionId, i);

      g_array_index (self->functions, EmberFunctionId, id) =
          match_function (self, ember_symbols_get_function (symbols, id), &name);
    }
}

static EmberFunctionId
get_matched_function (const EmberCaptureMap *self, EmberFrameId id)
{
  const EmberFunctionId function = ember_symbols_get_frame (self->profile->symbols, id)->function;

  g_assert (function < self->functions->len);
  return g_array_index (self->functions, EmberFunctionId, function);
}

/* Returns the number of frames that are registered. */
static guint32
register_new_frames (EmberCaptureMap *self)
{
  const guint32 n_frames = ember_symbols_count_frames (self->profile->symbols);

  match_new_functions (self);
  for (; self->n_registered_frames < n_frames; self->n_registered_frames++)
    {
      const EmberFrameId id = self->n_registered_frames;

      ember_line_matcher_add_frame (self->matcher->lines, self->side, self->profile, id,
                                    get_matched_function (self, id));
    }
  return n_frames;
}

static void
register_source_files (const EmberCaptureMap *self)
{
  GHashTable *paths = self->matcher->path_of_base_name;

  for (EmberFrameId id = 0, n_frames = ember_symbols_count_frames (self->profile->symbols); id < n_frames; id++)
    {
      const char *path = ember_symbols_get_frame (self->profile->symbols, id)->file;
      const char *base_name = ember_str_get_basename (ember_str (path)).data;
      const char *other_path = g_hash_table_lookup (paths, base_name);
      const bool is_unique = other_path == nullptr || g_str_equal (other_path, path);

      g_hash_table_insert (paths, (gpointer) base_name, is_unique ? (gpointer) path : AMBIGUOUS_PATH);
    }
}

static void
capture_map_free (gpointer data)
{
  EmberCaptureMap *self = data;

  g_array_unref (self->functions);
  g_array_unref (self->threads);
  g_array_unref (self->details);
  g_free (self);
}

static void
add_capture (EmberFrameMatcher *self, EmberComparisonSide side, const EmberProfile *profile)
{
  g_autoptr (GHashTable) path_of_module = g_hash_table_new (nullptr, nullptr);
  EmberCaptureMap *map = g_new (EmberCaptureMap, 1);

  *map = (EmberCaptureMap){ .matcher = self,
                            .profile = profile,
                            .side = side,
                            .capture_index = self->maps[side]->len,
                            .other_side_modules =
                                self->modules[side == EMBER_SIDE_BASELINE ? EMBER_SIDE_CANDIDATE : EMBER_SIDE_BASELINE],
                            .functions = g_array_new (false, false, sizeof (EmberFunctionId)),
                            .threads = g_array_new (false, false, sizeof (EmberThreadId)),
                            .details = g_array_new (false, false, sizeof (EmberDetailId)) };
  g_ptr_array_add (self->maps[side], map);
  for (EmberFunctionId id = 0; id < ember_symbols_count_functions (profile->symbols); id++)
    {
      const EmberFunction *function = ember_symbols_get_function (profile->symbols, id);
      const char *other_path = g_hash_table_lookup (path_of_module, function->module);

      if (other_path != nullptr && other_path != function->module_path)
        g_hash_table_add (self->ambiguous_modules, (gpointer) function->module);
      g_hash_table_insert (path_of_module, (gpointer) function->module, (gpointer) function->module_path);
      g_hash_table_add (self->modules[side], (gpointer) function->module);
      g_hash_table_add (self->modules[side], (gpointer) function->module_path);
    }
}

EmberFrameMatcher *
ember_frame_matcher_new (GArray *const captures[EMBER_N_SIDES],
                         EmberSymbols *symbols,
                         EmberSourceFinder *const finders[EMBER_N_SIDES])
{
  const char *format = g_array_index (captures[EMBER_SIDE_CANDIDATE], EmberCapture, 0).profile->format;
  EmberFrameMatcher *self = g_new (EmberFrameMatcher, 1);

  *self = (EmberFrameMatcher){ .symbols = symbols,
                               .lines = ember_line_matcher_new (finders),
                               .has_one_format = true,
                               .is_merge = captures[EMBER_SIDE_BASELINE]->len == 0,
                               .ambiguous_modules = g_hash_table_new (g_str_hash, g_str_equal),
                               .path_of_base_name = g_hash_table_new (g_str_hash, g_str_equal) };
  for (EmberComparisonSide side = 0; side < EMBER_N_SIDES; side++)
    {
      self->modules[side] = g_hash_table_new (g_str_hash, g_str_equal);
      self->maps[side] = g_ptr_array_new_with_free_func (capture_map_free);
    }
  for (EmberComparisonSide side = 0; side < EMBER_N_SIDES; side++)
    for (guint i = 0; i < captures[side]->len; i++)
      {
        const EmberProfile *profile = g_array_index (captures[side], EmberCapture, i).profile;

        self->has_one_format &= g_strcmp0 (profile->format, format) == 0;
        add_capture (self, side, profile);
      }

  /* The candidate's modules and paths are the ones that are shown. */
  for (guint i = 0; i < self->maps[EMBER_SIDE_CANDIDATE]->len; i++)
    {
      register_new_frames (g_ptr_array_index (self->maps[EMBER_SIDE_CANDIDATE], i));
      register_source_files (g_ptr_array_index (self->maps[EMBER_SIDE_CANDIDATE], i));
    }
  for (guint i = 0; i < self->maps[EMBER_SIDE_BASELINE]->len; i++)
    register_new_frames (g_ptr_array_index (self->maps[EMBER_SIDE_BASELINE], i));
  return self;
}

void
ember_frame_matcher_free (EmberFrameMatcher *self)
{
  for (EmberComparisonSide side = 0; side < EMBER_N_SIDES; side++)
    {
      g_ptr_array_unref (self->maps[side]);
      g_hash_table_unref (self->modules[side]);
    }
  g_hash_table_unref (self->ambiguous_modules);
  g_hash_table_unref (self->path_of_base_name);
  ember_map_clear (&self->function_of_name);
  ember_line_matcher_free (self->lines);
  g_free (self);
}

EmberCaptureMap *
ember_frame_matcher_get_map (EmberFrameMatcher *self, EmberComparisonSide side, guint capture_index)
{
  g_return_val_if_fail (capture_index < self->maps[side]->len, nullptr);

  return g_ptr_array_index (self->maps[side], capture_index);
}

static const char *
match_file (const EmberCaptureMap *self, const EmberFrame *frame)
{
  const char *candidate_path =
      g_hash_table_lookup (self->matcher->path_of_base_name, ember_str_get_basename (ember_str (frame->file)).data);

  /* Only some formats record the file of a class. */
  if (ember_symbols_get_function (self->profile->symbols, frame->function)->language == EMBER_LANGUAGE_JAVA)
    return self->matcher->has_one_format ? frame->file : "";
  return candidate_path != nullptr && *candidate_path != '\0' ? candidate_path : frame->file;
}

EmberFrameId *
ember_capture_map_dup_frames (EmberCaptureMap *self)
{
  const guint32 n_frames = register_new_frames (self);
  EmberFrameId *frames = ember_new_large (EmberFrameId, n_frames);
  EmberSymbols *symbols = self->matcher->symbols;

  for (EmberFrameId id = 0; id < n_frames; id++)
    {
      const EmberFrame *frame = ember_symbols_get_frame (self->profile->symbols, id);
      const EmberFunctionId function = get_matched_function (self, id);
      guint32 line = frame->line;

      if (self->side == EMBER_SIDE_BASELINE)
        line = ember_line_matcher_map_line (self->matcher->lines, self->profile, id, function);
      frames[id] = ember_symbols_add_frame (
          symbols, &(EmberFrame){ .function = function,
                                  .line = line,
                                  .file = ember_symbols_add_string (symbols, ember_str (match_file (self, frame))),
                                  .offset = EMBER_NO_OFFSET,
                                  .kind = frame->kind,
                                  .level = frame->level > 1 ? 2 : 0 });
    }
  return frames;
}

guint64
ember_thread_get_comparison_key (const EmberThread *thread)
{
  return ember_hash (ember_str (ember_thread_merge_virtual (thread).name));
}

static EmberThreadId
copy_thread (const EmberCaptureMap *self, const EmberThread *source)
{
  EmberSymbols *symbols = self->matcher->symbols;
  const EmberThreadId copy = ember_symbols_add_thread (
      symbols, ember_thread_get_merged_key (source, self->capture_index), source->tid, source->idle);

  ember_symbols_set_thread_name (symbols, copy, ember_str (source->name), 0);
  ember_symbols_set_thread_pid (symbols, copy, source->pid);
  ember_symbols_set_thread_kind (symbols, copy, source->kind);
  ember_symbols_set_process_name (symbols, copy, ember_str (source->process_name));
  return copy;
}

static EmberThreadId
match_thread (const EmberCaptureMap *self, const EmberThread *thread)
{
  const EmberThread source = ember_thread_merge_virtual (thread);
  const EmberThreadId match = ember_symbols_add_thread (
      self->matcher->symbols, ember_thread_get_comparison_key (&source), EMBER_NO_ID, source.idle);

  ember_symbols_set_thread_name (self->matcher->symbols, match, ember_str (source.name), 0);
  return match;
}

EmberThreadId
ember_capture_map_get_thread (EmberCaptureMap *self, EmberThreadId thread)
{
  while (self->threads->len <= thread)
    {
      const EmberThread *source = ember_symbols_get_thread (self->profile->symbols, self->threads->len);
      const EmberThreadId match = self->matcher->is_merge ? copy_thread (self, source) : match_thread (self, source);

      g_array_append_val (self->threads, match);
    }
  return g_array_index (self->threads, EmberThreadId, thread);
}

EmberDetailId
ember_capture_map_get_detail (EmberCaptureMap *self, EmberDetailId detail)
{
  while (self->details->len <= detail)
    {
      const EmberDetailId match = ember_symbols_add_detail (
          self->matcher->symbols, ember_str (ember_symbols_get_detail (self->profile->symbols, self->details->len)));

      g_array_append_val (self->details, match);
    }
  return g_array_index (self->details, EmberDetailId, detail);
}
