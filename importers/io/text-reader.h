/* Reads a text capture in parallel, in blocks of complete records. The block boundaries depend only on the file, so
 * results do not depend on the number of threads. */
#pragma once

#include "importers/io/context.h"
#include "model/base/parallel.h"

typedef struct
{
  EmberStr rest; /* the lines that have not been taken yet */
  guint64 index; /* of the block in the file */
  bool is_last;
  guint worker_index;  /* see EmberParallelFunc */
  EmberWriter *writer; /* of that worker */
  guint32 line;        /* the number of lines taken */
  /* The parser sets this at the first line of its format. Earlier lines, such as a shell prompt, are not counted as
   * rejected. */
  bool started;

  /*< private >*/
  guint32 n_rejected;
  guint32 first_rejected_line;
  bool is_truncated;
} EmberTextBlock;

typedef struct
{
  /* Returns whether a record starts at `line`. nullptr if each line is a record. */
  bool (*starts_record) (EmberStr previous, EmberStr line);
  /* If not nullptr, runs for several blocks in parallel. It or `join` must take all lines of `block`. */
  void (*parse) (EmberTextBlock *block, gpointer user_data);
  /* If not nullptr, runs after `parse` on the same worker, for one block at a time and in file order. */
  void (*join) (EmberTextBlock *block, gpointer user_data);
} EmberTextParser;

/* Runs `parser` on the input, and adds the notices for rejected lines. */
[[nodiscard]] bool ember_text_read (EmberImport *import,
                                    const EmberTextParser *parser,
                                    gpointer user_data,
                                    GError **error);

/* Moves the first line of `text` to `line`, without its line end and trailing blanks. Returns false if `text` is empty.
 */
static inline bool
ember_text_take_line (EmberStr *text, EmberStr *line)
{
  if (text->length == 0)
    return false;
  *line = ember_str_trim_end (ember_str_take_until (text, '\n'));
  return true;
}

static inline bool
ember_text_block_take_line (EmberTextBlock *self, EmberStr *line)
{
  self->line += self->rest.length > 0;
  return ember_text_take_line (&self->rest, line);
}

/* Returns whether the last line taken ends the file without a line end, so that it may be truncated. */
static inline bool
ember_text_block_is_at_open_end (const EmberTextBlock *self)
{
  return self->rest.length == 0 && self->rest.data[-1] != '\n';
}

/* Counts a line as unparsable: the last line taken, or the one with the number `line` in the block. */
void ember_text_block_reject (EmberTextBlock *self);
void ember_text_block_reject_line (EmberTextBlock *self, guint32 line);

/* Records that the file ends inside a record, which was discarded. */
static inline void
ember_text_block_mark_truncated (EmberTextBlock *self)
{
  self->is_truncated = true;
}
