/* Chooses the widths of the columns of an EmberTable, and fits them to the font and to the available width. */
#include "ui/widgets/table-private.h"

/* EmberTableColumn.width is in pixels for a font in which "100.0 %" has this width, and grows with larger fonts. */
static constexpr double REFERENCE_SHARE_WIDTH = 50;
static constexpr int MIN_NAME_WIDTH = 70;
/* A weight column of this width shows the share without the amount. */
static constexpr int MIN_WEIGHT_WIDTH = 66;
static constexpr int WEIGHT_WIDTH = 132;

static int
get_default_width (const EmberTableModel *model, const EmberColumnSpec *column)
{
  const int side_width = model->slice != nullptr && model->slice->query->relation == EMBER_RELATION_SHARE ? 62 : 80;
  const struct
  {
    const char *id;
    int width;
  } widths[] = {
    { "before", side_width }, { "after", side_width }, { "change", side_width + 12 },
    { "self_change", 100 },   { "total_change", 100 }, { "ratio", 62 },
    { "line", 50 },           { "module", 90 },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (widths); i++)
    if (g_str_equal (column->id, widths[i].id))
      return widths[i].width;
  if (column->type == EMBER_VALUE_WEIGHT)
    return WEIGHT_WIDTH;
  return ember_column_is_numeric (column) ? 76 : EMBER_WIDTH_EXPAND;
}

GArray *
ember_table_resolve_columns (const EmberTableModel *model, const EmberColumnChoice *choices)
{
  GArray *columns = g_array_new (false, false, sizeof (EmberTableColumn));

  for (const EmberColumnChoice *choice = choices; choice->ids != nullptr; choice++)
    {
      g_autoptr (GPtrArray) specs = ember_table_model_list_displayed (model, choice->ids);

      for (guint i = 0; i < specs->len; i++)
        {
          const EmberColumnSpec *spec = g_ptr_array_index (specs, i);
          EmberTableColumn column = { *spec, choice->width != 0 ? choice->width : get_default_width (model, spec),
                                      choice->is_optional };

          column.spec.id = g_intern_string (spec->id);
          column.spec.title = g_intern_string (choice->title != nullptr ? choice->title : spec->title);
          g_array_append_val (columns, column);
        }
    }
  return columns;
}

static double
measure_font_scale (EmberTable *self)
{
  g_autoptr (PangoLayout) layout = gtk_widget_create_pango_layout (GTK_WIDGET (self), ember_format_share (1, 1).text);
  int share_width;

  pango_layout_get_pixel_size (layout, &share_width, nullptr);
  return MAX (share_width / REFERENCE_SHARE_WIDTH, 1);
}

static int
get_preferred_width (EmberTable *self, const EmberTableColumn *column)
{
  return column->width > 0 ? column->width : MAX (self->delegate->min_name_width, MIN_NAME_WIDTH);
}

static bool
is_shrinkable (const EmberTableColumn *column)
{
  return column->spec.type == EMBER_VALUE_WEIGHT && column->width == WEIGHT_WIDTH;
}

/* Does nothing if the user has resized `column`. */
static void
set_automatic_width (GtkColumnViewColumn *column, int width)
{
  const int previous_width = GPOINTER_TO_INT (g_object_get_data (G_OBJECT (column), "automatic-width"));

  if (previous_width != 0 && previous_width != gtk_column_view_column_get_fixed_width (column))
    return;
  g_object_set_data (G_OBJECT (column), "automatic-width", GINT_TO_POINTER (width));
  gtk_column_view_column_set_fixed_width (column, width);
}

void
ember_table_fit_columns (EmberTable *self)
{
  const double scale = measure_font_scale (self);
  const int table_width = gtk_widget_get_width (GTK_WIDGET (self));
  int excess_width = -(int) (table_width / scale);
  int n_weight_columns = 0;

  for (guint i = 0; i < self->columns->len; i++)
    {
      excess_width += get_preferred_width (self, ember_table_get_column (self, i));
      n_weight_columns += is_shrinkable (ember_table_get_column (self, i));
    }
  if (table_width == 0 || excess_width < 0)
    excess_width = 0;

  for (guint i = 0; i < self->columns->len; i++)
    {
      g_autoptr (GtkColumnViewColumn) view_column = g_list_model_get_item (gtk_column_view_get_columns (self->view), i);
      const EmberTableColumn *column = ember_table_get_column (self, i);
      const bool is_hidden = excess_width > 0 && column->is_optional;
      int width = get_preferred_width (self, column);

      if (is_shrinkable (column))
        width = MAX (width - (excess_width + n_weight_columns - 1) / n_weight_columns, MIN_WEIGHT_WIDTH);
      /* GTK 4.8 reserves the width of a hidden column. */
      set_automatic_width (view_column, is_hidden ? 1 : (int) (width * scale));
      gtk_column_view_column_set_visible (view_column, !is_hidden);
    }
}

static gboolean
on_fit_tick (GtkWidget *widget, GdkFrameClock *clock, gpointer user_data)
{
  EMBER_TABLE (widget)->fit_tick = 0;
  ember_table_fit_columns (EMBER_TABLE (widget));
  return G_SOURCE_REMOVE;
}

void
ember_table_queue_fit_columns (EmberTable *self)
{
  if (self->fit_tick == 0)
    self->fit_tick = gtk_widget_add_tick_callback (GTK_WIDGET (self), on_fit_tick, nullptr, nullptr);
}
