/* Truncates and corrupts every fixture at many offsets. The result must be the intact part with a notice, or an error.
 */

#include <pthread.h>

#include "importers/import.h"

#include "model/base/hash.h"
#include "tests/support/invariants.h"
#include "tests/support/memory-file.h"

static constexpr guint DEPTH = 100000;
static constexpr guint N_TRUNCATIONS = 100;
static constexpr guint N_CORRUPTIONS = 80;

typedef struct
{
  bool is_rejected;
  bool has_notice;
  bool rows_end_in_names; /* so the last field of a row can contain blanks */
  guint64 n_samples;
  guint64 digest; /* of every metric's stacks and their weights */
} ImportResult;

static guint64
hash_metric (EmberProfile *profile, const EmberMetric *metric)
{
  g_autoptr (EmberQuery) query = ember_query_new (metric->spec.id);
  g_autoptr (EmberSlice) slice = ember_slice_new (profile, query, nullptr, nullptr);
  g_autoptr (GArray) frames = g_array_new (false, false, sizeof (EmberFrameId));
  guint64 digest = 0;

  for (guint32 entry = 0; entry < slice->n_entries; entry++)
    {
      guint64 hash = ember_hash (ember_str (metric->spec.id));

      ember_slice_get_frames (slice, entry, slice->segments[entry].length, frames);
      for (guint i = 0; i < frames->len; i++)
        hash = ember_hash_pair (
            hash, ember_symbols_get_frame_function (slice->symbols, g_array_index (frames, EmberFrameId, i))->key);
      digest += hash * slice->self_costs[entry].weight;
    }
  return digest;
}

static ImportResult
import_bytes (const char *data, gsize length)
{
  g_auto (MemoryFile) capture = memory_file_new (data, length);
  g_autoptr (GError) error = nullptr;
  g_autoptr (EmberProfile) profile = ember_import (capture.file, nullptr, nullptr, &error);
  ImportResult result = { .is_rejected = profile == nullptr };

  if (profile == nullptr)
    {
      g_assert_true (g_utf8_validate (error->message, -1, nullptr));
      g_assert_cmpuint (strlen (error->message), >, 10);
      return result;
    }
  assert_profile_invariants (profile);
  assert_event_invariants (profile);
  for (guint i = 0; i < profile->notices->len; i++)
    result.has_notice |= g_strv_contains ((const char *const[]){ "incomplete-file", "unparsed-lines", nullptr },
                                          g_array_index (profile->notices, EmberNotice, i).kind);
  for (guint i = 0; i < profile->metrics->len; i++)
    {
      const EmberMetric *metric = g_ptr_array_index (profile->metrics, i);

      result.digest += hash_metric (profile, metric);
      result.n_samples += metric->total.count;
    }
  result.rows_end_in_names = g_str_equal (profile->format, "oprofile") || g_str_equal (profile->format, "tprof");
  result.is_rejected = profile->metrics->len == 0;
  assert_comparison_invariants (profile);
  return result;
}

/* Returns whether `contents`, truncated to `length`, may load without a notice. Truncation is undetectable at the end
 * of a line, in its last field (the final line feed is optional), and in a single line or sample. At any other offset,
 * the remainder of the line must not change the result. */
static bool
is_undetectable_truncation (EmberStr contents, gsize length, ImportResult result)
{
  EmberStr remaining_text = ember_str_slice_from (contents, contents.data + length);
  EmberStr removed_text = ember_str_take_until (&remaining_text, '\n');
  const ImportResult full_line_result = import_bytes (contents.data, (gsize) (remaining_text.data - contents.data));
  const char *line_feed = ember_str_find_last ((EmberStr){ contents.data, length }, '\n');

  if (!g_utf8_validate_len (contents.data, contents.length, nullptr))
    return ember_str_has_prefix (ember_str_slice_from (contents, contents.data + length), "FLR") ||
           result.digest == import_bytes (contents.data, contents.length).digest;
  ember_str_take_word (&removed_text);
  return removed_text.length == 0 || line_feed == nullptr || result.n_samples == 1 ||
         ember_str_trim (ember_str_from_range (line_feed + 1, contents.data + length)).length == 0 ||
         result.digest == full_line_result.digest ||
         (result.rows_end_in_names && result.n_samples == full_line_result.n_samples);
}

