/* Selects the capture among the files of a directory or an archive, and imports it.
 *
 * An archive is read once, in order, since it may come from a pipe. A file of a joinable format is kept until the end.
 * Any other is imported at once, and its profile is discarded if a stronger match follows. */
#include "importers/import.h"

#include <glib/gi18n.h>

#include "importers/detect.h"
#include "importers/formats/perf/data/directory.h"

static constexpr guint MAX_LISTED_NAMES = 5;

typedef struct
{
  GFile *file;
  const EmberImportOptions *options;
  GCancellable *cancellable; /* a child of the caller's, which ember_memory_poll() may abort */
  bool is_directory;

  /* The strongest match so far. */
  EmberDetection detection;
  GPtrArray *inputs;
  GPtrArray *names;
  EmberBuilder *builder;

  GPtrArray *ignored_names;
  GError *error;      /* why there is no match */
  GError *read_error; /* why a file or an archive ended early */
} Selection;

static void
clear_selection (Selection *self)
{
  g_ptr_array_unref (self->inputs);
  g_ptr_array_unref (self->names);
  g_ptr_array_unref (self->ignored_names);
  g_clear_pointer (&self->builder, ember_builder_free);
  g_clear_error (&self->error);
  g_clear_error (&self->read_error);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Selection, clear_selection)

static int
compare_names (gconstpointer a, gconstpointer b)
{
  return strcmp (*(const char *const *) a, *(const char *const *) b);
}

static int
compare_members (gconstpointer a, gconstpointer b)
{
  return g_strcmp0 (ember_input_get_member (*(EmberInput *const *) a),
                    ember_input_get_member (*(EmberInput *const *) b));
}

/* Returns nullptr if the importer fails. */
static EmberBuilder *
import_inputs (const Selection *self, const EmberFormat *format, GPtrArray *inputs, GError **error)
{
  g_autoptr (EmberBuilder) builder = ember_builder_new ();
  g_autoptr (GError) cause = nullptr;
  EmberImport import = { .file = self->file,
                         .input = g_ptr_array_index (inputs, 0),
                         .inputs = inputs,
                         .builder = builder,
                         .symbols = ember_builder_get_symbols (builder),
                         .cancellable = ember_builder_link_cancellable (builder, self->cancellable) };

  import.is_uncertain = ember_format_is_uncertain (format, ember_input_get_head (import.input));
  if (self->options != nullptr)
    import.options = *self->options;
  ember_builder_get_profile (builder)->format = format->id;
  ember_builder_get_profile (builder)->format_name = _ (format->name);
  format->import (&import, &cause);
  /* A JVM writes its thread dumps to its log, so a skipped log is normal for them. */
  if (format != &ember_format_jstack && ember_input_get_skipped_line_count (import.input) > 0)
    ember_builder_add_notice (builder, "skipped-log", nullptr, _ ("Log skipped"),
                              _ ("No capture was recognized in the first %s lines, and they are left out."),
                              ember_format_count (ember_input_get_skipped_line_count (import.input)).text);
  if (!ember_builder_check (builder, error))
    return nullptr;
  if (cause != nullptr)
    {
      g_propagate_error (error, g_steal_pointer (&cause));
      return nullptr;
    }
  return g_steal_pointer (&builder);
}

static void
replace_match (Selection *self, const EmberDetection *detection)
{
  g_ptr_array_extend_and_steal (self->ignored_names, self->names);
  self->names = g_ptr_array_new_with_free_func (g_free);
  g_ptr_array_unref (self->inputs);
  self->inputs = g_ptr_array_new_with_free_func ((GDestroyNotify) ember_input_unref);
  g_clear_pointer (&self->builder, ember_builder_free);
  self->detection = *detection;
}

static void
join_input (Selection *self, EmberInput *input)
{
  EmberInput *sibling = nullptr;

  if (ember_input_get_member (input) == nullptr)
    {
      g_ptr_array_add (self->inputs, ember_input_ref (input));
      return;
    }
  if (self->inputs->len > 0 && ember_input_get_member (self->inputs->pdata[self->inputs->len - 1]) != nullptr)
    sibling = self->inputs->pdata[self->inputs->len - 1];
  g_ptr_array_add (self->inputs, ember_input_copy_member (input, sibling, self->cancellable));
}

