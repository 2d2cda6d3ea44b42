/* g_file_replace() would write in place where it cannot make a file beside the old one. */
#include "app/export/save.h"

#include <errno.h>
#include <fcntl.h>
#include <gio/gunixoutputstream.h>
#include <glib/gi18n.h>
#include <glib/gstdio.h>
#include <limits.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "app/export/origin.h"
#include "model/base/error.h"

/* Guards the variables below. A signal handler reads `temporary_path` while `has_temporary_file` is set. */
static GMutex save_mutex;
static char temporary_path[PATH_MAX];
static atomic_bool has_temporary_file;
/* The `struct stat` of each file that this process wrote. */
static GArray *saved_files;

static void
remove_temporary_file (void)
{
  if (has_temporary_file)
    unlink (temporary_path);
}

static void
on_terminating_signal (int signal_number)
{
  remove_temporary_file ();
  signal (signal_number, SIG_DFL);
  raise (signal_number);
}

static void
install_exit_handlers (void)
{
  static constexpr int signal_numbers[] = { SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGXCPU, SIGXFSZ };

  atexit (remove_temporary_file);
  for (gsize i = 0; i < G_N_ELEMENTS (signal_numbers); i++)
    {
      struct sigaction action;

      /* An ignored signal, as under nohup, stays ignored. */
      if (sigaction (signal_numbers[i], nullptr, &action) == 0 && action.sa_handler == SIG_DFL)
        sigaction (signal_numbers[i], &(struct sigaction){ .sa_handler = on_terminating_signal }, nullptr);
    }
}

