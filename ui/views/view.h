/* The base class of all views. A view is updated only while it is mapped, so a hidden one does no work. */
#pragma once

#include <adwaita.h>

#include "ui/session/job.h"
#include "ui/session/session.h"

#define EMBER_TYPE_VIEW (ember_view_get_type ())
G_DECLARE_DERIVABLE_TYPE (EmberView, ember_view, EMBER, VIEW, AdwBin)

struct _EmberViewClass
{
  AdwBinClass parent_class;

  EmberSessionChange observed_changes;
  /* Called once the session is set, before the first update. */
  void (*setup) (EmberView *self);
  /* `changes` accumulates since the last call, except for the view's own selections. `slice` is never nullptr. */
  void (*update) (EmberView *self, EmberSlice *slice, EmberSessionChange changes);
  /* Copies options that are not action states from `previous`, a view of the same type. May be nullptr. */
  void (*copy_state) (EmberView *self, EmberView *previous);
};

/* An entry of the view registry. */
typedef struct
{
  const char *id;
  const char *title; /* marked with N_() */
  GType (*get_type) (void);
  /* nullptr if the view applies to every profile. */
  bool (*is_available) (const EmberProfile *profile);
} EmberViewInfo;

EmberView *ember_view_new (const EmberViewInfo *info, EmberSession *session);
EmberSession *ember_view_get_session (EmberView *self);
const EmberViewInfo *ember_view_get_info (EmberView *self);

/* Copies the options of the view that `self` replaces on a reload. */
void ember_view_copy_state (EmberView *self, EmberView *previous);

/* A box of controls, which the workbench shows beside the view's tab. */
GtkWidget *ember_view_get_tools (EmberView *self);

/* For subclasses. */
void ember_view_set_content (EmberView *self, GtkWidget *content);

/* Shows `message` instead of the content, or the content again if it is nullptr. */
void ember_view_set_message (EmberView *self, const char *message);
/* Shows the message that no samples pass the filters if `is_empty`, and otherwise the content. */
void ember_view_set_empty (EmberView *self, bool is_empty);

/* The `failed` callback for a view's jobs. Replaces the outdated content with `error` until the next
 * ember_view_set_message(). Until then, each update reports all changes. */
void ember_view_show_failure (gpointer view, const GError *error);
bool ember_view_has_failed (EmberView *self);
/* The actions are named "view.…", in the view and in its tools. */
GActionMap *ember_view_add_actions (EmberView *self, const GActionEntry *entries, gsize n_entries);
GtkWidget *ember_view_add_button (
    EmberView *self, GtkWidget *button, const char *icon, const char *tooltip, const char *action);

/* Adds a tool button that opens `menu`. */
void ember_view_add_menu (EmberView *self, const char *tooltip, GMenuModel *menu);

/* Returns the job that computes the view's contents. It is cancelled when the view is disposed. */
EmberJob *ember_view_get_job (EmberView *self);

/* Starts the view's job on the session's query without the steps that match `is_excluded`. `cached_slice`, which may be
 * nullptr, is reused if it has that query. */
void ember_view_start_job_without_steps (EmberView *self,
                                         const EmberJobKind *kind,
                                         EmberStepPredicate is_excluded,
                                         EmberSlice *cached_slice,
                                         gconstpointer data);

/* Like ember_session_select(), but `self` gets no update for the change. */
void ember_view_select (EmberView *self, EmberFunctionId function, GArray *path);
