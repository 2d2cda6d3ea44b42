#include "model/analysis/methods.h"
#include "model/display/initial-selection.h"
#include "ui/session/session-private.h"

static constexpr guint MAX_HISTORY_LENGTH = 200;
/* Selections within this interval, as when an arrow key is held, are merged into one history entry. */
static constexpr gint64 HISTORY_MERGE_INTERVAL = 400 * G_TIME_SPAN_MILLISECOND;

enum
{
  CHANGED,
  REVEAL,
  FAILED,
  CODE_MARKED,
  N_SIGNALS
};
static guint signals[N_SIGNALS];

G_DEFINE_FINAL_TYPE (EmberSession, ember_session, G_TYPE_OBJECT)

void
ember_session_emit_changed (EmberSession *self, EmberSessionChange change)
{
  g_signal_emit (self, signals[CHANGED], 0, change);
}

static void
history_entry_clear (gpointer data)
{
  HistoryEntry *entry = data;

  ember_query_unref (entry->query);
  g_clear_pointer (&entry->selection.path, g_array_unref);
}

void
ember_session_push_entry (EmberSession *self, EmberQuery *query, EmberSelection selection, bool replace)
{
  const HistoryEntry entry = { query->own_code == self->own_code ? ember_query_ref (query)
                                                                 : ember_query_with_own_code (query, self->own_code),
                               selection, EMBER_NONE };

  if (selection.path != nullptr)
    g_array_ref (selection.path);

  g_array_set_size (self->history, MIN (self->history->len, self->history_index + (replace ? 0 : 1)));
  if (self->history->len == MAX_HISTORY_LENGTH)
    g_array_remove_index (self->history, 0);
  self->history_index = self->history->len;
  g_array_append_val (self->history, entry);
}

typedef struct
{
  EmberSourceFinder *finder;
  EmberInitialSelection initial_selection;
} InitialSelectionJobData;

static void
find_initial_selection (EmberSlice *slice, gpointer data, GCancellable *cancellable)
{
  InitialSelectionJobData *job = data;

  job->initial_selection = ember_find_initial_selection (slice, job->finder);
}

static void
apply_initial_selection (gpointer owner, EmberSlice *slice, gpointer data)
{
  const EmberInitialSelection *initial_selection = &((InitialSelectionJobData *) data)->initial_selection;
  EmberSelection *selection = &get_history_entry (owner)->selection;
  const EmberSessionChange change = selection->function != initial_selection->function ? EMBER_CHANGED_SELECTION : 0;

  selection->function = initial_selection->function;
  selection->location = initial_selection->location;
  selection->pending = false;
  ember_session_emit_changed (owner, change | EMBER_CHANGED_LOCATION);
}

static void
on_initial_selection_failed (gpointer owner, const GError *error)
{
  get_history_entry (owner)->selection.pending = false;
  ember_session_emit_changed (owner, EMBER_CHANGED_LOCATION);
}

static void
initial_selection_job_data_clear (gpointer data)
{
  g_object_unref (((InitialSelectionJobData *) data)->finder);
}

static const EmberJobKind initial_selection_job = { "initial selection",         sizeof (InitialSelectionJobData),
                                                    find_initial_selection,      apply_initial_selection,
                                                    on_initial_selection_failed, initial_selection_job_data_clear };

/* Starts the automatic selection, unless the user or a finding has selected a function that has a cost in the slice. */
static void
validate_selection (EmberSession *self)
{
  EmberSelection *selection = &get_history_entry (self)->selection;
  const EmberFunctionId function = selection->function;
  const bool has_cost = function < self->slice->n_functions &&
                        !ember_cost_summary_is_empty (&ember_slice_get_methods (self->slice)->costs[function]);

  if (selection->is_automatic || !has_cost)
    {
      g_clear_pointer (&selection->path, g_array_unref);
      *selection = no_selection;
      /* This function is provisional. Keeping the previous one avoids two changes for each new filter. */
      selection->function = has_cost ? function : ember_find_initial_function (self->slice);
      selection->pending = selection->function != EMBER_NONE;
      ember_job_start (&self->initial_selection, &initial_selection_job, self, self->slice,
                       &(InitialSelectionJobData){ .finder = g_object_ref (self->finder) });
    }
}

typedef struct
{
  EmberZoomAnchor zoom_anchor;
  EmberFlameGraphSpec flame_graph;
} SliceJobData;

static void
prepare_slice (EmberSlice *slice, gpointer data, GCancellable *cancellable)
{
  SliceJobData *job = data;

  ember_slice_get_methods (slice);
  if (job->zoom_anchor.path != nullptr)
    ember_zoom_anchor_resolve (&job->zoom_anchor, slice, &job->flame_graph);
}

