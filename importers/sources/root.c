#include "importers/sources/root.h"

#include <dirent.h>
#include <fcntl.h>
#include <gio/gunixinputstream.h>
#include <sys/stat.h>
#include <unistd.h>

#include "importers/io/archive-stream.h"
#include "importers/io/regular-file.h"
#include "importers/sources/path-index.h"
#include "importers/sources/zip.h"

static constexpr gsize MAX_SOURCE_SIZE = 16 * 1024 * 1024;
/* Opening a directory takes as long as reading this many entries. */
static constexpr guint DIRECTORY_COST = 10;
/* A tar file can only be read in order, so this much of its text is kept while it is indexed. */
static constexpr gsize MAX_PRELOADED_BYTES = 256 * 1024 * 1024;

typedef struct FileEntry FileEntry;
struct FileEntry
{
  const char *directory;
  const char *name;
  guint32 offset; /* in a zip */
  FileEntry *next_with_same_name;
  FileEntry *next_in_directory;
};

struct EmberSourceRoot
{
  GFile *location;
  const char *path; /* nullptr for a resource */
  EmberScanLimit scan_limit;
  char *excluded_directory;
  bool is_directory;
  GHashTable *sources; /* path to an EmberSource, or to nullptr */

  GHashTable *entries_by_name; /* nullptr until it is indexed */
  EmberArena entries;
  GStringChunk *strings;
  GPtrArray *directories;
  GPtrArray *package_trees; /* directories like src/main/java, in which a class name determines the file's path */
  GPtrArray *jars;
  GHashTable *entries_by_directory;
  GHashTable *preloaded; /* the path of a tar member to its GBytes */

  EmberPathIndex *directory_index; /* of `directories` */
  EmberPathIndex *tree_index;      /* of what is below `package_trees` */
  GHashTable *file_indices;        /* file name to the EmberPathIndex of the files with that name */
  GHashTable *class_tables;        /* see ember_source_root_get_class_tables() */
};

static void
unref_source (gpointer source)
{
  if (source != nullptr)
    ember_source_unref (source);
}

EmberSourceRoot *
ember_source_root_new (GFile *location, EmberScanLimit scan_limit, const char *excluded_directory)
{
  EmberSourceRoot *self = g_new0 (EmberSourceRoot, 1);

  self->location = g_object_ref (location);
  self->path = g_file_peek_path (location);
  self->scan_limit = scan_limit;
  self->excluded_directory = g_strdup (excluded_directory);
  self->is_directory = self->path != nullptr && g_file_test (self->path, G_FILE_TEST_IS_DIR);
  self->sources = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, unref_source);
  self->strings = g_string_chunk_new (1 << 14);
  self->directories = g_ptr_array_new ();
  self->package_trees = g_ptr_array_new ();
  self->entries_by_directory = g_hash_table_new (g_str_hash, g_str_equal);
  self->preloaded = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, (GDestroyNotify) g_bytes_unref);
  self->file_indices = g_hash_table_new_full (g_str_hash, g_str_equal, nullptr, (GDestroyNotify) ember_path_index_free);
  self->class_tables = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, (GDestroyNotify) g_hash_table_unref);
  self->jars = g_ptr_array_new_with_free_func ((GDestroyNotify) ember_source_root_free);
  return self;
}

void
ember_source_root_free (EmberSourceRoot *self)
{
  g_hash_table_unref (self->class_tables);
  g_hash_table_unref (self->file_indices);
  g_clear_pointer (&self->tree_index, ember_path_index_free);
  g_clear_pointer (&self->directory_index, ember_path_index_free);
  g_hash_table_unref (self->preloaded);
  g_hash_table_unref (self->entries_by_directory);
  g_ptr_array_unref (self->jars);
  g_ptr_array_unref (self->package_trees);
  g_ptr_array_unref (self->directories);
  g_clear_pointer (&self->entries_by_name, g_hash_table_unref);
  g_hash_table_unref (self->sources);
  ember_arena_clear (&self->entries);
  g_string_chunk_free (self->strings);
  g_object_unref (self->location);
  g_free (self->excluded_directory);
  g_free (self);
}

EmberScanLimit
ember_source_root_get_scan_limit (const EmberSourceRoot *self)
{
  return self->scan_limit;
}

bool
ember_is_source_jar (const char *name)
{
  return g_str_has_suffix (name, "-sources.jar");
}

