#include "importers/formats/perf-stat/record.h"

#include <stdckdint.h>

#include "importers/formats/perf-stat/csv-fields.h"
#include "importers/io/tokens.h"

static constexpr gsize MAX_DECIMALS = 9;
/* In nanoseconds. Low enough that adding the start time of a capture cannot overflow. */
static constexpr guint64 MAX_TIME = (guint64) 1 << 60;

static constexpr gssize MAX_SCOPE_LENGTH = 64;

bool
ember_decimal_parse (EmberDecimal *self, EmberStr text)
{
  gsize last_group = 0, fraction = text.length;

  *self = (EmberDecimal){};
  if (text.length == 0 || !ember_is_digit (text.data[0]) || !ember_is_digit (text.data[text.length - 1]))
    return false;

  while (last_group < text.length && ember_is_digit (text.data[text.length - 1 - last_group]))
    last_group++;
  if (last_group < text.length && last_group != 3)
    fraction = text.length - last_group;

  /* JSON has six decimals for every count, which would leave too few bits for the count itself. */
  while (text.length > fraction && (text.data[text.length - 1] == '0' || text.length - fraction > MAX_DECIMALS))
    text.length--;
  self->decimals = (guint) (text.length - fraction);

  for (gsize i = 0; i < text.length; i++)
    {
      const char byte = text.data[i];

      if (!ember_is_digit (byte) && byte != ',' && byte != '.' && byte != '\'' && byte != ' ' && (guchar) byte < 0x80)
        return false;
      if (ember_is_digit (byte) &&
          (ckd_mul (&self->digits, self->digits, 10) || ckd_add (&self->digits, self->digits, byte - '0')))
        return false;
    }
  return true;
}

guint64
ember_decimal_scale (EmberDecimal self, guint64 factor)
{
  static const guint64 powers[MAX_DECIMALS + 1] = { 1,      10,      100,      1000,      10000,
                                                    100000, 1000000, 10000000, 100000000, 1000000000 };
  const guint64 power = powers[self.decimals];
  guint64 result;

  if (ckd_mul (&result, self.digits / power, factor) ||
      (power > 1 && ckd_add (&result, result, (self.digits % power * factor + power / 2) / power)))
    return G_MAXUINT64;
  return result;
}

static bool
parse_value (EmberPerfStatRecord *self, EmberStr text)
{
  self->state = ember_str_is (text, "<not counted>") ? EMBER_COUNTER_NOT_COUNTED : EMBER_COUNTER_COUNTED;
  if (ember_str_is (text, "<not supported>"))
    self->state = EMBER_COUNTER_NOT_SUPPORTED;
  return self->state != EMBER_COUNTER_COUNTED || ember_decimal_parse (&self->value, text);
}

static bool
parse_running (EmberPerfStatRecord *self, EmberStr percent)
{
  EmberDecimal share;

  if (!ember_decimal_parse (&share, percent) || ember_decimal_scale (share, 1) > 100)
    return false;

  self->running = (double) ember_decimal_scale (share, 100) / 10000;
  return true;
}

/* A time has a point and nine decimals in every locale, which no count has. */
static void
take_time (EmberPerfStatRecord *self, EmberStr *line)
{
  guint64 time = 0;
  gsize point = 0, end;

  while (point < line->length && point < 9 && ember_is_digit (line->data[point]))
    time = time * 10 + (guint64) (line->data[point++] - '0');
  if (point == 0 || point == line->length || line->data[point] != '.')
    return;

  for (end = point + 1; end < line->length && end <= point + 9 && ember_is_digit (line->data[end]); end++)
    time = time * 10 + (guint64) (line->data[end] - '0');
  if (end == point + 10 && time < MAX_TIME && (end == line->length || !ember_is_digit (line->data[end])))
    {
      self->time = (gint64) time;
      *line = ember_str_slice_from (*line, line->data + end);
    }
}

/* Sockets, dies, cores and nodes are followed by their number of CPUs. */
static bool
is_aggregate (EmberStr scope)
{
  const char *dash = ember_str_find_last (scope, '-');
  if (scope.length < 2 || (scope.data[0] != 'S' && scope.data[0] != 'N') || !ember_is_digit (scope.data[1]))
    return false;
  return dash == nullptr || !ember_str_is_number (ember_str_slice_from (scope, dash + 1));
}

static bool
is_scope (EmberStr word)
{
  const char *dash = ember_str_find_last (word, '-');

  return is_aggregate (word) || (ember_str_strip_prefix (&word, "CPU") && ember_str_is_number (word)) ||
         (dash != nullptr && ember_str_is_number (ember_str_slice_from (word, dash + 1)));
}

