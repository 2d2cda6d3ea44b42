/* Code that is shared by the importers of opreport's XML and text. */
#pragma once

#include "importers/common/flat-builder.h"

static constexpr guint EMBER_OPROFILE_MAX_CLASSES = 4096;

/* A column of counts: one event, on all CPUs or on one. */
typedef struct
{
  EmberMetric *metric;
  guint64 period;
  EmberDetailId detail;
} EmberOprofileClass;

/* Appends the EmberOprofileClass of the event `name` on all CPUs to `events`. `name` is empty for the timer. */
void ember_oprofile_add_event (EmberFlatBuilder *flat_builder, GArray *events, EmberStr name, guint64 period);
EmberDetailId ember_oprofile_add_cpu (EmberFlatBuilder *flat_builder, EmberStr number);
/* Either name may be empty. */
EmberFrameId ember_oprofile_get_symbol_frame (EmberFlatBuilder *flat_builder, EmberStr image, EmberStr symbol);
EmberFrameId ember_oprofile_get_other_frame (EmberFlatBuilder *flat_builder, EmberStr image);
void ember_oprofile_add_sample (EmberFlatBuilder *flat_builder,
                                const EmberOprofileClass *column,
                                EmberFrameId frame,
                                EmberThreadId thread,
                                guint64 count);
void ember_oprofile_add_call_graph_notice (EmberFlatBuilder *flat_builder);
