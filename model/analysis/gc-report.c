#include "model/analysis/gc-report.h"

#include <math.h>

#include "model/base/hash.h"

typedef struct
{
  GArray *durations; /* gint64; nullptr while there are none */
  gint64 total;
} Accumulator;

typedef struct
{
  EmberGcCause cause;
  Accumulator pauses;
} CauseNode;

typedef struct
{
  const EmberGcPhase *phase; /* the first of the group */
  Accumulator accumulator;
  guint32 path[EMBER_GC_N_PHASE_LEVELS]; /* the indices of its ancestors and itself, outermost first */
  guint depth;
} PhaseNode;

EmberGcRange
ember_gc_range_for_query (EmberGcHistory *history, const EmberQuery *query)
{
  const EmberStep *step = ember_query_find_step (query, EMBER_STEP_TIME);

  return (EmberGcRange){ history, step != nullptr && step->from > 0 ? step->from : G_MININT64,
                         step != nullptr && step->to < history->length ? step->to : G_MAXINT64 };
}

EmberGcRange
ember_gc_range_clamp (EmberGcRange self)
{
  self.from = MAX (self.from, 0);
  self.to = MAX (MIN (self.to, self.history->length), self.from);
  return self;
}

bool
ember_gc_range_overlaps (EmberGcRange self, gint64 time, gint64 duration)
{
  return time < self.to && time + MAX (duration, 1) > self.from;
}

static bool
contains_phase (EmberGcRange range, const EmberGcPhase *phase)
{
  return ember_gc_range_overlaps (range, phase->time, phase->duration);
}

static void
accumulate_phase (Accumulator *self, EmberGcRange range, const EmberGcPhase *phase)
{
  if (!contains_phase (range, phase))
    return;
  if (self->durations == nullptr)
    self->durations = g_array_new (false, false, sizeof (gint64));
  g_array_append_val (self->durations, phase->duration);
  self->total =
      ember_gc_add (self->total, MIN (phase->time + phase->duration, range.to) - MAX (phase->time, range.from));
}

static int
compare_durations (gconstpointer a, gconstpointer b)
{
  return EMBER_COMPARE (*(const gint64 *) a, *(const gint64 *) b);
}

static gint64
get_percentile (const GArray *sorted_durations, guint percent)
{
  return g_array_index (sorted_durations, gint64, ((gsize) sorted_durations->len * percent + 99) / 100 - 1);
}

/* Frees the durations of `self`. */
static EmberGcDurations
finish_accumulator (Accumulator *self)
{
  g_autoptr (GArray) durations = g_steal_pointer (&self->durations);

  if (durations == nullptr)
    return (EmberGcDurations){ 0, 0, EMBER_GC_UNKNOWN, EMBER_GC_UNKNOWN, EMBER_GC_UNKNOWN };
  g_array_sort (durations, compare_durations);
  return (EmberGcDurations){ durations->len, self->total, get_percentile (durations, 50),
                             get_percentile (durations, 99), get_percentile (durations, 100) };
}

EmberGcDurations
ember_gc_summarize_phases (EmberGcRange range, EmberGcPhaseKind kind)
{
  Accumulator accumulator = {};

  for (guint i = 0; i < range.history->phases->len; i++)
    {
      const EmberGcPhase *phase = &g_array_index (range.history->phases, EmberGcPhase, i);

      if (phase->kind == kind && phase->level == 0)
        accumulate_phase (&accumulator, range, phase);
    }
  return finish_accumulator (&accumulator);
}

GArray *
ember_gc_list_collections (EmberGcRange range)
{
  GArray *collections = g_array_new (false, false, sizeof (EmberGcCollection));

  for (guint i = 0; i < range.history->collections->len; i++)
    {
      const EmberGcCollection *collection = g_ptr_array_index (range.history->collections, i);

      if (!collection->is_unfinished && ember_gc_range_overlaps (range, collection->time, collection->duration))
        g_array_append_vals (collections, collection, 1);
    }
  return collections;
}

