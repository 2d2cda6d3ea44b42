/* Paints the plots of an EmberTrackList. Each has a column of stacked values for each device pixel. */
#include "ui/views/timeline/tracks-private.h"

#include "ui/views/timeline/stacked-columns.h"
#include "ui/views/timeline/state-colors.h"

/* With fewer samples in a bar, its height is mostly noise. */
static constexpr double SAMPLES_PER_BAR = 12;
static constexpr double MAX_BAR_WIDTH = 10;
static constexpr double TICK_WIDTH = 2;
static constexpr float REQUEST_LINE_HEIGHT = 2;
static constexpr double MIN_SHADED_PAUSE_WIDTH = 3;
static constexpr double MIN_LABELED_WIDTH = 70;
static constexpr guint MAX_STATE_LABELS = 48;

typedef struct
{
  const EmberTrackData *data;
  GtkWidget *widget;
  double from;
  double column_duration;
  guint n_columns;
  double bar_duration;
  float *bars;                              /* scratch space for n_columns + 2 values */
  float *layers;                            /* n_columns values for each layer of a plot, from the bottom up */
  float cost_peaks[EMBER_TRACK_THREAD + 1]; /* by kind of track */
  PangoLayout *layout;
  guint n_state_labels;
} PlotContext;

static float *
get_layer (const PlotContext *self, guint layer)
{
  return self->layers + (gsize) layer * self->n_columns;
}

/* Returns the greatest sum of a column of the first `n_layers` layers. */
static float
find_peak (const PlotContext *self, guint n_layers)
{
  float peak = 0;

  for (guint x = 0; x < self->n_columns; x++)
    {
      float sum = 0;

      for (guint layer = 0; layer < n_layers; layer++)
        sum += get_layer (self, layer)[x];
      peak = MAX (peak, sum);
    }
  return peak;
}

static void
paint_layers (const PlotContext *self,
              GtkSnapshot *snapshot,
              graphene_rect_t box,
              const GdkRGBA *colors,
              guint n_layers,
              float peak)
{
  ember_paint_stacked_columns (snapshot, self->widget, box,
                               &(EmberColumnStack){ self->layers, colors, n_layers, peak });
}

/* Returns the width in pixels of a bar of cost. Where few samples are visible, each is a tick. */
static double
choose_bar_width (const EmberTrackList *self)
{
  const EmberSlice *slice = self->data->slice;

  if (slice->metric->spec.is_wait)
    return 1;

  const double visible_weight =
      ember_curve_set_sum (self->data->costs, EMBER_ROW_ALL_THREADS, self->viewport.from, self->viewport.to);
  const double samples_per_pixel = visible_weight * ember_compute_share (slice->total.count, slice->total.weight) /
                                   ember_track_list_get_plot_width (self);

  if (samples_per_pixel * MAX_BAR_WIDTH < 1)
    return TICK_WIDTH;
  return MIN (ceil (SAMPLES_PER_BAR / samples_per_pixel), MAX_BAR_WIDTH);
}

/* Bars start at multiples of their duration, so that panning does not change their heights. */
static void
fill_cost_layer (const PlotContext *self, guint layer, const EmberCurveSet *costs, guint32 row)
{
  const double first_time = floor (self->from / self->bar_duration) * self->bar_duration;
  const double offset = (self->from - first_time) / self->bar_duration,
               step = self->column_duration / self->bar_duration;
  float *values = get_layer (self, layer);

  ember_curve_set_fill_bins (costs, row, first_time, self->bar_duration, (guint) (step * self->n_columns) + 2,
                             self->bars);
  for (guint x = 0; x < self->n_columns; x++)
    values[x] = self->bars[(int) (offset + (x + 0.5) * step)];
}

static bool
has_visible_values (const PlotContext *self, const EmberCurveSet *curves, guint32 row)
{
  return ember_curve_set_sum (curves, row, self->from, self->from + self->n_columns * self->column_duration) > 0;
}

/* All visible threads share one scale, and all visible pools another. */
static void
measure_costs (EmberTrackList *list, GtkSnapshot *snapshot, guint position, gpointer user_data)
{
  PlotContext *self = user_data;
  const EmberTrack *track = ember_track_list_get_track (list, position);

  if ((position > 0 && !ember_track_has_threads (track)) || !has_visible_values (self, self->data->costs, track->row))
    return;
  fill_cost_layer (self, 0, self->data->costs, track->row);
  self->cost_peaks[track->kind] = fmaxf (self->cost_peaks[track->kind], find_peak (self, 1));
}

