#include <glib/gi18n.h>

#include "model/analysis/lines.h"
#include "model/analysis/mismatch.h"
#include "model/analysis/own-cost.h"
#include "model/base/hash.h"
#include "model/tables/cost-columns.h"
#include "model/tables/tables.h"

typedef struct
{
  EmberTableModel base;
  GArray *lines;
  EmberLine unowned_line; /* its row id follows those of `lines` */
  guint64 *own_weights;   /* by row id */
  EmberSourceFinder *finder;
  EmberLineSource **sources; /* by row id; each is set once, atomically */
} LinesTable;

const EmberLine *
ember_lines_table_get_line (EmberTableModel *model, guint32 row_id)
{
  const LinesTable *self = (LinesTable *) model;

  return row_id < self->lines->len ? &g_array_index (self->lines, EmberLine, row_id) : &self->unowned_line;
}

guint64
ember_lines_table_get_own_weight (EmberTableModel *model, guint32 row_id)
{
  return ((LinesTable *) model)->own_weights[row_id];
}

static EmberCostSummary
get_costs (EmberTableModel *model, guint32 row_id)
{
  return ember_lines_table_get_line (model, row_id)->costs;
}

static EmberFrameId
get_frame_id (EmberTableModel *model, guint32 row_id)
{
  return ember_lines_table_get_line (model, row_id)->frame;
}

static const EmberFrame *
get_frame (EmberTableModel *model, guint32 row_id)
{
  return ember_symbols_get_frame (model->slice->symbols, get_frame_id (model, row_id));
}

static void
line_source_free (EmberLineSource *self)
{
  g_free (self->location);
  g_free (self->text);
  g_free (self->mismatch);
  g_free (self);
}

static EmberLineSource *
line_source_new (LinesTable *self, EmberFrameId frame)
{
  EmberSlice *slice = self->base.slice;
  const guint32 line = ember_symbols_get_frame (slice->symbols, frame)->line;
  g_autoptr (EmberSource) source = line > 0 ? ember_source_finder_find (self->finder, slice->profile, frame) : nullptr;
  EmberLineSource *line_source = g_new0 (EmberLineSource, 1);

  if (source == nullptr)
    return line_source;
  line_source->location = g_strdup (source->location);
  line_source->mismatch = ember_source_find_mismatch (source, self->finder, slice, frame);
  if (line <= ember_source_count_lines (source))
    line_source->text = ember_str_dup (ember_source_get_line (source, line));
  return line_source;
}

const EmberLineSource *
ember_lines_table_load_source (EmberTableModel *model, guint32 row_id)
{
  LinesTable *self = (LinesTable *) model;

  g_return_val_if_fail (row_id <= self->lines->len, nullptr);

  if (g_atomic_pointer_get (&self->sources[row_id]) == nullptr)
    {
      EmberLineSource *source = line_source_new (self, get_frame_id (model, row_id));

      if (!g_atomic_pointer_compare_and_exchange (&self->sources[row_id], nullptr, source))
        line_source_free (source);
    }
  return g_atomic_pointer_get (&self->sources[row_id]);
}

static EmberValue
get_file (EmberTableModel *model, const EmberColumnSpec *column, guint32 row_id)
{
  const char *location = ember_lines_table_load_source (model, row_id)->location;
  const char *recorded_path = get_frame (model, row_id)->file;

  if (location != nullptr)
    return ember_value_for_text (location);
  return ember_value_for_text (*recorded_path != '\0' ? recorded_path : nullptr);
}

static void
format_file (EmberTableModel *model, const EmberColumnSpec *column, guint32 row_id, EmberTableCell *cell)
{
  const EmberLineSource *source = g_atomic_pointer_get (&((LinesTable *) model)->sources[row_id]);
  const char *path =
      source != nullptr && source->location != nullptr ? source->location : get_frame (model, row_id)->file;

  ember_str_assign (cell->text, ember_str_get_basename (ember_str (path)));
  g_string_assign (cell->tooltip, path);
}

static EmberValue
get_own_cost (EmberTableModel *model, const EmberColumnSpec *column, guint32 row_id)
{
  return (EmberValue){ .integer = ember_lines_table_get_own_weight (model, row_id), .metric = model->slice->metric };
}

static bool
configure_own_cost (EmberTableModel *model, EmberColumnSpec *column)
{
  bool has_own_lines = false;

  for (guint32 row_id = 0; row_id < ((LinesTable *) model)->lines->len && !has_own_lines; row_id++)
    has_own_lines = ember_lines_table_get_own_weight (model, row_id) > 0;
  if (!has_own_lines || !ember_slice_displays_own_costs (model->slice))
    column->flags |= EMBER_COLUMN_REDUNDANT;
  return true;
}

static EmberValue
get_line (EmberTableModel *model, const EmberColumnSpec *column, guint32 row_id)
{
  const guint32 line = get_frame (model, row_id)->line;

  return (EmberValue){ .is_null = line == 0, .integer = line };
}

static void
format_line (EmberTableModel *model, const EmberColumnSpec *column, guint32 row_id, EmberTableCell *cell)
{
  ember_table_cell_set_line (cell, get_frame (model, row_id));
}

static EmberValue
get_source (EmberTableModel *model, const EmberColumnSpec *column, guint32 row_id)
{
  return ember_value_for_text (ember_lines_table_load_source (model, row_id)->text);
}

