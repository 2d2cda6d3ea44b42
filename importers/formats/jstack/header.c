#include "importers/formats/jstack/header.h"

#include "model/base/hash.h"

static bool
is_state (EmberStr word)
{
  static const char *const states[] = {
    "RUNNABLE", "BLOCKED", "WAITING", "TIMED_WAITING", "NEW", "TERMINATED", nullptr
  };

  return g_ascii_isupper (word.data[0]) && ember_str_is_any (word, states);
}

static gint64
parse_id (EmberStr text)
{
  guint64 id;
  const bool is_number =
      ember_str_strip_prefix (&text, "0x") ? ember_str_to_hex (text, &id) : ember_str_to_number (text, &id);

  return is_number && id <= G_MAXINT64 ? (gint64) id : EMBER_NO_ID;
}

static bool
parse_forced_header (EmberThreadHeader *self, EmberStr line)
{
  self->tid = parse_id (ember_str_take_until (&line, ':'));
  self->key = (guint64) self->tid;
  self->state = line;
  return self->tid != EMBER_NO_ID && ember_str_strip_prefix (&self->state, " (state = ") &&
         ember_str_strip_suffix (&self->state, ")");
}

bool
ember_thread_header_parse (EmberThreadHeader *self, EmberStr line)
{
  gint64 java_id = EMBER_NO_ID;
  guint64 address_hash = 0;
  bool has_priority = false;

  *self = (EmberThreadHeader){ .tid = EMBER_NO_ID, .name = EMBER_STR_NONE, .state = EMBER_STR_NONE };
  if (ember_str_strip_prefix (&line, "Thread "))
    return parse_forced_header (self, line);

  self->has_bare_frames = ember_str_strip_prefix (&line, "#");
  if (self->has_bare_frames)
    java_id = parse_id (ember_str_take_until (&line, ' '));
  const char *closing_quote = ember_str_strip_prefix (&line, "\"") ? ember_str_find_last (line, '"') : nullptr;
  if (closing_quote == nullptr)
    return false;

  /* ThreadMXBean quotes the owner of a lock too. */
  if (ember_str_find (line, "\" Id=") != nullptr)
    closing_quote = ember_str_find (line, "\" Id=");
  self->name = ember_str_slice_before (line, closing_quote);
  line = ember_str_slice_from (line, closing_quote + 1);

  for (EmberStr word; (word = ember_str_take_word (&line)).length > 0;)
    {
      if (ember_str_strip_prefix (&word, "nid=") || ember_str_strip_prefix (&word, "sysTid="))
        self->tid = parse_id (word);
      else if (ember_str_strip_prefix (&word, "tid="))
        {
          EmberStr remaining_text = line;
          const EmberStr next_word = ember_str_take_word (&remaining_text);

          address_hash = ember_hash (word);

          /* Android prints a decimal id, and then one of its own states, such as Native or WaitingForGcToComplete. */
          if (ember_str_is_number (word) && next_word.length > 0 && g_ascii_isupper (next_word.data[0]))
            {
              java_id = parse_id (word);
              self->state = next_word;
            }
        }
      else if (ember_str_strip_prefix (&word, "#") || ember_str_strip_prefix (&word, "Id=") ||
               ember_str_strip_prefix (&word, "id=") || ember_str_strip_prefix (&word, "t@"))
        java_id = java_id != EMBER_NO_ID ? java_id : parse_id (word);
      else if (ember_str_has_prefix (word, "prio="))
        has_priority = true;
      else if (self->state.length == 0 && is_state (word))
        self->state = word;
    }

  if (java_id == EMBER_NO_ID && self->tid == EMBER_NO_ID && address_hash == 0)
    {
      self->key = ember_hash (self->name);
      return has_priority || self->state.length > 0;
    }

  self->key = ember_hash_pair (ember_hash_pair ((guint64) java_id, (guint64) self->tid), address_hash);
  self->tid = self->tid != EMBER_NO_ID ? self->tid : java_id;
  return true;
}
