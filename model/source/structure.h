/* The lexical structure of a source text: its code without comments and literals, and the extent of its functions. */
#pragma once

#include "model/source/source.h"

typedef enum : guint8
{
  EMBER_SYNTAX_OTHER,
  EMBER_SYNTAX_C, /* also C++ and Rust */
  EMBER_SYNTAX_JAVA,
  EMBER_SYNTAX_JVM, /* Kotlin, Scala and Groovy */
  EMBER_SYNTAX_GO,
  EMBER_SYNTAX_PYTHON,
  EMBER_SYNTAX_JAVASCRIPT,
} EmberSyntax;

typedef struct
{
  guint first;
  guint last;
} EmberLineRange;

/* Returns the structure, which the source owns and builds on first use. May be called from any thread. */
const EmberStructure *ember_source_get_structure (const EmberSource *self);
void ember_structure_free (EmberStructure *self);

EmberSyntax ember_structure_get_syntax (const EmberStructure *self);

/* Returns a line without trailing blanks. Comments are replaced by spaces and the contents of literals by quotes, and
 * Java's Unicode escapes are decoded. A line that does not exist is empty. */
EmberStr ember_structure_get_code (const EmberStructure *self, guint line);

/* Returns the ascending numbers (guint) of the lines where `name` precedes a parenthesis, or nullptr. */
const GArray *ember_structure_get_uses (const EmberStructure *self, EmberStr name);

/* Returns the EmberLineRange of each function body called `name`, or nullptr. Only Java, Go and Python have these. */
const GArray *ember_structure_get_bodies (const EmberStructure *self, EmberStr name);

/* Returns the lines of the statement that `line` is part of, up to a fixed distance from it. */
EmberLineRange ember_structure_get_statement (const EmberStructure *self, guint line);

static inline bool
ember_is_identifier_byte (char byte)
{
  return g_ascii_isalnum (byte) || byte == '_' || (guchar) byte >= 0x80;
}

/* Return the identifier at the start and at the end of `text`. Either may be empty. */
EmberStr ember_get_first_identifier (EmberStr text);
EmberStr ember_get_last_identifier (EmberStr text);
/* Returns whether `name`, which must not be empty, occurs in `text` as a whole identifier. */
bool ember_contains_identifier (EmberStr text, EmberStr name);
