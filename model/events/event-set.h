/* Some of the rows of an EmberEventTable, in its order. A set is immutable. After `cancellable` is cancelled, the
 * result of a function is incomplete. */
#pragma once

#include "model/providers/event-table.h"
#include "model/query/query.h"

typedef struct
{
  EmberEventTable *table;
  GArray *rows;      /* guint32 */
  char *description; /* the name of the type, and how the rows were chosen */
} EmberEventSet;

/* Returns the events that meet all `conditions`, a nullptr-terminated array as for ember_condition_new(), and that
 * overlap the thread, time and interval filters of `query`. Both may be nullptr. */
[[nodiscard]] EmberEventSet *ember_event_set_new (EmberEventTable *table,
                                                  const char *const *conditions,
                                                  const EmberQuery *query,
                                                  GCancellable *cancellable,
                                                  GError **error);
EmberEventSet *ember_event_set_ref (EmberEventSet *self);
void ember_event_set_unref (EmberEventSet *self);

/* Returns a set without rows, which the caller appends. `qualifier` is added to the description of `parent`. */
EmberEventSet *ember_event_set_new_subset (const EmberEventSet *parent, const char *qualifier);
EmberEventSet *ember_event_set_new_for_row (const EmberEventSet *parent, guint32 row);

/* Returns the longest `percent` of the events, rounded up. Sets `rest`, unless it is nullptr, to the others. */
EmberEventSet *ember_event_set_new_slowest (const EmberEventSet *parent,
                                            double percent,
                                            EmberEventSet **rest,
                                            GCancellable *cancellable);

static inline guint32
ember_event_set_get_row (const EmberEventSet *self, guint index)
{
  return g_array_index (self->rows, guint32, index);
}

/* Returns "storefront.Request, status=500: 12 of 2,340 events". */
char *ember_event_set_dup_caption (const EmberEventSet *self);

/* Returns whether the events of `type` concern the whole process, although a thread records them. */
bool ember_event_type_is_process_wide (const EmberEventType *type);

/* Returns the interval of an event, which includes its end. The table must have times. */
EmberInterval ember_event_table_get_interval (const EmberEventTable *table, guint32 row, bool is_process_wide);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (EmberEventSet, ember_event_set_unref)
