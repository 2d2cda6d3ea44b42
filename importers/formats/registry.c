/* The table of formats, and the error messages for unsupported files. */
#include "importers/formats/format.h"

#include <glib/gi18n.h>

#include "importers/formats/perf/layout.h"
#include "importers/io/text-reader.h"

static const EmberFormat *const binary_formats[] = {
  &ember_format_jfr,
  &ember_format_perf_data,
  &ember_format_pprof,
  &ember_format_hpl,
};

/* In probe order: formats with a header come first, and the one with the most false positives comes last. */
static const EmberFormat *const text_formats[] = {
  &ember_format_oprofile_xml, &ember_format_tprof,       &ember_format_hprof,  &ember_format_jprof_rt,
  &ember_format_jprof_gen,    &ember_format_hprof_pairs, &ember_format_itrace, &ember_format_oprofile_text,
  &ember_format_aix_tprof,    &ember_format_jstack,      &ember_format_ljp,    &ember_format_perf_stat,
  &ember_format_perf_script,  &ember_format_folded,
};

/* Unsupported formats that get a specific error message. */
static const struct
{
  const char *signature;
  const char *required_text; /* nullptr, or text that must occur in the head */
  const char *advice;
} unsupported_formats[] = {
  { "JAVA PROFILE 1.0.", nullptr,
    N_ ("This is a binary HPROF file or Java heap dump. Open it in a heap analyzer, or record HPROF text with "
        "format=a.") },
  { "\177ELF", nullptr, N_ ("This is a program or a core dump, not a capture of one running.") },
  { "DAE\n", nullptr,
    N_ ("This is one of OProfile’s sample files. Print a report with opreport -X -l -d -g, and open that.") },
  { "<?xml", "<svg", N_ ("This is an SVG image. Open the capture that it was made from.") },
  { "<!DOCTYPE html", nullptr,
    N_ ("This is an HTML page. Open the capture that it was made from, or save the text alone.") },
  { "<?xml", nullptr,
    N_ ("This is XML, but not an OProfile report. The .etm files of AIX tprof are undocumented and cannot be read: run "
        "tprof without -X, and open the .prof file.") },
  { "0SECTION", nullptr,
    N_ ("This is a javacore of an IBM or OpenJ9 JVM, which cannot be read. Take a dump with jstack or jcmd PID "
        "Thread.print.") },
  { "{", "\"threadDump\"",
    N_ ("This is a thread dump in JSON, which cannot be read. Take it with jcmd PID Thread.dump_to_file "
        "-format=plain.") },
  { "{", "speedscope",
    N_ ("This is a speedscope file, which cannot be read. Open the capture that it was made from.") },
  { "{", "\"callFrame\"",
    N_ ("This is a CPU profile of Chrome or Node.js, which cannot be read. Record Node.js with perf and "
        "--perf-basic-prof.") },
  { "{", "\"traceEvents\"", N_ ("This is a Chrome trace, which cannot be read. Open it in Perfetto.") },
  { "# callgrind format", nullptr, N_ ("This is a Callgrind profile, which cannot be read. Open it in KCachegrind.") },
  { "{\"log\":\"", nullptr,
    N_ ("This is a log of Docker in JSON. Print it with docker logs, or with jq -j .log, and open that.") },
  { "%PDF-", nullptr, N_ ("This is a PDF document, not a capture.") },
};

/* Returns nullptr unless `head` matches a row of `unsupported_formats`. */
static const char *
find_advice (EmberStr head)
{
  for (gsize i = 0; i < G_N_ELEMENTS (unsupported_formats); i++)
    if (ember_str_has_prefix (head, unsupported_formats[i].signature) &&
        (unsupported_formats[i].required_text == nullptr ||
         ember_str_find (head, unsupported_formats[i].required_text) != nullptr))
      return _ (unsupported_formats[i].advice);
  return nullptr;
}

const EmberFormat *
ember_format_probe_binary (EmberStr head)
{
  for (gsize i = 0; i < G_N_ELEMENTS (binary_formats); i++)
    if (binary_formats[i]->probe (head))
      return binary_formats[i];
  return nullptr;
}

const EmberFormat *
ember_format_probe_text (EmberStr head)
{
  for (gsize i = 0; i < G_N_ELEMENTS (text_formats); i++)
    if (text_formats[i]->probe (head))
      return text_formats[i];
  return nullptr;
}

/* Whether a line has two frames and a count. In prose and source code, a blank follows a semicolon. */
static bool
has_folded_stack (EmberStr head)
{
  EmberStr line;

  while (ember_text_take_line (&head, &line))
    {
      const EmberStr count = ember_str_take_last_word (&line);
      const EmberStr callees = ember_str_slice_after (line, ";");

      if (callees.length > 0 && !ember_is_blank (callees.data[0]) && ember_is_digit (count.data[0]))
        return true;
    }
  return false;
}

guint
ember_format_get_strength (const EmberFormat *format, EmberStr head)
{
  guint strength = EMBER_STRENGTH_WEAK + 2 + G_N_ELEMENTS (binary_formats) + G_N_ELEMENTS (text_formats);

  if (format == nullptr)
    return 0;
  if (format == &ember_format_folded)
    return EMBER_STRENGTH_WEAK + has_folded_stack (head);
  /* Counters are often saved next to a profile, and have no stacks. */
  if (format == &ember_format_perf_stat)
    return EMBER_STRENGTH_WEAK + 2;

  for (gsize i = 0; i < G_N_ELEMENTS (binary_formats); i++, strength--)
    if (binary_formats[i] == format)
      return strength;
  for (gsize i = 0; i < G_N_ELEMENTS (text_formats); i++, strength--)
    if (text_formats[i] == format)
      return strength;
  g_return_val_if_reached (0);
}

bool
ember_format_is_uncertain (const EmberFormat *format, EmberStr head)
{
  if (format == &ember_format_perf_script)
    return !ember_perf_find_layout (head).has_times;
  return ember_format_get_strength (format, head) == EMBER_STRENGTH_WEAK;
}

const char *
ember_format_explain_unknown (EmberStr head, bool *is_unsupported)
{
  const char *advice = find_advice (head);

  /* These two formats share their signatures with files that are not read. */
  *is_unsupported = advice != nullptr && !ember_format_oprofile_xml.probe (head) && !ember_format_hprof.probe (head);
  if (advice != nullptr)
    return advice;
  if (head.length == 0)
    return _ ("The file is empty. A profiler that is killed often leaves it so.");
  return _ ("Its contents are not those of any capture that Emberline reads, such as a JFR recording, "
            "perf script text or folded stacks");
}
