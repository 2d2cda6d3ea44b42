#include "model/analysis/breakdown.h"

#include <glib/gi18n.h>

#include "model/base/hash.h"
#include "model/store/merged-threads.h"
#include "model/store/names.h"
#include "model/store/thread-pools.h"

static const struct
{
  const char *id;
  const char *label;
  EmberStepKind step;
  const char *(*get_frame_name) (const EmberSymbols *symbols, EmberFrameId frame);
} dimensions[EMBER_N_DIMENSIONS] = {
  [EMBER_BY_FILE] = { "file", N_ ("File"), EMBER_STEP_THREADS, nullptr },
  [EMBER_BY_PROGRAM] = { "program", N_ ("Program"), EMBER_STEP_THREADS, nullptr },
  [EMBER_BY_PROCESS] = { "process", N_ ("Process"), EMBER_STEP_THREADS, nullptr },
  [EMBER_BY_POOL] = { "pool", N_ ("Thread Pool"), EMBER_STEP_THREADS, nullptr },
  [EMBER_BY_THREAD] = { "thread", N_ ("Thread"), EMBER_STEP_THREADS, nullptr },
  [EMBER_BY_MODULE] = { "module", N_ ("Module"), EMBER_STEP_MODULE, ember_frame_get_module_name },
  [EMBER_BY_PACKAGE] = { "package", N_ ("Package"), EMBER_STEP_PACKAGE, ember_frame_get_package_name },
  [EMBER_BY_CLASS] = { "class", N_ ("Class"), EMBER_STEP_CLASS, ember_frame_get_class_name },
  [EMBER_BY_METHOD] = { "method", N_ ("Method"), EMBER_STEP_METHOD, ember_frame_get_method_name },
  [EMBER_BY_DETAIL] = { "detail", N_ ("Detail"), EMBER_STEP_DETAIL, nullptr },
};

const char *
ember_dimension_get_id (EmberDimension dimension)
{
  g_return_val_if_fail (dimension < EMBER_N_DIMENSIONS, nullptr);

  return dimensions[dimension].id;
}

EmberDimension
ember_dimension_find (EmberStr id)
{
  EmberDimension dimension = 0;

  while (dimension < EMBER_N_DIMENSIONS && !ember_str_is (id, dimensions[dimension].id))
    dimension++;
  return dimension;
}

const char *
ember_dimension_get_label (EmberDimension dimension)
{
  return _ (dimensions[dimension].label);
}

/* The groups in order of creation, each after its parent. */
typedef struct
{
  GArray *groups;
  EmberMap index;
} GroupBuilder;

static GroupBuilder
group_builder_new (void)
{
  const EmberGroup root = { .name = "", .id = EMBER_NO_ID, .parent = EMBER_NONE };

  return (GroupBuilder){ .groups = g_array_append_val (g_array_new (false, false, sizeof (EmberGroup)), root) };
}

static EmberGroup *
get_group (const GArray *groups, guint32 index)
{
  return &g_array_index (groups, EmberGroup, index);
}

static guint32
ensure_child (GroupBuilder *builder, guint32 parent, guint64 key, EmberGroup child)
{
  guint32 index;

  child.parent = parent;
  child.depth = get_group (builder->groups, parent)->depth + 1;
  child.identity = ember_hash_pair (get_group (builder->groups, parent)->identity + child.dimension, key);
  index = ember_map_add (&builder->index, child.identity, builder->groups->len);
  if (index == builder->groups->len)
    g_array_append_val (builder->groups, child);
  return index;
}

static guint32
ensure_named_child (
    GroupBuilder *builder, guint32 parent, EmberDimension dimension, const char *name, EmberThreadId thread)
{
  return ensure_child (builder, parent, ember_hash (ember_str (name)),
                       (EmberGroup){ .dimension = dimension, .name = name, .id = EMBER_NO_ID, .thread = thread });
}

static int
compare_groups (gconstpointer a, gconstpointer b, gpointer groups)
{
  const EmberGroup *first = get_group (groups, *(const guint32 *) a),
                   *second = get_group (groups, *(const guint32 *) b);
  int order = EMBER_COMPARE (first->parent, second->parent);

  if (order == 0)
    order = ember_cost_summary_compare (&first->costs, &second->costs);
  if (order == 0)
    order = strcmp (first->name, second->name);
  if (order == 0)
    order = EMBER_COMPARE (first->id, second->id);
  return order != 0 ? order : EMBER_COMPARE (first->identity, second->identity);
}