static void
add_entry (EmberSourceRoot *self, const char *directory, EmberStr name, guint32 offset)
{
  FileEntry *entry = ember_arena_new (&self->entries, FileEntry, 1);

  *entry = (FileEntry){ directory, g_string_chunk_insert_len (self->strings, name.data, (gssize) name.length), offset,
                        nullptr, nullptr };
  entry->next_with_same_name = g_hash_table_lookup (self->entries_by_name, entry->name);
  g_hash_table_insert (self->entries_by_name, (gpointer) entry->name, entry);
  entry->next_in_directory = g_hash_table_lookup (self->entries_by_directory, directory);
  g_hash_table_insert (self->entries_by_directory, (gpointer) directory, entry);
}

static void
add_member (EmberStr path, guint32 offset, gpointer user_data)
{
  EmberSourceRoot *self = user_data;
  const EmberStr name = ember_str_get_basename (path);
  const EmberStr parent = { path.data, MAX (path.length - name.length, 1) - 1 };

  if (name.length == 0 || ember_str_has_suffix (name, ".class"))
    return;

  g_autofree char *directory_path = ember_str_dup (parent);
  char *directory = g_string_chunk_insert_const (self->strings, directory_path);

  if (!g_hash_table_contains (self->entries_by_directory, directory))
    g_ptr_array_add (self->directories, directory);
  add_entry (self, directory, name, offset);
}

static bool
is_package_tree (const char *directory)
{
  EmberStr path = ember_str (directory);

  if (!ember_str_strip_suffix (&path, "/java") && !ember_str_strip_suffix (&path, "/kotlin") &&
      !ember_str_strip_suffix (&path, "/scala"))
    return false;
  return ember_str_has_suffix (path, "/src/main") || ember_str_has_suffix (path, "/src/test");
}

static bool
is_directory (DIR *listing, const struct dirent *entry)
{
  const int fd = dirfd (listing);
  struct stat status;

  if (entry->d_type != DT_UNKNOWN)
    return entry->d_type == DT_DIR;
  return fd >= 0 && fstatat (fd, entry->d_name, &status, AT_SYMLINK_NOFOLLOW) == 0 && S_ISDIR (status.st_mode);
}

static void
add_directory_entry (EmberSourceRoot *self, const char *directory, const char *name, bool is_subdirectory)
{
  if (!is_subdirectory && !ember_is_source_jar (name))
    {
      add_entry (self, directory, ember_str (name), 0);
      return;
    }

  g_autofree char *path = g_build_filename (directory, name, nullptr);
  g_autoptr (GFile) jar = is_subdirectory ? nullptr : g_file_new_for_path (path);

  if (jar != nullptr)
    g_ptr_array_add (self->jars, ember_source_root_new (jar, self->scan_limit, nullptr));
  else if (g_strcmp0 (path, self->excluded_directory) != 0)
    g_ptr_array_add (is_package_tree (path) ? self->package_trees : self->directories,
                     g_string_chunk_insert (self->strings, path));
}

/* Breadth-first, so that the scan limit drops only the deepest files. Symbolic links to directories are not followed.
 */
static void
index_directory (EmberSourceRoot *self)
{
  const guint max_cost = self->scan_limit;
  guint cost = 0;

  g_ptr_array_add (self->directories, (gpointer) self->path);
  for (guint i = 0; i < self->directories->len && cost < max_cost; i++, cost += DIRECTORY_COST)
    {
      const char *directory = g_ptr_array_index (self->directories, i);
      DIR *listing = opendir (directory);

      for (const struct dirent *entry; listing != nullptr && cost < max_cost && (entry = readdir (listing)) != nullptr;
           cost++)
        if (entry->d_name[0] != '.' && !g_str_equal (entry->d_name, "node_modules") &&
            !g_str_has_suffix (entry->d_name, ".class") && !g_str_has_suffix (entry->d_name, ".o"))
          add_directory_entry (self, directory, entry->d_name, is_directory (listing, entry));
      if (listing != nullptr)
        closedir (listing);
    }
}

static EmberArchiveStream *
open_archive (const EmberSourceRoot *self, guint32 offset)
{
  const int fd = ember_open_regular_file (self->path, nullptr);
  g_autoptr (GInputStream) stream = fd >= 0 ? g_unix_input_stream_new (fd, true) : nullptr;

  return stream != nullptr && lseek (fd, offset, SEEK_SET) >= 0 ? ember_archive_stream_new (stream) : nullptr;
}

