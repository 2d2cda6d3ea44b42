/* The fields of a sample record, and those that the kernel appends to its other records. Each event has its own layout,
 * so the id is read first. */
#pragma once

#include "importers/formats/perf/data/header.h"

typedef struct
{
  const EmberPerfAttribute *attribute;
  guint32 attribute_index;
  guint8 cpu_mode; /* PERF_RECORD_MISC_KERNEL, … */
  bool has_ip;
  gint32 pid; /* these three are EMBER_NO_ID where unknown */
  gint32 tid;
  gint32 cpu;
  guint64 time;
  guint64 id;

  /* Only for sample records. Arrays are empty where they were not recorded. */
  guint64 ip;
  guint64 period;
  EmberPerfBytes counters; /* for ember_perf_sample_take_counter() */
  EmberPerfBytes chain;    /* u64 addresses and context markers, leaf first */
  EmberPerfBytes raw;
  EmberPerfBytes branches; /* perf_branch_entry */
  guint64 register_abi;    /* PERF_SAMPLE_REGS_ABI_NONE, … */
  EmberPerfBytes registers;
  EmberStr user_stack; /* only the valid bytes */
} EmberPerfSample;

typedef struct
{
  guint64 id;
  guint64 value;
} EmberPerfCounter;

/* Both return false if `record` is too short for its layout or belongs to no event. `sample` points into `record`. */
bool ember_perf_sample_parse (EmberPerfSample *sample, const EmberPerfHeader *header, const EmberPerfRawRecord *record);
bool ember_perf_sample_parse_trailer (EmberPerfSample *sample,
                                      const EmberPerfHeader *header,
                                      const EmberPerfRawRecord *record);

/* Takes the next value of an event that is read with each sample. Returns false if there is none. */
bool ember_perf_sample_take_counter (EmberPerfSample *sample, EmberPerfCounter *counter);

/* Replaces the task, the period and the chain with those that the BPF program of `perf record --off-cpu` wrote to the
 * raw data. Returns false if they are incomplete. */
bool ember_perf_sample_unpack_off_cpu (EmberPerfSample *sample);
