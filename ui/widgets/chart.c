#include "ui/widgets/chart-private.h"

#include <glib/gi18n.h>

#include "model/store/names.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/menus.h"
#include "ui/widgets/paint.h"

static constexpr guint ZOOM_MILLISECONDS = 180;

G_DEFINE_FINAL_TYPE (EmberChart, ember_chart, GTK_TYPE_WIDGET)

int
ember_chart_box_compare (gconstpointer a, gconstpointer b)
{
  const EmberChartBox *first = a, *second = b;

  if (first->depth != second->depth)
    return EMBER_COMPARE (first->depth, second->depth);
  return EMBER_COMPARE (first->start, second->start);
}

guint
ember_chart_find_box_index (EmberChart *self, guint depth, double position)
{
  guint low = 0, high = self->boxes->len;

  while (low < high)
    {
      const guint middle = low + (high - low) / 2;
      const EmberChartBox *box = &g_array_index (self->boxes, EmberChartBox, middle);

      if (box->depth < depth || (box->depth == depth && (double) box->end <= position))
        low = middle + 1;
      else
        high = middle;
    }
  return low;
}

/* Returns the y coordinate of the row at depth 0, which in an upward chart is at the bottom edge. */
static double
get_root_row_y (EmberChart *self)
{
  const double scrolled = round (gtk_adjustment_get_value (self->scroll));

  return ember_chart_get_top (self) - scrolled +
         (self->is_downward ? 0 : gtk_adjustment_get_upper (self->scroll) - self->row_height);
}

graphene_rect_t
ember_chart_get_bounds (EmberChart *self, const EmberChartBox *box)
{
  const double scale = self->width / (self->visible.to - self->visible.from);
  const double left = round (MAX (((double) box->start - self->visible.from) * scale, -2));
  const double right = round (MIN (((double) box->end - self->visible.from) * scale, self->width + 2));

  return ember_make_rect (left,
                          get_root_row_y (self) + (self->is_downward ? 1.0 : -1.0) * box->depth * self->row_height,
                          right - left > 3 ? right - left - 1 : MAX (right - left, 1), self->row_height - 1);
}

const EmberChartBox *
ember_chart_pick (EmberChart *self, double x, double y)
{
  const double row = floor ((y - get_root_row_y (self)) / self->row_height) * (self->is_downward ? 1 : -1);
  const double pixel = (self->visible.to - self->visible.from) / MAX (self->width, 1);
  const double position = self->visible.from + x * pixel;
  guint index;

  if (row < 0 || row >= self->n_rows || y < ember_chart_get_top (self))
    return nullptr;
  for (index = ember_chart_find_box_index (self, (guint) row, position - pixel); index < self->boxes->len; index++)
    {
      const EmberChartBox *box = &g_array_index (self->boxes, EmberChartBox, index);

      if (box->depth != (guint) row || (double) box->start > position + pixel)
        break;
      if ((double) box->end > position || (double) (box->end - box->start) < pixel)
        return box;
    }
  return nullptr;
}

void
ember_chart_refresh (EmberChart *self)
{
  g_clear_pointer (&self->render_node, gsk_render_node_unref);
  gtk_widget_queue_draw (GTK_WIDGET (self));
}

static EmberChartRange
clamp_range (const EmberChart *self, EmberChartRange range)
{
  /* The minimum span is one unit, or the precision of a double at `length`. */
  const double span = CLAMP (range.to - range.from, MAX (1, self->length * 1e-12), self->length);
  const double from = CLAMP ((range.from + range.to - span) / 2, 0, self->length - span);

  return (EmberChartRange){ from, from + span };
}

/* The span is interpolated geometrically, so that the zoom speed appears constant. */
static void
step_zoom (double progress, gpointer user_data)
{
  EmberChart *self = user_data;
  const double before = self->origin.to - self->origin.from, after = self->target.to - self->target.from;
  const double span = before * pow (after / before, progress);
  const double span_progress = fabs (after - before) > before * 1e-6 ? (span - before) / (after - before) : progress;

  self->visible.from = self->origin.from + (self->target.from - self->origin.from) * span_progress;
  self->visible = progress < 1 ? (EmberChartRange){ self->visible.from, self->visible.from + span } : self->target;
  ember_chart_refresh (self);
}

