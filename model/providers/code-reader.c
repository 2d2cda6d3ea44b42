#include "model/providers/code-reader.h"

#include <glib/gi18n.h>
#include <stdlib.h>

#include "model/base/error.h"

G_DEFINE_INTERFACE (EmberCodeReader, ember_code_reader, G_TYPE_OBJECT)

static void
ember_code_reader_default_init (EmberCodeReaderInterface *iface)
{
}

const EmberSourceFingerprint *
ember_code_reader_get_fingerprint (EmberCodeReader *self, EmberFrameId frame)
{
  if (self == nullptr || EMBER_CODE_READER_GET_IFACE (self)->get_fingerprint == nullptr)
    return nullptr;
  return EMBER_CODE_READER_GET_IFACE (self)->get_fingerprint (self, frame);
}

char *
ember_code_reader_explain_missing_lines (EmberCodeReader *self, EmberFunctionId function)
{
  if (self == nullptr || EMBER_CODE_READER_GET_IFACE (self)->explain == nullptr)
    return nullptr;
  return EMBER_CODE_READER_GET_IFACE (self)->explain (self, function);
}

GArray *
ember_code_reader_disassemble (EmberCodeReader *self, EmberFunctionId function, GError **error)
{
  if (self != nullptr)
    return EMBER_CODE_READER_GET_IFACE (self)->disassemble (self, function, error);
  g_set_error_literal (error, EMBER_ERROR, EMBER_ERROR_UNSUPPORTED, _ ("The capture holds no machine code."));
  return nullptr;
}

guint64
ember_code_reader_get_address (EmberCodeReader *self, EmberFrameId frame)
{
  return self != nullptr ? EMBER_CODE_READER_GET_IFACE (self)->get_address (self, frame) : EMBER_NO_OFFSET;
}

static int
compare_with_instruction (const void *key, const void *item)
{
  const guint64 address = *(const guint64 *) key;
  const EmberInstruction *instruction = item;

  return address < instruction->address ? -1 : address - instruction->address >= instruction->size;
}

guint32
ember_instructions_find (const GArray *instructions, guint64 address)
{
  if (instructions->len == 0)
    return EMBER_NONE;

  const EmberInstruction *found =
      bsearch (&address, instructions->data, instructions->len, sizeof *found, compare_with_instruction);

  return found != nullptr ? (guint32) (found - &g_array_index (instructions, EmberInstruction, 0)) : EMBER_NONE;
}
