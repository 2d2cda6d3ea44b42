/* The widget and the layout of its tracks. */
#include "ui/views/timeline/tracks-private.h"

#include <glib/gi18n.h>
#include <time.h>

#include "ui/widgets/controls.h"
#include "ui/widgets/paint.h"

static constexpr double MIN_SPAN_NANOSECONDS = 1000;
static constexpr int RIGHT_MARGIN = 10;
static constexpr double PICK_DISTANCE = 2;
/* With space for this many tracks, those of pauses and requests do not scroll. */
static constexpr int MIN_TRACKS_FOR_FIXED_EVENTS = 6;

G_DEFINE_FINAL_TYPE (EmberTrackList, ember_track_list, GTK_TYPE_WIDGET)

static guint expanded_signal;

double
ember_track_list_get_plot_width (const EmberTrackList *self)
{
  return MAX (gtk_widget_get_width (GTK_WIDGET (self)) - EMBER_TRACK_LABEL_WIDTH - RIGHT_MARGIN, 1);
}

static double
get_scroll_offset (const EmberTrackList *self)
{
  return round (gtk_adjustment_get_value (self->scroll));
}

graphene_rect_t
ember_track_list_get_bounds (const EmberTrackList *self, guint position)
{
  const double width = ember_track_list_get_plot_width (self);
  const double offset = position >= self->n_fixed_tracks ? get_scroll_offset (self) : 0;

  if (position == 0)
    return ember_make_rect (EMBER_TRACK_LABEL_WIDTH, self->row_height, width, self->header_height - self->row_height);
  return ember_make_rect (EMBER_TRACK_LABEL_WIDTH, self->header_height + (position - 1.0) * self->track_height - offset,
                          width, self->track_height);
}

guint
ember_track_list_pick (const EmberTrackList *self, double y)
{
  double position = 1 + (y - self->header_height) / self->track_height;

  if (position >= self->n_fixed_tracks)
    position += get_scroll_offset (self) / self->track_height;
  return position >= 1 && position < self->track_indices->len ? (guint) position : 0;
}

double
ember_track_list_get_time (const EmberTrackList *self, double x)
{
  const double fraction = (x - EMBER_TRACK_LABEL_WIDTH) / ember_track_list_get_plot_width (self);

  return ember_viewport_get_value (&self->viewport, CLAMP (fraction, 0, 1));
}

double
ember_track_list_get_x (const EmberTrackList *self, double time)
{
  const double fraction = ember_viewport_get_fraction (&self->viewport, time);

  return EMBER_TRACK_LABEL_WIDTH + round (CLAMP (fraction, 0, 1) * ember_track_list_get_plot_width (self));
}

guint32
ember_track_list_pick_value (const EmberTrackList *self, const EmberPeakIndex *values, double x)
{
  return ember_peak_index_find (values, ember_track_list_get_time (self, x - PICK_DISTANCE),
                                ember_track_list_get_time (self, x + PICK_DISTANCE));
}

static void
queue_repaint (EmberTrackList *self)
{
  g_clear_pointer (&self->label_node, gsk_render_node_unref);
  g_clear_pointer (&self->plot_node, gsk_render_node_unref);
  gtk_widget_queue_draw (GTK_WIDGET (self));
}

static void
update_description (EmberTrackList *self)
{
  const EmberQuery *query = ember_session_get_query (self->session);
  g_autoptr (GString) text = g_string_new (nullptr);

  for (guint i = 0; i < query->n_steps; i++)
    if (ember_step_is_on_timeline (&query->steps[i]))
      {
        g_autofree char *step = ember_step_describe (&query->steps[i]);

        g_string_append_printf (text, "%s%s", text->len > 0 ? " · " : "", step);
      }
  if (text->len == 0)
    g_string_assign (text, _ ("All threads"));
  if (ember_viewport_is_zoomed (&self->viewport))
    {
      const double span = ember_viewport_get_span (&self->viewport);

      g_string_append_printf (g_string_append (text, " · "), _ ("Showing %s from %s"),
                              ember_format_amount (span, EMBER_UNIT_NANOSECONDS).text,
                              ember_format_time ((gint64) self->viewport.from, (gint64) span / 100).text);
    }
  gtk_accessible_update_property (GTK_ACCESSIBLE (self), GTK_ACCESSIBLE_PROPERTY_DESCRIPTION, text->str, -1);
}

