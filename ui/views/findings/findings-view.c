/* Lists the findings of the session's diagnosis. The selected row is the finding whose evidence the views show. */
#include <glib/gi18n.h>

#include "model/tables/tables.h"
#include "ui/views/findings/finding-row.h"
#include "ui/views/registry.h"
#include "ui/widgets/banner.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/menus.h"

#define EMBER_TYPE_FINDINGS_VIEW (ember_findings_view_get_type ())
G_DECLARE_FINAL_TYPE (EmberFindingsView, ember_findings_view, EMBER, FINDINGS_VIEW, EmberView)

struct _EmberFindingsView
{
  EmberView parent_instance;

  GActionMap *actions;
  GtkWidget *banner;
  GtkWidget *no_cause_label;
  GtkListBox *list;
  EmberTableModel *findings; /* those that `list` shows, or nullptr */
  bool is_updating;
};

G_DEFINE_FINAL_TYPE (EmberFindingsView, ember_findings_view, EMBER_TYPE_VIEW)

static EmberSession *
get_session (EmberFindingsView *self)
{
  return ember_view_get_session (EMBER_VIEW (self));
}

static void
on_row_selected (EmberFindingsView *self, GtkListBoxRow *row)
{
  if (row != nullptr && !self->is_updating &&
      self->findings == ember_session_get_diagnosis (get_session (self))->findings)
    ember_session_select_finding (get_session (self), (guint32) gtk_list_box_row_get_index (row));
}

static void
on_row_activated (EmberFindingsView *self, GtkListBoxRow *row)
{
  on_row_selected (self, row);
  ember_session_reveal (get_session (self), "source");
}

static void
on_secondary_click (GtkListBox *list, int n_presses, double x, double y)
{
  GtkListBoxRow *row = gtk_list_box_get_row_at_y (list, (int) y);

  if (row == nullptr)
    return;
  gtk_list_box_select_row (list, row);
  ember_show_context_menu (GTK_WIDGET (list), x, y);
}

/* "copy" takes the row with the focus, or else the selected one. "copy-all" takes every row. */
static void
copy_findings (GSimpleAction *action, GVariant *parameter, gpointer view)
{
  GtkListBox *list = EMBER_FINDINGS_VIEW (view)->list;
  const bool copies_all = g_str_equal (g_action_get_name (G_ACTION (action)), "copy-all");
  gpointer current_row = gtk_widget_get_focus_child (GTK_WIDGET (list));
  g_autoptr (GString) text = g_string_new (nullptr);
  GtkListBoxRow *row;

  if (current_row == nullptr)
    current_row = gtk_list_box_get_selected_row (list);
  for (int i = 0; (row = gtk_list_box_get_row_at_index (list, i)) != nullptr; i++)
    if (copies_all || row == current_row)
      g_string_append_printf (text, "%s%s", text->len > 0 ? "\n" : "",
                              ember_finding_row_get_text (EMBER_FINDING_ROW (row)));
  gdk_clipboard_set_text (gtk_widget_get_clipboard (view), text->str);
}

static void
start_diagnosis (GSimpleAction *action, GVariant *parameter, gpointer view)
{
  ember_session_diagnose (get_session (view),
                          g_str_equal (g_action_get_name (G_ACTION (action)), "diagnose-selection"));
}

static void
show_findings (EmberFindingsView *self, const EmberDiagnosis *diagnosis)
{
  const guint n_findings = diagnosis->findings != nullptr ? diagnosis->findings->row_ids->len : 0;
  g_autoptr (GtkSizeGroup) severity_group = gtk_size_group_new (GTK_SIZE_GROUP_HORIZONTAL);

  /* This moves the focus out of the rows before they are removed. */
  ember_view_set_message (EMBER_VIEW (self),
                          diagnosis->error != nullptr ? diagnosis->error->message : _ ("Looking for causes…"));
  for (GtkListBoxRow *row; (row = gtk_list_box_get_row_at_index (self->list, 0)) != nullptr;)
    gtk_list_box_remove (self->list, GTK_WIDGET (row));
  g_clear_pointer (&self->findings, ember_table_model_unref);
  ember_enable_action (self->actions, "copy", n_findings > 0);
  ember_enable_action (self->actions, "copy-all", n_findings > 0);
  if (diagnosis->findings == nullptr)
    return;

  self->findings = ember_table_model_ref (diagnosis->findings);
  for (guint32 row_id = 0; row_id < n_findings; row_id++)
    gtk_list_box_append (self->list, ember_finding_row_new (self->findings, row_id, severity_group));
  /* The rows can still say which data the rules lacked. */
  gtk_widget_set_visible (self->no_cause_label,
                          n_findings == 0 || ember_finding_get_severity (ember_findings_table_get_finding (
                                                 self->findings, 0)) == EMBER_SEVERITY_INFO);
  ember_view_set_message (EMBER_VIEW (self), nullptr);
}

static void
show_diagnosed_range (EmberFindingsView *self, const EmberDiagnosis *diagnosis)
{
  const EmberQuery *query = ember_session_get_query (get_session (self));
  g_autofree char *steps = ember_query_describe_steps (diagnosis->query);
  g_autofree char *text = g_strconcat (_ ("Findings"), steps, nullptr);
  bool selects_samples = false;

  for (guint i = 0; i < query->n_steps; i++)
    selects_samples |= ember_step_selects_samples (&query->steps[i]);
  ember_enable_action (self->actions, "diagnose-selection", selects_samples);
  if (diagnosis->query->n_steps > 0)
    ember_banner_set_text (self->banner, text);
  else
    ember_banner_set_text (self->banner, diagnosis->error != nullptr ? _ ("The diagnosis failed.") : nullptr);
}

