/* Checks recorded calls against the machine code of a binary. For one thread at a time. */
#pragma once

#include "importers/symbolize/binary.h"

typedef struct EmberCallSites EmberCallSites;

/* Borrows `binary`. */
EmberCallSites *ember_call_sites_new (EmberBinary *binary);
void ember_call_sites_free (EmberCallSites *self);

/* Returns whether the code rules out that `callee` ran with a return address at `return_offset` in `caller`: there is
 * no call at that offset, or it calls another function, which never transfers control to a third. */
bool ember_call_sites_rule_out (EmberCallSites *self,
                                const EmberBinarySymbol *caller,
                                guint64 return_offset,
                                const EmberBinarySymbol *callee);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (EmberCallSites, ember_call_sites_free)
