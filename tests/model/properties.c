/* Property tests: on random profiles and queries, every analysis must agree with a naive reference implementation. */
#include "model/analysis/breakdown.h"
#include "model/analysis/execution.h"
#include "model/analysis/lines.h"
#include "model/analysis/methods.h"
#include "model/analysis/paths.h"
#include "model/analysis/sample-list.h"
#include "model/analysis/timeline.h"
#include "model/base/parallel.h"
#include "model/compare/relation.h"
#include "model/display/flame.h"
#include "model/query/frame-match.h"
#include "model/store/writer.h"
#include "model/timeline/curve-set.h"

static constexpr guint N_FUNCTIONS = 7;
static constexpr guint N_THREADS = 3;
static constexpr guint MAX_DEPTH = 9;
static constexpr guint DURATION = 1000;

typedef struct
{
  EmberFrameId frames[MAX_DEPTH];
  guint depth;
  guint64 weight;
  gint64 time;
  EmberThreadId thread;
  EmberStackId stack;
} ReferenceSample;

typedef struct
{
  GRand *rng;
  EmberProfile *profile;
  const EmberSymbols *symbols;
  EmberSlice *slice;
  GArray *samples;
  bool is_chained;
} TestModel;

static guint
get_random_int (const TestModel *model, guint n)
{
  return g_rand_int_range (model->rng, 0, (int) n);
}

static ReferenceSample *
get_sample (const TestModel *model, guint i)
{
  return &g_array_index (model->samples, ReferenceSample, i);
}

static const EmberFrame *
get_frame (const TestModel *model, EmberFrameId frame)
{
  return ember_symbols_get_frame (model->symbols, frame);
}

static EmberFunctionId
get_function (const TestModel *model, const ReferenceSample *sample, guint depth)
{
  return get_frame (model, sample->frames[depth])->function;
}

static EmberFrameId
add_random_frame (const TestModel *model, EmberSymbols *symbols)
{
  const guint number = get_random_int (model, N_FUNCTIONS);
  g_autofree char *name = g_strdup_printf ("p%u.C%u.m%u", number % 2, number % 4, number);
  const EmberFunctionSpec spec = { .name = ember_str (name),
                                   .module_path = ember_str (number % 3 ? "a.so" : "b.so"),
                                   .package_length = 2,
                                   .class_length = 5 };

  return ember_symbols_add_frame (
      symbols,
      &(EmberFrame){ .function = ember_symbols_add_function (symbols, &spec),
                     .line = get_random_int (model, 3),
                     .kind = get_random_int (model, 4) ? EMBER_FRAME_KIND_COMPILED : EMBER_FRAME_KIND_INLINED });
}

/* A chained profile grows each stack by one call from an earlier one, as a call-flow log does. */
static void
build_random_profile (TestModel *model, guint n_samples, bool is_chained)
{
  g_autoptr (EmberBuilder) builder = ember_builder_new ();
  EmberSymbols *symbols = ember_builder_get_symbols (builder);
  EmberMetric *metric = ember_builder_add_metric (builder, &(EmberMetricSpec){ .id = "cpu" });
  EmberWriter *writer = ember_writer_new (builder);

  model->symbols = symbols;
  for (guint i = 0; i < N_THREADS; i++)
    ember_symbols_add_thread (symbols, i, i, false);
  for (guint i = 0; i < n_samples; i++)
    {
      ReferenceSample sample = { .stack = EMBER_NONE };

      if (is_chained && i > 0 && get_random_int (model, 8) > 0)
        sample = *get_sample (model, get_random_int (model, i));
      if (sample.depth == MAX_DEPTH)
        sample = (ReferenceSample){ .stack = EMBER_NONE };
      do
        sample.frames[sample.depth++] = add_random_frame (model, symbols);
      while (!is_chained && sample.depth < MAX_DEPTH && get_random_int (model, 5) > 0);
      sample.stack = is_chained ? ember_writer_add_call (writer, sample.stack, sample.frames[sample.depth - 1])
                                : ember_writer_add_stack (writer, sample.frames, sample.depth);
      sample.weight = i == 0 || get_random_int (model, 4) > 0 ? 1 + get_random_int (model, 50) : 0;
      sample.time = get_random_int (model, DURATION);
      sample.thread = get_random_int (model, N_THREADS);
      g_array_append_val (model->samples, sample);
      if (sample.weight > 0)
        ember_writer_add_sample (
            writer, metric,
            &(EmberSample){
                .time = sample.time, .cost = { sample.weight, 1 }, .stack = sample.stack, .thread = sample.thread });
    }
  ember_writer_free (writer);
  ember_builder_extend_time_range (builder, 0, DURATION);
  model->profile = ember_builder_finish (builder, nullptr);
}

