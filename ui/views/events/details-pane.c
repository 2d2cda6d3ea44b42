#include "ui/views/events/details-pane.h"

#include <glib/gi18n.h>

#include "model/events/event-tables.h"
#include "model/events/requests.h"
#include "model/providers/event-reader.h"
#include "ui/views/events/event-query.h"
#include "ui/widgets/table.h"

struct _EmberDetailsPane
{
  GtkBox parent_instance;

  EmberSession *session;
  EmberTable *time_table;
  EmberTable *details_table;
  EmberEventSet *events;     /* those of `time_table` */
  EmberActivityIndex *index; /* built for the first requests that are shown */
  EmberJob job;
  EmberJob query_job;
};

typedef struct
{
  EmberEventSet *events;
  guint32 row;
  bool opens_source;
  EmberActivityIndex *index;

  EmberTableModel *time_model; /* nullable, as is the next */
  EmberTableModel *details_model;
  EmberFrameId frame; /* the innermost own frame of the stack, or else its leaf, or EMBER_NONE */
} DetailsJobData;

static guint condition_chosen_signal;

G_DEFINE_FINAL_TYPE (EmberDetailsPane, ember_details_pane, GTK_TYPE_BOX)

/* The method of an event's frame need not be in the slice. Source can show its line all the same. */
static void
select_frame (EmberDetailsPane *self, EmberFrameId frame)
{
  const EmberSlice *slice = ember_session_get_slice (self->session);
  const EmberFunctionId function = ember_symbols_get_frame (slice->symbols, frame)->function;

  if (function < slice->n_functions)
    ember_session_select (self->session, function, nullptr);
  ember_session_set_location (self->session, frame);
}

static EmberFrameId
find_own_frame (const EmberSlice *slice, const GArray *frames)
{
  for (guint i = frames->len; i-- > 0;)
    if (ember_own_code_contains (slice->own_code, g_array_index (frames, EmberFrameId, i)))
      return g_array_index (frames, EmberFrameId, i);
  return frames->len > 0 ? g_array_index (frames, EmberFrameId, frames->len - 1) : EMBER_NONE;
}

[[nodiscard]] static bool
build_time_model (DetailsJobData *data, GCancellable *cancellable, GError **error)
{
  if (data->index == nullptr)
    data->index = ember_activity_index_new (data->events->table->profile, cancellable, error);
  if (data->index == nullptr)
    return false;

  EmberTableModel *model = data->time_model = ember_time_spent_table_new (data->index, data->events, cancellable);
  const guint64 *times = ember_time_spent_table_get_totals (model)->nanoseconds;

  /* The rows are sorted by time. */
  while (model->row_ids->len > 0 && times[ember_table_model_get_row_id (model, model->row_ids->len - 1)] == 0)
    g_array_set_size (model->row_ids, model->row_ids->len - 1);
  return true;
}

static void
build_models (EmberSlice *slice, gpointer user_data, GCancellable *cancellable)
{
  DetailsJobData *data = user_data;
  EmberEventTable *table = data->events->table;
  g_autoptr (GArray) frames = nullptr;
  GError *error = nullptr;

  if (data->row != EMBER_NONE)
    frames = ember_event_table_read_stack (table, data->row, cancellable, &error);
  if (frames != nullptr)
    {
      data->details_model = ember_event_details_table_new (table, data->row, frames);
      data->frame = find_own_frame (slice, frames);
    }
  if (error != nullptr || (ember_event_type_is_request (table->type) && !build_time_model (data, cancellable, &error)))
    ember_cancellable_abort (cancellable, error);
}

static void
open_source (EmberDetailsPane *self, const DetailsJobData *data)
{
  const EmberMetric *metric =
      data->time_model != nullptr
          ? ember_time_spent_get_main_metric (ember_time_spent_table_get_totals (data->time_model))
          : nullptr;

  if (metric != nullptr)
    {
      ember_start_event_query (&self->query_job, self->session,
                               &(EmberEventQuerySpec){ data->events, metric, .reveals_source = true });
      return;
    }
  if (data->time_model != nullptr && ember_time_spent_table_get_totals (data->time_model)->total > 0)
    ember_session_report_error (self->session,
                                _ ("Too little of this event’s time has a stack. Filter by several events instead."));
  if (data->frame != EMBER_NONE)
    {
      select_frame (self, data->frame);
      ember_session_reveal (self->session, "source");
    }
}

static void
show_models (gpointer owner, EmberSlice *slice, gpointer user_data)
{
  static const EmberColumnChoice time_columns[] = {
    { .ids = "label" },
    { "time", .width = 62, .is_optional = true },
    { "share", .width = 58 },
    { "slowest_mean", .width = 82 },
    { "other_mean", .width = 66 },
    {},
  };
  static const EmberColumnChoice details_columns[] = { { "field", .width = 104 }, { .ids = "value" }, {} };
  EmberDetailsPane *self = owner;
  const DetailsJobData *data = user_data;
  const bool has_times = data->time_model != nullptr && data->time_model->row_ids->len > 0;

  if (self->index == nullptr && data->index != nullptr)
    self->index = ember_activity_index_ref (data->index);
  g_clear_pointer (&self->events, ember_event_set_unref);
  self->events = ember_event_set_ref (data->events);
  if (has_times)
    ember_table_set_model (self->time_table, data->time_model, time_columns);
  if (data->details_model != nullptr)
    ember_table_set_model (self->details_table, data->details_model, details_columns);
  gtk_widget_set_vexpand (GTK_WIDGET (self->time_table), data->details_model == nullptr);
  gtk_widget_set_visible (GTK_WIDGET (self->time_table), has_times);
  gtk_widget_set_visible (GTK_WIDGET (self->details_table), data->details_model != nullptr);
  gtk_widget_set_visible (GTK_WIDGET (self), has_times || data->details_model != nullptr);
  if (data->opens_source)
    open_source (self, data);
}

