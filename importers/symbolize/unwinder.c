#include "importers/symbolize/unwinder.h"

#include <dwarf.h>

#include "importers/symbolize/mapped-file-private.h"

static constexpr guint CACHE_BITS = 14;
static constexpr guint MAX_EXPRESSION_DEPTH = 16;
/* A frame pointer that is farther above the stack pointer is not one. This is the default size of a stack. */
static constexpr guint64 MAX_FRAME_SIZE = 8 * 1024 * 1024;

typedef struct
{
  guint64 address;
  const EmberUnwindRule *rule; /* nullptr if the address has no call frame information */
  guint32 address_space;
  EmberMachine machine; /* EMBER_MACHINE_OTHER in an empty entry */
} CacheEntry;

struct EmberUnwinder
{
  CacheEntry cache[1 << CACHE_BITS]; /* direct-mapped */
};

typedef struct
{
  const EmberRegisterLayout *layout;
  EmberStr stack;
  guint64 stack_address;
  guint64 registers[EMBER_N_UNWOUND_REGISTERS];
  guint64 cfa;
  bool is_truncated;
} UnwindState;

EmberUnwinder *
ember_unwinder_new (void)
{
  return g_new0 (EmberUnwinder, 1);
}

void
ember_unwinder_free (EmberUnwinder *self)
{
  g_free (self);
}

static const EmberUnwindRule *
find_rule (EmberUnwinder *self, const EmberUnwindInput *input, guint64 address)
{
  const guint64 hash = (address + ((guint64) input->address_space << 32)) * G_GUINT64_CONSTANT (0x9e3779b97f4a7c15);
  CacheEntry *entry = &self->cache[hash >> (64 - CACHE_BITS)];

  if (G_UNLIKELY (entry->address != address || entry->address_space != input->address_space ||
                  entry->machine != input->machine))
    {
      guint64 file_offset;
      EmberMappedFile *file = input->find_mapping (address, &file_offset, input->user_data);

      *entry = (CacheEntry){ address, nullptr, input->address_space, input->machine };
      if (file != nullptr)
        entry->rule = ember_mapped_file_find_rule (file, input->machine, file_offset);
    }
  return entry->rule;
}

/* All supported machines are little-endian. */
static inline bool
load_word (UnwindState *state, guint64 address, guint64 *value)
{
  const guint64 offset = address - state->stack_address;
  guint64 word = 0;

  if (offset > state->stack.length || state->stack.length - offset < state->layout->word_size)
    return false;
  if (state->layout->word_size == sizeof (guint64))
    memcpy (&word, state->stack.data + offset, sizeof (guint64));
  else
    memcpy (&word, state->stack.data + offset, sizeof (guint32));
  *value = GUINT64_FROM_LE (word);
  return true;
}

/* Like load_word(), for a word without which the stack ends. */
static inline bool
load_required_word (UnwindState *state, guint64 address, guint64 *value)
{
  if (load_word (state, address, value))
    return true;
  state->is_truncated = address >= state->stack_address;
  return false;
}

static bool
evaluate_operand (const UnwindState *state, const Dwarf_Op *operation, guint64 *value)
{
  const guint atom = operation->atom;

  if (atom >= DW_OP_lit0 && atom <= DW_OP_lit31)
    *value = atom - DW_OP_lit0;
  else if (atom >= DW_OP_const1u && atom <= DW_OP_consts)
    *value = operation->number;
  else if (atom >= DW_OP_breg0 && atom - DW_OP_breg0 < state->layout->register_count)
    *value = state->registers[atom - DW_OP_breg0] + operation->number;
  else if (atom == DW_OP_bregx && operation->number < state->layout->register_count)
    *value = state->registers[operation->number] + operation->number2;
  else if (atom == DW_OP_call_frame_cfa)
    *value = state->cfa;
  else
    return false;
  return true;
}

static bool
apply_binary_operation (guint atom, guint64 *left, guint64 right)
{
  switch (atom)
    {
    case DW_OP_plus:
      *left += right;
      return true;
    case DW_OP_minus:
      *left -= right;
      return true;
    case DW_OP_mul:
      *left *= right;
      return true;
    case DW_OP_and:
      *left &= right;
      return true;
    case DW_OP_or:
      *left |= right;
      return true;
    case DW_OP_shl:
      *left = right < 64 ? *left << right : 0;
      return true;
    case DW_OP_ge:
      *left = (gint64) *left >= (gint64) right;
      return true;
    case DW_OP_drop:
      return true;
    default:
      return false;
    }
}

