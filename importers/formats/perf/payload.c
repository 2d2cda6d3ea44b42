#include "importers/formats/perf/payload.h"

/* Returns G_MAXUINT64, which is EMBER_NO_ID as a tid, if no number follows `key`. */
static guint64
parse_number_after (EmberStr text, const char *key)
{
  EmberStr remaining_text = ember_str_slice_after (text, key);
  guint64 number;

  return ember_str_to_number (ember_str_take_word (&remaining_text), &number) ? number : G_MAXUINT64;
}

/* With perf's plug-in, a task is `name:tid [priority]`. */
static gint64
parse_plugin_tid (EmberStr task)
{
  const char *bracket = ember_str_find_last (task, '[');
  const char *colon = bracket != nullptr ? ember_str_find_last (ember_str_slice_before (task, bracket), ':') : nullptr;

  return colon != nullptr ? (gint64) parse_number_after (ember_str_slice_from (task, colon), ":") : EMBER_NO_ID;
}

static EmberPerfSwitch
parse_switch (EmberStr text)
{
  const char *arrow = ember_str_find (text, " ==> ");
  EmberPerfSwitch result = { .previous_tid = EMBER_NO_ID, .next_tid = EMBER_NO_ID };
  EmberStr previous, next, state;

  if (arrow == nullptr)
    return result;
  previous = ember_str_slice_before (text, arrow);
  next = ember_str_slice_from (text, arrow + strlen (" ==> "));
  state = ember_str_take_last_word (&previous);
  if (ember_str_strip_prefix (&state, "prev_state="))
    {
      result.previous_tid = (gint64) parse_number_after (previous, " prev_pid=");
      result.next_tid = (gint64) parse_number_after (next, " next_pid=");
    }
  else
    {
      result.previous_tid = parse_plugin_tid (previous);
      if (ember_str_find_first (next, ']') != nullptr)
        result.next_tid = parse_plugin_tid (ember_str_take_until (&next, ']'));
    }
  if (state.length > 0)
    result.state = state.data[0];
  return result;
}

/* `254,0 WS 65536 () 359810024 + 128 [io]`: device, flags, bytes (not in a completion), command, first sector +
 * sectors. */
static EmberPerfBlockRequest
parse_block_request (EmberStr text, EmberSymbols *symbols, bool is_issue)
{
  EmberStr device = ember_str_take_word (&text);
  const EmberStr flags = ember_str_take_word (&text);
  EmberStr extent = ember_str_slice_after (text, ") ");
  EmberPerfBlockRequest request = {};
  guint64 major, minor, n_sectors;

  if (is_issue)
    request.detail = ember_symbols_add_detail (symbols, ember_str_from_range (device.data, ember_str_get_end (flags)));
  if (ember_str_to_number (ember_str_take_until (&device, ','), &major) && ember_str_to_number (device, &minor))
    request.device = (guint32) (major << EMBER_PERF_DEVICE_MINOR_BITS | minor);
  ember_str_to_number (ember_str_take_word (&extent), &request.sector);
  ember_str_take_word (&extent);

  /* Old kernels print 0 for the bytes of an ordinary request. */
  ember_str_to_number (ember_str_take_word (&text), &request.n_bytes);
  if (request.n_bytes == 0 && ember_str_to_number (ember_str_take_word (&extent), &n_sectors) &&
      n_sectors <= G_MAXUINT32)
    request.n_bytes = n_sectors * EMBER_PERF_SECTOR_SIZE;
  return request;
}

void
ember_perf_parse_sample_payload (EmberStr text, EmberSymbols *symbols, EmberPerfRecord *record)
{
  if (record->kind == EMBER_PERF_SWITCH_SAMPLE)
    record->payload.context_switch = parse_switch (text);
  else if (record->kind == EMBER_PERF_SLEPT)
    record->payload.sleep = (EmberPerfSleep){ .tid = EMBER_NO_ID, .duration = record->period };
  else if (record->kind == EMBER_PERF_STAT_SLEEP)
    record->payload.sleep = (EmberPerfSleep){ .tid = (gint64) parse_number_after (text, " pid="),
                                              .duration = parse_number_after (text, " delay=") };
  else if (record->kind == EMBER_PERF_WAKING || record->kind == EMBER_PERF_WAKEUP)
    record->payload.wakeup = (EmberPerfWakeup){ .tid = ember_str_find (text, " pid=") != nullptr
                                                           ? (gint64) parse_number_after (text, " pid=")
                                                           : parse_plugin_tid (text) };
  else if (record->kind == EMBER_PERF_BLOCK_ISSUE || record->kind == EMBER_PERF_BLOCK_COMPLETE)
    record->payload.request = parse_block_request (text, symbols, record->kind == EMBER_PERF_BLOCK_ISSUE);
}

