#include "importers/formats/perf/data/directory.h"

#include <glib/gi18n.h>

bool
ember_perf_has_magic (EmberStr head)
{
  return ember_str_has_prefix (head, "PERFILE2") || ember_str_has_prefix (head, "2ELIFREP");
}

static bool
starts_with_record (EmberStr head, bool is_swapped)
{
  EmberPerfRawRecord record;

  return ember_perf_take_record (&(EmberPerfBytes){ .rest = head, .is_swapped = is_swapped }, &record) &&
         record.type <= EMBER_PERF_RECORD_LAST_KNOWN;
}

bool
ember_perf_is_directory_member (const EmberInput *input)
{
  const char *member = ember_input_get_member (input);
  EmberStr name = member != nullptr ? ember_str_get_basename (ember_str (member)) : EMBER_STR_NONE;
  const EmberStr head = ember_input_get_head (input);

  if (ember_str_is (name, "data"))
    return ember_perf_has_magic (head);
  return ember_str_strip_prefix (&name, "data.") && ember_str_is_number (name) &&
         (head.length == 0 || starts_with_record (head, false) || starts_with_record (head, true));
}

EmberInput *
ember_perf_open_main_input (const EmberImport *import, GError **error)
{
  const char *path = import->file != nullptr ? g_file_peek_path (import->file) : nullptr;
  g_autoptr (EmberInput) input = nullptr;

  if (path != nullptr && g_file_test (path, G_FILE_TEST_IS_DIR))
    {
      g_autoptr (GFile) file = g_file_get_child (import->file, "data");

      if (g_file_test (g_file_peek_path (file), G_FILE_TEST_IS_REGULAR))
        input = ember_input_open (file, import->cancellable, nullptr);
      if (input != nullptr && ember_perf_has_magic (ember_input_get_head (input)))
        return g_steal_pointer (&input);
      g_set_error_literal (error, EMBER_ERROR, EMBER_ERROR_UNSUPPORTED,
                           _ ("This is a folder. Open the perf.data file in it."));
    }
  else if (ember_perf_has_magic (ember_input_get_head (import->input)))
    return ember_input_ref (import->input);
  else
    g_set_error (error, EMBER_ERROR, EMBER_ERROR_NOT_FOUND,
                 _ ("%s is part of a recording from perf record --threads, whose file “data” is missing."),
                 ember_input_get_member (import->input));
  return nullptr;
}

static void
clear_file (gpointer data)
{
  EmberPerfDataFile *file = data;

  ember_input_unref (file->range.input);
  g_free (file->name);
}

static void
add_thread_file (GArray *files, EmberInput *input, const char *name, GCancellable *cancellable)
{
  const EmberPerfDataFile file = { .range = { .input = ember_input_ref (input),
                                              .end = ember_input_extend (input, G_MAXUINT64, cancellable),
                                              .is_swapped =
                                                  g_array_index (files, EmberPerfDataFile, 0).range.is_swapped },
                                   .name = g_strdup (name) };

  g_array_append_val (files, file);
}

/* perf numbers the files from 0 without gaps. */
[[nodiscard]] static bool
add_directory_files (GArray *files, const char *directory, GCancellable *cancellable, GError **error)
{
  for (guint i = 0;; i++)
    {
      g_autofree char *name = g_strdup_printf ("data.%u", i);
      g_autoptr (GFile) file = g_file_new_build_filename (directory, name, nullptr);

      if (!g_file_test (g_file_peek_path (file), G_FILE_TEST_IS_REGULAR))
        return true;

      g_autoptr (EmberInput) input = ember_input_open (file, cancellable, error);

      if (input == nullptr)
        {
          g_prefix_error (error, "%s: ", name);
          return false;
        }
      add_thread_file (files, input, name, cancellable);
    }
}

/* The inputs are sorted by name, so `data` is the first. */
[[nodiscard]] static bool
add_archive_files (GArray *files, const EmberImport *import, GError **error)
{
  for (guint i = 1; i < import->inputs->len; i++)
    {
      const char *member = ember_input_get_member (import->inputs->pdata[i]);

      if (!g_str_has_prefix (member, ember_input_get_member (import->input)) ||
          ember_perf_has_magic (ember_input_get_head (import->inputs->pdata[i])))
        {
          g_set_error_literal (error, EMBER_ERROR, EMBER_ERROR_UNSUPPORTED,
                               _ ("The archive has several perf recordings. Unpack it, and open one of them."));
          return false;
        }
      add_thread_file (files, import->inputs->pdata[i], member, import->cancellable);
    }
  return true;
}

GArray *
ember_perf_list_data_files (const EmberImport *import,
                            const EmberPerfHeader *header,
                            const char *directory,
                            GError **error)
{
  g_autoptr (GArray) files = g_array_new (false, false, sizeof (EmberPerfDataFile));
  const EmberPerfDataFile main_file = { .range = header->data };

  g_array_set_clear_func (files, clear_file);
  ember_input_ref (main_file.range.input);
  g_array_append_val (files, main_file);
  if (ember_input_get_member (main_file.range.input) != nullptr)
    {
      if (!add_archive_files (files, import, error))
        return nullptr;
    }
  else if (header->is_directory && directory != nullptr &&
           !add_directory_files (files, directory, import->cancellable, error))
    return nullptr;
  return g_steal_pointer (&files);
}
