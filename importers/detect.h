/* Finds the format of an input, and the capture in it. */
#pragma once

#include "importers/formats/format.h"

typedef struct
{
  const EmberFormat *format; /* nullptr if there is no capture */
  guint strength;            /* see ember_format_get_strength() */
  bool has_log_prefix;
} EmberDetection;

/* Adds filters to `input` and skips a leading log, until the probe of the format accepts the head. If there is no
 * capture, sets `error`. */
[[nodiscard]] EmberDetection ember_detect_format (EmberInput *input, GCancellable *cancellable, GError **error);
