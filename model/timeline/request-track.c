#include "model/timeline/request-track.h"

#include "model/events/requests.h"
#include "model/providers/event-reader.h"

/* Returns the name of the first text field that the application declared, or nullptr. */
static const char *
find_name_field (const EmberEventType *type)
{
  for (guint i = 0; i < type->fields->len; i++)
    {
      const EmberEventField *field = ember_event_type_get_field (type, i);

      if (field->kind == EMBER_FIELD_TEXT && !g_str_equal (field->name, "stackTrace") &&
          !g_str_equal (field->name, "eventThread"))
        return field->name;
    }
  return nullptr;
}

static void
index_requests (EmberRequestTrack *self, const EmberTrackMap *map, GCancellable *cancellable)
{
  g_autoptr (GArray) values = g_array_new (false, false, sizeof (EmberTimedValue));

  for (guint32 row = 0; row < self->table->n_rows && ember_memory_poll_append (values, cancellable); row++)
    {
      const gint64 time = ember_event_table_get_time (self->table, row);
      const gint64 duration = ember_event_table_get_duration (self->table, row);

      if (time == EMBER_NO_TIME || duration == 0)
        continue;

      const EmberTimedValue value =
          ember_make_timed_value (map->profile, time, duration, (double) duration, self->table->threads[row]);

      g_array_append_val (values, value);
      g_array_append_val (self->rows, row);
    }
  self->latencies = ember_peak_index_new (values, cancellable);
  self->durations = ember_curve_set_new (map, values, cancellable);
}

EmberRequestTrack *
ember_request_track_new (const EmberTrackMap *map, GCancellable *cancellable, GError **error)
{
  const GPtrArray *types = ember_profile_list_event_types (map->profile, cancellable, error);

  if (types == nullptr)
    return nullptr;

  const EmberEventType *type = ember_event_types_find_requests (types);
  g_autoptr (EmberRequestTrack) self = g_new0 (EmberRequestTrack, 1);

  if (type == nullptr)
    return g_steal_pointer (&self);

  const char *name_field = find_name_field (type);

  self->table =
      ember_profile_read_events (map->profile, type->name, (const char *[]){ name_field, nullptr }, cancellable, error);
  if (self->table == nullptr)
    return nullptr;
  self->label = *type->label != '\0' ? type->label : type->name;
  self->rows = g_array_new (false, false, sizeof (guint32));
  if (name_field != nullptr)
    self->name_column = ember_event_table_find_column (self->table, name_field);
  index_requests (self, map, cancellable);
  return g_steal_pointer (&self);
}

void
ember_request_track_free (EmberRequestTrack *self)
{
  g_clear_pointer (&self->latencies, ember_peak_index_free);
  g_clear_pointer (&self->durations, ember_curve_set_unref);
  g_clear_pointer (&self->table, ember_event_table_unref);
  g_clear_pointer (&self->rows, g_array_unref);
  g_free (self);
}

const char *
ember_request_track_get_name (const EmberRequestTrack *self, guint32 index)
{
  return ember_event_column_get_text (&self->name_column, g_array_index (self->rows, guint32, index));
}
