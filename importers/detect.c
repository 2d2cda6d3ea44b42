/* Text arrives indented, quoted, or inside a log. A transformation is never applied on its appearance alone, since the
 * lines of a clean capture also start alike: it is tried on the head, and kept if the probes confirm it. */
#include "importers/detect.h"

#include "importers/io/line-prefix.h"
#include "importers/io/sanitize.h"
#include "importers/io/text-reader.h"
#include "model/base/hash.h"
#include "model/base/map.h"

static constexpr guint MAX_LAYERS = 5;
static constexpr gsize PERF_ADDRESS_WIDTH = 16;
static constexpr gsize MAX_PATTERN_LENGTH = 256;

/* A long log is probed in windows that overlap, so that one of them has the start of the capture together with enough
 * of it. A window is shorter than the head, from which the importer infers the layout. */
static constexpr gsize WINDOW_SIZE = EMBER_HEAD_SIZE / 2;
static constexpr gsize WINDOW_STEP = WINDOW_SIZE * 7 / 8;

typedef enum : guint8
{
  LAYER_FENCE,
  LAYER_KNOWN_PREFIX,
  LAYER_BANNER_PREFIX,
  LAYER_INDENTATION,
  LAYER_COMMON_PREFIX,
  N_LAYER_KINDS,
} LayerKind;

typedef struct
{
  EmberDetection detection;
  GSList *filters; /* of EmberLineFilter, outermost first */
} Match;

static void
clear_match (Match *match)
{
  g_clear_slist (&match->filters, (GDestroyNotify) ember_line_filter_free);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Match, clear_match)

static EmberStr
get_complete_lines (EmberStr text)
{
  const char *line_feed = ember_str_find_last (text, '\n');

  return ember_str_slice_before (text, line_feed != nullptr ? line_feed + 1 : text.data);
}

/* Part of any text can be a list of words and numbers, so a fragment needs stronger evidence than a whole file. */
static EmberDetection
probe_text (EmberStr text, bool is_fragment)
{
  const EmberFormat *format = ember_format_probe_text (text);
  const guint strength = ember_format_get_strength (format, text);

  if (is_fragment && strength <= EMBER_STRENGTH_WEAK)
    return (EmberDetection){};
  return (EmberDetection){ .format = format, .strength = strength };
}

static bool
has_interior_empty_line (EmberStr text)
{
  bool has_text = false, has_gap = false;
  EmberStr line;

  while (ember_text_take_line (&text, &line))
    {
      if (has_gap && line.length > 0)
        return true;
      has_gap = has_text && line.length == 0;
      has_text |= line.length > 0;
    }
  return false;
}

/* Whether the first line that starts with a tab continues with the address of a frame, which perf pads to 16 digits. */
static bool
starts_with_address (EmberStr text)
{
  EmberStr line;
  guint64 address;

  while (ember_text_take_line (&text, &line))
    if (ember_str_strip_prefix (&line, "\t") && line.length > 0)
      return line.length >= PERF_ADDRESS_WIDTH &&
             ember_str_to_hex (ember_str_trim_start ((EmberStr){ line.data, PERF_ADDRESS_WIDTH }), &address);
  return false;
}

/* perf itself pads the lines of samples without call chains with spaces, and starts those of call chains with a tab. */
static bool
is_native_indentation (const EmberFormat *format, EmberStr indentation, EmberStr text)
{
  g_autofree char *nested_tab = g_strdup_printf ("\n%.*s\t", (int) indentation.length, indentation.data);

  if (format != &ember_format_perf_script)
    return format != nullptr && ember_str_is (indentation, " ");
  if (ember_str_find (text, nested_tab) != nullptr)
    return false;
  if (ember_str_find_first (indentation, '\t') == nullptr)
    return !has_interior_empty_line (text);
  return indentation.data[0] == '\t' && has_interior_empty_line (text) && starts_with_address (text);
}

/* Returns a candidate prefix of `kind` for `text`, or nullptr. `format` is the format of the unfiltered text. */
static GRegex *
find_prefix (LayerKind kind, EmberStr text, const EmberFormat *format, guint depth, bool *has_empty_line)
{
  g_autoptr (GRegex) prefix = nullptr;
  EmberStr indentation;

  if (kind == LAYER_KNOWN_PREFIX)
    return ember_line_prefix_get_known ();
  if (kind == LAYER_BANNER_PREFIX)
    return ember_line_prefix_find_before_banner (text);
  if (kind == LAYER_INDENTATION)
    {
      prefix = ember_line_prefix_find_indentation (text, &indentation);
      if (prefix == nullptr || is_native_indentation (format, indentation, text))
        return nullptr;
      return g_steal_pointer (&prefix);
    }

  /* What is common to the lines of a readable capture belongs to it, unless it is also on the empty lines between call
   * chains, or follows a logger's timestamp. */
  prefix = ember_line_prefix_find_common (text, has_empty_line);
  if (format == nullptr || *has_empty_line || (depth > 0 && format == &ember_format_folded))
    return g_steal_pointer (&prefix);
  return nullptr;
}

