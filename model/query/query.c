#include "model/query/query.h"

#include <glib/gi18n.h>

#include "model/base/units.h"

static const struct
{
  EmberStepStage stage;
  const char *description; /* with a %s for the step's text if it has one; nullptr for just that text */
} step_classes[] = {
  [EMBER_STEP_THREADS] = { EMBER_STEP_STAGE_SAMPLES, nullptr },
  [EMBER_STEP_TIME] = { EMBER_STEP_STAGE_SAMPLES, nullptr },
  [EMBER_STEP_INTERVALS] = { EMBER_STEP_STAGE_SAMPLES, nullptr },
  [EMBER_STEP_DETAIL] = { EMBER_STEP_STAGE_SAMPLES, nullptr },
  [EMBER_STEP_HIDE_IDLE] = { EMBER_STEP_STAGE_SAMPLES, N_ ("Without idle time") },
  [EMBER_STEP_MODULE] = { EMBER_STEP_STAGE_LEAVES, nullptr },
  [EMBER_STEP_PACKAGE] = { EMBER_STEP_STAGE_LEAVES, nullptr },
  [EMBER_STEP_CLASS] = { EMBER_STEP_STAGE_LEAVES, nullptr },
  [EMBER_STEP_METHOD] = { EMBER_STEP_STAGE_LEAVES, nullptr },
  [EMBER_STEP_MATCH] = { EMBER_STEP_STAGE_STACKS, N_ ("Matching “%s”") },
  [EMBER_STEP_DROP] = { EMBER_STEP_STAGE_STACKS, N_ ("Drop %s") },
  [EMBER_STEP_FOCUS] = { EMBER_STEP_STAGE_STACKS, N_ ("Focus on %s") },
  [EMBER_STEP_COLLAPSE] = { EMBER_STEP_STAGE_STACKS, N_ ("Collapse %s") },
  [EMBER_STEP_MERGE] = { EMBER_STEP_STAGE_STACKS, N_ ("Merge %s") },
  [EMBER_STEP_HIDE_PACKAGE] = { EMBER_STEP_STAGE_STACKS, N_ ("Hide %s") },
  [EMBER_STEP_HIDE_MODULE] = { EMBER_STEP_STAGE_STACKS, N_ ("Hide %s") },
  [EMBER_STEP_FOLD_INLINED] = { EMBER_STEP_STAGE_STACKS, N_ ("Inlined code in its caller") },
  [EMBER_STEP_FOLD_RECURSION] = { EMBER_STEP_STAGE_STACKS, N_ ("Recursion folded") },
  [EMBER_STEP_FOLD_LIBRARIES] = { EMBER_STEP_STAGE_STACKS, N_ ("Libraries folded") },
};

static_assert (G_N_ELEMENTS (step_classes) == EMBER_N_STEP_KINDS);

EmberQuery *
ember_query_new (const char *metric)
{
  EmberQuery *self = g_atomic_rc_box_new0 (EmberQuery);

  self->metric = g_strdup (metric);
  return self;
}

static void
query_finalize (gpointer data)
{
  EmberQuery *self = data;

  for (guint i = 0; i < self->n_steps; i++)
    {
      g_free ((char *) self->steps[i].text);
      g_clear_pointer (&self->steps[i].threads, g_array_unref);
      g_clear_pointer (&self->steps[i].intervals, g_array_unref);
    }
  g_clear_pointer (&self->other, ember_query_unref);
  g_clear_pointer (&self->own_code, ember_own_code_unref);
  g_free (self->steps);
  g_free (self->metric);
}

EmberQuery *
ember_query_ref (EmberQuery *self)
{
  return g_atomic_rc_box_acquire (self);
}

void
ember_query_unref (EmberQuery *self)
{
  g_atomic_rc_box_release_full (self, query_finalize);
}

