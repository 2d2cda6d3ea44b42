/* The description of a recording: its events and its features. A file has it in sections, and a pipe in records. */
#pragma once

#include "importers/formats/perf/data/stream.h"
#include "importers/formats/perf/tracepoints.h"
#include "model/store/builder.h"

/* The fields of perf_event_attr that the reader uses. */
typedef struct
{
  guint32 type;
  guint64 config;
  guint64 fixed_period; /* 0 if the event is sampled by frequency */
  guint64 sample_type;
  guint64 read_format;
  guint64 branch_sample_type;
  guint64 user_register_mask;
  guint16 max_stack; /* 0 for the system's limit */
  bool is_inherited;
  bool excludes_user;
  bool excludes_kernel;
  bool has_sample_id;
  bool has_clock_id;

  char *name;                      /* may be nullptr before ember_perf_header_finish() */
  EmberPerfTracepoint *tracepoint; /* set by ember_perf_header_finish(), if the format is known */
} EmberPerfAttribute;

typedef struct
{
  EmberBuilder *builder; /* receives the metadata */
  EmberPerfRange data;
  bool is_directory;  /* more records are in the files data.N */
  bool is_unfinished; /* perf did not write the size of the data */
  bool is_truncated;  /* the file ends before its data or its features do */

  GArray *attributes; /* EmberPerfAttribute */
  EmberMap attribute_of_id;
  GHashTable *build_ids;   /* from a path to hex digits */
  GHashTable *tracepoints; /* from an id to an EmberPerfTracepoint */
  char *architecture;      /* these two may be nullptr */
  char *kernel_release;
} EmberPerfHeader;

/* The name under which `build_ids` has the kernel's. */
#define EMBER_PERF_KERNEL_PATH "[kernel.kallsyms]"

/* Reads everything but the data section of `input`. `self` must be zeroed, and needs clearing after a failure too. */
[[nodiscard]] bool ember_perf_header_read (
    EmberPerfHeader *self, EmberInput *input, EmberBuilder *builder, GCancellable *cancellable, GError **error);
void ember_perf_header_clear (EmberPerfHeader *self);

/* Applies `record` if it is part of the description of a pipe. */
void ember_perf_header_add_record (EmberPerfHeader *self, EmberPerfRawRecord *record);

/* To be called after the last record. Gives each event a name of its own. */
void ember_perf_header_finish (EmberPerfHeader *self);

static inline EmberPerfAttribute *
ember_perf_header_get_attribute (const EmberPerfHeader *self, guint32 index)
{
  return &g_array_index (self->attributes, EmberPerfAttribute, index);
}

/* Returns the index of the attribute that has `id`, or EMBER_NONE. perf's own records have the id 0. */
static inline guint32
ember_perf_header_find_attribute (const EmberPerfHeader *self, guint64 id)
{
  if (self->attributes->len == 1 || (id == 0 && self->attributes->len > 0))
    return 0;
  return ember_map_lookup (&self->attribute_of_id, id);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (EmberPerfHeader, ember_perf_header_clear)
