#include "ui/workspace/filter-bar.h"

#include <glib/gi18n.h>

#include "ui/views/registry.h"
#include "ui/widgets/chip.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/menus.h"
#include "ui/workspace/metric-menu.h"

struct _EmberFilterBar
{
  GtkBox parent_instance;

  EmberSession *session;
  EmberQuery *displayed_query; /* the query that the chips show */

  GtkMenuButton *metric_button;
  GtkMenuButton *overflow_button;
  GtkAdjustment *chip_scroll;
  guint overflow_tick;
  GtkBox *chips;
  GtkSpinner *spinner;
  GtkLabel *amount;
  GtkMenuButton *notice_button;
  GtkLabel *notice_summary;
  GtkWidget *match_box;
  GtkLabel *match_share;
  GtkEditable *search;
};

G_DEFINE_FINAL_TYPE (EmberFilterBar, ember_filter_bar, GTK_TYPE_BOX)

static const EmberMetric *
get_metric (EmberFilterBar *self)
{
  return ember_profile_find_metric (ember_session_get_profile (self->session),
                                    ember_session_get_query (self->session)->metric);
}

static void
create_metric_menu (GtkMenuButton *button, gpointer user_data)
{
  EmberFilterBar *self = user_data;
  g_autoptr (GMenuModel) menu = ember_metric_menu_new (ember_session_get_profile (self->session), get_metric (self));

  gtk_menu_button_set_menu_model (button, menu);
}

static char *
dup_metric_name (EmberFilterBar *self)
{
  const EmberQuery *query = ember_session_get_query (self->session);

  if (query->relation == EMBER_RELATION_RATIO)
    return ember_ratio_dup_name (
        get_metric (self), ember_profile_find_metric (ember_session_get_profile (self->session), query->other->metric));
  return g_strdup (query->relation == EMBER_RELATION_HOT_COLD ? _ ("Hot/Cold") : get_metric (self)->spec.label);
}

/* Returns an empty string for a comparison, whose totals are in the relation bar. */
static char *
describe_amount (const EmberSlice *slice)
{
  if (slice == nullptr || ember_relation_is_comparison (slice->query->relation))
    return g_strdup ("");

  g_autofree char *amount = ember_metric_describe_part (slice->metric, slice->total.weight);

  if (slice->other == nullptr)
    return g_steal_pointer (&amount);

  g_autofree char *other_amount = ember_metric_describe_part (slice->other->metric, slice->other->total.weight);

  return g_strdup_printf (slice->query->relation == EMBER_RELATION_HOT_COLD ? _ ("%s on the CPU, %s off it")
                                                                            : "%s / %s",
                          amount, other_amount);
}

static void
create_notice_popover (GtkMenuButton *button, gpointer user_data)
{
  static const char *const binary_kinds[] = { "missing-binary", "changed-binary", nullptr };
  const GArray *notices = ember_session_get_profile (EMBER_FILTER_BAR (user_data)->session)->notices;
  g_autoptr (GString) text = g_string_new (nullptr);
  GtkBox *box = GTK_BOX (gtk_box_new (GTK_ORIENTATION_VERTICAL, 12));
  bool lacks_binary = false;

  for (guint i = 0; i < notices->len; i++)
    {
      const EmberNotice *notice = &g_array_index (notices, EmberNotice, i);

      if (ember_notice_applies_to (notice, get_metric (user_data)))
        g_string_append_printf (text, "%s%s", text->len > 0 ? "\n\n" : "", notice->message);
      lacks_binary |= g_strv_contains (binary_kinds, notice->kind);
    }
  gtk_box_append (box,
                  g_object_new (GTK_TYPE_LABEL, "label", text->str, "wrap", true, "max-width-chars", 56, "xalign", 0.0,
                                "selectable", true, "focusable", false, "margin-start", 6, "margin-end", 6, nullptr));
  if (lacks_binary)
    {
      GtkWidget *locate_button = g_object_new (GTK_TYPE_BUTTON, "label", _ ("Locate Binary…"), "action-name",
                                               "app.locate-binary", "halign", GTK_ALIGN_END, nullptr);

      g_signal_connect_swapped (locate_button, "clicked", G_CALLBACK (gtk_menu_button_popdown), button);
      gtk_box_append (box, locate_button);
    }
  gtk_menu_button_set_popover (button, g_object_new (GTK_TYPE_POPOVER, "child", box, nullptr));
}

