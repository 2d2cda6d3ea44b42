#include "importers/formats/jprof/jprof.h"

#include <glib/gi18n.h>

#include "importers/common/names/java.h"
#include "importers/common/names/native.h"
#include "importers/io/tokens.h"
#include "model/base/hash.h"

/* In order of rank. `phrase` identifies the metric in a column description. */
static const struct
{
  const char *id;
  const char *phrase;
  EmberUnit unit;
} known_metrics[] = {
  { "SAMPLES", "Callstack Samples", EMBER_UNIT_SAMPLES },
  { "PTT_CYCLES", "Per Thread Cycles", EMBER_UNIT_CYCLES },
  { "RAW_CYCLES", "Raw Cycles", EMBER_UNIT_CYCLES },
  { "PTT_INSTS", "Per Thread Instructions", EMBER_UNIT_INSTRUCTIONS },
  { "LAT_CYCLES", "Latency Cycles", EMBER_UNIT_CYCLES },
  { "ALLOC_BYTE", "Allocated Bytes samples", EMBER_UNIT_BYTES },
  { "AB", "Allocated Bytes", EMBER_UNIT_BYTES },
  { "AO", "Allocated Objects", EMBER_UNIT_OBJECTS },
  { "LB", "Live Bytes", EMBER_UNIT_BYTES },
  { "LO", "Live Objects", EMBER_UNIT_OBJECTS },
  { "EVENT", "Monitor Event", EMBER_UNIT_EVENTS },
  { "CLASS_LOAD", "Class Load", EMBER_UNIT_EVENTS },
  { "NOMETRICS", "Counter of Events", EMBER_UNIT_EVENTS },
  { "CALLS", "Calls to this", EMBER_UNIT_CALLS },
};

static EmberStr
get_column_name (EmberStr name, EmberStr description)
{
  return name.length > 0 ? name : ember_str_take_word (&description);
}

/* Returns an index in `known_metrics`, or its length. `description` takes precedence over `name`, because bytes can be
 * declared as "RAW_CYCLES (Callstack Allocated Bytes samples)". */
static guint
identify_metric (EmberStr name, EmberStr description)
{
  EmberStr base_name = get_column_name (name, description);

  ember_str_strip_suffix (&base_name, "_SAMPLES");
  for (guint i = 0; i < G_N_ELEMENTS (known_metrics); i++)
    if (ember_str_find (description, known_metrics[i].phrase) != nullptr)
      return i;
  for (guint i = 0; i < G_N_ELEMENTS (known_metrics); i++)
    if (ember_str_is (base_name, known_metrics[i].id))
      return i;
  return G_N_ELEMENTS (known_metrics);
}

/* "10E-03" is ten to the power of -3. */
static bool
parse_exponent (EmberStr description, const char *prefix, int *exponent)
{
  EmberStr remaining_text = ember_str_slice_after (description, prefix);
  const bool is_negative = ember_str_strip_prefix (&remaining_text, "-");
  guint64 digits;

  ember_str_strip_prefix (&remaining_text, "+");
  if (!ember_str_to_number (ember_str_take_word (&remaining_text), &digits) || digits > 18)
    return false;
  *exponent = is_negative ? -(int) digits : (int) digits;
  return true;
}