static void
paint_costs (
    const PlotContext *self, GtkSnapshot *snapshot, const EmberTrack *track, graphene_rect_t box, double opacity)
{
  const GdkRGBA colors[] = {
    ember_scale_alpha (self->data->is_search ? ember_get_match_color () : ember_get_accent_color (self->widget),
                       opacity),
    ember_scale_alpha (ember_get_heat_color (), 0.55 * opacity),
  };

  if (!has_visible_values (self, self->data->costs, track->row))
    return;
  fill_cost_layer (self, 0, self->data->highlighted_costs, track->row);
  fill_cost_layer (self, 1, self->data->costs, track->row);
  for (guint x = 0; x < self->n_columns; x++)
    get_layer (self, 1)[x] -= get_layer (self, 0)[x];
  paint_layers (self, snapshot, box, colors, G_N_ELEMENTS (colors), self->cost_peaks[track->kind]);
}

/* The height of a pool's plot stands for the most threads that have a known state at one visible time. */
static void
paint_states (
    const PlotContext *self, GtkSnapshot *snapshot, const EmberTrack *track, graphene_rect_t box, double opacity)
{
  GdkRGBA colors[EMBER_N_THREAD_STATES];
  guint n_layers = 0;

  for (guint state = 0; state < EMBER_N_THREAD_STATES; state++)
    {
      const EmberCurveSet *durations = self->data->states->durations[state];

      if (!has_visible_values (self, durations, track->row))
        continue;
      ember_curve_set_fill_bins (durations, track->row, self->from, self->column_duration, self->n_columns,
                                 get_layer (self, n_layers));
      colors[n_layers++] = ember_scale_alpha (ember_get_state_color ((EmberThreadState) state), opacity);
    }
  if (n_layers > 0)
    paint_layers (
        self, snapshot, box, colors, n_layers,
        fmaxf ((float) self->column_duration, track->kind == EMBER_TRACK_POOL ? find_peak (self, n_layers) : 0));
}

/* Names the waits that are wide enough. Each of those contains one of the probed points. */
static void
paint_state_labels (EmberTrackList *list,
                    PlotContext *self,
                    GtkSnapshot *snapshot,
                    const EmberTrack *track,
                    graphene_rect_t box,
                    double opacity)
{
  const EmberStateSpan *previous_span = nullptr;

  for (guint i = 0; i * MIN_LABELED_WIDTH < (double) box.size.width && self->n_state_labels < MAX_STATE_LABELS; i++)
    {
      const double time = ember_track_list_get_time (list, (double) box.origin.x + (i + 0.5) * MIN_LABELED_WIDTH);
      const EmberStateSpan *span = ember_thread_states_find (self->data->states, track->thread, time);

      if (span == nullptr || span == previous_span)
        continue;
      previous_span = span;

      const double left = ember_track_list_get_x (list, (double) span->start),
                   width = ember_track_list_get_x (list, (double) span->end) - left;

      if (width < MIN_LABELED_WIDTH)
        continue;

      g_autofree char *description = ember_state_event_describe (span->event, list->profile->symbols);
      const char *const labels[] = { description, ember_thread_state_get_label (span->event->state), nullptr };
      const GdkRGBA color = ember_get_text_color (self->widget);

      if ((double) span->start > self->from)
        ember_paint_rectangle (snapshot, ember_scale_alpha (color, 0.25 * opacity), left, (double) box.origin.y, 1,
                               (double) box.size.height);
      ember_paint_label (snapshot, self->layout, labels, ember_scale_alpha (color, opacity),
                         ember_make_rect (left + 4, (double) box.origin.y, width - 8, (double) box.size.height));
      self->n_state_labels++;
    }
}

/* From the top: the cost, the states and, for a thread, a line under its requests. */
static void
paint_thread_track (EmberTrackList *list, PlotContext *self, GtkSnapshot *snapshot, guint position, graphene_rect_t box)
{
  const EmberTrack *track = ember_track_list_get_track (list, position);
  const double opacity = ember_track_list_get_opacity (list, position);
  const EmberRequestTrack *requests = self->data->requests;
  graphene_rect_t state_box = box, request_box = box;

  if (ember_thread_states_has_row (self->data->states, EMBER_ROW_ALL_THREADS))
    {
      state_box.size.height = roundf (box.size.height * 0.55f);
      box.size.height -= state_box.size.height + 1;
      state_box.origin.y += box.size.height + 1;
      paint_states (self, snapshot, track, state_box, opacity);
      if (track->kind == EMBER_TRACK_THREAD)
        paint_state_labels (list, self, snapshot, track, state_box, opacity);
    }
  paint_costs (self, snapshot, track, box, opacity);
  if (track->kind == EMBER_TRACK_THREAD && requests != nullptr &&
      has_visible_values (self, requests->durations, track->row))
    {
      const GdkRGBA color = ember_scale_alpha (ember_get_request_color (), opacity);

      request_box.origin.y += request_box.size.height - 1;
      request_box.size.height = REQUEST_LINE_HEIGHT;
      ember_curve_set_fill_bins (requests->durations, track->row, self->from, self->column_duration, self->n_columns,
                                 self->layers);
      paint_layers (self, snapshot, request_box, &color, 1, (float) self->column_duration);
    }
}

