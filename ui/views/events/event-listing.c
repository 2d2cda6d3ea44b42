#include "ui/views/events/event-listing.h"

#include "model/events/condition.h"
#include "model/events/field-values.h"
#include "model/events/requests.h"
#include "model/providers/event-reader.h"

EmberSortOrder
ember_event_type_get_default_order (const EmberEventType *type)
{
  return (EmberSortOrder){ .column_id = ember_event_type_is_request (type) ? EMBER_FIELD_NAME_DURATION : nullptr };
}

EmberBrowserOptions
ember_browser_options_copy (const EmberBrowserOptions *self)
{
  return (EmberBrowserOptions){ g_strdup (self->filter), g_strdup (self->group_path), g_strdup (self->value_path),
                                self->range, self->sort_order };
}

void
ember_browser_options_clear (EmberBrowserOptions *self)
{
  g_clear_pointer (&self->filter, g_free);
  g_clear_pointer (&self->group_path, g_free);
  g_clear_pointer (&self->value_path, g_free);
}

static void
find_columns (EmberEventListing *self)
{
  const char *value_path =
      self->options.value_path != nullptr ? self->options.value_path : ember_event_type_get_default_value (self->type);

  if (self->options.group_path != nullptr)
    self->key = ember_event_table_find_column (self->table, self->options.group_path);
  if (value_path != nullptr)
    self->value = ember_event_table_find_column (self->table, value_path);
  if (self->value.field != nullptr && !ember_field_is_quantity (self->value.field))
    self->value = (EmberEventColumn){};
}

void
ember_event_listing_compute (EmberSlice *slice, gpointer listing, GCancellable *cancellable)
{
  EmberEventListing *self = listing;
  const EmberBrowserOptions *options = &self->options;
  g_auto (GStrv) conditions = ember_conditions_split (options->filter != nullptr ? options->filter : "");

  if (self->table == nullptr)
    self->table = ember_profile_read_events (slice->profile, self->type->name, nullptr, cancellable, &self->error);
  if (self->table == nullptr)
    return;

  g_autoptr (EmberEventSet) events =
      ember_event_set_new (self->table, (const char *const *) conditions, self->selection, cancellable, &self->error);

  if (events == nullptr)
    return;
  find_columns (self);
  self->histogram = ember_event_set_compute_histogram (events, &self->value);
  if (ember_browser_options_has_range (options) && self->value.field != nullptr)
    self->events = ember_event_set_new_for_range (events, &self->value, options->range);
  else
    self->events = ember_event_set_ref (events);

  if (self->key.field != nullptr)
    self->model = ember_event_groups_table_new (self->events, &self->key, &self->value, cancellable);
  else
    self->model = ember_events_table_new (self->events, nullptr);
  if (options->sort_order.column_id != nullptr)
    ember_table_model_sort (self->model, ember_table_model_find_column (self->model, options->sort_order.column_id),
                            options->sort_order.is_reversed, cancellable);
}

void
ember_event_listing_clear (gpointer listing)
{
  EmberEventListing *self = listing;

  ember_browser_options_clear (&self->options);
  g_clear_pointer (&self->selection, ember_query_unref);
  g_clear_pointer (&self->table, ember_event_table_unref);
  g_clear_pointer (&self->events, ember_event_set_unref);
  g_clear_pointer (&self->model, ember_table_model_unref);
  g_clear_error (&self->error);
  *self = (EmberEventListing){};
}
