/* Reads the event types, events and event stacks of a recording on demand. */
#pragma once

#include "importers/formats/jfr/chunk-index.h"
#include "model/store/profile.h"

EmberEventReader *ember_jfr_event_reader_new (EmberJfrChunkIndex *chunk_index);
