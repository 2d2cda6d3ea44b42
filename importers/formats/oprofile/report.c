#include "importers/formats/oprofile/report.h"

#include <glib/gi18n.h>

#include "importers/common/names/native.h"

static EmberUnit
get_event_unit (const char *event)
{
  g_autofree char *name = g_ascii_strup (event, -1);

  if (strstr (name, "CLK") != nullptr || strstr (name, "CYC") != nullptr || g_str_equal (name, "GLOBAL_POWER_EVENTS"))
    return EMBER_UNIT_CYCLES;
  if (g_str_has_prefix (name, "INST_RETIRED") || g_str_equal (name, "RETIRED_INSTRUCTIONS"))
    return EMBER_UNIT_INSTRUCTIONS;
  return EMBER_UNIT_EVENTS;
}

void
ember_oprofile_add_event (EmberFlatBuilder *flat_builder, GArray *events, EmberStr name, guint64 period)
{
  g_autofree char *event = name.length > 0 ? ember_str_to_text (name) : g_strdup ("TIMER");
  g_autofree char *numbered_id = g_strdup_printf ("%s#%u", event, events->len + 1);
  EmberMetricSpec spec = { .id = event,
                           .detail_label = _ ("CPU"),
                           .unit = name.length > 0 && period > 0 ? get_event_unit (event) : EMBER_UNIT_SAMPLES };

  /* One event can be counted with several unit masks. */
  for (guint i = 0; i < events->len; i++)
    if (g_str_equal (g_array_index (events, EmberOprofileClass, i).metric->spec.id, event))
      spec.id = numbered_id;

  spec.rank = spec.unit == EMBER_UNIT_CYCLES ? 0 : events->len + 1;
  const EmberOprofileClass column = { .metric = ember_builder_add_metric (flat_builder->import->builder, &spec),
                                      .period = spec.unit == EMBER_UNIT_SAMPLES ? 1 : period };
  g_array_append_val (events, column);
}

EmberDetailId
ember_oprofile_add_cpu (EmberFlatBuilder *flat_builder, EmberStr number)
{
  guint64 cpu;

  if (!ember_str_to_number (number, &cpu))
    return EMBER_NO_DETAIL;
  return ember_symbols_add_cpu (flat_builder->import->symbols, cpu);
}

static EmberStr
normalize_image (EmberStr image)
{
  if (ember_str_has_suffix (image, ".jo"))
    return ember_str (EMBER_JIT_MODULE);
  if (ember_str_has_suffix (image, "no-vmlinux"))
    return ember_str (EMBER_KERNEL_MODULE);
  if (ember_str_has_prefix (image, "anon ("))
    return ember_str ("[anon]");
  if (ember_str_has_prefix (image, "[") && ember_str_find (image, " (tgid:") != nullptr)
    return ember_str_take_word (&image);
  return image;
}

EmberFrameId
ember_oprofile_get_symbol_frame (EmberFlatBuilder *flat_builder, EmberStr image, EmberStr symbol)
{
  const char *tilde = ember_str_find_last (symbol, '~');

  /* For an image without symbols, opreport prints the image name as the symbol. */
  if (ember_str_has_prefix (symbol, "/") || ember_str_has_prefix (symbol, "anon (") || ember_str_equal (symbol, image))
    return ember_flat_builder_get_symbol_frame (flat_builder, normalize_image (symbol), EMBER_STR_NONE);
  if (ember_str_is (symbol, "(no symbols)"))
    symbol = EMBER_STR_NONE;
  else if (tilde != nullptr && ember_str_is_number (ember_str_slice_from (symbol, tilde + 1)))
    symbol = ember_str_slice_before (symbol, tilde);
  return ember_flat_builder_get_symbol_frame (flat_builder, normalize_image (image), symbol);
}

EmberFrameId
ember_oprofile_get_other_frame (EmberFlatBuilder *flat_builder, EmberStr image)
{
  return ember_flat_builder_get_other_frame (flat_builder, normalize_image (image));
}

void
ember_oprofile_add_sample (EmberFlatBuilder *flat_builder,
                           const EmberOprofileClass *column,
                           EmberFrameId frame,
                           EmberThreadId thread,
                           guint64 count)
{
  ember_flat_builder_add_sample (flat_builder, column->metric,
                                 &(EmberFlatSample){ frame, thread, column->detail, count }, column->period);
}

void
ember_oprofile_add_call_graph_notice (EmberFlatBuilder *flat_builder)
{
  ember_builder_add_notice (
      flat_builder->import->builder, "no-stacks", nullptr, _ ("No call stacks"), "%s",
      _ ("The report lists pairs of caller and callee. Whole stacks cannot be rebuilt from pairs, so only each "
         "symbol’s own samples are shown. For stacks, record with perf record -g."));
}
