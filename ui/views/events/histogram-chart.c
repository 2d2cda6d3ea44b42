#include "ui/views/events/histogram-chart.h"

#include <glib/gi18n.h>

#include "model/events/field-values.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/menus.h"
#include "ui/widgets/paint.h"

static constexpr int BAR_HEIGHT = 30;
static constexpr int MARGIN = 6;
static constexpr int MIN_LABEL_WIDTH = 70;
static constexpr int LAST_BUCKET = EMBER_HISTOGRAM_BUCKETS - 1;

struct _EmberHistogramChart
{
  GtkWidget parent_instance;

  EmberHistogram histogram;
  /* The ends of the selection, in the order in which the user made them. */
  int anchor;
  int cursor;
};

static guint range_selected_signal;

G_DEFINE_FINAL_TYPE (EmberHistogramChart, ember_histogram_chart, GTK_TYPE_WIDGET)

static double
get_bucket_width (EmberHistogramChart *self)
{
  return MAX (gtk_widget_get_width (GTK_WIDGET (self)) - 2 * MARGIN, 1) / (double) EMBER_HISTOGRAM_BUCKETS;
}

static int
get_bucket_at (EmberHistogramChart *self, double x)
{
  return (int) CLAMP ((x - MARGIN) / get_bucket_width (self), 0, LAST_BUCKET);
}

static bool
has_selection (const EmberHistogramChart *self)
{
  return abs (self->anchor - self->cursor) < LAST_BUCKET;
}

static void
emit_selection (EmberHistogramChart *self)
{
  const EmberValueRange range = ember_histogram_get_range (&self->histogram, (guint) MIN (self->anchor, self->cursor),
                                                           (guint) MAX (self->anchor, self->cursor));

  gtk_widget_queue_draw (GTK_WIDGET (self));
  g_signal_emit (self, range_selected_signal, 0, &range);
}

static void
paint_labels (EmberHistogramChart *self, GtkSnapshot *snapshot)
{
  GtkWidget *widget = GTK_WIDGET (self);
  g_autoptr (PangoLayout) layout = gtk_widget_create_pango_layout (widget, nullptr);
  const GdkRGBA color = ember_dim_color (ember_get_text_color (widget), 0.6);
  const double width = get_bucket_width (self);
  const guint step = (guint) ceil (MIN_LABEL_WIDTH / width);

  for (guint i = 0; i + step <= EMBER_HISTOGRAM_BUCKETS; i += step)
    {
      pango_layout_set_text (layout, ember_field_format_amount (self->histogram.field, self->histogram.edges[i]).text,
                             -1);
      ember_paint_rectangle (snapshot, color, round (MARGIN + i * width), BAR_HEIGHT + 3, 1, 4);
      ember_paint_text (snapshot, layout, color,
                        ember_make_rect (MARGIN + i * width + 3, BAR_HEIGHT + 3, step * width - 4,
                                         gtk_widget_get_height (widget) - BAR_HEIGHT - 3),
                        0);
    }
}

/* Heights grow with the square root of the count, so that the few slow events remain visible. */
static void
ember_histogram_chart_snapshot (GtkWidget *widget, GtkSnapshot *snapshot)
{
  EmberHistogramChart *self = EMBER_HISTOGRAM_CHART (widget);
  const GdkRGBA accent = ember_get_accent_color (widget),
                dimmed = ember_scale_alpha (ember_get_text_color (widget), 0.25);
  const double width = get_bucket_width (self);
  const int first = MIN (self->anchor, self->cursor), last = MAX (self->anchor, self->cursor);
  guint32 max_count = 1;

  if (self->histogram.field == nullptr)
    return;
  for (int i = 0; i <= LAST_BUCKET; i++)
    max_count = MAX (max_count, self->histogram.counts[i]);
  if (has_selection (self))
    ember_paint_rectangle (snapshot, ember_scale_alpha (accent, 0.14), MARGIN + first * width, 0,
                           (last - first + 1) * width, BAR_HEIGHT + 3);
  for (int i = 0; i <= LAST_BUCKET; i++)
    {
      const double height = ceil (2 + (BAR_HEIGHT - 2) * sqrt ((double) self->histogram.counts[i] / max_count));
      const double left = round (MARGIN + i * width);

      if (self->histogram.counts[i] > 0)
        ember_paint_rectangle (snapshot, i >= first && i <= last ? accent : dimmed, left, BAR_HEIGHT + 3 - height,
                               MAX (round (MARGIN + (i + 1) * width) - left - 1, 1), height);
    }
  ember_paint_rectangle (snapshot, dimmed, MARGIN, BAR_HEIGHT + 3, width * EMBER_HISTOGRAM_BUCKETS, 1);
  paint_labels (self, snapshot);
}

static void
ember_histogram_chart_measure (GtkWidget *widget,
                               GtkOrientation orientation,
                               int for_size,
                               int *minimum,
                               int *natural,
                               int *minimum_baseline,
                               int *natural_baseline)
{
  *minimum = *natural = orientation == GTK_ORIENTATION_VERTICAL ? BAR_HEIGHT + ember_measure_row (widget) : 0;
}

