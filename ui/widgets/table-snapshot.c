#include "ui/widgets/table-snapshot.h"

#include <glib/gi18n.h>

#include "ui/widgets/table-private.h"

EmberTableSnapshot *
ember_table_snapshot_new (EmberTable *table)
{
  g_return_val_if_fail (table->model != nullptr, nullptr);

  EmberTableSnapshot *self = g_atomic_rc_box_new (EmberTableSnapshot);

  self->model = ember_table_model_ref (table->model);
  self->columns = g_array_ref (table->columns);
  /* An outline modifies its rows in place. */
  self->row_ids =
      table->row_ids == table->model->row_ids ? g_array_ref (table->row_ids) : g_array_copy (table->row_ids);
  return self;
}

EmberTableSnapshot *
ember_table_snapshot_new_for_model (EmberTableModel *model, const char *ids)
{
  g_autoptr (GPtrArray) specs = ember_table_model_list_displayed (model, ids);
  EmberTableSnapshot *self = g_atomic_rc_box_new (EmberTableSnapshot);

  self->model = ember_table_model_ref (model);
  self->row_ids = g_array_ref (model->row_ids);
  self->columns = g_array_new (false, false, sizeof (EmberTableColumn));
  for (guint i = 0; i < specs->len; i++)
    g_array_append_vals (self->columns,
                         &(EmberTableColumn){ .spec = *(const EmberColumnSpec *) g_ptr_array_index (specs, i) }, 1);
  return self;
}

static void
snapshot_finalize (gpointer data)
{
  EmberTableSnapshot *self = data;

  g_array_unref (self->row_ids);
  g_array_unref (self->columns);
  ember_table_model_unref (self->model);
}

EmberTableSnapshot *
ember_table_snapshot_ref (EmberTableSnapshot *self)
{
  return g_atomic_rc_box_acquire (self);
}

void
ember_table_snapshot_unref (EmberTableSnapshot *self)
{
  g_atomic_rc_box_release_full (self, snapshot_finalize);
}

static GPtrArray *
list_columns (const EmberTableSnapshot *self, EmberTableFileFormat format)
{
  if (format != EMBER_TABLE_FORMAT_TEXT)
    return ember_table_model_list_exported (self->model);

  GPtrArray *columns = g_ptr_array_new ();

  for (guint i = 0; i < self->columns->len; i++)
    g_ptr_array_add (columns, &g_array_index (self->columns, EmberTableColumn, i).spec);
  return columns;
}

bool
ember_table_snapshot_write (const EmberTableSnapshot *self,
                            EmberTableFileFormat format,
                            guint row_limit,
                            GOutputStream *stream,
                            GCancellable *cancellable,
                            GError **error)
{
  g_autoptr (GPtrArray) columns = list_columns (self, format);
  const EmberTableSelection selection = { self->model, columns, (const guint32 *) (gpointer) self->row_ids->data,
                                          MIN (self->row_ids->len, row_limit) };

  return ember_table_write (&selection, format, stream, cancellable, error);
}

static gpointer
realloc_if_available (gpointer data, gsize size)
{
  return ember_memory_check (size, nullptr) ? g_try_realloc (data, size) : nullptr;
}

GBytes *
ember_table_snapshot_to_bytes (const EmberTableSnapshot *self,
                               EmberTableFileFormat format,
                               guint row_limit,
                               GCancellable *cancellable,
                               GError **error)
{
  g_autoptr (GOutputStream) stream = g_memory_output_stream_new (nullptr, 0, realloc_if_available, g_free);

  if (ember_table_snapshot_write (self, format, row_limit, stream, cancellable, nullptr) &&
      g_output_stream_close (stream, nullptr, nullptr))
    return g_memory_output_stream_steal_as_bytes (G_MEMORY_OUTPUT_STREAM (stream));
  /* A memory stream fails only if it is cancelled or cannot grow. */
  if (ember_cancellable_check (cancellable, error))
    g_set_error_literal (error, EMBER_ERROR, EMBER_ERROR_OUT_OF_MEMORY,
                         _ ("There is not enough memory for this. Close other captures or programs."));
  return nullptr;
}
