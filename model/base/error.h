/* Emberline's error domain. G_IO_ERROR is used only for input, output and cancellation. */
#pragma once

#include <gio/gio.h>

#define EMBER_ERROR (ember_error_quark ())

typedef enum
{
  EMBER_ERROR_UNKNOWN_FORMAT,
  EMBER_ERROR_CORRUPT,
  EMBER_ERROR_UNSUPPORTED, /* the format is known, but this variant of it or this operation on it is not possible */
  EMBER_ERROR_LIMIT,       /* a limit of base/limits.h */
  EMBER_ERROR_OUT_OF_MEMORY,
  EMBER_ERROR_NOT_FOUND,      /* the capture lacks the requested data */
  EMBER_ERROR_FILE_CHANGED,   /* since it was opened */
  EMBER_ERROR_FILE_PROTECTED, /* an output would replace a file that must be kept */
  EMBER_ERROR_TOOL_FAILED,    /* an external program or library */
  EMBER_ERROR_INVALID_ARGUMENT,
  EMBER_ERROR_THRESHOLD_EXCEEDED, /* one that the user set, such as --fail-above */
} EmberError;

GQuark ember_error_quark (void);

/* Cancels `cancellable` and stores `reason` in it, unless it already has one. Takes ownership of `reason`. This is how
 * code without a GError ** reports an error. May be called from any thread, with any lock held. */
void ember_cancellable_abort (GCancellable *cancellable, GError *reason);

/* If `cancellable` (nullable) is cancelled, fails with the reason from ember_cancellable_abort(), or else with
 * G_IO_ERROR_CANCELLED. This replaces any `error` that the interrupted operation has set. */
[[nodiscard]] bool ember_cancellable_check (GCancellable *cancellable, GError **error);
