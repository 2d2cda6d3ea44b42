/* The output of HPROF with cpu=old: the call count of each pair of callee and caller.
 *
 *     count callee caller time
 *     12 java.lang.String.length()I Shop.hash(Ljava/lang/String;)I 3
 *
 * Stacks cannot be rebuilt from pairs, so the caller is the detail of a flat profile. Whether a time includes the
 * callees is not known, so times cannot be summed and are omitted. */
#include <glib/gi18n.h>

#include "importers/common/flat-builder.h"
#include "importers/formats/format.h"
#include "importers/io/line-reader.h"

#define HEADING "count callee caller time"

typedef struct
{
  EmberFlatBuilder flat_builder;
  EmberMetric *metric;
  bool has_heading;
} Reader;

static bool
probe_format (EmberStr head)
{
  EmberStr line;

  while (ember_text_take_line (&head, &line))
    if (ember_str_has_words (line, HEADING))
      return true;
  return false;
}

static bool
parse_line (EmberStr line, EmberTextBlock *block, gpointer user_data)
{
  Reader *self = user_data;
  EmberSymbols *symbols = self->flat_builder.import->symbols;
  const EmberStr module = ember_str (EMBER_JIT_MODULE);
  EmberFlatSample sample;

  if (!self->has_heading || line.length == 0)
    {
      self->has_heading |= ember_str_has_words (line, HEADING);
      return true;
    }
  if (!ember_str_to_number (ember_str_take_word (&line), &sample.ticks) ||
      !ember_str_is_number (ember_str_take_last_word (&line)))
    return false;

  const EmberStr callee = ember_str_take_word (&line);
  line = ember_str_trim (line);
  if (line.length == 0)
    return false;

  sample.frame = ember_flat_builder_get_symbol_frame (&self->flat_builder, module, callee);
  sample.thread = ember_flat_builder_get_unknown_thread (&self->flat_builder);
  sample.detail = ember_symbols_add_detail (
      symbols, ember_str (ember_symbols_get_frame_function (
                              symbols, ember_flat_builder_get_symbol_frame (&self->flat_builder, module, line))
                              ->name));
  ember_flat_builder_add_sample (&self->flat_builder, self->metric, &sample, 1);
  return true;
}

static bool
import_pairs (EmberImport *import, GError **error)
{
  const EmberMetricSpec spec = { .id = "calls",
                                 .label = _ ("Calls"),
                                 .detail_label = _ ("Caller"),
                                 .unit = EMBER_UNIT_CALLS,
                                 .count_kind = EMBER_COUNT_KIND_UNKNOWN };
  Reader self = { .metric = ember_builder_add_metric (import->builder, &spec) };

  ember_flat_builder_init (&self.flat_builder, import);
  const bool success = ember_text_read_lines (import, parse_line, &self, nullptr, error);
  ember_flat_builder_clear (&self.flat_builder);
  ember_builder_add_notice (
      import->builder, "no-stacks", nullptr, _ ("No call stacks"), "%s",
      _ ("The file lists pairs of caller and callee, which do not make whole stacks. Calls are shown with the caller "
         "as their detail; the times are left out. Record with cpu=samples or cpu=times."));
  return success;
}

const EmberFormat ember_format_hprof_pairs = {
  .id = "hprof", .name = N_ ("HPROF pairs of calls"), .probe = probe_format, .import = import_pairs
};
