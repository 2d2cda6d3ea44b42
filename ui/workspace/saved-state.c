#include "ui/workspace/saved-state.h"

static constexpr int FORMAT_VERSION = 1;

static const char *const layout_keys[] = { [EMBER_CAPTURE_KIND_SAMPLED] = "sampled",
                                           [EMBER_CAPTURE_KIND_CALL_FLOW] = "call-flow",
                                           [EMBER_CAPTURE_KIND_FLAT] = "flat" };

/* The views of the release that saved layouts without the group [KnownViews]. */
static const char *const first_views[] = { "breakdown", "hierarchy", "methods",     "flame-graph", "call-tree",
                                           "callers",   "callees",   "call-stacks", "source",      "disassembly",
                                           "lines",     "timeline",  "execution",   "events",      "counters",
                                           "summary",   nullptr };

static char *
dup_state_path (void)
{
  return g_build_filename (g_get_user_config_dir (), "emberline", "state.ini", nullptr);
}

static GKeyFile *
load_key_file (void)
{
  g_autofree char *path = dup_state_path ();
  GKeyFile *file = g_key_file_new ();

  g_key_file_load_from_file (file, path, G_KEY_FILE_KEEP_COMMENTS, nullptr);
  return file;
}

static void
save_key_file (GKeyFile *file)
{
  g_autofree char *path = dup_state_path ();
  g_autofree char *directory = g_path_get_dirname (path);
  g_autoptr (GError) error = nullptr;

  g_key_file_set_integer (file, "Emberline", "version", FORMAT_VERSION);
  g_mkdir_with_parents (directory, 0700);
  if (!g_key_file_save_to_file (file, path, &error))
    g_message ("%s", error->message);
}

EmberLayout *
ember_state_load_layout (EmberCaptureKind kind)
{
  g_autoptr (GKeyFile) file = load_key_file ();
  g_autofree char *text = g_key_file_get_string (file, "Layout", layout_keys[kind], nullptr);
  EmberLayout *layout = text != nullptr ? ember_layout_parse (text) : nullptr;

  return layout != nullptr ? layout : ember_layout_new_default (kind);
}

void
ember_state_add_new_views (EmberCaptureKind kind, EmberLayout *layout, const char *const *views)
{
  g_autoptr (GKeyFile) file = load_key_file ();
  g_auto (GStrv) known_views = g_key_file_get_string_list (file, "KnownViews", layout_keys[kind], nullptr, nullptr);

  for (; *views != nullptr; views++)
    if (!g_strv_contains (known_views != nullptr ? (const char *const *) known_views : first_views, *views))
      ember_layout_add_tab (layout, *views, kind);
}

void
ember_state_save_known_views (EmberCaptureKind kind, const char *const *views)
{
  g_autoptr (GKeyFile) file = load_key_file ();

  g_key_file_set_string_list (file, "KnownViews", layout_keys[kind], views, g_strv_length ((GStrv) views));
  save_key_file (file);
}

void
ember_state_save_layout (EmberCaptureKind kind, const EmberLayout *layout)
{
  g_autoptr (GKeyFile) file = load_key_file ();
  g_autofree char *text = layout != nullptr ? ember_layout_print (layout) : nullptr;

  if (text != nullptr)
    g_key_file_set_string (file, "Layout", layout_keys[kind], text);
  else
    g_key_file_remove_key (file, "Layout", layout_keys[kind], nullptr);
  save_key_file (file);
}

EmberWindowState
ember_state_load_window (void)
{
  g_autoptr (GKeyFile) file = load_key_file ();
  const EmberWindowState window = { g_key_file_get_integer (file, "Window", "width", nullptr),
                                    g_key_file_get_integer (file, "Window", "height", nullptr),
                                    g_key_file_get_boolean (file, "Window", "maximized", nullptr) };

  if (window.width >= 320 && window.height >= 240 && window.width <= 16384 && window.height <= 16384)
    return window;
  return (EmberWindowState){ 1440, 900, false };
}

void
ember_state_save_window (EmberWindowState window)
{
  g_autoptr (GKeyFile) file = load_key_file ();

  g_key_file_set_integer (file, "Window", "width", window.width);
  g_key_file_set_integer (file, "Window", "height", window.height);
  g_key_file_set_boolean (file, "Window", "maximized", window.maximized);
  save_key_file (file);
}

char *
ember_state_load_style (void)
{
  g_autoptr (GKeyFile) file = load_key_file ();
  char *style = g_key_file_get_string (file, "Window", "style", nullptr);

  return style != nullptr ? style : g_strdup ("default");
}

void
ember_state_save_style (const char *style)
{
  g_autoptr (GKeyFile) file = load_key_file ();

  g_key_file_set_string (file, "Window", "style", style);
  save_key_file (file);
}
