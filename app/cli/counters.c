#include <glib/gi18n.h>

#include "app/cli/commands.h"

bool
ember_command_counters (EmberRequest *request, GError **error)
{
  g_autoptr (EmberTableModel) model = ember_counters_table_new (request->slice, request->cancellable);

  if (model->row_ids->len == 0)
    {
      g_set_error_literal (error, EMBER_ERROR, EMBER_ERROR_NOT_FOUND,
                           _ ("The capture has no counters. Record them with perf stat or JFR."));
      return false;
    }
  return ember_print_table (request, model, "before,value,change,per_second,peak,running,name,formula",
                            request->row_limit, error);
}