static gboolean
ember_histogram_chart_query_tooltip (GtkWidget *widget, int x, int y, gboolean keyboard, GtkTooltip *tooltip)
{
  EmberHistogramChart *self = EMBER_HISTOGRAM_CHART (widget);
  const guint bucket = (guint) get_bucket_at (self, x);

  if (self->histogram.field == nullptr || !ember_may_show_tooltip (widget))
    return false;

  g_autofree char *range =
      ember_value_range_describe (ember_histogram_get_range (&self->histogram, bucket, bucket), self->histogram.field);
  g_autofree char *text =
      g_strdup_printf (_ ("%s: %s\nDrag to select a range"), range,
                       ember_format_amount (self->histogram.counts[bucket], EMBER_UNIT_EVENTS).text);

  gtk_tooltip_set_text (tooltip, text);
  return true;
}

static void
on_drag_updated (EmberHistogramChart *self, double dx, double dy, GtkGestureDrag *gesture)
{
  double x;

  gtk_gesture_drag_get_start_point (gesture, &x, nullptr);
  self->anchor = get_bucket_at (self, x);
  self->cursor = get_bucket_at (self, x + dx);
  gtk_widget_queue_draw (GTK_WIDGET (self));
}

static void
on_drag_ended (EmberHistogramChart *self, double dx, double dy, GtkGestureDrag *gesture)
{
  gtk_widget_grab_focus (GTK_WIDGET (self));
  on_drag_updated (self, dx, dy, gesture);
  emit_selection (self);
}

static gboolean
on_key_pressed (EmberHistogramChart *self, guint key, guint code, GdkModifierType state)
{
  const int step = (key == GDK_KEY_Right) - (key == GDK_KEY_Left);

  if (key == GDK_KEY_Escape && has_selection (self))
    {
      self->anchor = 0;
      self->cursor = LAST_BUCKET;
    }
  else if (step == 0 || state & (GDK_ALT_MASK | GDK_CONTROL_MASK))
    return false;
  else if (!has_selection (self))
    self->anchor = self->cursor = step > 0 ? 0 : LAST_BUCKET;
  else
    {
      self->cursor = CLAMP (self->cursor + step, 0, LAST_BUCKET);
      if (!(state & GDK_SHIFT_MASK))
        self->anchor = self->cursor;
    }
  emit_selection (self);
  return true;
}

static void
ember_histogram_chart_class_init (EmberHistogramChartClass *klass)
{
  GTK_WIDGET_CLASS (klass)->snapshot = ember_histogram_chart_snapshot;
  GTK_WIDGET_CLASS (klass)->measure = ember_histogram_chart_measure;
  GTK_WIDGET_CLASS (klass)->query_tooltip = ember_histogram_chart_query_tooltip;
  gtk_widget_class_set_css_name (GTK_WIDGET_CLASS (klass), "emberhistogram");
  gtk_widget_class_set_accessible_role (GTK_WIDGET_CLASS (klass), GTK_ACCESSIBLE_ROLE_IMG);
  range_selected_signal = g_signal_new ("range-selected", EMBER_TYPE_HISTOGRAM_CHART, G_SIGNAL_RUN_LAST, 0, nullptr,
                                        nullptr, nullptr, G_TYPE_NONE, 1, G_TYPE_POINTER);
}

static void
ember_histogram_chart_init (EmberHistogramChart *self)
{
  GtkWidget *widget = GTK_WIDGET (self);
  gpointer drag = ember_add_controller (widget, gtk_gesture_drag_new (), "drag-update", G_CALLBACK (on_drag_updated));

  g_signal_connect_swapped (drag, "drag-end", G_CALLBACK (on_drag_ended), self);
  ember_add_controller (widget, gtk_event_controller_key_new (), "key-pressed", G_CALLBACK (on_key_pressed));
  g_object_set (self, "focusable", true, "has-tooltip", true, "visible", false, nullptr);
  gtk_accessible_update_property (GTK_ACCESSIBLE (self), GTK_ACCESSIBLE_PROPERTY_LABEL, _ ("Histogram"), -1);
}

void
ember_histogram_chart_set (EmberHistogramChart *self, const EmberHistogram *histogram, EmberValueRange selection)
{
  int first = 0, last = LAST_BUCKET, n_used_buckets = 0;

  for (int i = 0; i <= LAST_BUCKET; i++)
    n_used_buckets += histogram->counts[i] > 0;
  while (first < LAST_BUCKET && histogram->edges[first + 1] <= selection.from)
    first++;
  while (last > first && histogram->edges[last] >= selection.to)
    last--;

  const bool is_reversed = self->cursor < self->anchor;

  self->histogram = *histogram;
  self->anchor = is_reversed ? last : first;
  self->cursor = is_reversed ? first : last;
  gtk_widget_set_visible (GTK_WIDGET (self), n_used_buckets > 1);
  gtk_widget_queue_draw (GTK_WIDGET (self));
}
