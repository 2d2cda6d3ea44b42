#include "importers/io/line-filter.h"

#include "importers/io/input.h"
#include "importers/io/sanitize.h"

struct EmberLineFilter
{
  EmberLineFilterKind kind;
  GRegex *prefix;

  GHashTable *source_indices; /* from a source's name to its index in `deferred` */
  GPtrArray *deferred;        /* a GString for each source; the first stays empty */
  gsize deferred_size;
  guint source_index; /* of the previous line */

  bool is_in_fence;
  guint64 offset;
};

static void
free_string (gpointer string)
{
  g_string_free (string, true);
}

EmberLineFilter *
ember_line_filter_new (EmberLineFilterKind kind, GRegex *prefix)
{
  EmberLineFilter *self;

  g_return_val_if_fail ((kind == EMBER_LINE_FILTER_PREFIX) == (prefix != nullptr), nullptr);

  self = g_new0 (EmberLineFilter, 1);
  self->kind = kind;
  if (prefix != nullptr)
    self->prefix = g_regex_ref (prefix);
  self->source_indices = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, nullptr);
  self->deferred = g_ptr_array_new_with_free_func (free_string);
  return self;
}

void
ember_line_filter_free (EmberLineFilter *self)
{
  g_clear_pointer (&self->prefix, g_regex_unref);
  g_hash_table_unref (self->source_indices);
  g_ptr_array_unref (self->deferred);
  g_free (self);
}

gsize
ember_line_filter_get_deferred_size (const EmberLineFilter *self)
{
  return self->deferred_size;
}

char
ember_line_filter_get_terminator (const EmberLineFilter *self)
{
  return self->kind == EMBER_LINE_FILTER_CARRIAGE_RETURN ? '\r' : '\n';
}

static EmberStr
get_group (const GMatchInfo *match, const char *name)
{
  const char *text = g_match_info_get_string (match);
  int start, end;

  if (!g_match_info_fetch_named_pos (match, name, &start, &end) || start < 0)
    return EMBER_STR_NONE;
  return ember_str_from_range (text + start, text + end);
}

static void
select_source (EmberLineFilter *self, EmberStr source)
{
  g_autofree char *name = ember_str_dup (source);
  gpointer index;

  if (g_hash_table_lookup_extended (self->source_indices, name, nullptr, &index))
    {
      self->source_index = GPOINTER_TO_UINT (index);
      return;
    }
  self->source_index = self->deferred->len;
  g_hash_table_insert (self->source_indices, g_steal_pointer (&name), GUINT_TO_POINTER (self->source_index));
  g_ptr_array_add (self->deferred, g_string_new (nullptr));
}

static void
append_line (EmberLineFilter *self, EmberStr line, GString *output)
{
  if (self->source_index > 0)
    {
      output = g_ptr_array_index (self->deferred, self->source_index);
      self->deferred_size += line.length;
    }
  ember_str_append (output, line);
}

/* `line` includes its line end. */
static void
strip_prefix (EmberLineFilter *self, EmberStr line, GString *output, GString *unmatched)
{
  g_autoptr (GMatchInfo) match = nullptr;
  EmberStr source;
  int end;

  if (!g_regex_match_full (self->prefix, line.data, (gssize) line.length, 0, 0, &match, nullptr))
    {
      if (unmatched != nullptr)
        ember_str_append (unmatched, line);
      if (unmatched == nullptr || ember_str_is (line, "\n") || ember_str_is (line, "\r\n"))
        append_line (self, line, output);
      return;
    }

  g_match_info_fetch_pos (match, 0, nullptr, &end);
  line = ember_str_slice_from (line, line.data + end);
  source = get_group (match, "source");
  if (source.length > 0)
    select_source (self, source);
  if (get_group (match, "partial").length > 0)
    ember_str_strip_suffix (&line, "\n");
  /* rsyslog's escape for a tab. */
  while (ember_str_strip_prefix (&line, "#011"))
    append_line (self, ember_str ("\t"), output);
  append_line (self, line, output);
}

static bool
is_fence (EmberStr line)
{
  line = ember_str_trim (ember_str_take_until (&line, '\n'));
  if (ember_str_has_prefix (line, "{code") || ember_str_has_prefix (line, "{noformat"))
    return ember_str_has_suffix (line, "}");
  /* A longer sequence of tildes underlines a heading. */
  return (ember_str_has_prefix (line, "```") || ember_str_has_prefix (line, "~~~")) &&
         !ember_str_has_prefix (line, "~~~~~");
}

static void
strip_fence (EmberLineFilter *self, EmberStr line, GString *output, GString *unmatched)
{
  /* Detection has verified that the text outside the blocks is no capture, but only in the head. */
  const bool is_verified = self->offset < EMBER_HEAD_SIZE;

  self->offset += line.length;
  if (is_fence (line))
    self->is_in_fence = !self->is_in_fence;
  else if (self->is_in_fence || !is_verified)
    {
      ember_str_append (output, line);
      return;
    }
  else if (unmatched != nullptr)
    ember_str_append (unmatched, line);
  g_string_append_c (output, '\n');
}

static void
append_sanitized (EmberStr lines, GString *output)
{
  g_autoptr (GString) copy = g_string_new_len (lines.data, (gssize) lines.length);

  ember_text_sanitize (copy);
  ember_str_append (output, ember_str_from_gstring (copy));
}

void
ember_line_filter_process (EmberLineFilter *self, EmberStr lines, GString *output, GString *unmatched)
{
  if (self->kind == EMBER_LINE_FILTER_SANITIZE)
    {
      append_sanitized (lines, output);
      return;
    }

  while (lines.length > 0)
    {
      const EmberStr content = ember_str_take_until (&lines, ember_line_filter_get_terminator (self));
      EmberStr line = ember_str_from_range (content.data, lines.data);

      if (self->kind == EMBER_LINE_FILTER_PREFIX)
        strip_prefix (self, line, output, unmatched);
      else if (self->kind == EMBER_LINE_FILTER_FENCE)
        strip_fence (self, line, output, unmatched);
      else
        {
          /* The remainder of a CRLF. */
          ember_str_strip_prefix (&line, "\n");
          ember_str_append (output, line);
          if (ember_str_has_suffix (line, "\r"))
            output->str[output->len - 1] = '\n';
        }
    }
}

void
ember_line_filter_finish (EmberLineFilter *self, GString *output)
{
  for (guint i = 1; i < self->deferred->len; i++)
    {
      const GString *lines = g_ptr_array_index (self->deferred, i);

      g_string_append_c (output, '\n');
      ember_str_append (output, ember_str_from_gstring (lines));
    }
  g_ptr_array_set_size (self->deferred, 0);
}
