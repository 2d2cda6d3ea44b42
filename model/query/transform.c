/* A transform replaces the segment of each entry of a slice, or drops the entry. A segment is trimmed without copying
 * unless frames are removed from its middle. */
#include "model/base/parallel.h"
#include "model/query/frame-match.h"
#include "model/query/library-fold.h"
#include "model/query/slice-rebuild.h"
#include "model/store/names.h"

typedef struct
{
  EmberStepKind kind;
  guint8 *frame_mask;
  guint8 *pinned_roots; /* by frame: it is kept as a root even if it is in `frame_mask` */
  bool precedes_inline_folding;
  EmberStackSegment *segments;
  guint8 *dropped;
  const EmberFoldMode *fold_modes;
  const guint32 *tail_offsets;
  EmberFoldMode *run_modes; /* by entry: that at the end of its segment */
  GCancellable *cancellable;
  EmberArena arenas[EMBER_MAX_WORKERS];
} TransformContext;

static bool
is_in_package (const char *package, const char *ancestor)
{
  const gsize length = strlen (ancestor);

  return strncmp (package, ancestor, length) == 0 &&
         (package[length] == '\0' || package[length] == '.' || package[length] == ':');
}

static bool
step_matches_frame (const EmberStep *step, const EmberSymbols *symbols, EmberFrameId frame)
{
  switch (step->kind)
    {
    case EMBER_STEP_MODULE:
    case EMBER_STEP_HIDE_MODULE:
      return g_str_equal (ember_frame_get_module_name (symbols, frame), step->text);
    case EMBER_STEP_PACKAGE:
      return g_str_equal (ember_frame_get_package_name (symbols, frame), step->text);
    case EMBER_STEP_CLASS:
      return g_str_equal (ember_frame_get_class_name (symbols, frame), step->text);
    case EMBER_STEP_HIDE_PACKAGE:
      return is_in_package (ember_frame_get_package_name (symbols, frame), step->text);
    case EMBER_STEP_FOLD_INLINED:
    case EMBER_STEP_FOLD_RECURSION:
      return ember_symbols_get_frame (symbols, frame)->kind == EMBER_FRAME_KIND_INLINED;
    default:
      return g_str_equal (ember_frame_get_method_name (symbols, frame), step->text);
    }
}

static guint8 *
create_frame_mask (const EmberSlice *slice, const EmberStep *step)
{
  if (step->kind == EMBER_STEP_MATCH)
    return ember_frame_mask_new_for_pattern (slice, step->text);

  guint8 *frame_mask = ember_new_large (guint8, slice->n_frames);

  for (EmberFrameId frame = 0; frame < slice->n_frames; frame++)
    frame_mask[frame] = step_matches_frame (step, slice->symbols, frame);
  return frame_mask;
}

/* Returns the last step of `kind` in [first, end), or nullptr. */
static const EmberStep *
find_last_step (const EmberStep *first, const EmberStep *end, EmberStepKind kind)
{
  while (end > first)
    if ((--end)->kind == kind)
      return end;
  return nullptr;
}

/* A root has no caller to take its cost. An inlined root therefore stays, and so does the focused method when its
 * package or module is hidden. Returns nullptr if `step` pins no root. */
static guint8 *
create_pinned_root_mask (const EmberSlice *slice, const EmberStep *step)
{
  const EmberStep *focus = find_last_step (slice->query->steps, step, EMBER_STEP_FOCUS);

  if (step->kind == EMBER_STEP_FOLD_INLINED)
    return create_frame_mask (slice, step);
  if (focus != nullptr && (step->kind == EMBER_STEP_HIDE_PACKAGE || step->kind == EMBER_STEP_HIDE_MODULE))
    return create_frame_mask (slice, focus);
  return nullptr;
}

