/* The text of a source file. */
#pragma once

#include <gio/gio.h>

#include "model/store/profile.h"

typedef struct EmberStructure EmberStructure;

typedef struct
{
  char *location;           /* a path, or archive!/entry */
  char *path;               /* the path on disk, or nullptr if it is not a separate file */
  char *version_warning;    /* why this may differ from the profiled version, or nullptr */
  char *text;               /* valid UTF-8, each line ended by one line feed */
  GArray *line_offsets;     /* gsize: the offset of each line in `text`, then the length of `text` */
  GString *contents;        /* the file's bytes if they differ from the text, or nullptr */
  gint64 modification_time; /* in seconds; 0 if it is unknown */
  bool is_verified;         /* known to be the profiled version */

  /*< private >*/
  EmberStructure *structure;
} EmberSource;

EmberSource *ember_source_new (const char *location, EmberStr contents);
EmberSource *ember_source_ref (EmberSource *self);
void ember_source_unref (EmberSource *self);

static inline guint
ember_source_count_lines (const EmberSource *self)
{
  return self->line_offsets->len - 1;
}

/* Returns `line`, counted from 1, without its line feed. A line that is out of range is empty. */
EmberStr ember_source_get_line (const EmberSource *self, guint line);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (EmberSource, ember_source_unref)