/* Returns whether `input` is now part of the strongest match. */
static bool
select_input (Selection *self, EmberInput *input, const EmberDetection *detection)
{
  const bool is_member = ember_input_get_member (input) != nullptr;
  /* The files of one perf directory are joined, but two recordings are not. */
  const bool is_joinable = is_member && detection->format == &ember_format_perf_data
                               ? ember_perf_is_directory_member (input)
                               : detection->format->accepts_directory;
  g_autoptr (GPtrArray) inputs = nullptr;
  g_autoptr (GError) cause = nullptr;
  EmberBuilder *builder;

  if (is_joinable && detection->strength >= self->detection.strength)
    {
      if (detection->format != self->detection.format || self->builder != nullptr)
        replace_match (self, detection);
      self->detection.has_log_prefix |= detection->has_log_prefix;
      join_input (self, input);
      return true;
    }
  if (self->is_directory || detection->strength <= self->detection.strength)
    return false;

  inputs = g_ptr_array_new_with_free_func ((GDestroyNotify) ember_input_unref);
  g_ptr_array_add (inputs, ember_input_ref (input));
  builder = import_inputs (self, detection->format, inputs, &cause);
  if (builder == nullptr)
    {
      if (is_member)
        g_prefix_error (&cause, "%s: ", ember_input_get_member (input));
      if (self->error == nullptr)
        self->error = g_steal_pointer (&cause);
      return false;
    }
  replace_match (self, detection);
  self->builder = builder;
  g_ptr_array_add (self->inputs, ember_input_ref (input));
  return true;
}

/* macOS adds these files to the archives that it writes. */
static bool
is_finder_metadata (const char *member)
{
  const EmberStr name = ember_str_get_basename (ember_str (member));

  return ember_str_has_prefix (name, "._") || ember_str_is (name, ".DS_Store");
}

/* Examines a file, or each of its members. `name` is nullptr unless the file is in a directory. */
[[nodiscard]] static bool
scan_file (Selection *self, GFile *file, const char *name, GError **error)
{
  g_autoptr (EmberInput) input = ember_input_open (file, self->cancellable, error);

  if (input == nullptr)
    return false;
  do
    {
      const char *member = ember_input_get_member (input);
      const bool is_sole_file = member == nullptr && !self->is_directory;
      const EmberStr head = ember_input_get_head (input);
      EmberDetection detection;
      GPtrArray *names = self->ignored_names;

      if (is_finder_metadata (member) || (ember_perf_is_directory_member (input) && head.length == 0))
        continue;
      if (ember_perf_is_directory_member (input))
        detection = (EmberDetection){ .format = &ember_format_perf_data,
                                      .strength = ember_format_get_strength (&ember_format_perf_data, head) };
      else
        detection = ember_detect_format (input, self->cancellable, is_sole_file ? &self->error : nullptr);
      if (detection.format != nullptr && select_input (self, input, &detection))
        names = self->names;
      /* A directory usually has other files too, and they are not hidden from the user. */
      if (!is_sole_file && (detection.format != nullptr || !self->is_directory))
        g_ptr_array_add (names, ember_str_to_text (ember_str (member != nullptr ? member : name)));
    }
  while (ember_input_next_member (input, self->cancellable));

  if (self->read_error == nullptr && ember_input_get_error (input) != nullptr)
    self->read_error = g_error_copy (ember_input_get_error (input));
  return true;
}

[[nodiscard]] static bool
scan_directory (Selection *self, GError **error)
{
  g_autoptr (GDir) listing = g_dir_open (g_file_peek_path (self->file), 0, error);
  g_autoptr (GPtrArray) names = g_ptr_array_new_with_free_func (g_free);
  const char *name;

  if (listing == nullptr)
    return false;
  while ((name = g_dir_read_name (listing)) != nullptr)
    g_ptr_array_add (names, g_strdup (name));
  g_ptr_array_sort (names, compare_names);

  for (guint i = 0; i < names->len && !g_cancellable_is_cancelled (self->cancellable); i++)
    {
      g_autoptr (GFile) file = g_file_get_child (self->file, names->pdata[i]);

      if (g_file_test (g_file_peek_path (file), G_FILE_TEST_IS_REGULAR) &&
          !scan_file (self, file, names->pdata[i], error))
        {
          g_prefix_error (error, "%s: ", g_file_peek_path (file));
          return false;
        }
    }
  return true;
}

static void
explain_missing_match (Selection *self, GError **error)
{
  if (self->error != nullptr)
    g_propagate_error (error, g_steal_pointer (&self->error));
  else if (self->is_directory)
    g_set_error_literal (error, EMBER_ERROR, EMBER_ERROR_UNKNOWN_FORMAT,
                         _ ("This is a folder with no JFR chunks or thread dumps in it"));
  else if (self->read_error != nullptr)
    g_propagate_error (error, g_steal_pointer (&self->read_error));
  else
    g_set_error_literal (error, EMBER_ERROR, EMBER_ERROR_UNKNOWN_FORMAT,
                         _ ("No file in this archive is a capture of a known format"));
}