static bool
step_matches_frame (const TestModel *model, const EmberStep *step, EmberFrameId frame)
{
  const EmberFunction *function = ember_symbols_get_frame_function (model->symbols, frame);

  if (step->kind == EMBER_STEP_FOLD_INLINED)
    return get_frame (model, frame)->kind == EMBER_FRAME_KIND_INLINED;
  return g_str_equal (step->text, function->name) || g_str_equal (step->text, function->package) ||
         g_str_equal (step->text, function->module) || g_str_equal (step->text, function->class_name);
}

static bool
is_inlined_at (const TestModel *model, const ReferenceSample *sample, guint depth)
{
  return get_frame (model, sample->frames[depth])->kind == EMBER_FRAME_KIND_INLINED;
}

/* Folding keeps the outermost frame of a chained stack. Of a flat stack it keeps the innermost, which with
 * `skips_inlined` is the innermost that is not inlined, or else the outermost. */
static bool
is_folded_recursion (const TestModel *model, const ReferenceSample *sample, guint depth, bool skips_inlined)
{
  const EmberFunctionId function = get_function (model, sample, depth);
  guint kept_depth = depth;

  while (kept_depth > 0 && get_function (model, sample, kept_depth - 1) == function)
    kept_depth--;
  for (guint i = kept_depth; !model->is_chained && i < sample->depth && get_function (model, sample, i) == function;
       i++)
    if (!skips_inlined || !is_inlined_at (model, sample, i))
      kept_depth = i;
  return kept_depth != depth;
}

static bool
is_root_pinned (const TestModel *model, const EmberQuery *query, const EmberStep *step, EmberFrameId root)
{
  if (step->kind == EMBER_STEP_FOLD_INLINED)
    return true;
  for (const EmberStep *earlier = step; step->kind != EMBER_STEP_MERGE && earlier > query->steps;)
    if ((--earlier)->kind == EMBER_STEP_FOCUS)
      return step_matches_frame (model, earlier, root);
  return false;
}

static bool
is_in_any_interval (const GArray *intervals, const ReferenceSample *sample)
{
  for (guint i = 0; i < intervals->len; i++)
    {
      const EmberInterval *interval = &g_array_index (intervals, EmberInterval, i);

      if (sample->time >= interval->start && sample->time < interval->end &&
          (interval->thread_key == EMBER_ANY_THREAD || interval->thread_key == sample->thread))
        return true;
    }
  return false;
}

/* The intervals overlap, and some are on a thread that the profile lacks. */
static GArray *
create_random_intervals (const TestModel *model)
{
  GArray *intervals = g_array_new (false, false, sizeof (EmberInterval));

  for (guint n_intervals = 2 + get_random_int (model, 12); intervals->len < n_intervals;)
    {
      const gint64 start = get_random_int (model, DURATION);
      const EmberInterval interval = { start, start + get_random_int (model, DURATION / 3),
                                       get_random_int (model, 3) > 0 ? get_random_int (model, N_THREADS + 1)
                                                                     : EMBER_ANY_THREAD };

      g_array_append_val (intervals, interval);
    }
  return intervals;
}

