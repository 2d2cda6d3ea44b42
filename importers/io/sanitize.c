#include "importers/io/sanitize.h"

static constexpr char ESCAPE = '\033';
static constexpr gsize DIGIT_GROUP_LENGTH = 3;

/* No-break, figure, narrow no-break, en, em and thin space. */
static const char *const spaces[] = { "\u00a0", "\u2007", "\u202f", "\u2002", "\u2003", "\u2009", nullptr };
static const char *const zero_width_characters[] = { "\u200b", "\ufeff", nullptr };

/* Every byte of a text capture passes through this loop, so it tests a vector at a time and has no early exit. */
bool
ember_text_is_plain_ascii (EmberStr text)
{
  typedef signed char Vector [[gnu::vector_size (16)]];
  Vector sign_bits = {};
  gsize index = 0;

  for (; index + 4 * sizeof (Vector) <= text.length; index += 4 * sizeof (Vector))
    {
      Vector a, b, c, d;

      memcpy (&a, text.data + index, sizeof a);
      memcpy (&b, text.data + index + sizeof a, sizeof b);
      memcpy (&c, text.data + index + 2 * sizeof a, sizeof c);
      memcpy (&d, text.data + index + 3 * sizeof a, sizeof d);
      sign_bits |= a | b | c | d | (a == ESCAPE) | (b == ESCAPE) | (c == ESCAPE) | (d == ESCAPE);
    }
  for (; index < text.length; index++)
    if ((guchar) text.data[index] >= 0x80 || text.data[index] == ESCAPE)
      return false;
  for (index = 0; index < sizeof (Vector); index++)
    if (sign_bits[index] < 0)
      return false;
  return true;
}

static bool
strip_any_prefix (EmberStr *text, const char *const *prefixes)
{
  while (*prefixes != nullptr && !ember_str_strip_prefix (text, *prefixes))
    prefixes++;
  return *prefixes != nullptr;
}

/* Strips up to `max_count` leading bytes in the range from `low` to `high`, and returns their number. */
static gsize
strip_range (EmberStr *text, char low, char high, gsize max_count)
{
  gsize count = 0;

  while (count < MIN (text->length, max_count) && text->data[count] >= low && text->data[count] <= high)
    count++;
  *text = ember_str_slice_from (*text, text->data + count);
  return count;
}

/* The sequences of ECMA-48: control sequences such as colours, operating system commands such as titles and hyperlinks,
 * and character set designations. Any other ESC byte stays. */
static bool
strip_escape_sequence (EmberStr *text)
{
  EmberStr remaining = *text;
  bool is_complete = false;

  if (ember_str_strip_prefix (&remaining, "\033["))
    {
      strip_range (&remaining, '0', '?', G_MAXSIZE);
      is_complete = strip_range (&remaining, '@', '~', 1) == 1;
    }
  else if (ember_str_strip_prefix (&remaining, "\033]"))
    {
      while (remaining.length > 0 && (guchar) remaining.data[0] >= ' ')
        remaining = ember_str_slice_from (remaining, remaining.data + 1);
      is_complete = ember_str_strip_prefix (&remaining, "\a") || ember_str_strip_prefix (&remaining, "\033\\");
    }
  else if (ember_str_strip_prefix (&remaining, "\033("))
    is_complete = strip_range (&remaining, '0', '~', 1) == 1;
  else if (ember_str_strip_prefix (&remaining, "\033"))
    is_complete = strip_range (&remaining, '=', '>', 1) == 1;

  if (is_complete)
    *text = remaining;
  return is_complete;
}

/* Several locales group digits with a no-break space, as in the counts of perf stat. `group_end` is the end of the
 * previous such separator in `before`, or nullptr. */
static bool
is_digit_separator (EmberStr before, EmberStr after, const char *group_end)
{
  gsize digit_count = 0;

  while (digit_count <= DIGIT_GROUP_LENGTH && before.length > 0 && ember_is_digit (before.data[before.length - 1]))
    {
      before.length--;
      digit_count++;
    }
  return digit_count > 0 && digit_count <= DIGIT_GROUP_LENGTH &&
         strip_range (&after, '0', '9', DIGIT_GROUP_LENGTH + 1) == DIGIT_GROUP_LENGTH &&
         (before.length == 0 || ember_str_get_end (before) == group_end ||
          g_ascii_isspace (ember_str_get_end (before)[-1]));
}

/* Writes the line to `output`, which may overlap it from below, and returns the end of what was written. */
static char *
sanitize_line (EmberStr line, char *output)
{
  /* If every space of the line was replaced, a no-break space between digits separates two fields. */
  const bool has_space = ember_str_find_first (line, ' ') != nullptr;
  const char *const start = output;
  const char *group_end = nullptr;

  while (line.length > 0)
    {
      const char *const character = line.data;

      if (*character == ESCAPE && strip_escape_sequence (&line))
        continue;
      if ((guchar) *character >= 0x80 && strip_any_prefix (&line, zero_width_characters))
        continue;

      if ((guchar) *character < 0x80 || !strip_any_prefix (&line, spaces))
        {
          *output++ = *character;
          line = ember_str_slice_from (line, character + 1);
        }
      else if (has_space && is_digit_separator (ember_str_from_range (start, output), line, group_end))
        {
          memmove (output, character, (gsize) (line.data - character));
          output += line.data - character;
          group_end = output;
        }
      else
        *output++ = ' ';
    }
  return output;
}

bool
ember_text_sanitize (GString *text)
{
  const gsize original_length = text->len;
  EmberStr remaining = ember_str_from_gstring (text);
  char *output = text->str;

  if (ember_text_is_plain_ascii (remaining))
    return false;

  while (remaining.length > 0)
    {
      const char *const start = remaining.data;
      EmberStr line;

      ember_str_take_until (&remaining, '\n');
      line = ember_str_from_range (start, remaining.data);
      if (ember_text_is_plain_ascii (line))
        output = (char *) memmove (output, line.data, line.length) + line.length;
      else
        output = sanitize_line (line, output);
    }
  g_string_truncate (text, (gsize) (output - text->str));
  return text->len != original_length;
}
