/* One module of a capture, matched with a binary on this machine. For one thread at a time.
 *
 * Where the capture has no build id, the binary is checked against the frames: each symbol must have
 * the recorded page offset, be long enough, and have an instruction at each sampled offset. */
#pragma once

#include "importers/symbolize/binary.h"

typedef struct EmberModule EmberModule;

typedef enum : guint8
{
  EMBER_BINARY_UNCHECKED,
  EMBER_BINARY_MISSING,
  EMBER_BINARY_UNREADABLE,
  EMBER_BINARY_NO_SYMBOLS,
  EMBER_BINARY_OTHER_BUILD,
  EMBER_BINARY_MATCHED_ELSEWHERE,
  EMBER_BINARY_MATCHED, /* at the recorded path */
} EmberBinaryMatch;

typedef struct
{
  EmberFrameId caller;
  EmberFrameId callee;
} EmberRecordedCall;

/* Borrows all three. `search_path` may be nullptr, and `path` is interned. */
EmberModule *ember_module_new (EmberSymbols *symbols, const EmberSearchPath *search_path, const char *path);
void ember_module_free (EmberModule *self);

/* Sets the recorded build id, which may be empty, and the file that the frames were named from, which may be nullptr.
 * To be called before any other function. */
void ember_module_set_binary (EmberModule *self, const char *build_id, const char *binary_path);

/* Finds the binary, unless an earlier call has. If `calls` is not nullptr, the binary's code must also allow the
 * EmberRecordedCall in it. */
EmberBinaryMatch ember_module_match_binary (EmberModule *self, const GArray *calls);

/* Returns a new array of EmberFrameId: the functions that are inlined at `id`, innermost first, and then that frame
 * with its line. Returns nullptr unless the binary matches and has lines for it. */
GArray *ember_module_expand_frame (EmberModule *self, EmberFrameId id);

/* As for EmberCodeReader. */
const EmberSourceFingerprint *ember_module_get_fingerprint (EmberModule *self, EmberFrameId frame);
char *ember_module_explain (EmberModule *self, EmberFunctionId function);
[[nodiscard]] GArray *ember_module_disassemble (EmberModule *self, EmberFunctionId function, GError **error);
guint64 ember_module_get_address (EmberModule *self, EmberFrameId id);
