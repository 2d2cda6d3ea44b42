#include "importers/io/line-prefix.h"

#include "importers/io/text-reader.h"

static constexpr gsize MAX_PREFIX_LENGTH = 256;
static constexpr guint MIN_LINE_COUNT = 2;

#define MONTH "(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)"
#define TIME "\\d\\d:\\d\\d:\\d\\d(?:[.,:]\\d+)?(?:Z| ?[+-]\\d\\d:?\\d\\d| UTC| [AP]M)?"
#define ISO_TIME "\\d{4}-\\d\\d-\\d\\dT" TIME
#define DATE \
  "(?:\\d{1,4}[-/.]\\d\\d?[-/.]\\d{1,4}[T _]|\\d\\d-" MONTH "-\\d{4} |(?:[A-Z][a-z]{2} )?" MONTH " [ \\d]?\\d )"
#define UPTIME "\\[ *\\d+\\.\\d{3,9}\\]"
#define LEVEL "(?:TRACE|DEBUG|INFO|NOTICE|WARN|WARNING|ERROR|SEVERE)"

/* The first alternative that matches is used. Nested prefixes are stripped one at a time. */
static const char known_prefixes[] =
    "(?:"
    /* CRI: containerd and CRI-O */
    ISO_TIME " (?<source>stdout|stderr) (?:F|(?<partial>P))"
    /* journalctl, syslog and Heroku */
    "|(?:" DATE TIME "|" UPTIME ") (?<source>(?:[\\w.-]+ )?[\\w./@()-]+\\[[\\w.]+\\]):"
    "|(?:" MONTH " [ \\d]\\d " TIME "|" ISO_TIME ") (?<source>[a-z][\\w.-]* [a-z][\\w./@-]*):"
    /* Cloud Foundry */
    "| *" ISO_TIME " (?<source>\\[[A-Z]+/[\\w/]+\\] (?:OUT|ERR))"
    /* Android's logcat */
    "|\\d\\d-\\d\\d " TIME " +(?<source>\\d+) +\\d+ [VDIWEF] [^:\\n]{1,64}:"
    /* GitLab CI */
    "|" ISO_TIME " \\d\\d[OE]"
    /* gh run view --log: the job and the step */
    "|(?<source>[^\\t\\n]{1,128})\\t[^\\t\\n]{1,128}\\t" ISO_TIME
    /* docker logs -t, kubectl logs --timestamps, GitHub Actions, Jenkins, ts and dmesg */
    "|" DATE "?" TIME ":?|\\[" DATE "?" TIME "\\]:?|" UPTIME
    /* kubectl logs --prefix */
    "|\\[(?<source>pod/[^] \\n]+)\\]"
    /* Java Service Wrapper */
    "|[A-Z]+ *\\| (?<source>jvm \\d+|wrapperp?) *\\| " DATE TIME " \\|"
    /* docker compose */
    "|(?<source>[\\w.-]+[-_]\\d+) +\\||(?<source>[\\w.-]+)  +\\|"
    /* docker build */
    "|(?<source>#\\d+) \\d+\\.\\d+"
    /* Maven and most logging libraries */
    "|\\[" LEVEL " ?\\]|" LEVEL ":?"
    ")(?:[ \\t]|(?=\\r?$))"
    /* Quoted mail, cat -n */
    "|>(?: |(?=[>\\t]|\\r?$))| {0,5}\\d{1,6}(?<=[ \\d]{6})\\t";

static GRegex *
compile_pattern (const char *pattern)
{
  return g_regex_new (pattern, G_REGEX_ANCHORED | G_REGEX_RAW | G_REGEX_DUPNAMES | G_REGEX_NEWLINE_LF, 0, nullptr);
}

GRegex *
ember_line_prefix_get_known (void)
{
  static GRegex *regex;

  if (g_once_init_enter (&regex))
    g_once_init_leave (&regex, compile_pattern (known_prefixes));
  return g_regex_ref (regex);
}

/* Removes and returns a sequence of digits, a sequence of spaces, or one other byte. */
static EmberStr
take_token (EmberStr *text)
{
  EmberStr token = { text->data, 1 };

  while (token.length < text->length &&
         ((ember_is_digit (token.data[0]) && ember_is_digit (token.data[token.length])) ||
          (token.data[0] == ' ' && token.data[token.length] == ' ')))
    token.length++;
  *text = ember_str_slice_from (*text, ember_str_get_end (token));
  return token;
}

/* Returns a regex for the prefixes that differ from `example` only in their numbers and the padding of those. */
static GRegex *
compile_example (EmberStr example)
{
  g_autoptr (GString) pattern = g_string_new (nullptr);
  EmberStr remaining = ember_str_trim (example);
  const gsize separator_length = example.length - ember_str_trim_end (example).length;

  if (example.length == 0 || example.length > MAX_PREFIX_LENGTH)
    return nullptr;
  if (remaining.length > 0)
    g_string_append (pattern, "[ \\t]*");
  while (remaining.length > 0)
    {
      const EmberStr token = take_token (&remaining);

      if (ember_is_digit (token.data[0]))
        g_string_append (pattern, "\\d++");
      else if (token.data[0] == ' ')
        g_string_append (pattern, " ++");
      else
        g_string_append_printf (pattern, "\\x%02x", (guchar) token.data[0]);
    }

  g_string_append (pattern, "(?:");
  for (gsize i = example.length - separator_length; i < example.length; i++)
    g_string_append_printf (pattern, "\\x%02x", (guchar) example.data[i]);
  g_string_append (pattern, "|[ \\t]*+(?=\\r?$))");
  return compile_pattern (pattern->str);
}