/* Also matches a unit. Some names do not start with a letter: `9p:9p_client_req`, `64Bytes`, `'C`. */
static bool
is_event_name (EmberStr word)
{
  gsize n_digits = 0;

  ember_str_strip_prefix (&word, "'");
  while (n_digits < word.length && ember_is_digit (word.data[n_digits]))
    n_digits++;
  return word.length > (n_digits > 0 ? n_digits + 2 : 0) &&
         (g_ascii_isalpha (word.data[n_digits]) || word.data[n_digits] == '_');
}

/* Moves the suffix of `cycles [cpu_core]` from the event to the PMU. */
static void
split_pmu (EmberPerfStatRecord *self)
{
  EmberStr event = self->event;
  EmberStr pmu = ember_str_take_last_word (&event);

  if (event.length > 0 && ember_str_strip_prefix (&pmu, "[") && ember_str_strip_suffix (&pmu, "]"))
    {
      self->event = ember_str_trim_end (event);
      self->pmu = pmu;
    }
}

char *
ember_perf_stat_record_dup_event (const EmberPerfStatRecord *self)
{
  g_autofree char *event = ember_str_to_text (self->event);
  g_autofree char *pmu = ember_str_to_text (self->pmu);

  if (self->pmu.length == 0)
    return g_steal_pointer (&event);
  if (strchr (event, '/') != nullptr)
    return g_strdup_printf ("%s [%s]", event, pmu);
  return g_strdup_printf ("%s/%s/", pmu, event);
}

bool
ember_perf_stat_record_has_count_prefix (EmberStr line)
{
  return (line.length > 0 && ember_is_digit (line.data[0])) || ember_str_has_prefix (line, "<not ") ||
         is_scope (ember_str_take_word (&line));
}

/* Takes a count, whose digits some locales group with blanks. */
static EmberStr
take_count (EmberStr *line)
{
  EmberStr count = ember_str_take_word (line);

  if (ember_str_is (count, "<not"))
    ember_str_take_word (line);
  else
    while (line->length >= 4 && line->data[0] == ' ' && ember_str_is_number ((EmberStr){ line->data + 1, 3 }))
      ember_str_take_word (line);
  return ember_str_from_range (count.data, line->data);
}

static bool
take_scope (EmberPerfStatRecord *self, EmberStr *line)
{
  const char *start = line->data;
  EmberStr word;

  /* A thread's name may have blanks. */
  while (!is_scope (word = ember_str_take_word (line)))
    if (word.length == 0 || line->data - start > MAX_SCOPE_LENGTH)
      return false;

  self->scope = ember_str_from_range (start, line->data);
  return !is_aggregate (word) || ember_str_is_number (ember_str_take_word (line));
}

static EmberPerfStatForm
parse_text (EmberPerfStatRecord *self, EmberStr line)
{
  EmberStr remaining_text = line = ember_str_trim_start (line), names, next_word, after_pmu;
  const char *bracket = ember_str_find_last (line, '(');

  if (line.length == 0 || line.data[0] == '#')
    return EMBER_PERF_STAT_FORM_COMMENT;
  if (!parse_value (self, take_count (&remaining_text)))
    {
      remaining_text = line;
      if (!take_scope (self, &remaining_text))
        return EMBER_PERF_STAT_FORM_NONE;
      if (!parse_value (self, take_count (&remaining_text)))
        return ember_str_find_first (line, '#') != nullptr ? EMBER_PERF_STAT_FORM_COMMENT : EMBER_PERF_STAT_FORM_NONE;
    }

  /* The running share comes last, in parentheses or, in old versions, square brackets. */
  if (ember_str_has_suffix (line, "%]"))
    bracket = ember_str_find_last (line, '[');
  if (bracket != nullptr && bracket >= remaining_text.data &&
      (ember_str_has_suffix (line, "%)") || ember_str_has_suffix (line, "%]")))
    {
      parse_running (self, ember_str_trim (ember_str_from_range (bracket + 1, ember_str_get_end (line) - 2)));
      remaining_text = ember_str_slice_before (remaining_text, bracket);
    }

  /* One blank separates the count from a unit, and several separate it from an event. */
  names = ember_str_take_until (&remaining_text, '#');
  self->event = ember_str_take_word (&names);
  next_word = ember_str_take_word (&names);
  if (ember_str_is (next_word, "(msec)"))
    self->unit = ember_str ("msec");
  else if (is_event_name (next_word) && !ember_is_blank (self->event.data[-2]))
    {
      self->unit = self->event;
      self->event = next_word;
    }
  else
    names = ember_str_from_range (next_word.data, ember_str_get_end (names));

  after_pmu = names;
  next_word = ember_str_take_word (&after_pmu);
  if (ember_str_strip_prefix (&next_word, "[") && ember_str_strip_suffix (&next_word, "]") && is_event_name (next_word))
    {
      self->pmu = next_word;
      names = after_pmu;
    }

  names = ember_str_trim (ember_str_take_until (&names, '('));
  self->cgroup =
      ember_str_find_first (names, ' ') == nullptr && !ember_str_has_prefix (names, "[") ? names : EMBER_STR_NONE;
  self->is_unambiguous = self->time != EMBER_NO_TIME && self->cgroup.length == names.length;
  return is_event_name (self->event) ? EMBER_PERF_STAT_FORM_TEXT : EMBER_PERF_STAT_FORM_NONE;
}

