#include "model/base/parallel.h"

#include <stdatomic.h>

typedef struct ParallelLoop ParallelLoop;

typedef struct
{
  ParallelLoop *loop;
  guint index;
  GThread *thread;
} WorkerState;

struct ParallelLoop
{
  EmberParallelFunc func;
  gpointer user_data;
  gsize n_items;
  atomic_size_t next_item;
  atomic_bool is_stopped;
  atomic_uint n_workers;
  WorkerState workers[EMBER_MAX_WORKERS];
};

static atomic_uint thread_limit;
static atomic_int n_busy_helpers;

void
ember_parallel_set_thread_limit (guint n_threads)
{
  thread_limit = MIN (n_threads > 0 ? n_threads : g_get_num_processors (), EMBER_MAX_WORKERS);
}

guint
ember_parallel_count_workers (void)
{
  if (thread_limit == 0)
    ember_parallel_set_thread_limit (0);
  return thread_limit;
}

static void run_worker (WorkerState *worker);

static gpointer
run_helper (gpointer worker)
{
  run_worker (worker);
  n_busy_helpers--;
  return nullptr;
}

/* A helper thread runs until the loop ends, so only the most recently started worker starts another. */
static void
start_next_worker (const WorkerState *worker)
{
  ParallelLoop *loop = worker->loop;
  WorkerState *helper = &loop->workers[worker->index + 1];

  if (loop->n_workers != worker->index + 1 || loop->n_workers >= ember_parallel_count_workers ())
    return;
  if (++n_busy_helpers >= (int) thread_limit)
    {
      n_busy_helpers--;
      return;
    }

  *helper = (WorkerState){ .loop = loop, .index = loop->n_workers++ };
  helper->thread = g_thread_try_new ("ember-worker", run_helper, helper, nullptr);
  if (helper->thread == nullptr)
    n_busy_helpers--;
}

static void
run_worker (WorkerState *worker)
{
  ParallelLoop *loop = worker->loop;
  gsize item;

  while (!loop->is_stopped && (item = loop->next_item++) < loop->n_items)
    {
      if (item + 1 < loop->n_items)
        start_next_worker (worker);
      if (!loop->func (item, worker->index, loop->user_data))
        loop->is_stopped = true;
    }
}

void
ember_parallel_for (gsize n_items, EmberParallelFunc func, gpointer user_data)
{
  ParallelLoop loop = { .func = func, .user_data = user_data, .n_items = n_items, .n_workers = 1 };

  loop.workers[0].loop = &loop;
  run_worker (&loop.workers[0]);

  /* While this thread waits, its core is available to a loop that is nested in one of the remaining items. */
  n_busy_helpers--;
  for (guint i = 1; i < loop.n_workers; i++)
    if (loop.workers[i].thread != nullptr)
      g_thread_join (loop.workers[i].thread);
  n_busy_helpers++;
}