static CauseNode *
add_cause_node (GArray *nodes, EmberMap *index_of_cause, const EmberGcCollection *collection)
{
  const guint32 index = ember_map_add (
      index_of_cause, ember_hash_pair ((guintptr) collection->collector, (guintptr) collection->cause), nodes->len);
  const CauseNode node = { .cause = { .collector = collection->collector,
                                      .cause = collection->is_unfinished ? "[unfinished]" : collection->cause } };

  if (index == nodes->len)
    g_array_append_val (nodes, node);
  return &g_array_index (nodes, CauseNode, index);
}

static int
compare_causes (gconstpointer a, gconstpointer b)
{
  return EMBER_COMPARE (((const EmberGcCause *) b)->pauses.total, ((const EmberGcCause *) a)->pauses.total);
}

GArray *
ember_gc_list_causes (EmberGcRange range)
{
  g_autoptr (GArray) collections = ember_gc_list_collections (range);
  g_autoptr (GArray) nodes = g_array_new (false, false, sizeof (CauseNode));
  g_auto (EmberMap) index_of_cause = {};
  GArray *causes = g_array_new (false, false, sizeof (EmberGcCause));

  for (guint i = 0; i < collections->len; i++)
    add_cause_node (nodes, &index_of_cause, &g_array_index (collections, EmberGcCollection, i))->cause.n_collections++;
  for (guint i = 0; i < range.history->phases->len; i++)
    {
      const EmberGcPhase *phase = &g_array_index (range.history->phases, EmberGcPhase, i);

      if (ember_gc_phase_is_pause (phase) && contains_phase (range, phase))
        accumulate_phase (&add_cause_node (nodes, &index_of_cause, phase->collection)->pauses, range, phase);
    }
  for (guint i = 0; i < nodes->len; i++)
    {
      CauseNode *node = &g_array_index (nodes, CauseNode, i);

      node->cause.pauses = finish_accumulator (&node->pauses);
      g_array_append_val (causes, node->cause);
    }
  g_array_sort (causes, compare_causes);
  return causes;
}

/* Returns a new array with a PhaseNode for each distinct path of names. */
static GArray *
group_phases (EmberGcRange range)
{
  const GArray *phases = range.history->phases;
  g_autofree guint32 *node_of_phase = g_new (guint32, phases->len);
  g_auto (EmberMap) index_of_node = {};
  GArray *nodes = g_array_new (false, false, sizeof (PhaseNode));

  for (guint i = 0; i < phases->len; i++)
    {
      const EmberGcPhase *phase = &g_array_index (phases, EmberGcPhase, i);
      const guint32 parent = phase->parent != EMBER_NONE ? node_of_phase[phase->parent] : EMBER_NONE;
      const guint64 position = (guint64) parent << 16 | (guint) phase->kind << 8 | phase->level;

      node_of_phase[i] = ember_map_add (&index_of_node, ember_hash_pair (position, (guintptr) phase->name), nodes->len);
      if (node_of_phase[i] == nodes->len)
        {
          PhaseNode node = { .phase = phase };

          if (parent != EMBER_NONE)
            {
              memcpy (node.path, g_array_index (nodes, PhaseNode, parent).path, sizeof node.path);
              node.depth = g_array_index (nodes, PhaseNode, parent).depth + 1;
            }
          node.path[node.depth] = nodes->len;
          g_array_append_val (nodes, node);
        }
      accumulate_phase (&g_array_index (nodes, PhaseNode, node_of_phase[i]).accumulator, range, phase);
    }
  return nodes;
}

/* Orders pointers to the elements of `user_data`, an array of PhaseNode, in preorder. */
static int
compare_phase_nodes (gconstpointer a, gconstpointer b, gpointer user_data)
{
  const PhaseNode *nodes = user_data, *first = *(PhaseNode *const *) a, *second = *(PhaseNode *const *) b;

  if (first->phase->kind != second->phase->kind)
    return first->phase->kind - second->phase->kind;
  for (guint depth = 0; depth <= MIN (first->depth, second->depth); depth++)
    {
      const guint32 i = first->path[depth], j = second->path[depth];

      if (nodes[i].accumulator.total != nodes[j].accumulator.total)
        return EMBER_COMPARE (nodes[j].accumulator.total, nodes[i].accumulator.total);
      if (i != j)
        return EMBER_COMPARE (i, j);
    }
  return EMBER_COMPARE (first->depth, second->depth);
}

