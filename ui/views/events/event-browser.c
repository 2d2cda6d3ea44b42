#include "ui/views/events/event-browser-private.h"

#include <glib/gi18n.h>

#include "model/events/condition.h"
#include "model/events/field-values.h"
#include "model/events/requests.h"
#include "ui/widgets/banner.h"

/* The other fields of a wider type are in the details pane. */
static constexpr guint MAX_COLUMNS = 40;
/* These minimum widths also set the initial proportions. */
static constexpr int TABLE_WIDTH = 160;
static constexpr int DETAILS_WIDTH = 100;
static constexpr int MIN_HEIGHT = 190;

G_DEFINE_FINAL_TYPE (EmberEventBrowser, ember_event_browser, GTK_TYPE_BOX)

static int
get_column_width (const EmberColumnSpec *column)
{
  const int title_width = 7 * (int) g_utf8_strlen (column->title, 40) + 26;

  if (g_str_equal (column->id, "stackTrace"))
    return 360;
  if (column->type == EMBER_VALUE_TEXT)
    return g_str_has_suffix (column->id, "Class") ? 220 : MAX (title_width, 110);
  return MAX (title_width, column->type == EMBER_VALUE_TIME ? 90 : 70);
}

/* The thread and the top frame follow the fields that are particular to the type. */
static GArray *
choose_event_columns (const EmberTableModel *model)
{
  static const char *const last_ids[] = { "eventThread", "stackTrace", nullptr };
  GArray *choices = g_array_new (true, false, sizeof (EmberColumnChoice));

  for (guint pass = 0; pass < 2; pass++)
    for (guint i = 0; i < model->columns->len && choices->len < MAX_COLUMNS; i++)
      {
        const EmberColumnSpec *column = &g_array_index (model->columns, EmberColumnSpec, i);

        if (column->flags & EMBER_COLUMN_EXPORTED && g_strv_contains (last_ids, column->id) == (pass == 1))
          g_array_append_vals (choices, &(EmberColumnChoice){ column->id, .width = get_column_width (column) }, 1);
      }
  return choices;
}

static void
show_model (EmberEventBrowser *self)
{
  static const EmberColumnChoice group_columns[] = {
    { .ids = "key" },
    { "count,sum", .width = 66 },
    { "mean", .width = 62, .is_optional = true },
    { "p50", .width = 62 },
    { "p90", .width = 62, .is_optional = true },
    { "p99,max", .width = 62 },
    {},
  };
  EmberTableModel *model = self->listing.model;
  g_autoptr (GArray) event_columns = choose_event_columns (model);

  ember_table_set_model (self->table, model,
                         self->listing.key.field != nullptr ? group_columns
                                                            : &g_array_index (event_columns, EmberColumnChoice, 0));
}

static void
show_failure (gpointer owner, const GError *error)
{
  EmberEventBrowser *self = owner;

  ember_banner_set_text (self->banner, error->message);
  gtk_widget_set_visible (self->paned, self->listing.type == self->type);
  ember_event_browser_update_tools (self);
}

/* While a condition is incomplete, the previous rows stay. */
static void
show_listing (gpointer owner, EmberSlice *slice, gpointer data)
{
  EmberEventBrowser *self = owner;
  EmberEventListing *listing = data;

  if (self->decoded_table == nullptr && listing->table != nullptr)
    self->decoded_table = ember_event_table_ref (listing->table);
  if (listing->error != nullptr)
    {
      show_failure (self, listing->error);
      return;
    }

  g_assert (listing->table != nullptr);

  const EmberEventListing previous = self->listing;

  self->listing = *listing;
  *listing = previous;
  ember_banner_set_text (self->banner, self->listing.table->warning);
  gtk_widget_set_visible (self->paned, true);
  self->selected_row = EMBER_NONE;
  show_model (self);
  ember_histogram_chart_set (self->histogram, &self->listing.histogram, self->listing.options.range);
  ember_job_cancel (&self->group_job);
  ember_details_pane_show_events (self->details, self->listing.events, EMBER_NONE);
  ember_event_browser_update_tools (self);
}

static const EmberJobKind listing_job = {
  "events",     sizeof (EmberEventListing), ember_event_listing_compute, show_listing,
  show_failure, ember_event_listing_clear
};

/* A filter that was made from the events themselves does not hide the others of their type. */
static EmberQuery *
create_selection (EmberEventBrowser *self)
{
  g_autoptr (EmberQuery) query =
      ember_query_without_events (ember_session_get_slice (self->session)->query, self->type);
  EmberQuery *selection = ember_query_new (nullptr);

  for (guint i = 0; i < query->n_steps; i++)
    if (ember_step_selects_samples (&query->steps[i]))
      ember_query_append (&selection, &query->steps[i]);
  return selection;
}

