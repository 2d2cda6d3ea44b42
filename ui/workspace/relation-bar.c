#include "ui/workspace/relation-bar.h"

#include <glib/gi18n.h>
#include <math.h>

#include "model/compare/difference.h"
#include "model/compare/noise.h"
#include "ui/session/job.h"

struct _EmberRelationBar
{
  GtkBox parent_instance;

  GtkLabel *overall;
  GtkLabel *before;
  GtkLabel *after;
  GtkLabel *significance;
  GtkMenuButton *basis_button;
  GtkWidget *stop_button;
  EmberJob suggestion_job;
};

G_DEFINE_FINAL_TYPE (EmberRelationBar, ember_relation_bar, GTK_TYPE_BOX)

static void
ember_relation_bar_dispose (GObject *object)
{
  ember_job_cancel (&EMBER_RELATION_BAR (object)->suggestion_job);
  gtk_widget_dispose_template (GTK_WIDGET (object), EMBER_TYPE_RELATION_BAR);

  G_OBJECT_CLASS (ember_relation_bar_parent_class)->dispose (object);
}

static void
ember_relation_bar_class_init (EmberRelationBarClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = ember_relation_bar_dispose;
  gtk_widget_class_set_template_from_resource (widget_class, "/org/emberline/Emberline/ui/relation-bar.ui");
  gtk_widget_class_bind_template_child (widget_class, EmberRelationBar, overall);
  gtk_widget_class_bind_template_child (widget_class, EmberRelationBar, before);
  gtk_widget_class_bind_template_child (widget_class, EmberRelationBar, after);
  gtk_widget_class_bind_template_child (widget_class, EmberRelationBar, significance);
  gtk_widget_class_bind_template_child (widget_class, EmberRelationBar, basis_button);
  gtk_widget_class_bind_template_child (widget_class, EmberRelationBar, stop_button);
}

static void
ember_relation_bar_init (EmberRelationBar *self)
{
  static const EmberRelation relations[] = { EMBER_RELATION_SHARE, EMBER_RELATION_RATE, EMBER_RELATION_AMOUNT };
  g_autoptr (GMenu) bases = g_menu_new ();

  gtk_widget_init_template (GTK_WIDGET (self));
  for (gsize i = 0; i < G_N_ELEMENTS (relations); i++)
    {
      g_autofree char *action = g_strdup_printf ("workbench.basis(uint32 %u)", relations[i]);

      g_menu_append (bases, ember_basis_get_label (relations[i]), action);
    }
  gtk_menu_button_set_menu_model (self->basis_button, G_MENU_MODEL (bases));
}

EmberRelationBar *
ember_relation_bar_new (void)
{
  return g_object_new (EMBER_TYPE_RELATION_BAR, nullptr);
}

/* Two parts of one capture differ in length or in threads, so their totals say nothing about the program. */
static void
show_overall_change (EmberRelationBar *self, EmberSlice *slice)
{
  const EmberOverallChange overall = ember_noise_get_overall_change (slice);
  const bool is_visible = slice->metric->paired_metric != nullptr && !isnan (overall.ratio);

  gtk_widget_set_visible (GTK_WIDGET (self->overall), is_visible);
  if (!is_visible)
    return;

  const bool has_interval = ember_noise_get_kind (slice) == EMBER_NOISE_KIND_MEASURED;
  g_autofree char *description = ember_difference_describe_overall (slice);
  g_autofree char *label = has_interval
                               ? g_strdup_printf (_ ("Total %+.0f %% (%+.0f to %+.0f)"), 100 * (overall.ratio - 1),
                                                  100 * (overall.low - 1), 100 * (overall.high - 1))
                               : g_strdup_printf (_ ("Total %+.1f %%"), 100 * (overall.ratio - 1));

  g_object_set (self->overall, "label", label, "tooltip-text", description, nullptr);
}

static void
suggest_runs (EmberSlice *slice, gpointer suggestion, GCancellable *cancellable)
{
  *(char **) suggestion = ember_difference_suggest_runs (slice);
}

static void
show_suggestion (gpointer owner, EmberSlice *slice, gpointer suggestion)
{
  const char *text = *(char **) suggestion;

  if (text != nullptr)
    g_object_set (EMBER_RELATION_BAR (owner)->significance, "label", text, "tooltip-text", text, nullptr);
}

static void
show_failure (gpointer owner, const GError *error)
{
  gtk_label_set_text (EMBER_RELATION_BAR (owner)->significance, error->message);
}

static void
suggestion_clear (gpointer suggestion)
{
  g_free (*(char **) suggestion);
}

static const EmberJobKind suggestion_job = { "suggestion",    sizeof (char *), suggest_runs,
                                             show_suggestion, show_failure,    suggestion_clear };

void
ember_relation_bar_update (EmberRelationBar *self, EmberSlice *slice)
{
  const bool is_comparison = ember_relation_is_comparison (slice->query->relation);

  ember_job_cancel (&self->suggestion_job);
  gtk_widget_set_visible (GTK_WIDGET (self), is_comparison);
  if (!is_comparison)
    return;

  g_autofree char *before = ember_slice_describe_side (slice->other);
  g_autofree char *after = ember_slice_describe_side (slice);
  const char *hint = _ ("Now choose other threads or another time.");

  if (slice->metric->paired_metric != nullptr || ember_query_find_step (slice->query, EMBER_STEP_TIME) != nullptr ||
      ember_query_find_step (slice->query, EMBER_STEP_THREADS) != nullptr)
    hint = ember_difference_explain_significance (slice);
  show_overall_change (self, slice);
  if (slice->metric->paired_metric != nullptr)
    ember_job_start (&self->suggestion_job, &suggestion_job, self, slice, nullptr);
  gtk_label_set_text (self->before, before);
  gtk_label_set_text (self->after, after);
  g_object_set (self->significance, "label", hint, "tooltip-text", hint, nullptr);
  gtk_menu_button_set_label (self->basis_button, ember_basis_get_label (slice->query->relation));
  gtk_widget_set_visible (self->stop_button,
                          slice->metric->paired_metric == nullptr || slice->query->other->n_steps > 0);
}