static void
index_archive (EmberSourceRoot *self)
{
  g_autoptr (EmberArchiveStream) archive = open_archive (self, 0);
  g_autofree char *buffer = g_malloc (MAX_SOURCE_SIZE);
  gsize preloaded_bytes = 0, length;

  for (const char *member;
       archive != nullptr && (member = ember_archive_stream_next (archive, nullptr, nullptr)) != nullptr;)
    {
      g_autofree char *path = g_strdup (member);

      add_member (ember_str (path), 0, self);
      if (preloaded_bytes < MAX_PRELOADED_BYTES &&
          g_input_stream_read_all (G_INPUT_STREAM (archive), buffer, MAX_SOURCE_SIZE, &length, nullptr, nullptr) &&
          length < MAX_SOURCE_SIZE && memchr (buffer, '\0', length) == nullptr)
        {
          g_hash_table_insert (self->preloaded, g_steal_pointer (&path), g_bytes_new (buffer, length));
          preloaded_bytes += length;
        }
    }
}

static void
ensure_index (EmberSourceRoot *self)
{
  if (self->entries_by_name != nullptr)
    return;
  self->entries_by_name = g_hash_table_new (g_str_hash, g_str_equal);
  if (self->is_directory)
    index_directory (self);
  else if (self->path != nullptr && !ember_zip_list (self->path, add_member, self))
    index_archive (self);
  else if (g_file_has_uri_scheme (self->location, "resource"))
    {
      g_autoptr (GFileEnumerator) children =
          g_file_enumerate_children (self->location, G_FILE_ATTRIBUTE_STANDARD_NAME, 0, nullptr, nullptr);
      GFileInfo *child;

      while (children != nullptr && g_file_enumerator_iterate (children, &child, nullptr, nullptr, nullptr) &&
             child != nullptr)
        add_member (ember_str (g_file_info_get_name (child)), 0, self);
    }
  self->directory_index = ember_path_index_new (g_ptr_array_ref (self->directories));
  self->tree_index = ember_path_index_new (g_ptr_array_ref (self->package_trees));
}

static guint
count_slashes (const char *path)
{
  guint count = 0;

  for (; *path != '\0'; path++)
    count += *path == '/';
  return count;
}

static int
compare_paths (gconstpointer a, gconstpointer b)
{
  const char *first = *(const char *const *) a, *second = *(const char *const *) b;
  const int order = EMBER_COMPARE (count_slashes (first), count_slashes (second));

  return order != 0 ? order : strcmp (first, second);
}

GPtrArray *
ember_source_root_probe (EmberSourceRoot *self, const char *path)
{
  static const char *const conventional_directories[] = {
    "src/main/java", "src/main/kotlin", "src/main/scala", "src/test/java", "src", ""
  };
  GPtrArray *paths = g_ptr_array_new_with_free_func (g_free);

  for (gsize i = 0; self->is_directory && i < G_N_ELEMENTS (conventional_directories); i++)
    {
      g_autofree char *candidate = g_build_filename (self->path, conventional_directories[i], path, nullptr);

      if (access (candidate, R_OK) == 0)
        g_ptr_array_add (paths, g_steal_pointer (&candidate));
    }
  return paths;
}

/* Returns nullptr if no file has that name. */
static EmberPathIndex *
get_file_index (EmberSourceRoot *self, const char *name)
{
  const FileEntry *first = g_hash_table_lookup (self->entries_by_name, name);
  EmberPathIndex *index = g_hash_table_lookup (self->file_indices, name);

  if (index != nullptr || first == nullptr)
    return index;

  GPtrArray *paths = g_ptr_array_new_with_free_func (g_free);

  for (const FileEntry *entry = first; entry != nullptr; entry = entry->next_with_same_name)
    g_ptr_array_add (paths, g_build_filename (entry->directory, entry->name, nullptr));
  g_ptr_array_sort (paths, compare_paths);
  index = ember_path_index_new (paths);
  g_hash_table_insert (self->file_indices, (gpointer) first->name, index);
  return index;
}

static void
copy_paths (GPtrArray *paths, const GPtrArray *source, guint max_count)
{
  for (guint i = 0; source != nullptr && i < MIN (source->len, max_count); i++)
    g_ptr_array_add (paths, g_strdup (g_ptr_array_index (source, i)));
}

GPtrArray *
ember_source_root_list (EmberSourceRoot *self, const char *path, guint max_count)
{
  GPtrArray *paths = g_ptr_array_new_with_free_func (g_free);

  ensure_index (self);

  EmberPathIndex *index = get_file_index (self, ember_str_get_basename (ember_str (path)).data);

  if (index != nullptr)
    copy_paths (paths, ember_path_index_match_suffix (index, ember_str (path), nullptr), max_count);
  copy_paths (paths, ember_path_index_descend (self->tree_index, ember_str (path)), max_count);
  g_ptr_array_sort (paths, compare_paths);
  return paths;
}

static void
add_files (GPtrArray *paths, const char *directory)
{
  g_autoptr (GDir) listing = g_dir_open (directory, 0, nullptr);

  for (const char *name; listing != nullptr && (name = g_dir_read_name (listing)) != nullptr;)
    g_ptr_array_add (paths, g_build_filename (directory, name, nullptr));
}