static void
apply_slice (gpointer owner, EmberSlice *slice, gpointer data)
{
  EmberSession *self = owner;
  const EmberFlameGraphSpec *zoomed = &((SliceJobData *) data)->flame_graph;

  ember_set_slice (&self->slice, slice);
  g_clear_pointer (&self->zoom_anchor.path, g_array_unref);
  self->flame_graph.slice = zoomed->slice;
  self->flame_graph.from = zoomed->from;
  self->flame_graph.to = zoomed->to;
  validate_selection (self);
  ember_session_emit_changed (self, EMBER_CHANGED_SLICE | EMBER_CHANGED_SELECTION | EMBER_CHANGED_LOCATION);
  if (*self->search.text != '\0')
    ember_session_start_search (self);
  ember_session_resume_diagnosis (self);
}

static void
on_slice_failed (gpointer owner, const GError *error)
{
  EmberSession *self = owner;

  if (self->slice != nullptr)
    {
      ember_session_push_entry (self, self->slice->query, get_history_entry (self)->selection, true);
      validate_selection (self);
      ember_session_resume_diagnosis (self);
    }
  ember_session_emit_changed (self, EMBER_CHANGED_QUERY | EMBER_CHANGED_FINDINGS | EMBER_CHANGED_SELECTION |
                                        EMBER_CHANGED_LOCATION);
  ember_session_report_error (self, error->message);
}

static const EmberJobKind slice_job = { "slice",     sizeof (SliceJobData), prepare_slice,
                                        apply_slice, on_slice_failed,       ember_job_clear_array };

static void
start_slicing (EmberSession *self, EmberQuery *query)
{
  const SliceJobData job = { self->zoom_anchor,
                             { .direction = self->flame_graph.direction, .order = self->flame_graph.order } };

  if (job.zoom_anchor.path != nullptr)
    g_array_ref (job.zoom_anchor.path);
  ember_job_start_query (&self->slicing, &slice_job, self, self->profile, query, &job);
}

void
ember_session_apply_entry (EmberSession *self)
{
  EmberQuery *query = get_history_entry (self)->query;

  self->last_selection_time = 0;
  ember_job_cancel (&self->initial_selection);
  ember_job_cancel (&self->slicing);
  if (self->slice == nullptr || !ember_query_equal (query, self->slice->query))
    start_slicing (self, query);
  else
    validate_selection (self);
  if (ember_session_is_busy (self))
    ember_session_emit_changed (self, EMBER_CHANGED_QUERY | EMBER_CHANGED_FINDINGS);
  else
    ember_session_emit_changed (self, EMBER_CHANGED_QUERY | EMBER_CHANGED_FINDINGS | EMBER_CHANGED_SELECTION |
                                          EMBER_CHANGED_LOCATION);
}

static void
ember_session_finalize (GObject *object)
{
  EmberSession *self = EMBER_SESSION (object);

  ember_job_cancel (&self->slicing);
  ember_job_cancel (&self->initial_selection);
  ember_job_cancel (&self->searching);
  ember_search_clear (&self->search);
  ember_session_clear_diagnosis (self);
  ember_own_code_unref (self->own_code);
  g_clear_pointer (&self->zoom_anchor.path, g_array_unref);
  ember_set_slice (&self->slice, nullptr);
  g_array_unref (self->history);
  g_object_unref (self->finder);
  ember_profile_unref (self->profile);

  G_OBJECT_CLASS (ember_session_parent_class)->finalize (object);
}

static void
ember_session_class_init (EmberSessionClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = ember_session_finalize;

  signals[CHANGED] = g_signal_new ("changed", EMBER_TYPE_SESSION, G_SIGNAL_RUN_LAST, 0, nullptr, nullptr, nullptr,
                                   G_TYPE_NONE, 1, G_TYPE_UINT);
  signals[REVEAL] = g_signal_new ("reveal", EMBER_TYPE_SESSION, G_SIGNAL_RUN_LAST, 0, nullptr, nullptr, nullptr,
                                  G_TYPE_NONE, 1, G_TYPE_STRING);
  signals[FAILED] = g_signal_new ("failed", EMBER_TYPE_SESSION, G_SIGNAL_RUN_LAST, 0, nullptr, nullptr, nullptr,
                                  G_TYPE_NONE, 1, G_TYPE_STRING);
  signals[CODE_MARKED] = g_signal_new ("code-marked", EMBER_TYPE_SESSION, G_SIGNAL_RUN_LAST, 0, nullptr, nullptr,
                                       nullptr, G_TYPE_NONE, 2, G_TYPE_STRING, G_TYPE_BOOLEAN);
}

