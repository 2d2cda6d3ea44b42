#include "model/base/parallel.h"
#include "model/base/units.h"
#include "model/source/declarations.h"
#include "model/store/names.h"
#include "model/store/samples.h"

static void
assert_label (EmberLabel label, const char *expected)
{
  g_assert_cmpstr (label.text, ==, expected);
}

static void
test_units (void)
{
  assert_label (ember_format_amount (3.731e9, EMBER_UNIT_NANOSECONDS), "3.73 s");
  assert_label (ember_format_amount (999700, EMBER_UNIT_NANOSECONDS), "1.00 ms");
  assert_label (ember_format_amount (1.2 * (1 << 30), EMBER_UNIT_BYTES), "1.20 GiB");
  assert_label (ember_format_amount (1, EMBER_UNIT_SAMPLES), "1 sample");
  assert_label (ember_format_amount (5412316, EMBER_UNIT_CYCLES), "5.41 M cycles");
  assert_label (ember_format_share (1, 100000), "<0.1 %");
  assert_label (ember_format_share (0, 0), "0.0 %");
  assert_label (ember_format_time (1250000000, 10000000), "1.25 s");
}

static void
test_map_accepts_every_key (void)
{
  g_auto (EmberMap) map = {};

  g_assert_cmpuint (ember_map_lookup (&map, 0), ==, EMBER_NONE);
  for (guint32 i = 0; i < 5000; i++)
    g_assert_cmpuint (ember_map_add (&map, ((guint64) i << 32) - (i & 1), i), ==, i);
  for (guint32 i = 0; i < 5000; i++)
    g_assert_cmpuint (ember_map_add (&map, ((guint64) i << 32) - (i & 1), 7), ==, i);
  g_assert_cmpuint (ember_map_lookup (&map, G_MAXUINT64), ==, EMBER_NONE);
}

static void
test_clipped_costs_sum_to_total (void)
{
  const EmberSample wait = { .time = 100, .duration = 7, .cost = { 1000, 1 } };
  guint64 sum = 0;

  for (gint64 time = 95; time < 115; time++)
    sum += ember_sample_clip (&wait, time, time + 1).weight;
  g_assert_cmpuint (sum, ==, 1000);
  g_assert_cmpuint (ember_sample_clip (&wait, 107, 200).count, ==, 0);
}

static bool
add_item (gsize item, guint worker_index, gpointer sum)
{
  g_atomic_int_add ((int *) sum, (int) item);
  return true;
}

static bool
add_items (gsize item, guint worker_index, gpointer sum)
{
  ember_parallel_for (100, add_item, sum);
  return true;
}

static void
test_nested_loops (void)
{
  int sum = 0;

  ember_parallel_set_thread_limit (5);
  ember_parallel_for (30, add_items, &sum);
  g_assert_cmpint (sum, ==, 30 * 4950);
}

static void
test_text_is_safe (void)
{
  g_autofree char *text = ember_str_to_text (ember_str ("a\033[2J\xff\tb\xc3\xa9"));

  g_assert_cmpstr (text, ==, "a\uFFFD[2J\uFFFD bé");
}

static void
test_patterns (void)
{
  g_autoptr (GRegex) literal = ember_pattern_new ("Map$Node");
  g_autoptr (GRegex) invalid = ember_pattern_new ("operator(");
  g_autoptr (GRegex) regex = ember_pattern_new ("^java.*GET$");

  g_assert_true (g_regex_match (literal, "java.util.HashMap$Node.next", 0, nullptr));
  g_assert_true (g_regex_match (invalid, "Less::operator()", 0, nullptr));
  g_assert_true (g_regex_match (regex, "java.util.HashMap.get", 0, nullptr));
  g_assert_false (g_regex_match (regex, "java.util.HashMap.getNode", 0, nullptr));
}

static void
test_declarations (void)
{
  g_autoptr (EmberSource) source =
      ember_source_new ("Cart.java", ember_str ("class Cart {\r\n  int twice() {\r\n    return total(2);\r\n  }\r\n  "
                                                "Cart() {\r\n  }\r\n  int total(int n) {\r\n"));
  const EmberFunction total = {
    .module_path = "", .signature = "", .name = "Cart.total", .class_name = "Cart", .language = EMBER_LANGUAGE_JAVA
  };
  const EmberFunction constructor = {
    .module_path = "", .signature = "", .name = "Cart.<init>", .class_name = "Cart", .language = EMBER_LANGUAGE_JAVA
  };

  g_assert_cmpuint (ember_source_find_declaration (source, &total), ==, 7);
  g_assert_cmpuint (ember_source_find_declaration (source, &constructor), ==, 5);
}

