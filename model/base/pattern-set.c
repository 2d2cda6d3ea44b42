#include "model/base/pattern-set.h"

#include <string.h>

struct EmberPatternSet
{
  GStrv patterns;
  GHashTable *names; /* the patterns without a wildcard */
  GPtrArray *globs;  /* GPatternSpec */
};

EmberPatternSet *
ember_pattern_set_new (const char *patterns)
{
  EmberPatternSet *self = g_new (EmberPatternSet, 1);

  self->patterns = g_strsplit (patterns, ";", -1);
  self->names = g_hash_table_new (g_str_hash, g_str_equal);
  self->globs = g_ptr_array_new_with_free_func ((GDestroyNotify) g_pattern_spec_free);
  for (char **pattern = self->patterns; *pattern != nullptr; pattern++)
    {
      if (strchr (*pattern, '*') != nullptr)
        g_ptr_array_add (self->globs, g_pattern_spec_new (*pattern));
      else
        g_hash_table_add (self->names, *pattern);
    }
  return self;
}

void
ember_pattern_set_free (EmberPatternSet *self)
{
  g_ptr_array_unref (self->globs);
  g_hash_table_unref (self->names);
  g_strfreev (self->patterns);
  g_free (self);
}

bool
ember_pattern_set_matches (const EmberPatternSet *self, const char *text)
{
  const gsize length = strlen (text);

  for (guint i = 0; i < self->globs->len; i++)
    if (g_pattern_spec_match (g_ptr_array_index (self->globs, i), length, text, nullptr))
      return true;
  return g_hash_table_contains (self->names, text);
}
