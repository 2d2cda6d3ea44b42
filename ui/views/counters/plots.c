#include "ui/views/counters/plots.h"

#include <glib/gi18n.h>

#include "ui/views/counters/curve.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/time-keys.h"

static constexpr int MARGIN = 10;
static constexpr int MIN_PLOT_HEIGHT = 64;
static constexpr int MAX_PLOT_HEIGHT = 180;
static constexpr int MIN_DRAG_DISTANCE = 4;

struct _EmberPlots
{
  GtkWidget parent_instance;

  EmberSession *session; /* borrowed */
  GtkWidget *scrollbar;
  GtkAdjustment *adjustment;
  const EmberCounterSummary *summary;
  GArray *statistic_indices; /* the indices of the statistics that have steps */
  GskRenderNode *curves;     /* kept while only the pointer moves */
  guint selected;
  double pointer_x;  /* NAN while it is outside */
  double drag_start; /* NAN unless there is a drag */
};

G_DEFINE_FINAL_TYPE (EmberPlots, ember_plots, GTK_TYPE_WIDGET)

enum
{
  PICKED,
  N_SIGNALS
};

static guint signals[N_SIGNALS];

static void
invalidate_curves (EmberPlots *self)
{
  g_clear_pointer (&self->curves, gsk_render_node_unref);
  gtk_widget_queue_draw (GTK_WIDGET (self));
}

/* Returns the bounds of the plots, without the axis below them. */
static graphene_rect_t
get_plot_area (EmberPlots *self)
{
  GtkWidget *widget = GTK_WIDGET (self);

  return ember_make_rect (MARGIN, 0, MAX (gtk_widget_get_width (widget) - 3 * MARGIN, 1),
                          MAX (gtk_widget_get_height (widget) - ember_measure_row (widget), 1));
}

static double
get_plot_height (EmberPlots *self)
{
  return CLAMP (floor ((double) get_plot_area (self).size.height / MAX (self->statistic_indices->len, 1)),
                MIN_PLOT_HEIGHT, MAX_PLOT_HEIGHT);
}

static guint
find_plot (EmberPlots *self, double y)
{
  return (guint) MAX ((y + gtk_adjustment_get_value (self->adjustment)) / get_plot_height (self), 0);
}

static graphene_rect_t
get_plot_box (EmberPlots *self, guint plot)
{
  return ember_make_rect (MARGIN, plot * get_plot_height (self) - gtk_adjustment_get_value (self->adjustment),
                          (double) get_plot_area (self).size.width, get_plot_height (self));
}

static const EmberStatistic *
get_statistic (EmberPlots *self, guint plot)
{
  return &g_array_index (self->summary->statistics, EmberStatistic,
                         g_array_index (self->statistic_indices, guint, plot));
}

static gint64
get_time (EmberPlots *self, double x)
{
  return (gint64) (CLAMP ((x - MARGIN) / (double) get_plot_area (self).size.width, 0, 1) *
                   (double) self->summary->length);
}

static double
get_peak (const EmberStatistic *statistic)
{
  return fmax (statistic->sides[0].peak, statistic->sides[1].peak);
}

static void
paint_curves (EmberPlots *self, GtkSnapshot *snapshot, guint plot)
{
  const EmberStatistic *statistic = get_statistic (self, plot);
  const GdkRGBA text_color = ember_get_text_color (GTK_WIDGET (self));
  const float heading_height = (float) ember_measure_row (GTK_WIDGET (self));
  const graphene_rect_t box = get_plot_box (self, plot);
  const EmberPlotScale scale = { GRAPHENE_RECT_INIT (box.origin.x, box.origin.y + heading_height + 2, box.size.width,
                                                     box.size.height - heading_height - 6),
                                 self->summary->length, get_peak (statistic) > 0 ? get_peak (statistic) : 1 };
  cairo_t *cr;

  if (g_array_index (self->statistic_indices, guint, plot) == self->selected)
    ember_paint_rectangle (snapshot, ember_scale_alpha (ember_get_accent_color (GTK_WIDGET (self)), 0.1), 0,
                           (double) box.origin.y, gtk_widget_get_width (GTK_WIDGET (self)), (double) box.size.height);
  ember_paint_rectangle (snapshot, ember_scale_alpha (text_color, 0.2), MARGIN,
                         (double) (scale.box.origin.y + scale.box.size.height), (double) box.size.width, 1);

  cr = gtk_snapshot_append_cairo (snapshot, &box);
  ember_curve_paint (cr, &scale, statistic->sides[0].steps, ember_get_accent_color (GTK_WIDGET (self)), false);
  ember_curve_paint (cr, &scale, statistic->sides[1].steps, ember_scale_alpha (text_color, 0.7), true);
  cairo_destroy (cr);
}

