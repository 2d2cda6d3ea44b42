#include "ui/views/source/text-view.h"

struct _EmberTextView
{
  GtkSourceView parent_instance;

  bool was_allocated; /* in this round of layout */
};

G_DEFINE_FINAL_TYPE (EmberTextView, ember_text_view, GTK_SOURCE_TYPE_VIEW)

/* GtkSourceView highlights while it paints. A tag that changes the font would make it lay the text out again in the
 * middle of that frame, so syntax has colours only. */
static void
unset_font_properties (GtkTextTagTable *table, GtkTextTag *tag)
{
  static const char *const properties[] = { "weight-set", "style-set", "scale-set", "underline-set",
                                            "strikethrough-set" };

  for (gsize i = 0; i < G_N_ELEMENTS (properties); i++)
    {
      gboolean is_set;

      g_object_get (tag, properties[i], &is_set, nullptr);
      if (is_set)
        g_object_set (tag, properties[i], false, nullptr);
    }
}

/* A gutter tracks the line under the pointer, which nothing here needs, and fails an assertion if a drag leaves it. */
static void
ignore_pointer (GtkSourceGutter *gutter)
{
  g_autoptr (GListModel) controllers = gtk_widget_observe_controllers (GTK_WIDGET (gutter));

  for (guint i = 0; i < g_list_model_get_n_items (controllers); i++)
    {
      g_autoptr (GtkEventController) controller = g_list_model_get_item (controllers, i);

      if (GTK_IS_EVENT_CONTROLLER_MOTION (controller))
        g_signal_handlers_disconnect_by_data (controller, gutter);
    }
}

static void
claim_sequence (GtkGesture *click)
{
  gtk_gesture_set_state (click, GTK_EVENT_SEQUENCE_CLAIMED);
}

/* On release, for the reason that ember_show_context_menu() gives. The menu opens at the cursor. */
static void
show_menu (GtkTextView *view, int n_presses, double x, double y)
{
  GtkTextBuffer *buffer = gtk_text_view_get_buffer (view);
  int buffer_x, buffer_y;
  GtkTextIter iter;

  gtk_text_view_window_to_buffer_coords (view, GTK_TEXT_WINDOW_WIDGET, (int) x, (int) y, &buffer_x, &buffer_y);
  gtk_text_view_get_iter_at_location (view, &iter, buffer_x, buffer_y);
  if (!gtk_text_buffer_get_has_selection (buffer))
    gtk_text_buffer_place_cursor (buffer, &iter);
  gtk_widget_activate_action (GTK_WIDGET (view), "menu.popup", nullptr);
}

static void
ember_text_view_size_allocate (GtkWidget *widget, int width, int height, int baseline)
{
  GTK_WIDGET_CLASS (ember_text_view_parent_class)->size_allocate (widget, width, height, baseline);
  EMBER_TEXT_VIEW (widget)->was_allocated = true;
}

/* A text view measures lines while it is allocated, and then asks for another layout. GTK can lose that request at an
 * ancestor, and then no longer draws its descendants. */
static void
requeue_allocation (EmberTextView *self)
{
  if (!self->was_allocated)
    return;
  self->was_allocated = false;
  for (GtkWidget *ancestor = gtk_widget_get_parent (GTK_WIDGET (self)); ancestor != nullptr;
       ancestor = gtk_widget_get_parent (ancestor))
    gtk_widget_queue_allocate (ancestor);
}

static void
ember_text_view_map (GtkWidget *widget)
{
  GTK_WIDGET_CLASS (ember_text_view_parent_class)->map (widget);
  g_signal_connect_object (gtk_widget_get_frame_clock (widget), "layout", G_CALLBACK (requeue_allocation), widget,
                           G_CONNECT_SWAPPED | G_CONNECT_AFTER);
}

static void
stop_scrolling (GtkAdjustment *position)
{
  gtk_adjustment_set_value (position, gtk_adjustment_get_value (position));
}

/* GTK would end a smooth scroll twice, which stops the window's other animations. */
static void
ember_text_view_unmap (GtkWidget *widget)
{
  stop_scrolling (gtk_scrollable_get_hadjustment (GTK_SCROLLABLE (widget)));
  stop_scrolling (gtk_scrollable_get_vadjustment (GTK_SCROLLABLE (widget)));
  g_signal_handlers_disconnect_by_func (gtk_widget_get_frame_clock (widget), requeue_allocation, widget);
  GTK_WIDGET_CLASS (ember_text_view_parent_class)->unmap (widget);
}

static void
ember_text_view_constructed (GObject *object)
{
  GtkEventController *click = g_object_new (GTK_TYPE_GESTURE_CLICK, "button", GDK_BUTTON_SECONDARY, "propagation-phase",
                                            GTK_PHASE_CAPTURE, nullptr);
  GtkTextBuffer *buffer;

  G_OBJECT_CLASS (ember_text_view_parent_class)->constructed (object);
  buffer = gtk_text_view_get_buffer (GTK_TEXT_VIEW (object));
  g_signal_connect (gtk_text_buffer_get_tag_table (buffer), "tag-added", G_CALLBACK (unset_font_properties), nullptr);
  g_signal_connect (gtk_text_buffer_get_tag_table (buffer), "tag-changed", G_CALLBACK (unset_font_properties), nullptr);
  /* The pointer changes the selection and the state as a frame starts. Without an allocation the view would measure its
   * lines only as it paints, which is too late for the scroll bars. */
  g_signal_connect_object (buffer, "notify::cursor-position", G_CALLBACK (gtk_widget_queue_allocate), object,
                           G_CONNECT_SWAPPED);
  g_signal_connect (object, "state-flags-changed", G_CALLBACK (gtk_widget_queue_allocate), nullptr);

  ignore_pointer (gtk_source_view_get_gutter (GTK_SOURCE_VIEW (object), GTK_TEXT_WINDOW_LEFT));
  g_signal_connect (click, "pressed", G_CALLBACK (claim_sequence), nullptr);
  g_signal_connect_swapped (click, "released", G_CALLBACK (show_menu), object);
  gtk_widget_add_controller (GTK_WIDGET (object), click);
}

static void
ember_text_view_class_init (EmberTextViewClass *klass)
{
  G_OBJECT_CLASS (klass)->constructed = ember_text_view_constructed;
  GTK_WIDGET_CLASS (klass)->size_allocate = ember_text_view_size_allocate;
  GTK_WIDGET_CLASS (klass)->map = ember_text_view_map;
  GTK_WIDGET_CLASS (klass)->unmap = ember_text_view_unmap;
}

static void
ember_text_view_init (EmberTextView *self)
{
}
