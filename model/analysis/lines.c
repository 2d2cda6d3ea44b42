#include "model/analysis/lines.h"

#include "model/base/hash.h"
#include "model/source/declarations.h"
#include "model/source/system-code.h"

typedef guint64 (*OwnerFunc) (const EmberSymbols *symbols, const EmberFrame *frame);

static guint64
identify_method (const EmberSymbols *symbols, const EmberFrame *frame)
{
  return ember_hash_pair (frame->function, (guintptr) frame->file);
}

/* Java classes share a file with their outermost class. A function without a file is its own file. */
guint64
ember_lines_identify_file (const EmberSymbols *symbols, const EmberFrame *frame)
{
  const EmberFunction *function = ember_symbols_get_function (symbols, frame->function);
  const bool is_java = function->language == EMBER_LANGUAGE_JAVA;

  if (*frame->file != '\0')
    return ember_hash_pair ((guintptr) frame->file, is_java ? (guintptr) function->package : 0);
  if (is_java && !g_str_has_suffix (function->class_name, "$$Lambda"))
    return ember_hash_pair (ember_hash (ember_function_get_outermost_class (function)), (guintptr) function->package);
  return frame->function;
}

int
ember_lines_compare (gconstpointer a, gconstpointer b, gpointer symbols)
{
  const EmberLine *first = a, *second = b;
  const int order = ember_cost_summary_compare (&first->costs, &second->costs);

  return order != 0 ? order : ember_symbols_compare_frames (symbols, first->frame, second->frame);
}

typedef struct
{
  const EmberSymbols *symbols;
  OwnerFunc identify_owner;
  EmberMap index;
  GArray *frames; /* the first on each line */
} LineKeyTable;

static guint32
add_key (LineKeyTable *keys, EmberFrameId id)
{
  const EmberFrame *frame = ember_symbols_get_frame (keys->symbols, id);
  const guint32 key = ember_map_add (
      &keys->index, ember_hash_pair (keys->identify_owner (keys->symbols, frame), frame->line), keys->frames->len);

  if (key == keys->frames->len)
    g_array_append_val (keys->frames, id);
  else if (ember_symbols_compare_frames (keys->symbols, id, g_array_index (keys->frames, EmberFrameId, key)) < 0)
    g_array_index (keys->frames, EmberFrameId, key) = id;
  return key;
}

static GArray *
aggregate_lines (const EmberSlice *slice, OwnerFunc identify_owner)
{
  g_autofree guint32 *key_of_frame = ember_new_large (guint32, slice->n_frames);
  g_autoptr (GArray) frames = g_array_new (false, false, sizeof (EmberFrameId));
  LineKeyTable keys = { .symbols = slice->symbols, .identify_owner = identify_owner, .frames = frames };
  GArray *lines = g_array_new (false, false, sizeof (EmberLine));

  for (EmberFrameId id = 0; id < slice->n_frames; id++)
    key_of_frame[id] = add_key (&keys, id);

  g_autofree EmberCostSummary *costs = ember_aggregate_costs (slice, key_of_frame, frames->len);

  for (guint32 key = 0; key < frames->len; key++)
    if (!ember_cost_summary_is_empty (&costs[key]))
      g_array_append_vals (lines, &(EmberLine){ g_array_index (frames, EmberFrameId, key), costs[key] }, 1);
  g_array_sort_with_data (lines, ember_lines_compare, (gpointer) slice->symbols);
  ember_map_clear (&keys.index);
  return lines;
}

static gpointer
method_lines_new (EmberSlice *slice)
{
  return aggregate_lines (slice, identify_method);
}

static gpointer
file_lines_new (EmberSlice *slice)
{
  return aggregate_lines (slice, ember_lines_identify_file);
}

const GArray *
ember_slice_get_lines (EmberSlice *slice)
{
  return ember_slice_memoize (slice, EMBER_MEMO_METHOD_LINES, method_lines_new, (GDestroyNotify) g_array_unref);
}

static int
compare_line_numbers (gconstpointer a, gconstpointer b, gpointer symbols)
{
  return EMBER_COMPARE (ember_symbols_get_frame (symbols, ((const EmberLine *) a)->frame)->line,
                        ember_symbols_get_frame (symbols, ((const EmberLine *) b)->frame)->line);
}

GArray *
ember_lines_list_for_file (EmberSlice *slice, EmberFrameId id, const EmberSource *source)
{
  const EmberFrame *frame = ember_symbols_get_frame (slice->symbols, id);
  const EmberFunction *function = ember_symbols_get_function (slice->symbols, frame->function);
  const GArray *all_lines =
      ember_slice_memoize (slice, EMBER_MEMO_FILE_LINES, file_lines_new, (GDestroyNotify) g_array_unref);
  const bool by_class = source != nullptr && function->language == EMBER_LANGUAGE_JAVA && *frame->file == '\0';
  GArray *lines = g_array_new (false, false, sizeof (EmberLine));
  g_auto (EmberMap) is_inside = {};

  ember_map_add (&is_inside, ember_lines_identify_file (slice->symbols, frame), true);
  for (guint i = 0; i < all_lines->len; i++)
    {
      const EmberLine *line = &g_array_index (all_lines, EmberLine, i);
      const EmberFrame *line_frame = ember_symbols_get_frame (slice->symbols, line->frame);
      const EmberFunction *other = ember_symbols_get_function (slice->symbols, line_frame->function);
      const guint64 file = ember_lines_identify_file (slice->symbols, line_frame);

      if (by_class && other->package == function->package && ember_map_lookup (&is_inside, file) == EMBER_NONE)
        ember_map_add (&is_inside, file, ember_source_declares_class (source, other));
      if (line_frame->line > 0 && ember_map_lookup (&is_inside, file) == true)
        g_array_append_vals (lines, line, 1);
    }
  g_array_sort_with_data (lines, compare_line_numbers, (gpointer) slice->symbols);
  return lines;
}

EmberFrameId
ember_lines_find_hottest (EmberSlice *slice, EmberFunctionId function)
{
  const GArray *lines = ember_slice_get_lines (slice);
  EmberFrameId hottest = EMBER_NONE, call_site = EMBER_NONE, in_system_file = EMBER_NONE, lineless = EMBER_NONE;
  guint64 self_weight = 0, max_call_weight = 0;

  for (guint i = 0; i < lines->len; i++)
    {
      const EmberLine *line = &g_array_index (lines, EmberLine, i);
      const EmberFrame *frame = ember_symbols_get_frame (slice->symbols, line->frame);
      const bool is_own_line = frame->function == function && frame->line > 0 && !ember_is_system_file (frame->file);
      EmberFrameId *fallback = frame->line > 0 ? &in_system_file : &lineless;
      EmberFrameId *first = is_own_line ? &hottest : fallback;

      if (frame->function == function && *first == EMBER_NONE)
        *first = line->frame;
      if (!is_own_line)
        continue;
      self_weight += line->costs.self.weight;
      if (line->costs.total.weight - line->costs.self.weight > max_call_weight)
        {
          max_call_weight = line->costs.total.weight - line->costs.self.weight;
          call_site = line->frame;
        }
    }
  if (hottest == EMBER_NONE)
    return in_system_file != EMBER_NONE ? in_system_file : lineless;
  /* If the self cost is small, the line of interest is the most expensive call. */
  return self_weight < max_call_weight / 4 || (self_weight == 0 && call_site != EMBER_NONE) ? call_site : hottest;
}
