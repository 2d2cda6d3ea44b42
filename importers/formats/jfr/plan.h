/* A plan lists the fields to read of one event type in a chunk, and the metrics that its events are added to. */
#pragma once

#include "importers/formats/jfr/catalog.h"
#include "importers/formats/jfr/throttle.h"

/* Selects the metrics whose samples and stacks are stored. The other metrics are only counted. */
typedef struct
{
  bool all;
  bool all_for_diagnosis; /* all but the TLAB events of a chunk that also has allocation samples */
  const char *metric;     /* if nullptr, the metric with the lowest rank in the chunk */
  const EmberProfile
      *unloaded_of; /* unless nullptr, it replaces the other fields: the metrics that it has not loaded */
} EmberJfrMetricFilter;

typedef enum
{
  EMBER_JFR_SLOT_TIME,
  EMBER_JFR_SLOT_END,
  EMBER_JFR_SLOT_DURATION,
  EMBER_JFR_SLOT_THREAD,
  EMBER_JFR_SLOT_STACK,
  EMBER_JFR_SLOT_DETAIL,
  EMBER_JFR_SLOT_AMOUNT,
  EMBER_JFR_SLOT_EXTRA,
  EMBER_JFR_SLOT_NONE,
  EMBER_JFR_N_SLOTS
} EmberJfrSlot;

typedef struct
{
  const EmberJfrEventMapping *mapping;
  const EmberJfrType *type;
  guint n_fields; /* up to the last one that has a slot */
  guint8 slot_of_field[EMBER_JFR_MAX_FIELDS];
  const EmberJfrField *fields[EMBER_JFR_N_SLOTS];

  EmberMetric *metrics[3];
  EmberJfrThrottle *throttle; /* nullptr if the rate is unlimited; owned by the chunk's EmberJfrChunkResult */
  bool is_stored;
  /* A one-entry cache each for the thread and the detail. Threads write their events in blocks, so it rarely misses. */
  EmberJfrValue last_keys[2];
  guint32 last_handles[2];
} EmberJfrPlan;

/* Returns a new array with an EmberJfrPlan, or nullptr, for each of the schema's types. Adds their metrics. */
GPtrArray *ember_jfr_make_plans (const EmberJfrChunk *chunk,
                                 const EmberJfrPrescan *prescan,
                                 EmberJfrMetricFilter filter);
