#include "model/compare/line-matching.h"

#include "model/base/hash.h"
#include "model/compare/line-map.h"

/* Only this many lines of a method on each side are used to look for a shift. */
static constexpr guint MAX_COMPARED_LINES = 64;

typedef enum : guint8
{
  PAIRING_UNDECIDED,
  PAIRING_BY_DIFF,
  PAIRING_BY_NUMBER,
  PAIRING_NONE,
} Pairing;

/* The lines of a method in one file. */
typedef struct
{
  GArray *lines[EMBER_N_SIDES]; /* distinct guint32 */
  const EmberProfile *candidate;
  EmberFrameId candidate_frame;
  Pairing pairing;
  const GArray *line_map; /* for PAIRING_BY_DIFF */
} Method;

struct EmberLineMatcher
{
  EmberSourceFinder *finders[EMBER_N_SIDES];
  GArray *methods; /* Method */
  EmberMap index_of_method;
  EmberMap registered_lines;
  GHashTable *line_maps; /* by the locations of both versions */
};

static void
method_clear (gpointer data)
{
  for (EmberComparisonSide side = 0; side < EMBER_N_SIDES; side++)
    g_array_unref (((Method *) data)->lines[side]);
}

EmberLineMatcher *
ember_line_matcher_new (EmberSourceFinder *const finders[EMBER_N_SIDES])
{
  EmberLineMatcher *self = g_new0 (EmberLineMatcher, 1);

  for (EmberComparisonSide side = 0; side < EMBER_N_SIDES; side++)
    g_set_object (&self->finders[side], finders[side]);
  self->methods = g_array_new (false, false, sizeof (Method));
  g_array_set_clear_func (self->methods, method_clear);
  self->line_maps = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, (GDestroyNotify) g_array_unref);
  return self;
}

void
ember_line_matcher_free (EmberLineMatcher *self)
{
  for (EmberComparisonSide side = 0; side < EMBER_N_SIDES; side++)
    g_clear_object (&self->finders[side]);
  g_hash_table_unref (self->line_maps);
  ember_map_clear (&self->registered_lines);
  ember_map_clear (&self->index_of_method);
  g_array_unref (self->methods);
  g_free (self);
}

static guint32
add_method (EmberLineMatcher *self, const EmberProfile *capture, const EmberFrame *frame, EmberFunctionId function)
{
  /* Only some formats record the file of a class. */
  const bool is_java = ember_symbols_get_function (capture->symbols, frame->function)->language == EMBER_LANGUAGE_JAVA;
  const guint64 file_key = is_java ? 0 : ember_hash (ember_str_get_basename (ember_str (frame->file)));
  const guint32 index =
      ember_map_add (&self->index_of_method, ember_hash_pair (function, file_key), self->methods->len);

  if (index == self->methods->len)
    g_array_append_vals (self->methods,
                         &(Method){ .lines = { g_array_new (false, false, sizeof (guint32)),
                                               g_array_new (false, false, sizeof (guint32)) } },
                         1);
  return index;
}

void
ember_line_matcher_add_frame (EmberLineMatcher *self,
                              EmberComparisonSide side,
                              const EmberProfile *capture,
                              EmberFrameId id,
                              EmberFunctionId function)
{
  const EmberFrame *frame = ember_symbols_get_frame (capture->symbols, id);

  if (frame->line == 0)
    return;

  const guint32 index = add_method (self, capture, frame, function);
  const guint32 n_registered = (guint32) self->registered_lines.size;
  Method *method = &g_array_index (self->methods, Method, index);

  if (ember_map_add (&self->registered_lines, ember_hash_pair ((guint64) index << 32 | frame->line, side),
                     n_registered) == n_registered)
    g_array_append_val (method->lines[side], frame->line);
  if (side == EMBER_SIDE_CANDIDATE && method->candidate == nullptr)
    {
      method->candidate = capture;
      method->candidate_frame = id;
    }
}

static int
compare_lines (gconstpointer a, gconstpointer b)
{
  return EMBER_COMPARE (*(const guint32 *) a, *(const guint32 *) b);
}

/* Whether more lines coincide as they are than with any shift, and they are at least half of the smaller side's. */
static bool
is_unmoved (const Method *method)
{
  const GArray *before = method->lines[EMBER_SIDE_BASELINE], *after = method->lines[EMBER_SIDE_CANDIDATE];
  const guint n_before = MIN (before->len, MAX_COMPARED_LINES), n_after = MIN (after->len, MAX_COMPARED_LINES);
  g_autofree guint *counts = g_new0 (guint, (gsize) n_before * n_after + 1);
  g_auto (EmberMap) index_of_shift = {};
  guint max_shifted_count = 0;

  for (EmberComparisonSide side = 0; side < EMBER_N_SIDES; side++)
    g_array_sort (method->lines[side], compare_lines);
  ember_map_add (&index_of_shift, 0, 0);
  for (guint i = 0; i < n_before; i++)
    for (guint j = 0; j < n_after; j++)
      {
        const guint32 shift = g_array_index (after, guint32, j) - g_array_index (before, guint32, i);
        const guint count = ++counts[ember_map_add (&index_of_shift, shift, (guint32) index_of_shift.size)];

        max_shifted_count = MAX (max_shifted_count, shift != 0 ? count : 0);
      }
  return counts[0] >= max_shifted_count && 2 * counts[0] >= MIN (n_before, n_after);
}

static const GArray *
find_line_map (EmberLineMatcher *self, const Method *method, const EmberProfile *baseline, EmberFrameId frame)
{
  if (self->finders[EMBER_SIDE_BASELINE] == nullptr || self->finders[EMBER_SIDE_CANDIDATE] == nullptr)
    return nullptr;

  g_autoptr (EmberSource) before = ember_source_finder_find (self->finders[EMBER_SIDE_BASELINE], baseline, frame);
  g_autoptr (EmberSource) after = nullptr;

  if (before != nullptr && method->candidate != nullptr)
    after = ember_source_finder_find (self->finders[EMBER_SIDE_CANDIDATE], method->candidate, method->candidate_frame);
  else if (before != nullptr)
    after = ember_source_finder_find (self->finders[EMBER_SIDE_CANDIDATE], baseline, frame);
  /* One file is one version. */
  if (after == nullptr || g_str_equal (before->location, after->location))
    return nullptr;

  g_autofree char *key = g_strconcat (before->location, "\n", after->location, nullptr);

  if (!g_hash_table_contains (self->line_maps, key))
    g_hash_table_insert (self->line_maps, g_strdup (key), ember_line_map_new (before, after));
  return g_hash_table_lookup (self->line_maps, key);
}

guint32
ember_line_matcher_map_line (EmberLineMatcher *self,
                             const EmberProfile *capture,
                             EmberFrameId id,
                             EmberFunctionId function)
{
  const EmberFrame *frame = ember_symbols_get_frame (capture->symbols, id);

  if (frame->line == 0)
    return 0;

  const guint32 index = add_method (self, capture, frame, function);
  Method *method = &g_array_index (self->methods, Method, index);

  if (method->pairing == PAIRING_UNDECIDED)
    {
      method->line_map = find_line_map (self, method, capture, id);
      if (method->line_map != nullptr)
        method->pairing = PAIRING_BY_DIFF;
      else
        method->pairing = is_unmoved (method) ? PAIRING_BY_NUMBER : PAIRING_NONE;
    }
  if (method->pairing == PAIRING_BY_DIFF)
    return frame->line < method->line_map->len ? g_array_index (method->line_map, guint32, frame->line) : 0;
  return method->pairing == PAIRING_BY_NUMBER ? frame->line : 0;
}
