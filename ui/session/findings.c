/* The diagnosis of a session, and the selection of its findings. */
#include "model/rules/diagnosis.h"
#include "model/store/lazy-load.h"
#include "model/tables/tables.h"
#include "ui/session/job-private.h"
#include "ui/session/session-private.h"

/* The diagnosis leaves the cores to the views until they are drawn, but for no longer than this. */
static constexpr gint64 MAX_DIAGNOSIS_DELAY = 2 * G_TIME_SPAN_SECOND;

typedef struct
{
  EmberSourceFinder *finder;
  EmberTableModel *findings;
  GError *error;
} DiagnosisJobData;

static const EmberFinding *
get_finding (EmberSession *self, guint32 row_id)
{
  return ember_findings_table_get_finding (self->diagnosis.findings, row_id);
}

/* Returns the query that shows `finding`. In a comparison, it keeps the baseline. */
static EmberQuery *
create_evidence_query (EmberSession *self, const EmberFinding *finding)
{
  if (finding->query == nullptr)
    return ember_query_ref (ember_session_get_query (self));

  const EmberMetric *metric = ember_profile_find_metric (self->profile, finding->query->metric);
  g_autoptr (EmberQuery) default_query = ember_metric_create_query (metric);

  return ember_query_with_relation (finding->query, default_query->relation, default_query->other);
}

static void
show_finding (EmberSession *self, guint32 row_id, bool replace)
{
  const EmberFinding *finding = get_finding (self, row_id);
  g_autoptr (EmberQuery) query = create_evidence_query (self, finding);
  EmberSelection selection = finding->query != nullptr ? no_selection : get_history_entry (self)->selection;

  if (finding->frame != EMBER_NONE)
    selection =
        (EmberSelection){ .function = ember_symbols_get_frame (self->profile->symbols, finding->frame)->function,
                          .location = finding->frame };
  ember_session_push_entry (self, query, selection, replace);
  get_history_entry (self)->finding = row_id;
  ember_session_apply_entry (self);
}

/* A comparison opens on the largest change, which the rules do not look at. */
static bool
selects_first_finding (EmberSession *self)
{
  return !self->has_user_acted && !ember_session_is_zoomed (self) && ember_session_get_query (self)->other == nullptr;
}

static void
show_first_finding (EmberSession *self)
{
  if (self->diagnosis.findings->row_ids->len > 0 &&
      ember_finding_get_severity (get_finding (self, 0)) >= EMBER_SEVERITY_MEDIUM)
    show_finding (self, 0, true);
  else
    {
      /* The current entry can be that of a finding from before a reload or a change of the source roots. */
      g_autoptr (EmberQuery) query = ember_metric_create_query (ember_profile_find_metric (self->profile, nullptr));
      const EmberSelection *selection = &get_history_entry (self)->selection;

      if (selection->is_automatic && ember_session_get_query (self)->n_steps == query->n_steps &&
          g_str_equal (ember_session_get_query (self)->metric, query->metric))
        return;
      ember_session_push_entry (self, query, no_selection, true);
      ember_session_apply_entry (self);
    }
}

static void
run_diagnosis (EmberSlice *slice, gpointer data, GCancellable *cancellable)
{
  DiagnosisJobData *job = data;
  g_autoptr (GPtrArray) findings = nullptr;

  if (ember_profile_load_all_metrics (slice->profile, cancellable, &job->error))
    findings = ember_diagnose (slice, cancellable, &job->error);
  if (findings == nullptr)
    return;
  job->findings = ember_findings_table_new (slice->profile, findings, job->finder);
  /* An export is a job on the slice of its table. */
  ember_set_slice (&job->findings->slice, slice);
}

static void
finish_diagnosis (gpointer owner, EmberSlice *slice, gpointer data)
{
  EmberSession *self = owner;
  DiagnosisJobData *job = data;

  self->diagnosis.findings = g_steal_pointer (&job->findings);
  self->diagnosis.error = g_steal_pointer (&job->error);
  if (self->diagnosis.findings != nullptr && selects_first_finding (self))
    show_first_finding (self);
  ember_session_emit_changed (self, EMBER_CHANGED_FINDINGS);
}