/* Returns the groups that have a cost, sorted so that the children of each group are consecutive. Clears `builder`. */
static GArray *
group_builder_finish (GroupBuilder *builder)
{
  g_autoptr (GArray) unsorted = builder->groups;
  g_autoptr (GArray) order = g_array_new (false, false, sizeof (guint32));
  g_autofree guint32 *sorted_indices = g_new0 (guint32, unsorted->len);
  GArray *groups = g_array_append_vals (g_array_new (false, false, sizeof (EmberGroup)), unsorted->data, 1);

  ember_map_clear (&builder->index);
  for (guint32 i = 1; i < unsorted->len; i++)
    if (get_group (unsorted, i)->costs.self.weight > 0 || get_group (unsorted, i)->costs.other_self.weight > 0 ||
        !ember_cost_summary_is_empty (&get_group (unsorted, i)->costs))
      g_array_append_val (order, i);
  g_array_sort_with_data (order, compare_groups, unsorted);

  for (guint i = 0; i < order->len; i++)
    {
      EmberGroup group = *get_group (unsorted, g_array_index (order, guint32, i));
      EmberGroup *parent;

      sorted_indices[g_array_index (order, guint32, i)] = groups->len;
      group.parent = sorted_indices[group.parent];
      parent = get_group (groups, group.parent);
      if (parent->n_children++ == 0)
        parent->first_child = groups->len;
      g_array_append_val (groups, group);
    }
  return groups;
}

/* The sum of the samples that are equal in every dimension of a breakdown. */
typedef struct
{
  EmberThreadId thread;
  EmberFrameId leaf;
  EmberDetailId detail;
  EmberCost cost;
} SampleSum;

/* Returns a new array that maps each entry to a representative of the frames that are in the same groups as its leaf.
 */
static EmberFrameId *
find_representative_leaves (const EmberSlice *slice, const EmberDimension *by, guint n_dimensions)
{
  EmberFrameId *leaves = ember_new_large (EmberFrameId, slice->n_entries);
  g_autofree EmberFrameId *representatives = ember_new_large (EmberFrameId, slice->n_frames);
  g_auto (EmberMap) frame_of_key = {};

  for (EmberFrameId frame = 0; frame < slice->n_frames; frame++)
    {
      guint64 key = 0;

      for (guint i = 0; i < n_dimensions; i++)
        if (dimensions[by[i]].get_frame_name != nullptr)
          key = ember_hash_pair (key, (guintptr) dimensions[by[i]].get_frame_name (slice->symbols, frame));
      representatives[frame] = ember_map_add (&frame_of_key, key, frame);
    }
  for (guint32 entry = 0; entry < slice->n_entries; entry++)
    leaves[entry] = representatives[ember_slice_get_leaf (slice, entry)];
  return leaves;
}

static GArray *
sum_samples (const EmberSlice *slice, const EmberDimension *by, guint n_dimensions, GCancellable *cancellable)
{
  g_autofree EmberFrameId *leaves = find_representative_leaves (slice, by, n_dimensions);
  GArray *sums = g_array_new (false, false, sizeof (SampleSum));
  g_auto (EmberMap) index = {};
  EmberSampleIter iter = { .slice = slice };
  guint32 detail_mask = 0;

  for (guint i = 0; i < n_dimensions; i++)
    if (by[i] == EMBER_BY_DETAIL)
      detail_mask = G_MAXUINT32;
  while (ember_sample_iter_next (&iter))
    {
      const SampleSum sum = { iter.sample.thread, leaves[iter.entry], iter.sample.detail & detail_mask, { 0, 0 } };
      const guint64 key = ember_hash_pair ((guint64) sum.thread << 32 | sum.leaf, sum.detail);
      guint32 sum_index = ember_map_lookup (&index, key);

      if (sum_index == EMBER_NONE)
        {
          if (!ember_memory_poll_append (sums, cancellable))
            break;
          sum_index = ember_map_add (&index, key, sums->len);
          g_array_append_val (sums, sum);
        }
      ember_cost_add (&g_array_index (sums, SampleSum, sum_index).cost, iter.sample.cost);
    }
  return sums;
}