static void
apply_reference_step (const TestModel *model, const EmberQuery *query, const EmberStep *step, ReferenceSample *sample)
{
  bool precedes_inline_folding = false;
  const ReferenceSample original = *sample;
  guint match_depth = 0;

  g_assert (original.depth > 0 && original.depth <= MAX_DEPTH);
  for (const EmberStep *later = step; later < query->steps + query->n_steps; later++)
    precedes_inline_folding |= later->kind == EMBER_STEP_FOLD_INLINED;
  while (match_depth < original.depth && !step_matches_frame (model, step, original.frames[match_depth]))
    match_depth++;
  if (step->kind == EMBER_STEP_THREADS)
    sample->weight *= g_array_index (step->threads, guint64, 0) == sample->thread;
  else if (step->kind == EMBER_STEP_TIME)
    sample->weight *= sample->time >= step->from && sample->time < step->to;
  else if (step->kind == EMBER_STEP_INTERVALS)
    sample->weight *= is_in_any_interval (step->intervals, sample);
  else if (ember_step_get_stage (step) == EMBER_STEP_STAGE_LEAVES)
    sample->weight *= step_matches_frame (model, step, original.frames[original.depth - 1]);
  else if (step->kind == EMBER_STEP_COLLAPSE)
    sample->depth = MIN (match_depth + 1, original.depth);
  else if (step->kind == EMBER_STEP_MATCH || step->kind == EMBER_STEP_DROP || step->kind == EMBER_STEP_FOCUS)
    sample->weight *= (match_depth < original.depth) != (step->kind == EMBER_STEP_DROP);

  if (ember_step_get_stage (step) != EMBER_STEP_STAGE_STACKS || step->kind == EMBER_STEP_MATCH ||
      step->kind == EMBER_STEP_DROP || step->kind == EMBER_STEP_COLLAPSE)
    return;
  sample->depth = 0;
  for (guint i = 0; i < original.depth; i++)
    {
      bool is_kept;

      if (step->kind == EMBER_STEP_FOCUS)
        is_kept = i >= match_depth;
      else if (step->kind == EMBER_STEP_FOLD_RECURSION)
        is_kept = !is_folded_recursion (model, &original, i, precedes_inline_folding);
      else
        is_kept = !step_matches_frame (model, step, original.frames[i]) ||
                  (i == 0 && is_root_pinned (model, query, step, original.frames[0]));
      if (is_kept)
        sample->frames[sample->depth++] = original.frames[i];
    }
  if (sample->depth == 0)
    sample->frames[sample->depth++] = EMBER_FRAME_HIDDEN;
}

static void
add_random_step (const TestModel *model, EmberQuery **query, EmberStepKind kind)
{
  const EmberFunction *function =
      ember_symbols_get_frame_function (model->symbols, add_random_frame (model, model->profile->symbols));
  g_autoptr (GArray) threads = g_array_append_vals (g_array_new (false, false, sizeof (guint64)),
                                                    &(guint64){ get_random_int (model, N_THREADS) }, 1);
  g_autoptr (GArray) intervals = kind == EMBER_STEP_INTERVALS ? create_random_intervals (model) : nullptr;
  EmberStep step = { .kind = kind,
                     .intervals = intervals,
                     .text = function->name,
                     .threads = kind == EMBER_STEP_THREADS ? threads : nullptr,
                     .from = get_random_int (model, 400),
                     .to = 500 + get_random_int (model, 500) };

  /* own-code.c checks the folding of libraries. */
  if (kind == EMBER_STEP_DETAIL || kind == EMBER_STEP_HIDE_IDLE || kind == EMBER_STEP_FOLD_LIBRARIES)
    return;
  if (kind == EMBER_STEP_MODULE || kind == EMBER_STEP_HIDE_MODULE)
    step.text = function->module;
  else if (kind == EMBER_STEP_PACKAGE || kind == EMBER_STEP_HIDE_PACKAGE)
    step.text = function->package;
  else if (kind == EMBER_STEP_CLASS)
    step.text = function->class_name;
  ember_query_append (query, &step);
}

/* Returns the weight of the samples whose frames begin with `path`. They are read from the outermost frame of the
 * path's first function if `starts_at_match`, and otherwise from the root or, toward callers, the leaf. */
static guint64
sum_path_weights (
    const TestModel *model, const GArray *path, bool is_toward_callers, bool starts_at_match, bool ends_at_leaf)
{
  guint64 weight = 0;

  for (guint i = 0; i < model->samples->len; i++)
    {
      const ReferenceSample *sample = get_sample (model, i);
      guint depth = is_toward_callers && !starts_at_match ? sample->depth - 1 : 0, n_matched = 0;

      while (starts_at_match && depth < sample->depth &&
             get_function (model, sample, depth) != g_array_index (path, EmberFunctionId, 0))
        depth++;
      if (depth == sample->depth)
        continue;

      const guint n_available = is_toward_callers ? depth + 1 : sample->depth - depth;

      while (n_matched < MIN (path->len, n_available) &&
             get_function (model, sample, is_toward_callers ? depth - n_matched : depth + n_matched) ==
                 g_array_index (path, EmberFunctionId, n_matched))
        n_matched++;
      if (n_matched == path->len && (!ends_at_leaf || n_matched == n_available))
        weight += sample->weight;
    }
  return weight;
}

