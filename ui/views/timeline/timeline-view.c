/* Builds the indices of the Timeline on worker threads. The states need every wait metric and some events, so they are
 * loaded only once the view is tall enough to show them. */
#include <glib/gi18n.h>

#include "model/query/frame-match.h"
#include "ui/views/registry.h"
#include "ui/views/timeline/state-colors.h"
#include "ui/views/timeline/tracks.h"
#include "ui/widgets/legend.h"
#include "ui/widgets/menus.h"

#define EMBER_TYPE_TIMELINE_VIEW (ember_timeline_view_get_type ())
G_DECLARE_FINAL_TYPE (EmberTimelineView, ember_timeline_view, EMBER, TIMELINE_VIEW, EmberView)

struct _EmberTimelineView
{
  EmberView parent_instance;

  EmberTrackList *tracks;
  GtkWidget *legend;
  EmberTrackData data;
  EmberJob state_job;
  bool has_requested_states;
};

G_DEFINE_FINAL_TYPE (EmberTimelineView, ember_timeline_view, EMBER_TYPE_VIEW)

/* The members of `data` that are set when a job starts are references to the view's. */
typedef struct
{
  EmberTrackData data;
  EmberFunctionId function;
  char *search;
  bool has_requests;
} TimelineJobData;

static void start_state_job (EmberTimelineView *self);

static void
track_data_clear (EmberTrackData *data)
{
  g_clear_pointer (&data->tracks, g_array_unref);
  g_clear_pointer (&data->costs, ember_curve_set_unref);
  g_clear_pointer (&data->highlighted_costs, ember_curve_set_unref);
  g_clear_pointer (&data->states, ember_thread_states_unref);
  g_clear_pointer (&data->requests, ember_request_track_free);
  g_clear_pointer (&data->map, ember_track_map_unref);
  ember_set_slice (&data->slice, nullptr);
}

static void
job_data_clear (gpointer data)
{
  g_free (((TimelineJobData *) data)->search);
  track_data_clear (&((TimelineJobData *) data)->data);
}

static void
index_costs (EmberSlice *slice, gpointer user_data, GCancellable *cancellable)
{
  TimelineJobData *job = user_data;
  EmberTrackData *data = &job->data;

  if (data->map == nullptr)
    data->map = ember_track_map_new (slice->profile, cancellable);
  if (ember_set_slice (&data->slice, slice))
    {
      g_clear_pointer (&data->costs, ember_curve_set_unref);
      data->costs = ember_curve_set_new_for_slice (data->map, slice, nullptr, cancellable);
    }
  data->tracks = ember_list_tracks (data->map, slice, data->costs, data->states, job->has_requests);
  data->is_search = job->search != nullptr;
  if (!data->is_search && job->function == EMBER_NONE)
    return;

  g_autofree guint8 *frame_mask = data->is_search ? ember_frame_mask_new_for_pattern (slice, job->search)
                                                  : ember_frame_mask_new_for_function (slice, job->function);
  g_autofree guint32 *match_offsets = ember_find_match_offsets (slice, frame_mask);

  data->highlighted_costs = ember_curve_set_new_for_slice (data->map, slice, match_offsets, cancellable);
}

static void
show_costs (gpointer owner, EmberSlice *slice, gpointer user_data)
{
  EmberTimelineView *self = owner;
  EmberTrackData *job_data = &((TimelineJobData *) user_data)->data;
  const EmberTrackData previous_data = self->data;

  self->data = *job_data;
  *job_data = previous_data;
  self->data.requests = g_steal_pointer (&job_data->requests);
  ember_track_list_set_data (self->tracks, &self->data);
  start_state_job (self);
}

static const EmberJobKind cost_job = { "timeline", sizeof (TimelineJobData), index_costs,
                                       show_costs, ember_view_show_failure,  job_data_clear };

static void
start_cost_job (EmberTimelineView *self)
{
  EmberSession *session = ember_view_get_session (EMBER_VIEW (self));
  const EmberSearch *search = ember_session_get_search (session);
  TimelineJobData job = { .function = ember_session_get_selection (session)->function,
                          .search = search->frame_mask != nullptr ? g_strdup (search->text) : nullptr,
                          .has_requests = self->data.requests != nullptr && self->data.requests->label != nullptr };

  if (self->data.slice != nullptr)
    {
      job.data.slice = ember_slice_ref (self->data.slice);
      job.data.map = ember_track_map_ref (self->data.map);
      job.data.costs = ember_curve_set_ref (self->data.costs);
    }
  if (self->data.states != nullptr)
    job.data.states = ember_thread_states_ref (self->data.states);
  ember_view_start_job_without_steps (EMBER_VIEW (self), &cost_job, ember_step_is_on_timeline, self->data.slice, &job);
}

