#include "model/query/labels.h"

void
ember_labels_append_text (GString *labels, EmberStr text)
{
  if (ember_str_find (text, ", ") == nullptr && ember_str_find_first (text, '"') == nullptr)
    {
      ember_str_append (labels, text);
      return;
    }

  g_string_append_c (labels, '"');
  for (gsize i = 0; i < text.length; i++)
    {
      if (text.data[i] == '"')
        g_string_append_c (labels, '"');
      g_string_append_c (labels, text.data[i]);
    }
  g_string_append_c (labels, '"');
}

void
ember_labels_take_label (EmberStr *labels, GString *label)
{
  bool is_quoted = false;

  g_string_truncate (label, 0);
  while (labels->length > 0 && (is_quoted || !ember_str_strip_prefix (labels, ", ")))
    {
      if (is_quoted && ember_str_strip_prefix (labels, "\"\""))
        g_string_append_c (label, '"');
      else if (ember_str_strip_prefix (labels, "\""))
        is_quoted = !is_quoted;
      else
        {
          g_string_append_c (label, labels->data[0]);
          *labels = ember_str_slice_from (*labels, labels->data + 1);
        }
    }
}

static bool
contains_label (EmberStr labels, EmberStr requested_label)
{
  g_autoptr (GString) label = g_string_new (nullptr);

  while (labels.length > 0)
    {
      ember_labels_take_label (&labels, label);
      if (ember_str_equal (ember_str_from_gstring (label), requested_label))
        return true;
    }
  return false;
}

bool
ember_labels_match_filter (EmberStr labels, EmberStr filter)
{
  if (ember_str_find_first (filter, '=') == nullptr)
    return false;

  /* A single label may be given without quoting. */
  if (contains_label (labels, filter))
    return true;

  g_autoptr (GString) label = g_string_new (nullptr);

  while (filter.length > 0)
    {
      ember_labels_take_label (&filter, label);
      if (!contains_label (labels, ember_str_from_gstring (label)))
        return false;
    }
  return true;
}
