/* The boxes are painted into a cached render node, so that pointer motion repaints only the hover outline. */
#include "ui/widgets/chart-private.h"

#include "model/display/flame-text.h"
#include "ui/widgets/paint.h"

static constexpr float MIN_LABEL_WIDTH = 26;
static constexpr float MIN_VALUE_WIDTH = 90;
static constexpr float FOLD_RULE_HEIGHT = 2;
static constexpr guint MAX_LABELS = 4000;

static PangoLayout *
get_layout (EmberChart *self, const char *label)
{
  PangoLayout *layout = g_hash_table_lookup (self->labels, label);

  if (layout == nullptr)
    {
      layout = gtk_widget_create_pango_layout (GTK_WIDGET (self), label);
      g_hash_table_insert (self->labels, g_strdup (label), layout);
    }
  return layout;
}

static void
paint_label (EmberChart *self, GtkSnapshot *snapshot, char *const *labels, GdkRGBA color, graphene_rect_t bounds)
{
  for (; *labels != nullptr; labels++)
    {
      PangoLayout *layout = get_layout (self, *labels);
      int width;

      pango_layout_get_pixel_size (layout, &width, nullptr);
      if (width <= (int) bounds.size.width)
        {
          ember_paint_text (snapshot, layout, color, bounds, 0);
          return;
        }
    }

  g_autoptr (PangoLayout) layout = gtk_widget_create_pango_layout (GTK_WIDGET (self), nullptr);

  ember_paint_label (snapshot, layout, (const char *const *) labels - 1, color, bounds);
}

/* A folded box has a rule on the side of its hidden frames, and an outline if one of those is highlighted. */
static void
paint_fold_marks (
    EmberChart *self, GtkSnapshot *snapshot, const EmberFlameDetails *details, GdkRGBA accent, graphene_rect_t bounds)
{
  const double rule_y = (double) (bounds.origin.y + (self->is_downward ? bounds.size.height - FOLD_RULE_HEIGHT : 0));

  ember_paint_rectangle (snapshot, ember_scale_alpha (ember_get_text_color (GTK_WIDGET (self)), 0.3),
                         (double) bounds.origin.x, rule_y, (double) bounds.size.width, (double) FOLD_RULE_HEIGHT);
  if (details->hides_match)
    ember_paint_outline (snapshot, ember_get_match_color (), 2, bounds);
  else if (details->hides_selection)
    ember_paint_outline (snapshot, accent, 2, bounds);
}

