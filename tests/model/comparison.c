/* Comparisons of several random captures a side, against sums over the samples that were generated. */
#include "model/compare/comparison.h"

#include "model/analysis/methods.h"
#include "model/compare/relation.h"
#include "model/store/writer.h"

enum
{
  N_BASELINES = 2,
  N_CANDIDATES = 3,
  N_CAPTURES = N_BASELINES + N_CANDIDATES,
  N_FUNCTIONS = 9,
  N_SAMPLES = 400,
  MAX_DEPTH = 6,
  CAPTURE_DURATION = 1000,
  FILTER_START = 300,
};

/* The costs of the samples of one capture at or after FILTER_START. */
typedef struct
{
  guint64 self[N_FUNCTIONS];
  guint64 total[N_FUNCTIONS];
} ExpectedCosts;

static EmberFrameId
add_frame (EmberSymbols *symbols, guint function_index)
{
  const char name[] = { 'f', (char) ('0' + function_index), '\0' };

  return ember_symbols_add_function_frame (
      symbols, ember_symbols_add_function (symbols, &(EmberFunctionSpec){ .name = ember_str (name) }),
      EMBER_FRAME_KIND_NATIVE);
}

static void
add_random_sample (
    EmberBuilder *builder, EmberWriter *writer, GRand *rng, gint64 start, bool is_chained, ExpectedCosts *expected)
{
  EmberSymbols *symbols = ember_builder_get_symbols (builder);
  const guint depth = g_rand_int_range (rng, 1, MAX_DEPTH + 1);
  EmberSample sample = { .time = start + g_rand_int_range (rng, 0, CAPTURE_DURATION),
                         .cost = { g_rand_int_range (rng, 1, 50), 1 },
                         .stack = EMBER_NONE,
                         .thread = ember_symbols_add_thread (symbols, 1, 1, false) };
  const guint64 filtered_weight = sample.time - start >= FILTER_START ? sample.cost.weight : 0;
  EmberFrameId frames[MAX_DEPTH];
  bool is_in_stack[N_FUNCTIONS] = {};
  guint function_index = 0;

  for (guint i = 0; i < depth; i++)
    {
      function_index = g_rand_int_range (rng, 0, N_FUNCTIONS);
      frames[i] = add_frame (symbols, function_index);
      if (!is_in_stack[function_index])
        expected->total[function_index] += filtered_weight;
      is_in_stack[function_index] = true;
      if (is_chained)
        sample.stack = ember_writer_add_call (writer, sample.stack, frames[i]);
    }
  expected->self[function_index] += filtered_weight;
  if (!is_chained)
    sample.stack = ember_writer_add_stack (writer, frames, depth);
  ember_writer_add_sample (writer, ember_builder_add_metric (builder, &(EmberMetricSpec){ .id = "cpu" }), &sample);
}

/* Each capture interns the functions in a different order, so their handles differ. */
static EmberProfile *
create_capture (GRand *rng, ExpectedCosts *expected)
{
  g_autoptr (EmberBuilder) builder = ember_builder_new ();
  EmberWriter *writer = ember_writer_new (builder);
  const gint64 start = g_rand_int_range (rng, 0, 100000);
  const bool is_chained = g_rand_boolean (rng);

  for (guint i = 0; i < N_SAMPLES; i++)
    add_random_sample (builder, writer, rng, start, is_chained, expected);
  ember_writer_free (writer);
  ember_builder_extend_time_range (builder, start, start + CAPTURE_DURATION);
  return ember_builder_finish (builder, nullptr);
}

static void
assert_costs (EmberSlice *slice, const ExpectedCosts *expected, guint n_captures)
{
  const EmberMethods *methods = ember_slice_get_methods (slice);

  g_assert_cmpuint (methods->n_ranked, ==, N_FUNCTIONS);
  g_assert_cmpint (ember_slice_get_duration (slice), ==, (gint64) n_captures * (CAPTURE_DURATION - FILTER_START));
  for (guint rank = 0; rank < methods->n_ranked; rank++)
    {
      const guint function_index = ember_symbols_get_function (slice->symbols, methods->ranked[rank])->name[1] - '0';
      guint64 self = 0, total = 0;

      for (guint i = 0; i < n_captures; i++)
        {
          self += expected[i].self[function_index];
          total += expected[i].total[function_index];
        }
      g_assert_cmpuint (methods->costs[methods->ranked[rank]].self.weight, ==, self);
      g_assert_cmpuint (methods->costs[methods->ranked[rank]].total.weight, ==, total);
    }
}

static void
assert_side (EmberSlice *side, const ExpectedCosts *expected, guint n_captures)
{
  assert_costs (side, expected, n_captures);
  for (guint i = 0; i < n_captures; i++)
    {
      g_autoptr (EmberSlice) part = ember_slice_new_for_capture (side, i, nullptr, nullptr);

      assert_costs (part, &expected[i], 1);
    }
}

/* `metric_id` is loaded eagerly; with any other than "cpu", that metric is loaded lazily. */
static void
test_several_captures_a_side (gconstpointer metric_id)
{
  for (guint32 seed = 0; seed < 10; seed++)
    {
      g_autoptr (GRand) rng = g_rand_new_with_seed (seed);
      ExpectedCosts expected[N_CAPTURES] = {};
      EmberCapture captures[N_CAPTURES];

      for (guint i = 0; i < N_CAPTURES; i++)
        captures[i] = (EmberCapture){ create_capture (rng, &expected[i]), "capture" };

      const EmberComparisonSpec spec = { .baseline = { captures, N_BASELINES },
                                         .candidate = { captures + N_BASELINES, N_CANDIDATES },
                                         .metric = metric_id };
      g_autoptr (EmberProfile) comparison = ember_comparison_build (&spec, nullptr, nullptr);
      g_autoptr (EmberQuery) query = ember_metric_create_query (ember_profile_find_metric (comparison, nullptr));

      for (guint i = 0; i < N_CAPTURES; i++)
        {
          g_assert_null (captures[i].profile->stacks->frames.blocks);
          ember_profile_unref (captures[i].profile);
        }
      ember_query_append (&query, &(EmberStep){ .kind = EMBER_STEP_TIME, .from = FILTER_START, .to = G_MAXINT64 });

      g_autoptr (EmberSlice) slice = ember_slice_new (comparison, query, nullptr, nullptr);

      assert_side (slice->other, expected, N_BASELINES);
      assert_side (slice, expected + N_BASELINES, N_CANDIDATES);
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, nullptr);
  g_test_add_data_func ("/comparison/several-captures-a-side", "cpu", test_several_captures_a_side);
  g_test_add_data_func ("/comparison/lazy-metric", "other", test_several_captures_a_side);
  return g_test_run ();
}
