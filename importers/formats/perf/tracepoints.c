#include "importers/formats/perf/tracepoints.h"

static constexpr guint MAX_FIELDS = 256;
static constexpr gsize MAX_SYSTEM_NAME_LENGTH = 255;
/* TRACE_FLAG_HARDIRQ, TRACE_FLAG_SOFTIRQ and TRACE_FLAG_NMI in `common_flags`. */
static constexpr guint64 INTERRUPT_FLAGS = 0x08 | 0x10 | 0x40;

static void
clear_field (gpointer field)
{
  g_free (((EmberPerfField *) field)->name);
}

static void
finalize_tracepoint (gpointer data)
{
  EmberPerfTracepoint *self = data;

  g_array_unref (self->fields);
  g_free (self->name);
}

EmberPerfTracepoint *
ember_perf_tracepoint_ref (EmberPerfTracepoint *self)
{
  return g_atomic_rc_box_acquire (self);
}

void
ember_perf_tracepoint_unref (EmberPerfTracepoint *self)
{
  g_atomic_rc_box_release_full (self, finalize_tracepoint);
}

static guint32
parse_property (EmberStr line, const char *key)
{
  EmberStr remaining_text = ember_str_slice_after (line, key);
  guint64 value;

  return ember_str_to_number (ember_str_take_until (&remaining_text, ';'), &value) ? (guint32) value : 0;
}

/* Parses `char comm[16]; offset:8; size:16; signed:0;` or `__data_loc char[] name; …`. */
static EmberPerfField
parse_field (EmberStr line)
{
  EmberStr type = ember_str_take_until (&line, ';');
  const bool is_array = ember_str_find_first (type, '[') != nullptr;
  EmberPerfField field = { .offset = parse_property (line, "offset:"),
                           .size = parse_property (line, "size:"),
                           .is_signed = parse_property (line, "signed:") != 0 };

  if (ember_str_has_suffix (type, "]"))
    type = ember_str_take_until (&type, '[');
  field.name = ember_str_to_text (ember_str_take_last_word (&type));
  if (ember_str_has_prefix (type, "__data_loc"))
    field.storage = EMBER_PERF_FIELD_DATA_LOC;
  else if (ember_str_has_prefix (type, "__rel_loc"))
    field.storage = EMBER_PERF_FIELD_REL_LOC;

  if (is_array && ember_str_find (type, "char") != nullptr && ember_str_find (type, "unsigned") == nullptr)
    field.type = EMBER_PERF_FIELD_STRING;
  else if (is_array || field.storage != EMBER_PERF_FIELD_INLINE || field.size > 8 ||
           __builtin_popcount (field.size) != 1)
    field.type = EMBER_PERF_FIELD_ARRAY;
  else if (ember_str_find_first (type, '*') != nullptr)
    field.type = EMBER_PERF_FIELD_POINTER;
  return field;
}

static void
add_tracepoint (GHashTable *tracepoints, EmberStr system, EmberStr format, bool is_swapped)
{
  EmberPerfTracepoint *tracepoint = g_atomic_rc_box_new0 (EmberPerfTracepoint);
  EmberStr name = EMBER_STR_NONE;
  guint64 id = 0;

  tracepoint->is_swapped = is_swapped;
  tracepoint->fields = g_array_new (false, false, sizeof (EmberPerfField));
  g_array_set_clear_func (tracepoint->fields, clear_field);
  while (format.length > 0)
    {
      EmberStr line = ember_str_trim (ember_str_take_until (&format, '\n'));

      if (ember_str_strip_prefix (&line, "name: "))
        name = line;
      else if (ember_str_strip_prefix (&line, "ID: "))
        ember_str_to_number (line, &id);
      else if (ember_str_strip_prefix (&line, "field:") && tracepoint->fields->len < MAX_FIELDS)
        {
          const EmberPerfField field = parse_field (line);

          g_array_append_val (tracepoint->fields, field);
        }
    }
  tracepoint->name = g_strdup_printf ("%.*s:%.*s", (int) MIN (system.length, MAX_SYSTEM_NAME_LENGTH), system.data,
                                      (int) name.length, name.data);
  g_hash_table_replace (tracepoints, GUINT_TO_POINTER (id), tracepoint);
}

