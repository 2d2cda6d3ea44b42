/* The table of the individual samples of the session's slice. */
#pragma once

#include "ui/views/view.h"

#define EMBER_TYPE_SAMPLE_LIST (ember_sample_list_get_type ())
G_DECLARE_FINAL_TYPE (EmberSampleList, ember_sample_list, EMBER, SAMPLE_LIST, AdwBin)

/* `view` is the ancestor that shows failures. */
EmberSampleList *ember_sample_list_new (EmberView *view);
void ember_sample_list_update (EmberSampleList *self, EmberSessionChange changes);