static void
add_indexed_files (const EmberSourceRoot *self, GPtrArray *paths, const char *directory)
{
  for (const FileEntry *entry = g_hash_table_lookup (self->entries_by_directory, directory); entry != nullptr;
       entry = entry->next_in_directory)
    g_ptr_array_add (paths, g_build_filename (entry->directory, entry->name, nullptr));
}

GPtrArray *
ember_source_root_list_directories (EmberSourceRoot *self, const char *suffix)
{
  GPtrArray *paths = g_ptr_array_new_with_free_func (g_free);
  bool is_complete;

  ensure_index (self);

  const GPtrArray *directories =
      ember_path_index_match_suffix (self->directory_index, ember_str (suffix), &is_complete);

  if (*suffix == '\0')
    add_indexed_files (self, paths, self->is_directory ? self->path : "");
  for (guint i = 0; *suffix != '\0' && is_complete && i < directories->len; i++)
    add_indexed_files (self, paths, g_ptr_array_index (directories, i));
  directories = ember_path_index_descend (self->tree_index, ember_str (suffix));
  for (guint i = 0; directories != nullptr && i < directories->len; i++)
    add_files (paths, g_ptr_array_index (directories, i));
  g_ptr_array_sort (paths, compare_paths);
  return paths;
}

GHashTable *
ember_source_root_get_class_tables (EmberSourceRoot *self)
{
  return self->class_tables;
}

const GPtrArray *
ember_source_root_get_jars (EmberSourceRoot *self)
{
  ensure_index (self);
  return self->jars;
}

static EmberSource *
read_stream (GInputStream *stream, const char *location)
{
  g_autofree char *contents = g_malloc (MAX_SOURCE_SIZE);
  gsize length;

  if (stream == nullptr || !g_input_stream_read_all (stream, contents, MAX_SOURCE_SIZE, &length, nullptr, nullptr) ||
      length == MAX_SOURCE_SIZE)
    return nullptr;
  return ember_source_new (location, (EmberStr){ contents, length });
}

EmberSource *
ember_source_read_file (const char *path)
{
  const int fd = ember_open_regular_file (path, nullptr);
  g_autoptr (GInputStream) stream = fd >= 0 ? g_unix_input_stream_new (fd, true) : nullptr;
  EmberSource *source = read_stream (stream, path);
  struct stat status;

  if (source == nullptr)
    return nullptr;
  source->path = g_strdup (path);
  if (fstat (fd, &status) == 0)
    source->modification_time = status.st_mtime;
  return source;
}

static EmberSource *
read_member (EmberSourceRoot *self, const char *path)
{
  const char *slash = strrchr (path, '/');
  const EmberStr directory = { path, slash != nullptr ? (gsize) (slash - path) : 0 };
  const FileEntry *entry = g_hash_table_lookup (self->entries_by_name, slash != nullptr ? slash + 1 : path);
  g_autofree char *location = g_strconcat (self->path, "!/", path, nullptr);
  g_autoptr (EmberArchiveStream) archive = nullptr;
  GBytes *contents = g_hash_table_lookup (self->preloaded, path);

  if (contents != nullptr && g_bytes_get_size (contents) > 0)
    return ember_source_new (location, (EmberStr){ g_bytes_get_data (contents, nullptr), g_bytes_get_size (contents) });
  while (entry != nullptr && !ember_str_is (directory, entry->directory))
    entry = entry->next_with_same_name;
  archive = entry != nullptr ? open_archive (self, entry->offset) : nullptr;
  for (const char *member;
       archive != nullptr && (member = ember_archive_stream_next (archive, nullptr, nullptr)) != nullptr;)
    if (entry->offset > 0 || g_str_equal (member, path))
      return read_stream (G_INPUT_STREAM (archive), location);
  return nullptr;
}

static EmberSource *
read_resource (EmberSourceRoot *self, const char *path)
{
  g_autoptr (GFile) file = g_file_get_child (self->location, path);
  g_autoptr (GFileInputStream) stream = g_file_read (file, nullptr, nullptr);

  return read_stream (G_INPUT_STREAM (stream), path);
}

EmberSource *
ember_source_root_read (EmberSourceRoot *self, const char *path)
{
  gpointer source;

  if (!g_hash_table_lookup_extended (self->sources, path, nullptr, &source))
    {
      if (self->is_directory)
        source = ember_source_read_file (path);
      else if (self->path != nullptr)
        source = read_member (self, path);
      else
        source = read_resource (self, path);
      g_hash_table_insert (self->sources, g_strdup (path), source);
    }
  return source;
}