EmberJprofMeasure
ember_jprof_add_measure (EmberBuilder *builder, EmberStr name, EmberStr description, bool has_calls)
{
  const guint index = identify_metric (name, description);
  const bool is_known = index < G_N_ELEMENTS (known_metrics);
  g_autofree char *id = ember_str_to_text (is_known && name.length == 0 ? ember_str (known_metrics[index].id)
                                                                        : get_column_name (name, description));
  EmberJprofMeasure measure = { .factor = 1,
                                .is_logarithmic = ember_str_find (description, "2+Log2") != nullptr,
                                .is_sampled = !has_calls || ember_str_find (description, "Callstack") != nullptr };
  EmberMetricSpec spec = { .id = *id != '\0' ? id : "BASE",
                           .detail_label = _ ("Class"),
                           .unit = is_known ? known_metrics[index].unit : EMBER_UNIT_EVENTS,
                           .rank = index };
  int exponent = 0;

  if (parse_exponent (description, "reported as 10E", &exponent))
    {
      spec.unit = EMBER_UNIT_NANOSECONDS;
      exponent += 9;
    }
  else
    parse_exponent (description, "scaled by 10E", &exponent);
  for (exponent = MIN (exponent, 18); exponent > 0; exponent--)
    measure.factor *= 10;

  if (!measure.is_sampled)
    spec.count_kind = EMBER_COUNT_KIND_CALLS;
  else if (spec.unit == EMBER_UNIT_SAMPLES || spec.unit == EMBER_UNIT_EVENTS)
    spec.count_kind = EMBER_COUNT_KIND_SAMPLES;
  else
    spec.count_kind = EMBER_COUNT_KIND_UNKNOWN;
  measure.metric = ember_builder_add_metric (builder, &spec);
  if (measure.is_logarithmic)
    ember_builder_add_notice (builder, "rounded-values", nullptr, _ ("Rounded values"),
                              _ ("%s was logged as logarithms, so each value may be up to twice what is shown. Record "
                                 "without the log2 scaling."),
                              spec.id);
  return measure;
}

guint64
ember_jprof_scale_value (const EmberJprofMeasure *self, guint64 value)
{
  if (self->is_logarithmic && value < 2)
    return 0;
  if (self->is_logarithmic)
    value = value < 66 ? (guint64) 1 << (value - 2) : G_MAXUINT64;
  return ember_multiply_saturating (value, self->factor);
}

void
ember_jprof_parse_header_line (EmberImport *import, EmberStr line, gint64 *pid)
{
  static const struct
  {
    const char *prefix;
    const char *id;
    const char *label;
  } metadata[] = {
    { "JPROF started at", "recorded", N_ ("Started") },
    { "JPROF Options:", "options", N_ ("Options") },
    { "(JVM Info :", "java.vm", N_ ("Java VM") },
    { "(Platform :", "platform", N_ ("Platform") },
    { "Elapsed Cycles  :", "elapsed-cycles", N_ ("Elapsed cycles") },
    { "Cycles/Sec", "cycles-per-second", N_ ("Cycles per second") },
    { "Cycles_Per_sec :", "cycles-per-second", N_ ("Cycles per second") },
  };
  guint64 number;

  line = ember_str_trim (line);
  if (ember_str_strip_prefix (&line, "Process_Number_ID=") && ember_str_to_number (line, &number) &&
      number <= G_MAXINT32)
    *pid = (gint64) number;
  for (gsize i = 0; i < G_N_ELEMENTS (metadata); i++)
    {
      if (!ember_str_strip_prefix (&line, metadata[i].prefix))
        continue;
      if (metadata[i].prefix[0] == '(')
        ember_str_strip_suffix (&line, ")");
      ember_builder_add_metadata (import->builder, metadata[i].id, _ (metadata[i].label), ember_str_trim (line));
    }
}

static EmberFrameKind
get_kind_for_prefix (char letter)
{
  static const struct
  {
    const char *letters;
    EmberFrameKind kind;
  } kinds[] = { { "I", EMBER_FRAME_KIND_INTERPRETED },
                { "L", EMBER_FRAME_KIND_INLINED },
                { "NUF", EMBER_FRAME_KIND_NATIVE },
                { "BC", EMBER_FRAME_KIND_VM },
                { "K", EMBER_FRAME_KIND_KERNEL } };

  for (gsize i = 0; letter != '\0' && i < G_N_ELEMENTS (kinds); i++)
    if (strchr (kinds[i].letters, g_ascii_toupper (letter)) != nullptr)
      return kinds[i].kind;
  return EMBER_FRAME_KIND_COMPILED;
}