static void
format_source (EmberTableModel *model, const EmberColumnSpec *column, guint32 row_id, EmberTableCell *cell)
{
  const EmberLineSource *source = g_atomic_pointer_get (&((LinesTable *) model)->sources[row_id]);

  if (source != nullptr && source->mismatch != nullptr)
    {
      g_string_assign (cell->text, _ ("The source may differ"));
      g_string_assign (cell->tooltip, source->mismatch);
      cell->is_dimmed = true;
    }
  else if (source != nullptr && source->text != nullptr)
    {
      ember_str_append (cell->text, ember_str_trim (ember_str (source->text)));
      cell->is_monospace = true;
    }
}

static EmberValue
get_mismatch (EmberTableModel *model, const EmberColumnSpec *column, guint32 row_id)
{
  return ember_value_for_text (ember_lines_table_load_source (model, row_id)->mismatch);
}

static void
format_mismatch (EmberTableModel *model, const EmberColumnSpec *column, guint32 row_id, EmberTableCell *cell)
{
  const EmberLineSource *source = g_atomic_pointer_get (&((LinesTable *) model)->sources[row_id]);

  if (source != nullptr && source->mismatch != nullptr)
    g_string_assign (cell->text, source->mismatch);
}

static void
lines_table_finalize (EmberTableModel *model)
{
  LinesTable *self = (LinesTable *) model;

  for (guint i = 0; i <= self->lines->len; i++)
    g_clear_pointer (&self->sources[i], line_source_free);
  g_free ((gpointer) self->sources);
  g_free (self->own_weights);
  g_array_unref (self->lines);
  g_object_unref (self->finder);
}

static const EmberColumnSpec columns[] = {
  { "file", N_ ("File"), EMBER_VALUE_TEXT, get_file, .format_cell = format_file },
  { "line", N_ ("Line"), EMBER_VALUE_NUMBER, get_line, .format_cell = format_line },
  { "source", N_ ("Source"), EMBER_VALUE_TEXT, get_source, .format_cell = format_source },
  { "mismatch", N_ ("Mismatch"), EMBER_VALUE_TEXT, get_mismatch, .format_cell = format_mismatch },
  { "own", N_ ("Own"), EMBER_VALUE_WEIGHT, get_own_cost, .configure = configure_own_cost,
    .flags = EMBER_COLUMN_OMITS_ZERO },
};

static const EmberTableModelClass lines_table_class = {
  .instance_size = sizeof (LinesTable),
  .columns = columns,
  .n_columns = G_N_ELEMENTS (columns),
  .get_costs = get_costs,
  .get_frame = get_frame_id,
  .primary_cost = EMBER_COST_KIND_SELF,
  .finalize = lines_table_finalize,
};

/* In the list of a file, the methods that share a line, such as a lambda and its host, share a row. */
static guint64
get_row_key (const EmberSymbols *symbols, EmberFrameId id, bool is_by_file)
{
  const EmberFrame *frame = ember_symbols_get_frame (symbols, id);

  return ember_hash_pair (is_by_file ? ember_lines_identify_file (symbols, frame)
                                     : ember_hash_pair (frame->function, (guintptr) frame->file),
                          frame->line);
}

static void
sum_own_weights (LinesTable *self, const EmberOwnCosts *own_costs, bool is_by_file)
{
  const EmberSymbols *symbols = self->base.slice->symbols;
  g_auto (EmberMap) row_ids = {};

  self->own_weights = ember_new_large (guint64, self->lines->len + 1);
  self->own_weights[self->lines->len] = own_costs->unowned.weight;
  for (guint32 row_id = 0; row_id < self->lines->len && own_costs->lines->len > 0; row_id++)
    ember_map_add (&row_ids, get_row_key (symbols, get_frame_id (&self->base, row_id), is_by_file), row_id);
  for (guint i = 0; i < own_costs->lines->len; i++)
    {
      const EmberOwnLine *line = &g_array_index (own_costs->lines, EmberOwnLine, i);
      const guint32 row_id = ember_map_lookup (&row_ids, get_row_key (symbols, line->frame, is_by_file));

      if (row_id != EMBER_NONE)
        self->own_weights[row_id] += line->cost.weight;
    }
}

EmberTableModel *
ember_lines_table_new (EmberSlice *slice, const EmberLinesTableSpec *spec, GCancellable *cancellable)
{
  g_return_val_if_fail (spec->finder != nullptr, nullptr);

  LinesTable *self = ember_table_model_new (&lines_table_class, slice);
  EmberTableModel *model = &self->base;

  self->lines = g_array_ref ((GArray *) (spec->lines != nullptr ? spec->lines : ember_slice_get_lines (slice)));
  self->finder = g_object_ref (spec->finder);
  model->primary_cost = spec->primary_cost;
  self->sources = ember_new_large (EmberLineSource *, self->lines->len + 1);
  sum_own_weights (self, ember_slice_get_own_costs (slice), spec->lines != nullptr);
  for (guint32 row_id = 0; row_id < self->lines->len; row_id++)
    {
      const EmberFrame *frame = get_frame (model, row_id);

      if ((frame->line > 0 || !spec->hides_unknown) &&
          (spec->method == nullptr ||
           ember_symbols_get_function (slice->symbols, frame->function)->name == spec->method))
        g_array_append_val (model->row_ids, row_id);
    }
  if (spec->lists_unowned && self->own_weights[self->lines->len] > 0)
    {
      self->unowned_line.frame = ember_symbols_add_pseudo_frame (slice->profile->symbols, "[no own code]");
      g_array_append_val (model->row_ids, self->lines->len);
    }
  ember_table_model_add_columns (
      model, "name,file,line,self,total,self_samples,total_samples,source,mismatch," EMBER_RELATION_COLUMNS ",own",
      EMBER_COLUMN_EXPORTED);
  if (spec->lines == nullptr)
    ember_table_model_sort (model, ember_table_model_find_column (model, "change"), false, cancellable);
  return model;
}
