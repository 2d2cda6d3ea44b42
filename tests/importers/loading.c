/* Lazy loading, cancellation, and imported data that the command line does not show. */
#include <glib/gstdio.h>
#include <unistd.h>

#include "importers/import.h"
#include "importers/sources/finder.h"
#include "model/analysis/execution.h"
#include "model/display/initial-selection.h"
#include "model/store/lazy-load.h"

static constexpr guint N_COPIES = 40;

static GFile *
write_file (const char *contents, gssize length)
{
  char *path;
  GFile *file;

  close (g_file_open_tmp (nullptr, &path, nullptr));
  g_assert_true (g_file_set_contents_full (path, contents, length, G_FILE_SET_CONTENTS_NONE, 0600, nullptr));
  file = g_file_new_for_path (path);
  g_free (path);
  return file;
}

static GFile *
get_sample (void)
{
  return g_file_new_for_path (g_test_get_filename (G_TEST_DIST, "tests", "samples", "bookshop.jfr", nullptr));
}

static GFile *
write_large_recording (void)
{
  g_autoptr (GFile) sample = get_sample ();
  g_autoptr (GBytes) bytes = g_file_load_bytes (sample, nullptr, nullptr, nullptr);
  g_autoptr (GString) contents = g_string_new (nullptr);

  for (guint i = 0; i < N_COPIES; i++)
    g_string_append_len (contents, g_bytes_get_data (bytes, nullptr), (gssize) g_bytes_get_size (bytes));
  return write_file (contents->str, (gssize) contents->len);
}

static EmberSlice *
create_slice (EmberProfile *profile, const char *metric, GError **error)
{
  g_autoptr (EmberQuery) query = ember_query_new (metric);

  return ember_slice_new (profile, query, nullptr, error);
}

static EmberProfile *
import_text (const char *text)
{
  g_autoptr (GFile) file = write_file (text, -1);
  EmberProfile *profile = ember_import (file, nullptr, nullptr, nullptr);

  g_file_delete (file, nullptr, nullptr);
  return profile;
}

static void
test_lazy_metric (void)
{
  g_autoptr (GFile) sample = get_sample ();
  g_autoptr (GFile) file = write_large_recording ();
  g_autoptr (EmberProfile) single_copy = ember_import (sample, nullptr, nullptr, nullptr);
  g_autoptr (EmberProfile) profile = ember_import (file, nullptr, nullptr, nullptr);
  g_autoptr (EmberSlice) slice = nullptr;

  g_assert_true (ember_profile_find_metric (profile, "cpu")->loaded);
  g_assert_false (ember_profile_find_metric (profile, "monitor")->loaded);
  g_file_delete (file, nullptr, nullptr);
  slice = create_slice (profile, "monitor", nullptr);
  g_assert_cmpuint (slice->total.weight, ==,
                    N_COPIES * ember_profile_find_metric (single_copy, "monitor")->total.weight);
}

static EmberLazyLoadFunc original_lazy_load;
static guint lazy_load_count;

static EmberProfile *
count_lazy_load (EmberProfile *profile, const char *key, gpointer user_data, GCancellable *cancellable, GError **error)
{
  EmberProfile *lazy_profile = original_lazy_load (profile, key, user_data, cancellable, error);

  lazy_load_count++;
  /* The samples of the metric that is already loaded are not stored again. */
  g_assert_false (ember_profile_find_metric (lazy_profile, "cpu")->loaded);
  return lazy_profile;
}

static void
test_all_metrics_load_in_one_pass (void)
{
  g_autoptr (GFile) sample = get_sample ();
  g_autoptr (GFile) file = write_large_recording ();
  g_autoptr (EmberProfile) single_copy = ember_import (sample, nullptr, nullptr, nullptr);
  g_autoptr (EmberProfile) profile = ember_import (file, nullptr, nullptr, nullptr);

  g_file_delete (file, nullptr, nullptr);
  original_lazy_load = profile->lazy_load;
  profile->lazy_load = count_lazy_load;
  g_assert_true (ember_profile_load_all_metrics (profile, nullptr, nullptr));
  g_assert_cmpuint (profile->metrics->len, >, 3);
  for (guint i = 0; i < profile->metrics->len; i++)
    {
      const char *id = ((const EmberMetric *) g_ptr_array_index (profile->metrics, i))->spec.id;
      g_autoptr (EmberSlice) slice = create_slice (profile, id, nullptr);

      g_assert_cmpuint (slice->total.count, ==, N_COPIES * ember_profile_find_metric (single_copy, id)->total.count);
    }
  g_assert_cmpuint (lazy_load_count, ==, 1);
}

