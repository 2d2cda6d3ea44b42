#include "app/gui/document.h"

#include <glib/gi18n.h>

#include "app/common/load.h"
#include "app/common/settings.h"
#include "app/gui/descriptor.h"
#include "app/gui/editor.h"
#include "app/gui/exporter.h"
#include "app/gui/load-task.h"
#include "app/gui/toast-queue.h"
#include "app/gui/welcome.h"
#include "importers/sources/finder.h"
#include "ui/widgets/menus.h"

/* A load that ends within one interval shows no progress bar. */
static constexpr guint PROGRESS_INTERVAL_MILLISECONDS = 100;
/* A changed file is reloaded once it has been unmodified for this long. */
static constexpr guint RELOAD_DELAY_MILLISECONDS = 700;

struct _EmberDocument
{
  AdwBin parent_instance;

  EmberCaptureSet *set;
  GFile *file; /* these two are the first runs of `set` */
  GFile *baseline;
  char *name;
  AdwToastOverlay *overlay;
  EmberToastQueue toasts;
  GSimpleActionGroup *actions;
  GPtrArray *monitors; /* GFileMonitor */
  guint reload_timeout;

  GTask *loading;
  GtkProgressBar *progress_bar;
  guint progress_timeout;

  EmberFileFinder *finder;
  EmberSession *session;
  EmberWorkbench *workbench;
  EmberExporter exporter;
  EmberJob editor_job;
};

G_DEFINE_FINAL_TYPE (EmberDocument, ember_document, ADW_TYPE_BIN)

static guint changed_signal;

static void
show_status (EmberDocument *self, const char *icon, const char *title, const char *description, GtkWidget *child)
{
  g_autofree char *markup = g_markup_escape_text (description, -1);

  adw_toast_overlay_set_child (self->overlay, g_object_new (ADW_TYPE_STATUS_PAGE, "icon-name", icon, "title", title,
                                                            "description", markup, "child", child, nullptr));
}

static GtkWidget *
create_button (const char *label, const char *action)
{
  GtkWidget *button = g_object_new (GTK_TYPE_BUTTON, "label", label, "use-underline", true, "action-name", action,
                                    "halign", GTK_ALIGN_CENTER, nullptr);

  gtk_widget_add_css_class (button, "pill");
  return button;
}

static gboolean
show_progress (gpointer user_data)
{
  EmberDocument *self = user_data;
  const int progress = ember_load_task_get_progress (self->loading);

  if (self->progress_bar == nullptr)
    {
      GtkWidget *box = g_object_new (GTK_TYPE_BOX, "orientation", GTK_ORIENTATION_VERTICAL, "spacing", 24, "halign",
                                     GTK_ALIGN_CENTER, nullptr);
      g_autofree char *title = g_strdup_printf (_ ("Reading %s"), self->name);

      self->progress_bar = g_object_new (GTK_TYPE_PROGRESS_BAR, "width-request", 320, nullptr);
      gtk_box_append (GTK_BOX (box), GTK_WIDGET (self->progress_bar));
      gtk_box_append (GTK_BOX (box), create_button (_ ("_Cancel"), "win.close-tab"));
      show_status (self, nullptr, title, "", box);
    }
  if (progress > 0)
    gtk_progress_bar_set_fraction (self->progress_bar, progress / 1000.0);
  else
    gtk_progress_bar_pulse (self->progress_bar);
  return G_SOURCE_CONTINUE;
}

static void
stop_loading (EmberDocument *self)
{
  if (self->loading != nullptr)
    g_cancellable_cancel (g_task_get_cancellable (self->loading));
  g_clear_object (&self->loading);
  g_clear_handle_id (&self->progress_timeout, g_source_remove);
  self->progress_bar = nullptr;
}