static guint32
ensure_child_for_sum (GroupBuilder *builder,
                      guint32 parent,
                      EmberDimension dimension,
                      const SampleSum *sum,
                      const EmberSlice *slice,
                      const char *pool)
{
  const EmberSymbols *symbols = slice->symbols;
  const EmberThread *thread = ember_symbols_get_thread (symbols, sum->thread);

  switch (dimension)
    {
    case EMBER_BY_FILE:
      if (!ember_metric_is_merged (slice->metric))
        return parent;
      return ensure_child (
          builder, parent, ember_thread_get_capture_index (thread),
          (EmberGroup){
              .dimension = dimension,
              .name =
                  g_array_index (slice->metric->captures, EmberCapture, ember_thread_get_capture_index (thread)).name,
              .id = EMBER_NO_ID,
              .thread = sum->thread });
    case EMBER_BY_PROGRAM:
      return ensure_named_child (builder, parent, dimension, ember_thread_get_process_name (thread), sum->thread);
    case EMBER_BY_PROCESS:
      return ensure_child (builder, parent, (guint64) thread->pid,
                           (EmberGroup){ .dimension = dimension,
                                         .name = ember_thread_get_process_name (thread),
                                         .id = thread->pid,
                                         .thread = sum->thread });
    case EMBER_BY_THREAD:
      return ensure_child (builder, parent, thread->key,
                           (EmberGroup){ .dimension = dimension,
                                         .name = ember_thread_get_name (thread),
                                         .id = thread->tid,
                                         .thread = sum->thread });
    case EMBER_BY_POOL:
      return pool != nullptr ? ensure_named_child (builder, parent, dimension, pool, sum->thread) : parent;
    case EMBER_BY_DETAIL:
      return ensure_named_child (builder, parent, dimension, ember_detail_get_name (symbols, sum->detail), sum->thread);
    default:
      return ensure_named_child (builder, parent, dimension, dimensions[dimension].get_frame_name (symbols, sum->leaf),
                                 sum->thread);
    }
}

/* Returns the dimension that groups `thread`, which is in `pool` (nullable), at `level`. */
static EmberDimension
choose_dimension (
    const EmberDimension *by, guint n_dimensions, guint level, const EmberThread *thread, const char *pool)
{
  /* Unless a thread level follows, a thread that is in no pool is a group of the pool level. */
  if (by[level] == EMBER_BY_POOL && pool == nullptr && (level + 1 == n_dimensions || by[level + 1] != EMBER_BY_THREAD))
    return EMBER_BY_THREAD;
  if (by[level] != EMBER_BY_THREAD || thread->kind != EMBER_THREAD_KIND_VIRTUAL)
    return by[level];

  /* Virtual threads are listed individually only below their pool. */
  for (guint outer = 0; outer < level; outer++)
    if (by[outer] == EMBER_BY_POOL)
      return EMBER_BY_THREAD;
  return EMBER_BY_POOL;
}

/* Returns a new set of the names that several processes have. */
static GHashTable *
find_repeated_programs (const EmberSymbols *symbols)
{
  g_autoptr (GHashTable) first_threads = g_hash_table_new (g_str_hash, g_str_equal);
  GHashTable *names = g_hash_table_new (g_str_hash, g_str_equal);

  for (EmberThreadId id = 0; id < ember_symbols_count_threads (symbols); id++)
    {
      const EmberThread *thread = ember_symbols_get_thread (symbols, id);
      gpointer name = (gpointer) ember_thread_get_process_name (thread);
      const EmberThread *first = g_hash_table_lookup (first_threads, name);

      if (first == nullptr)
        g_hash_table_insert (first_threads, name, (gpointer) thread);
      else if (first->pid != thread->pid)
        g_hash_table_add (names, name);
    }
  return names;
}

static void
add_side (GroupBuilder *builder,
          const EmberSlice *slice,
          bool is_other,
          const EmberDimension *by,
          guint n_dimensions,
          GCancellable *cancellable)
{
  g_autoptr (GArray) sums = sum_samples (slice, by, n_dimensions, cancellable);
  g_autofree const char **pools =
      ember_symbols_find_pools (slice->profile->symbols, ember_symbols_count_threads (slice->symbols));
  g_autoptr (GHashTable) repeated_programs = find_repeated_programs (slice->symbols);

  for (guint i = 0; i < sums->len; i++)
    {
      const SampleSum *sum = &g_array_index (sums, SampleSum, i);
      const EmberThread *thread = ember_symbols_get_thread (slice->symbols, sum->thread);
      const char *pool = pools[sum->thread];
      guint32 group = 0;

      /* The array of groups may double, and is then copied to be sorted. */
      if (i % 4096 == 0 && !ember_memory_poll (3 * sizeof (EmberGroup) * builder->groups->len, cancellable))
        return;
      for (guint level = 0; level < n_dimensions; level++)
        {
          const bool precedes_process = level + 1 < n_dimensions && by[level + 1] == EMBER_BY_PROCESS;

          if (by[level] != EMBER_BY_PROGRAM || !precedes_process ||
              g_hash_table_contains (repeated_programs, ember_thread_get_process_name (thread)))
            group = ensure_child_for_sum (builder, group, choose_dimension (by, n_dimensions, level, thread, pool), sum,
                                          slice, pool);
        }
      for (; group != EMBER_NONE; group = get_group (builder->groups, group)->parent)
        {
          EmberCostSummary *costs = &get_group (builder->groups, group)->costs;

          ember_cost_add (is_other ? &costs->other_self : &costs->self, sum->cost);
        }
    }
}

