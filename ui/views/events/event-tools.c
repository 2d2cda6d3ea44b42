/* The toolbar of an EmberEventBrowser. */
#include "ui/views/events/event-browser-private.h"

#include <glib/gi18n.h>

#include "model/events/field-values.h"
#include "model/events/requests.h"
#include "ui/views/events/event-query.h"
#include "ui/widgets/chip.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/menus.h"

static constexpr guint MAX_MENU_ITEMS = 60;
static constexpr guint FILTER_DELAY_MILLISECONDS = 300;

static void
replace_path (char **path, GVariant *state)
{
  g_free (*path);
  *path = *g_variant_get_string (state, nullptr) != '\0' ? g_variant_dup_string (state, nullptr) : nullptr;
}

static void
change_group (GSimpleAction *action, GVariant *state, gpointer user_data)
{
  EmberEventBrowser *self = user_data;

  g_simple_action_set_state (action, state);
  replace_path (&self->options->group_path, state);
  self->options->sort_order =
      self->options->group_path != nullptr ? (EmberSortOrder){} : ember_event_type_get_default_order (self->type);
  ember_event_browser_start_job (self);
}

static void
clear_range (GSimpleAction *action, GVariant *parameter, gpointer user_data)
{
  EMBER_EVENT_BROWSER (user_data)->options->range = EMBER_ALL_VALUES;
  ember_event_browser_start_job (user_data);
}

static void
change_value (GSimpleAction *action, GVariant *state, gpointer user_data)
{
  g_simple_action_set_state (action, state);
  replace_path (&EMBER_EVENT_BROWSER (user_data)->options->value_path, state);
  clear_range (nullptr, nullptr, user_data);
}

static void
filter_by_events (GSimpleAction *action, GVariant *parameter, gpointer user_data)
{
  EmberEventBrowser *self = user_data;

  ember_start_event_query (&self->query_job, self->session, &(EmberEventQuerySpec){ .events = self->listing.events });
}

static void
compare_slowest (GSimpleAction *action, GVariant *parameter, gpointer user_data)
{
  EmberEventBrowser *self = user_data;

  ember_start_event_query (&self->query_job, self->session,
                           &(EmberEventQuerySpec){ self->listing.events, .compares_slowest = true });
}

static void
apply_filter (EmberEventBrowser *self)
{
  const char *text = gtk_editable_get_text (GTK_EDITABLE (self->filter_entry));

  if (self->type == nullptr || g_str_equal (text, self->options->filter != nullptr ? self->options->filter : ""))
    return;
  g_free (self->options->filter);
  self->options->filter = g_strdup (text);
  ember_event_browser_start_job (self);
}

void
ember_event_browser_add_condition (EmberEventBrowser *self, const char *condition)
{
  const char *filter = gtk_editable_get_text (GTK_EDITABLE (self->filter_entry));
  g_autofree char *text = g_strconcat (filter, *filter != '\0' ? " " : "", condition, nullptr);

  gtk_editable_set_text (GTK_EDITABLE (self->filter_entry), text);
  apply_filter (self);
}

static void
append_field_item (GMenu *menu, const char *label, const char *action, const char *path)
{
  if (g_menu_model_get_n_items (G_MENU_MODEL (menu)) < (int) MAX_MENU_ITEMS)
    ember_menu_append_text (menu, label, action, g_variant_new_string (path));
}

/* The members of an object that are objects themselves, such as a class's package, make useful groups too. */
static void
append_member_items (GMenu *menu, const EmberEventField *field)
{
  for (guint i = 0; i < field->object_type->fields->len; i++)
    {
      const EmberEventField *member = ember_event_type_get_field (field->object_type, i);
      g_autofree char *label = g_strdup_printf (_ ("%s: %s"), field->label, member->label);
      g_autofree char *path = g_strconcat (field->name, ".", member->name, nullptr);

      if (member->kind == EMBER_FIELD_OBJECT)
        append_field_item (menu, label, "events.group-by", path);
    }
}

