#include "model/query/library-fold.h"

#include "model/store/names.h"

EmberFoldMode *
ember_fold_modes_new (const EmberSlice *slice, const char *expanded_names)
{
  g_auto (GStrv) names = g_strsplit (expanded_names != nullptr ? expanded_names : "", "\n", -1);
  EmberFoldMode *modes = ember_new_large (EmberFoldMode, slice->n_frames);

  for (EmberFrameId frame = 0; frame < slice->n_frames; frame++)
    if (ember_own_code_contains (slice->own_code, frame))
      modes[frame] = EMBER_FOLD_MODE_OWN;
    else if (g_strv_contains ((const char *const *) names, ember_frame_get_method_name (slice->symbols, frame)))
      modes[frame] = EMBER_FOLD_MODE_NEVER;
    else
      modes[frame] = EMBER_FOLD_MODE_ALWAYS;
  return modes;
}

typedef struct
{
  const EmberFoldMode *modes;
  guint32 *tail_offsets;
} TailSearch;

static void
find_tails_in_range (const EmberSlice *slice, guint32 first, guint32 end, guint worker_index, gpointer user_data)
{
  const TailSearch *search = user_data;

  for (guint32 entry = end; entry-- > first;)
    {
      const EmberStackSegment *segment = &slice->segments[entry];
      guint32 offset = segment->length;

      /* A descendant with an own frame has already set the offset to the length. */
      while (search->tail_offsets[entry] == 0 && offset > 0 &&
             search->modes[segment->frames[offset - 1]] != EMBER_FOLD_MODE_OWN)
        offset--;
      search->tail_offsets[entry] = offset;
      if (offset > 0 && segment->parent != EMBER_NONE)
        search->tail_offsets[segment->parent] = slice->segments[segment->parent].length;
    }
}

guint32 *
ember_fold_find_tail_offsets (const EmberSlice *slice, const EmberFoldMode *modes)
{
  TailSearch search = { modes, ember_new_large (guint32, slice->n_entries) };

  ember_slice_visit (slice, find_tails_in_range, &search);
  return search.tail_offsets;
}
