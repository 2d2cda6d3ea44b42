/* Property tests: on random profiles, own costs and folded library runs must agree with a naive implementation. */
#include "model/analysis/own-cost.h"
#include "model/analysis/paths.h"
#include "model/base/parallel.h"
#include "model/display/flame-stacks.h"
#include "model/store/writer.h"

static constexpr guint N_FUNCTIONS = 6;
static constexpr guint N_LINES = 3;
static constexpr guint MAX_DEPTH = 9;
#define EXPANDED_NAME "lib.Class.method5"

typedef struct
{
  EmberFrameId frames[MAX_DEPTH];
  EmberStackId stacks[MAX_DEPTH]; /* in a call-flow profile, the stack that ends at each depth */
  guint depth;
  guint tail_depth; /* no stack has an own frame at or after this frame of the sample */
  guint64 weight;
} ReferenceSample;

typedef struct
{
  GRand *rng;
  guint n_own_functions;
  EmberProfile *profile;
  EmberSymbols *symbols;
  EmberQuery *query;
  ReferenceSample *samples;
  guint n_samples;
  guint64 total;
  bool is_call_flow;
} TestModel;

static guint
get_random_int (const TestModel *model, guint n)
{
  return g_rand_int_range (model->rng, 0, (int) n);
}

static const EmberFrame *
get_frame (const TestModel *model, const ReferenceSample *sample, guint depth)
{
  return ember_symbols_get_frame (model->symbols, sample->frames[depth]);
}

static const char *
get_name (const TestModel *model, const ReferenceSample *sample, guint depth)
{
  return ember_symbols_get_frame_function (model->symbols, sample->frames[depth])->name;
}

static bool
is_own (const TestModel *model, const ReferenceSample *sample, guint depth)
{
  return g_str_has_prefix (get_name (model, sample, depth), "own.");
}

/* Returns the number of frames up to and including the innermost own frame. */
static guint
get_own_depth (const TestModel *model, const ReferenceSample *sample)
{
  guint depth = sample->depth;

  while (depth > 0 && !is_own (model, sample, depth - 1))
    depth--;
  return depth;
}

static EmberFrameId
add_random_frame (const TestModel *model)
{
  const guint number = get_random_int (model, N_FUNCTIONS);
  g_autofree char *name =
      g_strdup_printf ("%s.Class.method%u", number < model->n_own_functions ? "own" : "lib", number);
  const EmberFunctionSpec spec = { .name = ember_str (name), .package_length = 3, .class_length = 9 };

  return ember_symbols_add_frame (model->symbols,
                                  &(EmberFrame){ .function = ember_symbols_add_function (model->symbols, &spec),
                                                 .line = get_random_int (model, N_LINES) });
}

static void
add_random_sample (TestModel *model, EmberWriter *writer, EmberMetric *metric, guint index)
{
  ReferenceSample sample = {};
  EmberStackId stack;

  if (model->is_call_flow && index > 0 && get_random_int (model, 8) > 0)
    sample = model->samples[get_random_int (model, index)];
  sample.depth %= MAX_DEPTH;
  do
    sample.frames[sample.depth++] = add_random_frame (model);
  while (!model->is_call_flow && sample.depth < MAX_DEPTH && get_random_int (model, 5) > 0);

  if (model->is_call_flow)
    stack = sample.stacks[sample.depth - 1] = ember_writer_add_call (
        writer, sample.depth > 1 ? sample.stacks[sample.depth - 2] : EMBER_NONE, sample.frames[sample.depth - 1]);
  else
    stack = ember_writer_add_stack (writer, sample.frames, sample.depth);
  sample.weight = 1 + get_random_int (model, 50);
  ember_writer_add_sample (writer, metric, &(EmberSample){ .cost = { sample.weight, 1 }, .stack = stack });
  model->samples[index] = sample;
  model->total += sample.weight;
}

/* In a call-flow profile, a frame is shared with the stacks that continue it. */
static void
find_tail_depths (TestModel *model)
{
  g_auto (EmberMap) stacks_before_own = {};

  for (const ReferenceSample *sample = model->samples; sample < model->samples + model->n_samples; sample++)
    for (guint depth = 0; model->is_call_flow && depth < get_own_depth (model, sample); depth++)
      ember_map_add (&stacks_before_own, sample->stacks[depth], true);
  for (ReferenceSample *sample = model->samples; sample < model->samples + model->n_samples; sample++)
    {
      sample->tail_depth = get_own_depth (model, sample);
      while (sample->tail_depth < sample->depth &&
             ember_map_lookup (&stacks_before_own, sample->stacks[sample->tail_depth]) != EMBER_NONE)
        sample->tail_depth++;
    }
}