/* Moves the suffix `@File.java` or `@File.java:123` from `name` to `frame`. */
static void
strip_location (EmberSymbols *symbols, EmberStr *name, EmberFrame *frame)
{
  const char *at = ember_str_find_last (*name, '@');
  EmberStr location = ember_str_slice_from (*name, at != nullptr ? at + 1 : ember_str_get_end (*name));
  const EmberStr file = ember_str_take_until (&location, ':');

  if (at == nullptr || ember_str_find_first (file, '.') == nullptr || ember_str_find_first (file, ')') != nullptr)
    return;
  *name = ember_str_slice_before (*name, at);
  frame->file = ember_symbols_add_string (symbols, file);
  frame->line = ember_str_to_line (location);
}

static EmberFrameId
parse_frame (EmberSymbols *symbols, EmberStr name)
{
  const char letter = *(name.length > 2 && name.data[1] == ':' ? name.data : "");
  EmberFrame frame = { .function = EMBER_NONE, .offset = EMBER_NO_OFFSET, .kind = get_kind_for_prefix (letter) };

  if (letter != '\0')
    name = ember_str_slice_from (name, name.data + 2);
  strip_location (symbols, &name, &frame);
  const char *bracket = ember_str_find_first (name, '(');

  if (ember_str_has_prefix (name, "addr_") || ember_str_has_prefix (name, "unresolved_0x") ||
      ember_str_is (name, "List_of_Unresolved_Addresses"))
    return ember_symbols_add_pseudo_frame (symbols, "[unknown]");
  if ((letter == 'U' || letter == 'K') && bracket != nullptr && ember_str_has_suffix (name, ")"))
    frame.function =
        ember_native_add_function (symbols, ember_str_from_range (bracket + 1, ember_str_get_end (name) - 1),
                                   ember_native_normalize_module (ember_str_slice_before (name, bracket)));
  else if (!ember_str_strip_prefix (&name, "Function."))
    frame.function = ember_java_add_symbol (symbols, name, true);
  if (frame.function == EMBER_NONE)
    {
      frame.function = ember_native_add_function (symbols, name, EMBER_STR_NONE);
      if (frame.kind == EMBER_FRAME_KIND_COMPILED)
        frame.kind = EMBER_FRAME_KIND_NATIVE;
    }

  /* Time spent compiling a method is not time spent running it. */
  if (letter == 'C')
    {
      g_autofree char *pseudo_name =
          g_strdup_printf ("[compiling %s]", ember_symbols_get_function (symbols, frame.function)->name);

      return ember_symbols_add_pseudo_frame (symbols, pseudo_name);
    }
  return ember_symbols_add_frame (symbols, &frame);
}

EmberFrameId
ember_jprof_add_frame (EmberSymbols *symbols, EmberMap *cache, EmberStr name)
{
  const guint64 key = ember_hash (name);
  const EmberFrameId frame = ember_map_lookup (cache, key);

  return frame != EMBER_NONE ? frame : ember_map_add (cache, key, parse_frame (symbols, name));
}

/* `name` is like `0000b566_Thread-8`. The label can change from "unknown_thread", so the tid is the key. */
EmberThreadId
ember_jprof_add_thread (EmberSymbols *symbols, EmberMap *cache, EmberStr name, gint64 pid)
{
  const guint64 key = ember_hash (name);
  EmberThreadId thread = ember_map_lookup (cache, key);
  EmberStr label = name;
  guint64 tid;

  if (thread != EMBER_NONE)
    return thread;

  const EmberStr digits = ember_str_take_until (&label, '_');
  if (digits.length == 8 && ember_str_to_hex (digits, &tid))
    thread = ember_symbols_add_thread (symbols, tid, (gint64) tid, false);
  else
    {
      thread = ember_symbols_add_thread (symbols, key, EMBER_NO_ID, false);
      label = name;
    }
  ember_symbols_set_thread_name (symbols, thread, label, ember_str_is (label, "unknown_thread") ? 0 : key | 1);
  ember_symbols_set_thread_pid (symbols, thread, pid);
  return ember_map_add (cache, key, thread);
}