static bool
is_same_inode (const struct stat *a, const struct stat *b)
{
  return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

static bool
resolves_to_inode (const char *path, const struct stat *target)
{
  struct stat status;

  return stat (path, &status) == 0 && is_same_inode (&status, target);
}

static bool
directory_contains_inode (const char *path, const struct stat *target)
{
  g_autoptr (GDir) directory = g_dir_open (path, 0, nullptr);

  for (const char *name; directory != nullptr && (name = g_dir_read_name (directory)) != nullptr;)
    {
      g_autofree char *entry_path = g_build_filename (path, name, nullptr);

      if (resolves_to_inode (entry_path, target))
        return true;
    }
  return false;
}

/* Returns whether the destination is one of its captures, or a file that is read as part of a directory among them. */
static bool
is_input_file (const EmberDestination *destination, const struct stat *status)
{
  for (guint i = 0; i < destination->captures->len; i++)
    {
      const char *path = g_file_peek_path (g_ptr_array_index (destination->captures, i));
      const EmberFormat *format;

      if (path != nullptr && resolves_to_inode (path, status))
        return true;
      if (path == nullptr || !directory_contains_inode (path, status))
        continue;
      format = ember_origin_detect_format (destination->file);
      if (format != nullptr && format->accepts_directory)
        return true;
    }
  return false;
}

static bool
is_saved_by_this_process (const struct stat *status)
{
  for (guint i = 0; i < saved_files->len; i++)
    {
      const struct stat *saved = &g_array_index (saved_files, struct stat, i);

      if (is_same_inode (saved, status) && saved->st_size == status->st_size &&
          memcmp (&saved->st_mtim, &status->st_mtim, sizeof saved->st_mtim) == 0)
        return true;
    }
  return false;
}

/* Returns the reason why the existing destination must not be replaced, or nullptr if it may be. */
static const char *
get_error_reason (const EmberDestination *destination, const struct stat *status)
{
  if (!S_ISREG (status->st_mode))
    return _ ("This is not a regular file");
  if (is_input_file (destination, status))
    return _ ("This is the capture itself, which is never written to");
  if (destination->policy == EMBER_REPLACE_ALL || is_saved_by_this_process (status) ||
      ember_origin_is_export (destination->file))
    return nullptr;
  if (destination->policy == EMBER_REPLACE_EXPORTS)
    return _ ("The file exists, and nothing in it shows that Emberline wrote it. Use --force to replace it.");
  if (ember_origin_detect_format (destination->file) != nullptr)
    return _ ("The existing file is a capture. Choose another name.");
  return nullptr;
}

/* Sets `status` to that of the existing destination. Its `st_nlink` is 0 if there is none. */
[[nodiscard]] static bool
check_destination (const EmberDestination *destination, struct stat *status, GError **error)
{
  const char *path = g_file_peek_path (destination->file);
  const char *reason = nullptr;

  *status = (struct stat){};
  if (path == nullptr)
    reason = _ ("Only local files can be written");
  else if (stat (path, status) == 0 || lstat (path, status) == 0)
    reason = get_error_reason (destination, status);
  if (reason != nullptr)
    g_set_error_literal (error, EMBER_ERROR, EMBER_ERROR_FILE_PROTECTED, reason);
  return reason == nullptr;
}

[[nodiscard]] static bool
check_system_call (int result, GError **error)
{
  if (result < 0)
    g_set_error_literal (error, G_IO_ERROR, (int) g_io_error_from_errno (errno), g_strerror (errno));
  return result >= 0;
}

/* Returns a new path for `file` in which a symbolic link to an existing file is resolved. */
static char *
resolve_path (GFile *file)
{
  char *real_path = realpath (g_file_peek_path (file), nullptr);

  return real_path != nullptr ? real_path : g_file_get_path (file);
}

[[nodiscard]] static bool
write_and_rename (const EmberDestination *destination,
                  EmberWriteFunc func,
                  gconstpointer data,
                  GCancellable *cancellable,
                  GError **error)
{
  g_autoptr (GOutputStream) stream = nullptr;
  g_autofree char *path = nullptr;
  g_autofree char *directory = nullptr;
  struct stat old_status, new_status;
  int fd;

  if (g_cancellable_set_error_if_cancelled (cancellable, error) || !check_destination (destination, &old_status, error))
    return false;

  path = resolve_path (destination->file);
  directory = g_path_get_dirname (path);
  g_snprintf (temporary_path, sizeof temporary_path, "%s/.emberline-XXXXXX", directory);
  has_temporary_file = true;
  fd = g_mkstemp_full (temporary_path, O_WRONLY | O_CLOEXEC,
                       old_status.st_nlink > 0 ? (int) (old_status.st_mode & 0777) : 0666);
  if (!check_system_call (fd, error))
    return false;

  stream = g_unix_output_stream_new (fd, true);
  /* The destination is checked again, because another program can have written it while `func` ran. */
  if (!func (stream, data, cancellable, error) ||
      (old_status.st_nlink > 0 && !check_system_call (g_fsync (fd), error)) ||
      !g_output_stream_close (stream, nullptr, error) || !check_destination (destination, &old_status, error) ||
      g_cancellable_set_error_if_cancelled (cancellable, error) ||
      !check_system_call (g_rename (temporary_path, path), error))
    return false;

  if (stat (path, &new_status) == 0)
    g_array_append_val (saved_files, new_status);
  return true;
}

bool
ember_save_file (const EmberDestination *destination,
                 EmberWriteFunc func,
                 gconstpointer data,
                 GCancellable *cancellable,
                 GError **error)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&save_mutex);
  bool is_saved;

  if (saved_files == nullptr)
    {
      saved_files = g_array_new (false, false, sizeof (struct stat));
      install_exit_handlers ();
    }
  is_saved = write_and_rename (destination, func, data, cancellable, error);
  if (!is_saved)
    remove_temporary_file ();
  has_temporary_file = false;
  return is_saved;
}

bool
ember_write_bytes (GOutputStream *stream, gconstpointer bytes, GCancellable *cancellable, GError **error)
{
  return g_output_stream_write_all (stream, g_bytes_get_data ((GBytes *) bytes, nullptr),
                                    g_bytes_get_size ((GBytes *) bytes), nullptr, cancellable, error);
}