static void
build_random_model (TestModel *model)
{
  g_autoptr (EmberBuilder) builder = ember_builder_new ();
  EmberMetric *metric = ember_builder_add_metric (builder, &(EmberMetricSpec){ .id = "cpu" });
  EmberWriter *writer = ember_writer_new (builder);

  model->symbols = ember_builder_get_symbols (builder);
  model->samples = g_new (ReferenceSample, model->n_samples);
  ember_symbols_add_thread (model->symbols, 0, 0, false);
  for (guint i = 0; i < model->n_samples; i++)
    add_random_sample (model, writer, metric, i);
  ember_writer_free (writer);
  model->profile = ember_builder_finish (builder, nullptr);
  find_tail_depths (model);

  g_autoptr (EmberQuery) query = ember_query_new (nullptr);
  g_autoptr (EmberOwnCode) own_code = ember_own_code_new (model->profile, nullptr, (const char *[]){ "own", nullptr },
                                                          (const char *[]){ "lib", nullptr });

  model->query = ember_query_with_own_code (query, own_code);
}

static void
check_own_costs (const TestModel *model, EmberSlice *slice)
{
  const EmberOwnCosts *costs = ember_slice_get_own_costs (slice);
  g_autofree guint64 *expected = g_new0 (guint64, (gsize) slice->n_functions * N_LINES);
  guint64 unowned_weight = 0, line_weight = 0, function_weight = 0;

  for (const ReferenceSample *sample = model->samples; sample < model->samples + model->n_samples; sample++)
    {
      const guint depth = get_own_depth (model, sample);
      const EmberFrame *frame = depth > 0 ? get_frame (model, sample, depth - 1) : nullptr;

      *(frame != nullptr ? &expected[frame->function * N_LINES + frame->line] : &unowned_weight) += sample->weight;
    }
  for (guint i = 0; i < costs->lines->len; i++)
    {
      const EmberOwnLine *line = &g_array_index (costs->lines, EmberOwnLine, i);
      const EmberFrame *frame = ember_symbols_get_frame (model->symbols, line->frame);

      g_assert_cmpuint (line->cost.weight, ==, expected[frame->function * N_LINES + frame->line]);
      line_weight += line->cost.weight;
    }
  for (EmberFunctionId function = 0; function < slice->n_functions; function++)
    function_weight += costs->by_function[function].weight;
  g_assert_cmpuint (costs->unowned.weight, ==, unowned_weight);
  g_assert_cmpuint (line_weight + unowned_weight, ==, model->total);
  g_assert_cmpuint (function_weight, ==, line_weight);
}

/* `tail_weights` is by function, or nullptr if heavy tails are folded like the others. */
static bool
is_hidden (const TestModel *model, const ReferenceSample *sample, guint depth, const guint64 *tail_weights)
{
  guint run_start = depth;

  while (run_start > 0 && !is_own (model, sample, run_start - 1))
    run_start--;
  if (is_own (model, sample, depth) || run_start == depth ||
      g_str_equal (get_name (model, sample, run_start), EXPANDED_NAME))
    return false;

  const bool is_heavy =
      tail_weights != nullptr && 3 * tail_weights[get_frame (model, sample, run_start)->function] > model->total;

  return depth < sample->tail_depth || (run_start > 0 && !is_heavy);
}

/* Returns the node of the first `length` frames of `sample`. */
static EmberNodeId
find_node (
    const TestModel *model, EmberTree *tree, const ReferenceSample *sample, guint length, const guint64 *tail_weights)
{
  g_autoptr (GArray) path = g_array_new (false, false, sizeof (EmberFunctionId));

  for (guint depth = 0; depth < length; depth++)
    if (!is_hidden (model, sample, depth, tail_weights))
      g_array_append_val (path, get_frame (model, sample, depth)->function);

  const EmberNodeId node = ember_tree_find_path (tree, path);

  g_assert_cmpuint (node, !=, EMBER_NONE);
  return node;
}

static void
check_folded_tree (const TestModel *model, EmberTree *tree, const guint64 *tail_weights)
{
  g_autofree guint64 *expected = g_new0 (guint64, (gsize) model->n_samples * MAX_DEPTH + 1);

  g_assert_cmpuint (ember_tree_get (tree, EMBER_ROOT)->total.weight, ==, model->total);
  for (const ReferenceSample *sample = model->samples; sample < model->samples + model->n_samples; sample++)
    expected[find_node (model, tree, sample, sample->depth, tail_weights)] += sample->weight;
  for (EmberNodeId node = 0; node <= model->n_samples * MAX_DEPTH; node++)
    if (expected[node] > 0)
      g_assert_cmpuint (ember_tree_get (tree, node)->self.weight, ==, expected[node]);
}

