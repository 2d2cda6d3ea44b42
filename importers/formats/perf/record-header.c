#include "importers/formats/perf/record-header.h"

#include "importers/formats/perf/frame.h"
#include "importers/io/tokens.h"

static constexpr gssize PERIOD_WIDTH = 10;
static constexpr gssize COMM_WIDTH = 16;
static constexpr guint64 MAX_TID = 4 * 1024 * 1024;
/* The samples of --off-cpu have synthetic times near 2^64 ns. */
static constexpr guint64 MAX_SECONDS = 4000000000;

static bool
parse_id (EmberStr text, gint64 *id)
{
  guint64 number = 0;

  if (!ember_str_is (text, "-1") && (!ember_str_to_number (text, &number) || number > G_MAXUINT32))
    return false;
  *id = text.data[0] == '-' || number == G_MAXUINT32 ? EMBER_NO_ID : (gint64) number;
  return true;
}

static bool
parse_ids (EmberStr word, EmberPerfTaskFields *task)
{
  const char *slash = ember_str_find_first (word, '/');
  gint64 pid = EMBER_NO_ID;

  if ((slash != nullptr && !parse_id (ember_str_slice_before (word, slash), &pid)) ||
      !parse_id (slash != nullptr ? ember_str_slice_from (word, slash + 1) : word, &task->tid))
    return false;
  task->pid = pid;
  return task->has_tid = true;
}

static bool
parse_cpu (EmberStr word, gint64 *cpu)
{
  return word.length >= 4 && ember_str_strip_prefix (&word, "[") && ember_str_strip_suffix (&word, "]") &&
         parse_id (word, cpu);
}

EmberPerfTaskFields
ember_perf_parse_task_fields (EmberStr text)
{
  EmberPerfTaskFields task = { .pid = EMBER_NO_ID, .tid = EMBER_NO_ID, .cpu = EMBER_NO_ID };
  EmberStr remaining_text = text;
  EmberStr word = ember_str_take_last_word (&remaining_text);

  /* The wall clock, as a date and a time. */
  if (word.length > 8 && word.data[2] == ':' && word.data[5] == ':' && ember_str_has_only_bytes (word, "0123456789:."))
    {
      ember_str_take_last_word (&remaining_text);
      text = remaining_text;
      word = ember_str_take_last_word (&remaining_text);
    }
  if (word.length <= 3 && ember_str_has_only_bytes (word, "KUHGgMESp") && ember_str_trim (remaining_text).length > 0)
    word = ember_str_take_last_word (&remaining_text);
  if (parse_cpu (word, &task.cpu))
    {
      text = remaining_text;
      word = ember_str_take_last_word (&remaining_text);
    }
  task.comm = ember_str_trim (parse_ids (word, &task) ? remaining_text : text);
  return task;
}

/* Reads `seconds.fraction` backward from its colon, and returns where it starts, or nullptr. */
static const char *
parse_time (const char *line, const char *colon, gint64 *time)
{
  const char *dot = colon, *start;
  guint64 seconds, fraction;

  while (dot > line && ember_is_digit (dot[-1]))
    dot--;
  if (dot == colon || dot == line || colon - dot > 9 || dot[-1] != '.')
    return nullptr;
  for (start = --dot; start > line && ember_is_digit (start[-1]);)
    start--;
  if ((start > line && !ember_is_blank (start[-1])) ||
      !ember_str_to_number (ember_str_from_range (start, dot), &seconds) ||
      !ember_str_to_number (ember_str_from_range (dot + 1, colon), &fraction))
    return nullptr;

  for (gssize digits = colon - dot - 1; digits < 9; digits++)
    fraction *= 10;
  *time = seconds < MAX_SECONDS ? (gint64) (seconds * 1000000000 + fraction) : EMBER_NO_TIME;
  return start;
}

static bool
is_event_word (EmberStr word)
{
  return word.length > 1 && word.data[word.length - 1] == ':';
}