static void
index_states (EmberSlice *slice, gpointer user_data, GCancellable *cancellable)
{
  EmberTrackData *data = &((TimelineJobData *) user_data)->data;
  g_autoptr (GError) error = nullptr;
  g_autoptr (GArray) events = ember_list_state_events (data->map, slice->own_code, cancellable, &error);

  if (events != nullptr)
    {
      data->states = ember_thread_states_new (data->map, events, cancellable);
      data->requests = ember_request_track_new (data->map, cancellable, &error);
    }
  if (error != nullptr)
    ember_cancellable_abort (cancellable, g_steal_pointer (&error));
}

/* The cost job lists the tracks, which now include the threads that only wait. */
static void
show_states (gpointer owner, EmberSlice *slice, gpointer user_data)
{
  EmberTimelineView *self = owner;
  EmberTrackData *job_data = &((TimelineJobData *) user_data)->data;
  g_autoptr (GArray) legend_entries = ember_list_state_legend (job_data->states, job_data->requests);

  self->data.states = g_steal_pointer (&job_data->states);
  self->data.requests = g_steal_pointer (&job_data->requests);
  ember_legend_set (self->legend, legend_entries);
  start_cost_job (self);
}

static void
report_state_error (gpointer owner, const GError *error)
{
  g_autofree char *message = g_strdup_printf (_ ("Cannot load the thread states: %s"), error->message);

  ember_session_report_error (ember_view_get_session (owner), message);
}

static const EmberJobKind state_job = { "thread states", sizeof (TimelineJobData), index_states,
                                        show_states,     report_state_error,       job_data_clear };

static void
start_state_job (EmberTimelineView *self)
{
  if (self->has_requested_states || self->data.slice == nullptr || ember_track_list_is_compact (self->tracks))
    return;
  self->has_requested_states = true;
  ember_job_start (&self->state_job, &state_job, self, self->data.slice,
                   &(TimelineJobData){ .data.map = ember_track_map_ref (self->data.map) });
}

static void
show_series (GSimpleAction *action, GVariant *state, gpointer view)
{
  g_simple_action_set_state (action, state);
  ember_track_list_show_series (EMBER_TIMELINE_VIEW (view)->tracks, g_variant_get_boolean (state));
}

static void
toggle_zoom (GSimpleAction *action, GVariant *parameter, gpointer view)
{
  ember_track_list_toggle_zoom (EMBER_TIMELINE_VIEW (view)->tracks);
}

static void
ember_timeline_view_setup (EmberView *view)
{
  static const GActionEntry actions[] = { { .name = "series", .state = "true", .change_state = show_series },
                                          { .name = "zoom", .activate = toggle_zoom } };
  EmberTimelineView *self = EMBER_TIMELINE_VIEW (view);

  self->tracks = ember_track_list_new (ember_view_get_session (view));
  self->legend = ember_legend_new ();
  g_signal_connect_object (self->tracks, "expanded", G_CALLBACK (start_state_job), self, G_CONNECT_SWAPPED);
  ember_view_set_content (view, GTK_WIDGET (self->tracks));
  gtk_box_append (GTK_BOX (ember_view_get_tools (view)), self->legend);
  ember_view_add_actions (view, actions, G_N_ELEMENTS (actions));
  ember_view_add_button (view, gtk_button_new (), "zoom-fit-best-symbolic", _ ("Zoom to the Time Range, or Out"),
                         "view.zoom");
  if (ember_session_get_profile (ember_view_get_session (view))->series->len > 0)
    ember_view_add_menu (view, _ ("Timeline Options"), ember_get_menu ("timeline"));
}

static void
ember_timeline_view_update (EmberView *view, EmberSlice *slice, EmberSessionChange changes)
{
  EmberTimelineView *self = EMBER_TIMELINE_VIEW (view);

  ember_view_set_message (view, slice->metric->has_times ? nullptr : _ ("The samples of this metric have no times"));
  if (self->data.slice != nullptr)
    ember_track_list_set_data (self->tracks, &self->data);
  if (changes != EMBER_CHANGED_QUERY)
    start_cost_job (self);
}

static void
ember_timeline_view_dispose (GObject *object)
{
  ember_job_cancel (&EMBER_TIMELINE_VIEW (object)->state_job);

  G_OBJECT_CLASS (ember_timeline_view_parent_class)->dispose (object);
}

static void
ember_timeline_view_finalize (GObject *object)
{
  track_data_clear (&EMBER_TIMELINE_VIEW (object)->data);

  G_OBJECT_CLASS (ember_timeline_view_parent_class)->finalize (object);
}

static void
ember_timeline_view_class_init (EmberTimelineViewClass *klass)
{
  G_OBJECT_CLASS (klass)->dispose = ember_timeline_view_dispose;
  G_OBJECT_CLASS (klass)->finalize = ember_timeline_view_finalize;
  EMBER_VIEW_CLASS (klass)->observed_changes =
      EMBER_CHANGED_QUERY | EMBER_CHANGED_SLICE | EMBER_CHANGED_SELECTION | EMBER_CHANGED_SEARCH;
  EMBER_VIEW_CLASS (klass)->setup = ember_timeline_view_setup;
  EMBER_VIEW_CLASS (klass)->update = ember_timeline_view_update;
}

static void
ember_timeline_view_init (EmberTimelineView *self)
{
}
