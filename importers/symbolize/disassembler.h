#pragma once

#include "importers/symbolize/decoder.h"
#include "model/providers/code-reader.h"

/* Returns a copy of the name of the symbol that starts at `address`, or nullptr. */
typedef char *(*EmberNameFunc) (guint64 address, gpointer user_data);

/* Returns a new array of EmberInstruction. `parts` has an EmberMachineCode for each symbol of one function, at least
 * one, and gets sorted by address. The text of an instruction with a target or a callee omits that operand. */
[[nodiscard]] GArray *ember_disassemble (
    GArray *parts, EmberSymbols *symbols, EmberNameFunc dup_target_name, gpointer user_data, GError **error);

/* Returns whether any of `offsets`, which are in ascending order, is in the middle of an instruction. */
bool ember_machine_code_splits_instruction (const EmberMachineCode *self, const GArray *offsets);