static guint
split_block_request (EmberStr text, bool is_issue, EmberPerfTextField *fields)
{
  EmberStr extent = ember_str_slice_after (text, ") ");
  guint n_fields = 0;

  fields[n_fields++] = (EmberPerfTextField){ ember_str ("dev"), ember_str_take_word (&text) };
  fields[n_fields++] = (EmberPerfTextField){ ember_str ("rwbs"), ember_str_take_word (&text) };
  if (is_issue)
    fields[n_fields++] = (EmberPerfTextField){ ember_str ("bytes"), ember_str_take_word (&text) };
  fields[n_fields++] = (EmberPerfTextField){ ember_str ("sector"), ember_str_take_word (&extent) };
  ember_str_take_word (&extent);
  fields[n_fields++] = (EmberPerfTextField){ ember_str ("nr_sector"), ember_str_take_word (&extent) };
  return n_fields;
}

/* Returns the name that `word` starts with if it has the form `name=…` or `name:`, and otherwise an empty string. */
static EmberStr
parse_field_name (EmberStr word)
{
  gsize length = 0;

  while (length < word.length && (g_ascii_isalnum (word.data[length]) || word.data[length] == '_'))
    length++;
  if (length < word.length && (word.data[length] == '=' || (word.data[length] == ':' && length + 1 == word.length)))
    return (EmberStr){ word.data, length };
  return EMBER_STR_NONE;
}

guint
ember_perf_split_payload (EmberStr text, EmberPerfRecordKind kind, EmberPerfTextField *fields)
{
  guint n_fields = 0;

  if (kind == EMBER_PERF_BLOCK_ISSUE || kind == EMBER_PERF_BLOCK_COMPLETE)
    return split_block_request (text, kind == EMBER_PERF_BLOCK_ISSUE, fields);

  /* A value extends to the next name, since that of a task can have spaces. */
  for (EmberStr word = ember_str_take_word (&text); word.length > 0; word = ember_str_take_word (&text))
    {
      const EmberStr name = parse_field_name (word);

      if (name.length > 0 && n_fields == EMBER_PERF_MAX_TEXT_FIELDS)
        break;
      if (name.length > 0)
        fields[n_fields++] = (EmberPerfTextField){ name, ember_str_slice_from (word, ember_str_get_end (name) + 1) };
      else if (n_fields > 0 && !ember_str_is (word, "==>") && !ember_str_is (word, "[ns]"))
        fields[n_fields - 1].value = ember_str_from_range (fields[n_fields - 1].value.data, ember_str_get_end (word));
    }
  for (guint i = 0; i < n_fields; i++)
    {
      fields[i].value = ember_str_trim (fields[i].value);
      ember_str_strip_suffix (&fields[i].value, ",");
    }
  return n_fields;
}

/* `COMM: name:PID/TID` and `FORK(PID:TID):(…)`. */
static bool
parse_thread_ids (EmberStr text, char separator, EmberPerfRecord *record)
{
  guint64 pid, tid;

  if (!ember_str_to_number (ember_str_take_until (&text, separator), &pid) || !ember_str_to_number (text, &tid) ||
      tid == 0 || (pid | tid) > G_MAXINT32)
    return false;
  record->kind = EMBER_PERF_THREAD;
  record->payload.thread = (EmberPerfThreadIds){ .pid = (gint64) pid, .tid = (gint64) tid };
  return true;
}

bool
ember_perf_parse_side_band (EmberStr text, EmberPerfRecord *record)
{
  const char *colon = ember_str_find_last (text, ':');

  if (ember_str_has_prefix (text, "SWITCH"))
    {
      record->kind = ember_str_find (text, " OUT") != nullptr ? EMBER_PERF_SWITCH_OUT : EMBER_PERF_SWITCH_IN;
      record->payload.context_switch.state = ember_str_find (text, "preempt") != nullptr ? 'R' : '\0';
      return record->kind == EMBER_PERF_SWITCH_OUT || ember_str_find (text, " IN") != nullptr;
    }
  if (ember_str_has_prefix (text, "LOST"))
    {
      record->kind = EMBER_PERF_LOST;
      return ember_str_to_number (ember_str_take_last_word (&text), &record->payload.n_lost);
    }
  if (ember_str_has_prefix (text, "COMM") && colon != nullptr)
    return parse_thread_ids (ember_str_slice_from (text, colon + 1), '/', record);
  return ember_str_strip_prefix (&text, "FORK(") && parse_thread_ids (ember_str_take_until (&text, ')'), ':', record);
}
