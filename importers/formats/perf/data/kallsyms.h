/* The code symbols of a file in the format of /proc/kallsyms: `ADDRESS TYPE NAME`, then `[MODULE]` for a module. */
#pragma once

#include "model/base/str.h"

typedef struct EmberPerfKallsyms EmberPerfKallsyms;

/* Takes ownership of `text`, which may be nullptr. Returns nullptr if it has no code symbol with an address: the kernel
 * shows zeros to a user without privileges. */
EmberPerfKallsyms *ember_perf_kallsyms_new (char *text, gsize length);
void ember_perf_kallsyms_free (EmberPerfKallsyms *self);

/* Returns the address of the symbol `name`, or 0. */
guint64 ember_perf_kallsyms_find_address (const EmberPerfKallsyms *self, const char *name);

/* Returns the name of the symbol that contains `address`, or an empty string. Sets `module` to the name of its module
 * without the brackets, which is empty for the kernel's image. */
EmberStr ember_perf_kallsyms_find_name (const EmberPerfKallsyms *self, guint64 address, EmberStr *module);
