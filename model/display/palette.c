#include "model/display/palette.h"

#include <glib/gi18n.h>
#include <math.h>

#include "model/base/hash.h"
#include "model/store/names.h"

/* The kinds also differ in lightness and blue component, so they are distinct with red-green colour blindness. */
static const struct
{
  const char *label;
  double hue;
  double saturation;
  double lightness_offset;
} kind_styles[EMBER_N_FRAME_KINDS] = {
  [EMBER_FRAME_KIND_COMPILED] = { N_ ("Compiled"), 156, 0.58, -0.01 },
  [EMBER_FRAME_KIND_INTERPRETED] = { N_ ("Interpreted"), 82, 0.55, 0.15 },
  [EMBER_FRAME_KIND_INLINED] = { N_ ("Inlined"), 197, 0.72, 0.12 },
  [EMBER_FRAME_KIND_NATIVE] = { N_ ("Native"), 0, 0.75, -0.02 },
  [EMBER_FRAME_KIND_VM] = { N_ ("VM"), 49, 0.85, -0.07 },
  [EMBER_FRAME_KIND_KERNEL] = { N_ ("Kernel"), 29, 0.95, -0.11 },
  [EMBER_FRAME_KIND_OTHER] = { N_ ("Other"), 240, 0.04, 0.02 },
};

static const char *const coloring_ids[EMBER_N_COLORINGS] = { "owner", "kind", "package", "module" };

const char *
ember_coloring_get_id (EmberColoring coloring)
{
  return coloring_ids[coloring];
}

EmberColoring
ember_coloring_find (const char *id)
{
  EmberColoring coloring = 0;

  while (coloring < EMBER_N_COLORINGS && !g_str_equal (id, coloring_ids[coloring]))
    coloring++;
  return coloring;
}

static double
compute_hsl_channel (double position, double hue, double chroma, double lightness)
{
  const double k = fmod (position + hue / 30 + 12, 12);

  return lightness - chroma * CLAMP (MIN (k - 3, 9 - k), -1, 1);
}

/* `shade`, from -1 to 1, varies the hue and lightness slightly. */
static EmberColor
compute_color (double hue, double saturation, double lightness_offset, double shade, bool dark)
{
  const double lightness = dark ? 0.31 + lightness_offset / 3 + 0.035 * shade : 0.70 + lightness_offset + 0.045 * shade;
  const double chroma = saturation * (dark ? 0.78 : 1) * MIN (lightness, 1 - lightness);

  hue += 5 * shade;
  return (EmberColor){ compute_hsl_channel (0, hue, chroma, lightness), compute_hsl_channel (8, hue, chroma, lightness),
                       compute_hsl_channel (4, hue, chroma, lightness) };
}

EmberColor
ember_palette_get_kind_color (EmberFrameKind kind, bool dark)
{
  return compute_color (kind_styles[kind].hue, kind_styles[kind].saturation, kind_styles[kind].lightness_offset, 0,
                        dark);
}

static double
get_shade (const EmberFunction *function)
{
  return function != nullptr ? (double) (function->key % 201) / 100 - 1 : 0;
}

EmberColor
ember_palette_get_own_color (const EmberFunction *function, bool dark)
{
  return compute_color (250, dark ? 0.62 : 0.95, dark ? 0.45 : 0.1, get_shade (function) / 2, dark);
}

EmberColor
ember_palette_get_folded_color (bool dark)
{
  return compute_color (35, 0.12, dark ? -0.21 : 0.16, 0, dark);
}

EmberColor
ember_palette_get_frame_color (const EmberSymbols *symbols, EmberFrameId frame, EmberColoring coloring, bool dark)
{
  if (frame == EMBER_NONE)
    return ember_palette_get_kind_color (EMBER_FRAME_KIND_OTHER, dark);

  const EmberFunction *function = ember_symbols_get_frame_function (symbols, frame);
  const EmberFrameKind kind = ember_symbols_get_frame (symbols, frame)->kind;
  const char *group = *function->package != '\0' ? function->package : function->module;
  const double shade = get_shade (function);

  if (coloring == EMBER_COLOR_BY_MODULE)
    group = ember_frame_get_module_name (symbols, frame);
  if ((coloring == EMBER_COLOR_BY_PACKAGE || coloring == EMBER_COLOR_BY_MODULE) && kind != EMBER_FRAME_KIND_OTHER)
    return compute_color ((double) (ember_hash (ember_str (group)) % 360), 0.55, 0.04, shade / 2, dark);
  return compute_color (kind_styles[kind].hue, kind_styles[kind].saturation, kind_styles[kind].lightness_offset, shade,
                        dark);
}

EmberColor
ember_palette_get_heat_color (double heat, bool dark)
{
  if (isnan (heat))
    return compute_color (240, 0.04, dark ? -0.1 : 0.16, 0, dark);
  return compute_color (heat < 0 ? 214 : 4, 0.25 + 0.7 * fabs (heat),
                        dark ? 0.3 * fabs (heat) : 0.2 - 0.23 * fabs (heat), 0, dark);
}

const char *
ember_frame_kind_get_label (EmberFrameKind kind)
{
  return _ (kind_styles[kind].label);
}
