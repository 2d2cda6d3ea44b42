/* GLib aborts when an allocation fails, and the kernel may kill the process before one does. Operations whose memory
 * use depends on the input therefore poll the available memory. */
#pragma once

#include <gio/gio.h>

/* Returns the bytes that the process can still allocate, given physical memory, its cgroups and its resource limits. */
guint64 ember_memory_measure_available (void);
/* Returns the bytes that the limits of the cgroup `group` under `mount`, and of its ancestors, still allow. */
guint64 ember_memory_measure_group (const char *mount, const char *group);

/* Fails with EMBER_ERROR_OUT_OF_MEMORY if less than the reserve would remain after `byte_count` more bytes are
 * allocated. Cheap enough for every read of a file. */
[[nodiscard]] bool ember_memory_check (gsize byte_count, GError **error);

/* Passes a failure of ember_memory_check() to ember_cancellable_abort(). Returns false if `cancellable` is cancelled
 * for any reason. With a null `cancellable`, checks nothing and returns true. */
bool ember_memory_poll (gsize byte_count, GCancellable *cancellable);

/* Call before each append to an `array` that grows with the sample count. Polls for the memory to double it, and to
 * sort it or index it with an EmberMap. */
static inline bool
ember_memory_poll_append (GArray *array, GCancellable *cancellable)
{
  return array->len % 4096 != 0 ||
         ember_memory_poll ((gsize) array->len * (2 * g_array_get_element_size (array) + 48), cancellable);
}
