/* The unit of a pprof sample type is free text. */

#pragma once

#include "model/base/str.h"
#include "model/base/units.h"

/* Accepts any case, the singular and the plural, and abbreviations. Sets `unit`, and `scale` to the factor that
 * converts a value to it. Returns false, and sets neither, if `text` is not a known unit. */
bool ember_pprof_parse_unit (EmberStr text, EmberUnit *unit, guint64 *scale);
