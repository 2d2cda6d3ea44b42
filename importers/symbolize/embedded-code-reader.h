/* The EmberCodeReader for machine code that is embedded in a report. */

#pragma once

#include "importers/io/context.h"
#include "importers/symbolize/disassembler.h"

#define EMBER_TYPE_EMBEDDED_CODE_READER (ember_embedded_code_reader_get_type ())
G_DECLARE_FINAL_TYPE (EmberEmbeddedCodeReader, ember_embedded_code_reader, EMBER, EMBEDDED_CODE_READER, GObject)

EmberEmbeddedCodeReader *ember_embedded_code_reader_new (EmberSymbols *symbols);
/* Appends the bytes in `hex`, which may contain blanks, to the code of `symbol`, whose address is `start`. Returns
 * false if `hex` is malformed or `offset` is past the end of the code so far. */
bool ember_embedded_code_reader_append (
    EmberEmbeddedCodeReader *self, EmberFrameId symbol, guint64 start, guint64 offset, EmberStr hex);
/* Sets `self` as the profile's code reader, unless it is empty. Reports do not distinguish 32-bit from 64-bit x86, so
 * that is inferred from the code. */
void ember_embedded_code_reader_install (EmberEmbeddedCodeReader *self, EmberImport *import, EmberMachine machine);
