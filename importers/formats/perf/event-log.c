#include "importers/formats/perf/event-log.h"

#include <glib/gi18n.h>

#include "importers/formats/perf/payload.h"
#include "model/providers/event-source.h"

typedef struct
{
  GArray *parts;
  EmberArena memory;
} EventLog;

/* The indices of the fields that every type has. */
enum
{
  FIELD_TIME,
  FIELD_THREAD,
  N_COMMON_FIELDS,
};

#define FIELD_NAME_CPU "eventCpu"
#define FIELD_NAME_TEXT "trace"

static void
clear_part (gpointer part)
{
  g_clear_pointer (&((EmberPerfLogPart *) part)->tracepoint, ember_perf_tracepoint_unref);
}

GArray *
ember_perf_log_parts_new (void)
{
  GArray *parts = g_array_new (false, false, sizeof (EmberPerfLogPart));

  g_array_set_clear_func (parts, clear_part);
  return parts;
}

static int
compare_entries (gconstpointer a, gconstpointer b)
{
  return EMBER_COMPARE ((*(const EmberPerfLogEntry *const *) a)->position,
                        (*(const EmberPerfLogEntry *const *) b)->position);
}

/* Returns a new array of the entries of the event `name`, in file order, and sets `part` to one of its parts. */
static GPtrArray *
collect_entries (const EventLog *self, const char *name, const EmberPerfLogPart **part)
{
  GPtrArray *entries = g_ptr_array_new ();

  for (guint i = 0; i < self->parts->len; i++)
    {
      const EmberPerfLogPart *candidate = &g_array_index (self->parts, EmberPerfLogPart, i);

      if (!g_str_equal (candidate->name, name))
        continue;
      *part = candidate;
      for (EmberPerfLogEntry *entry = candidate->entries; entry != nullptr; entry = entry->next)
        g_ptr_array_add (entries, entry);
    }
  g_ptr_array_sort (entries, compare_entries);
  return entries;
}

static void
add_field (EmberEventCatalog *catalog, EmberEventType *type, const char *name, const char *label, EmberFieldKind kind)
{
  static const char *const byte_names[] = { "bytes", "bytes_req", "bytes_alloc", nullptr };
  static const char *const time_names[] = { EMBER_FIELD_NAME_DURATION, "delay", "runtime", nullptr };
  EmberEventField field = { .name = name, .label = label, .kind = kind, .unit = EMBER_UNIT_EVENTS };

  if (g_strv_contains (byte_names, name))
    field.unit = EMBER_UNIT_BYTES;
  else if (g_strv_contains (time_names, name) && (label != nullptr || g_str_has_prefix (type->name, "sched:")))
    field.unit = EMBER_UNIT_NANOSECONDS;
  ember_event_catalog_add_field (catalog, type, &field);
}

/* A tracepoint's own `duration` has any unit, so it must not be taken for the event's. */
static const char *
get_field_name (const char *name)
{
  return g_str_equal (name, EMBER_FIELD_NAME_DURATION) ? "duration_value" : name;
}

/* These two are shown as perf prints them. */
static bool
is_state_field (const EmberPerfLogPart *part, const EmberPerfField *field)
{
  return part->kind == EMBER_PERF_SWITCH_SAMPLE && g_str_equal (field->name, "prev_state");
}

static bool
is_device_field (const EmberPerfField *field)
{
  return field->type == EMBER_PERF_FIELD_INTEGER && field->size == sizeof (guint32) && g_str_equal (field->name, "dev");
}

static EmberFieldKind
get_field_kind (const EmberPerfLogPart *part, const EmberPerfField *field)
{
  if (field->type == EMBER_PERF_FIELD_POINTER)
    return EMBER_FIELD_ADDRESS;
  if (field->type == EMBER_PERF_FIELD_INTEGER && !is_state_field (part, field) && !is_device_field (field))
    return EMBER_FIELD_INTEGER;
  return EMBER_FIELD_TEXT;
}

static bool
parse_integer (EmberStr text, gint64 *value)
{
  const bool is_negative = ember_str_strip_prefix (&text, "-");
  guint64 magnitude;

  if (!(ember_str_strip_prefix (&text, "0x") ? ember_str_to_hex (text, &magnitude)
                                             : ember_str_to_number (text, &magnitude)))
    return false;
  *value = (gint64) (is_negative ? -magnitude : magnitude);
  return true;
}

