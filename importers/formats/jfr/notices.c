#include "importers/formats/jfr/notices.h"

#include <glib/gi18n.h>

/* async-profiler's default for `lock`. Few contended waits are shorter. */
static constexpr guint64 DEFAULT_LOCK_INTERVAL = 10000;
/* In nanoseconds. No system call is fast enough to miss a lower threshold. */
static constexpr guint64 MIN_THRESHOLD = 100;

/* Adds the notices for the recorder settings that omitted events of `metric`. */
static void
add_setting_notices (EmberBuilder *builder, const EmberMetric *metric, const EmberJfrMetricCounts *counts)
{
  const bool is_bytes = metric->spec.unit == EMBER_UNIT_BYTES;

  if (is_bytes && counts->threshold >= MIN_THRESHOLD)
    ember_builder_add_notice (builder, "event-threshold", metric, _ ("Slow operations only"),
                              _ ("%s counts only operations that took at least %s. Set the event’s threshold to 0 ms "
                                 "to count all."),
                              metric->spec.label,
                              ember_format_amount ((double) counts->threshold, EMBER_UNIT_NANOSECONDS).text);
  if (metric->spec.rank == ember_jfr_get_rank (EMBER_JFR_LIVE))
    ember_builder_add_notice (builder, "sampled-events", metric, _ ("Sampled objects only"),
                              _ ("%s is the size of the sampled objects that were still alive, not the size of the "
                                 "live heap."),
                              metric->spec.label);
  else if (counts->interval > (is_bytes ? 1 : DEFAULT_LOCK_INTERVAL))
    ember_builder_add_notice (builder, "sampled-events", metric, _ ("Sampled events only"),
                              _ ("%s is incomplete: async-profiler recorded one event per %s, so most smaller ones "
                                 "are missing. Record with an interval of 0 to get all."),
                              metric->spec.label,
                              ember_format_amount ((double) counts->interval, metric->spec.unit).text);
  if (counts->n_biased > metric->total.count / 4)
    ember_builder_add_notice (builder, "biased-samples", metric, _ ("Safepoint bias"),
                              _ ("%s: the JVM took %s of the stacks at the next safepoint, so their top frames and "
                                 "lines may be wrong."),
                              metric->spec.label, ember_format_share (counts->n_biased, metric->total.count).text);
}

static void
add_throttle_notice (const EmberJfrChunkResult *totals,
                     EmberBuilder *builder,
                     const EmberMetric *metric,
                     const EmberJfrMetricCounts *counts)
{
  const EmberJfrThrottle *throttle = counts->reached_throttle;
  /* Each Error increments the JVM's counter twice. */
  const bool lacks_exceptions =
      metric->spec.rank == ember_jfr_get_rank (EMBER_JFR_EXCEPTIONS) && totals->n_throwables / 2 > metric->total.count;
  g_autofree char *jvm_count = nullptr;

  if (lacks_exceptions)
    jvm_count = g_strdup_printf (_ ("jdk.ExceptionStatistics counted %s between its first and last reading."),
                                 ember_format_count (totals->n_throwables).text);
  if (throttle != nullptr)
    ember_builder_add_notice (builder, "throttled-events", metric, _ ("Throttled events"),
                              _ ("%s is a lower bound: %s reached its throttle of %s, above which the JVM drops "
                                 "events. Record with %s#throttle=off to get all.%s%s"),
                              metric->spec.label, throttle->event, throttle->reached_rate, throttle->event,
                              lacks_exceptions ? " " : "", lacks_exceptions ? jvm_count : "");
  else if (lacks_exceptions && !totals->stats.has_settings)
    ember_builder_add_notice (builder, "throttled-events", metric, _ ("Throttled events"),
                              _ ("%s is a lower bound: the event was throttled, or disabled for part of the "
                                 "recording. %s"),
                              metric->spec.label, jvm_count);
}

/* Returns whether `metric` is kept. A generic event is weighted by duration if most of its occurrences have one,
 * otherwise by count, and is dropped if none has a stack. */
