/* Presents the samples of each sample type as events, with a field for each label. */
#pragma once

#include "model/store/profile.h"

EmberEventReader *ember_pprof_event_reader_new (void);
