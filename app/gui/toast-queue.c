#include "app/gui/toast-queue.h"

static constexpr guint FADE_MILLISECONDS = 400;

static void show_first_message (EmberToastQueue *self);

static void
on_faded (gpointer user_data)
{
  EmberToastQueue *self = user_data;

  self->timeout = 0;
  if (!g_queue_is_empty (&self->messages))
    show_first_message (self);
}

static void
disconnect_toast (EmberToastQueue *self)
{
  if (self->toast != nullptr)
    g_signal_handlers_disconnect_by_data (self->toast, self);
  g_clear_object (&self->toast);
}

static void
on_dismissed (EmberToastQueue *self)
{
  disconnect_toast (self);
  g_free (g_queue_pop_head (&self->messages));
  self->timeout = g_timeout_add_once (FADE_MILLISECONDS, on_faded, self);
}

static void
show_first_message (EmberToastQueue *self)
{
  g_autofree char *markup = g_markup_escape_text (g_queue_peek_head (&self->messages), -1);

  self->toast = adw_toast_new (markup);
  g_signal_connect_swapped (self->toast, "dismissed", G_CALLBACK (on_dismissed), self);
  adw_toast_overlay_add_toast (self->overlay, g_object_ref (self->toast));
}

void
ember_toast_queue_push (EmberToastQueue *self, const char *message)
{
  if (g_queue_find_custom (&self->messages, message, (GCompareFunc) g_strcmp0) != nullptr)
    return;
  g_queue_push_tail (&self->messages, g_strdup (message));
  if (self->messages.length == 1 && self->timeout == 0)
    show_first_message (self);
}

void
ember_toast_queue_clear (EmberToastQueue *self)
{
  disconnect_toast (self);
  g_clear_handle_id (&self->timeout, g_source_remove);
  g_queue_clear_full (&self->messages, g_free);
}
