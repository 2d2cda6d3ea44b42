#include "model/base/memory-limit.h"

#include <glib/gi18n.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/resource.h>

#include "model/base/error.h"
#include "model/base/str.h"

/* Covers the allocations between two measurements, and the rest of the process, such as the window. */
static constexpr guint64 RESERVE_BYTES = 96 << 20;

/* Available memory is measured again after this time, and for each request that exceeds a sixteenth of it. */
static constexpr gint64 POLL_INTERVAL_MICROSECONDS = 5000;

/* Returns the number after `key` in the file at `path`, times `unit`, or `fallback` if there is none. */
static guint64
read_number (const char *path, const char *key, guint64 unit, guint64 fallback)
{
  g_autofree char *text = nullptr;
  char *end;

  if (!g_file_get_contents (path, &text, nullptr, nullptr) || strstr (text, key) == nullptr)
    return fallback;

  const char *digits = strstr (text, key) + strlen (key);
  const guint64 number = g_ascii_strtoull (digits, &end, 10);

  return end > digits ? number * unit : fallback;
}

static guint64
measure_remaining (guint64 limit, const char *path, const char *key, guint64 unit)
{
  return limit == G_MAXUINT64 ? limit : limit - MIN (limit, read_number (path, key, unit, 0));
}

/* Returns the bytes that the rlimit `resource` still allows. `usage_key` names its usage in /proc/self/status. */
static guint64
measure_resource (unsigned resource, const char *usage_key)
{
  struct rlimit limit;

  if (getrlimit (resource, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY)
    return G_MAXUINT64;
  return measure_remaining (limit.rlim_cur, "/proc/self/status", usage_key, 1024);
}

/* Only anonymous memory counts as used, because the kernel reclaims the page cache. */
guint64
ember_memory_measure_group (const char *mount, const char *group)
{
  guint64 available_bytes = G_MAXUINT64;

  for (const char *end = group + strlen (group); end != nullptr; end = memrchr (group, '/', (gsize) (end - group)))
    {
      g_autofree char *limit_path = g_strdup_printf ("%s%.*s/memory.max", mount, (int) (end - group), group);
      g_autofree char *stat_path = g_strdup_printf ("%s%.*s/memory.stat", mount, (int) (end - group), group);
      const guint64 limit = read_number (limit_path, "", 1, G_MAXUINT64);
      const guint64 group_bytes = measure_remaining (limit, stat_path, "anon ", 1);

      available_bytes = MIN (available_bytes, group_bytes);
    }
  return available_bytes;
}

static gpointer
find_own_group (gpointer unused)
{
  g_autofree char *text = nullptr;
  EmberStr group = ember_str_slice_after (
      ember_str (g_file_get_contents ("/proc/self/cgroup", &text, nullptr, nullptr) ? text : nullptr), "0::");

  return ember_str_dup (ember_str_take_until (&group, '\n'));
}

guint64
ember_memory_measure_available (void)
{
  static GOnce own_group = G_ONCE_INIT;
  const guint64 physical_bytes = read_number ("/proc/meminfo", "MemAvailable:", 1024, G_MAXUINT64);
  const guint64 group_bytes =
      ember_memory_measure_group ("/sys/fs/cgroup", g_once (&own_group, find_own_group, nullptr));
  const guint64 address_space_bytes = measure_resource (RLIMIT_AS, "VmSize:");
  const guint64 data_bytes = measure_resource (RLIMIT_DATA, "VmData:");

  return MIN (MIN (physical_bytes, group_bytes), MIN (address_space_bytes, data_bytes));
}

bool
ember_memory_check (gsize byte_count, GError **error)
{
  static _Atomic gint64 next_poll_time;
  static _Atomic guint64 last_available_bytes = G_MAXUINT64;
  const gint64 now = g_get_monotonic_time ();
  guint64 available_bytes = last_available_bytes;

  if (now >= next_poll_time || byte_count > available_bytes / 16 || available_bytes < RESERVE_BYTES + byte_count)
    {
      next_poll_time = now + POLL_INTERVAL_MICROSECONDS;
      last_available_bytes = available_bytes = ember_memory_measure_available ();
    }
  if (available_bytes >= RESERVE_BYTES && available_bytes - RESERVE_BYTES >= byte_count)
    return true;
  g_set_error_literal (error, EMBER_ERROR, EMBER_ERROR_OUT_OF_MEMORY,
                       _ ("There is not enough memory for this. Close other captures or programs."));
  return false;
}

bool
ember_memory_poll (gsize byte_count, GCancellable *cancellable)
{
  GError *error = nullptr;

  if (cancellable != nullptr && !g_cancellable_is_cancelled (cancellable) && !ember_memory_check (byte_count, &error))
    ember_cancellable_abort (cancellable, error);
  return !g_cancellable_is_cancelled (cancellable);
}
