#include "model/analysis/own-cost.h"

#include "model/base/hash.h"

static guint64
get_line_key (const EmberFrame *frame)
{
  return ember_hash_pair ((guint64) frame->line << 32 | frame->function, (guintptr) frame->file);
}

/* Returns whether any frame can be own code. */
static bool
classify_frames (EmberOwnCosts *self, const EmberSlice *slice)
{
  bool has_candidates = false;

  for (EmberFrameId frame = 0; frame < slice->n_frames; frame++)
    {
      self->is_own_frame[frame] = ember_own_code_contains (slice->own_code, frame);
      has_candidates |= self->is_own_frame[frame];
    }
  return has_candidates;
}

static guint32
add_line (EmberOwnCosts *self, const EmberSymbols *symbols, EmberFrameId frame)
{
  const guint32 index =
      ember_map_add (&self->index_of_line, get_line_key (ember_symbols_get_frame (symbols, frame)), self->lines->len);

  if (index == self->lines->len)
    g_array_append_vals (self->lines, &(EmberOwnLine){ .frame = frame }, 1);

  EmberOwnLine *line = &g_array_index (self->lines, EmberOwnLine, index);

  if (line->frame != frame && ember_symbols_compare_frames (symbols, frame, line->frame) < 0)
    line->frame = frame;
  return index;
}

static guint32
find_line (EmberOwnCosts *self, const EmberSlice *slice, const EmberStackSegment *segment)
{
  for (guint32 i = segment->length; i-- > 0;)
    if (self->is_own_frame[segment->frames[i]])
      return add_line (self, slice->symbols, segment->frames[i]);
  return segment->parent != EMBER_NONE ? self->line_of_entry[segment->parent] : EMBER_NONE;
}

static int
compare_lines (gconstpointer a, gconstpointer b, gpointer symbols)
{
  const EmberOwnLine *first = a, *second = b;

  if (first->cost.weight != second->cost.weight)
    return EMBER_COMPARE (second->cost.weight, first->cost.weight);
  return ember_symbols_compare_frames (symbols, first->frame, second->frame);
}

/* Sorts the lines, and updates the indices that refer to them. */
static void
sort_lines (EmberOwnCosts *self, const EmberSlice *slice)
{
  g_autofree guint32 *sorted_indices = g_new (guint32, self->lines->len);
  g_auto (EmberMap) unsorted_indices = self->index_of_line;

  self->index_of_line = (EmberMap){};
  g_array_sort_with_data (self->lines, compare_lines, (gpointer) slice->symbols);
  for (guint32 i = 0; i < self->lines->len; i++)
    {
      const EmberOwnLine *line = &g_array_index (self->lines, EmberOwnLine, i);
      const EmberFrame *frame = ember_symbols_get_frame (slice->symbols, line->frame);

      sorted_indices[ember_map_lookup (&unsorted_indices, get_line_key (frame))] = i;
      ember_map_add (&self->index_of_line, get_line_key (frame), i);
      g_assert (frame->function < slice->n_functions);
      ember_cost_add (&self->by_function[frame->function], line->cost);
    }
  for (guint32 entry = 0; entry < slice->n_entries; entry++)
    if (self->line_of_entry[entry] != EMBER_NONE)
      self->line_of_entry[entry] = sorted_indices[self->line_of_entry[entry]];
}

static gpointer
own_costs_new (EmberSlice *slice)
{
  EmberOwnCosts *self = g_new0 (EmberOwnCosts, 1);

  self->lines = g_array_new (false, false, sizeof (EmberOwnLine));
  self->by_function = ember_new_large (EmberCost, slice->n_functions);
  self->line_of_entry = ember_new_large (guint32, slice->n_entries);
  self->is_own_frame = ember_new_large (bool, slice->n_frames);

  const bool has_candidates = classify_frames (self, slice);

  for (guint32 entry = 0; entry < slice->n_entries; entry++)
    {
      const guint32 index = has_candidates ? find_line (self, slice, &slice->segments[entry]) : EMBER_NONE;

      self->line_of_entry[entry] = index;
      ember_cost_add (index != EMBER_NONE ? &g_array_index (self->lines, EmberOwnLine, index).cost : &self->unowned,
                      slice->self_costs[entry]);
    }
  sort_lines (self, slice);
  return self;
}

static void
own_costs_free (gpointer data)
{
  EmberOwnCosts *self = data;

  ember_map_clear (&self->index_of_line);
  g_free (self->is_own_frame);
  g_free (self->line_of_entry);
  g_free (self->by_function);
  g_array_unref (self->lines);
  g_free (self);
}

const EmberOwnCosts *
ember_slice_get_own_costs (EmberSlice *slice)
{
  return ember_slice_memoize (slice, EMBER_MEMO_OWN_COSTS, own_costs_new, own_costs_free);
}

EmberCost
ember_own_costs_get_line_cost (const EmberOwnCosts *self, const EmberFrame *frame)
{
  const guint32 index = ember_map_lookup (&self->index_of_line, get_line_key (frame));

  return index != EMBER_NONE ? g_array_index (self->lines, EmberOwnLine, index).cost : (EmberCost){};
}

guint
ember_own_costs_get_own_depth (const EmberOwnCosts *self, const EmberFrameId *frames, guint n_frames)
{
  while (n_frames > 0 && !self->is_own_frame[frames[n_frames - 1]])
    n_frames--;
  return n_frames;
}