static void
check_tree (const TestModel *model, EmberTree *tree, bool starts_at_match)
{
  const bool is_toward_callers = ember_tree_get_direction (tree) == EMBER_TOWARD_CALLERS;
  g_autoptr (GArray) pending =
      g_array_append_vals (g_array_new (false, false, sizeof (EmberNodeId)), &(EmberNodeId){ EMBER_ROOT }, 1);

  ember_tree_expand_all (tree, EMBER_ROOT, get_random_int (model, 100), nullptr);
  for (guint i = 0; i < MIN (pending->len, 150); i++)
    {
      const EmberNode *node = ember_tree_expand (tree, g_array_index (pending, EmberNodeId, i));
      g_autoptr (GArray) path = ember_tree_get_path (tree, g_array_index (pending, EmberNodeId, i));
      guint64 child_weight = 0;

      for (EmberNodeId child = node->first_child; child < node->first_child + node->n_children; child++)
        {
          child_weight += ember_tree_get (tree, child)->total.weight;
          g_array_append_val (pending, child);
        }
      if (!is_toward_callers || i == 0)
        g_assert_cmpuint (node->self.weight + child_weight, ==, node->total.weight);
      if (i > 0)
        g_assert_cmpuint (node->total.weight, ==,
                          sum_path_weights (model, path, is_toward_callers, starts_at_match, false));
      if (i > 0 && !is_toward_callers)
        g_assert_cmpuint (node->self.weight, ==,
                          sum_path_weights (model, path, is_toward_callers, starts_at_match, true));
      g_assert_cmpuint (ember_tree_find_path (tree, path), ==, g_array_index (pending, EmberNodeId, i));
    }
}

static void
check_method (const TestModel *model, EmberFunctionId function)
{
  const EmberCostSummary *costs = &ember_slice_get_methods (model->slice)->costs[function];
  const GArray *lines = ember_slice_get_lines (model->slice);
  g_autoptr (GArray) function_path =
      g_array_append_vals (g_array_new (false, false, sizeof (EmberFunctionId)), &function, 1);
  g_autofree guint8 *frame_mask = ember_frame_mask_new_for_function (model->slice, function);
  g_autofree guint32 *match_offsets = ember_find_match_offsets (model->slice, frame_mask);
  g_autoptr (GArray) paths = ember_call_paths_find (model->slice, frame_mask);
  guint64 line_weight = 0, path_weight = 0;

  g_assert_cmpuint (costs->self.weight, ==, sum_path_weights (model, function_path, true, false, false));
  g_assert_cmpuint (costs->total.weight, ==, sum_path_weights (model, function_path, false, true, false));
  g_assert_cmpuint (ember_sum_matched_costs (model->slice, match_offsets).weight, ==, costs->total.weight);
  for (guint i = 0; i < lines->len; i++)
    if (get_frame (model, g_array_index (lines, EmberLine, i).frame)->function == function)
      line_weight += g_array_index (lines, EmberLine, i).costs.self.weight;
  g_assert_cmpuint (line_weight, ==, costs->self.weight);

  for (guint i = 0; i < paths->len; i++)
    {
      const EmberCallPath *path = &g_array_index (paths, EmberCallPath, i);
      g_autoptr (GArray) functions = ember_call_paths_get_functions (model->slice, path->entry, path->length);

      if (i < 20)
        g_assert_cmpuint (path->cost.weight, ==, sum_path_weights (model, functions, false, false, false));
      path_weight += path->cost.weight;
    }
  g_assert_cmpuint (path_weight, ==, costs->total.weight);

  g_autoptr (EmberTree) callees = ember_tree_new_around (model->slice, frame_mask, EMBER_TOWARD_CALLEES);
  g_autoptr (EmberTree) callers = ember_tree_new_around (model->slice, frame_mask, EMBER_TOWARD_CALLERS);

  check_tree (model, callees, true);
  check_tree (model, callers, true);
}

