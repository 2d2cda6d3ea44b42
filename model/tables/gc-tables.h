/* The tables and charts of the garbage collections in a range of time. Times are in nanoseconds, and sizes in bytes. */
#pragma once

#include "model/analysis/gc-report.h"
#include "model/tables/counter-summary.h"
#include "model/tables/table-model.h"

/* id, name, value, unit. A statistic that the capture cannot give has no row. */
EmberTableModel *ember_gc_summary_table_new (EmberGcRange range);
/* collector, cause, collections, pauses, total, p50, p99, max. */
EmberTableModel *ember_gc_causes_table_new (EmberGcRange range);
/* name, kind, depth, count, total, p50, p99, max. */
EmberTableModel *ember_gc_phases_table_new (EmberGcRange range);
/* id, time, collector, cause, duration, pause, longest_pause, heap_before, heap_after, heap_committed, metaspace,
 * live_set. A row is an EmberGcCollection; see ember_struct_table_get_row(). */
EmberTableModel *ember_gc_collections_table_new (EmberGcRange range);
/* time, duration, allocation_rate, pause, longest_pause: the intervals of the charts. */
EmberTableModel *ember_gc_intervals_table_new (EmberGcRange range);

/* Returns a statistic for each chart. Its second side, if it has one, is a reference line. */
EmberCounterSummary *ember_gc_charts_new (EmberGcRange range);
