/* Writes an output file completely or not at all, and protects existing files. */
#pragma once

#include <gio/gio.h>

/* The existing files that may be replaced. Each value includes those before it. */
typedef enum : guint8
{
  EMBER_REPLACE_EXPORTS,      /* files that Emberline provably wrote */
  EMBER_REPLACE_NON_CAPTURES, /* files that are in no capture format */
  EMBER_REPLACE_ALL,
} EmberReplacePolicy;

typedef struct
{
  GFile *file;
  GPtrArray *captures; /* of GFile: the files and directories being read, which no policy replaces */
  EmberReplacePolicy policy;
} EmberDestination;

typedef bool (*EmberWriteFunc) (GOutputStream *stream, gconstpointer data, GCancellable *cancellable, GError **error);

/* Calls `func` on a temporary file, and renames that to `destination->file`. The temporary file is removed on an error,
 * at exit and on a terminating signal. Calls from several threads run one at a time. */
[[nodiscard]] bool ember_save_file (const EmberDestination *destination,
                                    EmberWriteFunc func,
                                    gconstpointer data,
                                    GCancellable *cancellable,
                                    GError **error);

/* An EmberWriteFunc for a GBytes. */
bool ember_write_bytes (GOutputStream *stream, gconstpointer bytes, GCancellable *cancellable, GError **error);
