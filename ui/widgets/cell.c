#include "ui/widgets/cell.h"

#include "model/store/short-names.h"
#include "ui/widgets/paint.h"

static constexpr int PADDING = 6;
static constexpr int INDENT = 10;
static constexpr int EXPANDER_WIDTH = 16;
static constexpr int SWATCH_SIZE = 8;

struct _EmberCell
{
  GtkWidget parent_instance;

  EmberCellContent content;
};

G_DEFINE_FINAL_TYPE (EmberCell, ember_cell, GTK_TYPE_WIDGET)

void
ember_cell_paint_bar (const EmberTableCell *cell, GtkSnapshot *snapshot, graphene_rect_t bounds)
{
  const GdkRGBA color = isnan (cell->heat)
                            ? ember_scale_alpha (ember_get_heat_color (), 0.3)
                            : ember_make_rgba (ember_palette_get_heat_color (cell->heat, ember_is_dark ()), 0.8);

  if (isnan (cell->heat))
    bounds.size.width = cell->share > 0 ? MAX (1, roundf (bounds.size.width * (float) cell->share)) : 0;
  if (bounds.size.width > 0)
    gtk_snapshot_append_color (snapshot, &color, &bounds);
}

static bool
has_expander (const EmberCellContent *content)
{
  return content->expander == EMBER_EXPANDER_CLOSED || content->expander == EMBER_EXPANDER_OPEN;
}

static double
get_expander_x (const EmberCellContent *content)
{
  return 2 + (double) content->indent * INDENT;
}

static void
paint_expander (GtkWidget *widget, GtkSnapshot *snapshot, EmberExpanderState expander, double x, GdkRGBA color)
{
  GtkIconTheme *theme = gtk_icon_theme_get_for_display (gtk_widget_get_display (widget));
  g_autoptr (GtkIconPaintable) icon =
      gtk_icon_theme_lookup_icon (theme, expander == EMBER_EXPANDER_OPEN ? "pan-down-symbolic" : "pan-end-symbolic",
                                  nullptr, EXPANDER_WIDTH, gtk_widget_get_scale_factor (widget), GTK_TEXT_DIR_LTR, 0);

  gtk_snapshot_save (snapshot);
  gtk_snapshot_translate (
      snapshot, &GRAPHENE_POINT_INIT ((float) x, (float) ((gtk_widget_get_height (widget) - EXPANDER_WIDTH) >> 1)));
  gtk_symbolic_paintable_snapshot_symbolic (GTK_SYMBOLIC_PAINTABLE (icon), snapshot, EXPANDER_WIDTH, EXPANDER_WIDTH,
                                            &color, 1);
  gtk_snapshot_restore (snapshot);
}

/* All cells have the same font, so one measurement serves until the settings change. */
static int max_share_width;

static int
measure_share_width (GtkWidget *widget)
{
  if (max_share_width == 0)
    {
      g_autoptr (PangoLayout) layout = gtk_widget_create_pango_layout (widget, ember_format_share (1, 1).text);

      pango_layout_get_pixel_size (layout, &max_share_width, nullptr);
    }
  return max_share_width;
}

static void
ember_cell_system_setting_changed (GtkWidget *widget, GtkSystemSetting setting)
{
  max_share_width = 0;
  GTK_WIDGET_CLASS (ember_cell_parent_class)->system_setting_changed (widget, setting);
}

static void
paint_number (GtkWidget *widget, GtkSnapshot *snapshot, const EmberCellContent *content, GdkRGBA color)
{
  const double width = gtk_widget_get_width (widget) - 2 * PADDING, height = gtk_widget_get_height (widget);
  g_autoptr (PangoLayout) text = gtk_widget_create_pango_layout (widget, content->base.text->str);
  g_autoptr (PangoLayout) secondary_text =
      content->base.secondary_text->len > 0 ? gtk_widget_create_pango_layout (widget, content->base.secondary_text->str)
                                            : nullptr;
  int secondary_width = 0;
  double available_width;

  ember_cell_paint_bar (&content->base, snapshot, ember_make_rect (2, 3, width + PADDING + 2, height - 6));
  ember_paint_text (snapshot, text, color, ember_make_rect (PADDING, 0, width, height), 1);
  if (secondary_text == nullptr)
    return;

  /* The amount is right-aligned before the share. If it does not fit, only the tooltip has it. */
  pango_layout_get_pixel_size (secondary_text, &secondary_width, nullptr);
  available_width = width - measure_share_width (widget) - PADDING;
  if (secondary_width <= available_width)
    ember_paint_text (snapshot, secondary_text, ember_dim_color (color, 0.6),
                      ember_make_rect (PADDING, 0, available_width, height), 1);
}

/* Returns the class or package that `displayed_label` lacks, which tells rows with one method name apart. Returns
 * nullptr if it is the first of `labels`. */
static char *
dup_omitted_scope (char *const *labels, const char *displayed_label)
{
  if (g_str_equal (labels[0], displayed_label))
    return nullptr;

  guint index = 0;

  while (labels[index + 1] != nullptr && !g_str_equal (labels[index + 1], displayed_label))
    index++;

  EmberStr scope = ember_str (labels[index]);

  if (!ember_str_strip_suffix (&scope, displayed_label) ||
      !(ember_str_strip_suffix (&scope, "::") || ember_str_strip_suffix (&scope, ".")))
    return g_strdup ("");
  return g_strdup_printf ("  %.*s", (int) scope.length, scope.data);
}