/* `peak` is 0 to scale the plot to the visible values. */
static void
paint_peaks (const PlotContext *self,
             GtkSnapshot *snapshot,
             const EmberPeakIndex *values,
             graphene_rect_t box,
             GdkRGBA color,
             float peak)
{
  ember_peak_index_fill_bins (values, self->from, self->column_duration, self->n_columns, self->layers);
  paint_layers (self, snapshot, box, &color, 1, peak > 0 ? peak : find_peak (self, 1));
}

static void
paint_track (EmberTrackList *list, GtkSnapshot *snapshot, guint position, gpointer user_data)
{
  PlotContext *self = user_data;
  const EmberTrack *track = ember_track_list_get_track (list, position);
  graphene_rect_t box = ember_track_list_get_bounds (list, position);

  graphene_rect_inset (&box, 0, 2);
  switch (track->kind)
    {
    case EMBER_TRACK_ALL_THREADS:
      paint_costs (self, snapshot, track, box, 1);
      break;
    case EMBER_TRACK_PAUSES:
      paint_peaks (self, snapshot, self->data->map->pauses, box, ember_get_pause_color (), 0);
      break;
    case EMBER_TRACK_REQUESTS:
      paint_peaks (self, snapshot, self->data->requests->latencies, box, ember_get_request_color (), 0);
      break;
    case EMBER_TRACK_SERIES:
      paint_peaks (self, snapshot, g_ptr_array_index (self->data->map->series, track->row), box,
                   ember_scale_alpha (ember_get_text_color (self->widget), 0.22),
                   ((const EmberSeries *) g_ptr_array_index (list->profile->series, track->row))->unit ==
                           EMBER_UNIT_FRACTION
                       ? 1
                       : 0);
      break;
    case EMBER_TRACK_POOL:
    case EMBER_TRACK_THREAD:
      paint_thread_track (list, self, snapshot, position, box);
      break;
    }
}

/* Marks each pause under the axis, and shades the tracks during those that are wide enough. */
static void
paint_pause_marks (EmberTrackList *list, const PlotContext *self, GtkSnapshot *snapshot)
{
  const double width = ember_track_list_get_plot_width (list),
               pixel_duration = ember_viewport_get_span (&list->viewport) / width;
  const EmberPeakIndex *pauses = self->data->map->pauses;
  guint32 previous_index = EMBER_NONE;

  paint_peaks (self, snapshot, pauses, ember_make_rect (EMBER_TRACK_LABEL_WIDTH, list->row_height - 3, width, 4),
               ember_get_pause_color (), 1);
  for (guint i = 0; i * MIN_SHADED_PAUSE_WIDTH < width; i++)
    {
      const double time = self->from + i * MIN_SHADED_PAUSE_WIDTH * pixel_duration;
      const guint32 index = ember_peak_index_find (pauses, time, time + pixel_duration);

      if (index == EMBER_NONE || index == previous_index ||
          ember_peak_index_get (pauses, index)->value < MIN_SHADED_PAUSE_WIDTH * pixel_duration)
        continue;
      previous_index = index;

      const double left = ember_track_list_get_x (list, (double) ember_peak_index_get (pauses, index)->start);
      const double right = ember_track_list_get_x (list, (double) ember_peak_index_get (pauses, index)->end);

      ember_paint_rectangle (snapshot, ember_scale_alpha (ember_get_pause_color (), 0.12), left, list->row_height,
                             right - left, gtk_widget_get_height (self->widget));
    }
}

void
ember_track_list_paint_plots (EmberTrackList *self, GtkSnapshot *snapshot)
{
  GtkWidget *widget = GTK_WIDGET (self);
  const double width = ember_track_list_get_plot_width (self), span = ember_viewport_get_span (&self->viewport);
  const guint n_columns = (guint) width * (guint) gtk_widget_get_scale_factor (widget);
  g_autofree float *bars = g_new (float, (gsize) n_columns + 2);
  g_autofree float *layers = g_new (float, (gsize) n_columns *EMBER_N_THREAD_STATES);
  g_autoptr (PangoLayout) layout = gtk_widget_create_pango_layout (widget, nullptr);
  g_autoptr (PangoAttrList) attributes = pango_attr_list_new ();
  PlotContext context = { .data = self->data,
                          .widget = widget,
                          .from = self->viewport.from,
                          .column_duration = span / n_columns,
                          .n_columns = n_columns,
                          .bar_duration = choose_bar_width (self) * span / width,
                          .bars = bars,
                          .layers = layers,
                          .layout = layout };

  pango_attr_list_insert (attributes, pango_attr_scale_new (PANGO_SCALE_SMALL));
  pango_layout_set_attributes (layout, attributes);
  ember_track_list_paint_axis (self, snapshot);
  ember_track_list_paint_each (self, snapshot, measure_costs, &context);
  ember_track_list_paint_each (self, snapshot, paint_track, &context);
  if (self->profile->markers->len > 0)
    paint_pause_marks (self, &context, snapshot);
}
