#include "model/analysis/paths.h"

#include "model/query/frame-match.h"

typedef struct
{
  const guint32 *match_offsets;
  const guint64 *hash_of_frame;
  guint64 *identities;
} HashContext;

/* The hashes depend only on names, so that paths of equal weight have the same order whatever the handles. */
static guint64 *
hash_frames (const EmberSlice *slice)
{
  guint64 *hashes = ember_new_large (guint64, slice->n_frames);

  for (EmberFrameId frame = 0; frame < slice->n_frames; frame++)
    hashes[frame] = ember_symbols_get_frame_function (slice->symbols, frame)->key;
  return hashes;
}

static void
hash_range (const EmberSlice *slice, guint32 first, guint32 end, guint worker_index, gpointer user_data)
{
  const HashContext context = *(HashContext *) user_data;

  for (guint32 entry = first; entry < end; entry++)
    {
      const EmberStackSegment segment = slice->segments[entry];
      const guint32 match_offset = context.match_offsets != nullptr ? context.match_offsets[entry] : segment.length;
      guint64 hash;

      if (match_offset == EMBER_MATCH_IN_ANCESTOR || (match_offset == EMBER_NONE && slice->ends[entry] == entry + 1))
        continue;
      hash = segment.parent != EMBER_NONE ? context.identities[segment.parent] : 0;
      for (guint32 i = 0; i < segment.length && i <= match_offset; i++)
        hash = ((hash << 29 | hash >> 35) ^ context.hash_of_frame[segment.frames[i]]) *
               G_GUINT64_CONSTANT (0x9e3779b97f4a7c15);
      context.identities[entry] = hash;
    }
}

/* If `frame_mask` is nullptr, stacks end at their leaves. */
static GArray *
collect_paths (const EmberSlice *slice, const guint8 *frame_mask)
{
  g_autofree guint32 *match_offsets = frame_mask != nullptr ? ember_find_match_offsets (slice, frame_mask) : nullptr;
  g_autofree guint64 *hash_of_frame = hash_frames (slice);
  g_autofree guint64 *identities = ember_new_large (guint64, slice->n_entries);
  g_auto (EmberMap) index_of_identity = {};
  GArray *paths = g_array_new (false, false, sizeof (EmberCallPath));

  ember_slice_visit (slice, hash_range, &(HashContext){ match_offsets, hash_of_frame, identities });
  for (guint32 entry = 0; entry < slice->n_entries; entry++)
    {
      if (match_offsets != nullptr ? match_offsets[entry] >= EMBER_MATCH_IN_ANCESTOR
                                   : slice->self_costs[entry].weight == 0)
        continue;

      const guint32 length = match_offsets != nullptr ? match_offsets[entry] + 1 : slice->segments[entry].length;
      const guint32 index = ember_map_add (&index_of_identity, identities[entry], paths->len);

      if (index == paths->len)
        g_array_append_vals (paths, &(EmberCallPath){ entry, length, identities[entry], { 0, 0 } }, 1);
      ember_cost_add (&g_array_index (paths, EmberCallPath, index).cost,
                      match_offsets == nullptr ? slice->self_costs[entry] : ember_slice_get_method_cost (slice, entry));
    }
  return paths;
}

static int
compare_paths (gconstpointer a, gconstpointer b)
{
  const EmberCallPath *first = a, *second = b;

  if (first->cost.weight != second->cost.weight)
    return EMBER_COMPARE (second->cost.weight, first->cost.weight);
  return EMBER_COMPARE (first->identity, second->identity);
}

GArray *
ember_call_paths_find (const EmberSlice *slice, const guint8 *frame_mask)
{
  GArray *paths = collect_paths (slice, frame_mask);

  g_array_sort (paths, compare_paths);
  return paths;
}

static int
compare_identities (gconstpointer a, gconstpointer b)
{
  return EMBER_COMPARE (((const EmberCallPath *) a)->identity, ((const EmberCallPath *) b)->identity);
}

GArray *
ember_call_paths_list_all (const EmberSlice *slice)
{
  GArray *paths = collect_paths (slice, nullptr);

  g_array_sort (paths, compare_identities);
  return paths;
}

GArray *
ember_call_paths_find_heaviest (const EmberSlice *slice, EmberFunctionId function)
{
  g_autofree guint8 *frame_mask = ember_frame_mask_new_for_function (slice, function);
  g_autoptr (GArray) paths = collect_paths (slice, frame_mask);
  const EmberCallPath *heaviest = nullptr;

  for (guint i = 0; i < paths->len; i++)
    if (heaviest == nullptr || compare_paths (&g_array_index (paths, EmberCallPath, i), heaviest) < 0)
      heaviest = &g_array_index (paths, EmberCallPath, i);
  return heaviest != nullptr ? ember_call_paths_get_functions (slice, heaviest->entry, heaviest->length) : nullptr;
}

GArray *
ember_call_paths_get_functions (const EmberSlice *slice, guint32 entry, guint32 length)
{
  GArray *path = g_array_new (false, false, sizeof (EmberFunctionId));

  ember_slice_get_frames (slice, entry, length, path);
  for (guint i = 0; i < path->len; i++)
    g_array_index (path, EmberFunctionId, i) = slice->function_of_frame[g_array_index (path, EmberFrameId, i)];
  return path;
}
