#include "ui/widgets/legend.h"

#include "ui/widgets/controls.h"
#include "ui/widgets/paint.h"

static void
draw_swatch (GtkDrawingArea *area, cairo_t *cr, int width, int height, gpointer entry)
{
  const EmberColor color = ((const EmberLegendEntry *) entry)->colors[ember_is_dark ()];

  cairo_set_source_rgb (cr, color.red, color.green, color.blue);
  cairo_paint (cr);
}

GtkWidget *
ember_legend_new (void)
{
  GtkWidget *legend = gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 4);

  gtk_widget_add_css_class (legend, "legend");
  return legend;
}

void
ember_legend_set (GtkWidget *legend, const GArray *entries)
{
  ember_clear_box (GTK_BOX (legend));
  for (guint i = 0; i < entries->len; i++)
    {
      const EmberLegendEntry *entry = &g_array_index (entries, EmberLegendEntry, i);

      if (entry->has_color)
        {
          GtkWidget *swatch = g_object_new (GTK_TYPE_DRAWING_AREA, "content-width", 10, "content-height", 10, "valign",
                                            GTK_ALIGN_CENTER, nullptr);

          gtk_drawing_area_set_draw_func (GTK_DRAWING_AREA (swatch), draw_swatch, g_memdup2 (entry, sizeof *entry),
                                          g_free);
          gtk_box_append (GTK_BOX (legend), swatch);
        }
      gtk_box_append (GTK_BOX (legend), g_object_new (GTK_TYPE_LABEL, "label", entry->label.text, "ellipsize",
                                                      PANGO_ELLIPSIZE_END, "margin-end", 8, nullptr));
    }
  gtk_widget_set_visible (legend, entries->len > 0);
}