/* Text declares no fields. A field is an integer if all its values are. */
static void
add_text_fields (EmberEventCatalog *catalog, EmberEventType *type, EmberPerfRecordKind kind, const GPtrArray *entries)
{
  g_autoptr (GPtrArray) names = g_ptr_array_new_with_free_func (g_free);
  EmberPerfTextField fields[EMBER_PERF_MAX_TEXT_FIELDS];
  bool is_text[EMBER_PERF_MAX_TEXT_FIELDS] = {};
  gint64 value;

  for (guint i = 0; i < entries->len; i++)
    {
      const EmberPerfLogEntry *entry = g_ptr_array_index (entries, i);
      const guint n_fields = ember_perf_split_payload ((EmberStr){ entry->fields, entry->length }, kind, fields);

      for (guint j = 0; j < n_fields; j++)
        {
          guint index = 0;

          while (index < names->len && !ember_str_is (fields[j].name, g_ptr_array_index (names, index)))
            index++;
          if (index == EMBER_PERF_MAX_TEXT_FIELDS)
            continue;
          if (index == names->len)
            g_ptr_array_add (names, ember_str_dup (fields[j].name));
          is_text[index] |= !parse_integer (fields[j].value, &value) || ember_str_has_suffix (fields[j].name, "comm");
        }
    }
  for (guint i = 0; i < names->len; i++)
    add_field (catalog, type, get_field_name (g_ptr_array_index (names, i)), nullptr,
               is_text[i] ? EMBER_FIELD_TEXT : EMBER_FIELD_INTEGER);
  add_field (catalog, type, FIELD_NAME_TEXT, _ ("Text"), EMBER_FIELD_TEXT);
}

static void
describe_type (const EventLog *self, EmberEventCatalog *catalog, EmberEventType *type)
{
  const EmberPerfLogPart *part = nullptr;
  g_autoptr (GPtrArray) entries = collect_entries (self, type->name, &part);
  bool has_durations = false, has_cpus = false;

  type->count = entries->len;
  type->has_threads = true;
  for (guint i = 0; i < entries->len; i++)
    {
      const EmberPerfLogEntry *entry = g_ptr_array_index (entries, i);

      type->has_stacks |= entry->stack != EMBER_STACK_NO_STACK;
      has_durations |= entry->duration >= 0;
      has_cpus |= entry->cpu != EMBER_NO_ID;
    }
  add_field (catalog, type, EMBER_FIELD_NAME_TIME, _ ("Time"), EMBER_FIELD_TIME);
  add_field (catalog, type, "eventThread", _ ("Thread"), EMBER_FIELD_TEXT);
  if (has_durations)
    add_field (catalog, type, EMBER_FIELD_NAME_DURATION, _ ("Latency"), EMBER_FIELD_INTEGER);
  if (part != nullptr && part->tracepoint == nullptr)
    add_text_fields (catalog, type, part->kind, entries);
  for (guint i = 0; part != nullptr && part->tracepoint != nullptr && i < part->tracepoint->fields->len; i++)
    {
      const EmberPerfField *field = &g_array_index (part->tracepoint->fields, EmberPerfField, i);

      if (!g_str_has_prefix (field->name, "common_") && *field->name != '\0')
        add_field (catalog, type, get_field_name (field->name), nullptr, get_field_kind (part, field));
    }
  if (has_cpus)
    add_field (catalog, type, FIELD_NAME_CPU, _ ("CPU"), EMBER_FIELD_INTEGER);
}

static void
list_types (gpointer user_data, EmberProfile *profile, EmberEventCatalog *catalog, GCancellable *cancellable)
{
  const EventLog *self = user_data;

  for (guint i = 0; i < self->parts->len && !g_cancellable_is_cancelled (cancellable); i++)
    {
      const char *name = g_array_index (self->parts, EmberPerfLogPart, i).name;
      g_autofree char *system = g_strndup (name, strcspn (name, ":"));
      EmberEventType *type =
          ember_event_catalog_add_type (catalog, &(EmberEventType){ .name = name, .categories = { system } });

      if (type->fields->len == 0)
        describe_type (self, catalog, type);
    }
}

static const char *
format_raw_field (const EmberPerfLogPart *part, const EmberPerfField *field, EmberPerfBytes raw, EmberEventBatch *batch)
{
  const EmberStr bytes = ember_perf_field_get_bytes (field, raw);

  if (field->type == EMBER_PERF_FIELD_STRING)
    return ember_event_batch_add_text (batch, bytes);

  const guint64 value = ember_perf_field_get_integer (field, raw);
  g_autoptr (GString) text = g_string_new (nullptr);

  if (is_state_field (part, field))
    g_string_append_c (text, ember_perf_get_state_letter (value));
  else if (is_device_field (field))
    g_string_append (text, ember_perf_format_device ((guint32) value).text);
  else
    for (gsize i = 0; i < bytes.length; i++)
      g_string_append_printf (text, "%02x", (guint8) bytes.data[i]);
  return ember_event_batch_add_text (batch, ember_str_from_gstring (text));
}