static void
test_overloads_and_nested_classes (void)
{
  g_autoptr (EmberSource) source =
      ember_source_new ("A.java", ember_str ("class A {\n  class B {\n    void add(int n) {}\n  }\n  void add(String "
                                             "s) {}\n  void add(int n, int m) {}\n  void add(int n) {}\n}\n"));
  EmberFunction add = {
    .module_path = "", .signature = "(int)", .name = "A.add", .class_name = "A", .language = EMBER_LANGUAGE_JAVA
  };
  const EmberFunction script = { .module_path = EMBER_JIT_MODULE,
                                 .name = "JS:fib /app/my fib.js:12:3",
                                 .class_name = "" };

  g_assert_cmpuint (ember_source_find_declaration (source, &add), ==, 7);
  add.signature = "(java.lang.String)";
  g_assert_cmpuint (ember_source_find_declaration (source, &add), ==, 5);
  add.name = "A$B.add";
  add.class_name = "A$B";
  g_assert_cmpuint (ember_source_find_declaration (source, &add), ==, 3);
  g_assert_cmpuint (ember_source_find_declaration (source, &script), ==, 12);
  g_assert_true (ember_str_is (ember_function_get_script (&script, nullptr), "/app/my fib.js"));
}

static void
write_cgroup (const char *mount, const char *group, const char *limit, const char *usage)
{
  g_autofree char *directory = g_build_filename (mount, group, nullptr);
  g_autofree char *limit_path = g_build_filename (directory, "memory.max", nullptr),
                  *stat_path = g_build_filename (directory, "memory.stat", nullptr);

  g_mkdir_with_parents (directory, 0700);
  g_assert_true (g_file_set_contents (limit_path, limit, -1, nullptr) &&
                 g_file_set_contents (stat_path, usage, -1, nullptr));
}

static void
test_lowest_cgroup_limit_applies (void)
{
  const char *mount = g_get_user_cache_dir ();

  g_assert_cmpuint (ember_memory_measure_group (mount, "/"), ==, G_MAXUINT64);
  write_cgroup (mount, "/", "9000\n", "anon 1000\nfile 7000\n");
  write_cgroup (mount, "/user", "5000\n", "anon 700\nfile 4000\n");
  write_cgroup (mount, "/user/app", "max\n", "anon 500\n");
  write_cgroup (mount, "/full", "100\n", "anon 200\n");
  g_assert_cmpuint (ember_memory_measure_group (mount, "/"), ==, 8000);
  g_assert_cmpuint (ember_memory_measure_group (mount, "/user/app"), ==, 4300);
  g_assert_cmpuint (ember_memory_measure_group (mount, "/full"), ==, 0);
}

static void
test_memory_check (void)
{
  g_autoptr (GCancellable) aborted = g_cancellable_new ();
  g_autoptr (GCancellable) other = g_cancellable_new ();
  g_autoptr (GError) error = nullptr;

  g_assert_true (ember_memory_poll (1000, aborted));
  g_assert_false (ember_memory_poll ((gsize) 1 << 60, aborted));
  g_assert_false (ember_cancellable_check (aborted, &error));
  g_assert_error (error, EMBER_ERROR, EMBER_ERROR_OUT_OF_MEMORY);

  g_assert_true (ember_memory_poll (1000, other));
  g_cancellable_cancel (other);
  g_assert_false (ember_memory_poll (1000, other));
  g_assert_false (ember_cancellable_check (other, &error));
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, G_TEST_OPTION_ISOLATE_DIRS, nullptr);
  g_test_add_func ("/memory/groups", test_lowest_cgroup_limit_applies);
  g_test_add_func ("/memory/check", test_memory_check);
  g_test_add_func ("/units", test_units);
  g_test_add_func ("/map/every-key", test_map_accepts_every_key);
  g_test_add_func ("/samples/clip", test_clipped_costs_sum_to_total);
  g_test_add_func ("/parallel/nested", test_nested_loops);
  g_test_add_func ("/text/safe", test_text_is_safe);
  g_test_add_func ("/search/patterns", test_patterns);
  g_test_add_func ("/source/declarations", test_declarations);
  g_test_add_func ("/source/overloads", test_overloads_and_nested_classes);
  return g_test_run ();
}
