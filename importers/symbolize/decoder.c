/* Zydis decodes x86, since Capstone 4 rejects or misreads much of AVX-512 and every later extension. But Zydis does not
 * use the irregular AT&T mnemonics of the older extensions (`movzbl`, `cltq`, `jne`), so Capstone formats those.
 * Capstone also decodes AArch64. */
#include "importers/symbolize/decoder.h"

#include <Zydis/Zydis.h>
#include <capstone.h>

static constexpr guint AARCH64_INSTRUCTION_SIZE = 4;
static constexpr gsize MAX_TEXT_LENGTH = 256;

struct EmberDecoder
{
  EmberMachine machine;
  csh capstone;
  cs_insn *capstone_instruction;
  ZydisDecoder zydis;
  ZydisFormatter formatter;
};

/* Zydis would append a size suffix that no assembler accepts, as in `vmovdqu64z`. */
static ZyanStatus
print_mnemonic (const ZydisFormatter *formatter, ZydisFormatterBuffer *buffer, ZydisFormatterContext *context)
{
  ZyanString *string;
  ZyanStringView mnemonic;

  ZYAN_CHECK (ZydisFormatterBufferAppend (buffer, ZYDIS_TOKEN_MNEMONIC));
  ZYAN_CHECK (ZydisFormatterBufferGetString (buffer, &string));
  ZYAN_CHECK (ZyanStringViewInsideBuffer (&mnemonic, ZydisMnemonicGetString (context->instruction->mnemonic)));
  return ZyanStringAppend (string, &mnemonic);
}

