/* Makes the frames of the addresses in one binary. For one thread at a time. */
#pragma once

#include "importers/symbolize/debug-lines.h"

/* Set the first two members, which are borrowed, and zero the others. */
typedef struct
{
  EmberSymbols *symbols;
  const char *module_path;

  /*< private >*/
  EmberMap functions; /* by the address of the symbol's name */
  EmberMap files;     /* by the address of the debug data's path, into `interned_files` */
  GPtrArray *interned_files;
} EmberFrameFactory;

void ember_frame_factory_clear (EmberFrameFactory *self);

/* Returns the function of `symbol_name`, a string that outlives `self`. An empty one is the module's [unknown]. */
EmberFunctionId ember_frame_factory_add_function (EmberFrameFactory *self, const char *symbol_name);

/* Appends the EmberFrameId of each element of `lines`, a result of ember_debug_lines_find(), to `frames`: the inlined
 * functions, innermost first, and then `host`. Each has its line, and the offset of `host`. If `lines` is nullptr or
 * empty, appends only `host`. */
void ember_frame_factory_add_frames (EmberFrameFactory *self,
                                     const EmberFrame *host,
                                     const GArray *lines,
                                     GArray *frames);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (EmberFrameFactory, ember_frame_factory_clear)
