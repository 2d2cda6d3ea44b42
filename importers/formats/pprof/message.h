/* A pprof file, with everything but its samples unpacked. Each field of the outermost message is passed to protobuf-c
 * separately, which gives the offset of a corrupt field and allows parsing the samples in parallel. */

#pragma once

#include "importers/formats/format.h"
#include "importers/formats/pprof/profile.pb-c.h"

/* Messages that are referred to by id. */
typedef struct
{
  GPtrArray *items;
  EmberMap index;
} EmberPprofTable;

typedef struct
{
  GString *bytes;
  gsize end;       /* the end offset of the last valid field */
  GArray *strings; /* EmberStr */
  GArray *chunks;  /* EmberStr: ranges of complete fields that cover all samples */
  EmberPprofTable mappings, locations, functions;
  Pprof__Profile *header; /* all other fields */
} EmberPprofMessage;

bool ember_pprof_probe (EmberStr head);

/* Fails if the sample types are unreadable. Adds a notice for any other corruption. */
[[nodiscard]] bool ember_pprof_message_read (EmberPprofMessage *self, EmberImport *import, GError **error);
void ember_pprof_message_clear (EmberPprofMessage *self);

/* Returns an empty string if `index` is out of range. */
EmberStr ember_pprof_message_get_string (const EmberPprofMessage *self, guint64 index);
/* Returns nullptr if `id` is unknown. */
gconstpointer ember_pprof_table_find (const EmberPprofTable *self, guint64 id);

/* Advances `chunk` past its next sample, whose bytes are stored in `encoded_sample`. Returns false if there is none. */
bool ember_pprof_take_sample (EmberStr *chunk, EmberStr *encoded_sample);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (EmberPprofMessage, ember_pprof_message_clear)