static char *
format_names (const GPtrArray *names)
{
  GString *list = g_string_new (nullptr);

  for (guint i = 0; i < MIN (names->len, MAX_LISTED_NAMES); i++)
    g_string_append_printf (list, "%s“%s”", i > 0 ? ", " : "", (const char *) names->pdata[i]);
  if (names->len > MAX_LISTED_NAMES)
    g_string_append_printf (list, _ (" and %s more"), ember_format_count (names->len - MAX_LISTED_NAMES).text);
  return g_string_free (list, false);
}

static void
add_selection_notices (const Selection *self)
{
  g_autofree char *names = format_names (self->names);
  g_autofree char *ignored_names = format_names (self->ignored_names);

  if (self->detection.has_log_prefix)
    ember_builder_add_metadata (self->builder, "log-prefix", _ ("Log prefix"),
                                ember_str (_ ("Removed from each line")));
  if (!self->is_directory && self->names->len > 0)
    ember_builder_add_metadata (self->builder, "archive-members", _ ("Read from the archive"),
                                ember_str (self->names->len == 1 ? self->names->pdata[0] : names));
  if (self->ignored_names->len > 0)
    ember_builder_add_notice (self->builder, "other-files", nullptr, _ ("Files not read"),
                              self->is_directory ? _ ("Read: %s. Not read: %s. Open each of those by itself.")
                                                 : _ ("Read: %s. Not read: %s. Unpack the archive to open those."),
                              names, ignored_names);

  if (self->read_error != nullptr)
    ember_builder_add_notice (
        self->builder, "incomplete-file", nullptr, _ ("Incomplete file"),
        _ ("The file could not be read to its end: %s. What came before is shown. Copy the file again."),
        self->read_error->message);
  for (guint i = 0; i < self->inputs->len && self->read_error == nullptr; i++)
    if (ember_input_has_changed (self->inputs->pdata[i]))
      ember_builder_add_notice (self->builder, "incomplete-file", nullptr, _ ("File changed"), "%s",
                                _ ("The file was written to while it was read, so its newest part may be missing. "
                                   "Open it again once it is complete."));
}

[[nodiscard]] static bool
select_and_import (Selection *self, GError **error)
{
  const bool is_scanned =
      self->is_directory ? scan_directory (self, error) : scan_file (self, self->file, nullptr, error);

  if (!is_scanned)
    return false;

  if (self->detection.format != nullptr && self->builder == nullptr && !g_cancellable_is_cancelled (self->cancellable))
    {
      if (!self->is_directory)
        g_ptr_array_sort (self->inputs, compare_members);
      g_clear_error (&self->error);
      self->builder = import_inputs (self, self->detection.format, self->inputs, &self->error);
    }
  for (guint i = 0; i < self->inputs->len && self->read_error == nullptr; i++)
    if (ember_input_get_error (self->inputs->pdata[i]) != nullptr)
      self->read_error = g_error_copy (ember_input_get_error (self->inputs->pdata[i]));

  if (g_error_matches (self->read_error, EMBER_ERROR, EMBER_ERROR_LIMIT))
    g_propagate_error (error, g_steal_pointer (&self->read_error));
  else if (self->builder == nullptr)
    explain_missing_match (self, error);
  else
    return true;
  return false;
}

static void
on_cancelled (GCancellable *parent, gpointer child)
{
  g_cancellable_cancel (child);
}

EmberProfile *
ember_import (GFile *file, const EmberImportOptions *options, GCancellable *cancellable, GError **error)
{
  const char *path = file != nullptr ? g_file_peek_path (file) : nullptr;
  g_autoptr (GCancellable) child = g_cancellable_new ();
  g_auto (Selection) self = { .file = file,
                              .options = options,
                              .cancellable = child,
                              .is_directory = path != nullptr && g_file_test (path, G_FILE_TEST_IS_DIR),
                              .inputs = g_ptr_array_new_with_free_func ((GDestroyNotify) ember_input_unref),
                              .names = g_ptr_array_new_with_free_func (g_free),
                              .ignored_names = g_ptr_array_new_with_free_func (g_free) };
  gulong handler = 0;

  if (cancellable != nullptr)
    handler = g_cancellable_connect (cancellable, G_CALLBACK (on_cancelled), child, nullptr);
  const bool is_imported = select_and_import (&self, error);
  g_cancellable_disconnect (cancellable, handler);

  if (!ember_cancellable_check (cancellable, error) || !ember_cancellable_check (child, error) || !is_imported)
    return nullptr;
  add_selection_notices (&self);
  return ember_builder_finish (self.builder, error);
}
