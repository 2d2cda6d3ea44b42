/* The table widget of all views: a GtkColumnView that renders an EmberTableModel. */
#pragma once

#include <adwaita.h>

#include "model/tables/tables.h"
#include "ui/session/session.h"
#include "ui/widgets/cell.h"

/* The width of a column that takes the remaining space. */
static constexpr int EMBER_WIDTH_EXPAND = -1;

/* Columns to display. An array of these ends with a zeroed element. */
typedef struct
{
  const char *ids;   /* as for ember_table_model_list_displayed() */
  int width;         /* in pixels at the reference font size, or 0 for each column's default */
  const char *title; /* replaces the model's, unless it is nullptr */
  bool is_optional;  /* hidden while the table is too narrow */
} EmberColumnChoice;

typedef enum
{
  EMBER_TREE_COMMAND_TOGGLE,
  EMBER_TREE_COMMAND_EXPAND,
  EMBER_TREE_COMMAND_COLLAPSE,
  EMBER_TREE_COMMAND_EXPAND_ALL,
  EMBER_TREE_COMMAND_EXPAND_HOTTEST,
} EmberTreeCommand;

/* Every function is optional. Those after `decorate` report user input, never a change that the owner made. */
typedef struct
{
  void (*decorate) (gpointer owner, guint row, const char *column_id, EmberCellContent *cell);
  void (*selected) (gpointer owner, guint row);
  void (*activated) (gpointer owner, guint row);
  void (*tree_command) (gpointer owner, guint row, EmberTreeCommand command);
  /* Makes the headings clickable. The owner sorts a new model in a job. The id in `order` is interned. */
  void (*sorted) (gpointer owner, EmberSortOrder order);
  const char *title; /* marked with N_(); names one of several tables of a view */
  bool has_context_menu;
  int min_name_width; /* of a column with EMBER_WIDTH_EXPAND; a narrower table scrolls horizontally */
} EmberTableDelegate;

#define EMBER_TYPE_TABLE (ember_table_get_type ())
G_DECLARE_FINAL_TYPE (EmberTable, ember_table, EMBER, TABLE, AdwBin)

/* Cells that match the search of `session` are highlighted. All arguments are borrowed. */
EmberTable *ember_table_new (const EmberTableDelegate *delegate, EmberSession *session, gpointer owner);

/* Returns the delegate's translated title, or nullptr. */
const char *ember_table_get_title (EmberTable *self);

/* Takes a reference to `model` and displays all its rows. */
void ember_table_set_model (EmberTable *self, EmberTableModel *model, const EmberColumnChoice *choices);
/* Returns nullptr until a model is set. */
EmberTableModel *ember_table_get_model (EmberTable *self);
/* The `clear` of a job whose data begins with an EmberTableModel pointer and holds nothing else to free. */
void ember_table_clear_job_data (gpointer data);

/* The two steps of ember_table_set_model(), for an outline, which displays only some rows. The table shares `row_ids`
 * with the caller, who reports each later change of it with ember_table_splice(). */
void ember_table_set_columns (EmberTable *self, EmberTableModel *model, const EmberColumnChoice *choices);
void ember_table_set_rows (EmberTable *self, GArray *row_ids);
void ember_table_splice (EmberTable *self, guint position, guint n_removed, guint n_added);

/* Formats and decorates the visible cells again. */
void ember_table_refresh (EmberTable *self);
guint32 ember_table_get_row_id (EmberTable *self, guint row);

/* Both select `row`, or none for EMBER_NONE. The second also scrolls to it. */
void ember_table_set_selected_row (EmberTable *self, guint row);
void ember_table_select (EmberTable *self, guint row);
