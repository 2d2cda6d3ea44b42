/* Concurrent events during a load: changes to the file, cancellation, memory exhaustion and other threads.
 * "./dev races" runs this under ThreadSanitizer. */

#include <fcntl.h>
#include <glib/gstdio.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "importers/import.h"

#include "model/base/parallel.h"
#include "tests/support/invariants.h"
#include "tests/support/memory-file.h"

static constexpr gsize MIB = (gsize) 1024 * 1024;
static constexpr guint N_THREADS = 4;

/* Each of these stays valid when it is concatenated with itself. */
static const char *const fixtures[] = {
  "tests/samples/bookshop.jfr",   "tests/fixtures/chains.perf",   "tests/fixtures/waits.perf",
  "tests/fixtures/stacks.folded", "tests/fixtures/calls.log-gen",
};

typedef struct
{
  GFile *file;
  GCancellable *cancellable;
  int progress;
  int is_done;
  int tid;
  GError *error;
  GThread *thread;
} AsyncLoad;

static gpointer
run_load (gpointer data)
{
  AsyncLoad *load = data;

  g_atomic_int_set (&load->tid, gettid ());
  EmberProfile *profile =
      ember_import (load->file, &(EmberImportOptions){ .progress = &load->progress }, load->cancellable, &load->error);

  g_atomic_int_set (&load->is_done, true);
  return profile;
}

/* Returns once the load has finished or reached `progress`, in thousandths. */
static void
start_load (AsyncLoad *load, GFile *file, int progress)
{
  *load = (AsyncLoad){ .file = file, .cancellable = g_cancellable_new () };
  load->thread = g_thread_new ("load", run_load, load);
  while (g_atomic_int_get (&load->progress) < progress && !g_atomic_int_get (&load->is_done))
    g_usleep (50);
}

static EmberProfile *
finish_load (AsyncLoad *load, GError **error)
{
  EmberProfile *profile = g_thread_join (load->thread);

  if (profile == nullptr)
    g_propagate_error (error, load->error);
  g_object_unref (load->cancellable);
  return profile;
}

/* JFR metrics are loaded lazily only in files of at least 4 MiB. */
static MemoryFile
repeat_fixture (const char *fixture)
{
  const gsize size = (g_str_has_suffix (fixture, ".jfr") ? 5 : 2) * MIB;
  g_autoptr (GString) contents = g_string_new (nullptr);
  g_autofree char *data = nullptr;
  gsize length;

  g_assert_true (g_file_get_contents (g_test_get_filename (G_TEST_DIST, fixture, nullptr), &data, &length, nullptr));
  while (contents->len < size)
    g_string_append_len (contents, data, (gssize) length);
  return memory_file_new (contents->str, contents->len);
}

static guint64
get_total (const EmberProfile *profile)
{
  return ember_profile_find_metric (profile, nullptr)->total.weight;
}

static guint64
measure_total (GFile *file)
{
  g_autoptr (EmberProfile) profile = ember_import (file, nullptr, nullptr, nullptr);

  return get_total (profile);
}

static bool
has_notice (const EmberProfile *profile, const char *substring)
{
  for (guint i = 0; i < profile->notices->len; i++)
    if (strstr (g_array_index (profile->notices, EmberNotice, i).message, substring) != nullptr)
      return true;
  return false;
}

