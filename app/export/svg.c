/* A flame graph as SVG. libxml2 writes every name, so whatever a capture holds stays text, and the one script is a
 * fixed resource. */
#include <glib/gi18n.h>
#include <libxml/xmlwriter.h>
#include <math.h>

#include "app/export/export.h"
#include "model/compare/relation.h"
#include "model/display/flame-text.h"
#include "model/query/frame-match.h"
#include "model/store/names.h"
#include "model/store/short-names.h"

static constexpr int WIDTH = 1200;
static constexpr int MARGIN = 10;
static constexpr int GRAPH_WIDTH = WIDTH - 2 * MARGIN;
static constexpr int ROW_HEIGHT = 17;
static constexpr int HEADER_HEIGHT = 54;
static constexpr int FOOTER_HEIGHT = 54;
static constexpr double MIN_BOX_WIDTH = 0.2;
/* The bytes of a box's markup and of librsvg's nodes for it. */
static constexpr gsize MEMORY_PER_BOX = 8192;
/* Viewers choose their own font, so labels are truncated by an overestimate of the average width. */
static constexpr double CHARACTER_WIDTH = 6.7;
#define STYLE                                                                                                        \
  "#frames g, #controls text { cursor: pointer } #frames g:hover rect { stroke: #000; stroke-width: 0.5 } .match { " \
  "fill: #dc8add } .folded { stroke: #77767b; stroke-width: 0.5; stroke-dasharray: 2 } .hides-match { stroke: "      \
  "#c061cb; stroke-width: 2; stroke-dasharray: none }"

typedef struct
{
  xmlTextWriter *writer;
  const EmberFlameGraphSpec *flame_graph;
  EmberFlameSpec spec;
  const guint8 *frame_mask;
  const GArray *details; /* EmberFlameDetails, by box */
  EmberFlameContents contents;
} SvgWriter;

static void
start_element (SvgWriter *self, const char *element)
{
  xmlTextWriterStartElement (self->writer, (const xmlChar *) element);
}

static void
end_element (SvgWriter *self)
{
  xmlTextWriterEndElement (self->writer);
}

static void
end_with_text (SvgWriter *self, const char *text)
{
  xmlTextWriterWriteString (self->writer, (const xmlChar *) text);
  end_element (self);
}

static void
set_text (SvgWriter *self, const char *attribute, const char *value)
{
  xmlTextWriterWriteAttribute (self->writer, (const xmlChar *) attribute, (const xmlChar *) value);
}

static void
set_number (SvgWriter *self, const char *attribute, double value)
{
  char text[G_ASCII_DTOSTR_BUF_SIZE];
  const char *fraction_format = value < 1 ? "%.7f" : "%.2f";

  set_text (self, attribute,
            g_ascii_formatd (text, sizeof text, value == floor (value) ? "%.0f" : fraction_format, value));
}

static void
start_rectangle (SvgWriter *self, double x, double y, double width, double height, EmberColor color)
{
  char fill[8];

  g_snprintf (fill, sizeof fill, "#%02x%02x%02x", (guint) (color.red * 255), (guint) (color.green * 255),
              (guint) (color.blue * 255));
  start_element (self, "rect");
  set_number (self, "x", x);
  set_number (self, "y", y);
  set_number (self, "width", width);
  set_number (self, "height", height);
  set_text (self, "fill", fill);
}

/* `attribute` may be nullptr. */
static void
start_text (SvgWriter *self, double x, double y, const char *attribute, const char *value)
{
  start_element (self, "text");
  set_number (self, "x", x);
  set_number (self, "y", y);
  if (attribute != nullptr)
    set_text (self, attribute, value);
}

static double
get_fraction (const SvgWriter *self, guint64 position)
{
  return ember_compute_share (CLAMP (position, self->spec.from, self->spec.to) - self->spec.from,
                              self->spec.to - self->spec.from);
}

/* Returns the CSS classes of a box, or nullptr. */
static const char *
get_box_classes (const SvgWriter *self, const EmberNode *node, const EmberFlameDetails *details)
{
  const bool is_match = node->depth > 0 && self->frame_mask != nullptr && self->frame_mask[node->frame];

  if (details->n_hidden == 0)
    return is_match ? "match" : nullptr;
  if (is_match)
    return "folded match";
  return details->hides_match ? "folded hides-match" : "folded";
}

static void
write_title (SvgWriter *self, EmberNodeId node, const EmberFunction *function, const EmberFlameDetails *details)
{
  g_autofree char *name = function != nullptr && function->language != EMBER_LANGUAGE_NONE
                              ? g_strdup (function->name)
                              : ember_function_dup_label (function);
  g_autofree char *description = ember_flame_describe_box (self->flame_graph->slice, self->spec.tree, node, details);
  g_autofree char *title = g_strjoin ("\n", name, description, nullptr);

  start_element (self, "title");
  end_with_text (self, title);
}

