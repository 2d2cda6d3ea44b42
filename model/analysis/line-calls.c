#include "model/analysis/lines.h"
#include "model/query/frame-match.h"

typedef struct
{
  EmberCall call;
  guint64 max_weight;
  guint32 counted_end; /* the end of the last counted subtree, so that a sample counts once */
} Callee;

typedef struct
{
  const EmberSlice *slice;
  EmberMap index;
  GArray *callees;
} CalleeTable;

/* Returns a new mask of the frames that are on the line of `target`. */
static guint8 *
create_line_mask (const EmberSlice *slice, const EmberFrame *target)
{
  const guint64 file = ember_lines_identify_file (slice->symbols, target);
  guint8 *frame_mask = ember_new_large (guint8, slice->n_frames);

  for (EmberFrameId id = 0; id < slice->n_frames; id++)
    {
      const EmberFrame *frame = ember_symbols_get_frame (slice->symbols, id);

      frame_mask[id] = frame->line == target->line && ember_lines_identify_file (slice->symbols, frame) == file;
    }
  return frame_mask;
}

static void
add_call (CalleeTable *table, EmberFrameId callee, guint32 entry)
{
  const EmberSlice *slice = table->slice;
  const guint32 index = ember_map_add (&table->index, slice->function_of_frame[callee], table->callees->len);
  const EmberCost cost = slice->total_costs[entry];
  Callee *sum;

  if (index == table->callees->len)
    g_array_append_vals (table->callees, &(Callee){ .call.frame = callee }, 1);
  sum = &g_array_index (table->callees, Callee, index);
  if (sum->counted_end > entry)
    return;
  sum->counted_end = slice->ends[entry];
  ember_cost_add (&sum->call.cost, cost);
  if (cost.weight > sum->max_weight)
    {
      sum->max_weight = cost.weight;
      sum->call.frame = callee;
    }
}

/* An interrupt arrives on any line, so it is no callee. A page fault is one, since the line causes it. */
static bool
is_interrupt (const EmberSlice *slice, EmberFrameId frame)
{
  const char *name = ember_symbols_get_frame_function (slice->symbols, frame)->name;

  return g_str_has_prefix (name, "asm_sysvec_") || g_str_equal (name, "asm_common_interrupt") ||
         g_str_equal (name, "el0t_64_irq");
}

static int
compare_calls (gconstpointer a, gconstpointer b, gpointer symbols)
{
  const EmberCall *first = a, *second = b;

  if (first->cost.weight != second->cost.weight)
    return EMBER_COMPARE (second->cost.weight, first->cost.weight);
  return ember_symbols_compare_frames (symbols, first->frame, second->frame);
}

GArray *
ember_lines_list_calls (const EmberSlice *slice, EmberFrameId frame)
{
  g_autoptr (GArray) callees = g_array_new (false, false, sizeof (Callee));
  CalleeTable table = { .slice = slice, .callees = callees };
  g_autofree guint8 *frame_mask = create_line_mask (slice, ember_symbols_get_frame (slice->symbols, frame));
  g_autofree guint32 *match_offsets = ember_find_match_offsets (slice, frame_mask);
  GArray *calls = g_array_new (false, false, sizeof (EmberCall));

  for (guint32 entry = 0; entry < slice->n_entries; entry++)
    {
      const EmberStackSegment segment = slice->segments[entry];
      EmberFrameId caller =
          match_offsets[entry] == EMBER_MATCH_IN_ANCESTOR ? ember_slice_get_leaf (slice, segment.parent) : EMBER_NONE;

      for (guint32 i = match_offsets[entry] == EMBER_MATCH_IN_ANCESTOR ? 0 : match_offsets[entry]; i < segment.length;
           caller = segment.frames[i++])
        if (caller != EMBER_NONE && frame_mask[caller] && !is_interrupt (slice, segment.frames[i]))
          add_call (&table, segment.frames[i], entry);
    }

  for (guint i = 0; i < callees->len; i++)
    g_array_append_val (calls, g_array_index (callees, Callee, i).call);
  g_array_sort_with_data (calls, compare_calls, (gpointer) slice->symbols);
  ember_map_clear (&table.index);
  return calls;
}
