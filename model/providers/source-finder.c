#include "model/providers/source-finder.h"

#include "model/source/declarations.h"

G_DEFINE_INTERFACE (EmberSourceFinder, ember_source_finder, G_TYPE_OBJECT)

static void
ember_source_finder_default_init (EmberSourceFinderInterface *iface)
{
}

EmberSource *
ember_source_finder_find (EmberSourceFinder *self, const EmberProfile *profile, EmberFrameId frame)
{
  g_return_val_if_fail (EMBER_IS_SOURCE_FINDER (self), nullptr);

  const EmberFunction *function = ember_symbols_get_frame_function (profile->symbols, frame);
  const char *recorded_file = ember_symbols_get_frame (profile->symbols, frame)->file;
  g_autofree char *file =
      *recorded_file != '\0' ? g_strdup (recorded_file) : ember_str_dup (ember_function_get_script (function, nullptr));

  if (function->language == EMBER_LANGUAGE_NONE)
    return nullptr;
  return EMBER_SOURCE_FINDER_GET_IFACE (self)->find (self, profile, function, file);
}

bool
ember_source_finder_is_in_project (EmberSourceFinder *self, const EmberFunction *function, const char *file)
{
  g_return_val_if_fail (EMBER_IS_SOURCE_FINDER (self), false);

  return EMBER_SOURCE_FINDER_GET_IFACE (self)->is_in_project (self, function, file);
}
