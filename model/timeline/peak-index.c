#include "model/timeline/peak-index.h"

#include "model/base/sort.h"

static constexpr gsize BYTES_PER_BOUNDARY = 44;

/* A bottom-up segment tree. Leaf i is the interval from times[i] to times[i + 1], and is stored at n_times + i. */
struct EmberPeakIndex
{
  GArray *values;
  gsize n_times;
  double *times;  /* the distinct starts and ends, sorted */
  guint32 *nodes; /* the index of the greatest value in each node's interval, or EMBER_NONE */
};

const EmberTimedValue *
ember_peak_index_get (const EmberPeakIndex *self, guint32 index)
{
  return &g_array_index (self->values, EmberTimedValue, index);
}

static inline guint32
choose_greater (const EmberPeakIndex *self, guint32 first, guint32 second)
{
  if (first == EMBER_NONE || second == EMBER_NONE)
    return MIN (first, second);
  return ember_peak_index_get (self, second)->value > ember_peak_index_get (self, first)->value ? second : first;
}

/* Sets `times`. Returns a new array with the index in it of the start and of the end of each value. */
static guint32 *
rank_boundaries (EmberPeakIndex *self)
{
  const gsize n_boundaries = 2 * (gsize) self->values->len;
  g_autofree guint64 *keys = ember_new_large (guint64, n_boundaries);
  g_autofree guint32 *order = ember_new_large (guint32, n_boundaries);
  guint32 *ranks = ember_new_large (guint32, n_boundaries);

  for (guint32 i = 0; i < n_boundaries; i++)
    {
      const EmberTimedValue *value = ember_peak_index_get (self, i / 2);

      keys[i] = (guint64) (i % 2 == 0 ? value->start : MAX (value->end, value->start + 1));
      order[i] = i;
    }
  ember_sort_by_key (keys, order, n_boundaries);
  self->times = ember_new_large (double, n_boundaries);
  for (gsize i = 0; i < n_boundaries; i++)
    {
      if (i == 0 || keys[i] != keys[i - 1])
        self->times[self->n_times++] = (double) keys[i];
      ranks[order[i]] = (guint32) self->n_times - 1;
    }
  return ranks;
}

static void
build_tree (EmberPeakIndex *self)
{
  g_autofree guint32 *ranks = rank_boundaries (self);
  guint32 *nodes = self->nodes = ember_new_large (guint32, 2 * self->n_times);

  memset (nodes, 0xff, 2 * self->n_times * sizeof *nodes);
  for (guint32 i = 0; i < self->values->len; i++)
    for (gsize low = self->n_times + ranks[2 * (gsize) i], high = self->n_times + ranks[2 * (gsize) i + 1]; low < high;
         low = (low + 1) / 2, high /= 2)
      {
        if (low % 2 == 1)
          nodes[low] = choose_greater (self, nodes[low], i);
        if (high % 2 == 1)
          nodes[high - 1] = choose_greater (self, nodes[high - 1], i);
      }

  /* So far a value is only in the nodes that it covers. Propagate it to their leaves, then to all their ancestors. */
  for (gsize node = 2; node < 2 * self->n_times; node++)
    nodes[node] = choose_greater (self, nodes[node], nodes[node / 2]);
  for (gsize node = self->n_times - 1; node > 0; node--)
    nodes[node] = choose_greater (self, nodes[2 * node], nodes[2 * node + 1]);
}

EmberPeakIndex *
ember_peak_index_new (GArray *values, GCancellable *cancellable)
{
  EmberPeakIndex *self = g_new0 (EmberPeakIndex, 1);

  self->values = g_array_ref (values);
  if (values->len > 0 && ember_memory_poll (2 * BYTES_PER_BOUNDARY * values->len, cancellable))
    build_tree (self);
  return self;
}

void
ember_peak_index_free (EmberPeakIndex *self)
{
  g_array_unref (self->values);
  g_free (self->times);
  g_free (self->nodes);
  g_free (self);
}

/* `from_count` and `to_count` are the numbers of times before `from` and before the end of the range. */
static guint32
find_in_leaves (const EmberPeakIndex *self, double from, gsize from_count, gsize to_count)
{
  const bool starts_in_leaf = from_count > 0 && (from_count == self->n_times || self->times[from_count] > from);
  guint32 greatest = EMBER_NONE;

  for (gsize low = self->n_times + from_count - starts_in_leaf, high = self->n_times + to_count; low < high;
       low = (low + 1) / 2, high /= 2)
    {
      if (low % 2 == 1)
        greatest = choose_greater (self, greatest, self->nodes[low]);
      if (high % 2 == 1)
        greatest = choose_greater (self, greatest, self->nodes[high - 1]);
    }
  return greatest;
}

guint32
ember_peak_index_find (const EmberPeakIndex *self, double from, double to)
{
  const gsize from_count = ember_count_times_before (self->times, self->n_times, 0, from);

  return find_in_leaves (self, from, from_count, ember_count_times_before (self->times, self->n_times, from_count, to));
}

void
ember_peak_index_fill_bins (const EmberPeakIndex *self, double from, double bin_duration, guint n_bins, float *bins)
{
  gsize from_count = ember_count_times_before (self->times, self->n_times, 0, from);

  for (guint bin = 0; bin < n_bins; bin++)
    {
      const gsize to_count =
          ember_count_times_before (self->times, self->n_times, from_count, from + (bin + 1) * bin_duration);
      const guint32 index = find_in_leaves (self, from + bin * bin_duration, from_count, to_count);

      bins[bin] = index != EMBER_NONE ? (float) ember_peak_index_get (self, index)->value : 0;
      from_count = to_count;
    }
}