static void
show_failure (EmberDocument *self, const char *title_format, const char *cause)
{
  g_autofree char *title = g_strdup_printf (title_format, self->name);
  g_autofree char *message = g_strdup_printf (_ ("%s: %s"), title, cause);

  /* The previously loaded profile stays visible. */
  if (self->workbench != nullptr)
    ember_document_show_toast (self, message);
  else
    show_status (self, "dialog-warning-symbolic", title, cause, create_button (_ ("_Try Again"), "document.reload"));
}

/* A session that failed to create its first slice has nothing to show, and is freed. */
static void
on_session_failed (EmberDocument *self, const char *message)
{
  if (ember_session_get_slice (self->session) != nullptr)
    {
      ember_document_show_toast (self, message);
      return;
    }
  self->workbench = nullptr;
  g_clear_object (&self->session);
  g_signal_emit (self, changed_signal, 0);
  show_failure (self, _ ("Cannot Open %s"), message);
}

static EmberOwnCode *
create_own_code (EmberDocument *self, EmberProfile *profile)
{
  g_auto (GStrv) own_overrides = ember_settings_dup_overrides (true);
  g_auto (GStrv) library_overrides = ember_settings_dup_overrides (false);

  return ember_own_code_new (profile, EMBER_SOURCE_FINDER (self->finder), (const char *const *) own_overrides,
                             (const char *const *) library_overrides);
}

static void
on_code_marked (EmberDocument *self, const char *name, gboolean is_own)
{
  g_autofree char *message =
      g_strdup_printf (is_own ? _ ("“%s” is marked as own code") : _ ("“%s” is marked as library code"), name);

  ember_settings_add_override (name, is_own);
  ember_document_show_toast (self, message);
}

static void
show_profile (EmberDocument *self, EmberProfile *profile)
{
  g_autoptr (EmberSession) previous_session = g_steal_pointer (&self->session);
  g_autoptr (EmberOwnCode) own_code = create_own_code (self, profile);
  EmberWorkbench *previous_workbench = self->workbench;

  if (previous_session != nullptr)
    g_signal_handlers_disconnect_by_data (previous_session, self);
  self->session = ember_session_new (profile, EMBER_SOURCE_FINDER (self->finder), own_code, previous_session);
  g_signal_connect_object (self->session, "code-marked", G_CALLBACK (on_code_marked), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (self->session, "failed", G_CALLBACK (on_session_failed), self, G_CONNECT_SWAPPED);
  self->workbench = ember_workbench_new (self->session);
  if (previous_workbench != nullptr)
    {
      ember_close_popovers (GTK_WIDGET (previous_workbench));
      ember_workbench_copy_state (self->workbench, previous_workbench);
    }
  adw_toast_overlay_set_child (self->overlay, GTK_WIDGET (self->workbench));
  g_signal_emit (self, changed_signal, 0);

  if (previous_session != nullptr)
    ember_document_show_toast (self, _ ("The file was read again"));
  else if (!ember_file_is_descriptor (self->file))
    ember_welcome_add_recent_file (self->file);
}

static void
on_read (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GError) error = nullptr;
  g_autoptr (EmberProfile) profile = g_task_propagate_pointer (G_TASK (result), &error);
  EmberDocument *self = user_data;

  if (g_cancellable_is_cancelled (g_task_get_cancellable (G_TASK (result))))
    return;

  stop_loading (self);
  if (profile == nullptr)
    show_failure (self, _ ("Cannot Open %s"), error->message);
  else if (profile->metrics->len > 0)
    show_profile (self, profile);
  else
    show_failure (self, _ ("No Samples in %s"), ember_profile_get_empty_reason (profile));
}

static gboolean
start_loading (gpointer user_data)
{
  EmberDocument *self = user_data;
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  const char *metric = self->session != nullptr ? ember_session_get_query (self->session)->metric : nullptr;

  stop_loading (self);
  g_clear_handle_id (&self->reload_timeout, g_source_remove);
  self->loading =
      ember_load_task_start (self->set, metric, EMBER_SOURCE_FINDER (self->finder), cancellable, on_read, self);
  if (self->workbench == nullptr)
    self->progress_timeout = g_timeout_add (PROGRESS_INTERVAL_MILLISECONDS, show_progress, self);
  return G_SOURCE_REMOVE;
}

