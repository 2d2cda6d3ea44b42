/* Unwinds a copy of a user stack with the call frame information of the mapped files. One for each thread. */
#pragma once

#include "importers/symbolize/decoder.h"
#include "importers/symbolize/symbolizer.h"

typedef struct EmberUnwinder EmberUnwinder;

/* Returns the file that is mapped at `address` and sets `file_offset`, or returns nullptr. */
typedef EmberMappedFile *(*EmberFindMappingFunc) (guint64 address, guint64 *file_offset, gpointer user_data);

typedef struct
{
  EmberMachine machine;
  guint64 register_mask;    /* perf's sample_regs_user */
  const guint64 *registers; /* one for each bit of the mask */
  EmberStr stack;           /* the valid bytes from the stack pointer upward; need not be aligned */
  guint32 address_space;    /* inputs with equal values have equal mappings */
  EmberFindMappingFunc find_mapping;
  gpointer user_data;
} EmberUnwindInput;

typedef struct
{
  guint64 address;
  bool is_return_address; /* false for the leaf, a signal trampoline and the frame that the signal interrupted */
} EmberUnwoundFrame;

EmberUnwinder *ember_unwinder_new (void);
void ember_unwinder_free (EmberUnwinder *self);

/* Fills `frames`, leaf first, and returns their number, which is 0 for an unsupported machine or missing registers.
 * Code without call frame information is unwound by its frame pointer. Sets `is_truncated` to whether the copy of the
 * stack or `max_frames` was exhausted before the root. */
guint ember_unwinder_unwind (EmberUnwinder *self,
                             const EmberUnwindInput *input,
                             EmberUnwoundFrame *frames,
                             guint max_frames,
                             bool *is_truncated);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (EmberUnwinder, ember_unwinder_free)