static void
check_truncations (const char *path, EmberStr contents, GRand *rng)
{
  for (guint i = 0; i < N_TRUNCATIONS; i++)
    {
      const gsize length = (gsize) g_rand_int_range (rng, 1, (gint32) contents.length);
      const ImportResult result = import_bytes (contents.data, length);

      if (!result.is_rejected && !result.has_notice && !is_undetectable_truncation (contents, length, result))
        {
          g_test_message ("%s is silently wrong when it is truncated to %" G_GSIZE_FORMAT " bytes", path, length);
          g_test_fail ();
        }
    }
}

static void
check_corruptions (EmberStr contents, GRand *rng)
{
  static const char *const patches[] = {
    "\n", " ", "\x7f", "\x80", "\xff\xff\xff\xff\xff\xff\xff\xff\x7f", "9223372036854775807", "-1"
  };

  for (guint i = 0; i < N_CORRUPTIONS; i++)
    {
      g_autoptr (GString) corrupted = g_string_new_len (contents.data, (gssize) contents.length);

      for (guint j = 0; j <= i % 3; j++)
        {
          const gsize offset = (gsize) g_rand_int_range (rng, 0, (gint32) contents.length);

          if (i % 2 == 0)
            g_string_overwrite (corrupted, offset, patches[g_rand_int_range (rng, 0, G_N_ELEMENTS (patches))]);
          else
            corrupted->str[offset] = (char) g_rand_int (rng);
        }
      import_bytes (corrupted->str, corrupted->len);
    }
}

static void
test_fixture (gconstpointer path)
{
  g_autoptr (GRand) rng = g_rand_new_with_seed (1);
  g_autofree char *data = nullptr;
  gsize length;

  g_assert_true (g_file_get_contents (path, &data, &length, nullptr));
  g_assert_false (import_bytes (data, length).is_rejected);
  check_truncations (path, (EmberStr){ data, length }, rng);
  check_corruptions ((EmberStr){ data, length }, rng);
}

static gpointer
analyze_text (gpointer text)
{
  g_auto (MemoryFile) capture = memory_file_new (text, strlen (text));
  g_autoptr (EmberProfile) profile = ember_import (capture.file, nullptr, nullptr, nullptr);

  assert_profile_invariants (profile);
  assert_comparison_invariants (profile);
  return GUINT_TO_POINTER (ember_profile_find_metric (profile, nullptr)->total.weight);
}

/* Runs on a thread with less than three bytes of stack per frame of the capture. */
static void
test_no_analysis_recurses (void)
{
  g_autoptr (GString) sampled = g_string_new ("p 1 1.0: 7 cycles:\n");
  g_autoptr (GString) traced = g_string_new (nullptr);
  pthread_attr_t attributes;

  for (guint i = 0; i <= DEPTH; i++)
    {
      g_string_append_printf (sampled, "\t1 f%u (/p)\n", i % 1000);
      g_string_append_printf (traced, "1 > A.f%u()V t\n", i % 1000);
    }
  pthread_attr_init (&attributes);
  pthread_attr_setstacksize (&attributes, (gsize) 256 * 1024);
  for (guint i = 0; i < 2; i++)
    {
      pthread_t thread;
      gpointer total;

      g_assert_cmpint (pthread_create (&thread, &attributes, analyze_text, i == 0 ? sampled->str : traced->str), ==, 0);
      pthread_join (thread, &total);
      g_assert_cmpuint (GPOINTER_TO_UINT (total), ==, i == 0 ? 7 : DEPTH + 1);
    }
  pthread_attr_destroy (&attributes);
}

int
main (int argc, char **argv)
{
  g_autofree char *directory = nullptr;
  g_autoptr (GDir) entries = nullptr;

  g_test_init (&argc, &argv, nullptr);
  directory = g_test_build_filename (G_TEST_DIST, "tests", "fixtures", nullptr);
  entries = g_dir_open (directory, 0, nullptr);
  g_assert_nonnull (entries);
  for (const char *name; (name = g_dir_read_name (entries)) != nullptr;)
    {
      g_autofree char *test_path = g_strconcat ("/corruption/", name, nullptr);

      g_test_add_data_func_full (test_path, g_build_filename (directory, name, nullptr), test_fixture, g_free);
    }
  g_test_add_func ("/no-recursion", test_no_analysis_recurses);
  return g_test_run ();
}
