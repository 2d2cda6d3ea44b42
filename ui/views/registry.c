#include "ui/views/registry.h"

#include <glib/gi18n.h>

#include "model/tables/counter-summary.h"

static bool
has_times (const EmberProfile *profile)
{
  return profile->start != EMBER_NO_TIME;
}

static bool
has_stacks (const EmberProfile *profile)
{
  return profile->kind != EMBER_CAPTURE_KIND_FLAT;
}

static bool
has_order (const EmberProfile *profile)
{
  return has_stacks (profile) && (has_times (profile) || profile->kind == EMBER_CAPTURE_KIND_CALL_FLOW);
}

static bool
has_code (const EmberProfile *profile)
{
  return profile->code != nullptr;
}

static bool
has_methods (const EmberProfile *profile)
{
  const GArray *captures = ember_profile_find_metric (profile, nullptr)->captures;

  if (captures != nullptr)
    profile = g_array_index (captures, EmberCapture, 0).profile;
  return profile->counters->len == 0;
}

/* Counters can be broken down only if they were read for each CPU or thread. */
static bool
has_groups (const EmberProfile *profile)
{
  return has_methods (profile) || ember_profile_find_metric (profile, nullptr)->n_threads > 1;
}

static bool
has_tracks (const EmberProfile *profile)
{
  return has_times (profile) && has_groups (profile);
}

static bool
has_timed_samples (const EmberProfile *profile)
{
  return has_times (profile) && has_methods (profile);
}

static bool
has_events (const EmberProfile *profile)
{
  return has_timed_samples (profile) || profile->events != nullptr;
}

static bool
is_java_recording (const EmberProfile *profile)
{
  return profile->events != nullptr && g_str_equal (profile->format, "jfr");
}

const EmberViewInfo ember_views[] = {
  { "findings", N_ ("Findings"), ember_findings_view_get_type, nullptr },
  { "breakdown", N_ ("Breakdown"), ember_breakdown_view_get_type, has_groups },
  { "hierarchy", N_ ("Java Hierarchy"), ember_hierarchy_view_get_type, has_methods },
  { "methods", N_ ("Methods"), ember_methods_view_get_type, has_methods },
  { "flame-graph", N_ ("Flame Graph"), ember_flame_view_get_type, has_methods },
  { "call-tree", N_ ("Call Tree"), ember_call_tree_view_get_type, has_stacks },
  { "callers", N_ ("Callers"), ember_call_tree_view_get_type, has_stacks },
  { "callees", N_ ("Callees"), ember_call_tree_view_get_type, has_stacks },
  { "call-stacks", N_ ("Call Stacks"), ember_call_stacks_view_get_type, has_stacks },
  { "source", N_ ("Source"), ember_source_view_get_type, has_methods },
  { "disassembly", N_ ("Disassembly"), ember_disassembly_view_get_type, has_code },
  { "lines", N_ ("Lines"), ember_lines_view_get_type, has_methods },
  { "timeline", N_ ("Timeline"), ember_timeline_view_get_type, has_tracks },
  { "heat-map", N_ ("Heat Map"), ember_heat_map_view_get_type, has_timed_samples },
  { "execution", N_ ("Execution"), ember_execution_view_get_type, has_order },
  { "events", N_ ("Events"), ember_events_view_get_type, has_events },
  { "memory", N_ ("Memory"), ember_memory_view_get_type, is_java_recording },
  { "counters", N_ ("Counters"), ember_counters_view_get_type, ember_counter_summary_is_available },
  { "summary", N_ ("Summary"), ember_summary_view_get_type, nullptr },
  { nullptr, nullptr, nullptr, nullptr },
};

const EmberViewInfo *
ember_find_view (const char *id)
{
  for (const EmberViewInfo *info = ember_views; info->id != nullptr; info++)
    if (g_str_equal (info->id, id))
      return info;
  return nullptr;
}

bool
ember_view_info_is_applicable (const EmberViewInfo *info, const EmberProfile *profile)
{
  return info->is_available == nullptr || info->is_available (profile);
}

/* Returns the name of the language's containers of functions. Rust and Go are recognized by their runtimes. */
static const char *
get_hierarchy_title (const EmberViewInfo *info, const EmberSymbols *symbols)
{
  const char *title = _ ("Namespaces");

  for (EmberFunctionId id = 0; id < ember_symbols_count_functions (symbols); id++)
    {
      const EmberFunction *function = ember_symbols_get_function (symbols, id);

      if (function->language == EMBER_LANGUAGE_JAVA)
        return _ (info->title);
      if (g_str_has_prefix (function->name, "runtime."))
        title = _ ("Go Packages");
      else if (g_str_has_prefix (function->name, "core::ops::") || g_str_has_prefix (function->name, "std::rt::"))
        title = _ ("Rust Modules");
    }
  return title;
}

const char *
ember_view_info_get_title (const EmberViewInfo *info, const EmberProfile *profile)
{
  if (info->get_type == ember_hierarchy_view_get_type)
    return get_hierarchy_title (info, profile->symbols);
  return _ (info->title);
}
