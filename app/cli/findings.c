#include <glib/gi18n.h>

#include "app/cli/commands.h"
#include "model/rules/diagnosis.h"

static void
print_finding (const EmberRequest *request, EmberTableModel *model, guint32 row_id)
{
  const EmberFinding *finding = ember_findings_table_get_finding (model, row_id);
  g_autofree char *location = ember_findings_table_dup_location (model, row_id);

  printf ("%s%s: %s [%s]\n", row_id > 0 ? "\n" : "", ember_severity_get_label (ember_finding_get_severity (finding)),
          finding->title, finding->kind);
  if (location != nullptr)
    printf (finding->is_own ? _ ("  At %s, in %s\n") : _ ("  At %s, in %s, which is not known to be your code\n"),
            location, ember_symbols_get_frame_function (request->profile->symbols, finding->frame)->name);
  printf ("  %s\n", finding->advice);
}

static bool
print_findings (const EmberRequest *request, EmberTableModel *model, GError **error)
{
  g_autoptr (GPtrArray) columns = ember_table_model_list_exported (model);
  const guint n_findings = model->row_ids->len;

  g_array_set_size (model->row_ids, (guint) MIN (n_findings, request->row_limit));
  if (request->format == EMBER_TABLE_FORMAT_CSV)
    return ember_print_columns (request, model, columns, error);
  if (request->format == EMBER_TABLE_FORMAT_JSON)
    return printf ("{\"findings\": ") > 0 && ember_print_columns (request, model, columns, error) && puts ("}") >= 0;

  for (guint32 row_id = 0; row_id < model->row_ids->len; row_id++)
    print_finding (request, model, row_id);
  if (n_findings == 0)
    puts (_ ("No rule found a problem in the data that this capture has."));
  ember_print_omitted_count (n_findings - model->row_ids->len);
  return true;
}

bool
ember_command_findings (EmberRequest *request, GError **error)
{
  g_autoptr (GPtrArray) findings = ember_diagnose (request->slice, request->cancellable, error);

  if (findings == nullptr)
    return false;
  for (guint i = findings->len; request->metric_name != nullptr && request->slice->other == nullptr && i-- > 0;)
    {
      const EmberQuery *query = ((const EmberFinding *) g_ptr_array_index (findings, i))->query;

      if (query == nullptr || g_strcmp0 (query->metric, request->slice->metric->spec.id) != 0)
        g_ptr_array_remove_index (findings, i);
    }

  g_autoptr (EmberTableModel) model = ember_findings_table_new (request->profile, findings, request->finder);
  const EmberFinding *first = findings->len > 0 ? g_ptr_array_index (findings, 0) : nullptr;

  if (!print_findings (request, model, error))
    return false;
  if (first == nullptr || first->impact < request->fail_on_impact)
    return true;
  g_set_error (error, EMBER_ERROR, EMBER_ERROR_THRESHOLD_EXCEEDED, _ ("--fail-on %s: %s"), request->fail_on_name,
               first->title);
  return false;
}
