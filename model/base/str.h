/* A string view: borrowed bytes that need be neither NUL-terminated nor text. Parsers slice these without copying. */
#pragma once

#include <glib.h>
#include <stdckdint.h>
#include <string.h>

typedef struct
{
  const char *data;
  gsize length;
} EmberStr;

#define EMBER_STR_NONE ((EmberStr) { "", 0 })

static inline EmberStr
ember_str (const char *text)
{
  return text != nullptr ? (EmberStr) { text, strlen (text) } : EMBER_STR_NONE;
}

static inline EmberStr
ember_str_from_range (const char *start, const char *end)
{
  return (EmberStr) { start, (gsize) (end - start) };
}

static inline EmberStr
ember_str_from_gstring (const GString *string)
{
  return (EmberStr) { string->str, string->len };
}

static inline const char *
ember_str_get_end (EmberStr self)
{
  return self.data + self.length;
}

static inline EmberStr
ember_str_slice_before (EmberStr self, const char *position)
{
  return ember_str_from_range (self.data, position);
}

static inline EmberStr
ember_str_slice_from (EmberStr self, const char *position)
{
  return ember_str_from_range (position, ember_str_get_end (self));
}

static inline char *
ember_str_dup (EmberStr self)
{
  return g_strndup (self.data, self.length);
}

static inline void
ember_str_append (GString *string, EmberStr self)
{
  g_string_append_len (string, self.data, (gssize) self.length);
}

static inline void
ember_str_assign (GString *string, EmberStr self)
{
  ember_str_append (g_string_truncate (string, 0), self);
}

static inline bool
ember_str_equal (EmberStr a, EmberStr b)
{
  return a.length == b.length && (a.length == 0 || memcmp (a.data, b.data, a.length) == 0);
}

static inline bool
ember_str_is (EmberStr self, const char *text)
{
  return ember_str_equal (self, ember_str (text));
}

static inline bool
ember_str_has_prefix (EmberStr self, const char *prefix)
{
  const gsize length = strlen (prefix);

  return self.length >= length && memcmp (self.data, prefix, length) == 0;
}

static inline bool
ember_str_has_suffix (EmberStr self, const char *suffix)
{
  const gsize length = strlen (suffix);

  return self.length >= length && memcmp (ember_str_get_end (self) - length, suffix, length) == 0;
}

/* Both take a nullptr-terminated array. */
static inline bool
ember_str_is_any (EmberStr self, const char *const *texts)
{
  while (*texts != nullptr && !ember_str_is (self, *texts))
    texts++;
  return *texts != nullptr;
}

static inline bool
ember_str_has_any_prefix (EmberStr self, const char *const *prefixes)
{
  while (*prefixes != nullptr && !ember_str_has_prefix (self, *prefixes))
    prefixes++;
  return *prefixes != nullptr;
}

static inline bool
ember_str_strip_prefix (EmberStr *self, const char *prefix)
{
  if (!ember_str_has_prefix (*self, prefix))
    return false;
  *self = ember_str_slice_from (*self, self->data + strlen (prefix));
  return true;
}

static inline bool
ember_str_strip_suffix (EmberStr *self, const char *suffix)
{
  if (!ember_str_has_suffix (*self, suffix))
    return false;
  self->length -= strlen (suffix);
  return true;
}

static inline const char *
ember_str_find_first (EmberStr self, char byte)
{
  return self.length > 0 ? memchr (self.data, byte, self.length) : nullptr;
}

static inline const char *
ember_str_find_last (EmberStr self, char byte)
{
  return self.length > 0 ? memrchr (self.data, byte, self.length) : nullptr;
}

static inline const char *
ember_str_find (EmberStr self, const char *text)
{
  return self.length > 0 ? memmem (self.data, self.length, text, strlen (text)) : nullptr;
}

/* Returns the part after the first occurrence of `text`, or an empty string. */
static inline EmberStr
ember_str_slice_after (EmberStr self, const char *text)
{
  const char *found = ember_str_find (self, text);

  return found != nullptr ? ember_str_slice_from (self, found + strlen (text)) : EMBER_STR_NONE;
}

static inline bool
ember_is_blank (char byte)
{
  return byte == ' ' || byte == '\t';
}

static inline bool
ember_is_digit (char byte)
{
  return byte >= '0' && byte <= '9';
}

static inline EmberStr
ember_str_trim_start (EmberStr self)
{
  while (self.length > 0 && ember_is_blank (self.data[0]))
    {
      self.data++;
      self.length--;
    }
  return self;
}

static inline EmberStr
ember_str_trim_end (EmberStr self)
{
  while (self.length > 0 && (ember_is_blank (self.data[self.length - 1]) || self.data[self.length - 1] == '\r'))
    self.length--;
  return self;
}

static inline EmberStr
ember_str_trim (EmberStr self)
{
  return ember_str_trim_end (ember_str_trim_start (self));
}

/* Removes the first blank-separated word from `self` and returns it. */
static inline EmberStr
ember_str_take_word (EmberStr *self)
{
  const EmberStr trimmed = ember_str_trim_start (*self);
  gsize length = 0;

  while (length < trimmed.length && !ember_is_blank (trimmed.data[length]))
    length++;
  *self = ember_str_slice_from (trimmed, trimmed.data + length);
  return (EmberStr) { trimmed.data, length };
}

static inline EmberStr
ember_str_take_last_word (EmberStr *self)
{
  const EmberStr trimmed = ember_str_trim_end (*self);
  const char *start = ember_str_get_end (trimmed);

  while (start > trimmed.data && !ember_is_blank (start[-1]))
    start--;
  *self = ember_str_slice_before (trimmed, start);
  return ember_str_slice_from (trimmed, start);
}

/* Removes the part up to and including the first `separator` from `self`, or all of it if there is none. Returns that
 * part without the separator. */
static inline EmberStr
ember_str_take_until (EmberStr *self, char separator)
{
  const char *found = ember_str_find_first (*self, separator);
  const EmberStr field = found != nullptr ? ember_str_slice_before (*self, found) : *self;

  *self = ember_str_slice_from (*self, found != nullptr ? found + 1 : ember_str_get_end (*self));
  return field;
}

/* Parses all of `self` as an unsigned decimal number. Fails on any other byte, and on overflow. */
static inline bool
ember_str_to_number (EmberStr self, guint64 *number)
{
  guint64 value = 0;

  for (gsize i = 0; i < self.length; i++)
    {
      if (!ember_is_digit (self.data[i]) || ckd_mul (&value, value, 10u) ||
          ckd_add (&value, value, (guint64) (self.data[i] - '0')))
        return false;
    }
  *number = value;
  return self.length > 0;
}

static inline bool
ember_str_to_hex (EmberStr self, guint64 *number)
{
  guint64 value = 0;

  if (self.length == 0 || self.length > 16)
    return false;
  for (gsize i = 0; i < self.length; i++)
    {
      if (!g_ascii_isxdigit (self.data[i]))
        return false;
      value = value << 4 | (guint64) ((self.data[i] & 0xf) + (self.data[i] > '9' ? 9 : 0));
    }
  *number = value;
  return true;
}

static inline bool
ember_str_is_number (EmberStr self)
{
  guint64 number;

  return ember_str_to_number (self, &number);
}

static inline EmberStr
ember_str_get_basename (EmberStr self)
{
  const char *slash = ember_str_find_last (self, '/');

  return slash != nullptr ? ember_str_slice_from (self, slash + 1) : self;
}

/* Returns a copy that is safe to display: valid UTF-8, with each control character replaced. */
char *ember_str_to_text (EmberStr self);
