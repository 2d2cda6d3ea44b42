/* Compares the indices of the timeline with naive counts, on seeded random profiles. */
#include "model/store/writer.h"
#include "model/timeline/heat-map.h"
#include "model/timeline/track-order.h"

static constexpr guint N_SEEDS = 40;
static constexpr guint N_THREADS = 6;
static constexpr gint64 START = 5000;
static constexpr gint64 LENGTH = 400;
static constexpr gint64 MILLISECOND = 1000000;

static const struct
{
  const char *name;
  EmberThreadKind kind;
} threads[N_THREADS] = {
  { "carrier", EMBER_THREAD_KIND_CARRIER },   { "main", EMBER_THREAD_KIND_PLATFORM },
  { "worker-1", EMBER_THREAD_KIND_PLATFORM }, { "worker-2", EMBER_THREAD_KIND_PLATFORM },
  { "first", EMBER_THREAD_KIND_VIRTUAL },     { "second", EMBER_THREAD_KIND_VIRTUAL },
};

typedef struct
{
  const char *metric; /* one with a duration is a wait */
  EmberThreadId thread;
  gint64 time;
  gint64 duration;
  const char *function;
  const char *detail;
} TestSample;

static EmberProfile *
build_profile (gint64 length, const TestSample *samples, gsize n_samples)
{
  g_autoptr (EmberBuilder) builder = ember_builder_new ();
  EmberSymbols *symbols = ember_builder_get_symbols (builder);
  EmberWriter *writer = ember_writer_new (builder);

  for (EmberThreadId thread = 0; thread < N_THREADS; thread++)
    {
      ember_symbols_add_thread (symbols, thread, thread, false);
      ember_symbols_set_thread_name (symbols, thread, ember_str (threads[thread].name), 0);
      ember_symbols_set_thread_kind (symbols, thread, threads[thread].kind);
    }
  for (const TestSample *sample = samples; sample < samples + n_samples; sample++)
    {
      const EmberMetricSpec spec = { .id = sample->metric, .is_wait = sample->duration > 0 };
      const EmberFrameId frame =
          ember_symbols_add_pseudo_frame (symbols, sample->function != nullptr ? sample->function : "work");

      ember_writer_add_sample (
          writer, ember_builder_add_metric (builder, &spec),
          &(EmberSample){
              START + sample->time,
              sample->duration,
              { (guint64) MAX (sample->duration, 1), 1 },
              ember_writer_add_stack (writer, &frame, 1),
              sample->thread,
              ember_symbols_add_detail (symbols, ember_str (sample->detail != nullptr ? sample->detail : "")) });
    }
  ember_writer_free (writer);
  ember_builder_extend_time_range (builder, START, START + length);
  return ember_builder_finish (builder, nullptr);
}

static EmberTrackMap *
build_map (gint64 length, const TestSample *samples, gsize n_samples)
{
  g_autoptr (EmberProfile) profile = build_profile (length, samples, n_samples);

  return ember_track_map_new (profile, nullptr);
}

static GArray *
generate_values (GRand *rng)
{
  GArray *values = g_array_new (false, false, sizeof (EmberTimedValue));
  const int max_duration = g_rand_int_range (rng, 0, 3) * 30;

  for (int i = g_rand_int_range (rng, 0, 60); i > 0; i--)
    {
      const gint64 start = g_rand_int_range (rng, 0, LENGTH);
      const gint64 duration = g_rand_int_range (rng, 0, 2) * g_rand_int_range (rng, 0, max_duration + 1);

      g_array_append_vals (values,
                           &(EmberTimedValue){ start, start + duration, g_rand_int_range (rng, 1, 1000),
                                               (EmberThreadId) g_rand_int_range (rng, 0, N_THREADS) },
                           1);
    }
  return values;
}

static double
sum_naively (const EmberTrackMap *map, const GArray *values, guint32 row, double from, double to)
{
  double sum = 0;

  for (guint i = 0; i < values->len; i++)
    {
      const EmberTimedValue *value = &g_array_index (values, EmberTimedValue, i);
      const double start = (double) value->start, end = (double) value->end;

      if (row != EMBER_ROW_ALL_THREADS && row != ember_get_thread_row (value->thread) &&
          row != map->pool_rows[value->thread])
        continue;
      if (end > start)
        sum += value->value * MAX (MIN (end, to) - MAX (start, from), 0) / (end - start);
      else if (start >= from && start < to)
        sum += value->value;
    }
  return sum;
}

