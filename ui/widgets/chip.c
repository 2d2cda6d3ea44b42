#include "ui/widgets/chip.h"

#include <glib/gi18n.h>

GtkWidget *
ember_chip_new (const char *action)
{
  GtkWidget *box = gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 4);
  GtkWidget *chip =
      g_object_new (GTK_TYPE_BUTTON, "child", box, "valign", GTK_ALIGN_CENTER, "focus-on-click", false, nullptr);

  gtk_box_append (GTK_BOX (box),
                  g_object_new (GTK_TYPE_LABEL, "ellipsize", PANGO_ELLIPSIZE_MIDDLE, "max-width-chars", 32, nullptr));
  gtk_box_append (GTK_BOX (box), gtk_image_new_from_icon_name ("window-close-symbolic"));
  gtk_actionable_set_detailed_action_name (GTK_ACTIONABLE (chip), action);
  gtk_widget_add_css_class (chip, "chip");
  return chip;
}

void
ember_chip_set_text (GtkWidget *chip, const char *text)
{
  g_autofree char *tooltip = g_strdup_printf (_ ("Remove “%s”"), text != nullptr ? text : "");

  gtk_label_set_text (GTK_LABEL (gtk_widget_get_first_child (gtk_button_get_child (GTK_BUTTON (chip)))),
                      text != nullptr ? text : "");
  gtk_widget_set_tooltip_text (chip, tooltip);
  gtk_accessible_update_property (GTK_ACCESSIBLE (chip), GTK_ACCESSIBLE_PROPERTY_LABEL, tooltip, -1);
  gtk_widget_set_visible (chip, text != nullptr);
}
