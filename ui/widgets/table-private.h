#pragma once

#include "ui/widgets/rows.h"
#include "ui/widgets/table.h"

typedef struct
{
  EmberColumnSpec spec; /* a copy of the model's, whose id and title are interned */
  int width;
  bool is_optional;
} EmberTableColumn;

struct _EmberTable
{
  AdwBin parent_instance;

  const EmberTableDelegate *delegate;
  gpointer owner;
  EmberSession *session;
  EmberTableModel *model;
  GArray *row_ids; /* guint32: the displayed rows of `model` */
  EmberRowModel *rows;
  GtkColumnView *view;
  GtkAdjustment *scroll;
  GArray *columns;      /* EmberTableColumn */
  GHashTable *bindings; /* EmberCell to its EmberTableBinding */
  bool is_changing;
  guint compared_column; /* the index of the column whose sorter ran last */
  const char *sort_column_id;
  double pending_scroll;
  guint scroll_tick;
  guint reveal_tick;
  guint fit_tick;
  bool needs_layout;
};

typedef struct
{
  GtkListItem *item;
  guint column_index;
} EmberTableBinding;

static inline const EmberTableColumn *
ember_table_get_column (const EmberTable *self, guint index)
{
  return &g_array_index (self->columns, EmberTableColumn, index);
}

static inline guint
ember_table_count_rows (const EmberTable *self)
{
  return g_list_model_get_n_items (G_LIST_MODEL (self->rows));
}

/* Returns the cells of `row`, separated by tabs, or an empty string if there is no such row. */
char *ember_table_format_row (EmberTable *self, guint row);
/* Makes the selected row the accessible description, which a screen reader announces while the table has the focus. */
void ember_table_describe_selection (EmberTable *self);

/* Returns a new array of EmberTableColumn. */
GArray *ember_table_resolve_columns (const EmberTableModel *model, const EmberColumnChoice *choices);
void ember_table_fit_columns (EmberTable *self);
/* Fits the columns before the next frame. Safe to call during allocation. */
void ember_table_queue_fit_columns (EmberTable *self);

void ember_table_add_controllers (EmberTable *self);
gboolean ember_table_query_tooltip (GtkWidget *widget, int x, int y, gboolean keyboard, GtkTooltip *tooltip);