static void
paint_box (EmberChart *self, GtkSnapshot *snapshot, const EmberChartBox *box, bool is_dark, GdkRGBA accent)
{
  const EmberSearch *search = ember_session_get_search (self->session);
  const EmberFunctionId function =
      box->frame != EMBER_NONE ? ember_symbols_get_frame (self->symbols, box->frame)->function : EMBER_NONE;
  const bool is_matched = box->frame != EMBER_NONE && ember_search_matches (search, box->frame);
  const bool is_selected = function != EMBER_NONE && function == ember_session_get_selection (self->session)->function;
  const EmberFlameDetails *details = ember_chart_get_details (self, box);
  const bool hides_match = details != nullptr && details->hides_match;
  const double opacity = search->frame_mask != nullptr && !is_matched && !hides_match ? 0.45 : 1;
  graphene_rect_t bounds = ember_chart_get_bounds (self, box);
  EmberLabel value_label;
  double heat;
  const bool has_heat =
      self->delegate->measure != nullptr && self->delegate->measure (self->owner, box, &heat, &value_label);
  const EmberColor color =
      has_heat ? ember_palette_get_heat_color (heat, is_dark)
               : ember_flame_get_box_color (self->symbols, box->frame, details, self->coloring, is_dark);
  GdkRGBA fill = is_matched ? ember_get_match_color () : ember_make_rgba (color, opacity);
  GdkRGBA text_color = is_dark ? (GdkRGBA){ 1, 1, 1, 0.92f } : (GdkRGBA){ 0, 0, 0, 0.85f };

  /* The accent color could be mistaken for a heat color, so with `has_heat` the selection is an outline. */
  if (is_selected && !has_heat)
    {
      fill = accent;
      text_color = is_dark ? (GdkRGBA){ 0, 0, 0, 0.9f } : (GdkRGBA){ 1, 1, 1, 1 };
    }
  gtk_snapshot_append_color (snapshot, &fill, &bounds);
  if (is_selected && has_heat)
    ember_paint_outline (snapshot, text_color, 1, bounds);
  if (details != nullptr && details->n_hidden > 0)
    paint_fold_marks (self, snapshot, details, accent, bounds);
  if (bounds.size.width >= MIN_LABEL_WIDTH)
    {
      g_auto (GStrv) labels = ember_flame_list_labels (
          function != EMBER_NONE ? ember_symbols_get_function (self->symbols, function) : nullptr, details, nullptr);
      const float left = MAX (bounds.origin.x, 0) + 4;

      bounds.size.width -= left - bounds.origin.x + 1;
      bounds.origin.x = left;
      if (has_heat && !isnan (heat) && bounds.size.width >= MIN_VALUE_WIDTH)
        {
          g_autoptr (PangoLayout) layout = gtk_widget_create_pango_layout (GTK_WIDGET (self), value_label.text);

          bounds.size.width = MIN (bounds.size.width, (float) self->width - left) - 3;
          bounds.size.width -= (float) ember_paint_text (snapshot, layout, text_color, bounds, 1) + 4;
        }
      paint_label (self, snapshot, labels, is_selected ? text_color : ember_dim_color (text_color, 0.5 + opacity / 2),
                   bounds);
    }
}

static GskRenderNode *
paint_boxes (EmberChart *self)
{
  GtkWidget *widget = GTK_WIDGET (self);
  GtkSnapshot *snapshot = gtk_snapshot_new ();
  const int top = ember_chart_get_top (self), height = gtk_widget_get_height (widget);
  const graphene_rect_t area = ember_make_rect (0, top, self->width, MAX (height - top, 0));
  const bool is_dark = ember_is_dark ();
  const GdkRGBA accent = ember_get_accent_color (widget);

  if (g_hash_table_size (self->labels) > MAX_LABELS)
    g_hash_table_remove_all (self->labels);
  if (self->has_axis)
    ember_paint_axis (snapshot, widget, ember_make_rect (0, 0, self->width, top - 2), self->visible.from,
                      self->visible.to, self->axis_unit);

  gtk_snapshot_push_clip (snapshot, &area);
  for (guint depth = 0; depth < self->n_rows; depth++)
    {
      const float y = ember_chart_get_bounds (self, &(EmberChartBox){ .depth = depth }).origin.y;

      if (y + (float) self->row_height < (float) top || y > (float) height)
        continue;
      for (guint i = ember_chart_find_box_index (self, depth, self->visible.from); i < self->boxes->len; i++)
        {
          const EmberChartBox *box = &g_array_index (self->boxes, EmberChartBox, i);

          if (box->depth != depth || (double) box->start >= self->visible.to)
            break;
          paint_box (self, snapshot, box, is_dark, accent);
        }
    }
  if (self->has_cursor && (double) self->cursor.end > self->visible.from &&
      (double) self->cursor.start < self->visible.to)
    ember_paint_outline (snapshot, ember_get_text_color (widget), 2, ember_chart_get_bounds (self, &self->cursor));
  gtk_snapshot_pop (snapshot);
  return gtk_snapshot_free_to_node (snapshot);
}

void
ember_chart_paint (EmberChart *self, GtkSnapshot *snapshot)
{
  if (self->render_node == nullptr)
    self->render_node = paint_boxes (self);
  if (self->render_node != nullptr)
    gtk_snapshot_append_node (snapshot, self->render_node);
  if (self->hovered != nullptr)
    ember_paint_outline (snapshot, ember_scale_alpha (ember_get_text_color (GTK_WIDGET (self)), 0.7), 1,
                         ember_chart_get_bounds (self, self->hovered));
}
