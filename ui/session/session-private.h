/* Shared by the files that implement EmberSession. */
#pragma once

#include "ui/session/job.h"
#include "ui/session/reload.h"

typedef struct
{
  EmberQuery *query;
  EmberSelection selection;
  guint32 finding; /* the row id of the finding that this entry shows, or EMBER_NONE */
} HistoryEntry;

struct _EmberSession
{
  GObject parent_instance;

  EmberProfile *profile;
  EmberSourceFinder *finder;
  EmberOwnCode *own_code;
  GArray *history;
  guint history_index;
  gint64 last_selection_time;
  bool has_user_acted; /* until then, a diagnosis selects its first finding */
  EmberSlice *slice;
  EmberSearch search;
  EmberDiagnosis diagnosis;
  EmberMethodScope scope;
  EmberFlameGraphSpec flame_graph;
  EmberZoomAnchor zoom_anchor; /* to apply to the next slice */
  EmberJob slicing;
  EmberJob initial_selection;
  EmberJob searching;
  EmberJob diagnosing;
  guint diagnosis_idle;
};

static const EmberSelection no_selection = { .function = EMBER_NONE, .location = EMBER_NONE, .is_automatic = true };

static inline HistoryEntry *
get_history_entry (EmberSession *self)
{
  return &g_array_index (self->history, HistoryEntry, self->history_index);
}

/* session.c */
void ember_session_emit_changed (EmberSession *self, EmberSessionChange change);
/* Drops the entries after the current one, and also the current one if `replace`. */
void ember_session_push_entry (EmberSession *self, EmberQuery *query, EmberSelection selection, bool replace);
void ember_session_apply_entry (EmberSession *self);
/* Returns whether the last selection is so recent that a new one of the same kind replaces its history entry. */
bool ember_session_is_selection_recent (EmberSession *self);
bool ember_session_is_zoomed (EmberSession *self);

/* search.c */
void ember_search_clear (gpointer data);
void ember_session_start_search (EmberSession *self);

/* findings.c */
void ember_session_clear_diagnosis (EmberSession *self);
/* Discards the findings, and makes `query` the one to diagnose. */
void ember_session_reset_diagnosis (EmberSession *self, EmberQuery *query);
/* Schedules the diagnosis, unless it has been scheduled before. The session must have a slice. */
void ember_session_resume_diagnosis (EmberSession *self);
