#include "tests/support/invariants.h"

#include <math.h>
#include <stdckdint.h>

#include "model/analysis/breakdown.h"
#include "model/analysis/execution.h"
#include "model/analysis/lines.h"
#include "model/analysis/listing.h"
#include "model/analysis/methods.h"
#include "model/analysis/paths.h"
#include "model/analysis/sample-list.h"
#include "model/analysis/timeline.h"
#include "model/compare/comparison.h"
#include "model/compare/difference.h"
#include "model/compare/relation.h"
#include "model/display/flame.h"
#include "model/display/initial-selection.h"
#include "model/display/palette.h"
#include "model/query/frame-match.h"
#include "model/store/names.h"
#include "model/timeline/track-order.h"

static void
check_text (const char *text)
{
  g_assert_true (g_utf8_validate (text, -1, nullptr));
  for (const char *p = text; *p != '\0'; p = g_utf8_next_char (p))
    g_assert_false (g_unichar_iscntrl (g_utf8_get_char (p)));
}

static void
check_and_free_text (char *text)
{
  check_text (text);
  g_free (text);
}

static void
check_names (const EmberProfile *profile)
{
  for (EmberFunctionId i = 0; i < ember_symbols_count_functions (profile->symbols); i++)
    {
      const EmberFunction *function = ember_symbols_get_function (profile->symbols, i);

      check_and_free_text (ember_function_dup_title (function));
      check_and_free_text (ember_function_dup_label (function));
      check_text (function->module);
      check_text (function->package);
      check_text (function->short_name);
      g_assert_true (g_str_has_prefix (function->name, function->class_name));
      g_assert_true (g_str_has_prefix (function->class_name, function->package));
    }
  for (EmberThreadId i = 0; i < ember_symbols_count_threads (profile->symbols); i++)
    check_and_free_text (ember_thread_dup_title (ember_symbols_get_thread (profile->symbols, i)));
  for (guint i = 0; i < profile->notices->len; i++)
    check_text (g_array_index (profile->notices, EmberNotice, i).message);
  for (guint i = 0; i < profile->metrics->len; i++)
    {
      const EmberMetric *metric = g_ptr_array_index (profile->metrics, i);

      check_text (metric->spec.id);
      check_text (metric->spec.label);
      check_and_free_text (ember_metric_describe_part (metric, metric->total.weight / 3));
    }
  for (guint i = 0; i < profile->series->len; i++)
    {
      const GArray *points = ((EmberSeries *) g_ptr_array_index (profile->series, i))->points;

      for (guint j = 0; j < points->len; j++)
        g_assert_true (isfinite (g_array_index (points, EmberPoint, j).value));
    }
}

static void
check_costs (const EmberSlice *slice, const EmberCostSummary *costs, guint64 *sum)
{
  g_assert_cmpuint (costs->self.weight, <=, costs->total.weight);
  g_assert_cmpuint (costs->total.weight, <=, slice->total.weight);
  g_assert_false (ckd_add (sum, *sum, costs->self.weight));
}

static void
check_methods (EmberSlice *slice)
{
  const EmberMethods *methods = ember_slice_get_methods (slice);
  guint64 sum = 0;

  for (guint32 i = 0; i < methods->n_ranked; i++)
    check_costs (slice, &methods->costs[methods->ranked[i]], &sum);
  g_assert_cmpuint (sum, ==, slice->total.weight);
}

static void
check_lines (EmberSlice *slice)
{
  const GArray *lines = ember_slice_get_lines (slice);
  guint64 sum = 0;

  for (guint i = 0; i < lines->len; i++)
    check_costs (slice, &g_array_index (lines, EmberLine, i).costs, &sum);
  g_assert_cmpuint (sum, ==, slice->total.weight);
}

static void
check_tree (EmberSlice *slice, EmberTree *tree, guint64 total)
{
  const guint64 width = ember_tree_get_width (tree, EMBER_ROOT);
  const EmberFlameSpec spec = { .tree = tree, .to = width, .min_width = width / 200 + 1 };
  g_autoptr (GPtrArray) rows = ember_flame_lay_out (&spec, slice->symbols, nullptr);

  g_assert_cmpuint (ember_tree_get (tree, EMBER_ROOT)->total.weight, ==, total);
  for (guint depth = 0; depth < rows->len; depth++)
    {
      const GArray *row = g_ptr_array_index (rows, depth);

      for (guint i = 0; i < row->len; i++)
        {
          const EmberFlameBox *box = &g_array_index (row, EmberFlameBox, i);

          g_assert_cmpuint (box->start + ember_tree_get_width (tree, box->node), <=, width);
          ember_palette_get_frame_color (slice->symbols, ember_tree_get (tree, box->node)->frame,
                                         EMBER_COLOR_BY_PACKAGE, false);
        }
    }
}

static void
check_groups (const EmberSlice *slice)
{
  static const EmberDimension dimensions[] = { EMBER_BY_PROCESS, EMBER_BY_POOL,  EMBER_BY_THREAD,
                                               EMBER_BY_MODULE,  EMBER_BY_CLASS, EMBER_BY_DETAIL };
  g_autoptr (GArray) groups = ember_breakdown_new (slice, dimensions, G_N_ELEMENTS (dimensions), nullptr);
  g_autoptr (GArray) hierarchy = ember_hierarchy_new (slice);

  g_assert_cmpuint (g_array_index (groups, EmberGroup, 0).costs.self.weight, ==, slice->total.weight);
  g_assert_cmpuint (g_array_index (hierarchy, EmberGroup, 0).costs.self.weight, ==, slice->total.weight);
}

