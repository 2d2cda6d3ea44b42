/* Presents the spans of a call trace as events of the type "call". */
#pragma once

#include "model/store/profile.h"

EmberEventReader *ember_span_event_reader_new (void);