/* Supports what PLT entries, signal trampolines and realigned stacks need. */
static bool
evaluate_expression (UnwindState *state, const EmberLocation *location, guint64 *value)
{
  guint64 operands[MAX_EXPRESSION_DEPTH];
  guint depth = 0;

  for (guint32 i = 0; i < location->operation_count; i++)
    {
      const Dwarf_Op *operation = &location->operations[i];

      if (depth < MAX_EXPRESSION_DEPTH && evaluate_operand (state, operation, &operands[depth]))
        depth++;
      else if (depth > 0 && operation->atom == DW_OP_plus_uconst)
        operands[depth - 1] += operation->number;
      else if (depth > 1 && apply_binary_operation (operation->atom, &operands[depth - 2], operands[depth - 1]))
        depth--;
      else if (depth == 0 || operation->atom != DW_OP_deref ||
               !load_required_word (state, operands[depth - 1], &operands[depth - 1]))
        return false;
    }
  if (depth == 0)
    return false;
  if (location->is_address)
    return load_required_word (state, operands[depth - 1], value);
  *value = operands[depth - 1];
  return true;
}

static inline bool
evaluate_location (UnwindState *state, const EmberLocation *location, guint64 *value)
{
  if (location->kind == EMBER_LOCATION_STACK)
    return load_required_word (state, state->cfa + location->offset, value);
  if (location->kind == EMBER_LOCATION_EXPRESSION)
    return evaluate_expression (state, location, value);
  *value = state->registers[location->source] + location->offset;
  return true;
}

/* A register other than the return address keeps its value if its slot is outside the copy: in an epilogue, the slot of
 * a register that has been restored is below the stack pointer. */
static bool
apply_rule (UnwindState *state, const EmberUnwindRule *rule)
{
  guint64 values[EMBER_N_UNWOUND_REGISTERS];

  if (!evaluate_location (state, &rule->cfa, &state->cfa))
    return false;
  for (guint i = 0; i < rule->saved_count; i++)
    {
      values[i] = state->registers[rule->saved[i].target];
      if (!evaluate_location (state, &rule->saved[i], &values[i]) &&
          rule->saved[i].target == state->layout->return_address)
        return false;
    }
  state->registers[state->layout->stack_pointer] = state->cfa;
  for (guint i = 0; i < rule->saved_count; i++)
    state->registers[rule->saved[i].target] = values[i];
  state->is_truncated = false;
  return true;
}

static bool
follow_frame_pointer (UnwindState *state)
{
  const EmberRegisterLayout *layout = state->layout;
  const guint64 record = state->registers[layout->frame_pointer];

  if (record - state->registers[layout->stack_pointer] > MAX_FRAME_SIZE || record % layout->word_size != 0)
    return false;
  state->registers[layout->stack_pointer] = record + 2 * (guint64) layout->word_size;
  return load_required_word (state, record, &state->registers[layout->frame_pointer]) &&
         load_required_word (state, record + layout->word_size, &state->registers[layout->return_address]);
}

/* Makes `state` that of the caller of `frame`. Returns false if it has none or that cannot be found. */
static bool
step_to_caller (UnwindState *state, const EmberUnwindRule *rule, const EmberUnwoundFrame *frame)
{
  const guint64 old_stack_pointer = state->registers[state->layout->stack_pointer];

  if (rule == nullptr)
    return follow_frame_pointer (state);
  /* Only a function that has made no call can have its return address in the link register, or use no stack. */
  if (rule->is_root || (!rule->saves_return_address && frame->is_return_address) || !apply_rule (state, rule))
    return false;
  return rule->is_signal_frame ||
         state->registers[state->layout->stack_pointer] >= old_stack_pointer + frame->is_return_address;
}

static bool
read_register (const EmberUnwindInput *input, guint bit, guint64 *value)
{
  if (!(input->register_mask >> bit & 1))
    return false;
  *value = input->registers[__builtin_popcountll (input->register_mask & (((guint64) 1 << bit) - 1))];
  return true;
}

guint
ember_unwinder_unwind (
    EmberUnwinder *self, const EmberUnwindInput *input, EmberUnwoundFrame *frames, guint max_frames, bool *is_truncated)
{
  const EmberRegisterLayout *layout = ember_machine_get_register_layout (input->machine);
  UnwindState state = { .layout = layout, .stack = input->stack };
  EmberUnwoundFrame frame = {};
  guint frame_count = 0;

  *is_truncated = false;
  if (layout == nullptr || !read_register (input, layout->perf_instruction_pointer, &frame.address) ||
      !read_register (input, layout->perf_registers[layout->stack_pointer], &state.stack_address))
    return 0;
  for (guint number = 0; number < layout->register_count; number++)
    read_register (input, layout->perf_registers[number], &state.registers[number]);

  while (frame_count < max_frames)
    {
      const EmberUnwindRule *rule = find_rule (self, input, frame.address - frame.is_return_address);
      const bool is_signal_frame = rule != nullptr && rule->is_signal_frame;
      const bool has_caller = step_to_caller (&state, rule, &frame);
      const guint64 caller_address = state.registers[layout->return_address] & layout->address_mask;

      frames[frame_count++] = (EmberUnwoundFrame){ frame.address, frame.is_return_address && !is_signal_frame };
      if (!has_caller || caller_address == 0)
        {
          *is_truncated = state.is_truncated;
          return frame_count;
        }
      frame = (EmberUnwoundFrame){ caller_address, !is_signal_frame };
    }
  *is_truncated = true;
  return frame_count;
}