static void
test_cancel_during_load (gconstpointer fixture)
{
  g_auto (MemoryFile) capture = repeat_fixture (fixture);
  const guint64 total = measure_total (capture.file);

  for (int progress = 0; progress < 1000; progress += 330)
    {
      g_autoptr (EmberProfile) profile = nullptr;
      g_autoptr (GError) error = nullptr;
      AsyncLoad load;

      start_load (&load, capture.file, progress);
      g_cancellable_cancel (load.cancellable);
      profile = finish_load (&load, &error);
      if (profile != nullptr)
        g_assert_cmpuint (get_total (profile), ==, total);
      else
        g_assert_error (error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
    }
}

static void
test_file_shrinks (gconstpointer fixture)
{
  g_auto (MemoryFile) capture = repeat_fixture (fixture);
  const guint64 total = measure_total (capture.file);
  g_autoptr (EmberProfile) profile = nullptr;
  AsyncLoad load;

  start_load (&load, capture.file, 1);
  g_assert_cmpint (ftruncate (capture.fd, MIB), ==, 0);
  profile = finish_load (&load, nullptr);
  g_assert_cmpuint (get_total (profile), <=, total);
  g_assert_true (get_total (profile) == total || has_notice (profile, "shrank"));
}

static void
test_file_grows (gconstpointer fixture)
{
  g_auto (MemoryFile) capture = repeat_fixture (fixture);
  const guint64 total = measure_total (capture.file);
  g_autoptr (EmberProfile) profile = nullptr;
  bool is_before_end;
  AsyncLoad load;

  start_load (&load, capture.file, 1);
  g_assert_cmpint (write (capture.fd, "more;of 1\n", 10), ==, 10);
  is_before_end = g_atomic_int_get (&load.progress) < 500;
  profile = finish_load (&load, nullptr);
  g_assert_cmpuint (get_total (profile), ==, total);
  g_assert_true (!is_before_end || has_notice (profile, "written to"));
}

static gpointer
analyze_profile (gpointer profile)
{
  assert_profile_invariants (profile);
  return nullptr;
}

static gpointer
analyze_slice (gpointer slice)
{
  assert_slice_invariants (slice);
  return nullptr;
}

static void
test_threads_share_a_profile (gconstpointer fixture)
{
  g_auto (MemoryFile) capture = repeat_fixture (fixture);
  g_autoptr (EmberProfile) profile = ember_import (capture.file, nullptr, nullptr, nullptr);
  g_autoptr (EmberQuery) query = ember_query_new (nullptr);
  g_autoptr (EmberSlice) slice = ember_slice_new (profile, query, nullptr, nullptr);
  GThread *threads[N_THREADS];

  for (guint i = 0; i < N_THREADS; i++)
    threads[i] =
        i % 2 == 0 ? g_thread_new ("profile", analyze_profile, profile) : g_thread_new ("slice", analyze_slice, slice);
  for (guint i = 0; i < N_THREADS; i++)
    g_thread_join (threads[i]);
  g_assert_cmpuint (slice->total.weight, ==, get_total (profile));
}

/* Enough distinct stacks that the analyses, too, run on several threads. */
static void
test_many_stacks (void)
{
  g_autoptr (GString) text = g_string_new (nullptr);
  g_auto (MemoryFile) capture = { -1, nullptr };
  g_autoptr (EmberProfile) profile = nullptr;

  for (guint i = 0; i < 30000; i++)
    g_string_append_printf (text, "main;part%u;step%u;step%u;leaf%u 2\n", i % 7, i % 101, i % 103, i % 997);
  capture = memory_file_new (text->str, text->len);
  profile = ember_import (capture.file, nullptr, nullptr, nullptr);
  g_assert_cmpuint (get_total (profile), ==, 60000);
  assert_profile_invariants (profile);
  assert_comparison_invariants (profile);
}

static void
test_cancel_lazy_metric (void)
{
  g_auto (MemoryFile) capture = repeat_fixture (fixtures[0]);
  g_autoptr (EmberProfile) profile = ember_import (capture.file, nullptr, nullptr, nullptr);
  g_autoptr (EmberQuery) query = ember_query_new ("monitor");
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  g_autoptr (EmberSlice) slice = nullptr;
  g_autoptr (GError) error = nullptr;

  g_cancellable_cancel (cancellable);
  g_assert_null (ember_slice_new (profile, query, cancellable, &error));
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_CANCELLED);

  /* Data appended after the first load is ignored. */
  g_assert_cmpint (write (capture.fd, "FLR", 4), ==, 4);
  slice = ember_slice_new (profile, query, nullptr, nullptr);
  g_assert_cmpuint (slice->total.weight, ==, ember_profile_find_metric (profile, "monitor")->total.weight);
}

/* Waits until the thread of `load` has read all data from the pipe of `writer`, if that is not -1, and sleeps. */
static void
wait_until_blocked (AsyncLoad *load, int writer)
{
  while (g_atomic_int_get (&load->tid) == 0)
    g_thread_yield ();

  g_autofree char *path = g_strdup_printf ("/proc/self/task/%d/stat", g_atomic_int_get (&load->tid));

  for (bool is_blocked = false; !is_blocked; g_thread_yield ())
    {
      g_autofree char *status = nullptr;
      int unread_bytes = 0;

      if (writer >= 0)
        g_assert_no_errno (ioctl (writer, FIONREAD, &unread_bytes));
      g_assert_true (g_file_get_contents (path, &status, nullptr, nullptr));
      is_blocked = unread_bytes == 0 && strstr (status, ") S ") != nullptr;
    }
}