static void
ember_session_init (EmberSession *self)
{
  self->history = g_array_new (false, false, sizeof (HistoryEntry));
  g_array_set_clear_func (self->history, history_entry_clear);
  self->search.text = g_strdup ("");
  self->flame_graph.is_downward = true;
}

static bool
is_query_applicable (const EmberQuery *query, const EmberProfile *profile)
{
  return ember_profile_find_metric (profile, query->metric) != nullptr &&
         (query->other == nullptr || ember_profile_find_metric (profile, query->other->metric) != nullptr);
}

bool
ember_session_is_zoomed (EmberSession *self)
{
  const EmberFlameGraphSpec *flame_graph = &self->flame_graph;

  return self->slice != nullptr && flame_graph->slice == self->slice && flame_graph->from < flame_graph->to &&
         flame_graph->to - flame_graph->from < ember_slice_get_total_width (self->slice);
}

static void
update_zoom_anchor (EmberSession *self)
{
  g_clear_pointer (&self->zoom_anchor.path, g_array_unref);
  self->zoom_anchor =
      ember_zoom_anchor_create (self->slice, &self->flame_graph, ember_session_get_selection (self)->function);
}

/* Maps the scope, the zoom and the selection of `previous` to `self`. The caller owns `selection->path`. */
static void
copy_state (EmberSession *self, EmberSession *previous, EmberSelection *selection)
{
  EmberSymbols *symbols = self->profile->symbols, *previous_symbols = previous->profile->symbols;
  const EmberSelection *previous_selection = ember_session_get_selection (previous);

  selection->is_automatic = previous_selection->is_automatic || previous_selection->function == EMBER_NONE;
  if (!selection->is_automatic)
    {
      selection->function = ember_map_function (symbols, previous_symbols, previous_selection->function);
      selection->path = ember_map_path (symbols, previous_symbols, previous_selection->path);
    }
  self->scope = ember_map_scope (symbols, previous->scope);

  if (ember_session_is_zoomed (previous))
    update_zoom_anchor (previous);
  self->zoom_anchor = previous->zoom_anchor;
  self->zoom_anchor.path = ember_map_path (symbols, previous_symbols, previous->zoom_anchor.path);
}

EmberSession *
ember_session_new (EmberProfile *profile, EmberSourceFinder *finder, EmberOwnCode *own_code, EmberSession *previous)
{
  const EmberMetric *metric = ember_profile_find_metric (profile, nullptr);
  g_autoptr (EmberQuery) query = nullptr;
  EmberSelection selection = no_selection;

  g_return_val_if_fail (metric != nullptr, nullptr);

  EmberSession *self = g_object_new (EMBER_TYPE_SESSION, nullptr);

  self->profile = ember_profile_ref (profile);
  self->finder = g_object_ref (finder);
  self->own_code = ember_own_code_ref (own_code);
  self->diagnosis.query = ember_query_new (metric->spec.id);
  if (previous != nullptr)
    {
      ember_session_set_search (self, previous->search.text);
      self->has_user_acted = previous->has_user_acted || ember_session_is_zoomed (previous);
      self->flame_graph = previous->flame_graph;
      self->flame_graph.from = self->flame_graph.to = 0;
    }
  if (previous != nullptr && is_query_applicable (get_history_entry (previous)->query, profile))
    {
      query = ember_query_ref (get_history_entry (previous)->query);
      copy_state (self, previous, &selection);
    }
  else
    query = ember_metric_create_query (metric);
  ember_session_push_entry (self, query, selection, false);
  g_clear_pointer (&selection.path, g_array_unref);
  ember_session_apply_entry (self);
  return self;
}

EmberProfile *
ember_session_get_profile (EmberSession *self)
{
  return self->profile;
}

EmberSourceFinder *
ember_session_get_finder (EmberSession *self)
{
  return self->finder;
}

EmberQuery *
ember_session_get_query (EmberSession *self)
{
  return get_history_entry (self)->query;
}

EmberSlice *
ember_session_get_slice (EmberSession *self)
{
  return self->slice;
}

bool
ember_session_is_busy (EmberSession *self)
{
  return ember_job_is_running (&self->slicing);
}

const EmberSelection *
ember_session_get_selection (EmberSession *self)
{
  const EmberSelection *selection = &get_history_entry (self)->selection;

  /* While the slice of a lazily loaded metric is computed, the selected function can be newer than the current slice.
   */
  if (self->slice != nullptr && selection->function != EMBER_NONE && selection->function >= self->slice->n_functions)
    return &no_selection;
  return selection;
}

EmberMethodScope
ember_session_get_scope (EmberSession *self)
{
  return self->scope;
}

EmberFlameGraphSpec *
ember_session_get_flame_graph (EmberSession *self)
{
  return &self->flame_graph;
}