static void
show_notices (EmberFilterBar *self)
{
  const GArray *notices = ember_session_get_profile (self->session)->notices;
  g_autoptr (GString) summary = g_string_new (nullptr);

  for (guint i = 0; i < notices->len; i++)
    {
      const EmberNotice *notice = &g_array_index (notices, EmberNotice, i);

      /* The two sides of a comparison often have the same notice. */
      if (ember_notice_applies_to (notice, get_metric (self)) && strstr (summary->str, notice->summary) == nullptr)
        g_string_append_printf (summary, "%s%s", summary->len > 0 ? " · " : "", notice->summary);
    }
  gtk_label_set_text (self->notice_summary, summary->str);
  gtk_widget_set_visible (GTK_WIDGET (self->notice_button), summary->len > 0);
}

static void
create_overflow_menu (GtkMenuButton *button, gpointer user_data)
{
  const EmberQuery *query = EMBER_FILTER_BAR (user_data)->displayed_query;
  g_autoptr (GMenu) menu = g_menu_new ();
  g_autoptr (GMenu) steps = g_menu_new ();

  for (guint i = 0; i < query->n_steps; i++)
    {
      g_autofree char *text = ember_step_describe (&query->steps[i]);

      ember_menu_append_text (steps, text, "workbench.remove-step", g_variant_new_uint32 (i));
    }
  g_menu_append_section (menu, _ ("Remove a Filter"), G_MENU_MODEL (steps));
  gtk_menu_button_set_menu_model (button, G_MENU_MODEL (menu));
}

/* If the chips do not fit, the newest stay visible and a menu lists them all. */
static gboolean
update_overflow (GtkWidget *widget, GdkFrameClock *clock, gpointer user_data)
{
  EmberFilterBar *self = EMBER_FILTER_BAR (widget);
  const double hidden_width =
      gtk_adjustment_get_upper (self->chip_scroll) - gtk_adjustment_get_page_size (self->chip_scroll);

  self->overflow_tick = 0;
  gtk_widget_set_visible (GTK_WIDGET (self->overflow_button), hidden_width > 0);
  gtk_adjustment_set_value (self->chip_scroll, hidden_width);
  return G_SOURCE_REMOVE;
}

/* This is called during allocation, when the visibility of a sibling must not change. */
static void
on_chip_extent_changed (EmberFilterBar *self)
{
  if (self->overflow_tick == 0)
    self->overflow_tick = gtk_widget_add_tick_callback (GTK_WIDGET (self), update_overflow, nullptr, nullptr);
}

static void
show_query (EmberFilterBar *self)
{
  EmberQuery *query = ember_session_get_query (self->session);
  g_autofree char *metric = dup_metric_name (self);
  g_autofree char *step_count = g_strdup_printf (ngettext ("%u Filter", "%u Filters", query->n_steps), query->n_steps);

  if (query == self->displayed_query)
    return;
  g_clear_pointer (&self->displayed_query, ember_query_unref);
  self->displayed_query = ember_query_ref (query);

  ember_clear_box (self->chips);
  for (guint i = 0; i < query->n_steps; i++)
    {
      g_autofree char *action = g_strdup_printf ("workbench.remove-step(uint32 %u)", i);
      g_autofree char *text = ember_step_describe (&query->steps[i]);
      GtkWidget *chip = ember_chip_new (action);

      ember_chip_set_text (chip, text);
      gtk_box_append (self->chips, chip);
    }
  gtk_menu_button_set_label (self->overflow_button, step_count);
  gtk_menu_button_set_label (self->metric_button, metric);
  show_notices (self);
}

static void
on_changed (EmberFilterBar *self, EmberSessionChange change)
{
  const EmberSlice *slice = ember_session_get_slice (self->session);
  const EmberSearch *search = ember_session_get_search (self->session);
  const bool is_busy = ember_session_is_busy (self->session);
  g_autofree char *amount = describe_amount (slice);

  show_query (self);
  g_object_set (self->spinner, "spinning", is_busy, "visible", is_busy, nullptr);
  gtk_label_set_text (self->amount, amount);
  gtk_widget_set_visible (self->match_box, search->frame_mask != nullptr);
  if (search->frame_mask != nullptr && slice != nullptr)
    {
      g_autofree char *share =
          g_strdup_printf (_ ("%s matched"), ember_format_share (search->cost.weight, slice->total.weight).text);

      gtk_label_set_text (self->match_share, share);
    }
}

static void
on_search_changed (EmberFilterBar *self)
{
  ember_session_set_search (self->session, gtk_editable_get_text (self->search));
}

static void
on_search_stopped (EmberFilterBar *self)
{
  gtk_editable_set_text (self->search, "");
}