/* The menus are built when they are opened, since the user may step through many types. */
static void
create_popover (GtkMenuButton *button, gpointer user_data)
{
  EmberEventBrowser *self = user_data;
  const bool is_grouping = button == self->group_button;

  if (gtk_menu_button_get_menu_model (button) != nullptr)
    return;

  g_autoptr (GMenu) menu = g_menu_new ();

  if (is_grouping)
    append_field_item (menu, _ ("No Grouping"), "events.group-by", "");
  for (guint i = 0; i < self->type->fields->len; i++)
    {
      const EmberEventField *field = ember_event_type_get_field (self->type, i);

      if (!is_grouping && ember_field_is_quantity (field))
        append_field_item (menu, field->label, "events.value", field->name);
      else if (is_grouping && field->kind != EMBER_FIELD_TIME && !g_str_equal (field->name, EMBER_FIELD_NAME_DURATION))
        append_field_item (menu, field->label, "events.group-by", field->name);
      if (is_grouping && field->kind == EMBER_FIELD_OBJECT)
        append_member_items (menu, field);
    }
  gtk_menu_button_set_menu_model (button, G_MENU_MODEL (menu));
}

void
ember_event_browser_reset_tools (EmberEventBrowser *self)
{
  const EmberBrowserOptions *options = self->options;
  const char *value_path =
      options->value_path != nullptr ? options->value_path : ember_event_type_get_default_value (self->type);
  bool has_quantities = false;

  for (guint i = 0; i < self->type->fields->len; i++)
    has_quantities |= ember_field_is_quantity (ember_event_type_get_field (self->type, i));
  gtk_menu_button_set_menu_model (self->group_button, nullptr);
  gtk_menu_button_set_menu_model (self->value_button, nullptr);
  gtk_editable_set_text (GTK_EDITABLE (self->filter_entry), options->filter != nullptr ? options->filter : "");
  ember_set_action_state (G_ACTION_MAP (self->actions), "group-by",
                          g_variant_new_string (options->group_path != nullptr ? options->group_path : ""));
  ember_set_action_state (G_ACTION_MAP (self->actions), "value",
                          g_variant_new_string (value_path != nullptr ? value_path : ""));
  gtk_widget_set_visible (GTK_WIDGET (self->value_button), has_quantities);
  gtk_widget_set_visible (self->during_button, ember_event_type_has_intervals (self->type));
  gtk_widget_set_visible (self->compare_button, ember_event_type_has_intervals (self->type));
}

static char *
describe_count (EmberEventBrowser *self)
{
  const EmberEventSet *events = self->listing.events;

  if (events == nullptr)
    return g_strdup (ember_job_is_running (&self->job) ? _ ("Reading…") : "");
  if (events->rows->len == events->table->n_rows)
    return g_strdup (ember_format_amount (events->rows->len, EMBER_UNIT_EVENTS).text);
  return g_strdup_printf (_ ("%s of %s"), ember_format_count (events->rows->len).text,
                          ember_format_count (events->table->n_rows).text);
}

void
ember_event_browser_update_tools (EmberEventBrowser *self)
{
  const EmberEventListing *listing = &self->listing;
  const guint n_events = listing->events != nullptr ? listing->events->rows->len : 0;
  g_autofree char *count = describe_count (self);
  g_autofree char *group = listing->key.field != nullptr ? g_strdup_printf (_ ("By %s"), listing->key.field->label)
                                                         : g_strdup (_ ("Group By"));
  g_autofree char *range = listing->value.field != nullptr && ember_browser_options_has_range (&listing->options)
                               ? ember_value_range_describe (listing->options.range, listing->value.field)
                               : nullptr;

  gtk_label_set_text (GTK_LABEL (self->count_label), count);
  gtk_menu_button_set_label (self->group_button, group);
  gtk_menu_button_set_label (self->value_button,
                             listing->value.field != nullptr ? listing->value.field->label : _ ("Value"));
  ember_chip_set_text (self->range_chip, range);
  ember_enable_action (G_ACTION_MAP (self->actions), "during", n_events > 0);
  ember_enable_action (G_ACTION_MAP (self->actions), "compare", n_events > 1);
}