static double
find_peak_naively (const GArray *values, double from, double to)
{
  double peak = 0;

  for (guint i = 0; i < values->len; i++)
    {
      const EmberTimedValue *value = &g_array_index (values, EmberTimedValue, i);

      if ((double) value->start < to && (double) MAX (value->end, value->start + 1) > from)
        peak = MAX (peak, value->value);
    }
  return peak;
}

static void
test_curves_and_peaks (void)
{
  g_autoptr (EmberTrackMap) map = build_map (LENGTH, nullptr, 0);

  g_assert_cmpuint (map->n_rows, ==, 1 + N_THREADS + 3);
  for (guint seed = 0; seed < N_SEEDS; seed++)
    {
      g_autoptr (GRand) rng = g_rand_new_with_seed (seed);
      g_autoptr (GArray) values = generate_values (rng);
      g_autoptr (EmberCurveSet) curves = ember_curve_set_new (map, values, nullptr);
      g_autoptr (EmberPeakIndex) peaks = ember_peak_index_new (values, nullptr);
      const double from = g_rand_int_range (rng, -20, LENGTH) / 2.0, step = g_rand_int_range (rng, 1, 60) / 4.0;
      float bins[64];

      for (guint32 row = 0; row < map->n_rows; row++)
        {
          ember_curve_set_fill_bins (curves, row, from, step, G_N_ELEMENTS (bins), bins);
          for (guint bin = 0; bin < G_N_ELEMENTS (bins); bin++)
            g_assert_cmpfloat_with_epsilon (
                (double) bins[bin], sum_naively (map, values, row, from + bin * step, from + (bin + 1) * step), 1e-2);
          g_assert_cmpfloat_with_epsilon (ember_curve_set_sum (curves, row, from, from + 100),
                                          sum_naively (map, values, row, from, from + 100), 1e-6);
        }
      ember_peak_index_fill_bins (peaks, from, step, G_N_ELEMENTS (bins), bins);
      for (guint bin = 0; bin < G_N_ELEMENTS (bins); bin++)
        g_assert_cmpfloat ((double) bins[bin], ==,
                           find_peak_naively (values, from + bin * step, from + (bin + 1) * step));
    }
}

static EmberThreadStates *
build_states (const EmberTrackMap *map)
{
  g_autoptr (EmberOwnCode) own_code = ember_own_code_new (map->profile, nullptr, nullptr, nullptr);
  g_autoptr (GArray) events = ember_list_state_events (map, own_code, nullptr, nullptr);

  return ember_thread_states_new (map, events, nullptr);
}

static guint
get_state (const EmberThreadStates *states, EmberThreadId thread, gint64 time)
{
  const EmberStateSpan *span = ember_thread_states_find (states, thread, (double) time);

  return span != nullptr ? span->event->state : EMBER_N_THREAD_STATES;
}

static void
test_overlapping_waits (void)
{
  static const char *const metric_of_state[] = { "pinned", "contention", "socket-io", "sleep", "wait", "park" };

  for (guint seed = 0; seed < N_SEEDS; seed++)
    {
      g_autoptr (GRand) rng = g_rand_new_with_seed (seed);
      TestSample samples[50];
      guint8 expected[N_THREADS][LENGTH];
      double expected_durations[EMBER_N_THREAD_STATES + 1] = {};

      memset (expected, EMBER_N_THREAD_STATES, sizeof expected);
      for (gsize i = 0; i < G_N_ELEMENTS (samples); i++)
        {
          const guint8 state = (guint8) g_rand_int_range (rng, 0, G_N_ELEMENTS (metric_of_state));
          TestSample *sample = &samples[i];

          *sample = (TestSample){ .metric = metric_of_state[state],
                                  .thread = (EmberThreadId) g_rand_int_range (rng, 0, N_THREADS) };
          sample->time = g_rand_int_range (rng, -50, LENGTH);
          sample->duration = g_rand_int_range (rng, 1, 120);
          for (gint64 time = MAX (sample->time, 0); time < MIN (sample->time + sample->duration, LENGTH); time++)
            expected[sample->thread][time] = MIN (expected[sample->thread][time], state);
        }

      g_autoptr (EmberTrackMap) map = build_map (LENGTH, samples, G_N_ELEMENTS (samples));
      g_autoptr (EmberThreadStates) states = build_states (map);

      for (EmberThreadId thread = 0; thread < N_THREADS; thread++)
        for (gint64 time = 0; time < LENGTH; time++)
          {
            g_assert_cmpuint (get_state (states, thread, time), ==, expected[thread][time]);
            expected_durations[expected[thread][time]]++;
          }
      for (guint state = 0; state < EMBER_N_THREAD_STATES; state++)
        g_assert_cmpfloat (ember_curve_set_sum (states->durations[state], EMBER_ROW_ALL_THREADS, 0, LENGTH), ==,
                           expected_durations[state]);
    }
}

