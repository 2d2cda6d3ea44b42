/* A table of an analysis: its columns, cell values, display text and order. The terminal, the window and the CSV and
 * JSON writers all render this, and choose columns by id.
 *
 * A row id is the handle of what the row shows, such as a function or a tree node. Cells are computed on demand. A
 * model may be read from any thread once it has been sorted. */
#pragma once

#include "model/analysis/cost-summary.h"

typedef enum : guint8
{
  EMBER_VALUE_TEXT,
  EMBER_VALUE_FUNCTION, /* text: a function's name. The cell has its frame */
  EMBER_VALUE_LIST,
  EMBER_VALUE_FLAG,   /* integer: 0 or 1 */
  EMBER_VALUE_OFFSET, /* integer */
  EMBER_VALUE_NUMBER, /* integer: an identifier or a line, whose digits are not grouped */
  EMBER_VALUE_COUNT,  /* integer */
  EMBER_VALUE_TIME,   /* integer: nanoseconds after the start of the capture */
  EMBER_VALUE_WEIGHT, /* integer and metric. It is displayed with its share */
  EMBER_VALUE_AMOUNT, /* integer and metric. It is displayed without a share */
  EMBER_VALUE_REAL,
  EMBER_VALUE_SIGNED, /* integer: a quantity in two's complement */
} EmberValueType;

/* The exact value of a cell. The column's type says which member is set. */
typedef struct
{
  bool is_null;
  union
  {
    guint64 integer;
    double real;
    const char *text;
    const char *const *list; /* ends with nullptr */
  };
  const EmberMetric *metric;
  gpointer storage; /* what `text` or `list` points to, if it was allocated for this value */
} EmberValue;

/* The display text and style of a cell. */
typedef struct
{
  GString *text;
  GString *secondary_text; /* displayed dimmed, beside the text */
  GString *tooltip;        /* the unabridged text, or empty if that is `text` */
  double share;            /* from 0 to 1 */
  double heat;             /* for ember_palette_get_heat_color(), or NAN */
  guint depth;             /* in a tree */
  EmberFrameId frame;      /* of the function that the cell names, or EMBER_NONE */
  guint32 entry;           /* the slice's entry of the stack that the cell shows, or EMBER_NONE */
  guint32 entry_length;
  bool is_numeric;
  bool is_dimmed;
  bool is_monospace;
  bool starts_section; /* the row differs in kind from the one above */
} EmberTableCell;

typedef enum : guint8
{
  EMBER_COLUMN_DEFAULT = 0,
  EMBER_COLUMN_EXPORTED = 1 << 0,   /* in CSV and JSON by default */
  EMBER_COLUMN_REDUNDANT = 1 << 1,  /* empty or a duplicate for this slice; displayed only on request */
  EMBER_COLUMN_OMITS_ZERO = 1 << 2, /* the terminal leaves a weight of 0 blank */
} EmberColumnFlags;

typedef struct EmberTableModel EmberTableModel;
typedef struct EmberColumnSpec EmberColumnSpec;

struct EmberColumnSpec
{
  const char *id;    /* the key in JSON and CSV */
  const char *title; /* marked with N_() in a class, and translated in a model */
  EmberValueType type;
  /* May block, to read source text or debug data. */
  EmberValue (*get_value) (EmberTableModel *model, const EmberColumnSpec *column, guint32 row_id);

  /* The remaining functions are optional. This one replaces the type's formatting of the value, and must not block. */
  void (*format_cell) (EmberTableModel *model, const EmberColumnSpec *column, guint32 row_id, EmberTableCell *cell);
  /* Replaces the value as the sort key. */
  double (*get_sort_key) (EmberTableModel *model, const EmberColumnSpec *column, guint32 row_id);
  /* Adapts a copy of the column to the model. Returns false if the model cannot have the column. */
  bool (*configure) (EmberTableModel *model, EmberColumnSpec *column);
  guint parameter; /* for functions that several columns share */
  EmberColumnFlags flags;
};

typedef enum : guint8
{
  EMBER_COST_KIND_SELF,
  EMBER_COST_KIND_TOTAL,
} EmberCostKind;

