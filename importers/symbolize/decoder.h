/* Decodes one machine instruction at a time. For one thread at a time. */
#pragma once

#include "model/store/symbols.h"

typedef enum
{
  EMBER_MACHINE_OTHER,
  EMBER_MACHINE_X86,
  EMBER_MACHINE_X86_64,
  EMBER_MACHINE_AARCH64,
} EmberMachine;

typedef struct
{
  EmberMachine machine;
  guint64 address;
  GBytes *bytes;
  GArray *sampled_offsets; /* guint64 offsets at which instructions are known to start; may be nullptr */
} EmberMachineCode;

typedef enum : guint8
{
  EMBER_FLOW_NEXT,
  EMBER_FLOW_CALL,
  EMBER_FLOW_JUMP,
  EMBER_FLOW_RETURN,
  EMBER_FLOW_UNKNOWN, /* the instruction was not decoded */
} EmberFlow;

typedef struct
{
  guint size; /* 0 if the instruction was not decoded and the machine's instructions vary in size */
  EmberFlow flow;
  guint64 target; /* of a direct call or jump; otherwise EMBER_NO_OFFSET */
} EmberDecodedInstruction;

typedef struct EmberDecoder EmberDecoder;

/* Returns nullptr if `machine` is not supported. */
EmberDecoder *ember_decoder_new (EmberMachine machine);
void ember_decoder_free (EmberDecoder *self);

/* Decodes the instruction at `offset`, which must be inside `code`. If that succeeds and `text` is not nullptr, sets
 * `text` to the instruction's assembly text. */
EmberDecodedInstruction ember_decoder_decode (EmberDecoder *self,
                                              const EmberMachineCode *code,
                                              gsize offset,
                                              GString *text);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (EmberDecoder, ember_decoder_free)
