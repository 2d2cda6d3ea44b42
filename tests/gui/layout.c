#include <glib/gstdio.h>

#include "ui/workspace/saved-state.h"

static void
assert_layout (const EmberLayout *layout, const char *expected)
{
  g_autofree char *text = ember_layout_print (layout);

  g_assert_cmpstr (text, ==, expected);
}

static void
test_moves (void)
{
  g_autoptr (EmberLayout) layout = ember_layout_parse ("h0.3 a,b c");

  ember_layout_move (layout, "b", "c", EMBER_DOCK_SIDE_NONE, false);
  assert_layout (layout, "h0.300 a c,*b");
  ember_layout_move (layout, "a", "c", EMBER_DOCK_SIDE_NONE, true);
  assert_layout (layout, "a,c,b");
  ember_layout_move (layout, "a", "a", EMBER_DOCK_SIDE_BOTTOM, false);
  assert_layout (layout, "v0.500 c,b a");
  ember_layout_move (layout, "a", "a", EMBER_DOCK_SIDE_LEFT, false);
  assert_layout (layout, "v0.500 c,b a");
  g_assert_true (ember_layout_close (layout, "a"));
  g_assert_true (ember_layout_close (layout, "c"));
  g_assert_false (ember_layout_close (layout, "b"));
}

static void
test_reopening (void)
{
  g_autoptr (EmberLayout) layout = ember_layout_parse ("h0.5 methods callers");

  ember_layout_open (layout, "callees", EMBER_CAPTURE_KIND_SAMPLED);
  assert_layout (layout, "h0.500 methods callers,*callees");
  ember_layout_open (layout, "timeline", EMBER_CAPTURE_KIND_SAMPLED);
  ember_layout_open (layout, "source", EMBER_CAPTURE_KIND_SAMPLED);
  assert_layout (layout, "v0.100 timeline h0.500 methods v0.500 source callers,*callees");
}

static void
write_state (const char *text)
{
  g_autofree char *directory = g_build_filename (g_get_user_config_dir (), "emberline", nullptr);
  g_autofree char *path = g_build_filename (directory, "state.ini", nullptr);

  g_mkdir_with_parents (directory, 0700);
  g_assert_true (g_file_set_contents (path, text, -1, nullptr));
}

static void
test_corrupt_state_loads_default (void)
{
  static const char *const corrupt_states[] = { "\x01garbage",
                                                "[Layout]\nsampled=",
                                                "[Layout]\nsampled=h0.5 methods",
                                                "[Layout]\nsampled=h7 a b",
                                                "[Layout]\nsampled=h0.5 a a",
                                                "[Layout]\nsampled=a b" };
  g_autoptr (EmberLayout) default_layout = ember_layout_new_default (EMBER_CAPTURE_KIND_SAMPLED);
  g_autofree char *expected = ember_layout_print (default_layout);

  for (gsize i = 0; i < G_N_ELEMENTS (corrupt_states); i++)
    {
      g_autoptr (EmberLayout) layout = nullptr;

      write_state (corrupt_states[i]);
      layout = ember_state_load_layout (EMBER_CAPTURE_KIND_SAMPLED);
      assert_layout (layout, expected);
    }
}

/* Do not change this text: released versions have written it. */
static void
test_version_1_opens (void)
{
  g_autoptr (EmberLayout) layout = nullptr;
  g_autofree char *style = nullptr;

  write_state ("[Emberline]\nversion=1\n[Layout]\ncall-flow=v0.250 execution "
               "methods,*source\n[Window]\nwidth=1000\nheight=700\nmaximized=true\nstyle=dark\n");
  ember_state_save_layout (EMBER_CAPTURE_KIND_SAMPLED, nullptr);
  layout = ember_state_load_layout (EMBER_CAPTURE_KIND_CALL_FLOW);
  style = ember_state_load_style ();
  assert_layout (layout, "v0.250 execution methods,*source");
  g_assert_cmpint (ember_state_load_window ().height, ==, 700);
  g_assert_true (ember_state_load_window ().maximized);
  g_assert_cmpstr (style, ==, "dark");
}

/* Do not change this text: the release at commit 216bc23 wrote it, after Callers was closed and Lines was chosen. */
static void
test_version_1_gains_new_views (void)
{
  static const char *const views[] = { "findings", "methods", "callers", "heat-map", nullptr };
  g_autoptr (EmberLayout) layout = nullptr;
  g_autoptr (EmberLayout) reloaded_layout = nullptr;
  g_autofree char *expected = nullptr;

  write_state ("[Layout]\nsampled=v0.200 timeline h0.215 breakdown,hierarchy h0.540 v0.550 "
               "flame-graph,call-tree,execution methods,*lines,events,counters,summary v0.580 source,disassembly "
               "callees,call-stacks\n\n[Emberline]\nversion=1\n\n[Window]\nwidth=1440\nheight=900\nmaximized=false\n");
  layout = ember_state_load_layout (EMBER_CAPTURE_KIND_SAMPLED);
  ember_state_add_new_views (EMBER_CAPTURE_KIND_SAMPLED, layout, views);
  assert_layout (layout,
                 "v0.200 timeline h0.215 breakdown,hierarchy h0.540 v0.550 flame-graph,call-tree,execution,heat-map "
                 "methods,*lines,events,counters,summary,findings v0.580 source,disassembly callees,call-stacks");

  g_assert_true (ember_layout_close (layout, "findings"));
  expected = ember_layout_print (layout);
  ember_state_save_layout (EMBER_CAPTURE_KIND_SAMPLED, layout);
  ember_state_save_known_views (EMBER_CAPTURE_KIND_SAMPLED, views);
  reloaded_layout = ember_state_load_layout (EMBER_CAPTURE_KIND_SAMPLED);
  ember_state_add_new_views (EMBER_CAPTURE_KIND_SAMPLED, reloaded_layout, views);
  assert_layout (reloaded_layout, expected);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, G_TEST_OPTION_ISOLATE_DIRS, nullptr);
  g_test_add_func ("/layout/moves", test_moves);
  g_test_add_func ("/layout/reopening", test_reopening);
  g_test_add_func ("/state/corrupt", test_corrupt_state_loads_default);
  g_test_add_func ("/state/version-1", test_version_1_opens);
  g_test_add_func ("/state/new-views", test_version_1_gains_new_views);
  return g_test_run ();
}