static void
on_next_match (EmberFilterBar *self)
{
  ember_session_select_match (self->session, 1);
}

static gboolean
on_search_key (EmberFilterBar *self, guint key, guint code, GdkModifierType state)
{
  if ((key != GDK_KEY_Return && key != GDK_KEY_KP_Enter) || !(state & (GDK_SHIFT_MASK | GDK_CONTROL_MASK)))
    return false;
  if (state & GDK_SHIFT_MASK)
    ember_session_select_match (self->session, -1);
  else
    gtk_widget_activate_action (GTK_WIDGET (self), "search.keep-matches", nullptr);
  return true;
}

static void
keep_matches (GtkWidget *widget, const char *action, GVariant *parameter)
{
  EmberFilterBar *self = EMBER_FILTER_BAR (widget);

  if (*gtk_editable_get_text (self->search) != '\0')
    ember_session_add_step (self->session,
                            &(EmberStep){ .kind = EMBER_STEP_MATCH, .text = gtk_editable_get_text (self->search) });
  on_search_stopped (self);
}

static void
ember_filter_bar_dispose (GObject *object)
{
  EmberFilterBar *self = EMBER_FILTER_BAR (object);

  gtk_widget_dispose_template (GTK_WIDGET (self), EMBER_TYPE_FILTER_BAR);
  if (self->session != nullptr)
    g_signal_handlers_disconnect_by_data (self->session, self);
  g_clear_object (&self->session);
  g_clear_pointer (&self->displayed_query, ember_query_unref);

  G_OBJECT_CLASS (ember_filter_bar_parent_class)->dispose (object);
}

static void
ember_filter_bar_class_init (EmberFilterBarClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = ember_filter_bar_dispose;
  gtk_widget_class_install_action (widget_class, "search.keep-matches", nullptr, keep_matches);
  gtk_widget_class_set_template_from_resource (widget_class, "/org/emberline/Emberline/ui/filter-bar.ui");
  gtk_widget_class_bind_template_child (widget_class, EmberFilterBar, metric_button);
  gtk_widget_class_bind_template_child (widget_class, EmberFilterBar, overflow_button);
  gtk_widget_class_bind_template_child (widget_class, EmberFilterBar, chip_scroll);
  gtk_widget_class_bind_template_child (widget_class, EmberFilterBar, chips);
  gtk_widget_class_bind_template_child (widget_class, EmberFilterBar, spinner);
  gtk_widget_class_bind_template_child (widget_class, EmberFilterBar, amount);
  gtk_widget_class_bind_template_child (widget_class, EmberFilterBar, notice_button);
  gtk_widget_class_bind_template_child (widget_class, EmberFilterBar, notice_summary);
  gtk_widget_class_bind_template_child (widget_class, EmberFilterBar, match_box);
  gtk_widget_class_bind_template_child (widget_class, EmberFilterBar, match_share);
  gtk_widget_class_bind_template_child (widget_class, EmberFilterBar, search);
  gtk_widget_class_bind_template_callback (widget_class, on_chip_extent_changed);
  gtk_widget_class_bind_template_callback (widget_class, on_search_changed);
  gtk_widget_class_bind_template_callback (widget_class, on_search_stopped);
  gtk_widget_class_bind_template_callback (widget_class, on_next_match);
  gtk_widget_class_bind_template_callback (widget_class, on_search_key);
}

static void
ember_filter_bar_init (EmberFilterBar *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  gtk_menu_button_set_create_popup_func (self->metric_button, create_metric_menu, self, nullptr);
  gtk_menu_button_set_create_popup_func (self->notice_button, create_notice_popover, self, nullptr);
  gtk_menu_button_set_create_popup_func (self->overflow_button, create_overflow_menu, self, nullptr);
}

EmberFilterBar *
ember_filter_bar_new (EmberSession *session)
{
  EmberFilterBar *self = g_object_new (EMBER_TYPE_FILTER_BAR, nullptr);

  self->session = g_object_ref (session);
  gtk_widget_set_visible (
      GTK_WIDGET (self->search),
      ember_view_info_is_applicable (ember_find_view ("methods"), ember_session_get_profile (session)));
  gtk_editable_set_text (self->search, ember_session_get_search (session)->text);
  g_signal_connect_swapped (session, "changed", G_CALLBACK (on_changed), self);
  on_changed (self, EMBER_CHANGED_ALL);
  return self;
}

void
ember_filter_bar_focus_search (EmberFilterBar *self)
{
  gtk_widget_grab_focus (GTK_WIDGET (self->search));
  gtk_editable_select_region (self->search, 0, -1);
}