static void
push_step (EmberQuery *self, const EmberStep *step)
{
  EmberStep copy = *step;

  copy.text = g_strdup (step->text != nullptr ? step->text : "");
  copy.threads = step->threads != nullptr ? g_array_ref (step->threads) : nullptr;
  copy.intervals = step->intervals != nullptr ? g_array_ref (step->intervals) : nullptr;
  self->steps = g_renew (EmberStep, self->steps, self->n_steps + 1);
  self->steps[self->n_steps++] = copy;
}

static EmberQuery *
copy_query (const EmberQuery *self, const char *metric, const EmberStep *excluded_step, EmberStepPredicate is_excluded)
{
  EmberQuery *copy = ember_query_new (metric);

  for (const EmberStep *step = self->steps; step != nullptr && step < self->steps + self->n_steps; step++)
    if (step != excluded_step && (is_excluded == nullptr || !is_excluded (step)))
      push_step (copy, step);
  copy->own_code = self->own_code != nullptr ? ember_own_code_ref (self->own_code) : nullptr;
  copy->relation = self->relation;
  copy->other = self->other != nullptr ? ember_query_ref (self->other) : nullptr;
  return copy;
}

EmberQuery *
ember_query_with_metric (const EmberQuery *self, const char *metric)
{
  return copy_query (self, metric, nullptr, nullptr);
}

EmberQuery *
ember_query_with_own_code (const EmberQuery *self, EmberOwnCode *own_code)
{
  EmberQuery *copy = copy_query (self, self->metric, nullptr, nullptr);

  g_clear_pointer (&copy->own_code, ember_own_code_unref);
  copy->own_code = ember_own_code_ref (own_code);
  return copy;
}

EmberQuery *
ember_query_with_step (const EmberQuery *self, const EmberStep *step)
{
  EmberQuery *copy = copy_query (self, self->metric, nullptr, nullptr);

  push_step (copy, step);
  return copy;
}

EmberQuery *
ember_query_without_step (const EmberQuery *self, guint index)
{
  g_return_val_if_fail (index < self->n_steps, nullptr);

  return copy_query (self, self->metric, &self->steps[index], nullptr);
}

EmberQuery *
ember_query_without_matching_steps (const EmberQuery *self, EmberStepPredicate predicate)
{
  return copy_query (self, self->metric, nullptr, predicate);
}

EmberQuery *
ember_query_with_relation (const EmberQuery *self, EmberRelation relation, EmberQuery *other)
{
  EmberQuery *copy = copy_query (self, self->metric, nullptr, nullptr);

  g_clear_pointer (&copy->other, ember_query_unref);
  copy->relation = relation;
  copy->other = other != nullptr ? ember_query_ref (other) : nullptr;
  return copy;
}

static bool
is_one_sided (const EmberQuery *self, const EmberStep *step)
{
  return ember_step_selects_samples (step) && self->other->n_steps > 0 &&
         (ember_step_is_on_timeline (step) || ember_query_find_step (self->other, step->kind) != nullptr);
}

EmberQuery *
ember_query_new_for_other_side (const EmberQuery *self)
{
  EmberQuery *side = copy_query (self->other, self->other->metric, nullptr, nullptr);

  for (guint i = 0; i < self->n_steps; i++)
    if (!is_one_sided (self, &self->steps[i]) &&
        (self->steps[i].kind != EMBER_STEP_DETAIL || self->relation != EMBER_RELATION_HOT_COLD))
      push_step (side, &self->steps[i]);
  return side;
}

EmberQuery *
ember_query_with_selection_as_baseline (const EmberQuery *self)
{
  g_autoptr (EmberQuery) unselected = ember_query_without_matching_steps (self, ember_step_selects_samples);
  g_autoptr (EmberQuery) baseline = ember_query_new (self->metric);

  for (guint i = 0; i < self->n_steps; i++)
    if (ember_step_selects_samples (&self->steps[i]))
      push_step (baseline, &self->steps[i]);
  return ember_query_with_relation (
      unselected, ember_relation_is_comparison (self->relation) ? self->relation : EMBER_RELATION_SHARE, baseline);
}

