/* Cost by machine instruction. */
#pragma once

#include "model/analysis/cost-summary.h"
#include "model/providers/code-reader.h"

typedef struct
{
  EmberFunctionId function; /* the requested function, or the one that it is inlined in */
  GArray *instructions;     /* EmberInstruction */
  EmberCostSummary *costs;  /* by instruction. A call has the total of what it calls */
  /* Why the code could not be read, or nullptr. If set, `instructions` has only the offsets with a cost, without text.
   */
  char *error_message;
} EmberListing;

/* Blocks. */
EmberListing *ember_listing_new (const EmberSlice *slice, EmberFunctionId function);
void ember_listing_free (EmberListing *self);

static inline const EmberInstruction *
ember_listing_get (const EmberListing *self, guint32 index)
{
  return &g_array_index (self->instructions, EmberInstruction, index);
}

/* Returns the index of the hottest instruction on the line of a frame, or of them all if it has none there; EMBER_NONE
 * for an empty listing. */
guint32 ember_listing_find_hottest (const EmberListing *self, const EmberSymbols *symbols, EmberFrameId frame);
bool ember_listing_is_on_line (const EmberListing *self,
                               guint32 index,
                               const EmberSymbols *symbols,
                               EmberFrameId frame);

/* Returns the text of an instruction, with its target as an offset or a name. */
char *ember_listing_dup_text (const EmberListing *self, guint32 index);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (EmberListing, ember_listing_free)
