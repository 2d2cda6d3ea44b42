/* What a reader of perf's output passes to the sink, independent of whether it came from text or from perf.data. */
#pragma once

#include "model/store/samples.h"

typedef enum : guint8
{
  /* Samples. The event of a sample determines its kind. */
  EMBER_PERF_SAMPLE,
  EMBER_PERF_SWITCH_SAMPLE, /* cs or sched_switch: the stack with which a thread leaves the CPU */
  EMBER_PERF_SLEPT,         /* the stack of the thread that slept */
  EMBER_PERF_STAT_SLEEP,    /* the stack of the waker */
  EMBER_PERF_WAKING,        /* both have the stack of the waker */
  EMBER_PERF_WAKEUP,
  EMBER_PERF_BLOCK_ISSUE,
  EMBER_PERF_BLOCK_COMPLETE,

  /* Side-band records, which have no event and no stack. */
  EMBER_PERF_SWITCH_OUT,
  EMBER_PERF_SWITCH_IN,
  EMBER_PERF_THREAD, /* COMM or FORK: the process of a thread */
  EMBER_PERF_LOST,
  EMBER_PERF_LOST_CHUNKS,
  EMBER_PERF_N_RECORD_KINDS,
} EmberPerfRecordKind;

/* The task that a record belongs to. */
typedef struct
{
  EmberStr comm;
  bool has_tid;
  gint64 pid; /* these three are EMBER_NO_ID where unknown */
  gint64 tid;
  gint64 cpu;
  guint32 reuse_count; /* the number of earlier threads with this tid */
} EmberPerfTaskFields;

typedef struct
{
  gint64 previous_tid; /* both are EMBER_NO_ID where unknown */
  gint64 next_tid;
  char state; /* of the previous task, as the kernel names it: R (preempted), S, D, …; '\0' if unknown */
} EmberPerfSwitch;

typedef struct
{
  gint64 tid;       /* of the thread that slept; used only by EMBER_PERF_STAT_SLEEP */
  guint64 duration; /* in nanoseconds; G_MAXUINT64 if unknown */
} EmberPerfSleep;

typedef struct
{
  gint64 tid; /* of the thread that is woken */
  bool is_from_interrupt;
} EmberPerfWakeup;

static constexpr guint64 EMBER_PERF_SECTOR_SIZE = 512;
static constexpr guint EMBER_PERF_DEVICE_MINOR_BITS = 20;

typedef struct
{
  guint64 sector;
  guint64 n_bytes;
  guint32 device;       /* the kernel's dev_t: major << 20 | minor */
  EmberDetailId detail; /* device and operation, such as "254,0 WS"; used only by EMBER_PERF_BLOCK_ISSUE */
} EmberPerfBlockRequest;

typedef struct
{
  gint64 pid;
  gint64 tid;
} EmberPerfThreadIds;

typedef union
{
  EmberPerfSwitch context_switch; /* SWITCH_SAMPLE; SWITCH_OUT uses only `state` */
  EmberPerfSleep sleep;           /* SLEPT, STAT_SLEEP */
  EmberPerfWakeup wakeup;         /* WAKING, WAKEUP */
  EmberPerfBlockRequest request;  /* BLOCK_ISSUE, BLOCK_COMPLETE */
  EmberPerfThreadIds thread;      /* THREAD */
  guint64 n_lost;                 /* LOST, LOST_CHUNKS */
} EmberPerfPayload;

/* Why the reader has put EMBER_FRAME_TRUNCATED at the root of a stack. */
typedef enum : guint8
{
  EMBER_PERF_TRUNCATION_NONE,
  EMBER_PERF_TRUNCATION_MAX_STACK,  /* the chain reached the event's own limit */
  EMBER_PERF_TRUNCATION_STACK_COPY, /* unwinding reached the end of the copied bytes */
} EmberPerfTruncation;

typedef struct
{
  EmberPerfRecordKind kind;
  guint64 order;      /* increases along the recording, from 1 to below 2^63; records are joined in this order */
  guint64 position;   /* orders the records that have the same `order` */
  gint64 time;        /* in nanoseconds, or EMBER_NO_TIME */
  guint32 task_index; /* for samples and switches; from ember_perf_sink_add_task() */
  EmberPerfPayload payload;

  /* For samples. */
  guint32 event_index; /* from ember_perf_sink_add_event() */
  guint64 period;      /* used if the event has `has_period` */
  EmberStackId stack;
  EmberFrameId
      leaf; /* that of `stack`, which saves a cache miss; EMBER_FRAME_NO_STACK if the reader does not know it */
  guint32 chain_depth; /* the number of addresses in the call chain; 0 if there is none, and 1 if it was unwound */
  EmberPerfTruncation truncation;
  EmberStr fields; /* of a tracepoint: the raw data if the event has a `tracepoint` format, and otherwise text */
} EmberPerfRecord;
