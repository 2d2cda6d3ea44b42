#include "model/display/flame-graph-spec.h"

#include <glib/gi18n.h>
#include <math.h>

#include "model/compare/difference.h"
#include "model/compare/relation.h"

static void
add_color_entry (GArray *legend, const char *label, EmberColor light, EmberColor dark)
{
  g_array_append_vals (legend, &(EmberLegendEntry){ ember_label_printf ("%s", label), true, { light, dark } }, 1);
}

static void
add_heat_entry (GArray *legend, double heat, const char *label)
{
  add_color_entry (legend, label, ember_palette_get_heat_color (heat, false),
                   ember_palette_get_heat_color (heat, true));
}

static void
add_text_entry (GArray *legend, const char *text)
{
  g_array_append_vals (legend, &(EmberLegendEntry){ .label = ember_label_printf ("%s", text) }, 1);
}

static void
add_ratio_entries (GArray *legend, const EmberSlice *slice)
{
  const char *name = ember_ratio_find_name (slice->metric->spec.id, slice->other->metric->spec.id);

  add_text_entry (legend, name != nullptr ? name : _ ("Ratio"));
  for (int step = -2; step <= 2 && slice->other->total.weight > 0; step++)
    add_heat_entry (legend, step / 2.0, ember_format_ratio (ember_ratio_get_for_heat (slice, step / 2.0)).text);
  add_heat_entry (legend, (double) NAN, _ ("Too few samples"));
}

static void
add_change_entries (GArray *legend, EmberSlice *slice)
{
  const bool is_tested =
      ember_difference_measure (slice, slice->other->total, slice->total).significance != EMBER_SIGNIFICANCE_UNKNOWN;

  add_heat_entry (legend, -1, _ ("Gone"));
  add_heat_entry (legend, -0.4, _ ("Less"));
  add_heat_entry (legend, (double) NAN, is_tested ? _ ("No clear change") : _ ("No change"));
  add_heat_entry (legend, 0.4, _ ("More"));
  add_heat_entry (legend, 1, _ ("New"));
  add_text_entry (legend, _ ("Width is both sides together"));
}

static void
add_frame_entries (GArray *legend, const EmberFlameContents *contents)
{
  if (contents->has_own_code)
    add_color_entry (legend, _ ("Own code"), ember_palette_get_own_color (nullptr, false),
                     ember_palette_get_own_color (nullptr, true));
  if (contents->has_folded_runs)
    add_color_entry (legend, _ ("Folded libraries"), ember_palette_get_folded_color (false),
                     ember_palette_get_folded_color (true));
  for (EmberFrameKind kind = 0; kind < EMBER_N_FRAME_KINDS; kind++)
    if (contents->has_kind[kind])
      add_color_entry (legend, ember_frame_kind_get_label (kind), ember_palette_get_kind_color (kind, false),
                       ember_palette_get_kind_color (kind, true));
}

EmberColor
ember_flame_get_box_color (const EmberSymbols *symbols,
                           EmberFrameId frame,
                           const EmberFlameDetails *details,
                           EmberColoring coloring,
                           bool dark)
{
  if (details != nullptr && coloring == EMBER_COLOR_BY_OWNER && details->n_hidden > 0)
    return ember_palette_get_folded_color (dark);
  if (details != nullptr && coloring == EMBER_COLOR_BY_OWNER && details->is_own)
    return ember_palette_get_own_color (ember_symbols_get_frame_function (symbols, frame), dark);
  return ember_palette_get_frame_color (symbols, frame, coloring, dark);
}

void
ember_flame_contents_add_box (EmberFlameContents *self,
                              EmberFrameKind kind,
                              const EmberFlameDetails *details,
                              EmberColoring coloring)
{
  if (coloring == EMBER_COLOR_BY_OWNER && details->n_hidden > 0)
    self->has_folded_runs = true;
  else if (coloring == EMBER_COLOR_BY_OWNER && details->is_own)
    self->has_own_code = true;
  else
    self->has_kind[kind] = true;
}

GArray *
ember_flame_graph_list_legend (const EmberFlameGraphSpec *self, const EmberFlameContents *contents)
{
  const EmberRelation relation = self->slice->query->relation;
  GArray *legend = g_array_new (false, false, sizeof (EmberLegendEntry));

  if (ember_relation_is_comparison (relation))
    add_change_entries (legend, self->slice);
  else if (relation == EMBER_RELATION_RATIO)
    add_ratio_entries (legend, self->slice);
  else if (relation == EMBER_RELATION_HOT_COLD)
    {
      add_heat_entry (legend, 1, _ ("On the CPU"));
      add_heat_entry (legend, 0, _ ("Half and half"));
      add_heat_entry (legend, -1, _ ("Off the CPU"));
    }
  else if (self->coloring == EMBER_COLOR_BY_OWNER || self->coloring == EMBER_COLOR_BY_KIND)
    add_frame_entries (legend, contents);
  else
    add_text_entry (legend,
                    self->coloring == EMBER_COLOR_BY_PACKAGE ? _ ("Colored by package") : _ ("Colored by module"));
  return legend;
}
