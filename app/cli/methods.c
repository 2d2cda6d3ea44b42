/* top and diff. */
#include <glib/gi18n.h>
#include <math.h>

#include "app/cli/commands.h"
#include "model/compare/difference.h"
#include "model/compare/regression.h"
#include "model/compare/relation.h"
#include "model/rules/changes.h"

static constexpr guint MAX_SUMMARY_FINDINGS = 5;

static GPtrArray *
slice_other_metrics (const EmberRequest *request, GError **error)
{
  g_autoptr (GPtrArray) ids = g_ptr_array_new_null_terminated (1, nullptr, true);

  for (char **name = request->other_metric_names; name != nullptr && *name != nullptr; name++)
    {
      const EmberMetric *metric = ember_request_resolve_metric (request, *name, error);

      if (metric == nullptr)
        return nullptr;
      g_ptr_array_add (ids, (gpointer) metric->spec.id);
    }
  return ember_methods_table_slice_metrics (request->slice, (const char *const *) ids->pdata, nullptr,
                                            request->cancellable, error);
}

static bool
print_methods (const EmberRequest *request, bool lists_changes, GError **error)
{
  g_autoptr (GPtrArray) other_slices = slice_other_metrics (request, error);

  if (other_slices == nullptr)
    return false;

  const bool sorts_by_own = g_strcmp0 (request->sort_column_id, "own") == 0;
  const EmberMethodsTableSpec spec = { .filter = request->filter,
                                       .other_slices = other_slices,
                                       .lists_changes = lists_changes,
                                       .displays_own = sorts_by_own,
                                       .exports_own = sorts_by_own };
  g_autoptr (EmberTableModel) model = ember_methods_table_new (request->slice, &spec, request->cancellable);

  return ember_print_table (request, model,
                            "self,own,total,self_samples,calls,per_call," EMBER_RELATION_COLUMNS
                            ",margin,before_spread,after_spread,total_change,*,name,module",
                            request->row_limit, error);
}

bool
ember_command_top (EmberRequest *request, GError **error)
{
  return print_methods (request, false, error);
}

static bool
check_regression (const EmberRequest *request, GError **error)
{
  const EmberRegression regression = ember_regression_find (request->slice, request->fail_above);
  const char *name = regression.function != EMBER_NONE
                         ? ember_symbols_get_function (request->slice->symbols, regression.function)->name
                         : nullptr;
  g_autofree char *subject = nullptr;

  switch (regression.kind)
    {
    case EMBER_REGRESSION_KIND_SELF:
      subject = g_strdup_printf (_ ("The self cost of %s"), name);
      break;
    case EMBER_REGRESSION_KIND_TOTAL:
      subject = g_strdup_printf (_ ("The cost of %s with all that it calls"), name);
      break;
    case EMBER_REGRESSION_KIND_OVERALL:
      subject = g_strdup (_ ("The overall cost"));
      break;
    case EMBER_REGRESSION_KIND_SHARE_ONLY:
      ember_print_notice (_ ("The share of %s changed by %s, but that is because other methods cost less, so "
                             "--fail-above passes."),
                          name, ember_difference_format_change (request->slice, regression.growth).text);
      return true;
    default:
      return true;
    }
  g_set_error (error, EMBER_ERROR, EMBER_ERROR_THRESHOLD_EXCEEDED,
               _ ("%s grew by %.1f %% of the earlier total, which exceeds --fail-above=%g"), subject, regression.growth,
               request->fail_above);
  return false;
}

/* `text` may be nullptr. */
static void
print_paragraph (const EmberRequest *request, const char *text)
{
  g_autoptr (GString) markdown = g_string_new (nullptr);

  if (text != nullptr && request->format == EMBER_TABLE_FORMAT_TEXT)
    puts (text);
  if (text == nullptr || request->format != EMBER_TABLE_FORMAT_MARKDOWN)
    return;
  ember_markdown_append_text (markdown, text);
  printf ("%s\n\n", markdown->str);
}

static void
print_findings (const EmberRequest *request)
{
  if (request->format != EMBER_TABLE_FORMAT_TEXT && request->format != EMBER_TABLE_FORMAT_MARKDOWN)
    return;

  g_autoptr (GPtrArray) findings = ember_explain_changes (request->slice);
  g_autoptr (EmberTableModel) model = ember_findings_table_new (request->profile, findings, request->finder);
  g_autoptr (GString) list = g_string_new (nullptr);

  for (guint32 row_id = 0; row_id < MIN (findings->len, MAX_SUMMARY_FINDINGS); row_id++)
    {
      const EmberFinding *finding = ember_findings_table_get_finding (model, row_id);
      g_autofree char *location = ember_findings_table_dup_location (model, row_id);
      const bool has_line =
          location != nullptr && ember_symbols_get_frame (request->slice->symbols, finding->frame)->line > 0;
      g_autofree char *item =
          has_line ? g_strdup_printf (_ ("%s, at %s"), finding->title, location) : g_strdup (finding->title);

      g_string_append (list, "- ");
      if (request->format == EMBER_TABLE_FORMAT_MARKDOWN)
        ember_markdown_append_text (list, item);
      else
        g_string_append (list, item);
      g_string_append_c (list, '\n');
    }
  if (list->len > 0)
    puts (list->str);
}

static void
print_summary (const EmberRequest *request)
{
  g_autofree char *overall = ember_difference_describe_overall (request->slice);
  g_autofree char *caption = ember_slice_describe (request->slice);
  g_autofree char *suggestion = ember_difference_suggest_runs (request->slice);

  print_paragraph (request, overall);
  print_findings (request);
  if (request->format == EMBER_TABLE_FORMAT_MARKDOWN)
    {
      print_paragraph (request, caption);
      print_paragraph (request, suggestion != nullptr ? suggestion : _ ("Significant changes are in bold."));
    }
  else if (suggestion != nullptr)
    ember_print_notice ("%s", suggestion);
}

bool
ember_command_diff (EmberRequest *request, GError **error)
{
  EmberSlice *slice = request->slice;

  if (slice->other == nullptr)
    return ember_set_usage_error (error,
                                  _ ("There is nothing to compare with. Name a second file, or choose a baseline with "
                                     "--baseline-thread or --baseline-to."));
  if (ember_difference_measure (slice, slice->other->total, slice->total).significance == EMBER_SIGNIFICANCE_UNKNOWN)
    ember_print_notice ("%s", ember_difference_explain_significance (slice));
  print_summary (request);
  return print_methods (request, true, error) && (isinf (request->fail_above) || check_regression (request, error));
}