static void
read_system (GHashTable *tracepoints, EmberStr system, EmberPerfBytes *bytes)
{
  for (guint32 n_formats = ember_perf_take_u32 (bytes); n_formats > 0 && !bytes->is_overrun; n_formats--)
    add_tracepoint (tracepoints, system, ember_perf_take_bytes (bytes, ember_perf_take_u64 (bytes)), bytes->is_swapped);
}

void
ember_perf_read_tracepoints (GHashTable *tracepoints, EmberPerfBytes tracing_data)
{
  EmberPerfBytes *bytes = &tracing_data;

  if (!ember_str_strip_prefix (&bytes->rest, "\027\010\104tracing"))
    return;
  /* The version; the byte order, the size of a long and the page size; header_page and header_event. */
  ember_perf_take_c_string (bytes);
  ember_perf_take_bytes (bytes, 1 + 1 + sizeof (guint32));
  for (guint i = 0; i < 2; i++)
    {
      ember_perf_take_c_string (bytes);
      ember_perf_take_bytes (bytes, ember_perf_take_u64 (bytes));
    }
  read_system (tracepoints, ember_str ("ftrace"), bytes);
  for (guint32 n_systems = ember_perf_take_u32 (bytes); n_systems > 0 && !bytes->is_overrun; n_systems--)
    read_system (tracepoints, ember_perf_take_c_string (bytes), bytes);
}

static EmberPerfBytes
slice_bytes (EmberPerfBytes raw, guint64 offset, guint64 size)
{
  ember_perf_take_bytes (&raw, offset);
  return ember_perf_take_array (&raw, size, 1);
}

EmberStr
ember_perf_field_get_bytes (const EmberPerfField *self, EmberPerfBytes raw)
{
  EmberPerfBytes value = slice_bytes (raw, self->offset, self->size);

  if (self->storage != EMBER_PERF_FIELD_INLINE)
    {
      const guint32 location = ember_perf_take_u32 (&value);
      const guint64 base = self->storage == EMBER_PERF_FIELD_REL_LOC ? (guint64) self->offset + self->size : 0;

      value = slice_bytes (raw, base + (location & G_MAXUINT16), location >> 16);
    }
  return self->type == EMBER_PERF_FIELD_STRING ? ember_perf_take_c_string (&value) : value.rest;
}

guint64
ember_perf_field_get_integer (const EmberPerfField *self, EmberPerfBytes raw)
{
  EmberPerfBytes bytes = slice_bytes (raw, self->offset, self->size);
  guint64 value;

  if (self->size == 1)
    value = ember_perf_take_u8 (&bytes);
  else if (self->size == 2)
    value = ember_perf_take_u16 (&bytes);
  else if (self->size == 4)
    value = ember_perf_take_u32 (&bytes);
  else
    return ember_perf_take_u64 (&bytes);

  const guint64 sign_bit = self->is_signed ? (guint64) 1 << (self->size * 8 - 1) : 0;

  return (value ^ sign_bit) - sign_bit;
}

static const EmberPerfField *
find_field (const EmberPerfTracepoint *self, const char *name)
{
  for (guint i = 0; self != nullptr && i < self->fields->len; i++)
    if (g_str_equal (g_array_index (self->fields, EmberPerfField, i).name, name))
      return &g_array_index (self->fields, EmberPerfField, i);
  return nullptr;
}

/* Returns G_MAXUINT64, which is EMBER_NO_ID as a tid, if there is no such field. */
static guint64
get_integer (const EmberPerfTracepoint *self, EmberPerfBytes raw, const char *name)
{
  const EmberPerfField *field = find_field (self, name);

  return field != nullptr && raw.rest.length > 0 ? ember_perf_field_get_integer (field, raw) : G_MAXUINT64;
}

