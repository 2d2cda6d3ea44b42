/* Threads that wait for each other's locks. The importers find the cycles. */
#include <glib/gi18n.h>

#include "model/rules/rules.h"
#include "model/store/names.h"

static constexpr guint MAX_LISTED_THREADS = 3;

static int
compare_names (gconstpointer a, gconstpointer b)
{
  return strcmp (*(const char *const *) a, *(const char *const *) b);
}

/* Returns a new array of the sorted names of the threads in `slice`. */
static GPtrArray *
list_thread_names (const EmberSlice *slice)
{
  GPtrArray *names = g_ptr_array_new ();
  g_auto (EmberMap) index_of_thread = {};

  for (EmberSampleIter iter = { .slice = slice }; ember_sample_iter_next (&iter);)
    if (ember_map_add (&index_of_thread, iter.sample.thread, names->len) == names->len)
      g_ptr_array_add (
          names, (gpointer) ember_thread_get_name (ember_symbols_get_thread (slice->symbols, iter.sample.thread)));
  g_ptr_array_sort (names, compare_names);
  return names;
}

void
ember_detect_deadlocks (EmberRuleContext *context)
{
  const EmberSites *sites =
      ember_rule_context_get_sites (context, ember_profile_find_metric (context->profile, "deadlocked"));

  if (sites == nullptr)
    return;

  g_autoptr (GPtrArray) names = list_thread_names (sites->slice);
  g_autoptr (GString) list = g_string_new (nullptr);

  for (guint i = 0; i < MIN (names->len, MAX_LISTED_THREADS); i++)
    g_string_append_printf (list, "%s%s", i > 0 ? ", " : "", (const char *) g_ptr_array_index (names, i));
  g_string_append (list, names->len > MAX_LISTED_THREADS ? ", …" : "");

  /* A cycle can be fixed at any of its lines. Own lines come first. */
  for (guint i = 0; i < MIN (sites->sites->len, EMBER_MAX_SITES_PER_RULE); i++)
    {
      char *title =
          g_strdup_printf (ngettext ("%u thread is deadlocked (%s)", "%u threads are deadlocked (%s)", names->len),
                           names->len, list->str);
      EmberFinding *finding = ember_rule_context_add_finding (
          context, "deadlock", ember_sites_get (sites, i)->is_own ? 1 : 0.99, title,
          _ ("A thread waits here for a lock whose owner waits in turn. Take the locks in the same order everywhere, "
             "or use tryLock with a timeout."));

      ember_finding_set_site (finding, sites, i);
    }
}
