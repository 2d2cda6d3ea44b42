#include "importers/symbolize/cfi.h"

#include <dwarf.h>
#include <stdlib.h>

#include "model/base/memory.h"

/* A rule with a longer expression is not used. Compilers and C libraries write about ten operations. */
static constexpr gsize MAX_OPERATIONS = 64;

struct EmberCfi
{
  const EmberRegisterLayout *layout;
  Elf *elf;
  Dwarf_CFI *eh_frame;
  Dwarf_CFI *debug_frame;
  GHashTable *rules; /* by address; a rule can be nullptr */
  EmberArena memory;
};

const EmberRegisterLayout *
ember_machine_get_register_layout (EmberMachine machine)
{
  static const EmberRegisterLayout layouts[] = {
    [EMBER_MACHINE_X86] = { .word_size = 4,
                            .register_count = 9,
                            .stack_pointer = 4,
                            .frame_pointer = 5,
                            .return_address = 8,
                            .perf_instruction_pointer = 8,
                            .perf_registers = { 0, 2, 3, 1, 7, 6, 4, 5, 8 },
                            .address_mask = G_MAXUINT32 },
    [EMBER_MACHINE_X86_64] = { .word_size = 8,
                               .register_count = 17,
                               .stack_pointer = 7,
                               .frame_pointer = 6,
                               .return_address = 16,
                               .perf_instruction_pointer = 8,
                               .perf_registers = { 0, 3, 2, 1, 4, 5, 6, 7, 16, 17, 18, 19, 20, 21, 22, 23, 8 },
                               .address_mask = G_MAXUINT64 },
    [EMBER_MACHINE_AARCH64] = { .word_size = 8,
                                .register_count = 32,
                                .stack_pointer = 31,
                                .frame_pointer = 29,
                                .return_address = 30,
                                .perf_instruction_pointer = 32,
                                .perf_registers = { 0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10, 11, 12, 13, 14, 15,
                                                    16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31 },
                                .address_mask = ((guint64) 1 << 48) - 1 },
  };

  return machine != EMBER_MACHINE_OTHER ? &layouts[machine] : nullptr;
}

EmberCfi *
ember_cfi_new (const EmberBinary *binary, const EmberDebugLines *lines)
{
  EmberCfi *self = g_new (EmberCfi, 1);

  *self = (EmberCfi){ .layout = ember_machine_get_register_layout (ember_binary_get_machine (binary)),
                      .elf = ember_binary_get_file (binary)->elf,
                      .eh_frame = dwarf_getcfi_elf (ember_binary_get_file (binary)->elf),
                      .debug_frame = lines != nullptr ? dwarf_getcfi (ember_debug_lines_get_dwarf (lines)) : nullptr,
                      .rules = g_hash_table_new (nullptr, nullptr) };
  return self;
}

void
ember_cfi_free (EmberCfi *self)
{
  ember_arena_clear (&self->memory);
  g_hash_table_unref (self->rules);
  dwarf_cfi_end (self->eh_frame);
  g_free (self);
}

/* libdw gives every rule as an expression. Returns false if that is not supported. */
static bool
reduce_expression (EmberCfi *self, const Dwarf_Op *operations, gsize count, bool is_address, EmberLocation *location)
{
  if (count == 0 || count > MAX_OPERATIONS)
    return false;
  if (count > 1 && operations[count - 1].atom == DW_OP_stack_value)
    {
      is_address = false;
      count--;
    }
  if (count == 1 && (operations->atom == DW_OP_regx || (operations->atom == DW_OP_bregx && !is_address)))
    {
      location->kind = EMBER_LOCATION_REGISTER;
      location->source = (guint8) operations->number;
      location->offset = operations->atom == DW_OP_bregx ? operations->number2 : 0;
      return operations->number < self->layout->register_count;
    }
  if (is_address && operations->atom == DW_OP_call_frame_cfa &&
      (count == 1 || (count == 2 && operations[1].atom == DW_OP_plus_uconst)))
    {
      location->kind = EMBER_LOCATION_STACK;
      location->offset = count == 2 ? operations[1].number : 0;
      return true;
    }
  location->kind = EMBER_LOCATION_EXPRESSION;
  location->is_address = is_address;
  location->operation_count = (guint32) count;
  location->operations =
      memcpy (ember_arena_new (&self->memory, Dwarf_Op, count), operations, count * sizeof (Dwarf_Op));
  return true;
}