void
ember_chart_move_to (EmberChart *self, EmberChartRange range)
{
  adw_animation_skip (self->zoom);
  self->origin = self->visible = self->target = clamp_range (self, range);
  ember_chart_refresh (self);
  self->delegate->moved (self->owner);
}

void
ember_chart_zoom_to (EmberChart *self, double from, double to)
{
  self->origin = self->visible;
  self->target = clamp_range (self, (EmberChartRange){ from, to });
  adw_animation_play (self->zoom);
  self->delegate->moved (self->owner);
}

void
ember_chart_zoom_out (EmberChart *self)
{
  ember_chart_zoom_to (self, 0, self->length);
}

GArray *
ember_chart_get_path (EmberChart *self, const EmberChartBox *box)
{
  GArray *path = g_array_new (false, false, sizeof (EmberFunctionId));

  for (guint depth = 0; depth <= box->depth; depth++)
    {
      const guint index = ember_chart_find_box_index (self, depth, (double) box->start);
      const EmberChartBox *ancestor =
          depth < box->depth && index < self->boxes->len ? &g_array_index (self->boxes, EmberChartBox, index) : box;

      g_array_append_vals (path, &ember_symbols_get_frame (self->symbols, ancestor->frame)->function, 1);
    }
  return path;
}

const EmberChartBox *
ember_chart_find_selected (EmberChart *self)
{
  const EmberFunctionId function = ember_session_get_selection (self->session)->function;
  const EmberChartBox *widest = nullptr;

  for (guint i = 0; i < self->boxes->len; i++)
    {
      const EmberChartBox *box = &g_array_index (self->boxes, EmberChartBox, i);

      if (box->frame != EMBER_NONE && (double) box->end > self->target.from && (double) box->start < self->target.to &&
          ember_symbols_get_frame (self->symbols, box->frame)->function == function &&
          (widest == nullptr || box->end - box->start > widest->end - widest->start))
        widest = box;
    }
  return widest;
}

/* Without a cursor, scrolls to the selected function's box unless that is narrower than 1% of the range. */
static void
scroll_to_cursor (EmberChart *self)
{
  const EmberChartBox *box = self->has_cursor ? &self->cursor : ember_chart_find_selected (self);
  double top;

  self->needs_scroll_to_cursor = false;
  if (box == nullptr ||
      (!self->has_cursor && (double) (box->end - box->start) < (self->target.to - self->target.from) / 100))
    return;
  top = (double) ember_chart_get_bounds (self, box).origin.y - ember_chart_get_top (self) +
        gtk_adjustment_get_value (self->scroll);
  gtk_adjustment_clamp_page (self->scroll, top - self->row_height, top + 2 * self->row_height);
}

static void
update_scroll (EmberChart *self)
{
  const double page = MAX (gtk_widget_get_height (GTK_WIDGET (self)) - ember_chart_get_top (self), 1);
  const double upper = MAX ((double) self->n_rows * self->row_height, page);
  const double hidden_below = gtk_adjustment_get_upper (self->scroll) - gtk_adjustment_get_page_size (self->scroll) -
                              gtk_adjustment_get_value (self->scroll);

  gtk_adjustment_configure (self->scroll,
                            self->is_downward ? gtk_adjustment_get_value (self->scroll) : upper - page - hidden_below,
                            0, upper, self->row_height, page, page);

  if (self->needs_scroll_to_cursor && self->boxes->len > 0 && page > 1)
    scroll_to_cursor (self);
}

static void
ember_chart_size_allocate (GtkWidget *widget, int width, int height, int baseline)
{
  EmberChart *self = EMBER_CHART (widget);
  const bool is_resized = width != self->width;

  self->width = width;
  self->row_height = ember_measure_row (widget);
  update_scroll (self);
  ember_allocate_scrollbar (self->scrollbar, width, height);
  g_clear_pointer (&self->render_node, gsk_render_node_unref);
  if (is_resized)
    self->delegate->moved (self->owner);
}

