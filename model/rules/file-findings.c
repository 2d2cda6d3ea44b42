#include "model/rules/file-findings.h"

#include <glib/gi18n.h>

#include "model/rules/rules.h"
#include "model/store/merged-threads.h"

static void (*const file_rules[]) (EmberRuleContext *context) = {
  ember_detect_gc_pauses,     ember_detect_jvm_options, ember_detect_full_code_cache, ember_detect_cpu_throttling,
  ember_detect_heap_pressure, ember_detect_gc_causes,   ember_detect_safepoints,      ember_detect_memory_pressure,
};

typedef struct
{
  EmberFinding *finding;
  guint capture_index;
  guint last_capture_index;
  guint n_captures;
} KindSummary;

static void
share_array (GArray **target, GArray *source)
{
  g_array_unref (*target);
  *target = g_array_ref (source);
}

static void
share_pointer_array (GPtrArray **target, GPtrArray *source)
{
  g_ptr_array_unref (*target);
  *target = g_ptr_array_ref (source);
}

/* The stacks of `capture` have moved to the merged profile, so its metrics must be out of the rules' reach. */
static EmberProfile *
copy_without_metrics (const EmberProfile *capture)
{
  EmberProfile *copy = ember_profile_new (ember_symbols_ref (capture->symbols), ember_stacks_new ());

  copy->format = capture->format;
  copy->start = capture->start;
  copy->end = capture->end;
  share_array (&copy->metadata, capture->metadata);
  share_array (&copy->markers, capture->markers);
  share_pointer_array (&copy->series, capture->series);
  share_pointer_array (&copy->measurements, capture->measurements);
  return copy;
}

/* Each capture starts at time 0 of the merged profile. */
static void
copy_time_range (EmberRuleContext *context, const EmberRuleContext *merged)
{
  const EmberProfile *capture = context->profile;

  if (capture->start == EMBER_NO_TIME)
    return;
  context->start = MIN (capture->start + merged->start, capture->end);
  context->end = MIN (capture->start + merged->end, capture->end);
  context->duration = (double) (context->end - context->start) / 1e9;
}

/* Returns a new array of EmberFinding, which does not own them. */
static GPtrArray *
diagnose_capture (const EmberRuleContext *merged, const EmberProfile *capture)
{
  g_autoptr (EmberProfile) profile = copy_without_metrics (capture);
  g_autoptr (GArray) waits = g_array_new (false, false, g_array_get_element_size (merged->waits));
  EmberRuleContext context = { .profile = profile,
                               .slice = merged->slice,
                               .query = merged->query,
                               .cancellable = merged->cancellable,
                               .sites = merged->sites,
                               .findings = g_ptr_array_new (),
                               .waits = waits };

  copy_time_range (&context, merged);
  for (gsize i = 0; i < G_N_ELEMENTS (file_rules); i++)
    file_rules[i](&context);
  return context.findings;
}

static bool
includes_capture (const EmberRuleContext *context, guint capture_index)
{
  const EmberStep *step = ember_query_find_step (context->query, EMBER_STEP_THREADS);

  for (guint i = 0; step != nullptr && i < step->threads->len; i++)
    if (ember_thread_get_capture_index (&(EmberThread){ .key = g_array_index (step->threads, guint64, i) }) ==
        capture_index)
      return true;
  return step == nullptr;
}

/* Takes ownership of `finding`. */
static void
add_to_summaries (GArray *summaries, EmberFinding *finding, guint capture_index)
{
  for (guint i = 0; i < summaries->len; i++)
    {
      KindSummary *summary = &g_array_index (summaries, KindSummary, i);

      /* One capture can have several findings of a kind. */
      if (!g_str_equal (summary->finding->kind, finding->kind) || summary->last_capture_index == capture_index)
        continue;
      summary->last_capture_index = capture_index;
      summary->n_captures++;
      if (finding->impact > summary->finding->impact)
        {
          ember_finding_free (summary->finding);
          summary->finding = finding;
          summary->capture_index = capture_index;
        }
      else
        ember_finding_free (finding);
      return;
    }
  g_array_append_vals (summaries, &(KindSummary){ finding, capture_index, capture_index, 1 }, 1);
}

void
ember_add_file_findings (EmberRuleContext *context)
{
  if (!ember_metric_is_merged (context->slice->metric))
    return;

  const GArray *captures = context->slice->metric->captures;
  g_autoptr (GArray) summaries = g_array_new (false, false, sizeof (KindSummary));

  for (guint i = 0; i < captures->len; i++)
    {
      g_autoptr (GPtrArray) findings =
          includes_capture (context, i) ? diagnose_capture (context, g_array_index (captures, EmberCapture, i).profile)
                                        : nullptr;

      for (guint j = 0; findings != nullptr && j < findings->len; j++)
        {
          EmberFinding *finding = g_ptr_array_index (findings, j);

          if (finding->impact > 0 && finding->impact < EMBER_IMPACT_LOW)
            ember_finding_free (finding);
          else
            add_to_summaries (summaries, finding, i);
        }
    }
  for (guint i = 0; i < summaries->len; i++)
    {
      const KindSummary *summary = &g_array_index (summaries, KindSummary, i);
      const char *name = g_array_index (captures, EmberCapture, summary->capture_index).name;
      g_autofree char *title = summary->finding->title;

      if (summary->n_captures > 1)
        summary->finding->title =
            g_strdup_printf (_ ("%s: %s; similar in %u more"), name, title, summary->n_captures - 1);
      else
        summary->finding->title = g_strdup_printf (_ ("%s: %s"), name, title);
      g_ptr_array_add (context->findings, summary->finding);
    }
}

double
ember_sum_over_captures (EmberRuleContext *context, double (*measure) (const EmberRuleContext *context))
{
  const GArray *captures = context->slice->metric->captures;
  double sum = 0;

  if (!ember_metric_is_merged (context->slice->metric))
    return measure (context);
  for (guint i = 0; i < captures->len; i++)
    {
      EmberRuleContext capture_context = { .profile = g_array_index (captures, EmberCapture, i).profile };

      copy_time_range (&capture_context, context);
      if (capture_context.duration > 0 && includes_capture (context, i))
        sum += measure (&capture_context);
    }
  return sum;
}
