/* The loaded data of a capture. Importers create one with EmberBuilder. After that it is read-only, from any thread. */
#pragma once

#include <gio/gio.h>

#include "model/base/units.h"
#include "model/store/samples.h"

/* The meaning of EmberCost.count. pprof exports store these numbers. */
typedef enum
{
  EMBER_COUNT_KIND_SAMPLES = 0,
  /* Entries into the leaf method. */
  EMBER_COUNT_KIND_CALLS = 1,
  /* The file has only sums, so counts merely repeat the weights. */
  EMBER_COUNT_KIND_UNKNOWN = 2,
} EmberCountKind;

typedef struct
{
  const char *id;
  const char *label;
  const char *detail_label; /* the heading for the samples' details, or nullptr */
  EmberUnit unit;
  EmberCountKind count_kind;
  guint rank;   /* metrics are listed by rank, then by id */
  bool is_wait; /* time spent off the CPU */
  bool on_cpu;  /* time spent on the CPU */
} EmberMetricSpec;

typedef struct EmberProfile EmberProfile;
typedef struct _EmberCodeReader EmberCodeReader;   /* see providers/code-reader.h */
typedef struct _EmberEventReader EmberEventReader; /* see providers/event-reader.h */

typedef enum
{
  EMBER_SIDE_BASELINE,
  EMBER_SIDE_CANDIDATE,
  EMBER_N_SIDES,
} EmberComparisonSide;

/* One of the files of a comparison. */
typedef struct
{
  EmberProfile *profile;
  const char *name;
} EmberCapture;

typedef struct EmberMetric EmberMetric;
struct EmberMetric
{
  EmberMetricSpec spec;
  guint decimals; /* weights are in units of 10 ^ -decimals */
  EmberCost total;
  guint n_threads;
  bool has_times;
  bool has_details;

  /* Set only in a comparison. */
  const EmberMetric *paired_metric; /* the same metric of the other side */
  const char *capture_name;         /* the display name of this side */
  bool is_baseline;
  const GArray *captures; /* EmberCapture of this side; nullptr if both sides come from one file */

  /*< private >*/
  guint index;
  char *key; /* the id that the importer used */
  GArray *batches;
  GByteArray *thread_mask;
  gboolean loaded; /* atomic; false until a lazy metric has its batches */
};

typedef struct
{
  const char *kind;          /* truncated-stacks, incomplete-file, … */
  char *summary;             /* a short title */
  char *message;             /* the problem, its extent and the remedy */
  const EmberMetric *metric; /* nullptr if it applies to all metrics */
} EmberNotice;

typedef struct
{
  const char *id; /* such as "java.version"; several entries may share one */
  const char *label;
  const char *value;
} EmberMetadataEntry;

typedef struct
{
  gint64 time;
  gint64 duration;
  const char *label;
} EmberMarker;

typedef struct
{
  gint64 time;
  double value;
} EmberPoint;

typedef struct
{
  const char *id;
  const char *label;
  EmberUnit unit;
  GArray *points; /* EmberPoint, by time */
} EmberSeries;

typedef enum
{
  EMBER_COUNTER_COUNTED,
  EMBER_COUNTER_NOT_COUNTED,
  EMBER_COUNTER_NOT_SUPPORTED,
} EmberCounterState;

/* An event that was counted, not sampled. If it has values, the metric with the same id has one sample for each. */
typedef struct
{
  const char *id;
  EmberUnit unit;
  EmberCounterState state; /* EMBER_COUNTER_COUNTED if any record has a value */
  guint64 n_missing;       /* the number of records without a value */
  double running;          /* the mean share of the time for which it had a hardware counter */
} EmberCounter;

/* One call in a trace. Times are on a per-thread clock, in the unit of the first metric. */
typedef struct
{
  guint64 start;
  guint64 end;
  EmberFrameId frame;
  guint32 depth;
} EmberSpan;

/* Determines which views are applicable to a capture. */
typedef enum
{
  EMBER_CAPTURE_KIND_SAMPLED,
  EMBER_CAPTURE_KIND_CALL_FLOW,
  EMBER_CAPTURE_KIND_FLAT,
} EmberCaptureKind;