static void
write_box (SvgWriter *self, const EmberFlameBox *box, const EmberFlameDetails *details, double y)
{
  EmberSlice *slice = self->flame_graph->slice;
  const EmberColoring coloring = self->flame_graph->coloring;
  const EmberNode *node = ember_tree_get (self->spec.tree, box->node);
  const EmberCostSummary costs = ember_tree_get_costs (self->spec.tree, box->node);
  const EmberFunction *function =
      box->node != EMBER_ROOT ? ember_symbols_get_function (slice->symbols, node->function) : nullptr;
  const double from = get_fraction (self, box->start),
               to = get_fraction (self, box->start + ember_tree_get_width (self->spec.tree, box->node));
  const double x = MARGIN + from * GRAPH_WIDTH, width = (to - from) * GRAPH_WIDTH;
  const double heat = slice->other != nullptr ? ember_cost_summary_get_heat (&costs, slice) : (double) NAN;
  g_auto (GStrv) labels = ember_flame_list_labels (
      function, details, isnan (heat) ? nullptr : ember_cost_summary_format_heat (&costs, slice).text);
  g_autofree char *short_labels = g_strjoinv ("\n", labels + 1);
  g_autofree char *label = ember_labels_fit ((const char *const *) labels, (glong) ((width - 6) / CHARACTER_WIDTH));
  const char *classes = get_box_classes (self, node, details);

  start_element (self, "g");
  set_number (self, "data-start", from);
  set_number (self, "data-end", to);
  set_number (self, "data-depth", node->depth);
  set_text (self, "data-label", labels[0]);
  if (*short_labels != '\0')
    set_text (self, "data-short-labels", short_labels);
  write_title (self, box->node, function, details);
  start_rectangle (self, x, y, width > 3 ? width - 0.5 : width, ROW_HEIGHT - 1,
                   slice->other != nullptr
                       ? ember_palette_get_heat_color (heat, false)
                       : ember_flame_get_box_color (slice->symbols, node->frame, details, coloring, false));
  if (classes != nullptr)
    set_text (self, "class", classes);
  end_element (self);
  if (label != nullptr)
    {
      start_text (self, x + 3, y + ROW_HEIGHT - 5, nullptr, nullptr);
      end_with_text (self, label);
    }
  end_element (self);
  if (function != nullptr)
    ember_flame_contents_add_box (&self->contents, ember_symbols_get_frame (slice->symbols, node->frame)->kind, details,
                                  coloring);
}

static void
write_frames (SvgWriter *self, const GPtrArray *rows)
{
  /* ember_origin_is_export() identifies an export by this tag and its first two attributes. */
  start_element (self, "g");
  set_text (self, "id", "frames");
  set_number (self, "data-margin", MARGIN);
  set_number (self, "data-width", GRAPH_WIDTH);
  set_number (self, "data-character-width", CHARACTER_WIDTH);
  for (guint depth = 0, box_index = 0; depth < rows->len; depth++)
    {
      const GArray *row = g_ptr_array_index (rows, depth);

      for (guint i = 0; i < row->len; i++)
        write_box (self, &g_array_index (row, EmberFlameBox, i),
                   &g_array_index (self->details, EmberFlameDetails, box_index++),
                   HEADER_HEIGHT +
                       (self->flame_graph->is_downward ? depth : rows->len - 1 - depth) * (double) ROW_HEIGHT);
    }
  end_element (self);
}

static void
write_legend (SvgWriter *self, double y)
{
  g_autoptr (GArray) legend = ember_flame_graph_list_legend (self->flame_graph, &self->contents);
  double x = MARGIN;

  for (guint i = 0; i < legend->len; i++)
    {
      const EmberLegendEntry *entry = &g_array_index (legend, EmberLegendEntry, i);

      if (entry->has_color)
        {
          start_rectangle (self, x, y - 10, 12, 12, entry->colors[0]);
          end_element (self);
          x += 17;
        }
      start_text (self, x, y, nullptr, nullptr);
      end_with_text (self, entry->label.text);
      x += (double) strlen (entry->label.text) * CHARACTER_WIDTH + 16;
    }
}

