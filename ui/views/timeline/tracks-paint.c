/* Paints what surrounds the plots of an EmberTrackList: the names, the axis and the time filter. */
#include "ui/views/timeline/tracks-private.h"

#include "model/store/names.h"
#include "model/store/short-names.h"
#include "model/store/thread-pools.h"
#include "ui/widgets/paint.h"

static constexpr double LABEL_MARGIN = 8;
static constexpr double MEMBER_INDENT = 8;
static constexpr double MIN_THUMB_WIDTH = 4;

void
ember_track_list_paint_each (EmberTrackList *self, GtkSnapshot *snapshot, EmberTrackPaintFunc func, gpointer user_data)
{
  const int height = gtk_widget_get_height (GTK_WIDGET (self));
  const double top = self->header_height + (self->n_fixed_tracks - 1.0) * self->track_height;
  const graphene_rect_t scrolled_area =
      ember_make_rect (0, top, gtk_widget_get_width (GTK_WIDGET (self)), MAX (height - top, 0));

  for (guint position = 0; position < MIN (self->n_fixed_tracks, self->track_indices->len); position++)
    func (self, snapshot, position, user_data);
  gtk_snapshot_push_clip (snapshot, &scrolled_area);
  for (guint position = self->n_fixed_tracks + (guint) (gtk_adjustment_get_value (self->scroll) / self->track_height);
       position < self->track_indices->len && ember_track_list_get_bounds (self, position).origin.y < (float) height;
       position++)
    func (self, snapshot, position, user_data);
  gtk_snapshot_pop (snapshot);
}

double
ember_track_list_get_opacity (const EmberTrackList *self, guint position)
{
  if (self->is_selected == nullptr || !ember_track_has_threads (ember_track_list_get_track (self, position)))
    return 1;
  return self->is_selected[ember_track_list_get_index (self, position)] ? 1 : 0.35;
}

/* ember_thread_list_labels() visits every thread, so it is not called for virtual ones, and its results are cached. */
static GStrv
list_labels (EmberTrackList *self, const EmberTrack *track)
{
  const EmberThread *thread =
      track->kind == EMBER_TRACK_THREAD ? ember_symbols_get_thread (self->profile->symbols, track->thread) : nullptr;

  if (thread != nullptr && thread->kind != EMBER_THREAD_KIND_VIRTUAL)
    {
      if (!g_hash_table_contains (self->thread_labels, GUINT_TO_POINTER (track->thread)))
        g_hash_table_insert (self->thread_labels, GUINT_TO_POINTER (track->thread),
                             ember_thread_list_labels (self->profile->symbols, thread));
      return g_strdupv (g_hash_table_lookup (self->thread_labels, GUINT_TO_POINTER (track->thread)));
    }

  g_autoptr (GStrvBuilder) labels = g_strv_builder_new ();
  g_autofree char *name = ember_track_list_dup_name (self, track);

  if (thread == nullptr || !g_str_equal (thread->name, EMBER_VIRTUAL_THREAD_NAME))
    g_strv_builder_add (labels, name);
  if (thread != nullptr)
    g_strv_builder_add (labels, ember_label_printf ("#%" G_GINT64_FORMAT, thread->tid).text);
  return g_strv_builder_end (labels);
}

static void
paint_label (EmberTrackList *self, GtkSnapshot *snapshot, guint position, gpointer layout)
{
  const EmberTrack *track = ember_track_list_get_track (self, position);
  const graphene_rect_t plot = ember_track_list_get_bounds (self, position);
  const GdkRGBA text_color = ember_get_text_color (GTK_WIDGET (self));
  const double y = (double) plot.origin.y, height = (double) plot.size.height;
  double opacity = ember_track_list_get_opacity (self, position);
  double left = LABEL_MARGIN, right = EMBER_TRACK_LABEL_WIDTH - LABEL_MARGIN;
  g_auto (GStrv) labels = list_labels (self, track);

  if (ember_track_has_threads (track))
    left = EMBER_TRACK_EXPANDER_WIDTH + (track->is_member ? MEMBER_INDENT : 0);
  else if (position > 0)
    opacity = 0.65;
  if (track->kind == EMBER_TRACK_POOL)
    {
      const GdkRGBA color = ember_dim_color (text_color, 0.55 * opacity);
      g_autoptr (PangoLayout) expander =
          gtk_widget_create_pango_layout (GTK_WIDGET (self), ember_track_list_is_expanded (self, track) ? "▾" : "▸");
      g_autoptr (PangoLayout) count =
          gtk_widget_create_pango_layout (GTK_WIDGET (self), ember_format_count (track->n_members).text);

      ember_paint_text (snapshot, expander, color, ember_make_rect (LABEL_MARGIN, y, left, height), 0);
      right -= ember_paint_text (snapshot, count, color, ember_make_rect (left, y, right - left, height), 1) + 4;
    }
  ember_paint_label (snapshot, layout, (const char *const *) labels, ember_dim_color (text_color, opacity),
                     ember_make_rect (left, y, right - left, height));
  if (!self->is_compact)
    ember_paint_rectangle (snapshot, ember_scale_alpha (text_color, 0.07), 0, y + height - 1,
                           gtk_widget_get_width (GTK_WIDGET (self)), 1);
}