static void
on_file_changed (EmberDocument *self, GFile *file, GFile *other, GFileMonitorEvent event)
{
  if (event != G_FILE_MONITOR_EVENT_CHANGED && event != G_FILE_MONITOR_EVENT_CREATED)
    return;
  g_clear_handle_id (&self->reload_timeout, g_source_remove);
  self->reload_timeout = g_timeout_add (RELOAD_DELAY_MILLISECONDS, start_loading, self);
}

static void
reload_capture (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  start_loading (self);
}

/* A pipe changes with every write, and cannot be read twice. */
static void
monitor_file (EmberDocument *self, GFile *file)
{
  if (!g_file_is_native (file) || ember_file_is_descriptor (file) ||
      g_file_query_file_type (file, G_FILE_QUERY_INFO_NONE, nullptr) == G_FILE_TYPE_SPECIAL)
    return;

  GFileMonitor *monitor = g_file_monitor (file, G_FILE_MONITOR_NONE, nullptr, nullptr);

  if (monitor == nullptr)
    return;
  g_signal_connect_object (monitor, "changed", G_CALLBACK (on_file_changed), self, G_CONNECT_SWAPPED);
  g_ptr_array_add (self->monitors, monitor);
}

static void
renew_own_code (EmberDocument *self)
{
  if (self->session == nullptr)
    return;

  g_autoptr (EmberOwnCode) own_code = create_own_code (self, ember_session_get_profile (self->session));

  ember_session_set_own_code (self->session, own_code);
}

static void
apply_source_roots (EmberDocument *self)
{
  g_auto (GStrv) roots = ember_settings_dup_source_roots ();

  if (self->finder != nullptr)
    ember_file_finder_set_roots (self->finder, (const char *const *) roots);
  renew_own_code (self);
}

typedef struct
{
  EmberSourceFinder *finder;
  EmberFrameId frame;
  guint32 line;
  EmberSource *source;
} EditorJobData;

static void
find_source (EmberSlice *slice, gpointer data, GCancellable *cancellable)
{
  EditorJobData *job = data;

  if (job->frame < ember_symbols_count_frames (slice->symbols))
    job->source = ember_source_finder_find (job->finder, slice->profile, job->frame);
}

static void
launch_editor (gpointer owner, EmberSlice *slice, gpointer data)
{
  const EditorJobData *job = data;
  g_autoptr (GdkAppLaunchContext) context = gdk_display_get_app_launch_context (gtk_widget_get_display (owner));
  g_autoptr (GError) error = nullptr;

  if (job->source != nullptr && !ember_editor_open (job->source, job->line, G_APP_LAUNCH_CONTEXT (context), &error))
    ember_document_show_toast (owner, error->message);
}

static void
editor_job_data_clear (gpointer data)
{
  g_object_unref (((EditorJobData *) data)->finder);
  g_clear_pointer (&((EditorJobData *) data)->source, ember_source_unref);
}

static void
report_failure (gpointer owner, const GError *error)
{
  ember_document_show_toast (owner, error->message);
}

static const EmberJobKind editor_job = { "editor",      sizeof (EditorJobData), find_source,
                                         launch_editor, report_failure,         editor_job_data_clear };

static void
open_in_editor (GSimpleAction *action, GVariant *location, gpointer user_data)
{
  EmberDocument *self = user_data;
  EditorJobData job = {};

  if (self->session == nullptr || ember_session_get_slice (self->session) == nullptr)
    return;
  job.finder = g_object_ref (EMBER_SOURCE_FINDER (self->finder));
  g_variant_get (location, "(uu)", &job.frame, &job.line);
  ember_job_start (&self->editor_job, &editor_job, self, ember_session_get_slice (self->session), &job);
}