/* Reads the samples of the lazy metric with `key`. Returns a profile built with ember_builder_new_for_lazy_load(). */
typedef EmberProfile *(*EmberLazyLoadFunc) (
    EmberProfile *profile, const char *key, gpointer user_data, GCancellable *cancellable, GError **error);

struct EmberProfile
{
  const char *format;      /* jfr, perf-script, … */
  const char *format_name; /* for display */
  EmberCaptureKind kind;
  gint64 start; /* both EMBER_NO_TIME if the capture has no times */
  gint64 end;
  gint64 elapsed; /* the duration of a capture without times; 0 if it is unknown */

  EmberSymbols *symbols;
  EmberStacks *stacks;
  EmberCodeReader *code;    /* nullptr if the format refers to no machine code */
  EmberEventReader *events; /* nullptr if the format has no events */
  GPtrArray *metrics;       /* EmberMetric, the default first */
  GArray *notices;          /* EmberNotice */
  GArray *metadata;         /* EmberMetadataEntry */
  GArray *markers;          /* EmberMarker, by time */
  GPtrArray *series;        /* EmberSeries */
  GPtrArray *measurements;  /* EmberSeries without a label, which only rules read */
  GArray *counters;         /* EmberCounter */
  GHashTable *spans;        /* EmberThreadId to a GArray of EmberSpan, in order of entry */

  /*< private >*/
  EmberArena sample_memory;
  GMutex lazy_lock;
  EmberLazyLoadFunc lazy_load;
  gpointer lazy_data;
  GDestroyNotify lazy_destroy;
};

/* For EmberBuilder. The profile takes ownership of both references. */
EmberProfile *ember_profile_new (EmberSymbols *symbols, EmberStacks *stacks);
EmberMetric *ember_metric_new (const EmberMetricSpec *spec, EmberSymbols *symbols);

EmberProfile *ember_profile_ref (EmberProfile *self);
void ember_profile_unref (EmberProfile *self);

/* Returns the metric with `id`, or nullptr. A null `id` selects the default metric. */
const EmberMetric *ember_profile_find_metric (const EmberProfile *self, const char *id);

/* Returns the value of the first metadata entry with `id`, or an empty string. */
const char *ember_profile_get_metadata (const EmberProfile *self, const char *id);

/* Returns an upper bound of the bytes that a slice, or an analysis of one, allocates without polling for memory. */
gsize ember_profile_estimate_analysis_memory (const EmberProfile *self);

/* Returns a message that explains why the profile has no metrics. */
const char *ember_profile_get_empty_reason (const EmberProfile *self);

/* Returns the EmberBatch array of `metric`, which the profile owns. Blocks if the metric has to be loaded lazily. */
[[nodiscard]] const GArray *ember_profile_get_samples (EmberProfile *self,
                                                       const EmberMetric *metric,
                                                       GCancellable *cancellable,
                                                       GError **error);

/* Converts `weight` to the metric's unit. */
double ember_metric_get_amount (const EmberMetric *self, guint64 weight);
EmberLabel ember_metric_format (const EmberMetric *self, guint64 weight);
EmberLabel ember_metric_format_compact (const EmberMetric *self, guint64 weight);

/* Appends `weight` in the metric's unit, without rounding and independent of the locale. */
void ember_metric_append_exact (const EmberMetric *self, GString *text, guint64 weight);
/* Returns "286 samples" if `weight` is the metric's total, and otherwise "80 of 286 samples (28.0 %)". */
char *ember_metric_describe_part (const EmberMetric *self, guint64 weight);

static inline bool
ember_metric_has_thread (const EmberMetric *self, EmberThreadId thread)
{
  return thread < self->thread_mask->len && self->thread_mask->data[thread];
}

/* Returns the one capture that the metric's samples come from, which is `profile` itself unless that is a comparison.
 * Returns nullptr for a side with several captures. */
EmberProfile *ember_metric_get_capture (const EmberMetric *self, const EmberProfile *profile);

/* Returns whether the counts are known and differ from the weights. */
bool ember_metric_has_counts (const EmberMetric *self);

static inline bool
ember_notice_applies_to (const EmberNotice *self, const EmberMetric *metric)
{
  return self->metric == nullptr || self->metric == metric || self->metric == metric->paired_metric;
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (EmberProfile, ember_profile_unref)
