/* Finds what the boxes of a folded flame graph hide, by following each stack through the boxes that are laid
 * out. */
#include "model/display/flame-stacks.h"

#include "model/base/parallel.h"

/* The position of a stack in the graph. */
typedef struct
{
  guint32 box; /* EMBER_NONE once the stack has left the boxes that are laid out */
  guint32 n_hidden;
  EmberFoldMode run_mode;
} StackCursor;

typedef struct
{
  const EmberFoldMode *modes;
  const guint32 *tail_offsets;
  EmberFlameHighlights highlights;
  EmberMap child_boxes; /* by get_child_key() */
  guint32 n_boxes;
  StackCursor *cursors; /* by entry, at the end of its segment; nullptr if no entry has a parent */
  EmberFlameDetails *details[EMBER_MAX_WORKERS];
} DetailsContext;

static guint64
get_child_key (guint32 parent_box, EmberFunctionId function)
{
  return (guint64) parent_box << 32 | function;
}

static guint64
get_weight (EmberStackPrefix stack)
{
  return stack.side->total_costs[stack.entry].weight;
}

static void
keep_heavier_stack (EmberFlameDetails *details, EmberStackPrefix stack)
{
  if (details->heaviest_stack.side == nullptr || get_weight (stack) > get_weight (details->heaviest_stack))
    details->heaviest_stack = stack;
}

static void
keep_longer_run (EmberFlameDetails *details, guint32 n_hidden, EmberStackPrefix run)
{
  if (n_hidden <= details->n_hidden)
    return;
  details->n_hidden = n_hidden;
  details->longest_run = run;
}

static void
follow_stacks (const EmberSlice *side, guint32 first, guint32 end, guint worker_index, gpointer user_data)
{
  DetailsContext *context = user_data;

  if (context->details[worker_index] == nullptr)
    context->details[worker_index] = g_new0 (EmberFlameDetails, context->n_boxes);

  EmberFlameDetails *details = context->details[worker_index];
  const guint8 *match_mask = context->highlights.match_mask;

  for (guint32 entry = first; entry < end; entry++)
    {
      const EmberStackSegment *segment = &side->segments[entry];
      const bool has_parent = context->cursors != nullptr && segment->parent != EMBER_NONE;
      StackCursor cursor = has_parent ? context->cursors[segment->parent] : (StackCursor){};

      for (guint32 i = 0; i < segment->length && cursor.box != EMBER_NONE; i++)
        {
          const EmberFrameId frame = segment->frames[i];
          const EmberFunctionId function = side->function_of_frame[frame];
          const EmberStackPrefix stack = { side, entry, i + 1 };

          if (ember_fold_advance (&cursor.run_mode, context->modes[frame], i >= context->tail_offsets[entry]))
            {
              cursor.box = ember_map_lookup (&context->child_boxes, get_child_key (cursor.box, function));
              cursor.n_hidden = 0;
              if (cursor.box != EMBER_NONE)
                keep_heavier_stack (&details[cursor.box], stack);
              /* No later frame is hidden. */
              if (!context->highlights.follows_tails && i >= context->tail_offsets[entry] &&
                  cursor.run_mode != EMBER_FOLD_MODE_ALWAYS)
                cursor.box = EMBER_NONE;
              continue;
            }
          keep_longer_run (&details[cursor.box], ++cursor.n_hidden, stack);
          details[cursor.box].hides_match |= match_mask != nullptr && match_mask[frame];
          details[cursor.box].hides_selection |= function == context->highlights.selected_function;
        }
      if (context->cursors != nullptr)
        context->cursors[entry] = cursor;
    }
}

static void
merge_details (EmberFlameDetails *target, const EmberFlameDetails *source)
{
  target->hides_match |= source->hides_match;
  target->hides_selection |= source->hides_selection;
  keep_longer_run (target, source->n_hidden, source->longest_run);
  if (source->heaviest_stack.side != nullptr)
    keep_heavier_stack (target, source->heaviest_stack);
}

static void
find_hidden_frames (const EmberFlameStacks *self, DetailsContext *context, GArray *details)
{
  for (const EmberSlice *side = self->slice; side != nullptr; side = side->other)
    {
      g_autofree StackCursor *cursors =
          side->total_costs != side->self_costs ? ember_new_large (StackCursor, side->n_entries) : nullptr;

      context->cursors = cursors;
      context->tail_offsets = self->tail_offsets[side != self->slice];
      ember_slice_visit (side, follow_stacks, context);
    }
  for (guint worker_index = 0; worker_index < EMBER_MAX_WORKERS; worker_index++)
    {
      g_autofree EmberFlameDetails *worker_details = context->details[worker_index];

      for (guint i = 0; worker_details != nullptr && i < details->len; i++)
        merge_details (&g_array_index (details, EmberFlameDetails, i), &worker_details[i]);
    }
}

GArray *
ember_flame_stacks_list_details (const EmberFlameStacks *self,
                                 const EmberTree *tree,
                                 const GPtrArray *rows,
                                 EmberFlameHighlights highlights)
{
  GArray *details = g_array_new (false, false, sizeof (EmberFlameDetails));
  DetailsContext context = { .modes = self->modes, .highlights = highlights };
  g_auto (EmberMap) box_of_node = {};

  for (guint depth = 0; depth < rows->len; depth++)
    {
      const GArray *row = g_ptr_array_index (rows, depth);

      for (guint i = 0; i < row->len; i++)
        {
          const EmberNodeId id = g_array_index (row, EmberFlameBox, i).node;
          const EmberNode *node = ember_tree_get (tree, id);
          const EmberFlameDetails box = { .is_own = depth > 0 &&
                                                    ember_own_code_contains (self->slice->own_code, node->frame) };

          g_array_append_val (details, box);
          if (!ember_flame_stacks_are_folded (self))
            continue;
          if (depth > 0)
            ember_map_add (&context.child_boxes,
                           get_child_key (ember_map_lookup (&box_of_node, node->parent), node->function),
                           context.n_boxes);
          ember_map_add (&box_of_node, id, context.n_boxes++);
        }
    }
  if (ember_flame_stacks_are_folded (self))
    find_hidden_frames (self, &context, details);
  ember_map_clear (&context.child_boxes);
  return details;
}
