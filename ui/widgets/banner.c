#include "ui/widgets/banner.h"

GtkWidget *
ember_banner_new (void)
{
  GtkWidget *banner = g_object_new (GTK_TYPE_BOX, "spacing", 6, "visible", false, nullptr);

  gtk_widget_add_css_class (banner, "banner");
  gtk_box_append (GTK_BOX (banner), g_object_new (GTK_TYPE_LABEL, "xalign", 0.0, "wrap", true, "wrap-mode",
                                                  PANGO_WRAP_WORD_CHAR, "lines", 4, "ellipsize", PANGO_ELLIPSIZE_END,
                                                  "hexpand", true, "selectable", true, "focusable", false, nullptr));
  return banner;
}

void
ember_banner_set_text (GtkWidget *banner, const char *text)
{
  gtk_label_set_text (GTK_LABEL (gtk_widget_get_first_child (banner)), text != nullptr ? text : "");
  gtk_widget_set_visible (banner, text != nullptr);
}

GtkWidget *
ember_banner_add_button (GtkWidget *banner, const char *label, const char *action)
{
  GtkWidget *button =
      g_object_new (GTK_TYPE_BUTTON, "label", label, "action-name", action, "valign", GTK_ALIGN_CENTER, nullptr);

  gtk_box_append (GTK_BOX (banner), button);
  return button;
}