GArray *
ember_breakdown_new (const EmberSlice *slice, const EmberDimension *by, guint n_dimensions, GCancellable *cancellable)
{
  GroupBuilder builder = group_builder_new ();

  for (const EmberSlice *side = slice; side != nullptr; side = side->other)
    add_side (&builder, side, side != slice, by, n_dimensions, cancellable);
  return group_builder_finish (&builder);
}

GArray *
ember_hierarchy_new (const EmberSlice *slice)
{
  static const EmberDimension levels[] = { EMBER_BY_PACKAGE, EMBER_BY_CLASS };
  g_autofree guint32 *group_of_frame = ember_new_large (guint32, slice->n_frames);
  GroupBuilder builder = group_builder_new ();

  for (gsize level = 0; level < G_N_ELEMENTS (levels); level++)
    {
      const EmberDimension dimension = levels[level];
      const guint32 first = builder.groups->len;
      g_autofree EmberCostSummary *costs = nullptr;

      for (EmberFrameId frame = 0; frame < slice->n_frames; frame++)
        group_of_frame[frame] = ensure_named_child (&builder, group_of_frame[frame], dimension,
                                                    dimensions[dimension].get_frame_name (slice->symbols, frame), 0);
      costs = ember_aggregate_costs (slice, group_of_frame, builder.groups->len);
      for (guint32 group = first; group < builder.groups->len; group++)
        get_group (builder.groups, group)->costs = costs[group];
    }
  get_group (builder.groups, 0)->costs = (EmberCostSummary){ .self = slice->total, .total = slice->total };
  return group_builder_finish (&builder);
}

static GArray *
list_threads (const EmberGroup *group, bool is_in_file, EmberSymbols *symbols)
{
  const EmberThread *member = ember_symbols_get_thread (symbols, group->thread);
  const guint32 n_threads = ember_symbols_count_threads (symbols);
  g_autofree const char **pools = ember_symbols_find_pools (symbols, n_threads);
  GArray *keys = g_array_new (false, false, sizeof (guint64));

  for (EmberThreadId id = 0; id < n_threads; id++)
    {
      const EmberThread *thread = ember_symbols_get_thread (symbols, id);

      if (is_in_file && ember_thread_get_capture_index (thread) != ember_thread_get_capture_index (member))
        continue;
      if (id == group->thread || group->dimension == EMBER_BY_FILE ||
          (group->dimension == EMBER_BY_PROCESS && thread->pid == member->pid) ||
          (group->dimension == EMBER_BY_PROGRAM && g_str_equal (ember_thread_get_process_name (thread), group->name)) ||
          (group->dimension == EMBER_BY_POOL && pools[id] == group->name))
        g_array_append_val (keys, thread->key);
    }
  return keys;
}

EmberQuery *
ember_breakdown_narrow (const GArray *groups, guint32 group, EmberSymbols *symbols, const EmberQuery *query)
{
  g_return_val_if_fail (group < groups->len, nullptr);

  EmberQuery *narrowed = ember_query_without_matching_steps (query, ember_step_is_narrowing);
  g_autoptr (GPtrArray) levels = g_ptr_array_new ();
  bool is_in_file = false;

  for (; group != 0; group = get_group (groups, group)->parent)
    g_ptr_array_insert (levels, 0, get_group (groups, group));
  for (guint i = 0; i < levels->len; i++)
    {
      const EmberGroup *level = g_ptr_array_index (levels, i);
      const EmberStepKind kind = dimensions[level->dimension].step;

      is_in_file |= level->dimension == EMBER_BY_FILE;

      g_autoptr (GArray) threads = kind == EMBER_STEP_THREADS ? list_threads (level, is_in_file, symbols) : nullptr;

      ember_query_append (
          &narrowed,
          &(EmberStep){ .kind = kind, .text = level->name, .threads = threads, .narrowing = level->identity });
    }
  return narrowed;
}