void
ember_track_list_paint_labels (EmberTrackList *self, GtkSnapshot *snapshot)
{
  g_autoptr (PangoLayout) layout = gtk_widget_create_pango_layout (GTK_WIDGET (self), nullptr);

  ember_track_list_paint_each (self, snapshot, paint_label, layout);
}

/* A zoomed axis also shows its span, and a bar for its position in the capture. */
void
ember_track_list_paint_axis (EmberTrackList *self, GtkSnapshot *snapshot)
{
  GtkWidget *widget = GTK_WIDGET (self);
  const EmberViewport *viewport = &self->viewport;
  const double width = ember_track_list_get_plot_width (self), span = ember_viewport_get_span (viewport);

  ember_paint_axis (snapshot, widget, ember_make_rect (EMBER_TRACK_LABEL_WIDTH, 0, width, self->row_height - 2),
                    viewport->from, viewport->to, EMBER_UNIT_NANOSECONDS);
  if (!ember_viewport_is_zoomed (viewport))
    return;

  const EmberLabel label = ember_label_printf ("↔ %s", ember_format_amount (span, EMBER_UNIT_NANOSECONDS).text);
  g_autoptr (PangoLayout) layout = gtk_widget_create_pango_layout (widget, label.text);
  const double thumb_width = MAX (round (width * span / viewport->length), MIN_THUMB_WIDTH);
  const GdkRGBA color = ember_get_accent_color (widget);

  ember_paint_text (snapshot, layout, color,
                    ember_make_rect (LABEL_MARGIN, 0, EMBER_TRACK_LABEL_WIDTH - 2 * LABEL_MARGIN, self->row_height - 2),
                    0);
  ember_paint_rectangle (snapshot, color,
                         EMBER_TRACK_LABEL_WIDTH +
                             MIN (round (width * viewport->from / viewport->length), width - thumb_width),
                         0, thumb_width, 2);
}

/* Dims the tracks outside the time filter, or outside the range that is being dragged. */
void
ember_track_list_paint_time_range (EmberTrackList *self, GtkSnapshot *snapshot)
{
  const EmberStep *time = ember_track_list_get_time_step (self);
  const double right = EMBER_TRACK_LABEL_WIDTH + ember_track_list_get_plot_width (self),
               height = gtk_widget_get_height (GTK_WIDGET (self));
  const GdkRGBA overlay_color =
      ember_is_dark () ? (GdkRGBA){ 0.12f, 0.12f, 0.12f, 0.65f } : (GdkRGBA){ 1, 1, 1, 0.65f };
  double from, to;

  if (self->drag == EMBER_TRACK_DRAG_RANGE)
    {
      from = ember_track_list_get_time (self, MIN ((double) self->drag_start.x, self->drag_x));
      to = ember_track_list_get_time (self, MAX ((double) self->drag_start.x, self->drag_x));
    }
  else if (time != nullptr)
    {
      from = (double) time->from;
      to = (double) time->to;
    }
  else
    return;

  const double from_x = ember_track_list_get_x (self, from), to_x = ember_track_list_get_x (self, to);

  ember_paint_rectangle (snapshot, overlay_color, EMBER_TRACK_LABEL_WIDTH, self->row_height,
                         from_x - EMBER_TRACK_LABEL_WIDTH, height);
  ember_paint_rectangle (snapshot, overlay_color, to_x, self->row_height, right - to_x, height);
  if (from >= self->viewport.from && from <= self->viewport.to)
    ember_paint_rectangle (snapshot, ember_get_text_color (GTK_WIDGET (self)), from_x, 0, 1, height);
  if (to >= self->viewport.from && to <= self->viewport.to)
    ember_paint_rectangle (snapshot, ember_get_text_color (GTK_WIDGET (self)), to_x, 0, 1, height);
}
