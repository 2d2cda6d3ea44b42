#include <glib/gi18n.h>

#include "model/store/names.h"
#include "model/tables/tables.h"

typedef struct
{
  EmberTableModel base;
  EmberProfile *profile;
  GPtrArray *findings;
  GPtrArray *sources; /* EmberSource or nullptr, by row id */
} FindingsTable;

const EmberFinding *
ember_findings_table_get_finding (EmberTableModel *model, guint32 row_id)
{
  return g_ptr_array_index (((FindingsTable *) model)->findings, row_id);
}

/* Returns nullptr for a finding without a line. */
static const EmberFrame *
get_frame (EmberTableModel *model, guint32 row_id)
{
  const EmberFrameId frame = ember_findings_table_get_finding (model, row_id)->frame;

  return frame != EMBER_NONE ? ember_symbols_get_frame (((FindingsTable *) model)->profile->symbols, frame) : nullptr;
}

static const EmberFunction *
get_function (EmberTableModel *model, const EmberFrame *frame)
{
  return ember_symbols_get_function (((FindingsTable *) model)->profile->symbols, frame->function);
}

static EmberValue
get_kind (EmberTableModel *model, const EmberColumnSpec *column, guint32 row_id)
{
  return ember_value_for_text (ember_findings_table_get_finding (model, row_id)->kind);
}

static EmberValue
get_severity (EmberTableModel *model, const EmberColumnSpec *column, guint32 row_id)
{
  return ember_value_for_text (
      ember_severity_get_id (ember_finding_get_severity (ember_findings_table_get_finding (model, row_id))));
}

static EmberValue
get_title (EmberTableModel *model, const EmberColumnSpec *column, guint32 row_id)
{
  return ember_value_for_text (ember_findings_table_get_finding (model, row_id)->title);
}

static EmberValue
get_advice (EmberTableModel *model, const EmberColumnSpec *column, guint32 row_id)
{
  return ember_value_for_text (ember_findings_table_get_finding (model, row_id)->advice);
}

static EmberValue
get_metric (EmberTableModel *model, const EmberColumnSpec *column, guint32 row_id)
{
  const EmberQuery *query = ember_findings_table_get_finding (model, row_id)->query;

  return ember_value_for_text (query != nullptr ? query->metric : nullptr);
}

static EmberValue
get_method (EmberTableModel *model, const EmberColumnSpec *column, guint32 row_id)
{
  const EmberFrame *frame = get_frame (model, row_id);

  return ember_value_for_text (frame != nullptr ? get_function (model, frame)->name : nullptr);
}

static EmberValue
get_file (EmberTableModel *model, const EmberColumnSpec *column, guint32 row_id)
{
  const EmberSource *source = g_ptr_array_index (((FindingsTable *) model)->sources, row_id);
  const EmberFrame *frame = get_frame (model, row_id);

  if (source != nullptr)
    return ember_value_for_text (source->location);
  return ember_value_for_text (frame != nullptr && *frame->file != '\0' ? frame->file : nullptr);
}

static EmberValue
get_line (EmberTableModel *model, const EmberColumnSpec *column, guint32 row_id)
{
  const EmberFrame *frame = get_frame (model, row_id);

  return (EmberValue){ .is_null = frame == nullptr || frame->line == 0, .integer = frame != nullptr ? frame->line : 0 };
}

static EmberValue
get_own (EmberTableModel *model, const EmberColumnSpec *column, guint32 row_id)
{
  return (EmberValue){ .integer = ember_findings_table_get_finding (model, row_id)->is_own };
}

static EmberValue
get_impact (EmberTableModel *model, const EmberColumnSpec *column, guint32 row_id)
{
  return (EmberValue){ .real = (int) (1000 * ember_findings_table_get_finding (model, row_id)->impact) / 1000.0 };
}

char *
ember_findings_table_dup_location (EmberTableModel *model, guint32 row_id)
{
  const EmberFrame *frame = get_frame (model, row_id);
  const char *file = get_file (model, nullptr, row_id).text;

  if (frame == nullptr)
    return nullptr;

  g_autofree char *name = file != nullptr && frame->line > 0 ? g_path_get_basename (file)
                                                             : ember_function_dup_label (get_function (model, frame));

  return frame->line > 0 ? g_strdup_printf ("%s:%u", name, frame->line) : g_steal_pointer (&name);
}

static void
findings_table_finalize (EmberTableModel *model)
{
  FindingsTable *self = (FindingsTable *) model;

  for (guint i = 0; i < self->sources->len; i++)
    g_clear_pointer (&self->sources->pdata[i], ember_source_unref);
  g_ptr_array_unref (self->sources);
  g_ptr_array_unref (self->findings);
  ember_profile_unref (self->profile);
}

static const EmberColumnSpec columns[] = {
  { "kind", N_ ("Kind"), EMBER_VALUE_TEXT, .get_value = get_kind },
  { "severity", N_ ("Severity"), EMBER_VALUE_TEXT, .get_value = get_severity },
  { "title", N_ ("Finding"), EMBER_VALUE_TEXT, .get_value = get_title },
  { "advice", N_ ("Advice"), EMBER_VALUE_TEXT, .get_value = get_advice },
  { "metric", N_ ("Metric"), EMBER_VALUE_TEXT, .get_value = get_metric },
  { "method", N_ ("Method"), EMBER_VALUE_TEXT, .get_value = get_method },
  { "file", N_ ("File"), EMBER_VALUE_TEXT, .get_value = get_file },
  { "line", N_ ("Line"), EMBER_VALUE_NUMBER, .get_value = get_line },
  { "own", N_ ("Own Code"), EMBER_VALUE_FLAG, .get_value = get_own },
  { "impact", N_ ("Impact"), EMBER_VALUE_REAL, .get_value = get_impact },
};

static const EmberTableModelClass findings_table_class = {
  .instance_size = sizeof (FindingsTable),
  .columns = columns,
  .n_columns = G_N_ELEMENTS (columns),
  .finalize = findings_table_finalize,
};

EmberTableModel *
ember_findings_table_new (EmberProfile *profile, GPtrArray *findings, EmberSourceFinder *finder)
{
  FindingsTable *self = ember_table_model_new (&findings_table_class, nullptr);

  self->profile = ember_profile_ref (profile);
  self->findings = g_ptr_array_ref (findings);
  self->sources = g_ptr_array_new ();
  for (guint i = 0; i < findings->len; i++)
    {
      const EmberFrameId frame = ((const EmberFinding *) g_ptr_array_index (findings, i))->frame;

      g_ptr_array_add (self->sources,
                       frame != EMBER_NONE ? ember_source_finder_find (finder, profile, frame) : nullptr);
    }
  ember_table_model_set_row_count (&self->base, findings->len);
  ember_table_model_add_columns (&self->base, "kind,severity,title,advice,metric,method,file,line,own,impact",
                                 EMBER_COLUMN_EXPORTED);
  return &self->base;
}