static EmberLabel
format_value_at_pointer (EmberPlots *self, const EmberStatistic *statistic, guint side)
{
  const double value = ember_curve_get_value (statistic->sides[side].steps, get_time (self, self->pointer_x));

  return isnan (value) ? ember_label_printf ("%s", _ ("no value")) : ember_statistic_format_step (statistic, value);
}

static void
paint_heading (EmberPlots *self, GtkSnapshot *snapshot, PangoLayout *layout, guint plot)
{
  const EmberStatistic *statistic = get_statistic (self, plot);
  const GdkRGBA text_color = ember_get_text_color (GTK_WIDGET (self));
  graphene_rect_t box = get_plot_box (self, plot);
  g_autofree char *value_text = nullptr;

  if (isnan (self->pointer_x))
    value_text = g_strdup_printf (self->summary->compares ? _ ("before is dashed · 0 to %s") : _ ("0 to %s"),
                                  ember_statistic_format_step (statistic, get_peak (statistic)).text);
  else if (self->summary->compares)
    value_text = g_strdup_printf (_ ("%s → %s"), format_value_at_pointer (self, statistic, 1).text,
                                  format_value_at_pointer (self, statistic, 0).text);
  else
    value_text = g_strdup (format_value_at_pointer (self, statistic, 0).text);

  box.size.height = (float) ember_measure_row (GTK_WIDGET (self));
  pango_layout_set_text (layout, value_text, -1);
  box.size.width -= (float) ember_paint_text (
                        snapshot, layout, ember_dim_color (text_color, isnan (self->pointer_x) ? 0.65 : 1), box, 1) +
                    MARGIN;
  pango_layout_set_text (layout, statistic->name, -1);
  ember_paint_text (snapshot, layout, text_color, box, 0);
}

static void
ember_plots_snapshot (GtkWidget *widget, GtkSnapshot *snapshot)
{
  EmberPlots *self = EMBER_PLOTS (widget);
  const graphene_rect_t area = get_plot_area (self);
  const double height = (double) area.size.height;
  const guint first = find_plot (self, 0), end = MIN (find_plot (self, height) + 1, self->statistic_indices->len);
  g_autoptr (PangoLayout) layout = gtk_widget_create_pango_layout (widget, nullptr);

  if (first >= end)
    return;

  if (self->curves == nullptr)
    {
      GtkSnapshot *curves = gtk_snapshot_new ();

      for (guint plot = first; plot < end; plot++)
        paint_curves (self, curves, plot);
      self->curves = gtk_snapshot_free_to_node (curves);
    }

  gtk_snapshot_push_clip (snapshot,
                          &GRAPHENE_RECT_INIT (0, 0, (float) gtk_widget_get_width (widget), area.size.height));
  gtk_snapshot_append_node (snapshot, self->curves);
  if (!isnan (self->pointer_x))
    ember_paint_rectangle (snapshot, ember_scale_alpha (ember_get_text_color (widget), 0.35), round (self->pointer_x),
                           0, 1, height);
  if (!isnan (self->pointer_x) && !isnan (self->drag_start))
    ember_paint_rectangle (snapshot, ember_scale_alpha (ember_get_accent_color (widget), 0.2),
                           MIN (self->pointer_x, self->drag_start), 0, fabs (self->pointer_x - self->drag_start),
                           height);
  for (guint plot = first; plot < end; plot++)
    paint_heading (self, snapshot, layout, plot);
  gtk_snapshot_pop (snapshot);

  ember_paint_axis (snapshot, widget,
                    ember_make_rect (MARGIN, MIN (height, self->statistic_indices->len * get_plot_height (self)),
                                     (double) area.size.width, ember_measure_row (widget)),
                    (double) self->summary->origin, (double) (self->summary->origin + self->summary->length),
                    EMBER_UNIT_NANOSECONDS);
  gtk_widget_snapshot_child (widget, self->scrollbar, snapshot);
}

