#include "ui/session/job-private.h"

#include "model/compare/noise.h"

/* Marks the cancellable of an invocation whose result must not be delivered. A cancellable that the analysis itself
 * cancelled lacks this key. */
#define OUTDATED_KEY "ember-job-outdated"

typedef struct
{
  EmberJob *job;
  const EmberJobKind *kind;
  gpointer owner;
  EmberProfile *profile;
  EmberQuery *query;
  EmberSlice *slice;
  gpointer data;
  gint64 start_time;
} JobInvocation;

/* The invocations whose result has not reached the main thread. Only the main thread uses it. */
static guint running_count;

static void
invocation_free (gpointer data)
{
  JobInvocation *invocation = data;

  if (invocation->kind->clear != nullptr)
    invocation->kind->clear (invocation->data);
  g_free (invocation->data);
  g_clear_pointer (&invocation->slice, ember_slice_unref);
  g_clear_pointer (&invocation->query, ember_query_unref);
  g_clear_pointer (&invocation->profile, ember_profile_unref);
  g_free (invocation);
}

static void
run_invocation (GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  JobInvocation *invocation = data;
  g_autoptr (GError) error = nullptr;

  if (invocation->slice == nullptr)
    invocation->slice = ember_slice_new (invocation->profile, invocation->query, cancellable, &error);
  /* The main thread must find this computed when it draws a change. */
  if (invocation->slice != nullptr && ember_relation_is_comparison (invocation->slice->query->relation))
    ember_noise_get_threshold (invocation->slice);
  if (invocation->slice != nullptr && invocation->kind->work != nullptr &&
      ember_memory_poll (ember_profile_estimate_analysis_memory (invocation->slice->profile), cancellable))
    invocation->kind->work (invocation->slice, invocation->data, cancellable);

  if (ember_cancellable_check (cancellable, &error) && error == nullptr)
    g_task_return_boolean (task, true);
  else
    g_task_return_error (task, g_steal_pointer (&error));
}

static void
deliver_result (GObject *source, GAsyncResult *result, gpointer data)
{
  JobInvocation *invocation = data;
  g_autoptr (GError) error = nullptr;

  running_count--;
  if (g_object_get_data (G_OBJECT (g_task_get_cancellable (G_TASK (result))), OUTDATED_KEY) != nullptr)
    return;

  g_clear_object (&invocation->job->cancellable);
  if (g_task_propagate_boolean (G_TASK (result), &error))
    invocation->kind->done (invocation->owner, invocation->slice, invocation->data);
  else
    invocation->kind->failed (invocation->owner, error);
  g_debug ("%s took %.1f ms", invocation->kind->name,
           (double) (g_get_monotonic_time () - invocation->start_time) / 1000);
}

static void
start_invocation (JobInvocation initializer, gconstpointer data)
{
  JobInvocation *invocation = g_memdup2 (&initializer, sizeof initializer);
  g_autoptr (GTask) task = nullptr;

  ember_job_cancel (invocation->job);
  invocation->job->cancellable = g_cancellable_new ();
  invocation->data = data != nullptr ? g_memdup2 (data, invocation->kind->size) : g_malloc0 (invocation->kind->size);
  invocation->start_time = g_get_monotonic_time ();
  task = g_task_new (nullptr, invocation->job->cancellable, deliver_result, invocation);
  g_task_set_check_cancellable (task, false);
  g_task_set_task_data (task, invocation, invocation_free);
  running_count++;
  g_task_run_in_thread (task, run_invocation);
}

void
ember_job_start (EmberJob *self, const EmberJobKind *kind, gpointer owner, EmberSlice *slice, gconstpointer data)
{
  g_return_if_fail (kind != nullptr && slice != nullptr);

  start_invocation ((JobInvocation){ .job = self, .kind = kind, .owner = owner, .slice = ember_slice_ref (slice) },
                    data);
}

void
ember_job_start_query (EmberJob *self,
                       const EmberJobKind *kind,
                       gpointer owner,
                       EmberProfile *profile,
                       EmberQuery *query,
                       gconstpointer data)
{
  start_invocation ((JobInvocation){ .job = self,
                                     .kind = kind,
                                     .owner = owner,
                                     .profile = ember_profile_ref (profile),
                                     .query = ember_query_ref (query) },
                    data);
}

void
ember_job_cancel (EmberJob *self)
{
  if (self->cancellable == nullptr)
    return;
  g_object_set_data (G_OBJECT (self->cancellable), OUTDATED_KEY, self);
  g_cancellable_cancel (self->cancellable);
  g_clear_object (&self->cancellable);
}

void
ember_job_clear_array (gpointer data)
{
  g_clear_pointer ((GArray **) data, g_array_unref);
}

static gboolean
prepare_idle_source (GSource *source, int *timeout)
{
  return running_count == 0;
}

static gboolean
dispatch_idle_source (GSource *source, GSourceFunc func, gpointer user_data)
{
  return func (user_data);
}

guint
ember_job_add_idle (gint64 timeout, GSourceFunc func, gpointer user_data)
{
  static GSourceFuncs source_funcs = { .prepare = prepare_idle_source, .dispatch = dispatch_idle_source };
  g_autoptr (GSource) source = g_source_new (&source_funcs, sizeof (GSource));

  g_source_set_priority (source, G_PRIORITY_DEFAULT_IDLE);
  g_source_set_ready_time (source, g_get_monotonic_time () + timeout);
  g_source_set_callback (source, func, user_data, nullptr);
  return g_source_attach (source, nullptr);
}
