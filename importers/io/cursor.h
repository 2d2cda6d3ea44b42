/* Reads a file or a stream sequentially, on one thread. */

#pragma once

#include "importers/io/context.h"

/* Set `import`, and zero the other field. */
typedef struct
{
  EmberImport *import;
  guint64 offset;
} EmberCursor;

/* Returns less than `length` only at the end, or when the import is cancelled. Reports the progress. */
gsize ember_cursor_read (EmberCursor *self, char *buffer, gsize length);
/* Appends up to `length` bytes to `buffer`. Returns false after a short read. */
bool ember_cursor_append (EmberCursor *self, GString *buffer, gsize length);
