#include "app/cli/progress.h"

#include <glib/gi18n.h>
#include <stdio.h>
#include <unistd.h>

static constexpr guint64 PROGRESS_DELAY = 500 * G_TIME_SPAN_MILLISECOND;
static constexpr guint64 UPDATE_INTERVAL = 100 * G_TIME_SPAN_MILLISECOND;
#define CLEAR_LINE "\r\033[K"

static gpointer
show_progress (gpointer user_data)
{
  EmberProgress *self = user_data;

  if (g_async_queue_timeout_pop (self->stop, PROGRESS_DELAY) != nullptr)
    return nullptr;
  do
    {
      const int thousandths = g_atomic_int_get (&self->thousandths);

      fputs (CLEAR_LINE, stderr);
      fprintf (stderr, thousandths > 0 ? _ ("Reading… %d %%") : _ ("Reading…"), thousandths / 10);
    }
  while (g_async_queue_timeout_pop (self->stop, UPDATE_INTERVAL) == nullptr);
  fputs (CLEAR_LINE, stderr);
  return nullptr;
}

void
ember_progress_start (EmberProgress *self)
{
  *self = (EmberProgress){};
  if (!isatty (STDERR_FILENO) || g_strcmp0 (g_getenv ("TERM"), "dumb") == 0)
    return;
  self->stop = g_async_queue_new ();
  self->thread = g_thread_new ("emberline-progress", show_progress, self);
}

void
ember_progress_stop (EmberProgress *self)
{
  if (self->thread == nullptr)
    return;
  g_async_queue_push (self->stop, self);
  g_thread_join (self->thread);
  g_async_queue_unref (self->stop);
}
