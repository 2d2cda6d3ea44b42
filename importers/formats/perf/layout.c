#include "importers/formats/perf/layout.h"

#include <glib/gi18n.h>

#include "importers/formats/perf/frame.h"
#include "importers/io/text-reader.h"

static constexpr guint PROBE_LINE_COUNT = 600;
/* In nanoseconds. A sched_switch period of at least this value is a sleep duration, not a sampling interval. */
static constexpr guint64 MIN_SLEEP_DURATION = 2000;

typedef struct
{
  guint n_timed, n_untimed, n_bare, n_headerless;
  guint n_with_tid; /* untimed headers that have a thread id */
  guint n_foreign;  /* lines after the first frame that perf does not write */
  guint n_leading;  /* such lines before the first frame */
  guint n_frames, n_with_dso;
  guint n_switches, n_long_switches;
} LineCounts;

/* Stricter than the parser, which runs only after the format is detected. */
static bool
count_frame (LineCounts *counts, EmberStr line, bool is_aligned)
{
  EmberPerfFrame frame;

  if (!ember_perf_parse_frame (line, false, &frame) || !(frame.has_dso || frame.is_inlined || is_aligned))
    return false;
  counts->n_frames++;
  counts->n_with_dso +=
      frame.has_dso || frame.is_inlined || (frame.symbol.length > 4 && ember_str_has_suffix (frame.symbol, ".so)"));
  return true;
}

static bool
count_chain_line (LineCounts *counts, EmberStr line)
{
  EmberStr remaining_text = line;

  ember_str_take_word (&remaining_text);
  return count_frame (counts, line,
                      line.length > 0 && ember_is_blank (line.data[0]) &&
                          remaining_text.data - line.data > EMBER_PERF_ADDRESS_WIDTH);
}

static bool
count_payload (LineCounts *counts, EmberStr payload)
{
  const char *address = ember_perf_find_address (payload);

  return count_frame (counts, address != nullptr ? ember_str_slice_from (payload, address) : payload,
                      address != nullptr);
}

bool
ember_perf_is_auxiliary_line (EmberStr line)
{
  static const char *const prefixes[] = {
    "#",    "|",        "PERF_RECORD_",          "[0/net",         "4/user", "ABI:", "0x", "ilen:", "insn:",
    "IPC:", "Warning:", "Check IO/CPU overload", "[ perf record:", nullptr
  };

  return ember_str_has_any_prefix (ember_str_trim_start (line), prefixes);
}

/* `line` is neither a header nor a frame. Between two blank lines, it is a header with an empty chain. */
static bool
is_foreign_line (EmberStr previous, EmberStr line, EmberStr next)
{
  EmberPerfLocation location;

  return (previous.length > 0 || next.length > 0) && !ember_perf_parse_location (line, &location) &&
         !ember_perf_is_auxiliary_line (line) && ember_str_find (line, "PERF_RECORD_") == nullptr;
}

static void
count_line (LineCounts *counts, EmberStr previous, EmberStr line, EmberStr next)
{
  LineCounts ignored_counts = {};
  const bool has_chain = count_chain_line (&ignored_counts, next);
  EmberPerfRecordHeader header;

  if (line.data[0] != '\t' && ember_perf_parse_timed_header (line, &header))
    {
      const bool is_switch = ember_str_is (header.event, "sched:sched_switch");

      counts->n_timed +=
          (!has_chain && count_payload (counts, header.payload)) || has_chain || header.is_side_band ||
          ((header.event.length > 0 || header.has_period) && ember_perf_parse_task_fields (header.task_text).has_tid);
      counts->n_switches += is_switch;
      counts->n_long_switches += is_switch && header.has_period && header.period >= MIN_SLEEP_DURATION;
    }
  else if (line.data[0] != '\t' && ember_perf_parse_untimed_header (line, &header) &&
           ((has_chain && previous.length <= 1) ||
            (header.payload.length > 0 && count_payload (counts, header.payload) && !has_chain)))
    {
      counts->n_untimed++;
      counts->n_with_tid += ember_perf_parse_task_fields (header.task_text).has_tid;
    }
  else if (count_chain_line (counts, line))
    counts->n_headerless += previous.length == 0 && line.data[0] == '\t';
  else if ((has_chain && previous.length <= 1) ||
           (!has_chain && line.data[0] == ' ' &&
            ember_perf_find_address (line) > line.data + EMBER_PERF_ADDRESS_WIDTH && count_payload (counts, line)))
    counts->n_bare++;
  else if (counts->n_frames > 0)
    counts->n_foreign += is_foreign_line (previous, line, next);
  else
    counts->n_leading += is_foreign_line (previous, line, next);
}

