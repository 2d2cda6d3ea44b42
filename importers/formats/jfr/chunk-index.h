/* The locations of a recording's chunks: the only state that is retained for reading metrics and events later. */
#pragma once

#include "importers/formats/jfr/container.h"

typedef struct
{
  GPtrArray *inputs;
  GArray *headers; /* EmberJfrHeader */
  GArray *pids;    /* gint64, by chunk; nullptr if the import read no events */
} EmberJfrChunkIndex;

EmberJfrChunkIndex *ember_jfr_chunk_index_new (GPtrArray *inputs);
EmberJfrChunkIndex *ember_jfr_chunk_index_ref (EmberJfrChunkIndex *self);
void ember_jfr_chunk_index_unref (EmberJfrChunkIndex *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (EmberJfrChunkIndex, ember_jfr_chunk_index_unref)
