#include "ui/views/source/gutter.h"

#include <glib/gi18n.h>

#include "model/compare/relation.h"
#include "ui/views/source/source-content.h"
#include "ui/widgets/cell.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/paint.h"

static constexpr int COLUMN_SPACING = 10;
static constexpr double MAX_WIDTH_SHARE = 0.28;

struct _EmberCostGutter
{
  GtkSourceGutterRenderer parent_instance;

  EmberTableModel *model;
  const GArray *lines;
  GPtrArray *columns; /* EmberColumnSpec of `model` */
  GtkBox *headings;
  int column_width;
  int view_width; /* 0 until it is known */
};

G_DEFINE_FINAL_TYPE (EmberCostGutter, ember_cost_gutter, GTK_SOURCE_TYPE_GUTTER_RENDERER)

static const EmberLine *
find_line (const EmberCostGutter *self, guint number)
{
  return self->model != nullptr ? ember_lines_find_number (self->lines, self->model->slice->symbols, number) : nullptr;
}

static guint32
get_row_id (const EmberCostGutter *self, const EmberLine *line)
{
  return (guint32) (line - &g_array_index (self->lines, EmberLine, 0));
}

static const char *
get_cell_text (const EmberTableCell *cell)
{
  return cell->secondary_text->len > 0 ? cell->secondary_text->str : cell->text->str;
}

static void
ember_cost_gutter_snapshot_line (GtkSourceGutterRenderer *renderer,
                                 GtkSnapshot *snapshot,
                                 GtkSourceGutterLines *lines,
                                 guint index)
{
  EmberCostGutter *self = EMBER_COST_GUTTER (renderer);
  const EmberLine *line = find_line (self, index + 1);
  const GdkRGBA text_color = ember_get_text_color (GTK_WIDGET (gtk_source_gutter_renderer_get_view (renderer)));
  const double width = self->column_width;
  int y, height;

  /* Later versions deprecate this whatever version is pinned, and 5.6 lacks its successor. */
  G_GNUC_BEGIN_IGNORE_DEPRECATIONS;
  gtk_source_gutter_lines_get_line_yrange (lines, index, GTK_SOURCE_GUTTER_RENDERER_ALIGNMENT_MODE_CELL, &y, &height);
  G_GNUC_END_IGNORE_DEPRECATIONS;
  for (guint i = 0; line != nullptr && i < self->columns->len; i++)
    {
      const EmberColumnSpec *column = g_ptr_array_index (self->columns, i);
      const bool is_secondary = self->model->slice->other == nullptr && g_str_equal (column->id, "total");
      g_autoptr (PangoLayout) layout = nullptr;
      g_auto (EmberTableCell) cell;

      ember_table_cell_init (&cell);
      ember_table_model_format_cell (self->model, column, get_row_id (self, line), &cell);
      layout = gtk_widget_create_pango_layout (GTK_WIDGET (self), get_cell_text (&cell));
      ember_cell_paint_bar (&cell, snapshot, ember_make_rect (i * width + 1, y + 1, width - 2, height - 2));
      ember_paint_text (snapshot, layout, ember_dim_color (text_color, cell.is_dimmed || is_secondary ? 0.6 : 1),
                        ember_make_rect (i * width, y, width - 3, height), 1);
    }
}

static void
ember_cost_gutter_measure (GtkWidget *widget,
                           GtkOrientation orientation,
                           int size,
                           int *minimum,
                           int *natural,
                           int *minimum_baseline,
                           int *natural_baseline)
{
  const EmberCostGutter *self = EMBER_COST_GUTTER (widget);

  *minimum = *natural = orientation == GTK_ORIENTATION_HORIZONTAL ? (int) self->columns->len * self->column_width : 0;
}

static char *
describe_line (const EmberCostGutter *self, const EmberLine *line)
{
  EmberSlice *slice = self->model->slice;
  const guint64 own_weight = ember_lines_table_get_own_weight (self->model, get_row_id (self, line));
  g_autofree char *costs = ember_cost_summary_describe (&line->costs, slice, "\n");
  GString *text = g_string_new (costs);

  if (own_weight > 0 && slice->other == nullptr)
    g_string_append_printf (g_string_append_c (text, '\n'), _ ("Own, with its library calls: %s (%s)"),
                            ember_metric_format (slice->metric, own_weight).text,
                            ember_format_share (own_weight, slice->total.weight).text);
  return g_string_free (text, false);
}

static gboolean
ember_cost_gutter_query_tooltip (GtkWidget *widget, int x, int y, gboolean keyboard, GtkTooltip *tooltip)
{
  EmberCostGutter *self = EMBER_COST_GUTTER (widget);
  GtkTextView *view = GTK_TEXT_VIEW (gtk_source_gutter_renderer_get_view (GTK_SOURCE_GUTTER_RENDERER (self)));
  const EmberLine *line;
  g_autofree char *text = nullptr;
  GtkTextIter iter;

  gtk_text_view_window_to_buffer_coords (view, GTK_TEXT_WINDOW_LEFT, x, y, nullptr, &y);
  gtk_text_view_get_line_at_y (view, &iter, y, nullptr);
  line = find_line (self, (guint) gtk_text_iter_get_line (&iter) + 1);
  text = line != nullptr ? describe_line (self, line) : nullptr;
  gtk_tooltip_set_text (tooltip, text);
  return text != nullptr;
}