/* `indices` has the index in `type` of each field of the tracepoint, or -1 if it is not needed. */
static void
decode_raw_fields (const EmberPerfLogPart *part,
                   const EmberPerfLogEntry *entry,
                   const EmberEventType *type,
                   const int *indices,
                   EmberEventBatch *batch)
{
  const EmberPerfBytes raw = { { entry->fields, entry->length }, part->tracepoint->is_swapped, false };
  EmberFieldValue *values = ember_event_batch_get_values (batch);

  for (guint i = 0; entry->length > 0 && i < part->tracepoint->fields->len; i++)
    {
      const EmberPerfField *field = &g_array_index (part->tracepoint->fields, EmberPerfField, i);

      if (indices[i] < N_COMMON_FIELDS)
        continue;
      if (ember_event_type_get_field (type, (guint) indices[i])->kind == EMBER_FIELD_TEXT)
        values[indices[i]].text = format_raw_field (part, field, raw, batch);
      else
        values[indices[i]].integer = (gint64) ember_perf_field_get_integer (field, raw);
    }
}

static void
set_text_field (const EmberEventType *type, const char *name, EmberStr text, EmberEventBatch *batch)
{
  const int index = ember_event_type_find_root (type, name);
  EmberFieldValue *values = ember_event_batch_get_values (batch);

  if (index < N_COMMON_FIELDS)
    return;
  if (ember_event_type_get_field (type, (guint) index)->kind == EMBER_FIELD_TEXT)
    values[index].text = ember_event_batch_add_text (batch, text);
  else
    parse_integer (text, &values[index].integer);
}

static void
decode_text_fields (const EmberPerfLogPart *part,
                    const EmberPerfLogEntry *entry,
                    const EmberEventType *type,
                    EmberEventBatch *batch)
{
  const EmberStr text = { entry->fields, entry->length };
  EmberPerfTextField fields[EMBER_PERF_MAX_TEXT_FIELDS];
  const guint n_fields = ember_perf_split_payload (text, part->kind, fields);

  for (guint i = 0; i < n_fields; i++)
    {
      g_autofree char *name = ember_str_dup (fields[i].name);

      set_text_field (type, get_field_name (name), fields[i].value, batch);
    }
  set_text_field (type, FIELD_NAME_TEXT, text, batch);
}

static int *
map_raw_fields (const EmberPerfTracepoint *tracepoint, const EmberEventType *type, const EmberEventSink *sink)
{
  int *indices = g_new (int, tracepoint->fields->len + 1);

  for (guint i = 0; i < tracepoint->fields->len; i++)
    {
      indices[i] = ember_event_type_find_root (
          type, get_field_name (g_array_index (tracepoint->fields, EmberPerfField, i).name));
      if (indices[i] >= 0 && !ember_event_sink_has_field (sink, (guint) indices[i]))
        indices[i] = -1;
    }
  return indices;
}

static void
read_events (gpointer user_data,
             EmberProfile *profile,
             const EmberEventType *type,
             EmberEventSink *sink,
             GCancellable *cancellable)
{
  const EmberPerfLogPart *part = nullptr;
  g_autoptr (GPtrArray) entries = collect_entries (user_data, type->name, &part);

  g_return_if_fail (part != nullptr);

  g_autofree int *indices = part->tracepoint != nullptr ? map_raw_fields (part->tracepoint, type, sink) : nullptr;
  const int duration_index = ember_event_type_find_root (type, EMBER_FIELD_NAME_DURATION);
  const int cpu_index = ember_event_type_find_root (type, FIELD_NAME_CPU);
  EmberEventBatch *batch = ember_event_sink_add_batch (sink, 0);

  for (guint i = 0; i < entries->len; i++)
    {
      const EmberPerfLogEntry *entry = g_ptr_array_index (entries, i);
      EmberFieldValue *values = ember_event_batch_get_values (batch);

      values[FIELD_TIME].integer = entry->time;
      values[FIELD_THREAD].text = ember_event_batch_add_text (
          batch, ember_str (ember_symbols_get_thread (profile->symbols, entry->thread)->name));
      if (entry->duration >= 0)
        values[duration_index].integer = entry->duration;
      if (entry->cpu != EMBER_NO_ID && cpu_index >= 0 &&
          ember_event_type_get_field (type, (guint) cpu_index)->kind == EMBER_FIELD_INTEGER)
        values[cpu_index].integer = entry->cpu;
      if (indices != nullptr)
        decode_raw_fields (part, entry, type, indices, batch);
      else
        decode_text_fields (part, entry, type, batch);
      if (!ember_event_batch_add_row (batch, entry->thread,
                                      entry->stack != EMBER_STACK_NO_STACK ? entry->stack : EMBER_NO_STACK_KEY))
        return;
    }
}

static void
free_log (gpointer data)
{
  EventLog *self = data;

  g_array_unref (self->parts);
  ember_arena_clear (&self->memory);
  g_free (self);
}

void
ember_perf_install_event_log (EmberProfile *profile, GArray *parts, EmberArena *arena)
{
  static const EmberEventSource source = { .list_types = list_types, .read_events = read_events, .destroy = free_log };

  if (parts->len == 0)
    return;

  EventLog *self = g_new0 (EventLog, 1);

  self->parts = g_array_ref (parts);
  ember_arena_adopt (&self->memory, arena);
  profile->events = ember_event_reader_new (&source, self);
}
