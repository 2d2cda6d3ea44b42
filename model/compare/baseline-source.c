#include "model/compare/baseline-source.h"

#define BASELINE_KEY "ember-baseline-finder"

void
ember_source_finder_set_baseline (EmberSourceFinder *self, EmberSourceFinder *baseline_finder)
{
  if (baseline_finder != nullptr)
    g_object_set_data_full (G_OBJECT (self), BASELINE_KEY, g_object_ref (baseline_finder), g_object_unref);
  else
    g_object_set_data (G_OBJECT (self), BASELINE_KEY, nullptr);
}

static gpointer
ref_finder (gpointer finder, gpointer user_data)
{
  return finder != nullptr ? g_object_ref (finder) : nullptr;
}

EmberSource *
ember_source_finder_find_baseline (EmberSourceFinder *self, const EmberProfile *profile, EmberFrameId frame)
{
  g_autoptr (EmberSourceFinder) finder = g_object_dup_data (G_OBJECT (self), BASELINE_KEY, ref_finder, nullptr);

  return finder != nullptr ? ember_source_finder_find (finder, profile, frame) : nullptr;
}