static EmberStr
get_line_before (EmberStr text, const char *position)
{
  const char *line_feed = ember_str_find_last (ember_str_slice_before (text, position), '\n');

  return ember_str_from_range (line_feed != nullptr ? line_feed + 1 : text.data, position);
}

GRegex *
ember_line_prefix_find_before_banner (EmberStr text)
{
  static const char *const banners[] = { "Full thread dump ", "JAVA PROFILE 1.0", " Performance counter stats for " };
  const char *position = ember_str_find (text, " tid=0x");

  /* A thread's header is the most reliable, since a logger may have prefixed only the first line of a message. */
  if (position != nullptr)
    {
      const EmberStr header = get_line_before (text, position);
      const char *quote = ember_str_find_first (header, '"');

      if (quote != nullptr)
        return compile_example (ember_str_slice_before (header, quote));
    }
  for (gsize i = 0; i < G_N_ELEMENTS (banners); i++)
    {
      position = ember_str_find (text, banners[i]);
      if (position != nullptr)
        return compile_example (get_line_before (text, position));
    }
  return nullptr;
}

/* Returns the start of `example` that `line` has too, apart from numbers and their padding. */
static EmberStr
intersect_prefix (EmberStr example, EmberStr line)
{
  EmberStr remaining = ember_str_trim_start (example);

  line = ember_str_trim_start (line);
  while (remaining.length > 0 && line.length > 0)
    {
      const EmberStr expected = take_token (&remaining);
      const EmberStr actual = take_token (&line);

      if (expected.data[0] != actual.data[0] && !(ember_is_digit (expected.data[0]) && ember_is_digit (actual.data[0])))
        return ember_str_slice_before (example, expected.data);
    }
  /* The prefix of an empty line has lost its trailing blank. */
  if (remaining.length > 0 && ember_is_blank (remaining.data[0]))
    return ember_str_slice_before (example, remaining.data + 1);
  return ember_str_slice_before (example, remaining.data);
}

/* Shortens a common prefix to its last delimiter or, without one, to its last word. */
static EmberStr
trim_to_delimiter (EmberStr prefix)
{
  EmberStr words = EMBER_STR_NONE;

  /* The frames of a folded stack are no prefix. */
  prefix = ember_str_take_until (&prefix, ';');
  if (ember_str_has_suffix (prefix, ":") && !ember_str_has_suffix (prefix, "::"))
    return prefix;
  for (; prefix.length >= 2; prefix.length--)
    {
      const char previous = prefix.data[prefix.length - 2];

      if (!ember_is_blank (prefix.data[prefix.length - 1]) || ember_is_blank (previous))
        continue;
      if (ember_str_find_first (ember_str (":|]>)-"), previous) != nullptr)
        return prefix;
      if (words.length == 0 && !ember_is_digit (previous))
        words = prefix;
    }
  return words;
}

GRegex *
ember_line_prefix_find_common (EmberStr text, bool *has_empty_line)
{
  EmberStr prefix = EMBER_STR_NONE, line;
  gsize min_line_length = G_MAXSIZE;
  EmberStr shortest_line = EMBER_STR_NONE;
  guint line_count = 0;

  /* The first line may be a shell prompt. */
  ember_text_take_line (&text, &line);
  while (ember_text_take_line (&text, &line))
    {
      if (line.length == 0)
        continue;
      if (line_count++ == 0 || (ember_str_equal (prefix, shortest_line) && line.length > prefix.length &&
                                intersect_prefix (prefix, line).length == prefix.length))
        prefix = (EmberStr){ line.data, MIN (line.length, MAX_PREFIX_LENGTH) };
      if (line.length < min_line_length)
        {
          min_line_length = line.length;
          shortest_line = line;
        }
      prefix = intersect_prefix (intersect_prefix (prefix, shortest_line), line);
      if (ember_str_trim (prefix).length == 0)
        return nullptr;
    }

  prefix = trim_to_delimiter (prefix);
  *has_empty_line = intersect_prefix (shortest_line, prefix).length == shortest_line.length;
  return line_count >= MIN_LINE_COUNT ? compile_example (prefix) : nullptr;
}

GRegex *
ember_line_prefix_find_indentation (EmberStr text, EmberStr *indentation)
{
  gsize line_count = 0, indented_count = 0;
  bool starts_paragraph = true, is_indented = false;
  EmberStr line;

  *indentation = EMBER_STR_NONE;
  while (ember_text_take_line (&text, &line))
    {
      gsize length = 0;

      if (starts_paragraph)
        is_indented = line.length > 0 && ember_is_blank (line.data[0]);
      starts_paragraph = line.length == 0;
      line_count += line.length > 0;
      if (line.length == 0 || !is_indented)
        continue;

      if (indented_count++ == 0)
        *indentation = ember_str_slice_before (line, ember_str_trim_start (line).data);
      while (length < MIN (indentation->length, line.length) && line.data[length] == indentation->data[length])
        length++;
      indentation->length = length;
    }
  return 2 * indented_count >= line_count ? compile_example (*indentation) : nullptr;
}