bool
ember_track_list_is_expanded (const EmberTrackList *self, const EmberTrack *pool)
{
  return g_hash_table_contains (self->expanded_pools, GUINT_TO_POINTER (pool->row));
}

/* Virtual threads are many and brief, so only those that are selected or active in the viewport get a track. */
static void
list_members (EmberTrackList *self, guint32 pool_index)
{
  const EmberTrack *tracks = &g_array_index (self->data->tracks, EmberTrack, 0);
  const bool is_virtual =
      ember_symbols_get_thread (self->profile->symbols, tracks[pool_index].thread)->kind == EMBER_THREAD_KIND_VIRTUAL;

  self->depends_on_viewport |= is_virtual;
  for (guint32 index = pool_index + 1; index <= pool_index + tracks[pool_index].n_members; index++)
    if (!is_virtual || (tracks[index].start <= self->viewport.to && tracks[index].end >= self->viewport.from) ||
        (self->is_selected != nullptr && self->is_selected[index] && tracks[index].row == self->cursor_row))
      g_array_append_val (self->track_indices, index);
}

static void
list_displayed_tracks (EmberTrackList *self)
{
  self->depends_on_viewport = false;
  g_array_set_size (self->track_indices, 0);
  for (guint32 index = 0; self->data != nullptr && index < self->data->tracks->len; index++)
    {
      const EmberTrack *track = &g_array_index (self->data->tracks, EmberTrack, index);

      if (track->kind != EMBER_TRACK_SERIES || self->shows_series)
        g_array_append_val (self->track_indices, index);
      if (track->kind == EMBER_TRACK_POOL && ember_track_list_is_expanded (self, track))
        list_members (self, index);
      index += track->n_members;
    }
  gtk_widget_queue_allocate (GTK_WIDGET (self));
  queue_repaint (self);
}

void
ember_track_list_update_viewport (EmberTrackList *self)
{
  if (self->depends_on_viewport)
    list_displayed_tracks (self);
  update_description (self);
  g_clear_pointer (&self->plot_node, gsk_render_node_unref);
  gtk_widget_queue_draw (GTK_WIDGET (self));
}

void
ember_track_list_toggle_pool (EmberTrackList *self, const EmberTrack *pool)
{
  if (!g_hash_table_remove (self->expanded_pools, GUINT_TO_POINTER (pool->row)))
    g_hash_table_add (self->expanded_pools, GUINT_TO_POINTER (pool->row));
  list_displayed_tracks (self);
}

void
ember_track_list_scroll_to (EmberTrackList *self, guint position)
{
  const double top = ((double) position - self->n_fixed_tracks) * self->track_height;

  gtk_adjustment_clamp_page (self->scroll, top, top + self->track_height);
}