/* An event's name can contain the separator: `cpu/event=0x3c,umask=0/` with a comma, `cycles:u` with a colon. */
static EmberStr
take_event (EmberStr *line, EmberStr separator)
{
  EmberStr event = ember_csv_take_field (line, separator);
  const char *start = event.data;
  const char *slash = ember_str_find_first (event, '/');

  /* With such a separator, a cgroup is indistinguishable from the end of the name and becomes part of it. */
  if (ember_str_has_only_bytes (separator, " :-_./=" G_CSET_a_2_z G_CSET_A_2_Z))
    while (line->length > 0 && !ember_csv_starts_with_run_time (*line, separator))
      event = ember_csv_take_field (line, separator);
  else if (slash != nullptr && slash == ember_str_find_last (event, '/') &&
           ember_str_find_first (*line, '/') != nullptr)
    {
      ember_str_take_until (line, '/');
      event = ember_csv_take_field (line, separator);
    }
  return ember_str_trim (ember_str_from_range (start, ember_str_get_end (event)));
}

static bool
take_csv_value (EmberPerfStatRecord *self, EmberStr *line, EmberStr separator)
{
  EmberStr remaining_text = *line;
  EmberStr field = ember_csv_take_number (&remaining_text, separator);

  if (ember_str_is (field, "<not"))
    field = ember_str_from_range (field.data, ember_str_get_end (ember_csv_take_field (&remaining_text, separator)));
  if (!parse_value (self, field))
    return false;
  *line = remaining_text;
  return true;
}

/* The name of a thread or a core can contain the separator. */
static void
take_csv_scope (EmberPerfStatRecord *self, EmberStr *line, EmberStr separator)
{
  EmberStr remaining_text = *line;

  while (remaining_text.length > 0 && remaining_text.data - line->data <= MAX_SCOPE_LENGTH)
    {
      const EmberStr field = ember_csv_take_field (&remaining_text, separator);
      const EmberStr scope = ember_str_trim (ember_str_from_range (line->data, ember_str_get_end (field)));
      EmberStr after_scope = remaining_text;

      if (is_scope (scope) &&
          (!is_aggregate (scope) || ember_str_is_number (ember_csv_take_field (&after_scope, separator))))
        {
          self->scope = scope;
          *line = after_scope;
          return;
        }
    }
}

static EmberPerfStatForm
parse_csv (EmberPerfStatRecord *self, EmberStr line, EmberStr separator)
{
  EmberStr remaining_text = line, field;

  /* The time is followed by a separator. */
  if (self->time != EMBER_NO_TIME && ember_csv_take_field (&line, separator).length > 0)
    return EMBER_PERF_STAT_FORM_NONE;
  self->is_summary = ember_str_is (ember_csv_take_field (&remaining_text, separator), "summary");
  if (self->is_summary)
    line = remaining_text;

  if (!take_csv_value (self, &line, separator))
    {
      if (!ember_csv_starts_with_empty_fields (line, separator))
        take_csv_scope (self, &line, separator);
      if (ember_csv_starts_with_empty_fields (line, separator))
        return EMBER_PERF_STAT_FORM_COMMENT;
      if (!take_csv_value (self, &line, separator))
        return EMBER_PERF_STAT_FORM_NONE;
    }

  /* The oldest versions have no field for the unit. */
  self->event = ember_csv_take_field (&line, separator);
  if (line.length > 0)
    {
      self->unit = self->event;
      self->event = take_event (&line, separator);
    }
  split_pmu (self);
  if (!is_event_name (self->event) || ember_str_find_first (self->event, ' ') != nullptr ||
      (self->unit.length > 0 && !is_event_name (self->unit)))
    return EMBER_PERF_STAT_FORM_NONE;

  if (!ember_csv_starts_with_run_time (line, separator))
    {
      field = ember_csv_take_field (&line, separator);
      if (field.length > 0 && (!ember_is_digit (field.data[0]) || ember_csv_starts_with_run_time (line, separator)))
        self->cgroup = field;
    }
  if (parse_running (self, ember_csv_take_running_share (&line, separator)))
    {
      self->separator = separator;
      self->is_unambiguous = self->unit.length == 0 || ember_str_is (self->unit, "msec") ||
                             ember_str_is (self->unit, "ns") || ember_str_find_first (self->event, '/') != nullptr ||
                             self->pmu.length > 0;
    }
  return EMBER_PERF_STAT_FORM_CSV;
}

