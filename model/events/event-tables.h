/* The table models of events. None has a slice. Each constructor lists the ids of its columns, those that are exported
 * by default first. */
#pragma once

#include "model/events/groups.h"
#include "model/events/time-spent.h"
#include "model/tables/table-model.h"

/* A category or an event type. The children of a node are consecutive, and node 0 is the root. */
typedef struct
{
  const EmberEventType *type; /* nullptr for a category */
  const char *label;
  guint64 count;
  guint32 parent;
  guint32 depth;
  guint32 first_child;
  guint32 n_children;
} EmberEventTypeNode;

/* name, label, category, count, description. A row id is a node, and the rows are those of the `types`, in their order.
 * The tree lists the application's categories first. */
EmberTableModel *ember_event_types_table_new (EmberProfile *profile, const GPtrArray *types);
const GArray *ember_event_types_table_get_nodes (EmberTableModel *model);

/* name, label, kind, unit, description: the fields of `type`. The profile of `type` must outlive the model. */
EmberTableModel *ember_event_fields_table_new (const EmberEventType *type);

/* One column for each decoded field; "stack", and those of `extra_paths` that name the member of an object. That array
 * may be nullptr. A row id is a row of the set's table. */
EmberTableModel *ember_events_table_new (EmberEventSet *events, const char *const *extra_paths);

/* key, count, sum, mean, min, p50, p90, p99, max; by sum, or without a `value->field` by count. The arguments are as
 * for ember_event_set_group(). */
EmberTableModel *ember_event_groups_table_new (EmberEventSet *events,
                                               const EmberEventColumn *key,
                                               const EmberEventColumn *value,
                                               GCancellable *cancellable);
const EmberEventGroup *ember_event_groups_table_get_group (EmberTableModel *model, guint32 row_id);

/* activity, time, share, mean, slowest_mean, other_mean; label. The last two means are those of the slowest
 * EMBER_SLOWEST_PERCENT of `events` and of the others. A row id is an EmberActivity. */
EmberTableModel *ember_time_spent_table_new (const EmberActivityIndex *index,
                                             const EmberEventSet *events,
                                             GCancellable *cancellable);
const EmberTimeSpent *ember_time_spent_table_get_totals (EmberTableModel *model);

/* field, value: the fields of one event and of the objects that it refers to, then the `frames` of its stack,
 * innermost first. */
EmberTableModel *ember_event_details_table_new (EmberEventTable *table, guint32 row, const GArray *frames);
/* Returns EMBER_NONE for the row of a field. */
EmberFrameId ember_event_details_table_get_frame (EmberTableModel *model, guint32 row_id);
/* Returns a condition that the event meets in the row's field, or nullptr for a frame. */
char *ember_event_details_table_dup_condition (EmberTableModel *model, guint32 row_id);