static Match find_match (EmberStr text, bool is_fragment, guint depth, bool allows_inference);

/* Returns the match for `text` without a layer of `kind`, if it is better than `current`. */
static Match
/* NOLINTNEXTLINE(misc-no-recursion): bounded by MAX_LAYERS */
try_layer (LayerKind kind, EmberStr text, const EmberDetection *current, guint depth, bool is_in_log)
{
  const EmberLineFilterKind filter_kind = kind == LAYER_FENCE ? EMBER_LINE_FILTER_FENCE : EMBER_LINE_FILTER_PREFIX;
  bool has_empty_line = false;
  g_autoptr (GRegex) prefix =
      kind != LAYER_FENCE ? find_prefix (kind, text, current->format, depth, &has_empty_line) : nullptr;
  g_autoptr (GString) matched = g_string_new (nullptr);
  g_autoptr (GString) unmatched = g_string_new (nullptr);
  g_autoptr (EmberLineFilter) filter = nullptr;
  const bool is_log_prefix = kind != LAYER_FENCE && kind != LAYER_INDENTATION;
  Match match;

  if (kind != LAYER_FENCE && prefix == nullptr)
    return (Match){};
  filter = ember_line_filter_new (filter_kind, prefix);
  ember_line_filter_process (filter, text, matched, unmatched);
  ember_line_filter_finish (filter, matched);
  /* A document that quotes a few lines of a capture is not a capture. */
  if (unmatched->len == text.length || (kind == LAYER_FENCE && unmatched->len > MAX (matched->len, 1024)))
    return (Match){};

  match =
      find_match (ember_str_from_gstring (matched), is_in_log || is_log_prefix, depth + 1, kind != LAYER_COMMON_PREFIX);
  /* Any suffix of the columns of perf script is valid too, so there only a prefix of call chains is evidence. */
  if (kind == LAYER_COMMON_PREFIX && match.detection.format == &ember_format_perf_script &&
      !(has_empty_line && ember_str_find (ember_str_from_gstring (matched), "\n\t") != nullptr))
    match.detection.format = nullptr;
  /* If the other lines are a capture too, the prefix is data. Thread dumps are the exception: they are independent of
   * each other, and a log may have them from several writers. */
  if (match.detection.format == nullptr || match.detection.strength < current->strength ||
      (probe_text (ember_str_from_gstring (unmatched), false).strength >= match.detection.strength &&
       !(is_log_prefix && match.detection.format == &ember_format_jstack)))
    {
      clear_match (&match);
      return (Match){};
    }
  match.filters = g_slist_prepend (match.filters, ember_line_filter_new (filter_kind, prefix));
  match.detection.has_log_prefix |= is_log_prefix;
  return match;
}

static Match
/* NOLINTNEXTLINE(misc-no-recursion): bounded by MAX_LAYERS */
find_match (EmberStr text, bool is_fragment, guint depth, bool allows_inference)
{
  const EmberDetection detection = probe_text (text, is_fragment);

  if (text.length == EMBER_HEAD_SIZE)
    text = get_complete_lines (text);
  for (LayerKind kind = 0; kind < N_LAYER_KINDS && depth < MAX_LAYERS; kind++)
    {
      Match match;

      if (!allows_inference && kind == LAYER_COMMON_PREFIX)
        continue;
      match = try_layer (kind, text, &detection, depth, is_fragment);
      if (match.detection.format != nullptr)
        return match;
    }
  return (Match){ .detection = detection };
}

static bool
has_carriage_return_line_ends (EmberStr head)
{
  gssize balance = 0;

  if (ember_str_find_first (head, '\r') == nullptr)
    return false;
  for (gsize i = 0; i < head.length; i++)
    {
      if (head.data[i] == '\n')
        balance--;
      else if (head.data[i] == '\r' && (i + 1 == head.length || !g_ascii_iscntrl (head.data[i + 1]) ||
                                        head.data[i + 1] == '\t' || head.data[i + 1] == '\033'))
        balance++;
    }
  return balance > 0;
}

static bool
needs_sanitizing (EmberStr head)
{
  g_autoptr (GString) copy = g_string_new_len (head.data, (gssize) head.length);

  return ember_text_sanitize (copy);
}