static void
ember_chart_snapshot (GtkWidget *widget, GtkSnapshot *snapshot)
{
  ember_chart_paint (EMBER_CHART (widget), snapshot);
  gtk_widget_snapshot_child (widget, EMBER_CHART (widget)->scrollbar, snapshot);
}

static void
reset_labels (EmberChart *self)
{
  g_hash_table_remove_all (self->labels);
  ember_chart_refresh (self);
}

static void
ember_chart_system_setting_changed (GtkWidget *widget, GtkSystemSetting setting)
{
  GTK_WIDGET_CLASS (ember_chart_parent_class)->system_setting_changed (widget, setting);
  reset_labels (EMBER_CHART (widget));
}

static char *
describe_box (EmberChart *self, const EmberChartBox *box)
{
  g_autofree char *values = self->delegate->describe (self->owner, box);
  const EmberFunction *function =
      box->frame != EMBER_NONE ? ember_symbols_get_frame_function (self->symbols, box->frame) : nullptr;
  g_autofree char *title =
      function != nullptr ? ember_function_dup_title (function) : ember_function_dup_label (nullptr);

  if (function == nullptr)
    return g_strdup_printf ("%s\n%s", title, values);

  const EmberFlameDetails *details = ember_chart_get_details (self, box);
  const bool is_own = details != nullptr && details->is_own;

  return g_strdup_printf ("%s\n%s\n%s%s%s%s%s", title, values, is_own ? _ ("Own code") : "", is_own ? " · " : "",
                          ember_frame_kind_get_label (ember_symbols_get_frame (self->symbols, box->frame)->kind),
                          *function->module != '\0' ? " · " : "", function->module);
}

static gboolean
ember_chart_query_tooltip (GtkWidget *widget, int x, int y, gboolean keyboard, GtkTooltip *tooltip)
{
  EmberChart *self = EMBER_CHART (widget);
  const EmberChartBox *box = ember_chart_pick (self, x, y);
  g_autofree char *text = box != nullptr ? describe_box (self, box) : nullptr;

  gtk_tooltip_set_text (tooltip, text);
  return text != nullptr && ember_may_show_tooltip (widget);
}

static void
ember_chart_dispose (GObject *object)
{
  EmberChart *self = EMBER_CHART (object);

  g_clear_object (&self->zoom);
  g_clear_pointer (&self->scrollbar, gtk_widget_unparent);
  g_clear_pointer (&self->render_node, gsk_render_node_unref);

  G_OBJECT_CLASS (ember_chart_parent_class)->dispose (object);
}

static void
ember_chart_finalize (GObject *object)
{
  EmberChart *self = EMBER_CHART (object);

  g_hash_table_unref (self->labels);
  g_clear_pointer (&self->details, g_array_unref);
  g_array_unref (self->boxes);
  g_clear_object (&self->session);

  G_OBJECT_CLASS (ember_chart_parent_class)->finalize (object);
}

static void
ember_chart_class_init (EmberChartClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = ember_chart_dispose;
  G_OBJECT_CLASS (klass)->finalize = ember_chart_finalize;

  widget_class->size_allocate = ember_chart_size_allocate;
  widget_class->snapshot = ember_chart_snapshot;
  widget_class->query_tooltip = ember_chart_query_tooltip;
  widget_class->system_setting_changed = ember_chart_system_setting_changed;
  g_signal_new ("expand-run", EMBER_TYPE_CHART, G_SIGNAL_RUN_LAST, 0, nullptr, nullptr, nullptr, G_TYPE_NONE, 1,
                G_TYPE_POINTER);
  gtk_widget_class_set_css_name (widget_class, "emberchart");
  gtk_widget_class_set_accessible_role (widget_class, GTK_ACCESSIBLE_ROLE_IMG);
}