static void
init_zydis (EmberDecoder *self)
{
  const void *hook = (const void *) print_mnemonic;

  if (self->machine == EMBER_MACHINE_X86)
    ZydisDecoderInit (&self->zydis, ZYDIS_MACHINE_MODE_LEGACY_32, ZYDIS_STACK_WIDTH_32);
  else
    ZydisDecoderInit (&self->zydis, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
  /* The encodings of Knights Corner overlap those of later processors. */
  ZydisDecoderEnableMode (&self->zydis, ZYDIS_DECODER_MODE_KNC, ZYAN_FALSE);
  ZydisFormatterInit (&self->formatter, ZYDIS_FORMATTER_STYLE_ATT);
  ZydisFormatterSetProperty (&self->formatter, ZYDIS_FORMATTER_PROP_HEX_UPPERCASE, ZYAN_FALSE);
  ZydisFormatterSetProperty (&self->formatter, ZYDIS_FORMATTER_PROP_FORCE_RELATIVE_RIPREL, ZYAN_TRUE);
  ZydisFormatterSetProperty (&self->formatter, ZYDIS_FORMATTER_PROP_ADDR_PADDING_ABSOLUTE, ZYDIS_PADDING_DISABLED);
  ZydisFormatterSetProperty (&self->formatter, ZYDIS_FORMATTER_PROP_DISP_PADDING, ZYDIS_PADDING_DISABLED);
  ZydisFormatterSetProperty (&self->formatter, ZYDIS_FORMATTER_PROP_IMM_PADDING, ZYDIS_PADDING_DISABLED);
  ZydisFormatterSetHook (&self->formatter, ZYDIS_FORMATTER_FUNC_PRINT_MNEMONIC, &hook);
}

EmberDecoder *
ember_decoder_new (EmberMachine machine)
{
  static const struct
  {
    cs_arch architecture;
    cs_mode mode;
  } targets[] = { [EMBER_MACHINE_X86] = { CS_ARCH_X86, CS_MODE_32 },
                  [EMBER_MACHINE_X86_64] = { CS_ARCH_X86, CS_MODE_64 },
                  [EMBER_MACHINE_AARCH64] = { CS_ARCH_ARM64, CS_MODE_ARM } };
  g_autofree EmberDecoder *self = g_new0 (EmberDecoder, 1);

  if (machine == EMBER_MACHINE_OTHER ||
      cs_open (targets[machine].architecture, targets[machine].mode, &self->capstone) != CS_ERR_OK)
    return nullptr;
  self->machine = machine;
  if (machine == EMBER_MACHINE_AARCH64)
    cs_option (self->capstone, CS_OPT_DETAIL, CS_OPT_ON);
  else
    {
      cs_option (self->capstone, CS_OPT_SYNTAX, CS_OPT_SYNTAX_ATT);
      init_zydis (self);
    }
  self->capstone_instruction = cs_malloc (self->capstone);
  return g_steal_pointer (&self);
}

void
ember_decoder_free (EmberDecoder *self)
{
  cs_free (self->capstone_instruction, 1);
  cs_close (&self->capstone);
  g_free (self);
}

/* Succeeds only if `bytes` holds exactly one instruction. */
static bool
decode_with_capstone (EmberDecoder *self, const guint8 *bytes, size_t size, uint64_t address, GString *text)
{
  if (!cs_disasm_iter (self->capstone, &bytes, &size, &address, self->capstone_instruction) || size > 0)
    return false;
  if (text != nullptr)
    g_string_printf (text, "%-7s %s", self->capstone_instruction->mnemonic, self->capstone_instruction->op_str);
  return true;
}

static EmberDecodedInstruction
decode_aarch64 (EmberDecoder *self, const guint8 *bytes, gsize size, guint64 address, GString *text)
{
  const cs_insn *instruction = self->capstone_instruction;
  const cs_arm64 *detail = &instruction->detail->arm64;
  EmberDecodedInstruction decoded = { (guint) MIN (size, AARCH64_INSTRUCTION_SIZE), EMBER_FLOW_NEXT, EMBER_NO_OFFSET };

  if (!decode_with_capstone (self, bytes, decoded.size, address, text))
    decoded.flow = EMBER_FLOW_UNKNOWN;
  else if (instruction->id == ARM64_INS_BL || instruction->id == ARM64_INS_BLR)
    decoded.flow = EMBER_FLOW_CALL;
  else if (cs_insn_group (self->capstone, instruction, CS_GRP_RET))
    decoded.flow = EMBER_FLOW_RETURN;
  else if (cs_insn_group (self->capstone, instruction, CS_GRP_JUMP))
    decoded.flow = EMBER_FLOW_JUMP;

  if ((decoded.flow == EMBER_FLOW_CALL || decoded.flow == EMBER_FLOW_JUMP) && detail->op_count > 0 &&
      detail->operands[detail->op_count - 1].type == ARM64_OP_IMM)
    decoded.target = (guint64) detail->operands[detail->op_count - 1].imm;
  return decoded;
}

/* Newer extensions reuse older encodings with a prefix, which Capstone ignores: it formats `rdpid` as `rdseed`. */
static bool
is_known_to_capstone (ZydisISAExt extension)
{
  static constexpr ZydisISAExt extensions[] = {
    ZYDIS_ISA_EXT_BASE, ZYDIS_ISA_EXT_LONGMODE, ZYDIS_ISA_EXT_X87,   ZYDIS_ISA_EXT_MMX,   ZYDIS_ISA_EXT_SSE,
    ZYDIS_ISA_EXT_SSE2, ZYDIS_ISA_EXT_SSE3,     ZYDIS_ISA_EXT_SSSE3, ZYDIS_ISA_EXT_SSE4,  ZYDIS_ISA_EXT_AVX,
    ZYDIS_ISA_EXT_AVX2, ZYDIS_ISA_EXT_BMI1,     ZYDIS_ISA_EXT_BMI2,  ZYDIS_ISA_EXT_LZCNT,
  };

  for (gsize i = 0; i < G_N_ELEMENTS (extensions); i++)
    if (extensions[i] == extension)
      return true;
  return false;
}

static bool
format_with_zydis (EmberDecoder *self,
                   const ZydisDecoderContext *context,
                   const ZydisDecodedInstruction *instruction,
                   guint64 address,
                   GString *text)
{
  ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
  char buffer[MAX_TEXT_LENGTH];

  if (ZYAN_FAILED (
          ZydisDecoderDecodeOperands (&self->zydis, context, instruction, operands, G_N_ELEMENTS (operands))) ||
      ZYAN_FAILED (ZydisFormatterFormatInstruction (&self->formatter, instruction, operands,
                                                    instruction->operand_count_visible, buffer, sizeof buffer, address,
                                                    nullptr)))
    return false;

  const int mnemonic_length = (int) strcspn (buffer, " ");

  g_string_printf (text, "%-7.*s%s", mnemonic_length, buffer, buffer + mnemonic_length);
  return true;
}

static EmberFlow
get_x86_flow (ZydisInstructionCategory category)
{
  if (category == ZYDIS_CATEGORY_CALL)
    return EMBER_FLOW_CALL;
  if (category == ZYDIS_CATEGORY_COND_BR || category == ZYDIS_CATEGORY_UNCOND_BR)
    return EMBER_FLOW_JUMP;
  if (category == ZYDIS_CATEGORY_RET)
    return EMBER_FLOW_RETURN;
  return EMBER_FLOW_NEXT;
}

static EmberDecodedInstruction
decode_x86 (EmberDecoder *self, const guint8 *bytes, gsize size, guint64 address, GString *text)
{
  EmberDecodedInstruction decoded = { 0, EMBER_FLOW_UNKNOWN, EMBER_NO_OFFSET };
  ZydisDecodedInstruction instruction;
  ZydisDecoderContext context;

  if (ZYAN_FAILED (ZydisDecoderDecodeInstruction (&self->zydis, &context, bytes, size, &instruction)))
    return decoded;
  decoded.size = instruction.length;
  if (text != nullptr &&
      !(is_known_to_capstone (instruction.meta.isa_ext) &&
        decode_with_capstone (self, bytes, decoded.size, address, text)) &&
      !format_with_zydis (self, &context, &instruction, address, text))
    return decoded;

  decoded.flow = get_x86_flow (instruction.meta.category);
  if (instruction.raw.imm[0].is_relative)
    decoded.target = address + decoded.size + instruction.raw.imm[0].value.u;
  return decoded;
}

EmberDecodedInstruction
ember_decoder_decode (EmberDecoder *self, const EmberMachineCode *code, gsize offset, GString *text)
{
  gsize size;
  const guint8 *bytes = g_bytes_get_data (code->bytes, &size);

  g_assert (offset < size);

  if (self->machine == EMBER_MACHINE_AARCH64)
    return decode_aarch64 (self, bytes + offset, size - offset, code->address + offset, text);
  return decode_x86 (self, bytes + offset, size - offset, code->address + offset, text);
}