static void
parse_after_time (EmberStr text, EmberPerfRecordHeader *header)
{
  EmberStr after_word = text;
  EmberStr word = ember_str_take_word (&after_word);

  if (ember_str_to_number (word, &header->period))
    {
      EmberStr after_next = after_word;
      const EmberStr next_word = ember_str_take_word (&after_next);

      /* An address can consist of digits too, but its column is wider. */
      header->has_period = is_event_word (next_word) ||
                           after_word.data - text.data <=
                               MAX (PERIOD_WIDTH, (gssize) MIN (word.length, EMBER_PERF_ADDRESS_WIDTH - 1)) + 1;
      if (header->has_period)
        {
          text = after_word;
          after_word = after_next;
          word = next_word;
        }
    }

  header->payload = text;
  if (ember_str_has_prefix (word, "PERF_RECORD_"))
    {
      header->is_side_band = true;
      header->payload = ember_str_slice_from (text, word.data + strlen ("PERF_RECORD_"));
    }
  else if (is_event_word (word))
    {
      header->event = (EmberStr){ word.data, word.length - 1 };
      header->payload = after_word;
    }
}

static void
clear_header (EmberPerfRecordHeader *header)
{
  *header = (EmberPerfRecordHeader){
    .task_text = EMBER_STR_NONE, .time = EMBER_NO_TIME, .event = EMBER_STR_NONE, .payload = EMBER_STR_NONE
  };
}

/* Whether `text` ends with ids or a CPU, which precede the time in most layouts. */
static bool
ends_with_ids (EmberStr text)
{
  text = ember_str_trim_end (text);
  return text.length > 0 && (ember_is_digit (text.data[text.length - 1]) || text.data[text.length - 1] == ']');
}

bool
ember_perf_parse_timed_header (EmberStr line, EmberPerfRecordHeader *header)
{
  const char *colon = nullptr;

  clear_header (header);
  for (const char *next = ember_str_find_first (line, ':'); next != nullptr;
       next = ember_str_find_first (ember_str_slice_from (line, next + 1), ':'))
    {
      gint64 time;

      if (next + 1 != ember_str_get_end (line) && !ember_is_blank (next[1]))
        continue;
      const char *start = parse_time (line.data, next, &time);
      if (start == nullptr)
        continue;
      /* A thread can be named "job 1.5:", so a later match replaces one within COMM_WIDTH. */
      if (colon == nullptr || ends_with_ids (ember_str_slice_before (line, start)))
        {
          header->task_text = ember_str_slice_before (line, start);
          header->time = time;
          colon = next;
        }
      if (next - line.data >= COMM_WIDTH)
        break;
    }
  if (colon == nullptr)
    return false;

  parse_after_time (ember_str_slice_from (line, colon + 1), header);
  return true;
}

/* In `Worker 1 4242 cycles:`, only the column width distinguishes a period from a tid. */
static void
split_period (EmberStr text, EmberPerfRecordHeader *header)
{
  EmberStr remaining_text = text;
  const EmberStr word = ember_str_take_last_word (&remaining_text);
  EmberStr before_previous = remaining_text;
  const EmberStr previous = ember_str_take_last_word (&before_previous);
  EmberPerfTaskFields task;

  header->has_period =
      ember_str_to_number (word, &header->period) &&
      (ember_str_get_end (word) - ember_str_get_end (previous) > PERIOD_WIDTH || header->period > MAX_TID ||
       (before_previous.length > 0 &&
        (parse_cpu (previous, &task.cpu) ||
         (ember_str_find_first (previous, '/') != nullptr && parse_ids (previous, &task)))));
  header->task_text = header->has_period ? remaining_text : text;
}

bool
ember_perf_parse_untimed_header (EmberStr line, EmberPerfRecordHeader *header)
{
  EmberStr remaining_text = line;

  clear_header (header);
  for (EmberStr word; (word = ember_str_take_word (&remaining_text)).length > 0;)
    {
      const EmberStr task_text = ember_str_slice_before (line, word.data);
      const bool is_side_band = ember_str_has_prefix (word, "PERF_RECORD_");

      if (!is_side_band && !(is_event_word (word) && (ends_with_ids (task_text) || remaining_text.length == 0 ||
                                                      word.data - line.data > COMM_WIDTH)))
        continue;
      split_period (task_text, header);
      header->is_side_band = is_side_band;
      header->event = is_side_band ? EMBER_STR_NONE : (EmberStr){ word.data, word.length - 1 };
      header->payload =
          is_side_band ? ember_str_slice_from (line, word.data + strlen ("PERF_RECORD_")) : remaining_text;
      return true;
    }
  return false;
}

void
ember_perf_parse_bare_header (EmberStr line, EmberPerfRecordHeader *header)
{
  const char *address = ember_perf_find_address (line);

  clear_header (header);
  header->payload = ember_str_slice_from (line, address != nullptr ? address : ember_str_get_end (line));
  split_period (ember_str_slice_before (line, header->payload.data), header);
}
