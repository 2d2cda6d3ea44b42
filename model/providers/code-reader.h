/* The interface through which analyses read debug data and machine code from binaries. Every call may block, and may be
 * made from any thread. */
#pragma once

#include <gio/gio.h>

#include "model/source/fingerprint.h"

typedef struct
{
  guint64 address;
  guint64 offset; /* from the start of its symbol */
  guint size;
  const char *text;
  const char *callee; /* the symbol that it calls or jumps to, if that is another one; or nullptr */
  guint32 target;     /* the index of the instruction that it jumps to, or EMBER_NONE */
  bool starts_block;
  EmberFrameId location; /* its line, or EMBER_NONE */
} EmberInstruction;

#define EMBER_TYPE_CODE_READER (ember_code_reader_get_type ())
G_DECLARE_INTERFACE (EmberCodeReader, ember_code_reader, EMBER, CODE_READER, GObject)

struct _EmberCodeReaderInterface
{
  GTypeInterface parent_iface;

  /* These two are nullptr if the format has no debug data. */
  char *(*explain) (EmberCodeReader *self, EmberFunctionId function);
  const EmberSourceFingerprint *(*get_fingerprint) (EmberCodeReader *self, EmberFrameId frame);

  GArray *(*disassemble) (EmberCodeReader *self, EmberFunctionId function, GError **error);
  guint64 (*get_address) (EmberCodeReader *self, EmberFrameId frame);
};

/* In these methods, `self` may be nullptr. */

/* Returns the fingerprint, which the reader owns, of the file of `frame`; or nullptr. */
const EmberSourceFingerprint *ember_code_reader_get_fingerprint (EmberCodeReader *self, EmberFrameId frame);
/* Returns a message with the reason that `function` has no lines and the remedy, or nullptr if there is no remedy. */
char *ember_code_reader_explain_missing_lines (EmberCodeReader *self, EmberFunctionId function);
/* Returns a new array of EmberInstruction, by address. Its strings belong to the profile. */
[[nodiscard]] GArray *ember_code_reader_disassemble (EmberCodeReader *self, EmberFunctionId function, GError **error);
/* Returns an address inside the instruction of `frame`, or EMBER_NO_OFFSET. */
guint64 ember_code_reader_get_address (EmberCodeReader *self, EmberFrameId frame);

/* Returns the index of the instruction that contains `address`, or EMBER_NONE. */
guint32 ember_instructions_find (const GArray *instructions, guint64 address);
