#include "ui/views/findings/finding-row.h"

#include <glib/gi18n.h>

#include "model/tables/tables.h"

struct _EmberFindingRow
{
  GtkListBoxRow parent_instance;

  GtkLabel *severity;
  GtkLabel *title;
  GtkLabel *location;
  GtkLabel *advice;
  char *text;
};

G_DEFINE_FINAL_TYPE (EmberFindingRow, ember_finding_row, GTK_TYPE_LIST_BOX_ROW)

/* The list is one tab stop. GtkListBoxRow would also select the row, which would change the session's query. */
static gboolean
ember_finding_row_focus (GtkWidget *widget, GtkDirectionType direction)
{
  return gtk_widget_get_focus_child (gtk_widget_get_parent (widget)) == nullptr && gtk_widget_grab_focus (widget);
}

static void
ember_finding_row_dispose (GObject *object)
{
  gtk_widget_dispose_template (GTK_WIDGET (object), EMBER_TYPE_FINDING_ROW);
  g_clear_pointer (&EMBER_FINDING_ROW (object)->text, g_free);

  G_OBJECT_CLASS (ember_finding_row_parent_class)->dispose (object);
}

static void
ember_finding_row_class_init (EmberFindingRowClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = ember_finding_row_dispose;
  widget_class->focus = ember_finding_row_focus;
  gtk_widget_class_set_template_from_resource (widget_class, "/org/emberline/Emberline/ui/finding-row.ui");
  gtk_widget_class_bind_template_child (widget_class, EmberFindingRow, severity);
  gtk_widget_class_bind_template_child (widget_class, EmberFindingRow, title);
  gtk_widget_class_bind_template_child (widget_class, EmberFindingRow, location);
  gtk_widget_class_bind_template_child (widget_class, EmberFindingRow, advice);
}

static void
ember_finding_row_init (EmberFindingRow *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}

static char *
dup_location (EmberTableModel *findings, guint32 row_id)
{
  g_autofree char *location = ember_findings_table_dup_location (findings, row_id);

  if (location == nullptr || ember_findings_table_get_finding (findings, row_id)->is_own)
    return g_steal_pointer (&location);
  return g_strdup_printf (_ ("%s (library)"), location);
}

GtkWidget *
ember_finding_row_new (EmberTableModel *findings, guint32 row_id, GtkSizeGroup *severity_group)
{
  EmberFindingRow *self = g_object_new (EMBER_TYPE_FINDING_ROW, nullptr);
  const EmberFinding *finding = ember_findings_table_get_finding (findings, row_id);
  const EmberSeverity severity = ember_finding_get_severity (finding);
  g_autofree char *location = dup_location (findings, row_id);
  g_autofree char *heading = g_strdup_printf (_ ("%s: %s"), ember_severity_get_label (severity), finding->title);
  g_autofree char *summary = g_strjoin ("\n", heading, location, nullptr);

  self->text = g_strconcat (summary, "\n", finding->advice, "\n", nullptr);
  gtk_widget_add_css_class (GTK_WIDGET (self), ember_severity_get_id (severity));
  gtk_label_set_text (self->severity, ember_severity_get_label (severity));
  gtk_size_group_add_widget (severity_group, GTK_WIDGET (self->severity));
  gtk_label_set_text (self->title, finding->title);
  gtk_label_set_text (self->advice, finding->advice);
  g_object_set (self->location, "label", location != nullptr ? location : "", "tooltip-text", location, "visible",
                (gboolean) (location != nullptr), nullptr);
  gtk_widget_add_css_class (GTK_WIDGET (self->location), finding->is_own ? "accent" : "dim-label");
  gtk_accessible_update_property (GTK_ACCESSIBLE (self), GTK_ACCESSIBLE_PROPERTY_LABEL, summary,
                                  GTK_ACCESSIBLE_PROPERTY_DESCRIPTION, finding->advice, -1);
  return GTK_WIDGET (self);
}

const char *
ember_finding_row_get_text (EmberFindingRow *self)
{
  return self->text;
}