static void
check_details (const TestModel *model, EmberFlameStacks *stacks, const guint64 *tail_weights, bool follows_tails)
{
  const EmberFunctionId selected_function = get_frame (model, model->samples, model->samples->depth - 1)->function;
  EmberTree *tree = ember_flame_stacks_get_tree (stacks, EMBER_TOWARD_CALLEES);
  g_autoptr (GPtrArray) rows =
      ember_flame_lay_out (&(EmberFlameSpec){ tree, EMBER_FLAME_BY_NAME, 0, model->total, 1 }, model->symbols, nullptr);
  g_autoptr (GArray) details = ember_flame_stacks_list_details (
      stacks, tree, rows, (EmberFlameHighlights){ nullptr, selected_function, follows_tails });
  g_autofree EmberFlameDetails *expected = g_new0 (EmberFlameDetails, details->len);

  for (const ReferenceSample *sample = model->samples; sample < model->samples + model->n_samples; sample++)
    for (guint depth = 0, n_hidden = 0; depth < sample->depth; depth++)
      {
        EmberFlameDetails *box = &expected[find_node (model, tree, sample, depth + 1, tail_weights)];

        n_hidden = is_hidden (model, sample, depth, tail_weights) ? n_hidden + 1 : 0;
        box->is_own |= is_own (model, sample, depth);
        box->n_hidden = MAX (box->n_hidden, n_hidden);
        box->hides_selection |= n_hidden > 0 && get_frame (model, sample, depth)->function == selected_function;
      }
  for (guint depth = 1, index = 1; depth < rows->len; depth++)
    for (guint i = 0; i < ((GArray *) g_ptr_array_index (rows, depth))->len; i++)
      {
        const EmberNodeId node = g_array_index ((GArray *) g_ptr_array_index (rows, depth), EmberFlameBox, i).node;
        const EmberFlameDetails *box = &g_array_index (details, EmberFlameDetails, index++);

        g_assert_cmpuint (box->is_own, ==, expected[node].is_own);
        g_assert_cmpuint (box->n_hidden, ==, expected[node].n_hidden);
        g_assert_cmpuint (box->hides_selection, ==, expected[node].hides_selection);
        if (!ember_flame_stacks_are_folded (stacks) || model->is_call_flow || !follows_tails)
          continue;

        /* The path that a click on the box selects leads back to the box. */
        g_autoptr (GArray) path = ember_call_paths_get_functions (box->heaviest_stack.side, box->heaviest_stack.entry,
                                                                  box->heaviest_stack.length);

        g_assert_cmpuint (ember_flame_stacks_find_path (stacks, path), ==, node);
      }
}

static void
check_flame_stacks (const TestModel *model, EmberSlice *slice)
{
  g_autoptr (EmberFlameStacks) stacks = ember_flame_stacks_new (slice, true, EXPANDED_NAME);
  g_autofree guint64 *tail_weights = g_new0 (guint64, slice->n_functions);

  for (const ReferenceSample *sample = model->samples; sample < model->samples + model->n_samples; sample++)
    if (sample->tail_depth > 0 && sample->tail_depth < sample->depth && is_own (model, sample, sample->tail_depth - 1))
      tail_weights[get_frame (model, sample, sample->tail_depth)->function] += sample->weight;
  check_folded_tree (model, ember_flame_stacks_get_tree (stacks, EMBER_TOWARD_CALLEES), tail_weights);
  check_details (model, stacks, tail_weights, false);
  check_details (model, stacks, tail_weights, true);
}

static void
check_random_model (guint32 seed, guint n_samples, bool is_call_flow)
{
  g_autoptr (GRand) rng = g_rand_new_with_seed (seed);
  TestModel model = { .rng = rng, .n_own_functions = seed % 4, .n_samples = n_samples, .is_call_flow = is_call_flow };

  g_test_message ("seed %u", seed);
  build_random_model (&model);

  g_autofree ReferenceSample *samples = model.samples;
  g_autoptr (EmberProfile) profile = model.profile;
  g_autoptr (EmberQuery) query = model.query;
  g_autoptr (EmberQuery) folding_query =
      ember_query_with_step (query, &(EmberStep){ .kind = EMBER_STEP_FOLD_LIBRARIES, .text = EXPANDED_NAME });
  g_autoptr (EmberSlice) slice = ember_slice_new (profile, query, nullptr, nullptr);
  g_autoptr (EmberSlice) folded_slice = ember_slice_new (profile, folding_query, nullptr, nullptr);

  check_own_costs (&model, slice);
  check_folded_tree (&model, ember_slice_get_tree (folded_slice, EMBER_TOWARD_CALLEES), nullptr);
  /* Folding hides no own frame, so it changes no own cost. */
  check_own_costs (&model, folded_slice);
  check_flame_stacks (&model, slice);
}

static void
test_small (gconstpointer is_call_flow)
{
  for (guint32 seed = 0; seed < 400; seed++)
    check_random_model (seed, 2 + seed % 7 * seed % 90, is_call_flow != nullptr);
}

static void
test_large (gconstpointer is_call_flow)
{
  ember_parallel_set_thread_limit (4);
  check_random_model (2, 15000, is_call_flow != nullptr);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, nullptr);
  g_test_add_data_func ("/own-code/flat", nullptr, test_small);
  g_test_add_data_func ("/own-code/call-flow", "", test_small);
  g_test_add_data_func ("/own-code/flat-on-several-threads", nullptr, test_large);
  g_test_add_data_func ("/own-code/call-flow-on-several-threads", "", test_large);
  return g_test_run ();
}