static void
apply_matches (const EmberSlice *slice, TransformContext *transform)
{
  g_autofree guint32 *match_offsets = ember_find_match_offsets (slice, transform->frame_mask);

  for (guint32 entry = 0; entry < slice->n_entries; entry++)
    {
      EmberStackSegment *segment = &transform->segments[entry];
      const guint32 match_offset = match_offsets[entry];

      if (transform->kind != EMBER_STEP_COLLAPSE)
        transform->dropped[entry] = (match_offset == EMBER_NONE) != (transform->kind == EMBER_STEP_DROP);

      if (transform->kind == EMBER_STEP_COLLAPSE && match_offset != EMBER_NONE)
        segment->length = match_offset == EMBER_MATCH_IN_ANCESTOR ? 0 : match_offset + 1;
      else if (transform->kind == EMBER_STEP_FOCUS && match_offset != EMBER_MATCH_IN_ANCESTOR)
        {
          const guint32 n_skipped = MIN (match_offset, segment->length);

          segment->frames += n_skipped;
          segment->length -= n_skipped;
        }
    }
}

/* Keeps the innermost of consecutive frames of one method, since it has the sampled line. If a later step removes
 * inlined frames, keeps the innermost that is not inlined, so that the method is not removed with it. */
static guint32
copy_without_recursion (const EmberSlice *slice,
                        const TransformContext *transform,
                        EmberStackSegment segment,
                        EmberFrameId *output)
{
  const EmberFunctionId *function_of_frame = slice->function_of_frame;
  const EmberFunctionId caller =
      segment.parent != EMBER_NONE ? function_of_frame[ember_slice_get_leaf (slice, segment.parent)] : EMBER_NONE;
  guint32 length = 0;
  guint32 i = 0;

  while (i < segment.length && function_of_frame[segment.frames[i]] == caller)
    i++;
  for (; i < segment.length; i++)
    {
      const EmberFrameId frame = segment.frames[i];

      if (length == 0 || function_of_frame[frame] != function_of_frame[output[length - 1]])
        output[length++] = frame;
      else if (!transform->precedes_inline_folding || !transform->frame_mask[frame])
        output[length - 1] = frame;
    }
  return length;
}

static guint32
copy_unmasked_frames (const TransformContext *transform, EmberStackSegment segment, EmberFrameId *output)
{
  const guint8 *frame_mask = transform->frame_mask;
  guint32 length =
      segment.parent == EMBER_NONE && transform->pinned_roots != nullptr && transform->pinned_roots[segment.frames[0]];

  output[0] = segment.frames[0];
  for (guint32 i = length; i < segment.length; i++)
    {
      output[length] = segment.frames[i];
      length += !frame_mask[segment.frames[i]];
    }
  return length;
}

static guint32
copy_with_folded_libraries (const TransformContext *transform, const EmberStackSegment *segment, EmberFrameId *output)
{
  const gssize entry = segment - transform->segments;
  EmberFoldMode run_mode = segment->parent != EMBER_NONE ? transform->run_modes[segment->parent] : EMBER_FOLD_MODE_ROOT;
  guint32 length = 0;

  for (guint32 i = 0; i < segment->length; i++)
    {
      output[length] = segment->frames[i];
      length += ember_fold_advance (&run_mode, transform->fold_modes[segment->frames[i]],
                                    i >= transform->tail_offsets[entry]);
    }
  transform->run_modes[entry] = run_mode;
  return length;
}

static void
remove_frames_in_range (const EmberSlice *slice, guint32 first, guint32 end, guint worker_index, gpointer user_data)
{
  TransformContext *transform = user_data;
  g_autofree EmberFrameId *output = nullptr;
  guint32 max_length = 1;
  gsize n_frames = 0;

  for (guint32 entry = first; entry < end; entry++)
    {
      max_length = MAX (max_length, slice->segments[entry].length);
      n_frames += slice->segments[entry].length;
    }
  if (!ember_memory_poll (n_frames * sizeof *output, transform->cancellable))
    return;
  output = g_new (EmberFrameId, max_length);

  for (EmberStackSegment *segment = transform->segments + first;
       segment < transform->segments + end && !g_cancellable_is_cancelled (transform->cancellable); segment++)
    {
      guint32 length;

      if (transform->kind == EMBER_STEP_FOLD_RECURSION)
        length = copy_without_recursion (slice, transform, *segment, output);
      else if (transform->kind == EMBER_STEP_FOLD_LIBRARIES)
        length = copy_with_folded_libraries (transform, segment, output);
      else
        length = copy_unmasked_frames (transform, *segment, output);
      if (length < segment->length && memcmp (output, segment->frames, length * sizeof *output) != 0)
        segment->frames = memcpy (ember_arena_new (&transform->arenas[worker_index], EmberFrameId, length), output,
                                  length * sizeof *output);
      segment->length = length;
    }
}

