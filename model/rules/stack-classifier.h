/* Recognises what a stack does from the names of its library frames. For one thread at a time. */
#pragma once

#include "model/analysis/own-cost.h"

typedef struct EmberStackClassifier EmberStackClassifier;

/* `table` has `n_rows` structs of `row_size` bytes. Each starts with a string of patterns for function names, as for
 * ember_pattern_set_new(). */
EmberStackClassifier *ember_stack_classifier_new (EmberSlice *slice, gconstpointer table, gsize row_size, guint n_rows);
void ember_stack_classifier_free (EmberStackClassifier *self);

/* Returns the first row that matches a frame which the innermost own frame of `entry` calls, directly or not. Any frame
 * counts in a stack without own code. Returns EMBER_NONE if no row matches. */
guint32 ember_stack_classifier_find_row (EmberStackClassifier *self, guint32 entry);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (EmberStackClassifier, ember_stack_classifier_free)