static void
parse_json_member (EmberPerfStatRecord *self, EmberStr key, EmberStr value, bool *has_value)
{
  static const char *const scopes[] = { "cpu", "core", "thread", "socket", "die", "node", "cache", "cluster", nullptr };
  EmberDecimal time;

  if (ember_str_is (key, "counter-value"))
    *has_value = parse_value (self, value);
  else if (ember_str_is (key, "event"))
    self->event = value;
  else if (ember_str_is (key, "unit"))
    self->unit = value;
  else if (ember_str_is (key, "pcnt-running"))
    parse_running (self, value);
  else if (ember_str_is (key, "interval") && ember_decimal_parse (&time, value))
    self->time = (gint64) MIN (ember_decimal_scale (time, 1000000000), MAX_TIME);
  else if (ember_str_is (key, "cgroup"))
    self->cgroup = value;
  else if (ember_str_is_any (key, scopes))
    self->scope = value;
}

/* A JSON library would reject this: perf escapes nothing, and writes the locale's decimal mark. */
static EmberPerfStatForm
parse_json (EmberPerfStatRecord *self, EmberStr line)
{
  const bool is_complete = ember_str_has_suffix (line, "}");
  bool has_value = false;

  for (ember_str_take_until (&line, '"'); line.length > 0;)
    {
      const EmberStr key = ember_str_take_until (&line, '"');
      EmberStr value;

      while (line.length > 0 && (line.data[0] == ' ' || line.data[0] == ':'))
        line = ember_str_slice_from (line, line.data + 1);

      if (ember_str_strip_prefix (&line, "\""))
        {
          value = ember_str_take_until (&line, '"');
          ember_str_take_until (&line, '"');
        }
      else
        for (value = ember_str_take_until (&line, '"');
             value.length > 0 && !ember_is_digit (value.data[value.length - 1]);)
          value.length--;
      parse_json_member (self, key, value, &has_value);
    }

  split_pmu (self);
  self->is_unambiguous = has_value && is_event_name (self->event);
  if (is_complete && self->is_unambiguous)
    return EMBER_PERF_STAT_FORM_JSON;
  return is_complete && self->event.length == 0 ? EMBER_PERF_STAT_FORM_COMMENT : EMBER_PERF_STAT_FORM_NONE;
}

static void
reset_record (EmberPerfStatRecord *self, gint64 time)
{
  *self = (EmberPerfStatRecord){ .time = time,
                                 .scope = EMBER_STR_NONE,
                                 .cgroup = EMBER_STR_NONE,
                                 .event = EMBER_STR_NONE,
                                 .pmu = EMBER_STR_NONE,
                                 .unit = EMBER_STR_NONE,
                                 .separator = EMBER_STR_NONE,
                                 .running = 1 };
}

/* Leaves `self` as it was if the line is not CSV with this separator. */
static EmberPerfStatForm
try_parse_csv (EmberPerfStatRecord *self, EmberStr line, EmberStr separator)
{
  EmberPerfStatForm form = EMBER_PERF_STAT_FORM_NONE;

  if (separator.length > 0 && ember_csv_count_separators (line, separator) > 0)
    form = parse_csv (self, line, separator);
  if (form == EMBER_PERF_STAT_FORM_NONE)
    reset_record (self, self->time);
  return form;
}

EmberPerfStatForm
ember_perf_stat_record_parse (EmberPerfStatRecord *self, EmberStr line, EmberStr separator)
{
  reset_record (self, EMBER_NO_TIME);
  if (ember_str_has_prefix (line, "{"))
    return parse_json (self, line);

  take_time (self, &line);
  if (self->time != EMBER_NO_TIME && ember_str_has_prefix (line, " seconds "))
    return EMBER_PERF_STAT_FORM_COMMENT;

  EmberPerfStatForm form = try_parse_csv (self, line, separator);
  if (form == EMBER_PERF_STAT_FORM_NONE && ember_str_find (line, " # ") == nullptr)
    form = try_parse_csv (self, line, ember_csv_find_separator (line));

  /* Old versions write no run time, so only the usual separators are recognized there. */
  for (const char *byte = ";\t|,"; *byte != '\0' && form == EMBER_PERF_STAT_FORM_NONE; byte++)
    if (ember_str_find (line, "  ") == nullptr)
      form = try_parse_csv (self, line, (EmberStr){ byte, 1 });
  if (form != EMBER_PERF_STAT_FORM_NONE)
    return form;
  if (self->time != EMBER_NO_TIME && line.length > 0 && line.data[0] != ' ')
    return EMBER_PERF_STAT_FORM_NONE;
  return parse_text (self, line);
}
