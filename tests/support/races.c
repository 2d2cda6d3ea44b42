/* GLib's futex locks and reference counts are not instrumented by ThreadSanitizer. The linker redirects our calls to
 * these wrappers, which annotate the happens-before relations. */

#include <gio/gio.h>

void __tsan_acquire (void *address);
void __tsan_release (void *address);
void AnnotateIgnoreWritesBegin (const char *file, int line);
void AnnotateIgnoreWritesEnd (const char *file, int line);

void __real_g_mutex_lock (GMutex *mutex);
void __real_g_mutex_unlock (GMutex *mutex);
void __real_g_cond_wait (GCond *cond, GMutex *mutex);
void __real_g_once_init_leave (volatile void *location, gsize result);
gboolean __real_g_once_init_enter (volatile void *location);
void __real_g_atomic_rc_box_release_full (gpointer box, GDestroyNotify clear);
void __real_g_async_queue_push_front (GAsyncQueue *queue, gpointer item);
gpointer __real_g_async_queue_try_pop (GAsyncQueue *queue);

static _Thread_local GDestroyNotify pending_clear;

/* NOLINTBEGIN(misc-use-internal-linkage): the linker and ThreadSanitizer find these by name. */
void
__wrap_g_mutex_lock (GMutex *mutex)
{
  __real_g_mutex_lock (mutex);
  __tsan_acquire (mutex);
}

void
__wrap_g_mutex_unlock (GMutex *mutex)
{
  __tsan_release (mutex);
  __real_g_mutex_unlock (mutex);
}

void
__wrap_g_cond_wait (GCond *cond, GMutex *mutex)
{
  __tsan_release (mutex);
  __real_g_cond_wait (cond, mutex);
  __tsan_acquire (mutex);
}

gboolean
__wrap_g_once_init_enter (volatile void *location)
{
  const gboolean is_first = __real_g_once_init_enter (location);

  __tsan_acquire ((void *) location);
  return is_first;
}

void
__wrap_g_once_init_leave (volatile void *location, gsize result)
{
  __tsan_release ((void *) location);
  __real_g_once_init_leave (location, result);
}

static void
acquire_and_clear (gpointer box)
{
  __tsan_acquire (box);
  pending_clear (box);
}

void
__wrap_g_atomic_rc_box_release_full (gpointer box, GDestroyNotify clear)
{
  __tsan_release (box);
  pending_clear = clear;
  __real_g_atomic_rc_box_release_full (box, acquire_and_clear);
}

/* These two allocate and free the queue's nodes under an internal lock. */
void
__wrap_g_async_queue_push_front (GAsyncQueue *queue, gpointer item)
{
  __tsan_release (queue);
  AnnotateIgnoreWritesBegin (__FILE__, __LINE__);
  __real_g_async_queue_push_front (queue, item);
  AnnotateIgnoreWritesEnd (__FILE__, __LINE__);
}

gpointer
__wrap_g_async_queue_try_pop (GAsyncQueue *queue)
{
  AnnotateIgnoreWritesBegin (__FILE__, __LINE__);

  gpointer item = __real_g_async_queue_try_pop (queue);

  AnnotateIgnoreWritesEnd (__FILE__, __LINE__);
  __tsan_acquire (queue);
  return item;
}

/* GCancellable creates and signals its file descriptor under an internal lock. */
const char *
__tsan_default_suppressions (void)
{
  return "race:eventfd";
}
/* NOLINTEND(misc-use-internal-linkage) */