static void
report_failure (gpointer owner, const GError *error)
{
  gtk_widget_set_visible (owner, false);
  ember_session_report_error (EMBER_DETAILS_PANE (owner)->session, error->message);
}

static void
clear_job_data (gpointer user_data)
{
  DetailsJobData *data = user_data;

  ember_event_set_unref (data->events);
  g_clear_pointer (&data->index, ember_activity_index_unref);
  g_clear_pointer (&data->time_model, ember_table_model_unref);
  g_clear_pointer (&data->details_model, ember_table_model_unref);
}

static const EmberJobKind details_job = { "event details", sizeof (DetailsJobData), build_models,
                                          show_models,     report_failure,          clear_job_data };

static void
start_job (EmberDetailsPane *self, EmberEventSet *events, guint32 row, bool opens_source)
{
  ember_job_start (
      &self->job, &details_job, self, ember_session_get_slice (self->session),
      &(DetailsJobData){ .events = ember_event_set_ref (events),
                         .row = row,
                         .opens_source = opens_source,
                         .index = self->index != nullptr ? ember_activity_index_ref (self->index) : nullptr,
                         .frame = EMBER_NONE });
}

void
ember_details_pane_show_events (EmberDetailsPane *self, EmberEventSet *events, guint32 row)
{
  ember_job_cancel (&self->job);
  if (events != nullptr)
    start_job (self, events, row, false);
  else
    gtk_widget_set_visible (GTK_WIDGET (self), false);
}

void
ember_details_pane_open_event (EmberDetailsPane *self, EmberEventSet *events, guint32 row)
{
  start_job (self, events, row, true);
}

static void
on_activity_activated (gpointer owner, guint row)
{
  EmberDetailsPane *self = owner;
  const EmberTimeSpent *totals = ember_time_spent_table_get_totals (ember_table_get_model (self->time_table));
  const EmberMetric *metric = totals->metrics[ember_table_get_row_id (self->time_table, row)];

  if (metric != nullptr)
    ember_start_event_query (&self->query_job, self->session,
                             &(EmberEventQuerySpec){ self->events, metric, .reveals_source = true });
}

static EmberFrameId
get_row_frame (EmberDetailsPane *self, guint row)
{
  return ember_event_details_table_get_frame (ember_table_get_model (self->details_table),
                                              ember_table_get_row_id (self->details_table, row));
}

static void
on_detail_selected (gpointer owner, guint row)
{
  if (get_row_frame (owner, row) != EMBER_NONE)
    select_frame (owner, get_row_frame (owner, row));
}

static void
on_detail_activated (gpointer owner, guint row)
{
  EmberDetailsPane *self = owner;
  g_autofree char *condition = ember_event_details_table_dup_condition (
      ember_table_get_model (self->details_table), ember_table_get_row_id (self->details_table, row));

  on_detail_selected (self, row);
  if (condition != nullptr)
    g_signal_emit (self, condition_chosen_signal, 0, condition);
  else if (get_row_frame (self, row) != EMBER_NONE)
    ember_session_reveal (self->session, "source");
}

static void
ember_details_pane_dispose (GObject *object)
{
  EmberDetailsPane *self = EMBER_DETAILS_PANE (object);

  ember_job_cancel (&self->job);
  ember_job_cancel (&self->query_job);
  g_clear_pointer (&self->events, ember_event_set_unref);
  g_clear_pointer (&self->index, ember_activity_index_unref);

  G_OBJECT_CLASS (ember_details_pane_parent_class)->dispose (object);
}

static void
ember_details_pane_class_init (EmberDetailsPaneClass *klass)
{
  G_OBJECT_CLASS (klass)->dispose = ember_details_pane_dispose;
  condition_chosen_signal = g_signal_new ("condition-chosen", EMBER_TYPE_DETAILS_PANE, G_SIGNAL_RUN_LAST, 0, nullptr,
                                          nullptr, nullptr, G_TYPE_NONE, 1, G_TYPE_STRING);
}

static void
ember_details_pane_init (EmberDetailsPane *self)
{
  g_object_set (self, "orientation", GTK_ORIENTATION_VERTICAL, "visible", false, nullptr);
}

EmberDetailsPane *
ember_details_pane_new (EmberSession *session)
{
  static const EmberTableDelegate time_delegate = { .activated = on_activity_activated, .title = N_ ("Time Spent") };
  static const EmberTableDelegate details_delegate = { .selected = on_detail_selected,
                                                       .activated = on_detail_activated,
                                                       .title = N_ ("Event Details") };
  EmberDetailsPane *self = g_object_new (EMBER_TYPE_DETAILS_PANE, nullptr);

  self->session = session;
  self->time_table = ember_table_new (&time_delegate, session, self);
  self->details_table = ember_table_new (&details_delegate, session, self);
  gtk_box_append (GTK_BOX (self), GTK_WIDGET (self->time_table));
  gtk_box_append (GTK_BOX (self), GTK_WIDGET (self->details_table));
  /* Above the details, the table takes at most the height of its rows, and needs none. */
  g_object_set (adw_bin_get_child (ADW_BIN (self->time_table)), "propagate-natural-height", true, "vscrollbar-policy",
                GTK_POLICY_EXTERNAL, nullptr);
  return self;
}
