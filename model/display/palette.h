/* The colours of frames. A frame has the same colour in every capture, in the window and in exports. */
#pragma once

#include "model/store/symbols.h"

typedef struct
{
  double red;
  double green;
  double blue;
} EmberColor;

typedef enum
{
  EMBER_COLOR_BY_OWNER, /* by kind, except for own code and folded runs */
  EMBER_COLOR_BY_KIND,
  EMBER_COLOR_BY_PACKAGE,
  EMBER_COLOR_BY_MODULE,
  EMBER_N_COLORINGS,
} EmberColoring;

/* Returns the identifier of `coloring` on the command line and in menus. */
const char *ember_coloring_get_id (EmberColoring coloring);
/* Returns EMBER_N_COLORINGS if `id` is unknown. */
EmberColoring ember_coloring_find (const char *id);

/* `dark` selects colours for light text on a dark background. `frame` may be EMBER_NONE, for the root. */
EmberColor ember_palette_get_frame_color (const EmberSymbols *symbols,
                                          EmberFrameId frame,
                                          EmberColoring coloring,
                                          bool dark);

/* `function` varies the shade, and may be nullptr. */
EmberColor ember_palette_get_own_color (const EmberFunction *function, bool dark);
EmberColor ember_palette_get_folded_color (bool dark);

/* Maps `heat` from blue at -1 to red at 1, and NAN to grey. These are distinct with red-green colour blindness. */
EmberColor ember_palette_get_heat_color (double heat, bool dark);

/* For a legend. */
EmberColor ember_palette_get_kind_color (EmberFrameKind kind, bool dark);
const char *ember_frame_kind_get_label (EmberFrameKind kind);
