/* One step from text as it was pasted or logged to text as its profiler wrote it. A filter has state, so an instance
 * processes one text, from its start. */
#pragma once

#include "model/base/str.h"

typedef enum : guint8
{
  EMBER_LINE_FILTER_SANITIZE,        /* applies ember_text_sanitize() */
  EMBER_LINE_FILTER_CARRIAGE_RETURN, /* converts CR line ends to LF */
  EMBER_LINE_FILTER_PREFIX,          /* strips a log prefix or indentation */
  EMBER_LINE_FILTER_FENCE,           /* blanks the text around Markdown and Jira code blocks */
} EmberLineFilterKind;

typedef struct EmberLineFilter EmberLineFilter;

/* `prefix` is for EMBER_LINE_FILTER_PREFIX, and otherwise nullptr. Two of its named groups have a meaning:
 *
 *   source    The container or process that wrote the line. The lines of the first source are output at once, and those
 *             of each other source after them, so that interleaved output is contiguous again.
 *   partial   The next line of the source continues this one. */
EmberLineFilter *ember_line_filter_new (EmberLineFilterKind kind, GRegex *prefix);
void ember_line_filter_free (EmberLineFilter *self);

/* Returns the number of bytes that are deferred until ember_line_filter_finish(). */
gsize ember_line_filter_get_deferred_size (const EmberLineFilter *self);

/* The byte that ends a line of the input. */
char ember_line_filter_get_terminator (const EmberLineFilter *self);

/* Appends the result for `lines` to `output`. Lines without the prefix or outside a code block are appended unchanged
 * to `unmatched` instead, unless that is nullptr. */
void ember_line_filter_process (EmberLineFilter *self, EmberStr lines, GString *output, GString *unmatched);
/* Appends the lines that were deferred to the end. */
void ember_line_filter_finish (EmberLineFilter *self, GString *output);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (EmberLineFilter, ember_line_filter_free)