/* Hashes the punctuation and spacing of a line, which is the same for all messages from one statement of a program. */
static guint64
hash_line_pattern (EmberStr line)
{
  char pattern[MAX_PATTERN_LENGTH];
  gsize length = 0;

  for (gsize i = 0; i < line.length && length < sizeof pattern; i++)
    {
      if (!g_ascii_isalnum (line.data[i]))
        pattern[length++] = line.data[i];
      else if (length == 0 || pattern[length - 1] != 'a')
        pattern[length++] = 'a';
    }
  return ember_hash ((EmberStr){ pattern, length });
}

/* Probing is slow, and a log repeats itself. Returns whether `window` has a line whose pattern is not in `patterns`,
 * and adds those of its first `skipped_length` bytes, which the next window will not have. */
static bool
has_new_pattern (EmberMap *patterns, EmberStr window, gsize skipped_length)
{
  const char *const skipped_end = window.data + skipped_length;
  bool has_new = false;
  EmberStr line;

  while (ember_text_take_line (&window, &line))
    {
      const guint64 pattern = hash_line_pattern (line);

      if (ember_map_lookup (patterns, pattern) != EMBER_NONE)
        continue;
      has_new = true;
      if (line.data < skipped_end)
        ember_map_add (patterns, pattern, 0);
    }
  return has_new;
}

static EmberDetection
detect_text (EmberInput *input, GCancellable *cancellable)
{
  g_auto (EmberMap) patterns = {};
  bool is_sanitized = false, is_filtered = false, has_log_prefix = false, is_in_log = false;

  if (has_carriage_return_line_ends (ember_input_get_head (input)))
    ember_input_add_filter (input, ember_line_filter_new (EMBER_LINE_FILTER_CARRIAGE_RETURN, nullptr), cancellable);

  while (!g_cancellable_is_cancelled (cancellable))
    {
      g_auto (Match) match = {};
      EmberStr head, window;

      if (!is_sanitized && needs_sanitizing (ember_input_get_head (input)))
        {
          ember_input_add_filter (input, ember_line_filter_new (EMBER_LINE_FILTER_SANITIZE, nullptr), cancellable);
          is_sanitized = true;
        }
      window = head = ember_input_get_head (input);
      if (is_in_log && !ember_input_fits_in_head (input))
        window = get_complete_lines ((EmberStr){ head.data, WINDOW_SIZE });

      if (window.length == head.length || has_new_pattern (&patterns, window, WINDOW_STEP))
        match = find_match (window, is_in_log, is_filtered ? MAX_LAYERS : 0, true);
      if (match.filters != nullptr)
        {
          for (GSList *link = match.filters; link != nullptr; link = link->next)
            ember_input_add_filter (input, link->data, cancellable);
          g_clear_slist (&match.filters, nullptr);
          has_log_prefix = match.detection.has_log_prefix;
          is_filtered = true;
          ember_map_clear (&patterns);
          continue;
        }
      if (match.detection.format != nullptr && (window.length == head.length || match.detection.format->probe (head)))
        {
          match.detection.has_log_prefix = has_log_prefix;
          return match.detection;
        }

      if (ember_input_fits_in_head (input) || ember_str_find_first (head, '\0') != nullptr)
        break;
      window = get_complete_lines ((EmberStr){ head.data, WINDOW_STEP });
      ember_input_skip (input, window.length > WINDOW_STEP / 2 ? window.length : WINDOW_STEP, cancellable);
      is_in_log = true;
    }
  return (EmberDetection){};
}

EmberDetection
ember_detect_format (EmberInput *input, GCancellable *cancellable, GError **error)
{
  const EmberStr head = ember_input_get_head (input);
  EmberDetection detection = { .format = ember_format_probe_binary (head) };
  g_autoptr (GString) sanitized_head = g_string_new_len (head.data, (gssize) head.length);
  const char *explanation;
  bool is_unsupported;

  if (detection.format != nullptr)
    {
      detection.strength = ember_format_get_strength (detection.format, head);
      return detection;
    }

  ember_text_sanitize (sanitized_head);
  explanation = ember_format_explain_unknown (ember_str_from_gstring (sanitized_head), &is_unsupported);
  if (!is_unsupported)
    detection = detect_text (input, cancellable);

  if (detection.format == nullptr && ember_input_get_error (input) != nullptr)
    g_propagate_error (error, g_error_copy (ember_input_get_error (input)));
  else if (detection.format == nullptr)
    g_set_error_literal (error, EMBER_ERROR, EMBER_ERROR_UNKNOWN_FORMAT, explanation);
  return detection;
}
