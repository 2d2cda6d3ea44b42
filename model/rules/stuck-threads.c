/* Threads that have the same stack in dump after dump, and are not idle. */
#include <glib/gi18n.h>

#include "model/rules/rules.h"
#include "model/rules/symptoms.h"
#include "model/rules/thread-dumps.h"
#include "model/store/names.h"

static constexpr guint MIN_DUMPS = 3;
static constexpr gint64 MIN_NANOSECONDS = 4000000000;

/* The consecutive dumps, up to the current one, in which a thread has had one stack. */
typedef struct
{
  const EmberDumpedThread *first;
  const EmberDumpedThread *last;
  guint n_dumps;
} Streak;

typedef struct
{
  guint n_threads;
  Streak longest;
} StuckThreads;

static gint64
get_length (const Streak *streak)
{
  if (streak->first->time == EMBER_NO_TIME || streak->last->time == EMBER_NO_TIME)
    return EMBER_NO_TIME;
  return streak->last->time - streak->first->time;
}

/* A thread of its own that reads a socket or a pipe is waiting for messages. */
static bool
is_stuck (const EmberThreadDumps *dumps, const Streak *streak)
{
  if (streak->n_dumps < MIN_DUMPS || streak->last->site_index == EMBER_NONE ||
      (get_length (streak) != EMBER_NO_TIME && get_length (streak) < MIN_NANOSECONDS))
    return false;

  const guint category = ember_sites_get (dumps->sites, streak->last->site_index)->category;

  return (category != EMBER_WAIT_KIND_SOCKET && category != EMBER_WAIT_KIND_FILE) || streak->last->is_in_task ||
         ember_thread_dumps_is_request_site (dumps, streak->last->site_index);
}

static void
add_stuck_threads (EmberRuleContext *context, const EmberThreadDumps *dumps, guint index, const StuckThreads *stuck)
{
  const Streak *streak = &stuck->longest;
  const char *name = ember_thread_get_name (ember_symbols_get_thread (context->profile->symbols, streak->last->thread));
  const char *activity = ember_thread_dumps_describe_site (dumps, index);
  const EmberLabel length = get_length (streak) != EMBER_NO_TIME ? ember_format_duration ((double) get_length (streak))
                                                                 : ember_label_printf (_ ("%u dumps"), streak->n_dumps);
  char *title;

  /* Translators: the activity is a phrase such as “waiting for a lock”, and the length a time or “5 dumps”. */
  if (stuck->n_threads == 1)
    title = g_strdup_printf (_ ("The thread %s has been %s at one line for %s"), name, activity, length.text);
  else
    title = g_strdup_printf (_ ("%s threads have been %s at one line for up to %s"),
                             ember_format_count (stuck->n_threads).text, activity, length.text);

  /* Equal stacks can also be different calls. */
  EmberFinding *finding = ember_rule_context_add_finding (
      context, "stuck-thread",
      ember_sites_get (dumps->sites, index)->is_own ? EMBER_IMPACT_MAX_MEDIUM : EMBER_IMPACT_MEDIUM, title,
      _ ("The stack is the same in each dump. Give the call a timeout, and check what it waits for or loops on."));

  ember_finding_set_site (finding, dumps->sites, index);
}

void
ember_detect_stuck_threads (EmberRuleContext *context)
{
  g_autoptr (EmberThreadDumps) dumps = ember_thread_dumps_new (context);

  if (dumps == nullptr || dumps->n_dumps < MIN_DUMPS)
    return;

  const guint32 n_threads = ember_symbols_count_threads (context->profile->symbols);
  g_autofree Streak *streaks = ember_new_large (Streak, n_threads);
  g_autofree StuckThreads *stuck = ember_new_large (StuckThreads, dumps->sites->sites->len);

  for (guint i = 0; i < dumps->threads->len; i++)
    {
      const EmberDumpedThread *thread = &g_array_index (dumps->threads, EmberDumpedThread, i);
      Streak *streak = &streaks[thread->thread];

      if (streak->first == nullptr || streak->first->entry != thread->entry)
        *streak = (Streak){ .first = thread };
      streak->last = thread;
      streak->n_dumps++;
    }
  for (EmberThreadId thread = 0; thread < n_threads; thread++)
    {
      /* In a long series, a few equal stacks at the end are chance. */
      if (!is_stuck (dumps, &streaks[thread]) || streaks[thread].n_dumps < MIN (dumps->n_dumps / 2, 4 * MIN_DUMPS))
        continue;

      StuckThreads *at_site = &stuck[streaks[thread].last->site_index];

      at_site->n_threads++;
      if (streaks[thread].n_dumps > at_site->longest.n_dumps)
        at_site->longest = streaks[thread];
    }
  for (guint i = 0, n_findings = 0; i < dumps->sites->sites->len && n_findings < EMBER_MAX_SITES_PER_RULE; i++)
    if (stuck[i].n_threads > 0)
      {
        add_stuck_threads (context, dumps, i, &stuck[i]);
        n_findings++;
      }
}
