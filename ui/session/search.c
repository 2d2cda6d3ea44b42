/* The search of a session. */
#include "model/analysis/methods.h"
#include "model/query/frame-match.h"
#include "ui/session/session-private.h"

void
ember_search_clear (gpointer data)
{
  EmberSearch *search = data;

  g_free (search->text);
  g_free (search->frame_mask);
}

static void
run_search (EmberSlice *slice, gpointer data, GCancellable *cancellable)
{
  EmberSearch *search = data;
  g_autofree guint32 *match_offsets = nullptr;

  search->frame_mask = ember_frame_mask_new_for_pattern (slice, search->text);
  search->n_frames = slice->n_frames;
  match_offsets = ember_find_match_offsets (slice, search->frame_mask);
  search->cost = ember_sum_matched_costs (slice, match_offsets);
}

static void
finish_search (gpointer owner, EmberSlice *slice, gpointer data)
{
  EmberSession *self = owner;
  const EmberSearch previous_search = self->search;

  self->search = *(EmberSearch *) data;
  *(EmberSearch *) data = previous_search;
  ember_session_emit_changed (self, EMBER_CHANGED_SEARCH);
}

static void
on_search_failed (gpointer owner, const GError *error)
{
  EmberSession *self = owner;

  g_clear_pointer (&self->search.frame_mask, g_free);
  ember_session_emit_changed (self, EMBER_CHANGED_SEARCH);
  ember_session_report_error (self, error->message);
}

static const EmberJobKind search_job = { "search",      sizeof (EmberSearch), run_search,
                                         finish_search, on_search_failed,     ember_search_clear };

void
ember_session_start_search (EmberSession *self)
{
  ember_job_cancel (&self->searching);
  if (*self->search.text == '\0')
    {
      g_clear_pointer (&self->search.frame_mask, g_free);
      ember_session_emit_changed (self, EMBER_CHANGED_SEARCH);
    }
  else if (self->slice != nullptr)
    ember_job_start (&self->searching, &search_job, self, self->slice,
                     &(EmberSearch){ .text = g_strdup (self->search.text) });
}

const EmberSearch *
ember_session_get_search (EmberSession *self)
{
  return &self->search;
}

void
ember_session_set_search (EmberSession *self, const char *text)
{
  if (g_str_equal (self->search.text, text))
    return;
  self->has_user_acted = true;
  g_free (self->search.text);
  self->search.text = g_strdup (text);
  ember_session_start_search (self);
}

void
ember_session_select_match (EmberSession *self, int step)
{
  if (self->slice == nullptr || self->search.frame_mask == nullptr)
    return;

  const EmberMethods *methods = ember_slice_get_methods (self->slice);
  const EmberSelection *selection = ember_session_get_selection (self);
  g_autofree guint8 *matches = nullptr;
  guint32 rank = 0;

  if (methods->n_ranked == 0)
    return;

  matches = ember_new_large (guint8, self->slice->n_functions);
  for (EmberFrameId frame = 0; frame < self->slice->n_frames; frame++)
    matches[self->slice->function_of_frame[frame]] |= ember_search_matches (&self->search, frame);
  while (rank < methods->n_ranked &&
         (methods->ranked[rank] != selection->function || !matches[selection->function] || selection->is_automatic))
    rank++;
  if (rank == methods->n_ranked && step > 0)
    rank--;
  for (guint32 i = 0; i < methods->n_ranked; i++)
    {
      rank = (rank + (step > 0 ? 1 : methods->n_ranked - 1)) % methods->n_ranked;
      if (matches[methods->ranked[rank]])
        {
          ember_session_select (self, methods->ranked[rank], nullptr);
          return;
        }
    }
}