static void
ember_plots_size_allocate (GtkWidget *widget, int width, int height, int baseline)
{
  EmberPlots *self = EMBER_PLOTS (widget);
  const double page = (double) get_plot_area (self).size.height;

  gtk_adjustment_configure (self->adjustment, gtk_adjustment_get_value (self->adjustment), 0,
                            MAX (self->statistic_indices->len * get_plot_height (self), page), MIN_PLOT_HEIGHT, page,
                            page);
  ember_allocate_scrollbar (self->scrollbar, width, height);
  g_clear_pointer (&self->curves, gsk_render_node_unref);
}

static void
ember_plots_css_changed (GtkWidget *widget, GtkCssStyleChange *change)
{
  GTK_WIDGET_CLASS (ember_plots_parent_class)->css_changed (widget, change);
  invalidate_curves (EMBER_PLOTS (widget));
}

static void
on_motion (EmberPlots *self, double x, double y)
{
  self->pointer_x = x;
  gtk_widget_queue_draw (GTK_WIDGET (self));
}

static void
on_leave (EmberPlots *self)
{
  on_motion (self, (double) NAN, 0);
}

static gboolean
on_scroll (EmberPlots *self, double dx, double dy, GtkEventControllerScroll *controller)
{
  gtk_adjustment_set_value (self->adjustment,
                            gtk_adjustment_get_value (self->adjustment) +
                                dy * ember_get_scroll_step (controller, ember_measure_row (GTK_WIDGET (self))));
  return GDK_EVENT_STOP;
}

static bool
is_time_step (const EmberStep *step)
{
  return step->kind == EMBER_STEP_TIME;
}

static void
set_time_range (EmberPlots *self, gint64 from, gint64 to)
{
  g_autoptr (EmberQuery) query =
      ember_query_without_matching_steps (ember_session_get_query (self->session), is_time_step);
  const EmberStep time = { .kind = EMBER_STEP_TIME, .from = from, .to = to };

  if (from < to)
    ember_query_append (&query, &time);
  ember_session_set_query (self->session, query);
}

static gboolean
on_key_pressed (EmberPlots *self, guint key, guint code, GdkModifierType state)
{
  EmberStep time;

  if (state & (GDK_ALT_MASK | GDK_CONTROL_MASK) || !ember_time_apply_key (self->session, key, &time))
    return GDK_EVENT_PROPAGATE;
  set_time_range (self, time.from, time.to);
  return GDK_EVENT_STOP;
}

static void
on_drag_begin (EmberPlots *self, double x, double y)
{
  self->drag_start = x < gtk_widget_get_width (GTK_WIDGET (self)) - 2 * MARGIN ? x : (double) NAN;
}

static void
on_drag_end (EmberPlots *self, double dx, double dy, GtkGestureDrag *drag)
{
  const double x = self->drag_start;
  double y;

  self->drag_start = (double) NAN;
  gtk_widget_queue_draw (GTK_WIDGET (self));
  if (isnan (x) || self->statistic_indices->len == 0 || !gtk_gesture_drag_get_start_point (drag, nullptr, &y))
    return;

  if (fabs (dx) >= MIN_DRAG_DISTANCE && get_time (self, x) != get_time (self, x + dx))
    set_time_range (self, self->summary->origin + get_time (self, MIN (x, x + dx)),
                    self->summary->origin + get_time (self, MAX (x, x + dx)));
  else if (find_plot (self, y) < self->statistic_indices->len)
    g_signal_emit (self, signals[PICKED], 0, g_array_index (self->statistic_indices, guint, find_plot (self, y)));
}

static void
ember_plots_dispose (GObject *object)
{
  g_clear_pointer (&EMBER_PLOTS (object)->scrollbar, gtk_widget_unparent);

  G_OBJECT_CLASS (ember_plots_parent_class)->dispose (object);
}

