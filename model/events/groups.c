#include "model/events/groups.h"

#include "model/base/sort.h"
#include "model/events/field-values.h"

/* The size of the working arrays, for each event. */
static constexpr gsize BYTES_PER_EVENT = 32;

static const guint percentiles[EMBER_N_RANKS] = { 0, 50, 90, 99, 100 };

typedef struct
{
  guint32 n_visited;
  guint next_rank;
  /* An integer sum, in two halves, each of which has room for 2^32 additions. */
  gint64 high_sum;
  guint64 low_sum;
  double real_sum;
} Accumulator;

/* Objects with the same display name are one group. */
static guint64
get_group_identity (const EmberEventField *field, EmberFieldValue key)
{
  if (ember_field_is_textual (field))
    return (guintptr) ember_field_get_text (field, key);
  return (guint64) (ember_field_has_value (field, key) ? key : ember_field_get_missing_value (field->kind)).integer;
}

/* Returns a new array with the index of each event's group. */
static guint32 *
assign_groups (const EmberEventSet *self, const EmberEventColumn *key, GArray *groups, GCancellable *cancellable)
{
  guint32 *group_indices = ember_new_large (guint32, self->rows->len);
  g_auto (EmberMap) index_of_key = {};

  if (key->field == nullptr)
    {
      g_array_append_vals (groups, &(EmberEventGroup){ .count = self->rows->len }, 1);
      return group_indices;
    }
  for (guint i = 0; i < self->rows->len; i++)
    {
      const EmberFieldValue value = ember_event_column_get_value (key, ember_event_set_get_row (self, i));

      group_indices[i] = ember_map_add (&index_of_key, get_group_identity (key->field, value), groups->len);
      if (group_indices[i] == groups->len && !ember_memory_poll_append (groups, cancellable))
        break;
      if (group_indices[i] == groups->len)
        g_array_append_vals (groups, &(EmberEventGroup){ .key = value }, 1);
      g_array_index (groups, EmberEventGroup, group_indices[i]).count++;
    }
  return group_indices;
}

static EmberFieldValue
decode_sort_key (const EmberEventField *field, guint64 key)
{
  if (field->is_unsigned)
    return (EmberFieldValue){ .integer = (gint64) key };
  if (field->kind == EMBER_FIELD_REAL && (gint64) key >= 0)
    return (EmberFieldValue){ .integer = (gint64) ~key };
  return (EmberFieldValue){ .integer = (gint64) ember_make_sort_key ((gint64) key) };
}

/* The values of a group arrive in ascending order. */
static void
accumulate_value (Accumulator *self, EmberEventGroup *group, const EmberEventField *field, EmberFieldValue value)
{
  self->n_visited++;
  while (self->next_rank < EMBER_N_RANKS &&
         (guint64) self->n_visited * 100 >= (guint64) percentiles[self->next_rank] * group->n_values)
    group->ranks[self->next_rank++] = value;
  if (field->kind == EMBER_FIELD_REAL)
    self->real_sum += value.real;
  else
    {
      self->high_sum += field->is_unsigned ? (gint64) ((guint64) value.integer >> 32) : value.integer >> 32;
      self->low_sum += (guint32) value.integer;
    }
}

static void
finish_group (const Accumulator *self, EmberEventGroup *group, const EmberEventField *field)
{
  const gint64 high_sum = self->high_sum + (gint64) (self->low_sum >> 32);
  const double sum = self->real_sum + (double) high_sum * 0x1p32 + (guint32) self->low_sum;

  group->mean = sum / MAX (group->n_values, 1);
  if (field->kind == EMBER_FIELD_REAL)
    group->sum.real = sum;
  else if (field->is_unsigned)
    group->sum.integer =
        (gint64) (high_sum <= G_MAXUINT32 ? (guint64) high_sum << 32 | (guint32) self->low_sum : G_MAXUINT64);
  else if (high_sum > G_MININT32 && high_sum <= G_MAXINT32)
    group->sum.integer = high_sum * ((gint64) 1 << 32) + (guint32) self->low_sum;
  else
    group->sum.integer = high_sum > 0 ? G_MAXINT64 : -G_MAXINT64;
}

GArray *
ember_event_set_group (const EmberEventSet *self,
                       const EmberEventColumn *key,
                       const EmberEventColumn *value,
                       GCancellable *cancellable)
{
  GArray *groups = g_array_new (false, false, sizeof (EmberEventGroup));

  if (!ember_memory_poll (self->rows->len * BYTES_PER_EVENT, cancellable))
    return groups;

  g_autofree guint32 *group_indices = assign_groups (self, key, groups, cancellable);

  if (value->field == nullptr || !ember_memory_poll (groups->len * sizeof (Accumulator), cancellable))
    return groups;

  g_autofree guint64 *keys = ember_new_large (guint64, self->rows->len);
  g_autofree Accumulator *accumulators = ember_new_large (Accumulator, groups->len);
  guint n_values = 0;

  for (guint i = 0; i < self->rows->len; i++)
    {
      const EmberFieldValue amount = ember_event_column_get_value (value, ember_event_set_get_row (self, i));

      if (ember_field_is_missing (value->field->kind, amount))
        continue;
      g_array_index (groups, EmberEventGroup, group_indices[i]).n_values++;
      group_indices[n_values] = group_indices[i];
      keys[n_values++] = ember_field_get_sort_key (value->field, amount);
    }
  ember_sort_by_key (keys, group_indices, n_values);
  for (guint i = 0; i < n_values; i++)
    accumulate_value (&accumulators[group_indices[i]], &g_array_index (groups, EmberEventGroup, group_indices[i]),
                      value->field, decode_sort_key (value->field, keys[i]));
  for (guint i = 0; i < groups->len; i++)
    finish_group (&accumulators[i], &g_array_index (groups, EmberEventGroup, i), value->field);
  return groups;
}

EmberEventSet *
ember_event_set_new_for_group (const EmberEventSet *parent, const EmberEventColumn *key, const EmberEventGroup *group)
{
  g_autoptr (GString) qualifier = g_string_new (key->field->name);
  const guint64 identity = get_group_identity (key->field, group->key);

  ember_field_append_label (key->field, group->key, parent->table->profile, g_string_append_c (qualifier, '='));

  EmberEventSet *self = ember_event_set_new_subset (parent, qualifier->str);

  for (guint i = 0; i < parent->rows->len; i++)
    if (get_group_identity (key->field, ember_event_column_get_value (key, ember_event_set_get_row (parent, i))) ==
        identity)
      g_array_append_val (self->rows, g_array_index (parent->rows, guint32, i));
  return self;
}

const char *
ember_event_type_get_default_value (const EmberEventType *type)
{
  const EmberEventField *duration = ember_event_type_find_field (type, EMBER_FIELD_NAME_DURATION);

  if (duration != nullptr && ember_field_is_quantity (duration))
    return duration->name;
  for (guint i = 0; i < type->fields->len; i++)
    {
      const EmberEventField *field = ember_event_type_get_field (type, i);

      if (ember_field_is_quantity (field) && (field->unit == EMBER_UNIT_NANOSECONDS || field->unit == EMBER_UNIT_BYTES))
        return field->name;
    }
  return nullptr;
}