static void
test_file_shrinks_before_lazy_load (void)
{
  g_autoptr (GFile) file = write_large_recording ();
  g_autoptr (EmberProfile) profile = ember_import (file, nullptr, nullptr, nullptr);
  g_autoptr (GError) error = nullptr;

  g_assert_cmpint (truncate (g_file_peek_path (file), 1000000), ==, 0);
  g_assert_null (create_slice (profile, "monitor", &error));
  g_assert_nonnull (strstr (error->message, "changed"));
  g_file_delete (file, nullptr, nullptr);
}

static void
test_cancel (void)
{
  g_autoptr (GFile) sample = get_sample ();
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  g_autoptr (GError) error = nullptr;

  g_cancellable_cancel (cancellable);
  g_assert_null (ember_import (sample, nullptr, cancellable, &error));
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
}

static void
test_markers_and_series (void)
{
  g_autoptr (GFile) sample = get_sample ();
  g_autoptr (EmberProfile) profile = ember_import (sample, nullptr, nullptr, nullptr);

  /* As `jfr summary` counts jdk.GCPhasePause, jdk.CPULoad and jdk.GCHeapSummary. */
  g_assert_cmpuint (profile->markers->len, ==, 12);
  g_assert_cmpuint (profile->series->len, ==, 3);
  g_assert_cmpuint (((EmberSeries *) g_ptr_array_index (profile->series, 0))->points->len, ==, 33);
  g_assert_cmpuint (((EmberSeries *) g_ptr_array_index (profile->series, 2))->points->len, ==, 24);
  g_assert_cmpint (g_array_index (profile->markers, EmberMarker, 0).time, >=, profile->start);
}

static void
test_initial_selection_in_library (void)
{
  g_autoptr (GFile) sample = get_sample ();
  g_autoptr (EmberProfile) profile = ember_import (sample, nullptr, nullptr, nullptr);
  g_autoptr (EmberFileFinder) finder = ember_file_finder_new (sample);
  g_autoptr (EmberSlice) cpu = create_slice (profile, "cpu", nullptr);
  g_autoptr (EmberSlice) sleep = create_slice (profile, "sleep", nullptr);
  const EmberInitialSelection application = ember_find_initial_selection (cpu, EMBER_SOURCE_FINDER (finder));
  const EmberInitialSelection library = ember_find_initial_selection (sleep, EMBER_SOURCE_FINDER (finder));

  g_assert_cmpstr (ember_symbols_get_function (profile->symbols, application.function)->name, ==,
                   "Bookshop$Search.distance");
  g_assert_cmpuint (ember_symbols_get_frame (profile->symbols, application.location)->line, ==, 39);
  g_assert_cmpstr (ember_symbols_get_function (profile->symbols, library.function)->name, ==, "Bookshop.pause");
  g_assert_cmpuint (ember_symbols_get_frame (profile->symbols, library.location)->line, ==, 125);
}

static void
test_initial_selection_skips_negligible_own_code (void)
{
  g_autoptr (EmberProfile) profile = import_text ("java.util.HashMap.put_[j] 999\nshop.Main.main_[j] 1\n");
  g_autoptr (EmberSlice) slice = create_slice (profile, nullptr, nullptr);
  const EmberInitialSelection selection = ember_find_initial_selection (slice, nullptr);

  g_assert_cmpstr (ember_symbols_get_function (profile->symbols, selection.function)->name, ==,
                   "java.util.HashMap.put");
}

static void
test_initial_selection_skips_pseudo_frames (void)
{
  g_autoptr (EmberProfile) profile =
      import_text ("main;[unknown] 90\nmain;Interpreter 80\nmain;itable stub 70\nmain;(program) 60\nmain;work 10\n");
  g_autoptr (EmberSlice) slice = create_slice (profile, nullptr, nullptr);

  g_assert_cmpstr (ember_symbols_get_function (profile->symbols, ember_find_initial_function (slice))->name, ==,
                   "work");
}

static void
test_initial_selection_of_a_wait_is_in_user_space (void)
{
  g_autoptr (EmberProfile) profile = import_text ("app 7 1.0: 30 offcpu-time:\n\t1 schedule ([kernel.kallsyms])\n"
                                                  "\t2 read (/lib/libc.so.6)\n\n"
                                                  "app 7 2.0: 50 offcpu-time:\n\t1 schedule ([kernel.kallsyms])\n"
                                                  "\t3 [unknown] (/lib/libc.so.6)\n\t4 fsync (/lib/libc.so.6)\n\n");
  g_autoptr (EmberSlice) slice = create_slice (profile, nullptr, nullptr);

  g_assert_cmpstr (
      ember_symbols_get_function (profile->symbols, ember_find_initial_selection (slice, nullptr).function)->name, ==,
      "fsync");
}