GArray *
ember_gc_list_phases (EmberGcRange range)
{
  static const char *const kind_ids[] = { "pause", "worker", "concurrent", "stall" };
  g_autoptr (GArray) nodes = group_phases (range);
  g_autoptr (GPtrArray) sorted_nodes = g_ptr_array_new ();
  GArray *groups = g_array_new (false, false, sizeof (EmberGcPhaseGroup));

  for (guint i = 0; i < nodes->len; i++)
    if (g_array_index (nodes, PhaseNode, i).accumulator.durations != nullptr)
      g_ptr_array_add (sorted_nodes, &g_array_index (nodes, PhaseNode, i));
  g_ptr_array_sort_with_data (sorted_nodes, compare_phase_nodes, nodes->data);
  for (guint i = 0; i < sorted_nodes->len; i++)
    {
      PhaseNode *node = g_ptr_array_index (sorted_nodes, i);
      const EmberGcPhaseGroup group = { node->phase->name, kind_ids[node->phase->kind], node->depth,
                                        finish_accumulator (&node->accumulator) };

      g_array_append_val (groups, group);
    }
  return groups;
}

/* Returns the number of `points` before `time`. */
static guint
count_points_before (const GArray *points, gint64 time)
{
  guint low = 0, high = points->len;

  while (low < high)
    {
      const guint middle = low + (high - low) / 2;

      if (g_array_index (points, EmberPoint, middle).time < time)
        low = middle + 1;
      else
        high = middle;
    }
  return low;
}

EmberGcPoints
ember_gc_get_points (EmberGcRange range, EmberGcSeries series)
{
  const GArray *points = range.history->series[series];
  const guint first = count_points_before (points, range.from), end = count_points_before (points, range.to);

  return first < end ? (EmberGcPoints){ &g_array_index (points, EmberPoint, first), end - first } : (EmberGcPoints){};
}

double
ember_gc_points_get_trend (EmberGcPoints self)
{
  double mean_time = 0, covariance = 0, variance = 0;

  for (guint i = 0; i < self.length; i++)
    mean_time += (double) (self.points[i].time - self.points[0].time) / self.length;
  for (guint i = 0; i < self.length; i++)
    {
      const double offset = (double) (self.points[i].time - self.points[0].time) - mean_time;

      covariance += offset * (self.points[i].value - self.points[0].value);
      variance += offset * offset;
    }
  return variance > 0 ? 1e9 * covariance / variance : (double) NAN;
}

double
ember_gc_interpolate (const EmberGcHistory *history, EmberGcSeries series, gint64 time)
{
  const GArray *points = history->series[series];
  const guint index = count_points_before (points, time);

  if (index == points->len)
    return (double) NAN;

  const EmberPoint *next = &g_array_index (points, EmberPoint, index);

  if (index == 0)
    return next->time == time ? next->value : (double) NAN;
  return next->value -
         (next->value - next[-1].value) * (double) (next->time - time) / (double) (next->time - next[-1].time);
}

double
ember_gc_get_allocation_rate (EmberGcRange range)
{
  const GArray *points = range.history->series[EMBER_GC_SERIES_ALLOCATED];

  if (points->len == 0)
    return (double) NAN;

  const gint64 from = MAX (range.from, g_array_index (points, EmberPoint, 0).time);
  const gint64 to = MIN (range.to, g_array_index (points, EmberPoint, points->len - 1).time);

  if (from >= to)
    return (double) NAN;

  const double bytes = ember_gc_interpolate (range.history, EMBER_GC_SERIES_ALLOCATED, to) -
                       ember_gc_interpolate (range.history, EMBER_GC_SERIES_ALLOCATED, from);

  return 1e9 * fmax (bytes, 0) / (double) (to - from);
}