static void
check_lines (const TestModel *model)
{
  const GArray *lines = ember_slice_get_lines (model->slice);

  for (guint i = 0; i < lines->len; i++)
    {
      const EmberFrame *line = get_frame (model, g_array_index (lines, EmberLine, i).frame);
      guint64 total = 0;

      for (guint j = 0; j < model->samples->len; j++)
        {
          bool has_line = false;

          for (guint k = 0; k < get_sample (model, j)->depth; k++)
            has_line |= get_function (model, get_sample (model, j), k) == line->function &&
                        get_frame (model, get_sample (model, j)->frames[k])->line == line->line;
          total += has_line ? get_sample (model, j)->weight : 0;
        }
      g_assert_cmpuint (g_array_index (lines, EmberLine, i).costs.total.weight, ==, total);
    }
}

/* A query that is narrowed to a group must have exactly that group's cost. */
static void
check_breakdown (const TestModel *model)
{
  const EmberDimension dimensions[] = { get_random_int (model, EMBER_N_DIMENSIONS),
                                        get_random_int (model, EMBER_N_DIMENSIONS),
                                        get_random_int (model, EMBER_N_DIMENSIONS) };
  g_autoptr (GArray) groups = ember_breakdown_new (model->slice, dimensions, G_N_ELEMENTS (dimensions), nullptr);
  g_autoptr (GArray) hierarchy = ember_hierarchy_new (model->slice);
  guint64 class_weight = 0;

  for (guint i = 0; i < MIN (groups->len, 12); i++)
    {
      g_autoptr (EmberQuery) query = ember_breakdown_narrow (groups, i, model->profile->symbols, model->slice->query);
      g_autoptr (EmberSlice) narrowed = ember_slice_new (model->profile, query, nullptr, nullptr);

      g_assert_cmpuint (narrowed->total.weight, ==, g_array_index (groups, EmberGroup, i).costs.self.weight);
    }
  for (guint i = 0; i < hierarchy->len; i++)
    if (g_array_index (hierarchy, EmberGroup, i).depth == 2)
      class_weight += g_array_index (hierarchy, EmberGroup, i).costs.self.weight;
  g_assert_cmpuint (class_weight, ==, model->slice->total.weight);
}

static void
check_timeline (const TestModel *model)
{
  const GArray *threads = ember_slice_get_threads (model->slice);
  g_autoptr (EmberTrackMap) map = ember_track_map_new (model->profile, nullptr);
  g_autoptr (EmberCurveSet) curves = ember_curve_set_new_for_slice (map, model->slice, nullptr, nullptr);
  g_autoptr (GArray) sample_refs = ember_slice_list_samples (model->slice, EMBER_NONE, EMBER_SAMPLES_BY_TIME, nullptr);
  guint64 expected[N_THREADS][8] = { { 0 } };

  for (guint i = 0; i < model->samples->len; i++)
    expected[get_sample (model, i)->thread][get_sample (model, i)->time * 8 / DURATION] +=
        get_sample (model, i)->weight;
  for (guint i = 0; i < threads->len; i++)
    {
      const EmberThreadId thread = g_array_index (threads, EmberThreadCost, i).thread;
      float bins[8];

      ember_curve_set_fill_bins (curves, ember_get_thread_row (thread), 0, DURATION / 8.0, 8, bins);
      for (guint bin = 0; bin < 8; bin++)
        g_assert_cmpuint ((guint64) bins[bin], ==, expected[thread][bin]);
    }
  g_assert_cmpuint (sample_refs->len, ==, model->slice->total.count);
  for (guint i = 1; i < sample_refs->len; i++)
    g_assert_cmpint (g_array_index (sample_refs, EmberSampleRef, i - 1).key, <=,
                     g_array_index (sample_refs, EmberSampleRef, i).key);
}

