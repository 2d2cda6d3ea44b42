#include "model/display/flame-stacks.h"

#include "model/analysis/folded-tree.h"
#include "model/analysis/methods.h"

/* The tails that start with one method are not folded if they have more than this share of the total, since the graph
 * would say little without them. */
static constexpr double MAX_FOLDED_TAIL_SHARE = 1.0 / 3;

static void
expand_heavy_tails (const EmberSlice *side, const guint32 *tail_offsets, EmberFoldMode *modes, guint32 n_frames)
{
  g_autofree guint64 *weights = ember_new_large (guint64, side->n_functions);

  for (guint32 entry = 0; entry < side->n_entries; entry++)
    {
      const EmberStackSegment *segment = &side->segments[entry];
      const guint32 offset = tail_offsets[entry];
      const bool follows_own_frame =
          offset > 0 ||
          (segment->parent != EMBER_NONE && modes[ember_slice_get_leaf (side, segment->parent)] == EMBER_FOLD_MODE_OWN);

      if (follows_own_frame && offset < segment->length)
        weights[side->function_of_frame[segment->frames[offset]]] += side->total_costs[entry].weight;
    }
  for (EmberFrameId frame = 0; frame < n_frames; frame++)
    if (modes[frame] == EMBER_FOLD_MODE_ALWAYS &&
        ember_compute_share (weights[side->function_of_frame[frame]], side->total.weight) > MAX_FOLDED_TAIL_SHARE)
      modes[frame] = EMBER_FOLD_MODE_UNLESS_TAIL;
}

static bool
has_own_frames (const EmberSlice *side, const guint32 *tail_offsets)
{
  for (guint32 entry = 0; entry < side->n_entries; entry++)
    if (tail_offsets[entry] > 0)
      return true;
  return false;
}

/* Returns whether there is anything to fold. */
static bool
choose_modes (EmberFlameStacks *self, const char *expanded_names)
{
  const EmberSlice *sides[] = { self->slice, self->slice->other };
  bool has_own_code = false;

  self->modes = ember_fold_modes_new (self->slice, expanded_names);
  if (memchr (self->modes, EMBER_FOLD_MODE_OWN, self->slice->n_frames) == nullptr)
    return false;
  for (gsize i = 0; i < G_N_ELEMENTS (sides) && sides[i] != nullptr; i++)
    {
      self->tail_offsets[i] = ember_fold_find_tail_offsets (sides[i], self->modes);
      has_own_code |= has_own_frames (sides[i], self->tail_offsets[i]);
      expand_heavy_tails (sides[i], self->tail_offsets[i], self->modes, self->slice->n_frames);
    }
  return has_own_code;
}

EmberFlameStacks *
ember_flame_stacks_new (EmberSlice *slice, bool folds_libraries, const char *expanded_names)
{
  EmberFlameStacks *self = g_atomic_rc_box_new0 (EmberFlameStacks);

  self->slice = ember_slice_ref (slice);
  if (folds_libraries && slice->profile->kind != EMBER_CAPTURE_KIND_FLAT && choose_modes (self, expanded_names))
    self->folded_tree = ember_tree_new_folded (slice, self->modes, self->tail_offsets);
  return self;
}

static void
flame_stacks_finalize (gpointer data)
{
  EmberFlameStacks *self = data;

  g_free (self->tail_offsets[0]);
  g_free (self->tail_offsets[1]);
  g_free (self->modes);
  g_clear_pointer (&self->folded_tree, ember_tree_unref);
  ember_slice_unref (self->slice);
}

EmberFlameStacks *
ember_flame_stacks_ref (EmberFlameStacks *self)
{
  return g_atomic_rc_box_acquire (self);
}

void
ember_flame_stacks_unref (EmberFlameStacks *self)
{
  g_atomic_rc_box_release_full (self, flame_stacks_finalize);
}

EmberTree *
ember_flame_stacks_get_tree (const EmberFlameStacks *self, EmberDirection direction)
{
  if (self->folded_tree != nullptr && direction == EMBER_TOWARD_CALLEES)
    return self->folded_tree;
  return ember_slice_get_tree (self->slice, direction);
}

/* Looks up `path` after folding it as if its frames from `tail_offset` on were the tail of a stack. */
static EmberNodeId
find_folded_path (EmberFlameStacks *self, const GArray *path, guint tail_offset)
{
  const EmberFrameId *frames = ember_slice_get_methods (self->slice)->frames;
  g_autoptr (GArray) folded_path = g_array_new (false, false, sizeof (EmberFunctionId));
  EmberFoldMode run_mode = EMBER_FOLD_MODE_ROOT;

  for (guint i = 0; i < path->len; i++)
    {
      const EmberFunctionId function = g_array_index (path, EmberFunctionId, i);

      if (function >= self->slice->n_functions)
        return EMBER_NONE;
      if (ember_fold_advance (&run_mode, self->modes[frames[function]], i >= tail_offset))
        g_array_append_val (folded_path, function);
    }
  return ember_tree_find_path (self->folded_tree, folded_path);
}

EmberNodeId
ember_flame_stacks_find_path (EmberFlameStacks *self, const GArray *path)
{
  if (!ember_flame_stacks_are_folded (self))
    return ember_tree_find_path (ember_slice_get_tree (self->slice, EMBER_TOWARD_CALLEES), path);

  const EmberFrameId *frames = ember_slice_get_methods (self->slice)->frames;
  guint tail_offset = 0;

  for (guint i = 0; i < path->len && g_array_index (path, EmberFunctionId, i) < self->slice->n_functions; i++)
    if (self->modes[frames[g_array_index (path, EmberFunctionId, i)]] == EMBER_FOLD_MODE_OWN)
      tail_offset = i + 1;

  /* The last run of `path` is not a tail if all stacks that start with `path` go on to an own frame. */
  const EmberNodeId node = find_folded_path (self, path, tail_offset);

  return node != EMBER_NONE ? node : find_folded_path (self, path, path->len);
}