static void
ember_findings_view_update (EmberView *view, EmberSlice *slice, EmberSessionChange changes)
{
  EmberFindingsView *self = EMBER_FINDINGS_VIEW (view);
  const EmberDiagnosis *diagnosis = ember_session_get_diagnosis (get_session (self));
  const guint32 row_id = ember_session_get_selected_finding (get_session (self));

  self->is_updating = true;
  if (diagnosis->findings == nullptr || diagnosis->findings != self->findings)
    show_findings (self, diagnosis);
  show_diagnosed_range (self, diagnosis);
  gtk_list_box_select_row (self->list,
                           row_id != EMBER_NONE ? gtk_list_box_get_row_at_index (self->list, (int) row_id) : nullptr);
  self->is_updating = false;
}

static void
add_tools (EmberFindingsView *self)
{
  static const GActionEntry actions[] = {
    { .name = "copy", .activate = copy_findings },
    { .name = "copy-all", .activate = copy_findings },
    { .name = "diagnose-selection", .activate = start_diagnosis },
    { .name = "diagnose-all", .activate = start_diagnosis },
  };
  static const char *const keys[][2] = { { "<Control>c", "view.copy" } };
  EmberView *view = EMBER_VIEW (self);

  self->actions = ember_view_add_actions (view, actions, G_N_ELEMENTS (actions));
  ember_enable_action (self->actions, "diagnose-selection", false);
  ember_add_shortcuts (GTK_WIDGET (self), keys, G_N_ELEMENTS (keys));
  ember_view_add_button (view, gtk_button_new (), "edit-find-symbolic", _ ("Diagnose the Chosen Threads and Time"),
                         "view.diagnose-selection");
  ember_view_add_button (view, gtk_button_new (), "edit-copy-symbolic", _ ("Copy All Findings"), "view.copy-all");
}

static void
ember_findings_view_setup (EmberView *view)
{
  EmberFindingsView *self = EMBER_FINDINGS_VIEW (view);
  GtkWidget *box = gtk_box_new (GTK_ORIENTATION_VERTICAL, 0);

  self->no_cause_label = g_object_new (GTK_TYPE_LABEL, "wrap", true, "justify", GTK_JUSTIFY_CENTER, "label",
                                       _ ("No rule found a cause in the data that this capture has. If the program is "
                                          "slow only at times, record it then, or compare it with a faster run."),
                                       nullptr);
  gtk_widget_add_css_class (self->no_cause_label, "message");
  self->list = g_object_new (GTK_TYPE_LIST_BOX, "activate-on-single-click", false, nullptr);
  gtk_widget_add_css_class (GTK_WIDGET (self->list), "findings");
  gtk_accessible_update_property (GTK_ACCESSIBLE (self->list), GTK_ACCESSIBLE_PROPERTY_LABEL, _ ("Findings"), -1);
  g_signal_connect_object (self->list, "row-selected", G_CALLBACK (on_row_selected), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (self->list, "row-activated", G_CALLBACK (on_row_activated), self, G_CONNECT_SWAPPED);
  ember_add_controller (GTK_WIDGET (self->list),
                        g_object_new (GTK_TYPE_GESTURE_CLICK, "button", GDK_BUTTON_SECONDARY, nullptr), "released",
                        G_CALLBACK (on_secondary_click));
  gtk_box_append (GTK_BOX (box), self->no_cause_label);
  gtk_box_append (GTK_BOX (box), GTK_WIDGET (self->list));
  ember_view_set_content (view, g_object_new (GTK_TYPE_SCROLLED_WINDOW, "hscrollbar-policy", GTK_POLICY_EXTERNAL,
                                              "focusable", false, "child", box, nullptr));
  ember_view_set_message (view, _ ("Looking for causes…"));

  /* The banner is outside the content, so that it stays visible above a message. */
  self->banner = ember_banner_new ();
  ember_banner_add_button (self->banner, _ ("Diagnose the Whole Capture"), "view.diagnose-all");
  gtk_box_prepend (GTK_BOX (adw_bin_get_child (ADW_BIN (view))), self->banner);
  add_tools (self);
}

static void
ember_findings_view_dispose (GObject *object)
{
  g_clear_pointer (&EMBER_FINDINGS_VIEW (object)->findings, ember_table_model_unref);

  G_OBJECT_CLASS (ember_findings_view_parent_class)->dispose (object);
}

static void
ember_findings_view_class_init (EmberFindingsViewClass *klass)
{
  G_OBJECT_CLASS (klass)->dispose = ember_findings_view_dispose;
  EMBER_VIEW_CLASS (klass)->observed_changes = EMBER_CHANGED_FINDINGS;
  EMBER_VIEW_CLASS (klass)->setup = ember_findings_view_setup;
  EMBER_VIEW_CLASS (klass)->update = ember_findings_view_update;
}

static void
ember_findings_view_init (EmberFindingsView *self)
{
}