void
ember_event_browser_start_job (EmberEventBrowser *self)
{
  g_clear_pointer (&self->selection, ember_query_unref);
  self->selection = create_selection (self);
  ember_job_start (&self->job, &listing_job, self, ember_session_get_slice (self->session),
                   &(EmberEventListing){ .type = self->type,
                                         .options = ember_browser_options_copy (self->options),
                                         .selection = ember_query_ref (self->selection),
                                         .table = self->decoded_table != nullptr
                                                      ? ember_event_table_ref (self->decoded_table)
                                                      : nullptr });
}

void
ember_event_browser_update (EmberEventBrowser *self)
{
  g_autoptr (EmberQuery) selection = create_selection (self);

  if (!ember_query_equal (selection, self->selection))
    ember_event_browser_start_job (self);
}

typedef struct
{
  EmberEventSet *events; /* replaced by those of the group */
  EmberEventColumn key;
  EmberEventGroup group;
} GroupJobData;

static void
find_group_events (EmberSlice *slice, gpointer user_data, GCancellable *cancellable)
{
  GroupJobData *data = user_data;
  g_autoptr (EmberEventSet) events = data->events;

  data->events = ember_event_set_new_for_group (events, &data->key, &data->group);
}

static void
show_group_events (gpointer owner, EmberSlice *slice, gpointer data)
{
  ember_details_pane_show_events (EMBER_EVENT_BROWSER (owner)->details, ((GroupJobData *) data)->events, EMBER_NONE);
}

static void
clear_group_job_data (gpointer data)
{
  ember_event_set_unref (((GroupJobData *) data)->events);
}

static const EmberJobKind group_job = { "event group",     sizeof (GroupJobData), find_group_events,
                                        show_group_events, show_failure,          clear_group_job_data };

static const EmberEventGroup *
get_group (EmberEventBrowser *self, guint row)
{
  return ember_event_groups_table_get_group (self->listing.model, ember_table_get_row_id (self->table, row));
}

static void
on_selected (gpointer owner, guint row)
{
  EmberEventBrowser *self = owner;
  const guint32 row_id = ember_table_get_row_id (self->table, row);

  /* A double click selects its row again after it has activated it. */
  if (row == self->selected_row)
    return;
  self->selected_row = row;
  if (self->listing.key.field == nullptr)
    {
      g_autoptr (EmberEventSet) event = ember_event_set_new_for_row (self->listing.events, row_id);

      ember_details_pane_show_events (self->details, event, row_id);
    }
  else if (ember_event_type_is_request (self->listing.type))
    ember_job_start (
        &self->group_job, &group_job, self, ember_session_get_slice (self->session),
        &(GroupJobData){ ember_event_set_ref (self->listing.events), self->listing.key, *get_group (self, row) });
}

/* Activating a group lists its events. */
static void
on_activated (gpointer owner, guint row)
{
  EmberEventBrowser *self = owner;
  const EmberEventListing *listing = &self->listing;
  const guint32 row_id = ember_table_get_row_id (self->table, row);

  self->selected_row = row;
  if (listing->key.field == nullptr)
    {
      g_autoptr (EmberEventSet) event = ember_event_set_new_for_row (listing->events, row_id);

      ember_details_pane_open_event (self->details, event, row_id);
      return;
    }

  g_autofree char *condition = ember_condition_format (listing->options.group_path, listing->key.field,
                                                       get_group (self, row)->key, listing->table->profile);

  ember_event_browser_add_condition (self, condition);
  g_action_group_change_action_state (G_ACTION_GROUP (self->actions), "group-by", g_variant_new_string (""));
}

static void
on_sorted (gpointer owner, EmberSortOrder order)
{
  EMBER_EVENT_BROWSER (owner)->options->sort_order = order;
  ember_event_browser_start_job (owner);
}

static void
on_range_selected (EmberEventBrowser *self, const EmberValueRange *range)
{
  self->options->range = *range;
  ember_event_browser_start_job (self);
}

static void
free_options (gpointer options)
{
  ember_browser_options_clear (options);
  g_free (options);
}

static EmberBrowserOptions *
add_options (EmberEventBrowser *self, const char *type_name, EmberBrowserOptions options)
{
  EmberBrowserOptions *copy = g_memdup2 (&options, sizeof options);

  g_hash_table_insert (self->options_of_type, g_strdup (type_name), copy);
  return copy;
}

void
ember_event_browser_set_type (EmberEventBrowser *self, const EmberEventType *type)
{
  self->type = type;
  ember_job_cancel (&self->job);
  ember_job_cancel (&self->group_job);
  g_clear_pointer (&self->decoded_table, ember_event_table_unref);
  ember_event_listing_clear (&self->listing);
  ember_details_pane_show_events (self->details, nullptr, EMBER_NONE);
  ember_banner_set_text (self->banner, nullptr);
  gtk_widget_set_visible (self->paned, false);
  gtk_widget_set_visible (self->tools, type != nullptr);
  if (type == nullptr)
    return;

  self->options = g_hash_table_lookup (self->options_of_type, type->name);
  if (self->options == nullptr)
    self->options = add_options (
        self, type->name,
        (EmberBrowserOptions){ .range = EMBER_ALL_VALUES, .sort_order = ember_event_type_get_default_order (type) });
  ember_event_browser_reset_tools (self);
  ember_event_browser_start_job (self);
  ember_event_browser_update_tools (self);
}

