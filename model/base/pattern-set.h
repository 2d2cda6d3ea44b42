/* A set of names and glob patterns. It is immutable, and may be used from any thread. */
#pragma once

#include <glib.h>

typedef struct EmberPatternSet EmberPatternSet;

/* `patterns` is separated by semicolons. In a pattern, * matches any text. */
EmberPatternSet *ember_pattern_set_new (const char *patterns);
void ember_pattern_set_free (EmberPatternSet *self);

bool ember_pattern_set_matches (const EmberPatternSet *self, const char *text);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (EmberPatternSet, ember_pattern_set_free)