EmberLabel
ember_perf_format_device (guint32 device)
{
  EmberLabel label;

  g_snprintf (label.text, sizeof label.text, "%u,%u", device >> EMBER_PERF_DEVICE_MINOR_BITS,
              device & ((1u << EMBER_PERF_DEVICE_MINOR_BITS) - 1));
  return label;
}

char
ember_perf_get_state_letter (guint64 state)
{
  static constexpr char letters[] = "SDTtXZPI";

  /* A higher bit alone marks a preemption. Before Linux 4.14, higher bits also modified the low ones. */
  return (guint8) state != 0 ? letters[__builtin_ctzll (state)] : 'R';
}

static EmberPerfSwitch
read_switch (const EmberPerfTracepoint *self, EmberPerfBytes raw)
{
  const guint64 state = get_integer (self, raw, "prev_state");

  return (EmberPerfSwitch){ .previous_tid = (gint64) get_integer (self, raw, "prev_pid"),
                            .next_tid = (gint64) get_integer (self, raw, "next_pid"),
                            .state = state != G_MAXUINT64 ? ember_perf_get_state_letter (state) : '\0' };
}

static EmberPerfBlockRequest
read_block_request (const EmberPerfTracepoint *self, EmberPerfBytes raw, EmberSymbols *symbols, bool is_issue)
{
  const EmberPerfField *operation_field = find_field (self, "rwbs");
  const guint64 n_sectors = get_integer (self, raw, "nr_sector");
  EmberPerfBlockRequest request = { .device = (guint32) get_integer (self, raw, "dev"),
                                    .sector = get_integer (self, raw, "sector"),
                                    .n_bytes = get_integer (self, raw, "bytes") };

  /* Old kernels have no byte count for an ordinary request. */
  if (request.n_bytes == 0 || request.n_bytes > G_MAXUINT32)
    request.n_bytes = n_sectors <= G_MAXUINT32 ? n_sectors * EMBER_PERF_SECTOR_SIZE : 0;
  if (is_issue && operation_field != nullptr)
    {
      const EmberStr operation = ember_perf_field_get_bytes (operation_field, raw);
      char detail[48];

      g_snprintf (detail, sizeof detail, "%s %.*s", ember_perf_format_device (request.device).text,
                  (int) operation.length, operation.data);
      request.detail = ember_symbols_add_detail (symbols, ember_str (detail));
    }
  return request;
}

void
ember_perf_tracepoint_read_payload (const EmberPerfTracepoint *self,
                                    EmberPerfBytes raw,
                                    EmberSymbols *symbols,
                                    EmberPerfRecord *record)
{
  if (record->kind == EMBER_PERF_SWITCH_SAMPLE)
    record->payload.context_switch = read_switch (self, raw);
  else if (record->kind == EMBER_PERF_SLEPT)
    record->payload.sleep = (EmberPerfSleep){ .tid = EMBER_NO_ID, .duration = record->period };
  else if (record->kind == EMBER_PERF_STAT_SLEEP)
    record->payload.sleep = (EmberPerfSleep){ .tid = (gint64) get_integer (self, raw, "pid"),
                                              .duration = get_integer (self, raw, "delay") };
  else if (record->kind == EMBER_PERF_WAKING || record->kind == EMBER_PERF_WAKEUP)
    record->payload.wakeup =
        (EmberPerfWakeup){ .tid = (gint64) get_integer (self, raw, "pid"),
                           .is_from_interrupt = (get_integer (self, raw, "common_flags") & INTERRUPT_FLAGS) != 0 };
  else if (record->kind == EMBER_PERF_BLOCK_ISSUE || record->kind == EMBER_PERF_BLOCK_COMPLETE)
    record->payload.request = read_block_request (self, raw, symbols, record->kind == EMBER_PERF_BLOCK_ISSUE);
}