static void
ember_cost_gutter_finalize (GObject *object)
{
  g_ptr_array_unref (EMBER_COST_GUTTER (object)->columns);

  G_OBJECT_CLASS (ember_cost_gutter_parent_class)->finalize (object);
}

static void
ember_cost_gutter_class_init (EmberCostGutterClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = ember_cost_gutter_finalize;
  GTK_WIDGET_CLASS (klass)->measure = ember_cost_gutter_measure;
  GTK_WIDGET_CLASS (klass)->query_tooltip = ember_cost_gutter_query_tooltip;
  GTK_SOURCE_GUTTER_RENDERER_CLASS (klass)->snapshot_line = ember_cost_gutter_snapshot_line;
}

static void
ember_cost_gutter_init (EmberCostGutter *self)
{
  self->columns = g_ptr_array_new ();
  gtk_widget_set_has_tooltip (GTK_WIDGET (self), true);
}

static int
measure_text (PangoLayout *layout, const char *text)
{
  int width;

  pango_layout_set_text (layout, text, -1);
  pango_layout_get_pixel_size (layout, &width, nullptr);
  return width;
}

/* Returns the width of the column's heading or widest cell, or 0 if all its cells are empty. Shaping is slow, so only
 * the longest cells are measured. */
static int
measure_column (EmberCostGutter *self, const EmberColumnSpec *column)
{
  g_autoptr (PangoLayout) layout = gtk_widget_create_pango_layout (GTK_WIDGET (self), nullptr);
  g_auto (EmberTableCell) cell;
  gsize max_length = 0;
  int max_width = 0;

  ember_table_cell_init (&cell);
  for (guint32 row_id = 0; row_id < self->lines->len; row_id++)
    {
      ember_table_model_format_cell (self->model, column, row_id, &cell);
      if (strlen (get_cell_text (&cell)) <= max_length)
        continue;
      max_length = strlen (get_cell_text (&cell));
      max_width = MAX (max_width, measure_text (layout, get_cell_text (&cell)));
    }
  return max_length > 0 ? MAX (max_width, measure_text (layout, column->title)) + COLUMN_SPACING : 0;
}

static void
list_columns (EmberCostGutter *self, const char *ids)
{
  g_ptr_array_unref (self->columns);
  self->columns = ember_table_model_list_displayed (self->model, ids);
  self->column_width = 0;
  for (guint i = self->columns->len; i-- > 0;)
    {
      const int width = measure_column (self, g_ptr_array_index (self->columns, i));

      self->column_width = MAX (self->column_width, width);
      if (width == 0)
        g_ptr_array_remove_index (self->columns, i);
    }
}

/* A narrow view loses the less informative columns, which the tooltip still has. */
static void
choose_columns (EmberCostGutter *self)
{
  static const char *const own_ids[] = { "self,own,total", "own,total", "own", nullptr };
  static const char *const library_ids[] = { "self,total", nullptr };
  static const char *const relation_ids[] = { "total,off_cpu,before,after,change,ratio", nullptr };
  const bool has_own_costs = !(ember_table_model_find_column (self->model, "own")->flags & EMBER_COLUMN_REDUNDANT);
  const char *const *ids = has_own_costs ? own_ids : library_ids;

  for (ids = self->model->slice->other != nullptr ? relation_ids : ids; *ids != nullptr; ids++)
    {
      list_columns (self, *ids);
      if (self->view_width == 0 || (int) self->columns->len * self->column_width <= self->view_width * MAX_WIDTH_SHARE)
        break;
    }

  ember_clear_box (self->headings);
  for (guint i = 0; i < self->columns->len; i++)
    {
      const EmberColumnSpec *column = g_ptr_array_index (self->columns, i);

      gtk_box_append (self->headings, g_object_new (GTK_TYPE_LABEL, "label", column->title, "xalign", 0.9,
                                                    "width-request", self->column_width, nullptr));
    }
  gtk_widget_queue_resize (GTK_WIDGET (self));
}

void
ember_cost_gutter_set_model (EmberCostGutter *self, EmberTableModel *model, const GArray *lines, GtkBox *headings)
{
  self->model = model;
  self->lines = lines;
  self->headings = headings;
  choose_columns (self);
}

void
ember_cost_gutter_set_view_width (EmberCostGutter *self, int view_width)
{
  if (view_width == self->view_width)
    return;
  self->view_width = view_width;
  if (self->model != nullptr)
    choose_columns (self);
}