static guint
count_files (EmberDocument *self)
{
  return self->set->runs[EMBER_SIDE_BASELINE]->len + self->set->runs[EMBER_SIDE_CANDIDATE]->len;
}

/* Only a capture that can be read again has a monitor. */
static void
reload_for_binaries (EmberDocument *self)
{
  if (self->session == nullptr || self->monitors->len < count_files (self))
    return;

  const EmberProfile *profile = ember_session_get_profile (self->session);

  if (profile->code != nullptr || count_files (self) > 1)
    start_loading (self);
}

static void
init_sources (EmberDocument *self)
{
  static const GActionEntry actions[] = {
    { .name = "open-in-editor", .activate = open_in_editor, .parameter_type = "(uu)" }
  };

  self->finder = ember_file_finder_new (self->file);
  g_action_map_add_action_entries (G_ACTION_MAP (self->actions), actions, G_N_ELEMENTS (actions), self);
  if (ember_settings_get () != nullptr)
    g_object_connect (ember_settings_get (), "swapped-object-signal::changed::source-roots", apply_source_roots, self,
                      "swapped-object-signal::changed::located-binaries", reload_for_binaries, self,
                      "swapped-object-signal::changed::own-code", renew_own_code, self,
                      "swapped-object-signal::changed::library-code", renew_own_code, self, nullptr);
  apply_source_roots (self);
}

static void
ember_document_dispose (GObject *object)
{
  EmberDocument *self = EMBER_DOCUMENT (object);

  stop_loading (self);
  ember_exporter_clear (&self->exporter);
  g_clear_handle_id (&self->reload_timeout, g_source_remove);
  ember_job_cancel (&self->editor_job);
  ember_toast_queue_clear (&self->toasts);
  g_clear_pointer (&self->monitors, g_ptr_array_unref);
  g_clear_object (&self->session);
  g_clear_object (&self->finder);
  g_clear_object (&self->actions);
  g_clear_pointer (&self->set, ember_capture_set_unref);
  g_clear_pointer (&self->name, g_free);

  G_OBJECT_CLASS (ember_document_parent_class)->dispose (object);
}

static void
ember_document_class_init (EmberDocumentClass *klass)
{
  G_OBJECT_CLASS (klass)->dispose = ember_document_dispose;
  changed_signal =
      g_signal_new ("changed", EMBER_TYPE_DOCUMENT, G_SIGNAL_RUN_LAST, 0, nullptr, nullptr, nullptr, G_TYPE_NONE, 0);
  g_signal_new ("export-finished", EMBER_TYPE_DOCUMENT, G_SIGNAL_RUN_LAST, 0, nullptr, nullptr, nullptr, G_TYPE_NONE, 1,
                G_TYPE_BOOLEAN);
}

static void
ember_document_init (EmberDocument *self)
{
  static const GActionEntry actions[] = { { .name = "reload", .activate = reload_capture } };
  GtkBox *box = GTK_BOX (gtk_box_new (GTK_ORIENTATION_VERTICAL, 0));

  self->overlay = g_object_new (ADW_TYPE_TOAST_OVERLAY, "vexpand", true, nullptr);
  self->actions = g_simple_action_group_new ();
  g_action_map_add_action_entries (G_ACTION_MAP (self->actions), actions, G_N_ELEMENTS (actions), self);
  self->toasts.overlay = self->overlay;
  ember_exporter_init (&self->exporter, self);
  gtk_box_append (box, GTK_WIDGET (self->overlay));
  gtk_box_append (box, self->exporter.bar);
  adw_bin_set_child (ADW_BIN (self), GTK_WIDGET (box));
  gtk_widget_insert_action_group (GTK_WIDGET (self), "document", G_ACTION_GROUP (self->actions));
}