static void
paint_name (GtkWidget *widget, GtkSnapshot *snapshot, const EmberCellContent *content, GdkRGBA color)
{
  const double right = gtk_widget_get_width (widget) - 2, height = gtk_widget_get_height (widget);
  g_autoptr (PangoLayout) text = gtk_widget_create_pango_layout (widget, content->base.text->str);
  g_autofree char *omitted_scope = nullptr;
  double x = content->expander != EMBER_EXPANDER_NONE ? get_expander_x (content) + EXPANDER_WIDTH + 1 : PADDING;

  if (content->base.is_monospace)
    {
      g_autoptr (PangoAttrList) font = pango_attr_list_new ();

      pango_attr_list_insert (font, pango_attr_family_new ("monospace"));
      pango_attr_list_insert (font, pango_attr_scale_new (0.92));
      pango_layout_set_attributes (text, font);
    }
  if (has_expander (content))
    paint_expander (widget, snapshot, content->expander, get_expander_x (content), ember_scale_alpha (color, 0.7));
  if (content->base.frame != EMBER_NONE)
    {
      ember_paint_rectangle (
          snapshot,
          ember_make_rgba (
              ember_palette_get_frame_color (content->symbols, content->base.frame, EMBER_COLOR_BY_KIND, false), 1),
          x, floor ((height - SWATCH_SIZE) / 2), SWATCH_SIZE, SWATCH_SIZE);
      x += SWATCH_SIZE + 5;
    }
  if (content->is_highlighted)
    ember_paint_rectangle (snapshot, ember_scale_alpha (ember_get_match_color (), 0.5), x - 2, 2, right - x + 2,
                           height - 4);
  if (content->base.frame != EMBER_NONE)
    {
      g_auto (GStrv) labels = ember_name_list_labels (content->base.text->str);

      x += ember_paint_label (snapshot, text, (const char *const *) labels, color,
                              ember_make_rect (x, 0, right - x, height));
      omitted_scope = dup_omitted_scope (labels, pango_layout_get_text (text));
    }
  else
    x += ember_paint_text (snapshot, text, color, ember_make_rect (x, 0, right - x, height), 0);

  const char *secondary_text = omitted_scope != nullptr ? omitted_scope : content->base.secondary_text->str;

  if (*secondary_text != '\0' && right - x > 30)
    {
      g_autoptr (PangoLayout) layout = gtk_widget_create_pango_layout (widget, secondary_text);

      ember_paint_text (snapshot, layout, ember_dim_color (color, 0.55), ember_make_rect (x, 0, right - x, height), 0);
    }
}

static void
ember_cell_snapshot (GtkWidget *widget, GtkSnapshot *snapshot)
{
  const EmberCellContent *content = &EMBER_CELL (widget)->content;

  if (content->base.starts_section)
    ember_paint_rectangle (snapshot, ember_scale_alpha (ember_get_text_color (widget), 0.18), 0, 0,
                           gtk_widget_get_width (widget), 1);
  if (content->base.text->len == 0)
    return;

  const GdkRGBA color = ember_dim_color (ember_get_text_color (widget), content->base.is_dimmed ? 0.5 : 1);

  if (content->base.is_numeric)
    paint_number (widget, snapshot, content, color);
  else
    paint_name (widget, snapshot, content, color);
}

static void
ember_cell_finalize (GObject *object)
{
  ember_table_cell_clear (&EMBER_CELL (object)->content.base);

  G_OBJECT_CLASS (ember_cell_parent_class)->finalize (object);
}

static void
ember_cell_class_init (EmberCellClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = ember_cell_finalize;
  GTK_WIDGET_CLASS (klass)->snapshot = ember_cell_snapshot;
  GTK_WIDGET_CLASS (klass)->system_setting_changed = ember_cell_system_setting_changed;
  gtk_widget_class_set_css_name (GTK_WIDGET_CLASS (klass), "embercell");
  gtk_widget_class_set_accessible_role (GTK_WIDGET_CLASS (klass), GTK_ACCESSIBLE_ROLE_LABEL);
}

static void
ember_cell_init (EmberCell *self)
{
  ember_table_cell_init (&self->content.base);
}

EmberCellContent *
ember_cell_begin_change (EmberCell *self)
{
  self->content = (EmberCellContent){ .base = self->content.base };
  return &self->content;
}

void
ember_cell_end_change (EmberCell *self)
{
  const EmberCellContent *content = &self->content;

  gtk_accessible_update_property (
      GTK_ACCESSIBLE (self), GTK_ACCESSIBLE_PROPERTY_LABEL,
      content->base.is_numeric && content->base.tooltip->len > 0 ? content->base.tooltip->str : content->base.text->str,
      GTK_ACCESSIBLE_PROPERTY_DESCRIPTION, content->base.secondary_text->str, -1);
  gtk_widget_queue_draw (GTK_WIDGET (self));
}

const EmberCellContent *
ember_cell_get_content (EmberCell *self)
{
  return &self->content;
}

bool
ember_cell_has_expander_at (EmberCell *self, double x)
{
  return has_expander (&self->content) && x >= get_expander_x (&self->content) - 2 &&
         x < get_expander_x (&self->content) + EXPANDER_WIDTH + 2;
}