static void
check_tracks (EmberSlice *slice)
{
  g_autoptr (EmberTrackMap) map = ember_track_map_new (slice->profile, nullptr);
  g_autoptr (EmberCurveSet) costs = ember_curve_set_new_for_slice (map, slice, nullptr, nullptr);
  g_autoptr (GArray) tracks = ember_list_tracks (map, slice, costs, nullptr, false);
  guint64 weight = 0;

  for (guint i = 0; i < tracks->len; i++)
    if (g_array_index (tracks, EmberTrack, i).kind == EMBER_TRACK_THREAD)
      weight += g_array_index (tracks, EmberTrack, i).weight;
  g_assert_cmpuint (weight, <=, slice->total.weight);
}

static void
check_time (EmberSlice *slice)
{
  const GArray *threads = ember_slice_get_threads (slice);

  if (slice->metric->has_times)
    {
      check_tracks (slice);
      g_array_unref (ember_slice_list_samples (slice, EMBER_NONE, EMBER_SAMPLES_BY_WEIGHT, nullptr));
    }
  if (threads->len > 0 && ember_execution_is_available (slice->profile, slice->metric))
    {
      g_autoptr (EmberExecution) execution =
          ember_execution_new (slice, g_array_index (threads, EmberThreadCost, 0).thread, nullptr, nullptr);
      g_autoptr (GArray) spans =
          ember_execution_lay_out (execution, 0, execution->length, execution->length / 100 + 1, nullptr);

      for (guint i = 0; i < spans->len; i++)
        g_assert_cmpuint (g_array_index (spans, EmberSpan, i).start, <=, g_array_index (spans, EmberSpan, i).end);
    }
}

static void
check_function (EmberSlice *slice, EmberFunctionId function)
{
  const guint64 total = ember_slice_get_methods (slice)->costs[function].total.weight;
  const EmberFrameId line = ember_lines_find_hottest (slice, function);
  g_autofree guint8 *frame_mask = ember_frame_mask_new_for_function (slice, function);
  g_autoptr (EmberTree) callers = ember_tree_new_around (slice, frame_mask, EMBER_TOWARD_CALLERS);
  g_autoptr (EmberTree) callees = ember_tree_new_around (slice, frame_mask, EMBER_TOWARD_CALLEES);

  check_tree (slice, callers, total);
  check_tree (slice, callees, total);
  g_array_unref (ember_call_paths_find (slice, frame_mask));
  ember_listing_free (ember_listing_new (slice, function));
  if (line != EMBER_NONE)
    {
      g_array_unref (ember_lines_list_for_file (slice, line, nullptr));
      g_array_unref (ember_lines_list_calls (slice, line));
    }
}

static void
check_steps (EmberSlice *unfiltered, const char *name)
{
  const gint64 duration = ember_slice_get_duration (unfiltered);
  const EmberStep steps[] = {
    { .kind = EMBER_STEP_FOLD_INLINED },
    { .kind = EMBER_STEP_FOLD_RECURSION },
    { .kind = EMBER_STEP_FOCUS, .text = name },
    { .kind = EMBER_STEP_MERGE, .text = name },
    { .kind = EMBER_STEP_TIME, .from = duration / 3, .to = duration / 2 + 1 },
  };
  g_autoptr (EmberQuery) query = ember_query_ref (unfiltered->query);
  g_autoptr (EmberSlice) slice = nullptr;

  for (guint i = 0; i < G_N_ELEMENTS (steps) - !unfiltered->metric->has_times; i++)
    ember_query_append (&query, &steps[i]);
  slice = ember_slice_new (unfiltered->profile, query, nullptr, nullptr);
  g_assert_cmpuint (slice->total.weight, <=, unfiltered->total.weight);
  check_methods (slice);
}

void
assert_slice_invariants (EmberSlice *slice)
{
  const EmberFunctionId hottest = ember_find_initial_function (slice);

  check_lines (slice);
  check_groups (slice);
  check_tree (slice, ember_slice_get_tree (slice, EMBER_TOWARD_CALLEES), slice->total.weight);
  check_tree (slice, ember_slice_get_tree (slice, EMBER_TOWARD_CALLERS), slice->total.weight);
  if (hottest != EMBER_NONE)
    {
      check_function (slice, hottest);
      check_steps (slice, ember_symbols_get_function (slice->symbols, hottest)->name);
    }
}

static void
check_metric (EmberProfile *profile, const EmberMetric *metric)
{
  g_autoptr (EmberQuery) query = ember_query_new (metric->spec.id);
  g_autoptr (EmberSlice) slice = ember_slice_new (profile, query, nullptr, nullptr);

  g_assert_cmpuint (slice->total.weight, ==, metric->total.weight);
  check_methods (slice);
  check_time (slice);
  if (metric == ember_profile_find_metric (profile, nullptr))
    assert_slice_invariants (slice);
}

void
assert_comparison_invariants (EmberProfile *profile)
{
  if (profile->metrics->len == 0)
    return;

  const EmberCaptureGroup group = { &(EmberCapture){ profile, "capture" }, 1 };
  g_autoptr (EmberProfile) comparison =
      ember_comparison_build (&(EmberComparisonSpec){ .baseline = group, .candidate = group }, nullptr, nullptr);
  g_autoptr (EmberQuery) query = nullptr;
  g_autoptr (EmberSlice) slice = nullptr;

  if (comparison == nullptr)
    return;
  query = ember_metric_create_query (ember_profile_find_metric (comparison, nullptr));
  slice = ember_slice_new (comparison, query, nullptr, nullptr);
  check_methods (slice);
  g_free (ember_rank_methods_by_change (slice));
  g_free (ember_slice_describe (slice));
}

void
assert_profile_invariants (EmberProfile *profile)
{
  check_names (profile);
  for (guint i = 0; i < profile->metrics->len; i++)
    check_metric (profile, g_ptr_array_index (profile->metrics, i));
}