static void
ember_plots_finalize (GObject *object)
{
  g_clear_pointer (&EMBER_PLOTS (object)->curves, gsk_render_node_unref);
  g_array_unref (EMBER_PLOTS (object)->statistic_indices);

  G_OBJECT_CLASS (ember_plots_parent_class)->finalize (object);
}

static void
ember_plots_class_init (EmberPlotsClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = ember_plots_dispose;
  G_OBJECT_CLASS (klass)->finalize = ember_plots_finalize;
  widget_class->snapshot = ember_plots_snapshot;
  widget_class->size_allocate = ember_plots_size_allocate;
  widget_class->css_changed = ember_plots_css_changed;
  gtk_widget_class_set_css_name (widget_class, "emberchart");
  gtk_widget_class_set_accessible_role (widget_class, GTK_ACCESSIBLE_ROLE_IMG);

  signals[PICKED] = g_signal_new ("picked", EMBER_TYPE_PLOTS, G_SIGNAL_RUN_LAST, 0, nullptr, nullptr, nullptr,
                                  G_TYPE_NONE, 1, G_TYPE_UINT);
}

static void
ember_plots_init (EmberPlots *self)
{
  GtkWidget *widget = GTK_WIDGET (self);
  gpointer motion = ember_add_controller (widget, gtk_event_controller_motion_new (), "motion", G_CALLBACK (on_motion));
  gpointer drag = ember_add_controller (widget, gtk_gesture_drag_new (), "drag-begin", G_CALLBACK (on_drag_begin));

  g_signal_connect_swapped (motion, "leave", G_CALLBACK (on_leave), self);
  g_signal_connect_swapped (drag, "drag-end", G_CALLBACK (on_drag_end), self);
  ember_add_controller (widget, gtk_event_controller_scroll_new (GTK_EVENT_CONTROLLER_SCROLL_VERTICAL), "scroll",
                        G_CALLBACK (on_scroll));
  ember_add_controller (widget, gtk_event_controller_key_new (), "key-pressed", G_CALLBACK (on_key_pressed));

  self->statistic_indices = g_array_new (false, false, sizeof (guint));
  self->selected = EMBER_NONE;
  self->pointer_x = self->drag_start = (double) NAN;
  self->scrollbar = ember_add_scrollbar (widget, &self->adjustment);
  g_signal_connect_object (self->adjustment, "value-changed", G_CALLBACK (invalidate_curves), self, G_CONNECT_SWAPPED);

  gtk_widget_add_css_class (widget, "view");
  gtk_widget_set_focusable (widget, true);
  gtk_widget_set_overflow (widget, GTK_OVERFLOW_HIDDEN);
}

EmberPlots *
ember_plots_new (EmberSession *session, const char *accessible_label)
{
  EmberPlots *self = g_object_new (EMBER_TYPE_PLOTS, nullptr);

  self->session = session;
  gtk_accessible_update_property (GTK_ACCESSIBLE (self), GTK_ACCESSIBLE_PROPERTY_LABEL, accessible_label, -1);
  return self;
}

bool
ember_plots_set_summary (EmberPlots *self, const EmberCounterSummary *summary)
{
  self->summary = summary;
  g_array_set_size (self->statistic_indices, 0);
  for (guint i = 0; summary != nullptr && summary->length > 0 && i < summary->statistics->len; i++)
    if (!isnan (get_peak (&g_array_index (summary->statistics, EmberStatistic, i))))
      g_array_append_val (self->statistic_indices, i);

  gtk_widget_queue_allocate (GTK_WIDGET (self));
  invalidate_curves (self);
  return self->statistic_indices->len > 0;
}

void
ember_plots_select (EmberPlots *self, guint statistic)
{
  self->selected = statistic;
  for (guint plot = 0; plot < self->statistic_indices->len; plot++)
    if (g_array_index (self->statistic_indices, guint, plot) == statistic)
      gtk_adjustment_clamp_page (self->adjustment, plot * get_plot_height (self), (plot + 1) * get_plot_height (self));
  invalidate_curves (self);
}
