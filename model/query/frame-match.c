#include "model/query/frame-match.h"

#include "model/store/names.h"

static guint8 *
create_frame_mask (const EmberSlice *slice, const guint8 *function_mask)
{
  guint8 *frame_mask = ember_new_large (guint8, slice->n_frames);

  for (EmberFrameId frame = 0; frame < slice->n_frames; frame++)
    frame_mask[frame] = function_mask[slice->function_of_frame[frame]];
  return frame_mask;
}

guint8 *
ember_frame_mask_new_for_function (const EmberSlice *slice, EmberFunctionId function)
{
  g_autofree guint8 *function_mask = ember_new_large (guint8, slice->n_functions);

  if (function < slice->n_functions)
    function_mask[function] = true;
  return create_frame_mask (slice, function_mask);
}

guint8 *
ember_frame_mask_new_for_name (const EmberSlice *slice, const char *name)
{
  g_autofree guint8 *function_mask = ember_new_large (guint8, slice->n_functions);

  for (EmberFunctionId id = 0; id < slice->n_functions; id++)
    function_mask[id] = g_str_equal (ember_symbols_get_function (slice->symbols, id)->name, name);
  return create_frame_mask (slice, function_mask);
}

guint8 *
ember_frame_mask_new_for_pattern (const EmberSlice *slice, const char *pattern)
{
  g_autofree guint8 *function_mask = ember_new_large (guint8, slice->n_functions);
  g_autoptr (GRegex) regex = ember_pattern_new (pattern);

  for (EmberFunctionId id = 0; regex != nullptr && id < slice->n_functions; id++)
    function_mask[id] =
        g_regex_match (regex, ember_symbols_get_function (slice->symbols, id)->name, 0, nullptr) != false;
  return create_frame_mask (slice, function_mask);
}

typedef struct
{
  const guint8 *frame_mask;
  guint32 *match_offsets;
} MatchContext;

static void
match_range (const EmberSlice *slice, guint32 first, guint32 end, guint worker_index, gpointer user_data)
{
  const MatchContext context = *(MatchContext *) user_data;

  for (guint32 entry = first; entry < end; entry++)
    {
      const EmberStackSegment segment = slice->segments[entry];
      guint32 offset = 0;

      if (segment.parent != EMBER_NONE && context.match_offsets[segment.parent] != EMBER_NONE)
        {
          context.match_offsets[entry] = EMBER_MATCH_IN_ANCESTOR;
          continue;
        }
      while (offset < segment.length && !context.frame_mask[segment.frames[offset]])
        offset++;
      context.match_offsets[entry] = offset < segment.length ? offset : EMBER_NONE;
    }
}

guint32 *
ember_find_match_offsets (const EmberSlice *slice, const guint8 *frame_mask)
{
  MatchContext context = { frame_mask, ember_new_large (guint32, slice->n_entries) };

  ember_slice_visit (slice, match_range, &context);
  return context.match_offsets;
}

EmberCost
ember_sum_matched_costs (const EmberSlice *slice, const guint32 *match_offsets)
{
  EmberCost sum = { 0, 0 };

  for (guint32 entry = 0; entry < slice->n_entries; entry++)
    if (match_offsets[entry] != EMBER_NONE)
      ember_cost_add (&sum, slice->self_costs[entry]);
  return sum;
}
