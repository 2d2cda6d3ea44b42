/* The rows and columns that an EmberTable displayed at one moment. It is immutable, so a worker can export it. */
#pragma once

#include "model/tables/table-writer.h"
#include "ui/widgets/table.h"

typedef struct
{
  EmberTableModel *model;
  GArray *row_ids;
  GArray *columns; /* EmberTableColumn */
} EmberTableSnapshot;

/* `table` must have a model. */
EmberTableSnapshot *ember_table_snapshot_new (EmberTable *table);
/* Takes all rows of a model that no EmberTable displays. `ids` is as for ember_table_model_list_displayed(). */
EmberTableSnapshot *ember_table_snapshot_new_for_model (EmberTableModel *model, const char *ids);
EmberTableSnapshot *ember_table_snapshot_ref (EmberTableSnapshot *self);
void ember_table_snapshot_unref (EmberTableSnapshot *self);

/* Both block, and write at most `row_limit` rows. Text has the displayed columns, and CSV the exported ones. */
[[nodiscard]] bool ember_table_snapshot_write (const EmberTableSnapshot *self,
                                               EmberTableFileFormat format,
                                               guint row_limit,
                                               GOutputStream *stream,
                                               GCancellable *cancellable,
                                               GError **error);
[[nodiscard]] GBytes *ember_table_snapshot_to_bytes (const EmberTableSnapshot *self,
                                                     EmberTableFileFormat format,
                                                     guint row_limit,
                                                     GCancellable *cancellable,
                                                     GError **error);
