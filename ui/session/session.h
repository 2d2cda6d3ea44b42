/* The state of one open capture: the query, the selection and their history. Views observe it and never call each
 * other. */
#pragma once

#include "model/compare/relation.h"
#include "model/display/flame-graph-spec.h"
#include "model/providers/source-finder.h"
#include "model/tables/table-model.h"

/* The argument of the "changed" signal. */
typedef enum
{
  EMBER_CHANGED_QUERY = 1 << 0, /* emitted immediately; EMBER_CHANGED_SLICE follows when the slice is ready */
  EMBER_CHANGED_SLICE = 1 << 1,
  EMBER_CHANGED_SELECTION = 1 << 2,
  EMBER_CHANGED_LOCATION = 1 << 3,
  EMBER_CHANGED_SEARCH = 1 << 4,
  EMBER_CHANGED_SCOPE = 1 << 5,
  EMBER_CHANGED_SOURCES = 1 << 6,
  EMBER_CHANGED_FINDINGS = 1 << 7, /* the diagnosis, or which of its findings is selected */
  EMBER_CHANGED_ALL = (1 << 8) - 1,
} EmberSessionChange;

typedef struct
{
  EmberFunctionId function; /* or EMBER_NONE */
  GArray *path;             /* the functions from the root to `function`, or nullptr for all of its calls */
  EmberFrameId location;    /* the line that Source shows; EMBER_NONE for the function's hottest */
  bool is_automatic;        /* not made by the user, so it is recomputed for each query */
  bool pending;             /* the automatic `function` and `location` are still being computed */
} EmberSelection;

/* A package or a class to which Methods is narrowed. Both are interned, or nullptr. */
typedef struct
{
  const char *package;
  const char *class_name;
} EmberMethodScope;

typedef struct
{
  char *text;
  guint8 *frame_mask; /* by frame of the slice; nullptr while there is no search */
  guint32 n_frames;
  EmberCost cost;
} EmberSearch;

/* While the diagnosis runs, `findings` and `error` are both nullptr. */
typedef struct
{
  EmberQuery *query;         /* its steps select the samples that are diagnosed */
  EmberTableModel *findings; /* from ember_findings_table_new() */
  GError *error;
} EmberDiagnosis;

#define EMBER_TYPE_SESSION (ember_session_get_type ())
G_DECLARE_FINAL_TYPE (EmberSession, ember_session, EMBER, SESSION, GObject)

/* Signals: "changed" (EmberSessionChange), "reveal" (the id of a view to bring to the front), "failed" (a message),
 * "code-marked" (the arguments of ember_session_mark_code()).
 * Unless `previous` is nullptr, it is the session before a reload, whose query, selection, search and zoom are copied.
 */
EmberSession *ember_session_new (EmberProfile *profile,
                                 EmberSourceFinder *finder,
                                 EmberOwnCode *own_code,
                                 EmberSession *previous);

EmberProfile *ember_session_get_profile (EmberSession *self);
EmberSourceFinder *ember_session_get_finder (EmberSession *self);
/* The result has the session's `own_code`, whichever the query had when it was set. */
EmberQuery *ember_session_get_query (EmberSession *self);

/* Returns nullptr until the first slice is ready. ember_slice_get_methods() is memoized for the result. */
EmberSlice *ember_session_get_slice (EmberSession *self);
bool ember_session_is_busy (EmberSession *self);
const EmberSelection *ember_session_get_selection (EmberSession *self);
const EmberSearch *ember_session_get_search (EmberSession *self);
EmberMethodScope ember_session_get_scope (EmberSession *self);

/* The flame graph view updates this. Its `slice` only identifies the slice of the range, and may have been freed. */
EmberFlameGraphSpec *ember_session_get_flame_graph (EmberSession *self);

void ember_session_set_query (EmberSession *self, EmberQuery *query);
void ember_session_add_step (EmberSession *self, const EmberStep *step);

/* `path` may be nullptr. */
void ember_session_select (EmberSession *self, EmberFunctionId function, GArray *path);

/* Shows `location` in Source without changing the selected function. */
void ember_session_set_location (EmberSession *self, EmberFrameId location);
void ember_session_set_scope (EmberSession *self, EmberMethodScope scope);
void ember_session_set_search (EmberSession *self, const char *text);

/* Selects the next match by descending cost if `step` is 1, or the previous one if it is -1. */
void ember_session_select_match (EmberSession *self, int step);

bool ember_session_can_navigate_history (EmberSession *self, int step);
void ember_session_navigate_history (EmberSession *self, int step);

void ember_session_reveal (EmberSession *self, const char *view);
/* Emits "failed" with `message`, which the window shows. */
void ember_session_report_error (EmberSession *self, const char *message);

/* Replaces the classification after the source roots or the overrides have changed. Emits EMBER_CHANGED_SOURCES, and
 * computes the slice and the diagnosis again. */
void ember_session_set_own_code (EmberSession *self, EmberOwnCode *own_code);
/* Asks the session's owner to save an override for `name`: a package, a class, a module or a path. */
void ember_session_mark_code (EmberSession *self, const char *name, bool is_own);

/* The whole capture is diagnosed once the first slice is ready. */
const EmberDiagnosis *ember_session_get_diagnosis (EmberSession *self);
/* Diagnoses the threads and times that the current query selects if `is_filtered`, and otherwise the whole capture. */
void ember_session_diagnose (EmberSession *self, bool is_filtered);
/* Sets the query and the selection to the evidence of the finding with `row_id`, as one history entry. */
void ember_session_select_finding (EmberSession *self, guint32 row_id);
/* Returns the row id of the finding that the current history entry shows, or EMBER_NONE. */
guint32 ember_session_get_selected_finding (EmberSession *self);

static inline bool
ember_search_matches (const EmberSearch *self, EmberFrameId frame)
{
  return self->frame_mask != nullptr && frame < self->n_frames && self->frame_mask[frame];
}
