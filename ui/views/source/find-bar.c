#include "ui/views/source/find-bar.h"

#include <glib/gi18n.h>

#include "ui/widgets/controls.h"

struct _EmberFindBar
{
  GtkBox parent_instance;

  GtkTextView *view;
  GtkWidget *entry;
  GtkSourceSearchContext *search;
};

G_DEFINE_FINAL_TYPE (EmberFindBar, ember_find_bar, GTK_TYPE_BOX)

/* `step` is 1 for the next match, -1 for the previous one, and 0 for the first at or after the cursor. */
static void
select_match (EmberFindBar *self, int step)
{
  GtkTextBuffer *buffer = gtk_text_view_get_buffer (self->view);
  GtkTextIter first, last, start, end;
  bool has_match;

  gtk_text_buffer_get_selection_bounds (buffer, &first, &last);
  has_match = step < 0
                  ? gtk_source_search_context_backward (self->search, &first, &start, &end, nullptr)
                  : gtk_source_search_context_forward (self->search, step > 0 ? &last : &first, &start, &end, nullptr);
  if (has_match || *gtk_editable_get_text (GTK_EDITABLE (self->entry)) == '\0')
    gtk_widget_remove_css_class (self->entry, "error");
  else
    gtk_widget_add_css_class (self->entry, "error");
  if (!has_match)
    return;
  gtk_text_buffer_select_range (buffer, &start, &end);
  gtk_text_view_scroll_to_mark (self->view, gtk_text_buffer_get_insert (buffer), 0.1, false, 0, 0);
}

static void
on_search_changed (EmberFindBar *self)
{
  gtk_source_search_settings_set_search_text (gtk_source_search_context_get_settings (self->search),
                                              gtk_editable_get_text (GTK_EDITABLE (self->entry)));
  select_match (self, 0);
}

static gboolean
on_key (GtkWidget *widget, guint key, guint code, GdkModifierType state)
{
  EmberFindBar *self = EMBER_FIND_BAR (widget);

  if (key == GDK_KEY_Return || key == GDK_KEY_KP_Enter)
    select_match (self, state & GDK_SHIFT_MASK ? -1 : 1);
  else if (key == GDK_KEY_Escape)
    {
      gtk_editable_set_text (GTK_EDITABLE (self->entry), "");
      gtk_widget_grab_focus (GTK_WIDGET (self->view));
      gtk_widget_set_visible (widget, false);
    }
  else
    return false;
  return true;
}

static void
ember_find_bar_dispose (GObject *object)
{
  g_signal_handlers_disconnect_by_data (EMBER_FIND_BAR (object)->entry, object);
  g_clear_object (&EMBER_FIND_BAR (object)->search);

  G_OBJECT_CLASS (ember_find_bar_parent_class)->dispose (object);
}

static void
ember_find_bar_class_init (EmberFindBarClass *klass)
{
  G_OBJECT_CLASS (klass)->dispose = ember_find_bar_dispose;
}

static void
ember_find_bar_init (EmberFindBar *self)
{
  self->entry =
      g_object_new (GTK_TYPE_SEARCH_ENTRY, "hexpand", true, "placeholder-text", _ ("Find in this file"), nullptr);
  gtk_accessible_update_property (GTK_ACCESSIBLE (self->entry), GTK_ACCESSIBLE_PROPERTY_LABEL, _ ("Find in this file"),
                                  -1);
  g_signal_connect_swapped (self->entry, "search-changed", G_CALLBACK (on_search_changed), self);
  gtk_event_controller_set_propagation_phase (
      ember_add_controller (GTK_WIDGET (self), gtk_event_controller_key_new (), "key-pressed", G_CALLBACK (on_key)),
      GTK_PHASE_CAPTURE);
  gtk_widget_add_css_class (GTK_WIDGET (self), "filter-bar");
  gtk_box_append (GTK_BOX (self), self->entry);
}

EmberFindBar *
ember_find_bar_new (GtkTextView *view)
{
  EmberFindBar *self = g_object_new (EMBER_TYPE_FIND_BAR, nullptr);

  self->view = view;
  self->search = gtk_source_search_context_new (GTK_SOURCE_BUFFER (gtk_text_view_get_buffer (view)), nullptr);
  gtk_source_search_settings_set_wrap_around (gtk_source_search_context_get_settings (self->search), true);
  return self;
}

void
ember_find_bar_open (EmberFindBar *self)
{
  gtk_widget_set_visible (GTK_WIDGET (self), true);
  gtk_widget_grab_focus (self->entry);
  gtk_editable_select_region (GTK_EDITABLE (self->entry), 0, -1);
}