static void
remove_frames (const EmberSlice *slice, TransformContext *transform)
{
  ember_slice_visit (slice, remove_frames_in_range, transform);
}

static void
filter_leaves (const EmberSlice *slice, TransformContext *transform)
{
  for (guint32 entry = 0; entry < slice->n_entries; entry++)
    transform->dropped[entry] = !transform->frame_mask[ember_slice_get_leaf (slice, entry)];
}

static void (*const transform_functions[EMBER_N_STEP_KINDS]) (const EmberSlice *slice, TransformContext *transform) = {
  [EMBER_STEP_MODULE] = filter_leaves,         [EMBER_STEP_PACKAGE] = filter_leaves,
  [EMBER_STEP_CLASS] = filter_leaves,          [EMBER_STEP_METHOD] = filter_leaves,
  [EMBER_STEP_MATCH] = apply_matches,          [EMBER_STEP_DROP] = apply_matches,
  [EMBER_STEP_FOCUS] = apply_matches,          [EMBER_STEP_COLLAPSE] = apply_matches,
  [EMBER_STEP_MERGE] = remove_frames,          [EMBER_STEP_HIDE_PACKAGE] = remove_frames,
  [EMBER_STEP_HIDE_MODULE] = remove_frames,    [EMBER_STEP_FOLD_INLINED] = remove_frames,
  [EMBER_STEP_FOLD_RECURSION] = remove_frames, [EMBER_STEP_FOLD_LIBRARIES] = remove_frames,
};

static void
apply_transform (EmberSlice *self, TransformContext *transform)
{
  g_assert (transform_functions[transform->kind] != nullptr);

  g_autofree EmberStackSegment *segments = transform->segments = ember_new_large (EmberStackSegment, self->n_entries);
  g_autofree guint8 *dropped = transform->dropped = ember_new_large (guint8, self->n_entries);

  memcpy (segments, self->segments, self->n_entries * sizeof *segments);
  transform_functions[transform->kind](self, transform);

  for (guint worker_index = 0; worker_index < EMBER_MAX_WORKERS; worker_index++)
    ember_arena_adopt (&self->frame_memory, &transform->arenas[worker_index]);
  ember_slice_rebuild (self, segments, dropped);
}

static void
fold_libraries (EmberSlice *self, const EmberStep *step, GCancellable *cancellable)
{
  g_autofree EmberFoldMode *modes = ember_fold_modes_new (self, step->text);
  g_autofree guint32 *tail_offsets = ember_fold_find_tail_offsets (self, modes);
  g_autofree EmberFoldMode *run_modes = ember_new_large (EmberFoldMode, self->n_entries);

  apply_transform (self, &(TransformContext){ .kind = EMBER_STEP_FOLD_LIBRARIES,
                                              .fold_modes = modes,
                                              .tail_offsets = tail_offsets,
                                              .run_modes = run_modes,
                                              .cancellable = cancellable });
}

void
ember_slice_transform (EmberSlice *self, const EmberStep *step, GCancellable *cancellable)
{
  if (step->kind == EMBER_STEP_FOLD_LIBRARIES)
    {
      fold_libraries (self, step, cancellable);
      return;
    }

  g_autofree guint8 *frame_mask = create_frame_mask (self, step);
  g_autofree guint8 *pinned_roots = create_pinned_root_mask (self, step);
  const EmberStep *steps_end = self->query->steps + self->query->n_steps;
  TransformContext transform = {
    .kind = step->kind,
    .frame_mask = frame_mask,
    .pinned_roots = pinned_roots,
    .precedes_inline_folding = find_last_step (step, steps_end, EMBER_STEP_FOLD_INLINED) != nullptr,
    .cancellable = cancellable,
  };

  apply_transform (self, &transform);
}
