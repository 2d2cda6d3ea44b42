#include "importers/formats/jfr/chunk-index.h"

EmberJfrChunkIndex *
ember_jfr_chunk_index_new (GPtrArray *inputs)
{
  EmberJfrChunkIndex *self = g_atomic_rc_box_new0 (EmberJfrChunkIndex);

  self->inputs = g_ptr_array_ref (inputs);
  self->headers = g_array_new (false, false, sizeof (EmberJfrHeader));
  return self;
}

EmberJfrChunkIndex *
ember_jfr_chunk_index_ref (EmberJfrChunkIndex *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
finalize_index (gpointer data)
{
  EmberJfrChunkIndex *self = data;

  g_ptr_array_unref (self->inputs);
  g_array_unref (self->headers);
  g_clear_pointer (&self->pids, g_array_unref);
}

void
ember_jfr_chunk_index_unref (EmberJfrChunkIndex *self)
{
  g_atomic_rc_box_release_full (self, finalize_index);
}
