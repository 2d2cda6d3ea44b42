#include "importers/common/flat-builder.h"

#include "importers/common/names/native.h"
#include "importers/common/names/symbol.h"
#include "model/base/hash.h"

void
ember_flat_builder_init (EmberFlatBuilder *self, EmberImport *import)
{
  *self = (EmberFlatBuilder){ .import = import,
                              .thread_table = ember_thread_table_new (import->symbols),
                              .writer = ember_writer_new (import->builder),
                              .stacks = g_array_new (false, true, sizeof (EmberStackId)) };
  ember_builder_get_profile (import->builder)->kind = EMBER_CAPTURE_KIND_FLAT;
}

void
ember_flat_builder_clear (EmberFlatBuilder *self)
{
  g_clear_pointer (&self->writer, ember_writer_free);
  g_clear_pointer (&self->thread_table, ember_thread_table_free);
  g_clear_pointer (&self->stacks, g_array_unref);
  ember_map_clear (&self->frame_cache);
}

EmberFrameId
ember_flat_builder_get_symbol_frame (EmberFlatBuilder *self, EmberStr module, EmberStr symbol)
{
  const guint64 key = XXH3_64bits_withSeed (symbol.data, symbol.length, ember_hash (module));
  const EmberFrameId frame = ember_map_lookup (&self->frame_cache, key);

  if (frame != EMBER_NONE)
    return frame;
  return ember_map_add (&self->frame_cache, key, ember_symbol_add_frame (self->import->symbols, module, symbol));
}

EmberFrameId
ember_flat_builder_get_other_frame (EmberFlatBuilder *self, EmberStr module)
{
  const EmberFunctionSpec spec = { .name = ember_str ("[other]"),
                                   .module_path = ember_native_normalize_module (module),
                                   .language = EMBER_LANGUAGE_NONE };

  return ember_symbols_add_function_frame (
      self->import->symbols, ember_symbols_add_function (self->import->symbols, &spec), EMBER_FRAME_KIND_OTHER);
}

EmberFrameId
ember_flat_builder_get_address_frame (
    EmberFlatBuilder *self, EmberFrameId symbol, guint64 start, guint64 offset, const char *file, guint32 line)
{
  EmberFrame frame = *ember_symbols_get_frame (self->import->symbols, symbol);

  frame.symbol_start = 0;
  frame.offset = offset;
  frame.file = file;
  frame.line = line;
  if (offset == EMBER_NO_OFFSET)
    return ember_symbols_add_frame (self->import->symbols, &frame);
  frame.symbol_start = (guint32) start;
  return ember_symbols_append_frame (self->import->symbols, &frame);
}

EmberThreadId
ember_flat_builder_get_unknown_thread (EmberFlatBuilder *self)
{
  return ember_thread_table_add (self->thread_table, &EMBER_THREAD_INFO_UNKNOWN);
}

static EmberStackId
get_stack (EmberFlatBuilder *self, EmberFrameId frame)
{
  EmberStackId *stack;

  if (frame >= self->stacks->len)
    g_array_set_size (self->stacks, frame + 4096);

  stack = &g_array_index (self->stacks, EmberStackId, frame);
  if (*stack == 0)
    *stack = ember_writer_add_call (self->writer, EMBER_NONE, frame);
  return *stack;
}

void
ember_flat_builder_add_sample (EmberFlatBuilder *self,
                               EmberMetric *metric,
                               const EmberFlatSample *flat_sample,
                               guint64 period)
{
  EmberSample sample = { .time = EMBER_NO_TIME,
                         .cost.count = flat_sample->ticks,
                         .thread = flat_sample->thread,
                         .detail = flat_sample->detail };

  if (flat_sample->ticks == 0)
    return;

  sample.cost.weight = ember_multiply_saturating (flat_sample->ticks, period);
  sample.stack = get_stack (self, flat_sample->frame);
  ember_writer_add_sample (self->writer, metric, &sample);
}

void
ember_flat_builder_set_decimals (EmberFlatBuilder *self, guint decimals)
{
  ember_writer_set_decimals (self->writer, decimals);
}
