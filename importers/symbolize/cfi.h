/* The call frame information of a binary, reduced to rules that are applied without libdw. For one thread at a time;
 * the rules are immutable, and any thread may use them while the EmberCfi lives. */
#pragma once

#include "importers/symbolize/debug-lines.h"

/* AArch64 has the most, x0 to x30 and sp. */
static constexpr guint EMBER_N_UNWOUND_REGISTERS = 32;

/* Registers are identified by their DWARF numbers. */
typedef struct
{
  guint word_size;
  guint8 register_count;
  guint8 stack_pointer;
  guint8 frame_pointer;
  guint8 return_address; /* a column of the CFI: the link register, or the instruction pointer */
  guint8 perf_instruction_pointer;
  guint8 perf_registers[EMBER_N_UNWOUND_REGISTERS]; /* the bit of each register in perf's mask */
  guint64 address_mask;                             /* clears the bits of pointer authentication */
} EmberRegisterLayout;

typedef enum : guint8
{
  EMBER_LOCATION_STACK,      /* the word at the canonical frame address (CFA) plus `offset` */
  EMBER_LOCATION_REGISTER,   /* the value of `source` plus `offset` */
  EMBER_LOCATION_EXPRESSION, /* the result of `operations`, or the word at that address */
} EmberLocationKind;

/* How to compute the CFA, or the value that a register has in the caller. */
typedef struct
{
  EmberLocationKind kind;
  guint8 target;
  guint8 source;
  bool is_address; /* whether the result of the expression must be loaded */
  guint32 operation_count;
  union
  {
    guint64 offset;
    const Dwarf_Op *operations;
  };
} EmberLocation;

typedef struct
{
  bool is_root;         /* the return address is undefined */
  bool is_signal_frame; /* the caller was interrupted, so its address is exact */
  bool saves_return_address;
  guint8 saved_count;
  EmberLocation cfa;
  EmberLocation saved[]; /* the other registers keep their values */
} EmberUnwindRule;

typedef struct EmberCfi EmberCfi;

/* Returns nullptr if `machine` is not supported. */
const EmberRegisterLayout *ember_machine_get_register_layout (EmberMachine machine);

/* Borrows both. `lines` may be nullptr; its .debug_frame serves the code that .eh_frame omits. */
EmberCfi *ember_cfi_new (const EmberBinary *binary, const EmberDebugLines *lines);
void ember_cfi_free (EmberCfi *self);

/* Returns the rule for the instruction at `address`, or nullptr. */
const EmberUnwindRule *ember_cfi_find_rule (EmberCfi *self, guint64 address);
