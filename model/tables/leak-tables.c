#include "model/tables/leak-tables.h"

#include <glib/gi18n.h>

#include "model/tables/struct-table.h"

/* Returns `name` without the Java package. `n_components` is 1 for a class, and 2 for a member. */
static const char *
strip_package (const char *name, guint n_components)
{
  for (const char *end = name + strlen (name); end > name; end--)
    if (end[-1] == '.' && --n_components == 0)
      return end;
  return name;
}

static void
set_short_name (
    EmberTableModel *model, const EmberColumnSpec *column, guint32 row_id, EmberTableCell *cell, guint n_components)
{
  const char *name = column->get_value (model, column, row_id).text;

  if (name == nullptr)
    return;
  /* Only the description of a root has a space. */
  g_string_assign (cell->text, strchr (name, ' ') == nullptr ? strip_package (name, n_components) : name);
  g_string_assign (cell->tooltip, name);
}

static void
format_class (EmberTableModel *model, const EmberColumnSpec *column, guint32 row_id, EmberTableCell *cell)
{
  set_short_name (model, column, row_id, cell, 1);
}

static void
format_member (EmberTableModel *model, const EmberColumnSpec *column, guint32 row_id, EmberTableCell *cell)
{
  set_short_name (model, column, row_id, cell, 2);
}

static EmberValue
get_site (EmberTableModel *model, const EmberColumnSpec *column, guint32 row_id)
{
  const EmberLeakCandidate *candidate = ember_struct_table_get_row (model, row_id);

  if (candidate->method == nullptr)
    return ember_value_for_text ("[no stack]");
  if (candidate->line < 0)
    return ember_value_for_text (candidate->method);

  char *site = g_strdup_printf ("%s:%" G_GINT64_FORMAT, candidate->method, candidate->line);

  return (EmberValue){ .text = site, .storage = site };
}

static void
format_site (EmberTableModel *model, const EmberColumnSpec *column, guint32 row_id, EmberTableCell *cell)
{
  g_auto (EmberValue) site = get_site (model, column, row_id);

  g_string_assign (cell->text, strip_package (site.text, 2));
  g_string_assign (cell->tooltip, site.text);
  cell->is_dimmed = !((const EmberLeakCandidate *) ember_struct_table_get_row (model, row_id))->is_own;
}

/* Lists the references of the path. */
static EmberValue
get_path (EmberTableModel *model, const EmberColumnSpec *column, guint32 row_id)
{
  const GArray *path = ((const EmberLeakCandidate *) ember_struct_table_get_row (model, row_id))->path;
  const char **references = g_new0 (const char *, path->len + 1);

  for (guint i = 0; i < path->len; i++)
    {
      const char *reference = g_array_index (path, EmberLeakStep, i).reference;

      references[i] = reference != nullptr ? reference : "[unknown]";
    }
  return (EmberValue){ .is_null = path->len == 0, .list = references, .storage = (gpointer) references };
}

EmberTableModel *
ember_leaks_table_new (EmberLeaks *leaks)
{
  static const EmberColumnSpec columns[] = {
    EMBER_NUMBER_COLUMN ("rank", N_ ("Rank"), EmberLeakCandidate, rank),
    EMBER_MEMBER_COLUMN ("class", N_ ("Class"), EMBER_VALUE_TEXT, format_class, EmberLeakCandidate, class_name),
    { "site", N_ ("Allocated At"), EMBER_VALUE_TEXT, .get_value = get_site, .format_cell = format_site },
    EMBER_TEXT_COLUMN ("method", N_ ("Method"), EmberLeakCandidate, method),
    EMBER_NUMBER_COLUMN ("line", N_ ("Line"), EmberLeakCandidate, line),
    EMBER_FLAG_COLUMN ("own", N_ ("Own Code"), EmberLeakCandidate, is_own),
    EMBER_COUNT_COLUMN ("samples", N_ ("Samples"), EmberLeakCandidate, n_samples),
    EMBER_SIZE_COLUMN ("size", N_ ("Size"), EmberLeakCandidate, size),
    EMBER_DURATION_COLUMN ("min_age", N_ ("Youngest"), EmberLeakCandidate, min_age),
    EMBER_DURATION_COLUMN ("median_age", N_ ("Median Age"), EmberLeakCandidate, median_age),
    EMBER_DURATION_COLUMN ("max_age", N_ ("Oldest"), EmberLeakCandidate, max_age),
    EMBER_MEMBER_COLUMN ("holder", N_ ("Held By"), EMBER_VALUE_TEXT, format_member, EmberLeakCandidate, holder),
    { "path", N_ ("Path"), EMBER_VALUE_LIST, .get_value = get_path },
  };

  return ember_struct_table_new (columns, G_N_ELEMENTS (columns), leaks->candidates, ember_leaks_ref (leaks),
                                 (GDestroyNotify) ember_leaks_unref);
}

EmberTableModel *
ember_leak_path_table_new (EmberLeaks *leaks, guint index)
{
  static const EmberColumnSpec columns[] = {
    EMBER_MEMBER_COLUMN ("reference", N_ ("Reference"), EMBER_VALUE_TEXT, format_member, EmberLeakStep, reference),
    EMBER_MEMBER_COLUMN ("class", N_ ("Refers To"), EMBER_VALUE_TEXT, format_class, EmberLeakStep, class_name),
    EMBER_TEXT_COLUMN ("description", N_ ("Description"), EmberLeakStep, description),
  };

  g_return_val_if_fail (index < leaks->candidates->len, nullptr);

  return ember_struct_table_new (columns, G_N_ELEMENTS (columns),
                                 g_array_index (leaks->candidates, EmberLeakCandidate, index).path,
                                 ember_leaks_ref (leaks), (GDestroyNotify) ember_leaks_unref);
}