static GtkWidget *
add_tool (EmberEventBrowser *self, gpointer widget)
{
  gtk_widget_set_valign (widget, GTK_ALIGN_CENTER);
  gtk_box_append (GTK_BOX (self->tools), widget);
  return widget;
}

static GtkMenuButton *
add_menu_button (EmberEventBrowser *self, const char *tooltip)
{
  GtkMenuButton *button = g_object_new (GTK_TYPE_MENU_BUTTON, "has-frame", false, "focus-on-click", false,
                                        "tooltip-text", tooltip, nullptr);

  gtk_menu_button_set_create_popup_func (button, create_popover, self, nullptr);
  add_tool (self, button);
  return button;
}

static GtkWidget *
add_button (EmberEventBrowser *self, const char *label, const char *tooltip, const char *action)
{
  return add_tool (self, g_object_new (GTK_TYPE_BUTTON, "label", label, "tooltip-text", tooltip, "action-name", action,
                                       "focus-on-click", false, nullptr));
}

void
ember_event_browser_create_tools (EmberEventBrowser *self)
{
  static const GActionEntry entries[] = {
    { .name = "group-by", .parameter_type = "s", .state = "''", .change_state = change_group },
    { .name = "value", .parameter_type = "s", .state = "''", .change_state = change_value },
    { .name = "clear-range", .activate = clear_range },
    { .name = "during", .activate = filter_by_events },
    { .name = "compare", .activate = compare_slowest },
  };

  self->tools =
      g_object_ref_sink (g_object_new (GTK_TYPE_BOX, "spacing", 4, "hexpand", true, "visible", false, nullptr));
  self->actions = g_simple_action_group_new ();
  g_action_map_add_action_entries (G_ACTION_MAP (self->actions), entries, G_N_ELEMENTS (entries), self);
  ember_insert_action_group (self->tools, "events", G_ACTION_GROUP (self->actions));

  self->filter_entry = add_tool (
      self, g_object_new (
                GTK_TYPE_SEARCH_ENTRY, "placeholder-text", _ ("field=value"), "search-delay", FILTER_DELAY_MILLISECONDS,
                "width-chars", 8, "hexpand", true, "tooltip-text",
                _ ("Conditions, separated by spaces: status=500, duration>10ms, path~regex; also !=, <, <=, >= and !~"),
                nullptr));
  gtk_accessible_update_property (GTK_ACCESSIBLE (self->filter_entry), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                  _ ("Filter events"), -1);
  g_signal_connect_object (self->filter_entry, "search-changed", G_CALLBACK (apply_filter), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (self->filter_entry, "activate", G_CALLBACK (apply_filter), self, G_CONNECT_SWAPPED);
  self->range_chip = add_tool (self, ember_chip_new ("events.clear-range"));
  self->count_label = add_tool (self, g_object_new (GTK_TYPE_LABEL, "ellipsize", PANGO_ELLIPSIZE_END, nullptr));
  gtk_widget_add_css_class (self->count_label, "dim-label");
  self->group_button = add_menu_button (self, _ ("Group the events by a field"));
  self->value_button = add_menu_button (self, _ ("The field of the histogram and of the groups’ statistics"));
  self->during_button =
      add_button (self, _ ("Only During These"), _ ("Keep only what ran during the listed events, on their threads"),
                  "events.during");
  /* xgettext:no-c-format */
  self->compare_button =
      add_button (self, _ ("Slowest 1 %"), _ ("Compare what ran during the slowest of the listed events with the rest"),
                  "events.compare");
}
