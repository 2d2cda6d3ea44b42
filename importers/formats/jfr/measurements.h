/* Reduces the JVM's periodic and internal events to the measurements that rules read. */
#pragma once

#include "importers/formats/jfr/chunk.h"

typedef struct EmberJfrMeasurements EmberJfrMeasurements;

EmberJfrMeasurements *ember_jfr_measurements_new (EmberJfrChunk *chunk);
/* Adds the pending points to the chunk's builder. */
void ember_jfr_measurements_free (EmberJfrMeasurements *self);

/* Returns a mask, by type index, of the events to pass to ember_jfr_measurements_add_event(). `self` owns it. */
const guint8 *ember_jfr_measurements_get_type_mask (const EmberJfrMeasurements *self);
void ember_jfr_measurements_add_event (EmberJfrMeasurements *self, EmberJfrRow event);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (EmberJfrMeasurements, ember_jfr_measurements_free)
