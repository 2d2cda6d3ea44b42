/* A program that spends much of its CPU time in the kernel. */
#include <glib/gi18n.h>

#include "model/rules/rules.h"
#include "model/rules/symptoms.h"

static constexpr double MIN_KERNEL_SHARE = 0.3;
static constexpr guint64 MIN_SAMPLES = 50;
static constexpr guint MIN_READINGS = 3;
/* The share of the kernel's time that fewer, larger calls are assumed to save. */
static constexpr double AVOIDABLE_SHARE = 0.3;

static guint32
select_kernel_entry (guint32 entry, gpointer user_data)
{
  const EmberSlice *slice = user_data;
  const EmberFrame *leaf = ember_symbols_get_frame (slice->symbols, ember_slice_get_leaf (slice, entry));

  return leaf->kind == EMBER_FRAME_KIND_KERNEL ? 0 : EMBER_NONE;
}

static EmberFinding *
add_kernel_finding (EmberRuleContext *context, double share, double seconds)
{
  return ember_rule_context_add_symptom (
      context, "kernel-time", AVOIDABLE_SHARE * ember_rule_context_compute_overhead_impact (context, seconds),
      EMBER_SEVERITY_MEDIUM,
      g_strdup_printf (_ ("%s of the CPU time is spent in the kernel"), ember_format_fraction (share).text),
      _ ("Look for many small reads and writes, contended locks, page faults and short-lived threads. Buffer or batch "
         "the system calls."));
}

/* Returns whether the samples have kernel frames. */
static bool
check_samples (EmberRuleContext *context)
{
  EmberSlice *slice = context->cpu->slice;
  EmberCost cost = {};

  for (guint32 entry = 0; entry < slice->n_entries; entry++)
    if (select_kernel_entry (entry, slice) != EMBER_NONE)
      ember_cost_add (&cost, slice->self_costs[entry]);

  const double share = ember_compute_share (cost.weight, slice->total.weight);

  if (share < MIN_KERNEL_SHARE || cost.count < MIN_SAMPLES)
    return cost.weight > 0;

  g_autoptr (EmberSites) sites = ember_sites_new (slice, select_kernel_entry, slice);
  EmberFinding *finding =
      add_kernel_finding (context, share, ember_rule_context_estimate_seconds (context, slice, cost.weight));

  if (sites->sites->len > 0 && ember_sites_get (sites, 0)->cost.weight >= cost.weight / 3 &&
      ember_symbols_get_frame (slice->symbols, ember_sites_get (sites, 0)->frame)->kind != EMBER_FRAME_KIND_KERNEL)
    ember_finding_set_site (finding, sites, 0);
  else
    finding->query = ember_query_ref (slice->query);
  return true;
}

static void
check_times (EmberRuleContext *context, double user_seconds, double system_seconds)
{
  if (system_seconds > 0 && system_seconds >= MIN_KERNEL_SHARE * (user_seconds + system_seconds))
    add_kernel_finding (context, system_seconds / (user_seconds + system_seconds), system_seconds);
}

void
ember_detect_kernel_time (EmberRuleContext *context)
{
  const EmberMeasurementSummary system = ember_rule_context_summarize (context, "cpu-system");
  const double n_cpus = ember_rule_context_get_setting (context, "cpu-count");
  const double capacity = context->duration * (n_cpus > 1 ? n_cpus : 1);

  if (context->cpu != nullptr && check_samples (context))
    return;
  if (system.count >= MIN_READINGS)
    check_times (context, ember_rule_context_summarize (context, "cpu-user").mean * capacity, system.mean * capacity);
  else
    check_times (context, ember_rule_context_summarize (context, "user-seconds").sum,
                 ember_rule_context_summarize (context, "system-seconds").sum);
}