EmberQuery *
ember_query_with_sides_swapped (const EmberQuery *self)
{
  EmberQuery *swapped = ember_query_new_for_other_side (self);

  swapped->relation = self->relation;
  swapped->other = ember_query_new (self->metric);
  for (guint i = 0; i < self->n_steps; i++)
    if (is_one_sided (self, &self->steps[i]))
      push_step (swapped->other, &self->steps[i]);
  /* A side without a selection would inherit that of the other side. */
  if (self->other->n_steps > 0 && swapped->other->n_steps == 0)
    push_step (swapped->other, &(EmberStep){ .kind = EMBER_STEP_TIME, .to = G_MAXINT64 });
  return swapped;
}

void
ember_query_append (EmberQuery **self, const EmberStep *step)
{
  g_autoptr (EmberQuery) previous = *self;

  *self = ember_query_with_step (previous, step);
}

static bool
are_arrays_equal (GArray *a, GArray *b)
{
  if (a == nullptr || b == nullptr)
    return a == b;
  return a->len == b->len &&
         (a->len == 0 || memcmp (a->data, b->data, (gsize) a->len * g_array_get_element_size (a)) == 0);
}

static bool
are_steps_equal (const EmberStep *a, const EmberStep *b)
{
  return a->kind == b->kind && a->from == b->from && a->to == b->to && a->narrowing == b->narrowing &&
         g_str_equal (a->text, b->text) && are_arrays_equal (a->threads, b->threads) &&
         are_arrays_equal (a->intervals, b->intervals);
}

static bool
are_sides_equal (const EmberQuery *a, const EmberQuery *b)
{
  if (g_strcmp0 (a->metric, b->metric) != 0 || a->n_steps != b->n_steps)
    return false;
  for (guint i = 0; i < a->n_steps; i++)
    if (!are_steps_equal (&a->steps[i], &b->steps[i]))
      return false;
  return true;
}

bool
ember_query_equal (const EmberQuery *a, const EmberQuery *b)
{
  return are_sides_equal (a, b) && a->own_code == b->own_code && a->relation == b->relation &&
         (a->other == nullptr || are_sides_equal (a->other, b->other));
}

bool
ember_query_contains (const EmberQuery *self, const EmberStep *step)
{
  for (guint i = 0; i < self->n_steps; i++)
    if (are_steps_equal (&self->steps[i], step))
      return true;
  return false;
}

const EmberStep *
ember_query_find_step (const EmberQuery *self, EmberStepKind kind)
{
  for (guint i = self->n_steps; i-- > 0;)
    if (self->steps[i].kind == kind)
      return &self->steps[i];
  return nullptr;
}

guint64
ember_query_get_narrowed_group (const EmberQuery *self)
{
  for (guint i = self->n_steps; i-- > 0;)
    if (self->steps[i].narrowing != 0)
      return self->steps[i].narrowing;
  return 0;
}

static char *
describe_time (const EmberStep *self)
{
  const gint64 resolution = (self->to == G_MAXINT64 ? self->from : self->to - self->from) / 50;

  if (self->to == G_MAXINT64 && self->from == 0)
    return g_strdup (_ ("The whole time"));
  if (self->to == G_MAXINT64)
    return g_strdup_printf (_ ("From %s"), ember_format_time (self->from, resolution).text);
  return g_strdup_printf ("%s – %s", ember_format_time (self->from, resolution).text,
                          ember_format_time (self->to, resolution).text);
}

char *
ember_query_describe_steps (const EmberQuery *self)
{
  GString *text = g_string_new (nullptr);

  for (guint i = 0; i < self->n_steps; i++)
    {
      g_autofree char *step = ember_step_describe (&self->steps[i]);

      g_string_append_printf (text, " › %s", step);
    }
  return g_string_free (text, false);
}

EmberStepStage
ember_step_get_stage (const EmberStep *self)
{
  return step_classes[self->kind].stage;
}

char *
ember_step_describe (const EmberStep *self)
{
  const char *description = step_classes[self->kind].description;

  if (self->kind == EMBER_STEP_TIME)
    return describe_time (self);
  return g_strdup_printf (description != nullptr ? _ (description) : "%s", self->text);
}