static void
test_sampled_running (void)
{
  const TestSample samples[] = {
    { "cpu", 1, .time = 10 * MILLISECOND },
    { "cpu", 1, .time = 14 * MILLISECOND },
    { "cpu", 1, .time = 19 * MILLISECOND },
    { "cpu", 1, .time = 80 * MILLISECOND },
    { "park", 1, .time = 20 * MILLISECOND, .duration = 30 * MILLISECOND },
  };
  g_autoptr (EmberTrackMap) map = build_map (100 * MILLISECOND, samples, G_N_ELEMENTS (samples));
  g_autoptr (EmberThreadStates) states = build_states (map);
  const EmberStateSpan *span = ember_thread_states_find (states, 1, 15.0 * MILLISECOND);

  g_assert_cmpint (span->start, ==, 8 * MILLISECOND);
  g_assert_cmpint (span->end, ==, 20 * MILLISECOND);
  g_assert_cmpuint (get_state (states, 1, 60 * MILLISECOND), ==, EMBER_N_THREAD_STATES);
  g_assert_cmpuint (get_state (states, 1, 81 * MILLISECOND), ==, EMBER_THREAD_STATE_RUNNING);
}

static void
test_off_cpu (void)
{
  const TestSample samples[] = {
    { "off-cpu", 1, 10, 10, "__lll_lock_wait", "sleeping" },   { "off-cpu", 1, 30, 10, "clock_nanosleep", "sleeping" },
    { "off-cpu", 1, 50, 10, "pthread_cond_wait", "sleeping" }, { "off-cpu", 1, 70, 10, "schedule", "uninterruptible" },
    { "off-cpu", 1, 90, 10, "schedule", "sleeping" },          { "preempted", 1, 110, 10, "schedule", nullptr },
  };
  const guint expected[] = { EMBER_THREAD_STATE_BLOCKED, EMBER_THREAD_STATE_SLEEPING, EMBER_THREAD_STATE_PARKED,
                             EMBER_THREAD_STATE_IO,      EMBER_THREAD_STATE_WAITING,  EMBER_THREAD_STATE_PREEMPTED };
  g_autoptr (EmberTrackMap) map = build_map (LENGTH, samples, G_N_ELEMENTS (samples));
  g_autoptr (EmberThreadStates) states = build_states (map);

  for (gsize i = 0; i < G_N_ELEMENTS (samples); i++)
    g_assert_cmpuint (get_state (states, 1, samples[i].time), ==, expected[i]);
  g_assert_cmpfloat (
      ember_curve_set_sum (states->durations[EMBER_THREAD_STATE_RUNNING], ember_get_thread_row (1), 0, LENGTH), ==, 50);
}

static void
test_track_order (void)
{
  const TestSample samples[] = {
    { "contention", 5, .duration = 30 }, { "contention", 4, .duration = 20 }, { "contention", 1, .duration = 40 },
    { "contention", 3, .duration = 5 },  { "park", 2, .duration = 90 },       { "park", 0, .duration = 90 },
  };
  g_autoptr (EmberTrackMap) map = build_map (LENGTH, samples, G_N_ELEMENTS (samples));
  g_autoptr (EmberThreadStates) states = build_states (map);
  g_autoptr (EmberQuery) query = ember_query_new ("contention");
  g_autoptr (EmberSlice) slice = ember_slice_new (map->profile, query, nullptr, nullptr);
  g_autoptr (GArray) tracks = ember_list_tracks (map, slice, nullptr, states, false);
  g_autoptr (GString) text = g_string_new (nullptr);

  for (guint i = 1; i < tracks->len; i++)
    {
      const EmberTrack *track = &g_array_index (tracks, EmberTrack, i);

      g_string_append_printf (text, "%s%s=%" G_GUINT64_FORMAT, track->is_member ? "," : " ",
                              track->kind == EMBER_TRACK_POOL ? map->pool_names[track->thread]
                                                              : threads[track->thread].name,
                              track->weight);
    }
  g_assert_cmpstr (text->str, ==,
                   " [virtual threads]=50,second=30,first=20 [carrier threads]=0,carrier=0 main=40 "
                   "worker-*=5,worker-2=5,worker-1=0");
}

