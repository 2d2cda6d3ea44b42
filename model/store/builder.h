/* Builds an EmberProfile, from any thread. Stacks and samples are added through one EmberWriter per thread. */
#pragma once

#include "model/store/profile.h"

typedef struct EmberBuilder EmberBuilder;

EmberBuilder *ember_builder_new (void);

/* For an EmberLazyLoadFunc: the new profile shares the symbols and stacks of `original`. */
EmberBuilder *ember_builder_new_for_lazy_load (EmberProfile *original);
void ember_builder_free (EmberBuilder *self);

/* Returns the builder's own cancellable, which is cancelled when `parent` (nullable) is, when the capture is rejected
 * and when available memory falls below the reserve. Call it once, before the import starts. */
GCancellable *ember_builder_link_cancellable (EmberBuilder *self, GCancellable *parent);

/* Aborts the build if the profile so far could not be analysed in the available memory. */
void ember_builder_poll_memory (EmberBuilder *self);

/* Rejects the capture with EMBER_ERROR_LIMIT. The first error is kept. May be called with any lock held. */
G_GNUC_PRINTF (2, 3) void ember_builder_fail (EmberBuilder *self, const char *format, ...);

/* Replaces EMBER_MAX_METRICS, for a profile that is made of several captures. */
void ember_builder_set_metric_limit (EmberBuilder *self, guint limit);

/* If `n_frames` exceeds EMBER_MAX_DEPTH, rejects the capture and returns false. */
bool ember_builder_check_depth (EmberBuilder *self, guint64 n_frames);

/* Fails if the import was cancelled or the capture was rejected. */
[[nodiscard]] bool ember_builder_check (EmberBuilder *self, GError **error);

/* Returns the unfinished profile. Its fields and metrics may be modified while no other thread uses the builder. */
EmberProfile *ember_builder_get_profile (EmberBuilder *self);
EmberSymbols *ember_builder_get_symbols (EmberBuilder *self);

/* Returns the metric with `spec->id`, and adds it if it is new. Metrics that get no samples are dropped. */
EmberMetric *ember_builder_add_metric (EmberBuilder *self, const EmberMetricSpec *spec);

/* Returns the metric with `id`, or nullptr if there is none or it has no samples yet. */
EmberMetric *ember_builder_find_metric (EmberBuilder *self, const char *id);

/* Adds a metric that holds the samples of `parts`, which must count the same thing on different CPUs. */
void ember_builder_add_union (EmberBuilder *self,
                              const EmberMetricSpec *spec,
                              const EmberMetric *const *parts,
                              gsize n_parts);

/* Makes two metrics the sides of a comparison. Does nothing unless both already have samples. The names are copied. */
void ember_builder_pair_metrics (EmberBuilder *self,
                                 EmberMetric *baseline,
                                 const char *baseline_name,
                                 EmberMetric *candidate,
                                 const char *candidate_name);

/* Extends the capture's time range to include [start, end). By default it is the range of the samples. */
void ember_builder_extend_time_range (EmberBuilder *self, gint64 start, gint64 end);

/* Adds an EmberNotice. `kind` is a static string, `metric` may be nullptr, and `summary` is copied. */
G_GNUC_PRINTF (5, 6)
void ember_builder_add_notice (
    EmberBuilder *self, const char *kind, const EmberMetric *metric, const char *summary, const char *format, ...);

/* Adds the notice for a truncated or corrupt file. */
G_GNUC_PRINTF (2, 3) void ember_builder_add_incomplete_notice (EmberBuilder *self, const char *format, ...);
/* Adds the notice that `count` samples of `metric` lack their outermost frames, unless `count` is 0. */
void ember_builder_add_truncation_notice (EmberBuilder *self,
                                          const EmberMetric *metric,
                                          guint64 count,
                                          const char *remedy);
/* `id` and the translated `label` are static strings. An empty or duplicate `value` is ignored. */
void ember_builder_add_metadata (EmberBuilder *self, const char *id, const char *label, EmberStr value);
/* Adds the metadata entry "recorded". */
void ember_builder_add_date (EmberBuilder *self, gint64 unix_nanoseconds);
void ember_builder_add_marker (EmberBuilder *self, gint64 time, gint64 duration, EmberStr label);

/* Adds `point` to the series `id`, which is created if it is new. `id` and `label` are static strings. */
void ember_builder_add_point (EmberBuilder *self, const char *id, const char *label, EmberUnit unit, EmberPoint point);

/* The same for a series that is not displayed. */
void ember_builder_add_measurement (EmberBuilder *self, const char *id, EmberPoint point);

/* Takes ownership of `spans`, an array of EmberSpan. */
void ember_builder_set_spans (EmberBuilder *self, EmberThreadId thread, GArray *spans);
void ember_builder_set_lazy_loader (EmberBuilder *self,
                                    EmberLazyLoadFunc func,
                                    gpointer user_data,
                                    GDestroyNotify destroy);

/* Returns a new reference to the finished profile. All writers must have been freed. */
[[nodiscard]] EmberProfile *ember_builder_finish (EmberBuilder *self, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (EmberBuilder, ember_builder_free)
