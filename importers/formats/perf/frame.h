/* The lines of a call chain in `perf script` text: `ADDRESS SYMBOL+0xOFFSET (DSO)`, each optionally followed by a
 * source location. */
#pragma once

#include "model/store/symbols.h"

static constexpr gssize EMBER_PERF_ADDRESS_WIDTH = 16;

typedef struct
{
  guint64 address;
  EmberStr symbol;
  guint64 offset; /* or EMBER_NO_OFFSET */
  bool has_dso;
  EmberStr dso;
  bool is_inlined;

  /* As in EmberFrame. They depend on the adjacent lines. */
  guint8 level;
  EmberFunctionId host;
} EmberPerfFrame;

typedef struct
{
  EmberStr file;
  guint32 line;
  bool is_inlined;
} EmberPerfLocation;

/* `has_dso_column` is whether other frames of the file have a DSO. If so, `(1)` in `StubRoutines (1)` is one. */
bool ember_perf_parse_frame (EmberStr line, bool has_dso_column, EmberPerfFrame *frame);
bool ember_perf_parse_location (EmberStr line, EmberPerfLocation *location);

/* Returns the last address in `text` that is right-aligned in its column and is not the last word, or nullptr. */
const char *ember_perf_find_address (EmberStr text);

/* Appends the EmberFrameId of `line` to `frames`; for Java's `outer->inner`, one for each method, leaf first. Offsets
 * are marked as return addresses. */
void ember_perf_add_frames (EmberSymbols *symbols,
                            const EmberPerfFrame *line,
                            const EmberPerfLocation *location,
                            GArray *frames);