static void
test_heat_map (void)
{
  const TestSample samples[] = { { "park", 1, .time = 990 * MILLISECOND, .duration = 25 * MILLISECOND } };
  const struct
  {
    gint64 length, cell_duration;
    guint n_columns, n_cells;
  } cases[] = { { 2510 * MILLISECOND, 20 * MILLISECOND, 3, 126 },
                { 1500 * MILLISECOND, 2 * MILLISECOND, 15, 750 },
                { 200000000 * MILLISECOND, 200 * MILLISECOND, 20000, 1000000 } };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (EmberProfile) profile = build_profile (cases[i].length, samples, 1);
      g_autoptr (EmberQuery) query = ember_query_new (nullptr);
      g_autoptr (EmberSlice) slice = ember_slice_new (profile, query, nullptr, nullptr);
      g_autoptr (EmberHeatMap) map = ember_heat_map_new (slice, nullptr, nullptr);
      const gsize first_cell_of_second = (gsize) (1000 * MILLISECOND / cases[i].cell_duration);

      g_assert_cmpint (map->cell_duration, ==, cases[i].cell_duration);
      g_assert_cmpuint (map->n_columns, ==, cases[i].n_columns);
      g_assert_cmpuint (map->n_cells, ==, cases[i].n_cells);
      g_assert_cmpint ((gint64) map->weights[first_cell_of_second - 1], ==,
                       MIN (cases[i].cell_duration, 10 * MILLISECOND));
      g_assert_cmpint ((gint64) map->weights[first_cell_of_second], ==, MIN (cases[i].cell_duration, 15 * MILLISECOND));
    }
}

static void
test_second_range_compares (void)
{
  g_autoptr (GArray) keys = g_array_append_vals (g_array_new (false, false, sizeof (guint64)), &(guint64){ 7 }, 1);
  g_autoptr (EmberQuery) empty = ember_query_new ("cpu");
  g_autoptr (EmberQuery) untimed =
      ember_query_with_step (empty, &(EmberStep){ .kind = EMBER_STEP_THREADS, .threads = keys });
  g_autoptr (EmberQuery) first =
      ember_query_with_next_range (untimed, &(EmberStep){ .kind = EMBER_STEP_TIME, .from = 10, .to = 20 });
  g_autoptr (EmberQuery) refined =
      ember_query_with_next_range (first, &(EmberStep){ .kind = EMBER_STEP_TIME, .from = 15, .to = 30 });
  g_autoptr (EmberQuery) compared =
      ember_query_with_next_range (refined, &(EmberStep){ .kind = EMBER_STEP_TIME, .from = 30, .to = 40 });
  g_autoptr (EmberQuery) moved =
      ember_query_with_next_range (compared, &(EmberStep){ .kind = EMBER_STEP_TIME, .from = 50, .to = 60 });
  g_autoptr (EmberQuery) baseline = ember_query_new_for_other_side (moved);
  g_autoptr (EmberQuery) cleared = ember_query_without_ranges (moved);

  g_assert_null (ember_query_find_baseline_range (refined));
  g_assert_true (ember_query_equal (baseline, refined));
  g_assert_cmpint (ember_query_find_step (moved, EMBER_STEP_TIME)->from, ==, 50);
  g_assert_true (ember_query_equal (cleared, untimed));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, nullptr);
  g_test_add_func ("/timeline/curves-and-peaks", test_curves_and_peaks);
  g_test_add_func ("/timeline/overlapping-waits", test_overlapping_waits);
  g_test_add_func ("/timeline/sampled-running", test_sampled_running);
  g_test_add_func ("/timeline/off-cpu", test_off_cpu);
  g_test_add_func ("/timeline/track-order", test_track_order);
  g_test_add_func ("/timeline/heat-map", test_heat_map);
  g_test_add_func ("/timeline/second-range-compares", test_second_range_compares);
  return g_test_run ();
}
