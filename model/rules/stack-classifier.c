#include "model/rules/stack-classifier.h"

#include "model/base/pattern-set.h"

struct EmberStackClassifier
{
  EmberSlice *slice;
  const EmberOwnCosts *own_costs;
  GPtrArray *pattern_sets;
  guint8 *cached_rows; /* by function: 0 if it is not classified yet, or else 1 + its row, which is n_rows for none */
};

EmberStackClassifier *
ember_stack_classifier_new (EmberSlice *slice, gconstpointer table, gsize row_size, guint n_rows)
{
  g_return_val_if_fail (n_rows < G_MAXUINT8, nullptr);

  EmberStackClassifier *self = g_new (EmberStackClassifier, 1);

  self->slice = ember_slice_ref (slice);
  self->own_costs = ember_slice_get_own_costs (slice);
  self->pattern_sets = g_ptr_array_new_with_free_func ((GDestroyNotify) ember_pattern_set_free);
  self->cached_rows = ember_new_large (guint8, slice->n_functions);
  for (guint row = 0; row < n_rows; row++)
    g_ptr_array_add (self->pattern_sets, ember_pattern_set_new (G_STRUCT_MEMBER (const char *, table, row *row_size)));
  return self;
}

void
ember_stack_classifier_free (EmberStackClassifier *self)
{
  g_free (self->cached_rows);
  g_ptr_array_unref (self->pattern_sets);
  ember_slice_unref (self->slice);
  g_free (self);
}

static guint
classify_function (EmberStackClassifier *self, EmberFunctionId function)
{
  if (self->cached_rows[function] == 0)
    {
      const char *name = ember_symbols_get_function (self->slice->symbols, function)->name;
      guint row = 0;

      while (row < self->pattern_sets->len &&
             !ember_pattern_set_matches (g_ptr_array_index (self->pattern_sets, row), name))
        row++;
      self->cached_rows[function] = (guint8) (row + 1);
    }
  return self->cached_rows[function] - 1U;
}

guint32
ember_stack_classifier_find_row (EmberStackClassifier *self, guint32 entry)
{
  const EmberStackSegment *segment = &self->slice->segments[entry];
  const guint own_depth = ember_own_costs_get_own_depth (self->own_costs, segment->frames, segment->length);
  guint first_row = self->pattern_sets->len;

  /* In a call-flow log only the entry's own segment is read, which keeps the cost linear. */
  for (guint i = own_depth; i < segment->length; i++)
    {
      const guint row = classify_function (self, self->slice->function_of_frame[segment->frames[i]]);

      first_row = MIN (first_row, row);
    }
  return first_row < self->pattern_sets->len ? first_row : EMBER_NONE;
}
