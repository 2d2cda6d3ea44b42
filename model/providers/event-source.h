/* The importer's side of event-reader.h. */
#pragma once

#include "model/providers/event-table.h"

/* The event and object types of a profile. */
typedef struct EmberEventCatalog EmberEventCatalog;
/* A table under construction. Any thread may use it. */
typedef struct EmberEventSink EmberEventSink;
/* Consecutive rows of a sink, which one thread adds. */
typedef struct EmberEventBatch EmberEventBatch;

/* `user_data` is that of ember_event_reader_new(). The functions report errors through ember_cancellable_abort(), and
 * their `cancellable` is never nullptr. */
typedef struct
{
  /* Adds the types, with their fields and counts. It is not called again after it has succeeded. */
  void (*list_types) (gpointer user_data, EmberProfile *profile, EmberEventCatalog *catalog, GCancellable *cancellable);
  /* Adds the events of `type` to `sink`, in any order. Calls may overlap. */
  void (*read_events) (gpointer user_data,
                       EmberProfile *profile,
                       const EmberEventType *type,
                       EmberEventSink *sink,
                       GCancellable *cancellable);
  /* Returns a new array of EmberFrameId, root first. Calls do not overlap. If this is nullptr, a stack key is an
   * EmberStackId of the profile. */
  GArray *(*read_stack) (gpointer user_data, EmberProfile *profile, guint64 stack_key, GCancellable *cancellable);
  GDestroyNotify destroy; /* nullable */
} EmberEventSource;

#define EMBER_TYPE_EVENT_READER (ember_event_reader_get_type ())
G_DECLARE_FINAL_TYPE (EmberEventReader, ember_event_reader, EMBER, EVENT_READER, GObject)

/* Returns a value for EmberProfile.events. `source` is static. `user_data` must not hold a reference to the profile. */
EmberEventReader *ember_event_reader_new (const EmberEventSource *source, gpointer user_data);

/* Returns the type with `spec->name`. If it is new, it gets the label, description and categories of `spec`, which may
 * be nullptr and are copied. The caller sets the other members. A type with a `count` of 0 is not listed. */
EmberEventType *ember_event_catalog_add_type (EmberEventCatalog *self, const EmberEventType *spec);

/* Adds a copy of `field`, unless `type` has a field with its name. Its strings but the name may be nullptr. Returns the
 * index of the field; or -1 if the existing one has another kind or object type, or `type` has too many fields. */
int ember_event_catalog_add_field (EmberEventCatalog *self, EmberEventType *type, const EmberEventField *field);

/* Returns whether the field at `index` is requested. The values of the other fields are ignored. */
bool ember_event_sink_has_field (const EmberEventSink *self, guint index);
/* Sets EmberEventTable.warning. The one with the lowest `order` is kept. */
G_GNUC_PRINTF (3, 4) void ember_event_sink_warn (EmberEventSink *self, guint64 order, const char *format, ...);
/* Returns a new batch, which the sink owns. Events with equal times are sorted by `order`, such as a file offset. */
EmberEventBatch *ember_event_sink_add_batch (EmberEventSink *self, guint64 order);

/* Returns the values of the next row, by field index. All are missing initially and after each added row. */
EmberFieldValue *ember_event_batch_get_values (EmberEventBatch *self);
/* Appends the row. Returns false if the read is cancelled or memory is short. */
bool ember_event_batch_add_row (EmberEventBatch *self, EmberThreadId thread, guint64 stack_key);
/* Returns the value for EmberFieldValue.text of any `bytes`. */
const char *ember_event_batch_add_text (EmberEventBatch *self, EmberStr bytes);
/* Returns a new object of the table, whose values are all missing. */
EmberEventObject *ember_event_batch_add_object (EmberEventBatch *self, const EmberEventType *type);
