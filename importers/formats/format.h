/* The interface of an importer. A new format needs its declaration here and a row in registry.c. */
#pragma once

#include "importers/io/context.h"

typedef struct
{
  const char *id;
  const char *name; /* marked with N_() */
  /* Returns whether a file that starts with `head` has this format. */
  bool (*probe) (EmberStr head);
  /* Imports the readable part of the input and adds a notice for the rest. Fails only if no part is readable. */
  bool (*import) (EmberImport *import, GError **error);
  bool accepts_directory;
} EmberFormat;

extern const EmberFormat ember_format_aix_tprof;
extern const EmberFormat ember_format_folded;
extern const EmberFormat ember_format_hpl;
extern const EmberFormat ember_format_hprof;
extern const EmberFormat ember_format_hprof_pairs;
extern const EmberFormat ember_format_itrace;
extern const EmberFormat ember_format_jfr;
extern const EmberFormat ember_format_jprof_gen;
extern const EmberFormat ember_format_jprof_rt;
extern const EmberFormat ember_format_jstack;
extern const EmberFormat ember_format_ljp;
extern const EmberFormat ember_format_oprofile_text;
extern const EmberFormat ember_format_oprofile_xml;
extern const EmberFormat ember_format_perf_data;
extern const EmberFormat ember_format_perf_script;
extern const EmberFormat ember_format_perf_stat;
extern const EmberFormat ember_format_pprof;
extern const EmberFormat ember_format_tprof;

/* Each returns the first format whose probe accepts `head`, or nullptr. */
const EmberFormat *ember_format_probe_binary (EmberStr head);
const EmberFormat *ember_format_probe_text (EmberStr head);

/* The strength of lines that are just a name and a number. */
static constexpr guint EMBER_STRENGTH_WEAK = 1;

/* Ranks the evidence that `head` is a profile in `format`, whose probe accepts it. Returns 0 if `format` is nullptr. */
guint ember_format_get_strength (const EmberFormat *format, EmberStr head);

/* Whether ordinary text could have passed the probe of `format` on `head`, so that the parser has to confirm it. */
bool ember_format_is_uncertain (const EmberFormat *format, EmberStr head);

/* Returns the message for a file that no probe accepts. Sets `is_unsupported` to whether `head` has the signature of a
 * format that is not read; text in such a file that resembles a capture is none. */
const char *ember_format_explain_unknown (EmberStr head, bool *is_unsupported);
