#include <glib/gi18n.h>

#include "model/analysis/notices.h"
#include "model/tables/metadata-table.h"
#include "ui/views/registry.h"

#define EMBER_TYPE_SUMMARY_VIEW (ember_summary_view_get_type ())
G_DECLARE_FINAL_TYPE (EmberSummaryView, ember_summary_view, EMBER, SUMMARY_VIEW, EmberView)

struct _EmberSummaryView
{
  EmberView parent_instance;

  GtkGrid *grid;
  int n_rows;
};

G_DEFINE_FINAL_TYPE (EmberSummaryView, ember_summary_view, EMBER_TYPE_VIEW)

static GtkWidget *
make_label (const char *text, const char *style)
{
  GtkWidget *label = g_object_new (GTK_TYPE_LABEL, "label", text, "xalign", 0.0, "yalign", 0.0, "wrap", true,
                                   "wrap-mode", PANGO_WRAP_WORD_CHAR, nullptr);
  g_autoptr (PangoAttrList) attributes = pango_attr_list_new ();

  /* A hyphen at a line break would look like part of a flag or a path. */
  pango_attr_list_insert (attributes, pango_attr_insert_hyphens_new (false));
  gtk_label_set_attributes (GTK_LABEL (label), attributes);
  gtk_widget_add_css_class (label, style);
  return label;
}

static void
add_heading (EmberSummaryView *self, const char *text)
{
  gtk_grid_attach (self->grid, make_label (text, "heading"), 0, self->n_rows++, 2, 1);
}

static void
add_entry (EmberSummaryView *self, const char *name, const char *value)
{
  GtkWidget *key = make_label (name, "dim-label");
  GtkWidget *text = make_label (value, "body");

  g_object_set (key, "width-chars", 14, "max-width-chars", 20, nullptr);
  g_object_set (text, "selectable", true, "hexpand", true, nullptr);
  gtk_grid_attach (self->grid, key, 0, self->n_rows, 1, 1);
  gtk_grid_attach (self->grid, text, 1, self->n_rows++, 1, 1);
}

static void
add_metric (EmberSummaryView *self, const EmberMetric *metric)
{
  g_autoptr (GString) text = g_string_new (ember_metric_format (metric, metric->total.weight).text);

  if (ember_metric_has_counts (metric))
    g_string_append_printf (
        text, " · %s",
        ember_format_amount ((double) metric->total.count,
                             metric->spec.count_kind == EMBER_COUNT_KIND_CALLS ? EMBER_UNIT_CALLS : EMBER_UNIT_SAMPLES)
            .text);
  g_string_append_printf (g_string_append (text, " · "), ngettext ("%u thread", "%u threads", metric->n_threads),
                          metric->n_threads);
  add_entry (self, metric->spec.label, text->str);
}

/* Adds the first section of `metadata` if `is_first`, and otherwise all later ones. */
static void
add_sections (EmberSummaryView *self, const EmberTableModel *metadata, bool is_first)
{
  for (guint i = 0; i < metadata->row_ids->len; i++)
    {
      const EmberMetadataRow *rows = ember_struct_table_get_row (metadata, 0);

      if ((rows[i].section == rows[0].section) != is_first)
        continue;
      if (i == 0 || rows[i].section != rows[i - 1].section)
        add_heading (self, rows[i].section);
      add_entry (self, rows[i].entry.label, rows[i].entry.value);
    }
}

static void
ember_summary_view_setup (EmberView *view)
{
  EmberProfile *profile = ember_session_get_profile (ember_view_get_session (view));
  g_autoptr (GArray) notices = ember_profile_merge_notices (profile);
  g_autoptr (EmberTableModel) metadata = ember_metadata_table_new (profile);
  EmberSummaryView *self = EMBER_SUMMARY_VIEW (view);

  self->grid = g_object_new (GTK_TYPE_GRID, "column-spacing", 12, "row-spacing", 3, nullptr);
  gtk_widget_add_css_class (GTK_WIDGET (self->grid), "summary");
  add_sections (self, metadata, true);
  add_heading (self, _ ("Metrics"));
  for (guint i = 0; i < profile->metrics->len; i++)
    add_metric (self, g_ptr_array_index (profile->metrics, i));
  if (notices->len > 0)
    add_heading (self, _ ("Notices"));
  for (guint i = 0; i < notices->len; i++)
    add_entry (self, g_array_index (notices, EmberMergedNotice, i).first->summary,
               g_array_index (notices, EmberMergedNotice, i).message);
  add_sections (self, metadata, false);
  ember_view_set_content (view, g_object_new (GTK_TYPE_SCROLLED_WINDOW, "child", self->grid, "hscrollbar-policy",
                                              GTK_POLICY_NEVER, nullptr));
}

static void
ember_summary_view_class_init (EmberSummaryViewClass *klass)
{
  EMBER_VIEW_CLASS (klass)->setup = ember_summary_view_setup;
}

static void
ember_summary_view_init (EmberSummaryView *self)
{
}
