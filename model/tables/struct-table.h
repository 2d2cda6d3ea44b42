/* A table whose rows are the structs of an array, and whose columns are their members. It has no slice. */
#pragma once

#include "model/tables/table-model.h"

/* Initializers of EmberColumnSpec. A text is a string or nullptr. The other members are gint64, and null if they are
 * negative. */
#define EMBER_MEMBER_COLUMN(id, title, type, format, Row, member) \
  { id,                                                           \
    title,                                                        \
    type,                                                         \
    .get_value = ember_struct_table_get_member,                   \
    .format_cell = (format),                                      \
    .parameter = offsetof (Row, member) }
#define EMBER_TEXT_COLUMN(id, title, ...) EMBER_MEMBER_COLUMN (id, title, EMBER_VALUE_TEXT, nullptr, __VA_ARGS__)
#define EMBER_NUMBER_COLUMN(id, title, ...) EMBER_MEMBER_COLUMN (id, title, EMBER_VALUE_NUMBER, nullptr, __VA_ARGS__)
#define EMBER_COUNT_COLUMN(id, title, ...) EMBER_MEMBER_COLUMN (id, title, EMBER_VALUE_COUNT, nullptr, __VA_ARGS__)
#define EMBER_DURATION_COLUMN(id, title, ...) \
  EMBER_MEMBER_COLUMN (id, title, EMBER_VALUE_COUNT, ember_struct_table_format_duration, __VA_ARGS__)
#define EMBER_SIZE_COLUMN(id, title, ...) \
  EMBER_MEMBER_COLUMN (id, title, EMBER_VALUE_COUNT, ember_struct_table_format_size, __VA_ARGS__)
/* The member is a bool. */
#define EMBER_FLAG_COLUMN(id, title, ...) EMBER_MEMBER_COLUMN (id, title, EMBER_VALUE_FLAG, nullptr, __VA_ARGS__)
/* The member is a gint64 that can be negative. */
#define EMBER_TIME_COLUMN(id, title, ...) EMBER_MEMBER_COLUMN (id, title, EMBER_VALUE_TIME, nullptr, __VA_ARGS__)

/* Takes a reference to `rows`, whose indices are the row ids. All `columns` are exported. The table calls `release`
 * on `owner`, which keeps the rows' strings alive; both may be nullptr. */
EmberTableModel *ember_struct_table_new (
    const EmberColumnSpec *columns, gsize n_columns, GArray *rows, gpointer owner, GDestroyNotify release);
gconstpointer ember_struct_table_get_row (const EmberTableModel *model, guint32 row_id);

/* For the macros above. */
EmberValue ember_struct_table_get_member (EmberTableModel *model, const EmberColumnSpec *column, guint32 row_id);
void ember_struct_table_format_duration (EmberTableModel *model,
                                         const EmberColumnSpec *column,
                                         guint32 row_id,
                                         EmberTableCell *cell);
void ember_struct_table_format_size (EmberTableModel *model,
                                     const EmberColumnSpec *column,
                                     guint32 row_id,
                                     EmberTableCell *cell);
