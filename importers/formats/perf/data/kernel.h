/* Names kernel addresses, from a kallsyms file of the recorded kernel and from the recording's own records. */
#pragma once

#include "importers/formats/perf/data/header.h"

typedef struct EmberPerfKernel EmberPerfKernel;

/* Borrows its arguments. `directories` is from ember_perf_list_side_directories(). */
EmberPerfKernel *ember_perf_kernel_new (const EmberPerfHeader *header,
                                        const char *const *directories,
                                        EmberSymbols *symbols);
void ember_perf_kernel_free (EmberPerfKernel *self);

/* Adds the kernel's image or a module. For the image, `file_offset` is the address of the symbol at the end of `path`.
 */
void ember_perf_kernel_add_mapping (
    EmberPerfKernel *self, EmberStr path, guint64 start, guint64 end, guint64 file_offset);
/* Adds a BPF program or a trampoline. */
void ember_perf_kernel_add_symbol (EmberPerfKernel *self, EmberStr name, guint64 start, guint64 end);

/* Reads the running kernel's symbols, which is slow. It is optional, and may run concurrently with the two above. */
void ember_perf_kernel_preload (EmberPerfKernel *self);

/* Returns the frame of `address`. Any thread may call it, once all mappings and symbols have been added. */
EmberFrameId ember_perf_kernel_add_frame (EmberPerfKernel *self, guint64 address);

/* Adds a notice if frames were requested and no kallsyms file was found. */
void ember_perf_kernel_report (const EmberPerfKernel *self, EmberBuilder *builder);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (EmberPerfKernel, ember_perf_kernel_free)
