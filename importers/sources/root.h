/* A directory or an archive that may contain source files. It is indexed on demand. For one thread at a time. */
#pragma once

#include "model/source/source.h"

/* Each value is the maximum number of directory entries to index. */
typedef enum
{
  EMBER_SCAN_LIMIT_NONE = 0,     /* only the conventional source directories are probed */
  EMBER_SCAN_LIMIT_NEAR = 20000, /* the root may be a home directory */
  EMBER_SCAN_LIMIT_PROJECT = 400000,
  EMBER_SCAN_LIMIT_USER = 2000000,
} EmberScanLimit;

typedef struct EmberSourceRoot EmberSourceRoot;

/* `excluded_directory` is a subdirectory that another root indexes, or nullptr. */
EmberSourceRoot *ember_source_root_new (GFile *location, EmberScanLimit scan_limit, const char *excluded_directory);
void ember_source_root_free (EmberSourceRoot *self);
EmberScanLimit ember_source_root_get_scan_limit (const EmberSourceRoot *self);

/* Each of these returns a new array of paths for ember_source_root_read(), the shallowest first. */

/* The files at the relative `path` in the root and in its conventional source directories. This needs no index. */
GPtrArray *ember_source_root_probe (EmberSourceRoot *self, const char *path);
/* Of the files that have the same name as `path`, about `max_count` of those that share the longest suffix with it. */
GPtrArray *ember_source_root_list (EmberSourceRoot *self, const char *path, guint max_count);
/* The files in the directories whose path ends in `suffix`; if that is empty, the top-level files. */
GPtrArray *ember_source_root_list_directories (EmberSourceRoot *self, const char *suffix);

/* A cache with the root's lifetime for ember_java_file_scan(). It owns its string keys and its GHashTable values. */
GHashTable *ember_source_root_get_class_tables (EmberSourceRoot *self);

/* Returns the EmberSourceRoot of each *-sources.jar in a directory. `self` owns them. */
const GPtrArray *ember_source_root_get_jars (EmberSourceRoot *self);

/* Both return nullptr for anything but a regular file under 16 MiB. `self` owns the result of the first, and the caller
 * that of the second. */
EmberSource *ember_source_root_read (EmberSourceRoot *self, const char *path);
EmberSource *ember_source_read_file (const char *path);

bool ember_is_source_jar (const char *name);