typedef struct
{
  gsize instance_size;
  const EmberColumnSpec *columns; /* its own, which take precedence over the shared ones */
  gsize n_columns;
  /* For the shared columns of cost-columns.c; each may be nullptr if its columns are not used. */
  EmberCostSummary (*get_costs) (EmberTableModel *model, guint32 row_id);
  EmberFrameId (*get_frame) (EmberTableModel *model, guint32 row_id);
  guint (*get_depth) (EmberTableModel *model, guint32 row_id);
  bool (*starts_section) (EmberTableModel *model, guint32 row_id);
  /* Sorts `row_ids` faster than the general method, or returns false. May be nullptr. */
  bool (*sort_rows) (EmberTableModel *model,
                     const EmberColumnSpec *column,
                     bool is_descending,
                     GCancellable *cancellable);
  EmberCostKind primary_cost; /* the one that "before", "after", "change", "ratio" and "off_cpu" are about */
  void (*finalize) (EmberTableModel *model);
} EmberTableModelClass;

typedef struct
{
  const char *column_id; /* nullptr if the rows are not sorted by a column */
  bool is_reversed;      /* relative to the column's default direction */
} EmberSortOrder;

/* The first member of each table's own struct. */
struct EmberTableModel
{
  const EmberTableModelClass *klass;
  EmberSlice *slice; /* nullptr for a table about a whole profile */
  GArray *columns;   /* EmberColumnSpec, in the order of CSV and JSON */
  GArray *row_ids;   /* guint32, in order */
  EmberSortOrder sort_order;
  EmberCostKind primary_cost; /* initially that of the class */
};

EmberTableModel *ember_table_model_ref (EmberTableModel *self);
void ember_table_model_unref (EmberTableModel *self);

/* Returns nullptr if the model has no such column. */
const EmberColumnSpec *ember_table_model_find_column (const EmberTableModel *self, const char *id);

/* Both return a new array of the model's EmberColumnSpec pointers. `ids` is separated by commas; a column that the
 * model lacks or that is redundant is left out, and "*" stands for the columns of other metrics. */
GPtrArray *ember_table_model_list_displayed (const EmberTableModel *self, const char *ids);
GPtrArray *ember_table_model_list_exported (const EmberTableModel *self);

static inline guint32
ember_table_model_get_row_id (const EmberTableModel *self, guint row)
{
  return g_array_index (self->row_ids, guint32, row);
}

/* The caller clears the result. May block. */
EmberValue ember_table_model_get_value (EmberTableModel *self, const EmberColumnSpec *column, guint32 row_id);
/* Replaces the contents of `cell`. Never blocks. */
void ember_table_model_format_cell (EmberTableModel *self,
                                    const EmberColumnSpec *column,
                                    guint32 row_id,
                                    EmberTableCell *cell);

/* Returns whether the column's default sort direction is descending, as that of costs is. */
bool ember_column_is_descending (const EmberColumnSpec *self);
bool ember_column_is_numeric (const EmberColumnSpec *self);

/* Sorts the rows stably, in the column's default direction or its reverse. Null values come last either way.
 * Does nothing if `column` is nullptr. */
void ember_table_model_sort (EmberTableModel *self,
                             const EmberColumnSpec *column,
                             bool reversed,
                             GCancellable *cancellable);

void ember_table_cell_init (EmberTableCell *self);
void ember_table_cell_clear (EmberTableCell *self);

static inline void
ember_value_clear (EmberValue *self)
{
  g_free (self->storage);
}

/* For the implementations of tables. */

/* Returns a zeroed instance without columns or rows. `slice` may be nullptr. */
gpointer ember_table_model_new (const EmberTableModelClass *klass, EmberSlice *slice);
/* Adds those of the class's or the shared columns in `ids`, separated by commas, that the model can have. */
void ember_table_model_add_columns (EmberTableModel *self, const char *ids, EmberColumnFlags flags);
/* Sets the row ids to 0 … `n_rows` - 1. */
void ember_table_model_set_row_count (EmberTableModel *self, guint32 n_rows);

/* A null `text` is the null value. */
static inline EmberValue
ember_value_for_text (const char *text)
{
  return (EmberValue) { .is_null = text == nullptr, .text = text };
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (EmberTableModel, ember_table_model_unref)
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (EmberTableCell, ember_table_cell_clear)
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (EmberValue, ember_value_clear)