static void
on_diagnosis_failed (gpointer owner, const GError *error)
{
  EMBER_SESSION (owner)->diagnosis.error = g_error_copy (error);
  ember_session_emit_changed (owner, EMBER_CHANGED_FINDINGS);
}

static void
diagnosis_job_data_clear (gpointer data)
{
  DiagnosisJobData *job = data;

  g_object_unref (job->finder);
  g_clear_pointer (&job->findings, ember_table_model_unref);
  g_clear_error (&job->error);
}

static const EmberJobKind diagnosis_job = { "diagnosis",      sizeof (DiagnosisJobData), run_diagnosis,
                                            finish_diagnosis, on_diagnosis_failed,       diagnosis_job_data_clear };

void
ember_session_clear_diagnosis (EmberSession *self)
{
  ember_job_cancel (&self->diagnosing);
  g_clear_handle_id (&self->diagnosis_idle, g_source_remove);
  g_clear_pointer (&self->diagnosis.query, ember_query_unref);
  g_clear_pointer (&self->diagnosis.findings, ember_table_model_unref);
  g_clear_error (&self->diagnosis.error);
}

void
ember_session_reset_diagnosis (EmberSession *self, EmberQuery *query)
{
  ember_session_clear_diagnosis (self);
  self->diagnosis.query = ember_query_ref (query);
  for (guint i = 0; i < self->history->len; i++)
    g_array_index (self->history, HistoryEntry, i).finding = EMBER_NONE;
}

static gboolean
start_diagnosis (gpointer user_data)
{
  EmberSession *self = user_data;
  g_autoptr (EmberQuery) query = ember_query_with_own_code (self->diagnosis.query, self->own_code);
  const DiagnosisJobData job = { .finder = g_object_ref (self->finder) };

  if (ember_query_equal (query, self->slice->query))
    ember_job_start (&self->diagnosing, &diagnosis_job, self, self->slice, &job);
  else
    ember_job_start_query (&self->diagnosing, &diagnosis_job, self, self->profile, query, &job);
  self->diagnosis_idle = 0;
  return G_SOURCE_REMOVE;
}

void
ember_session_resume_diagnosis (EmberSession *self)
{
  if (self->diagnosis_idle == 0 && !ember_job_is_running (&self->diagnosing) && self->diagnosis.findings == nullptr &&
      self->diagnosis.error == nullptr)
    self->diagnosis_idle = ember_job_add_idle (MAX_DIAGNOSIS_DELAY, start_diagnosis, self);
}

const EmberDiagnosis *
ember_session_get_diagnosis (EmberSession *self)
{
  return &self->diagnosis;
}

void
ember_session_diagnose (EmberSession *self, bool is_filtered)
{
  g_return_if_fail (EMBER_IS_SESSION (self) && self->slice != nullptr);

  const EmberQuery *current = ember_session_get_query (self);
  g_autoptr (EmberQuery) query = ember_query_new (self->diagnosis.query->metric);

  for (guint i = 0; is_filtered && i < current->n_steps; i++)
    if (ember_step_selects_samples (&current->steps[i]))
      ember_query_append (&query, &current->steps[i]);
  self->has_user_acted |= is_filtered;
  ember_session_reset_diagnosis (self, query);
  ember_session_resume_diagnosis (self);
  ember_session_emit_changed (self, EMBER_CHANGED_FINDINGS);
}

void
ember_session_select_finding (EmberSession *self, guint32 row_id)
{
  g_return_if_fail (EMBER_IS_SESSION (self) && self->diagnosis.findings != nullptr);

  const guint32 selected_id = ember_session_get_selected_finding (self);

  self->has_user_acted = true;
  show_finding (self, row_id,
                selected_id == row_id || (selected_id != EMBER_NONE && ember_session_is_selection_recent (self)));
  self->last_selection_time = g_get_monotonic_time ();
}

guint32
ember_session_get_selected_finding (EmberSession *self)
{
  return get_history_entry (self)->finding;
}