static void
ember_track_list_size_allocate (GtkWidget *widget, int width, int height, int baseline)
{
  EmberTrackList *self = EMBER_TRACK_LIST (widget);
  const bool was_compact = self->is_compact;
  const bool has_states =
      self->data != nullptr &&
      (self->data->states == nullptr || ember_thread_states_has_row (self->data->states, EMBER_ROW_ALL_THREADS));

  self->row_height = ember_measure_row (widget) - 1;
  self->track_height = has_states ? 8 * self->row_height / 5 : self->row_height;
  self->is_compact = height < 4 * self->row_height;
  self->header_height = self->is_compact ? MAX (height, self->row_height + 1) : 5 * self->row_height / 2;
  self->n_fixed_tracks = 1;
  while (self->data != nullptr && height >= self->header_height + MIN_TRACKS_FOR_FIXED_EVENTS * self->track_height &&
         self->n_fixed_tracks < self->track_indices->len &&
         ember_track_list_get_track (self, self->n_fixed_tracks)->kind <= EMBER_TRACK_REQUESTS)
    self->n_fixed_tracks++;

  const double page = MAX (height - self->header_height - (self->n_fixed_tracks - 1.0) * self->track_height, 1);
  const double content_height = ((double) self->track_indices->len - self->n_fixed_tracks) * self->track_height;

  gtk_adjustment_configure (self->scroll, gtk_adjustment_get_value (self->scroll), 0,
                            self->is_compact ? page : MAX (content_height, page), self->track_height, page, page);
  ember_allocate_scrollbar (self->scrollbar, width, height);
  g_clear_pointer (&self->label_node, gsk_render_node_unref);
  g_clear_pointer (&self->plot_node, gsk_render_node_unref);
  if (was_compact && !self->is_compact)
    g_signal_emit (self, expanded_signal, 0);
}

static gint64
get_thread_cpu_time (void)
{
  struct timespec time;

  clock_gettime (CLOCK_THREAD_CPUTIME_ID, &time);
  return time.tv_sec * G_GINT64_CONSTANT (1000000000) + time.tv_nsec;
}

/* The time includes the rendering of the window. tests/bench/timeline_zoom.py reads this message. */
static void
on_after_paint (EmberTrackList *self)
{
  if (self->frame_start_time > 0)
    g_debug ("timeline frame took %.2f ms of CPU time",
             (double) (get_thread_cpu_time () - self->frame_start_time) / 1e6);
  self->frame_start_time = 0;
}

static void
ember_track_list_realize (GtkWidget *widget)
{
  GTK_WIDGET_CLASS (ember_track_list_parent_class)->realize (widget);
  g_signal_connect_swapped (gtk_widget_get_frame_clock (widget), "after-paint", G_CALLBACK (on_after_paint), widget);
}

static void
ember_track_list_unrealize (GtkWidget *widget)
{
  g_signal_handlers_disconnect_by_data (gtk_widget_get_frame_clock (widget), widget);
  GTK_WIDGET_CLASS (ember_track_list_parent_class)->unrealize (widget);
}

static void
append_cached_node (EmberTrackList *self,
                    GtkSnapshot *snapshot,
                    GskRenderNode **node,
                    void (*paint) (EmberTrackList *self, GtkSnapshot *snapshot))
{
  if (*node == nullptr)
    {
      GtkSnapshot *node_snapshot = gtk_snapshot_new ();

      paint (self, node_snapshot);
      *node = gtk_snapshot_free_to_node (node_snapshot);
    }
  if (*node != nullptr)
    gtk_snapshot_append_node (snapshot, *node);
}

static void
ember_track_list_snapshot (GtkWidget *widget, GtkSnapshot *snapshot)
{
  EmberTrackList *self = EMBER_TRACK_LIST (widget);

  if (self->data == nullptr)
    return;
  if (self->plot_node == nullptr)
    self->frame_start_time = get_thread_cpu_time ();
  append_cached_node (self, snapshot, &self->label_node, ember_track_list_paint_labels);
  append_cached_node (self, snapshot, &self->plot_node, ember_track_list_paint_plots);
  ember_track_list_paint_time_range (self, snapshot);
  gtk_widget_snapshot_child (widget, self->scrollbar, snapshot);
}

static void
ember_track_list_dispose (GObject *object)
{
  EmberTrackList *self = EMBER_TRACK_LIST (object);

  g_clear_pointer (&self->scrollbar, gtk_widget_unparent);
  g_clear_pointer (&self->label_node, gsk_render_node_unref);
  g_clear_pointer (&self->plot_node, gsk_render_node_unref);
  g_clear_object (&self->session);

  G_OBJECT_CLASS (ember_track_list_parent_class)->dispose (object);
}