/* The boxes of a row do not overlap, and their widths sum to the weight of the stacks that reach its depth. */
static void
check_flame (const TestModel *model)
{
  const EmberFlameSpec spec = { ember_slice_get_tree (model->slice, EMBER_TOWARD_CALLEES), get_random_int (model, 2), 0,
                                model->slice->total.weight, 1 };
  g_autoptr (GPtrArray) rows = ember_flame_lay_out (&spec, model->symbols, nullptr);

  for (guint depth = 1; depth < rows->len; depth++)
    {
      const GArray *row = g_ptr_array_index (rows, depth);
      guint64 end = 0, width = 0, expected = 0;

      for (guint i = 0; i < row->len; i++)
        {
          const EmberFlameBox box = g_array_index (row, EmberFlameBox, i);

          g_assert_cmpuint (box.start, >=, end);
          g_assert_cmpuint (box.start, ==, ember_flame_get_box_start (spec.tree, model->symbols, spec.order, box.node));
          end = box.start + ember_tree_get (spec.tree, box.node)->total.weight;
          width += end - box.start;
        }
      for (guint i = 0; i < model->samples->len; i++)
        expected += get_sample (model, i)->depth >= depth ? get_sample (model, i)->weight : 0;
      g_assert_cmpuint (width, ==, expected);
    }
}

static EmberStepKind
choose_step_kind (const TestModel *model, EmberStepStage stage)
{
  EmberStep step = {};

  do
    step.kind = get_random_int (model, EMBER_N_STEP_KINDS);
  while (ember_step_get_stage (&step) != stage);
  return step.kind;
}

static void
check_random_model (guint32 seed, guint n_samples, bool is_chained)
{
  g_autoptr (GRand) rng = g_rand_new_with_seed (seed);
  g_autoptr (GArray) samples = g_array_new (false, false, sizeof (ReferenceSample));
  g_autoptr (EmberQuery) query = ember_query_new (nullptr);
  g_autofree char *caption = nullptr;
  TestModel model = { .rng = rng, .samples = samples, .is_chained = is_chained };
  guint64 total = 0;

  build_random_profile (&model, n_samples, is_chained);
  for (guint n = get_random_int (&model, 4); n > 0; n--)
    add_random_step (&model, &query, choose_step_kind (&model, EMBER_STEP_STAGE_STACKS));
  for (guint n = get_random_int (&model, 3); n > 0; n--)
    add_random_step (&model, &query, choose_step_kind (&model, EMBER_STEP_STAGE_SAMPLES));
  if (get_random_int (&model, 4) == 0)
    add_random_step (&model, &query, choose_step_kind (&model, EMBER_STEP_STAGE_LEAVES));
  for (guint step = 0; step < query->n_steps; step++)
    for (guint i = 0; i < samples->len; i++)
      apply_reference_step (&model, query, &query->steps[step], get_sample (&model, i));
  model.slice = ember_slice_new (model.profile, query, nullptr, nullptr);
  caption = ember_slice_describe (model.slice);
  g_test_message ("seed %u, %s", seed, caption);

  for (guint i = 0; i < samples->len; i++)
    total += get_sample (&model, i)->weight;
  g_assert_cmpuint (model.slice->total.weight, ==, total);
  for (EmberFunctionId function = 0; function < model.slice->n_functions; function++)
    check_method (&model, function);
  check_lines (&model);
  check_tree (&model, ember_slice_get_tree (model.slice, EMBER_TOWARD_CALLEES), false);
  check_tree (&model, ember_slice_get_tree (model.slice, EMBER_TOWARD_CALLERS), false);
  check_breakdown (&model);
  check_timeline (&model);
  check_flame (&model);
  ember_slice_unref (model.slice);
  ember_profile_unref (model.profile);
}

static void
test_small (gconstpointer is_chained)
{
  for (guint32 seed = 0; seed < 300; seed++)
    check_random_model (seed, 1 + seed % 150, is_chained != nullptr);
}

static void
test_large (gconstpointer is_chained)
{
  ember_parallel_set_thread_limit (4);
  for (guint32 seed = 0; seed < 2; seed++)
    check_random_model (seed, 30000, is_chained != nullptr);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, nullptr);
  g_test_add_data_func ("/properties/flat", nullptr, test_small);
  g_test_add_data_func ("/properties/chained", "", test_small);
  g_test_add_data_func ("/properties/flat-on-several-threads", nullptr, test_large);
  g_test_add_data_func ("/properties/chained-on-several-threads", "", test_large);
  return g_test_run ();
}