static bool
review_metric (EmberJfrChunkResult *totals, EmberBuilder *builder, EmberMetric *metric)
{
  const EmberJfrMetricCounts *counts = ember_jfr_chunk_result_get_counts (totals, metric);
  const guint64 total = metric->total.count;
  const bool is_generic = ember_jfr_is_generic_rank (metric->spec.rank);

  if (total == 0 || (is_generic && counts->n_stackless == total) ||
      (counts->has_two_units && (counts->n_instant > total / 2) == (metric->spec.unit == EMBER_UNIT_NANOSECONDS)))
    return false;
  ember_builder_add_truncation_notice (builder, metric, counts->n_truncated,
                                       _ ("Record with -XX:FlightRecorderOptions=stackdepth=2048."));
  if (counts->n_stackless > total / 2 && !is_generic)
    ember_builder_add_notice (builder, "no-stacks", metric, _ ("No call stacks"),
                              _ ("%s: %s of the events have no stack. Turn the event’s stackTrace setting on."),
                              metric->spec.label, ember_format_share (counts->n_stackless, total).text);
  add_setting_notices (builder, metric, counts);
  add_throttle_notice (totals, builder, metric, counts);
  return true;
}

static void
add_no_samples_notice (const EmberJfrChunkResult *totals, EmberBuilder *builder, guint best_rank)
{
  const char *message = _ ("There are no CPU samples, and the recording does not say whether jdk.ExecutionSample was "
                           "on. Record with settings=profile.");

  if (totals->stats.sampling_on)
    message = _ ("There are no CPU samples, although jdk.ExecutionSample was on: no thread was found running Java "
                 "code. Record for longer, while the program is busy.");
  else if (totals->stats.sampling_off)
    message = _ ("There are no CPU samples, because the setting jdk.ExecutionSample#enabled was off. Record with "
                 "settings=profile.");
  if (ember_jfr_is_generic_rank (best_rank) ||
      (!ember_jfr_is_sampler_rank (best_rank) && (totals->stats.sampling_on || totals->stats.sampling_off)))
    ember_builder_add_notice (builder, "no-samples", nullptr, _ ("No CPU samples"), "%s", message);
}

void
ember_jfr_review_metrics (EmberJfrChunkResult *totals, EmberBuilder *builder)
{
  const GPtrArray *metrics = ember_builder_get_profile (builder)->metrics;
  const bool has_cpu = ember_builder_find_metric (builder, "cpu") != nullptr;
  guint best_rank = G_MAXUINT;

  for (guint i = 0; i < metrics->len; i++)
    {
      EmberMetric *metric = g_ptr_array_index (metrics, i);

      if ((has_cpu && metric->spec.rank == ember_jfr_get_rank (EMBER_JFR_WALL_RUNNING)) ||
          !review_metric (totals, builder, metric))
        metric->total = (EmberCost){ 0, 0 };
      else
        best_rank = MIN (best_rank, metric->spec.rank);
    }
  add_no_samples_notice (totals, builder, best_rank);
  if (has_cpu && totals->stats.min_period < totals->stats.max_period)
    ember_builder_add_notice (builder, "mixed-periods", ember_builder_find_metric (builder, "cpu"),
                              _ ("Sampling period changed"),
                              _ ("The sampling period varies from %s to %s, so the parts with the shorter period have "
                                 "too large a share. Select a time range with one period."),
                              ember_format_amount ((double) totals->stats.min_period, EMBER_UNIT_NANOSECONDS).text,
                              ember_format_amount ((double) totals->stats.max_period, EMBER_UNIT_NANOSECONDS).text);
  if (totals->stats.lost_samples > 0)
    ember_builder_add_notice (
        builder, "lost-samples", ember_builder_find_metric (builder, "cpu-time"), _ ("Samples lost"),
        _ ("The JVM could not keep up and lost %s of CPU time. Set a longer throttle for jdk.CPUTimeSample."),
        ember_format_amount ((double) totals->stats.lost_samples, EMBER_UNIT_SAMPLES).text);
  if (totals->stats.lost_bytes > 0)
    ember_builder_add_notice (
        builder, "lost-samples", nullptr, _ ("Events lost"),
        _ ("The recorder could not keep up and dropped %s of events. Raise memorysize in -XX:FlightRecorderOptions."),
        ember_format_amount ((double) totals->stats.lost_bytes, EMBER_UNIT_BYTES).text);
}