void
ember_event_browser_copy_state (EmberEventBrowser *self, EmberEventBrowser *previous)
{
  GHashTableIter iter;
  gpointer name, options;

  g_return_if_fail (self->type == nullptr);

  for (g_hash_table_iter_init (&iter, previous->options_of_type); g_hash_table_iter_next (&iter, &name, &options);)
    add_options (self, name, ember_browser_options_copy (options));
}

GtkWidget *
ember_event_browser_get_tools (EmberEventBrowser *self)
{
  return self->tools;
}

/* The dock gives a view its minimum height. A constant one keeps the rows from moving when the details appear. */
static void
ember_event_browser_map (GtkWidget *widget)
{
  GTK_WIDGET_CLASS (ember_event_browser_parent_class)->map (widget);
  gtk_widget_set_size_request (widget, -1, MIN_HEIGHT);
}

static void
ember_event_browser_unmap (GtkWidget *widget)
{
  gtk_widget_set_size_request (widget, -1, -1);
  GTK_WIDGET_CLASS (ember_event_browser_parent_class)->unmap (widget);
}

static void
ember_event_browser_dispose (GObject *object)
{
  EmberEventBrowser *self = EMBER_EVENT_BROWSER (object);

  self->type = nullptr;
  ember_job_cancel (&self->job);
  ember_job_cancel (&self->group_job);
  ember_job_cancel (&self->query_job);
  g_clear_object (&self->tools);
  g_clear_object (&self->actions);

  G_OBJECT_CLASS (ember_event_browser_parent_class)->dispose (object);
}

static void
ember_event_browser_finalize (GObject *object)
{
  EmberEventBrowser *self = EMBER_EVENT_BROWSER (object);

  ember_event_listing_clear (&self->listing);
  g_clear_pointer (&self->decoded_table, ember_event_table_unref);
  g_clear_pointer (&self->selection, ember_query_unref);
  g_hash_table_unref (self->options_of_type);

  G_OBJECT_CLASS (ember_event_browser_parent_class)->finalize (object);
}

static void
ember_event_browser_class_init (EmberEventBrowserClass *klass)
{
  G_OBJECT_CLASS (klass)->dispose = ember_event_browser_dispose;
  G_OBJECT_CLASS (klass)->finalize = ember_event_browser_finalize;
  GTK_WIDGET_CLASS (klass)->map = ember_event_browser_map;
  GTK_WIDGET_CLASS (klass)->unmap = ember_event_browser_unmap;
}

static void
ember_event_browser_init (EmberEventBrowser *self)
{
  gtk_orientable_set_orientation (GTK_ORIENTABLE (self), GTK_ORIENTATION_VERTICAL);
  self->options_of_type = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, free_options);
}

EmberEventBrowser *
ember_event_browser_new (EmberSession *session)
{
  static const EmberTableDelegate delegate = {
    .selected = on_selected, .activated = on_activated, .sorted = on_sorted, .title = N_ ("Event Table")
  };
  EmberEventBrowser *self = g_object_new (EMBER_TYPE_EVENT_BROWSER, nullptr);
  GtkWidget *box = gtk_box_new (GTK_ORIENTATION_VERTICAL, 0);

  self->session = session;
  self->banner = ember_banner_new ();
  self->histogram = g_object_new (EMBER_TYPE_HISTOGRAM_CHART, nullptr);
  self->table = ember_table_new (&delegate, session, self);
  self->details = ember_details_pane_new (session);
  self->paned = g_object_new (GTK_TYPE_PANED, "start-child", box, "end-child", self->details, "vexpand", true, nullptr);
  gtk_widget_set_size_request (box, TABLE_WIDTH, -1);
  gtk_widget_set_size_request (GTK_WIDGET (self->details), DETAILS_WIDTH, -1);
  gtk_box_append (GTK_BOX (box), GTK_WIDGET (self->histogram));
  gtk_box_append (GTK_BOX (box), GTK_WIDGET (self->table));
  gtk_box_append (GTK_BOX (self), self->banner);
  gtk_box_append (GTK_BOX (self), self->paned);
  g_signal_connect_swapped (self->histogram, "range-selected", G_CALLBACK (on_range_selected), self);
  g_signal_connect_swapped (self->details, "condition-chosen", G_CALLBACK (ember_event_browser_add_condition), self);
  ember_event_browser_create_tools (self);
  return self;
}