static const EmberUnwindRule *
store_rule (EmberCfi *self, const EmberUnwindRule *header, const EmberLocation *saved)
{
  const gsize saved_size = header->saved_count * sizeof (EmberLocation);
  EmberUnwindRule *rule = ember_arena_alloc (&self->memory, sizeof *header + saved_size, alignof (EmberUnwindRule));

  *rule = *header;
  memcpy (rule->saved, saved, saved_size);
  return rule;
}

static const EmberUnwindRule *
reduce_frame (EmberCfi *self, Dwarf_Frame *frame)
{
  const EmberRegisterLayout *layout = self->layout;
  EmberLocation saved[EMBER_N_UNWOUND_REGISTERS] = {};
  EmberUnwindRule header = {};
  Dwarf_Op buffer[3], *operations;
  gsize count;
  const int return_column = dwarf_frame_info (frame, nullptr, nullptr, &header.is_signal_frame);

  if (return_column < 0 || dwarf_frame_cfa (frame, &operations, &count) != 0 ||
      !reduce_expression (self, operations, count, false, &header.cfa))
    return nullptr;
  for (guint8 number = 0; number < layout->register_count; number++)
    {
      const bool is_return_address = number == layout->return_address;

      if (dwarf_frame_register (frame, is_return_address ? return_column : number, buffer, &operations, &count) != 0)
        return nullptr;
      /* A register that is undefined has `operations`, and one that keeps its value has none. */
      header.is_root |= is_return_address && count == 0 && operations != nullptr;
      /* By default the stack pointer is the CFA, which the unwinder knows. */
      if (count == 0 || (number == layout->stack_pointer && count == 2 && operations[1].atom == DW_OP_stack_value))
        continue;
      saved[header.saved_count].target = number;
      if (!reduce_expression (self, operations, count, true, &saved[header.saved_count++]))
        return nullptr;
      header.saves_return_address |= is_return_address;
    }
  return store_rule (self, &header, saved);
}

static bool
is_in_plt (const EmberCfi *self, guint64 address)
{
  static const char *const names[] = { ".plt", ".plt.sec", ".plt.got", ".iplt" };
  GElf_Shdr section;

  for (gsize i = 0; i < G_N_ELEMENTS (names); i++)
    if (ember_elf_find_section (self->elf, names[i], &section) != nullptr &&
        address - section.sh_addr < section.sh_size)
      return true;
  return false;
}

/* Only GNU ld for x86 describes the PLT. A stub has the state of a function's first instruction. */
static const EmberUnwindRule *
create_plt_rule (EmberCfi *self)
{
  const EmberRegisterLayout *layout = self->layout;
  const bool is_pushed = layout->perf_registers[layout->return_address] == layout->perf_instruction_pointer;
  const guint64 frame_size = is_pushed ? layout->word_size : 0;
  const EmberUnwindRule header = {
    .saves_return_address = is_pushed,
    .saved_count = is_pushed,
    .cfa = { .kind = EMBER_LOCATION_REGISTER, .source = layout->stack_pointer, .offset = frame_size },
  };

  return store_rule (
      self, &header,
      &(EmberLocation){ .kind = EMBER_LOCATION_STACK, .target = layout->return_address, .offset = -frame_size });
}

const EmberUnwindRule *
ember_cfi_find_rule (EmberCfi *self, guint64 address)
{
  gconstpointer rule = nullptr;
  Dwarf_Frame *frame = nullptr;

  if (self->layout == nullptr ||
      g_hash_table_lookup_extended (self->rules, GSIZE_TO_POINTER (address), nullptr, (gpointer *) &rule))
    return rule;
  if (dwarf_cfi_addrframe (self->eh_frame, address, &frame) == 0 ||
      dwarf_cfi_addrframe (self->debug_frame, address, &frame) == 0)
    {
      rule = reduce_frame (self, frame);
      free (frame);
    }
  else if (is_in_plt (self, address))
    rule = create_plt_rule (self);
  g_hash_table_insert (self->rules, GSIZE_TO_POINTER (address), (gpointer) rule);
  return rule;
}