static void
ember_chart_init (EmberChart *self)
{
  self->boxes = g_array_new (false, false, sizeof (EmberChartBox));
  self->labels = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_object_unref);
  self->is_downward = true;
  self->row_height = 1;
  self->length = 1;
  self->origin = self->visible = self->target = (EmberChartRange){ 0, 1 };
  self->zoom = adw_timed_animation_new (GTK_WIDGET (self), 0, 1, ZOOM_MILLISECONDS,
                                        adw_callback_animation_target_new (step_zoom, self, nullptr));
  self->scrollbar = ember_add_scrollbar (GTK_WIDGET (self), &self->scroll);
  g_signal_connect_object (self->scroll, "value-changed", G_CALLBACK (ember_chart_refresh), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (adw_style_manager_get_default (), "notify::dark", G_CALLBACK (reset_labels), self,
                           G_CONNECT_SWAPPED);
  g_object_set (self, "focusable", true, "has-tooltip", true, "overflow", GTK_OVERFLOW_HIDDEN, "vexpand", true,
                "height-request", 50, nullptr);
  ember_chart_add_controllers (self);
}

EmberChart *
ember_chart_new (EmberSession *session, const EmberChartDelegate *delegate, gpointer owner)
{
  g_return_val_if_fail (EMBER_IS_SESSION (session) && delegate != nullptr, nullptr);

  EmberChart *self = g_object_new (EMBER_TYPE_CHART, nullptr);

  self->session = g_object_ref (session);
  self->symbols = ember_session_get_profile (session)->symbols;
  self->delegate = delegate;
  self->owner = owner;
  return self;
}

void
ember_chart_set_style (EmberChart *self, bool is_downward, EmberColoring coloring)
{
  if (is_downward != self->is_downward)
    gtk_adjustment_set_value (self->scroll, is_downward ? 0 : gtk_adjustment_get_upper (self->scroll));
  self->is_downward = is_downward;
  self->coloring = coloring;
  ember_chart_refresh (self);
}

void
ember_chart_show_axis (EmberChart *self, EmberUnit unit)
{
  self->has_axis = true;
  self->axis_unit = unit;
}

void
ember_chart_reset (EmberChart *self, guint64 length)
{
  g_autoptr (GArray) no_boxes = g_array_new (false, false, sizeof (EmberChartBox));

  adw_animation_skip (self->zoom);
  self->length = MAX ((double) length, 1);
  self->origin = self->visible = self->target = (EmberChartRange){ 0, self->length };
  self->has_cursor = false;
  self->needs_scroll_to_cursor = true;
  ember_chart_set_boxes (self, no_boxes);
}

void
ember_chart_set_boxes (EmberChart *self, GArray *boxes)
{
  g_array_unref (self->boxes);
  self->boxes = g_array_ref (boxes);
  g_clear_pointer (&self->details, g_array_unref);
  self->n_rows = boxes->len > 0 ? g_array_index (boxes, EmberChartBox, boxes->len - 1).depth + 1 : 0;
  self->hovered = nullptr;
  update_scroll (self);
  gtk_widget_queue_allocate (GTK_WIDGET (self));
  ember_chart_refresh (self);
}

void
ember_chart_set_details (EmberChart *self, GArray *details)
{
  g_return_if_fail (self->details == nullptr && details->len == self->boxes->len);

  self->details = g_array_ref (details);
}

const EmberFlameDetails *
ember_chart_get_details (EmberChart *self, const EmberChartBox *box)
{
  guint index;

  if (self->details == nullptr || !g_array_binary_search (self->boxes, box, ember_chart_box_compare, &index))
    return nullptr;
  return &g_array_index (self->details, EmberFlameDetails, index);
}

void
ember_chart_get_range (EmberChart *self, guint64 *from, guint64 *to)
{
  *from = (guint64) self->target.from;
  *to = (guint64) MIN (ceil (self->target.to), self->length);
}

void
ember_chart_set_range (EmberChart *self, guint64 from, guint64 to)
{
  ember_chart_move_to (self, (EmberChartRange){ (double) from, (double) to });
}

void
ember_chart_set_cursor (EmberChart *self, const EmberChartBox *box)
{
  g_autofree char *description = nullptr;

  self->has_cursor = box != nullptr;
  self->cursor = box != nullptr ? *box : self->cursor;
  self->needs_scroll_to_cursor = true;
  update_scroll (self);
  description = box != nullptr ? describe_box (self, box) : g_strdup ("");
  gtk_accessible_update_property (GTK_ACCESSIBLE (self), GTK_ACCESSIBLE_PROPERTY_DESCRIPTION, description, -1);
  ember_chart_refresh (self);
}