/* The load blocks in each case: the pipe has no writer, or its writer stops writing. */
static void
test_cancel_on_a_pipe (void)
{
  static const char *const prefixes[] = { nullptr, "a;b 1\n", "\x1f\x8b\x08" };
  g_autofree char *directory = g_dir_make_tmp (nullptr, nullptr);
  g_autoptr (GFile) file = g_file_new_build_filename (directory, "pipe", nullptr);

  g_assert_cmpint (mkfifo (g_file_peek_path (file), 0600), ==, 0);
  for (gsize i = 0; i < G_N_ELEMENTS (prefixes); i++)
    {
      const int writer = prefixes[i] != nullptr ? open (g_file_peek_path (file), O_RDWR) : -1;
      g_autoptr (GError) error = nullptr;
      AsyncLoad load;

      if (writer >= 0)
        g_assert_cmpint (write (writer, prefixes[i], strlen (prefixes[i])), >, 0);
      start_load (&load, file, 0);
      wait_until_blocked (&load, writer);
      g_cancellable_cancel (load.cancellable);
      g_assert_null (finish_load (&load, &error));
      g_assert_error (error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
      if (writer >= 0)
        close (writer);
    }
  g_file_delete (file, nullptr, nullptr);
  g_rmdir (directory);
}

/* The failure affects neither an open profile nor a later load. */
static void
test_out_of_memory (void)
{
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
  g_test_skip ("AddressSanitizer and ThreadSanitizer cannot run under a memory limit");
#else
  g_autoptr (GFile) sample = g_file_new_for_path (g_test_get_filename (G_TEST_DIST, fixtures[0], nullptr));
  g_autoptr (EmberProfile) open_profile = ember_import (sample, nullptr, nullptr, nullptr);
  g_autoptr (GString) text = g_string_new (nullptr);
  g_auto (MemoryFile) capture = { -1, nullptr };
  g_autoptr (GError) error = nullptr;
  g_autofree char *statm = nullptr;
  struct rlimit old_limit;

  for (guint i = 0; i < 2000000; i++)
    g_string_append_printf (text, "%x;_%x 1\n", i, i);
  capture = memory_file_new (text->str, text->len);
  g_assert_true (g_file_get_contents ("/proc/self/statm", &statm, nullptr, nullptr));
  getrlimit (RLIMIT_AS, &old_limit);
  setrlimit (RLIMIT_AS, &(struct rlimit){ g_ascii_strtoull (statm, nullptr, 10) * (guint64) getpagesize () + 400 * MIB,
                                          old_limit.rlim_max });

  g_assert_null (ember_import (capture.file, nullptr, nullptr, &error));
  g_assert_nonnull (strstr (error->message, "not enough memory"));
  assert_profile_invariants (open_profile);
  g_assert_cmpuint (measure_total (sample), ==, 629);
  setrlimit (RLIMIT_AS, &old_limit);
#endif
}

int
main (int argc, char **argv)
{
  static const struct
  {
    const char *name;
    GTestDataFunc func;
  } tests[] = { { "cancel", test_cancel_during_load },
                { "shrinks", test_file_shrinks },
                { "grows", test_file_grows },
                { "threads", test_threads_share_a_profile } };

  g_test_init (&argc, &argv, nullptr);
  ember_parallel_set_thread_limit (3);
  g_test_add_func ("/memory", test_out_of_memory);
  for (gsize i = 0; i < G_N_ELEMENTS (tests); i++)
    for (gsize j = 0; j < G_N_ELEMENTS (fixtures); j++)
      {
        g_autofree char *path = g_strconcat ("/", tests[i].name, strrchr (fixtures[j], '/'), nullptr);

        g_test_add_data_func (path, fixtures[j], tests[i].func);
      }
  g_test_add_func ("/cancel/lazy-metric", test_cancel_lazy_metric);
  g_test_add_func ("/cancel/pipe", test_cancel_on_a_pipe);
  g_test_add_func ("/threads/many-stacks", test_many_stacks);
  return g_test_run ();
}
