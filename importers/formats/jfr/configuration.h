/* Converts the events that describe the JVM, its machine and the recording's settings to metadata. */
#pragma once

#include "importers/formats/jfr/prescan.h"

/* Each reads one event of the prescan. */
void ember_jfr_read_arguments (EmberJfrPrescan *self, EmberJfrChunk *chunk, EmberJfrRow event);
void ember_jfr_read_collector (EmberJfrPrescan *self, EmberJfrChunk *chunk, EmberJfrRow event);
void ember_jfr_read_heap_limits (EmberJfrPrescan *self, EmberJfrChunk *chunk, EmberJfrRow event);
void ember_jfr_read_container_limits (EmberJfrPrescan *self, EmberJfrChunk *chunk, EmberJfrRow event);
void ember_jfr_read_processors (EmberJfrPrescan *self, EmberJfrChunk *chunk, EmberJfrRow event);
void ember_jfr_read_physical_memory (EmberJfrPrescan *self, EmberJfrChunk *chunk, EmberJfrRow event);
void ember_jfr_read_recording_limits (EmberJfrPrescan *self, EmberJfrChunk *chunk, EmberJfrRow event);

/* Stores one jdk.ActiveSetting. The chunk owns `value`. */
void ember_jfr_setting_values_set (EmberJfrSettingValues *self, const char *name, const char *value);
/* Adds metadata for the settings of the event types that the analyses depend on. Call it after the last event. */
void ember_jfr_describe_settings (EmberJfrPrescan *self, EmberJfrChunk *chunk);