static char *
dup_name (const EmberCaptureSet *set)
{
  if (set->runs[EMBER_SIDE_BASELINE]->len == 0 &&
      ember_file_is_standard_input (ember_capture_set_get_first (set, EMBER_SIDE_CANDIDATE)))
    return ember_dup_capture_name (nullptr, nullptr);

  g_autofree char *name = ember_capture_set_describe_side (set, EMBER_SIDE_CANDIDATE);

  if (set->runs[EMBER_SIDE_BASELINE]->len == 0)
    return g_steal_pointer (&name);

  g_autofree char *baseline_name = ember_capture_set_describe_side (set, EMBER_SIDE_BASELINE);

  return g_strconcat (baseline_name, " ↔ ", name, nullptr);
}

EmberDocument *
ember_document_new (EmberCaptureSet *set)
{
  g_return_val_if_fail (set->runs[EMBER_SIDE_CANDIDATE]->len > 0, nullptr);

  EmberDocument *self = g_object_new (EMBER_TYPE_DOCUMENT, nullptr);

  self->set = ember_capture_set_ref (set);
  self->file = ember_capture_set_get_first (set, EMBER_SIDE_CANDIDATE);
  self->baseline = ember_capture_set_get_first (set, EMBER_SIDE_BASELINE);
  self->name = dup_name (set);
  init_sources (self);
  start_loading (self);
  self->monitors = g_ptr_array_new_with_free_func (g_object_unref);
  for (EmberComparisonSide side = 0; side < EMBER_N_SIDES; side++)
    for (guint i = 0; i < set->runs[side]->len; i++)
      monitor_file (self, g_ptr_array_index (set->runs[side], i));
  return self;
}

const EmberCaptureSet *
ember_document_get_set (EmberDocument *self)
{
  return self->set;
}

void
ember_document_collect_files (EmberDocument *self, GPtrArray *files)
{
  for (EmberComparisonSide side = 0; side < EMBER_N_SIDES; side++)
    ember_append_files (files, self->set->runs[side]);
}

static char *
dup_path_suffix (GFile *file, guint n_directories)
{
  g_autofree char *path = g_file_is_native (file) ? g_file_get_path (file) : g_file_get_basename (file);
  const char *start = path + strlen (path);

  while (start > path && (start[-1] != '/' || n_directories-- > 0))
    start--;
  return ember_str_to_text (ember_str (start));
}

char *
ember_document_dup_title (EmberDocument *self, guint n_directories)
{
  g_autofree char *title = nullptr;
  g_autofree char *baseline_title = nullptr;

  if (n_directories == 0)
    return g_strdup (self->name);
  title = dup_path_suffix (self->file, n_directories);
  if (self->baseline == nullptr)
    return g_steal_pointer (&title);
  baseline_title = dup_path_suffix (self->baseline, n_directories);
  return g_strconcat (baseline_title, " ↔ ", title, nullptr);
}

GFile *
ember_document_get_file (EmberDocument *self)
{
  return self->file;
}

const char *
ember_document_get_name (EmberDocument *self)
{
  return self->name;
}

char *
ember_document_dup_directory (EmberDocument *self)
{
  if (!g_file_is_native (self->file))
    return g_strdup (_ ("Sample"));

  g_autofree char *directory = g_path_get_dirname (g_file_peek_path (self->file));

  return ember_str_to_text (ember_str (directory));
}

EmberWorkbench *
ember_document_get_workbench (EmberDocument *self)
{
  return self->workbench;
}

GActionGroup *
ember_document_get_actions (EmberDocument *self)
{
  return G_ACTION_GROUP (self->actions);
}

GFile *
ember_document_get_baseline (EmberDocument *self)
{
  return self->baseline;
}

EmberSession *
ember_document_get_session (EmberDocument *self)
{
  return self->session;
}

EmberExporter *
ember_document_get_exporter (EmberDocument *self)
{
  return &self->exporter;
}

bool
ember_document_is_exporting (EmberDocument *self)
{
  return ember_exporter_is_busy (&self->exporter);
}

void
ember_document_show_toast (EmberDocument *self, const char *message)
{
  ember_toast_queue_push (&self->toasts, message);
}
