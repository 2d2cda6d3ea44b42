#include "importers/symbolize/disassembler.h"

#include <glib/gi18n.h>

#include "model/base/error.h"

static bool
ends_block (EmberFlow flow)
{
  return flow == EMBER_FLOW_JUMP || flow == EMBER_FLOW_RETURN;
}

/* Where the size of an instruction is unknown, decoding resumes at the next offset that is certain to start one: a
 * sampled offset or the target of a decoded jump. */
static void
append_part (
    EmberDecoder *decoder, const EmberMachineCode *code, EmberSymbols *symbols, GArray *instructions, GArray *flows)
{
  const gsize size = g_bytes_get_size (code->bytes);
  g_autofree bool *is_boundary = g_new0 (bool, size);
  g_autoptr (GString) text = g_string_new (nullptr);
  bool starts_block = true;

  for (guint i = 0; code->sampled_offsets != nullptr && i < code->sampled_offsets->len; i++)
    if (g_array_index (code->sampled_offsets, guint64, i) < size)
      is_boundary[g_array_index (code->sampled_offsets, guint64, i)] = true;

  for (gsize offset = 0; offset < size;)
    {
      const EmberDecodedInstruction decoded = ember_decoder_decode (decoder, code, offset, text);
      EmberInstruction instruction = { .address = code->address + offset,
                                       .offset = offset,
                                       .size = MAX (decoded.size, 1),
                                       .target = EMBER_NONE,
                                       .starts_block = starts_block,
                                       .location = EMBER_NONE };

      while (decoded.size == 0 && offset + instruction.size < size && !is_boundary[offset + instruction.size])
        instruction.size++;
      if (decoded.flow == EMBER_FLOW_UNKNOWN)
        g_string_printf (text, "(not decoded: %u-byte range)", instruction.size);
      if (decoded.target != EMBER_NO_OFFSET && decoded.target - code->address < size)
        is_boundary[decoded.target - code->address] = true;
      instruction.text = ember_symbols_add_string (symbols, ember_str_trim_end (ember_str_from_gstring (text)));
      g_array_append_val (instructions, instruction);
      g_array_append_val (flows, decoded);
      starts_block = ends_block (decoded.flow);
      offset += instruction.size;
    }
}

static int
compare_parts (gconstpointer a, gconstpointer b)
{
  return EMBER_COMPARE (((const EmberMachineCode *) a)->address, ((const EmberMachineCode *) b)->address);
}

GArray *
ember_disassemble (
    GArray *parts, EmberSymbols *symbols, EmberNameFunc dup_target_name, gpointer user_data, GError **error)
{
  g_autoptr (GArray) flows = g_array_new (false, false, sizeof (EmberDecodedInstruction));
  g_autoptr (EmberDecoder) decoder = ember_decoder_new (g_array_index (parts, EmberMachineCode, 0).machine);
  GArray *instructions;

  if (decoder == nullptr)
    {
      g_set_error_literal (error, EMBER_ERROR, EMBER_ERROR_UNSUPPORTED,
                           _ ("Only x86 and AArch64 code can be disassembled."));
      return nullptr;
    }
  instructions = g_array_new (false, false, sizeof (EmberInstruction));
  g_array_sort (parts, compare_parts);
  for (guint i = 0; i < parts->len; i++)
    append_part (decoder, &g_array_index (parts, EmberMachineCode, i), symbols, instructions, flows);

  for (guint i = 0; i < instructions->len; i++)
    {
      EmberInstruction *instruction = &g_array_index (instructions, EmberInstruction, i);
      const EmberDecodedInstruction decoded = g_array_index (flows, EmberDecodedInstruction, i);
      const guint32 target_index =
          ends_block (decoded.flow) ? ember_instructions_find (instructions, decoded.target) : EMBER_NONE;
      g_autofree char *callee = nullptr;
      EmberStr text = ember_str (instruction->text);

      if (target_index == EMBER_NONE && decoded.target != EMBER_NO_OFFSET)
        callee = dup_target_name (decoded.target, user_data);
      if (target_index == EMBER_NONE && callee == nullptr)
        continue;
      ember_str_take_last_word (&text);
      instruction->text = ember_symbols_add_string (symbols, text);
      instruction->target = target_index;
      if (callee != nullptr)
        instruction->callee = ember_symbols_add_string (symbols, ember_str (callee));
      else
        g_array_index (instructions, EmberInstruction, target_index).starts_block = true;
    }
  return instructions;
}

bool
ember_machine_code_splits_instruction (const EmberMachineCode *self, const GArray *offsets)
{
  g_autoptr (EmberDecoder) decoder = ember_decoder_new (self->machine);
  guint64 next = 0, previous = 0;

  for (guint i = 0; decoder != nullptr && i < offsets->len; i++)
    {
      const guint64 offset = g_array_index (offsets, guint64, i);

      while (next < offset)
        {
          if (next >= g_bytes_get_size (self->bytes))
            return false;
          previous = next;
          next += ember_decoder_decode (decoder, self, next, nullptr).size;
          /* The boundaries after an instruction of unknown size are unknown. */
          if (next == previous)
            return false;
        }
      /* Code may jump over a prefix of one byte, such as `lock`. */
      if (next > offset && offset > previous + 1)
        return true;
    }
  return false;
}
