/* Maps perf's events to metrics. */
#pragma once

#include "importers/formats/perf/tracepoints.h"
#include "model/store/builder.h"

enum
{
  EMBER_PERF_RANK_OFF_CPU = 10,
  EMBER_PERF_RANK_BLOCK = 30,
};

typedef struct
{
  EmberStr name;                   /* as perf prints it, or empty */
  bool has_period;                 /* each sample has a period */
  guint64 fixed_period;            /* used otherwise; 0 if unknown */
  bool is_injected;                /* `perf inject -s` has made the period of each sched_switch the time asleep */
  EmberPerfTracepoint *tracepoint; /* the format of the raw data; nullptr for text */
} EmberPerfEventSpec;

typedef struct
{
  EmberMetric *metric;
  EmberPerfRecordKind kind; /* of its samples */
  bool is_tracepoint;
  bool is_weighted;     /* by its period */
  EmberUnit unit;       /* of its period */
  guint64 fixed_weight; /* of each sample, or 0 if that is the sample's period */
} EmberPerfEvent;

EmberPerfEvent ember_perf_add_event (EmberBuilder *builder, const EmberPerfEventSpec *event_spec);

/* Takes every EmberPerfEvent of a file. Where one event has samples with and without a period, its metric gets the unit
 * of the period and a notice. */
void ember_perf_reconcile_units (EmberBuilder *builder, const GArray *events);

/* On a CPU with several kinds of core, one request becomes an event for each PMU. Adds their sum. */
void ember_perf_add_hybrid_sums (EmberBuilder *builder);
