#include "importers/symbolize/frame-factory.h"

#include "importers/common/names/native.h"

void
ember_frame_factory_clear (EmberFrameFactory *self)
{
  ember_map_clear (&self->functions);
  ember_map_clear (&self->files);
  g_clear_pointer (&self->interned_files, g_ptr_array_unref);
}

EmberFunctionId
ember_frame_factory_add_function (EmberFrameFactory *self, const char *symbol_name)
{
  const EmberFunctionId function = ember_map_lookup (&self->functions, (guintptr) symbol_name);

  if (function != EMBER_NONE)
    return function;
  return ember_map_add (
      &self->functions, (guintptr) symbol_name,
      ember_native_add_function (self->symbols, ember_str (symbol_name), ember_str (self->module_path)));
}

static const char *
intern_file (EmberFrameFactory *self, const char *file)
{
  if (self->interned_files == nullptr)
    self->interned_files = g_ptr_array_new ();

  const guint32 index = ember_map_add (&self->files, (guintptr) file, self->interned_files->len);

  if (index == self->interned_files->len)
    g_ptr_array_add (self->interned_files, (gpointer) ember_symbols_add_string (self->symbols, ember_str (file)));
  return g_ptr_array_index (self->interned_files, index);
}

void
ember_frame_factory_add_frames (EmberFrameFactory *self, const EmberFrame *host, const GArray *lines, GArray *frames)
{
  const guint line_count = lines != nullptr ? lines->len : 0;

  if (line_count == 0)
    g_array_append_vals (frames, &(EmberFrameId){ ember_symbols_add_frame (self->symbols, host) }, 1);
  for (guint i = 0; i < line_count; i++)
    {
      const EmberDebugLine *line = &g_array_index (lines, EmberDebugLine, i);
      EmberFrame frame = *host;

      frame.file = intern_file (self, line->file);
      frame.line = line->line;
      frame.level = line_count > 1 ? (guint8) MIN (line_count - i, G_MAXUINT8) : 0;
      if (line->inlined != nullptr)
        {
          frame.function = ember_frame_factory_add_function (self, line->inlined);
          frame.host = host->function;
          frame.kind = EMBER_FRAME_KIND_INLINED;
        }
      g_array_append_vals (frames, &(EmberFrameId){ ember_symbols_add_frame (self->symbols, &frame) }, 1);
    }
}