/* The script makes these visible, so a PNG or PDF does not have them. */
static void
write_controls (SvgWriter *self, double status_y)
{
  g_autoptr (GBytes) script =
      g_resources_lookup_data ("/org/emberline/Emberline/flame-graph.js", G_RESOURCE_LOOKUP_FLAGS_NONE, nullptr);

  start_element (self, "g");
  set_text (self, "id", "controls");
  set_text (self, "display", "none");
  set_text (self, "text-anchor", "end");
  set_text (self, "fill", "#1c71d8");
  start_text (self, WIDTH - MARGIN - 70, 22, "id", "reset");
  end_with_text (self, _ ("Zoom Out Fully"));
  start_text (self, WIDTH - MARGIN, 22, "id", "search");
  end_with_text (self, _ ("Search"));
  end_element (self);
  start_text (self, MARGIN, status_y, "id", "status");
  set_text (self, "data-matched", _ ("%s matched"));
  end_element (self);
  start_element (self, "script");
  end_with_text (self, g_bytes_get_data (script, nullptr));
}

static void
write_document (SvgWriter *self, const GPtrArray *rows)
{
  const double height = HEADER_HEIGHT + rows->len * (double) ROW_HEIGHT + FOOTER_HEIGHT;
  g_autofree char *caption = ember_slice_describe (self->flame_graph->slice);
  g_autofree char *title = ember_str_to_text (ember_str (self->flame_graph->title));
  g_autofree char *view_box = g_strdup_printf ("0 0 %d %.0f", WIDTH, height);

  xmlTextWriterStartDocument (self->writer, nullptr, "UTF-8", nullptr);
  start_element (self, "svg");
  set_text (self, "xmlns", "http://www.w3.org/2000/svg");
  set_number (self, "width", WIDTH);
  set_number (self, "height", height);
  set_text (self, "viewBox", view_box);
  set_text (self, "font-family", "Cantarell, Helvetica, Arial, sans-serif");
  set_text (self, "font-size", "12");
  start_element (self, "style");
  end_with_text (self, STYLE);
  start_rectangle (self, 0, 0, WIDTH, height, (EmberColor){ 1, 1, 1 });
  end_element (self);
  start_text (self, MARGIN, 22, "font-weight", "bold");
  end_with_text (self, title);
  start_text (self, MARGIN, 40, nullptr, nullptr);
  if ((double) g_utf8_strlen (caption, -1) * CHARACTER_WIDTH > GRAPH_WIDTH)
    set_number (self, "font-size", 12.0 * GRAPH_WIDTH / CHARACTER_WIDTH / (double) g_utf8_strlen (caption, -1));
  end_with_text (self, caption);
  write_frames (self, rows);
  write_legend (self, height - 32);
  write_controls (self, height - 12);
  xmlTextWriterEndDocument (self->writer);
}

static int
append_text (void *array, const char *data, int length)
{
  g_byte_array_append (array, (const guint8 *) data, (guint) length);
  return length;
}

GBytes *
ember_export_svg (const EmberFlameGraphSpec *flame_graph, GCancellable *cancellable, GError **error)
{
  EmberSlice *slice = flame_graph->slice;
  g_autoptr (EmberFlameStacks) stacks =
      ember_flame_stacks_new (slice, ember_flame_graph_folds_libraries (flame_graph), flame_graph->expanded_names);
  g_autoptr (GArray) details = nullptr;
  g_autofree guint8 *frame_mask =
      flame_graph->search != nullptr ? ember_frame_mask_new_for_pattern (slice, flame_graph->search) : nullptr;
  SvgWriter self = { .flame_graph = flame_graph,
                     .frame_mask = frame_mask,
                     .spec = { ember_flame_stacks_get_tree (stacks, flame_graph->direction), flame_graph->order,
                               flame_graph->from, flame_graph->to, 0 } };
  g_autoptr (GPtrArray) rows = nullptr;
  gsize n_boxes = 0;
  GByteArray *bytes;

  if (self.spec.to <= self.spec.from)
    self.spec.to = MAX (ember_slice_get_total_width (slice), 1);
  self.spec.min_width = (guint64) ((double) (self.spec.to - self.spec.from) * MIN_BOX_WIDTH / GRAPH_WIDTH);
  rows = ember_flame_lay_out (&self.spec, flame_graph->slice->symbols, cancellable);
  for (guint depth = 0; rows != nullptr && depth < rows->len; depth++)
    n_boxes += ((const GArray *) g_ptr_array_index (rows, depth))->len;
  ember_memory_poll (n_boxes * MEMORY_PER_BOX, cancellable);
  if (g_cancellable_set_error_if_cancelled (cancellable, error) || rows == nullptr)
    return nullptr;

  details = ember_flame_stacks_list_details (stacks, self.spec.tree, rows,
                                             (EmberFlameHighlights){ frame_mask, EMBER_NONE, false });
  self.details = details;
  bytes = g_byte_array_new ();
  self.writer = xmlNewTextWriter (xmlOutputBufferCreateIO (append_text, nullptr, bytes, nullptr));
  write_document (&self, rows);
  xmlFreeTextWriter (self.writer);
  return g_byte_array_free_to_bytes (bytes);
}