static double
parse_header_time (EmberStr head, const char *key)
{
  EmberStr remaining_text = ember_str_slice_after (head, key);
  g_autofree char *number = ember_str_dup (ember_str_take_until (&remaining_text, '\n'));

  return g_ascii_strtod (number, nullptr);
}

EmberPerfLayout
ember_perf_find_layout (EmberStr head)
{
  EmberPerfLayout self = { .head = head,
                           .first_time = parse_header_time (head, "\n# time of first sample :"),
                           .last_time = parse_header_time (head, "\n# time of last sample :") };
  EmberStr previous = EMBER_STR_NONE, line, next = EMBER_STR_NONE;
  LineCounts counts = {};

  for (guint n_lines = 0; (head.length > 0 || next.length > 0) && n_lines < PROBE_LINE_COUNT; previous = line)
    {
      line = next;
      next = EMBER_STR_NONE;
      ember_text_take_line (&head, &next);
      if (line.length == 0 || ember_str_has_prefix (line, "# ") || ember_str_is (line, "#"))
        continue;
      count_line (&counts, previous, line, next);
      n_lines += counts.n_frames > 0;
    }

  self.has_times = counts.n_timed > 0;
  self.is_bare = !self.has_times && counts.n_bare > counts.n_untimed;
  self.is_headerless = counts.n_timed + counts.n_untimed + counts.n_bare == 0;
  self.n_records = counts.n_timed + counts.n_untimed + counts.n_bare + counts.n_headerless;
  /* Other tools also print stacks with addresses, but with a count or a delimiter after each. Without a DSO, an
   * indented word such as `add` in any text parses as an address, so the leading lines count too. */
  if (counts.n_with_dso == 0)
    counts.n_foreign += counts.n_leading;
  if (!self.has_times && counts.n_with_tid == 0 && counts.n_foreign >= self.n_records)
    self.n_records = 0;
  self.has_dso_column = counts.n_with_dso * 4 > counts.n_frames;
  self.is_injected = counts.n_long_switches * 2 > counts.n_switches;
  return self;
}

guint64
ember_perf_find_fixed_period (const EmberPerfLayout *self, EmberStr event)
{
  g_autofree char *prefix = g_strdup_printf ("# event : name = %.*s, ", (int) event.length, event.data);
  EmberStr head = self->head;
  guint64 period;

  while ((head = ember_str_slice_after (head, prefix)).length > 0)
    {
      const EmberStr line = ember_str_trim_end (ember_str_take_until (&head, '\n'));
      EmberStr remaining_text = ember_str_slice_after (line, "sample_freq } = ");

      if (ember_str_find (line, " freq = 1") == nullptr &&
          ember_str_to_number (ember_str_take_until (&remaining_text, ','), &period))
        return period;
    }
  return 0;
}

/* The command line is omitted, since it can contain passwords. */
void
ember_perf_add_header_metadata (const EmberPerfLayout *self, EmberBuilder *builder)
{
  static const struct
  {
    const char *key;
    const char *id;
    const char *label;
  } metadata[] = {
    { "captured on", "recorded", N_ ("Recorded") },
    { "hostname", "host", N_ ("Host") },
    { "os release", "kernel", N_ ("Kernel") },
    { "arch", "architecture", N_ ("Architecture") },
    { "cpudesc", "processor", N_ ("Processor") },
    { "nrcpus online", "cpu-count", N_ ("CPUs") },
    { "perf version", "perf.version", N_ ("perf version") },
  };
  EmberStr head = self->head, line;

  while (ember_text_take_line (&head, &line))
    {
      if (!ember_str_strip_prefix (&line, "# "))
        continue;
      const EmberStr key = ember_str_trim (ember_str_take_until (&line, ':'));
      for (gsize i = 0; i < G_N_ELEMENTS (metadata); i++)
        if (ember_str_is (key, metadata[i].key))
          ember_builder_add_metadata (builder, metadata[i].id, _ (metadata[i].label), ember_str_trim (line));
    }
}
