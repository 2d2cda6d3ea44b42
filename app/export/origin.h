/* Determines from the contents of an existing file whether Emberline wrote it, and whether it is a capture. */
#pragma once

#include "importers/formats/format.h"

/* The creator in the metadata of an exported PNG or PDF. */
#define EMBER_EXPORT_CREATOR "Emberline"

/* Returns whether `file` is an SVG, PNG, PDF or pprof export. Folded stacks and tables have no field for a creator. */
bool ember_origin_is_export (GFile *file);

/* Returns the capture format of the regular file `file`, or nullptr if it has none. */
const EmberFormat *ember_origin_detect_format (GFile *file);

/* Inserts the chunk that identifies an export into the complete PNG image `png`. Returns the new image. */
GBytes *ember_origin_mark_png (GBytes *png);