static void
ember_track_list_finalize (GObject *object)
{
  EmberTrackList *self = EMBER_TRACK_LIST (object);

  g_hash_table_unref (self->expanded_pools);
  g_hash_table_unref (self->thread_labels);
  g_array_unref (self->track_indices);
  g_free (self->is_selected);

  G_OBJECT_CLASS (ember_track_list_parent_class)->finalize (object);
}

static void
ember_track_list_class_init (EmberTrackListClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = ember_track_list_dispose;
  G_OBJECT_CLASS (klass)->finalize = ember_track_list_finalize;
  widget_class->realize = ember_track_list_realize;
  widget_class->unrealize = ember_track_list_unrealize;
  widget_class->size_allocate = ember_track_list_size_allocate;
  widget_class->snapshot = ember_track_list_snapshot;
  widget_class->query_tooltip = ember_track_list_query_tooltip;
  gtk_widget_class_set_css_name (widget_class, "emberchart");
  gtk_widget_class_set_accessible_role (widget_class, GTK_ACCESSIBLE_ROLE_IMG);
  expanded_signal = g_signal_new ("expanded", G_TYPE_FROM_CLASS (klass), G_SIGNAL_RUN_LAST, 0, nullptr, nullptr,
                                  nullptr, G_TYPE_NONE, 0);
}

static void
ember_track_list_init (EmberTrackList *self)
{
  self->row_height = self->track_height = 1;
  self->n_fixed_tracks = 1;
  self->shows_series = self->is_compact = true;
  self->expanded_pools = g_hash_table_new (nullptr, nullptr);
  self->thread_labels = g_hash_table_new_full (nullptr, nullptr, nullptr, (GDestroyNotify) g_strfreev);
  self->track_indices = g_array_new (false, false, sizeof (guint32));
  self->scrollbar = ember_add_scrollbar (GTK_WIDGET (self), &self->scroll);
  ember_track_list_add_controllers (self);
  g_signal_connect_object (self->scroll, "value-changed", G_CALLBACK (queue_repaint), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (adw_style_manager_get_default (), "notify::dark", G_CALLBACK (queue_repaint), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect (self, "notify::scale-factor", G_CALLBACK (queue_repaint), nullptr);
  g_object_set (self, "focusable", true, "has-tooltip", true, "overflow", GTK_OVERFLOW_HIDDEN, "height-request", 40,
                nullptr);
  gtk_accessible_update_property (GTK_ACCESSIBLE (self), GTK_ACCESSIBLE_PROPERTY_LABEL, _ ("Thread tracks"), -1);
}

EmberTrackList *
ember_track_list_new (EmberSession *session)
{
  EmberTrackList *self = g_object_new (EMBER_TYPE_TRACK_LIST, nullptr);
  const EmberProfile *profile = ember_session_get_profile (session);
  const double length = (double) (profile->end - profile->start);

  self->session = g_object_ref (session);
  self->profile = profile;
  self->viewport =
      (EmberViewport){ .to = length, .length = length, .min_span = MAX (MIN_SPAN_NANOSECONDS, length * 1e-12) };
  return self;
}

void
ember_track_list_set_data (EmberTrackList *self, const EmberTrackData *data)
{
  self->data = data;
  ember_track_list_update_selection (self);
  update_description (self);
  list_displayed_tracks (self);
}

void
ember_track_list_show_series (EmberTrackList *self, bool is_visible)
{
  self->shows_series = is_visible;
  list_displayed_tracks (self);
}

bool
ember_track_list_is_compact (EmberTrackList *self)
{
  return self->is_compact;
}

void
ember_track_list_toggle_zoom (EmberTrackList *self)
{
  const EmberStep *time = ember_track_list_get_time_step (self);
  const double previous_span = ember_viewport_get_span (&self->viewport), previous_from = self->viewport.from;

  if (time != nullptr)
    ember_viewport_set_range (&self->viewport, (double) time->from, MIN ((double) time->to, self->viewport.length));
  if (self->viewport.from == previous_from && ember_viewport_get_span (&self->viewport) == previous_span)
    ember_viewport_set_range (&self->viewport, 0, self->viewport.length);
  ember_track_list_update_viewport (self);
}