static char *
format_execution (const char *text, EmberExecutionMode mode)
{
  g_autoptr (EmberProfile) profile = import_text (text);
  g_autoptr (EmberSlice) slice = create_slice (profile, nullptr, nullptr);
  g_autoptr (EmberExecution) execution = ember_execution_new (slice, 0, nullptr, nullptr);
  g_autoptr (GArray) spans = ember_execution_lay_out (execution, 0, G_MAXINT64, 1, nullptr);
  GString *output = g_string_new (nullptr);

  g_assert_cmpint (execution->mode, ==, mode);
  for (guint i = 0; i < spans->len; i++)
    {
      const EmberSpan *span = &g_array_index (spans, EmberSpan, i);

      g_string_append_printf (output, "%u:%s:%d-%d ", span->depth,
                              ember_symbols_get_frame_function (profile->symbols, span->frame)->name, (int) span->start,
                              (int) span->end);
    }
  return g_string_free (output, false);
}

static void
test_execution (void)
{
  g_autofree char *exact = format_execution (
      " Units :: RAW_CYCLES\n 5 > J:A.f()V t\n 10 < J:A.f()V t\n 0 > J:A.f()V t\n 20 < J:A.f()V t\n 5 "
      "< I:A.outer()V t\n 1 > J:A.open()V t\n 2 > J:A.f()V t\n 3 < J:A.f()V t\n",
      EMBER_EXECUTION_EXACT);
  g_autofree char *aggregated = format_execution (
      "LV CALLS CEE RAW_CYCLES NAME\n0 0 1 0 t\n1 1 2 5 A.main()V\n2 1 0 10 A.z()V\n2 1 0 30 A.a()V\n",
      EMBER_EXECUTION_AGGREGATED);
  g_autofree char *sampled =
      format_execution ("p 1 1.000000000: 1 cycles:\n\t1 f (/p)\n\t2 main (/p)\n\np 1 1.000000010: 1 cycles:\n\t1 g "
                        "(/p)\n\t2 main (/p)\n\np 1 1.000000020: 1 cycles:\n\t1 g (/p)\n\t2 main (/p)\n\n"
                        "p 1 1.000000500: 1 cycles:\n\t1 g (/p)\n\t2 main (/p)\n",
                        EMBER_EXECUTION_SAMPLED);

  g_assert_cmpstr (exact, ==, "0:A.outer:0-40 1:A.f:5-15 1:A.f:15-35 0:A.open:41-46 1:A.f:43-46 ");
  g_assert_cmpstr (aggregated, ==, "0:A.main:0-45 1:A.z:0-10 1:A.a:10-40 ");
  g_assert_cmpstr (sampled, ==, "0:main:0-30 1:f:0-10 1:g:10-30 0:main:500-510 1:g:500-510 ");
}

static void
test_execution_of_a_deep_stack (void)
{
  g_autoptr (GString) text = g_string_new ("p 1 1.0: 7 cycles:\n");
  g_autofree char *output = nullptr;

  for (guint i = 0; i < 5001; i++)
    g_string_append (text, "\t1 f (/p)\n");
  output = format_execution (text->str, EMBER_EXECUTION_SAMPLED);
  g_assert_true (g_str_has_suffix (output, " 4095:f:0-1000000 "));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, nullptr);
  g_test_add_func ("/lazy/metric", test_lazy_metric);
  g_test_add_func ("/lazy/all-metrics", test_all_metrics_load_in_one_pass);
  g_test_add_func ("/lazy/file-shrinks", test_file_shrinks_before_lazy_load);
  g_test_add_func ("/cancel", test_cancel);
  g_test_add_func ("/jfr/markers-and-series", test_markers_and_series);
  g_test_add_func ("/initial-selection/library", test_initial_selection_in_library);
  g_test_add_func ("/initial-selection/negligible", test_initial_selection_skips_negligible_own_code);
  g_test_add_func ("/initial-selection/bracketed", test_initial_selection_skips_pseudo_frames);
  g_test_add_func ("/initial-selection/wait-in-user-space", test_initial_selection_of_a_wait_is_in_user_space);
  g_test_add_func ("/execution", test_execution);
  g_test_add_func ("/execution/deep", test_execution_of_a_deep_stack);
  return g_test_run ();
}