void
ember_session_set_query (EmberSession *self, EmberQuery *new_query)
{
  g_return_if_fail (EMBER_IS_SESSION (self) && new_query != nullptr);

  g_autoptr (EmberQuery) query = ember_query_with_own_code (new_query, self->own_code);
  const HistoryEntry *entry = get_history_entry (self);

  if (ember_query_equal (query, entry->query))
    return;
  /* A change of metric resets the selection, because the hottest method differs. */
  const bool keeps_selection = g_str_equal (query->metric, entry->query->metric) ||
                               (query->other != nullptr && g_str_equal (query->other->metric, entry->query->metric));

  self->has_user_acted = true;
  ember_session_push_entry (self, query, keeps_selection ? entry->selection : no_selection, false);
  ember_session_apply_entry (self);
}

void
ember_session_add_step (EmberSession *self, const EmberStep *step)
{
  EmberQuery *current = get_history_entry (self)->query;

  g_autoptr (EmberQuery) query = ember_query_with_step (current, step);

  if (!ember_query_contains (current, &query->steps[query->n_steps - 1]))
    ember_session_set_query (self, query);
}

bool
ember_session_is_selection_recent (EmberSession *self)
{
  return g_get_monotonic_time () - self->last_selection_time < HISTORY_MERGE_INTERVAL;
}

void
ember_session_select (EmberSession *self, EmberFunctionId function, GArray *path)
{
  const HistoryEntry *entry = get_history_entry (self);
  const bool is_repeated = function == entry->selection.function && path == nullptr &&
                           entry->selection.path == nullptr && entry->finding == EMBER_NONE;

  ember_job_cancel (&self->initial_selection);
  ember_session_push_entry (self, entry->query,
                            (EmberSelection){ .function = function, .path = path, .location = EMBER_NONE },
                            is_repeated || (ember_session_is_selection_recent (self) && entry->finding == EMBER_NONE));
  self->last_selection_time = g_get_monotonic_time ();
  self->has_user_acted = true;
  ember_session_emit_changed (self, EMBER_CHANGED_FINDINGS | EMBER_CHANGED_SELECTION | EMBER_CHANGED_LOCATION);
}

void
ember_session_set_location (EmberSession *self, EmberFrameId location)
{
  EmberSelection *selection = &get_history_entry (self)->selection;

  ember_job_cancel (&self->initial_selection);
  self->has_user_acted = true;
  selection->location = location;
  selection->is_automatic = selection->pending = false;
  ember_session_emit_changed (self, EMBER_CHANGED_LOCATION);
}

void
ember_session_set_scope (EmberSession *self, EmberMethodScope scope)
{
  self->has_user_acted = true;
  self->scope = scope;
  ember_session_emit_changed (self, EMBER_CHANGED_SCOPE);
}

bool
ember_session_can_navigate_history (EmberSession *self, int step)
{
  return step < 0 ? self->history_index > 0 : self->history_index + 1 < self->history->len;
}

void
ember_session_navigate_history (EmberSession *self, int step)
{
  if (!ember_session_can_navigate_history (self, step))
    return;
  self->history_index = step < 0 ? self->history_index - 1 : self->history_index + 1;
  ember_session_apply_entry (self);
}

void
ember_session_reveal (EmberSession *self, const char *view)
{
  g_signal_emit (self, signals[REVEAL], 0, view);
}

void
ember_session_report_error (EmberSession *self, const char *message)
{
  g_signal_emit (self, signals[FAILED], 0, message);
}

void
ember_session_set_own_code (EmberSession *self, EmberOwnCode *own_code)
{
  g_return_if_fail (EMBER_IS_SESSION (self) && ember_own_code_is_for_profile (own_code, self->profile));

  g_autoptr (EmberOwnCode) previous_own_code = self->own_code;
  g_autoptr (EmberQuery) diagnosed_query = ember_query_ref (self->diagnosis.query);

  self->own_code = ember_own_code_ref (own_code);
  for (guint i = 0; i < self->history->len; i++)
    {
      HistoryEntry *entry = &g_array_index (self->history, HistoryEntry, i);
      g_autoptr (EmberQuery) previous_query = entry->query;

      entry->query = ember_query_with_own_code (previous_query, own_code);
    }
  if (ember_session_is_zoomed (self))
    update_zoom_anchor (self);
  ember_session_reset_diagnosis (self, diagnosed_query);
  ember_session_apply_entry (self);
  ember_session_emit_changed (self, EMBER_CHANGED_SOURCES);
}

void
ember_session_mark_code (EmberSession *self, const char *name, bool is_own)
{
  g_return_if_fail (EMBER_IS_SESSION (self) && name != nullptr);

  g_signal_emit (self, signals[CODE_MARKED], 0, name, (gboolean) is_own);
}
