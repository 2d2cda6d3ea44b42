#include "model/timeline/thread-states.h"

#include "model/base/sort.h"

/* The recorded states in order of precedence, then the sampled ones. */
static constexpr guint N_RANKS = 2 * EMBER_N_THREAD_STATES;

/* An event makes at most two spans. Sorting it takes less than one. */
static constexpr gsize BYTES_PER_EVENT = 3 * sizeof (EmberStateSpan) + 2 * sizeof (EmberTimedValue);

static const EmberStateEvent *
get_event (const EmberThreadStates *self, guint32 index)
{
  return &g_array_index (self->events, EmberStateEvent, index);
}

/* Returns a new array of the indices of the events, by thread and then by start. */
static guint32 *
sort_events (const EmberThreadStates *self)
{
  const guint32 n_events = self->events->len;
  g_autofree guint64 *keys = ember_new_large (guint64, n_events);
  guint32 *order = ember_new_large (guint32, n_events);

  for (guint32 i = 0; i < n_events; i++)
    {
      keys[i] = ember_make_sort_key (get_event (self, i)->start);
      order[i] = i;
    }
  ember_sort_by_key (keys, order, n_events);
  for (guint32 i = 0; i < n_events; i++)
    keys[i] = get_event (self, order[i])->thread;
  ember_sort_by_key (keys, order, n_events);
  return order;
}

static void
append_span (EmberThreadStates *self, EmberStateSpan span)
{
  EmberStateSpan *last =
      self->spans->len > 0 ? &g_array_index (self->spans, EmberStateSpan, self->spans->len - 1) : nullptr;

  if (last != nullptr && last->event == span.event && last->end == span.start)
    last->end = span.end;
  else
    g_array_append_val (self->spans, span);
}

/* Appends the spans in [from, to), in which no event starts. `open_events` has the event of each rank that ends last.
 */
static void
append_spans (EmberThreadStates *self, const EmberStateEvent *const *open_events, gint64 from, gint64 to)
{
  for (guint rank = 0; rank < N_RANKS && from < to; rank++)
    if (open_events[rank] != nullptr && open_events[rank]->end > from)
      {
        const gint64 end = MIN (open_events[rank]->end, to);

        append_span (self, (EmberStateSpan){ from, end, open_events[rank] });
        from = end;
      }
}

static void
resolve_overlaps (EmberThreadStates *self, const EmberTrackMap *map)
{
  const gint64 length = map->profile->end - map->profile->start;
  g_autofree guint32 *order = sort_events (self);
  guint32 position = 0;

  for (EmberThreadId thread = 0; thread < map->n_threads; thread++)
    {
      const EmberStateEvent *open_events[N_RANKS] = {};
      gint64 time = 0;

      for (; position < self->events->len && get_event (self, order[position])->thread == thread; position++)
        {
          const EmberStateEvent *event = get_event (self, order[position]);
          const EmberStateEvent **open_event = &open_events[event->state + event->is_sampled * EMBER_N_THREAD_STATES];
          const gint64 start = CLAMP (event->start, 0, length);

          append_spans (self, open_events, time, start);
          time = start;
          if (*open_event == nullptr || event->end > (*open_event)->end)
            *open_event = event;
        }
      append_spans (self, open_events, time, length);
      self->span_offsets[thread + 1] = self->spans->len;
    }
}

static EmberCurveSet *
sum_durations (const EmberThreadStates *self,
               const EmberTrackMap *map,
               EmberThreadState state,
               GCancellable *cancellable)
{
  g_autoptr (GArray) values = g_array_new (false, false, sizeof (EmberTimedValue));

  for (guint i = 0; i < self->spans->len; i++)
    {
      const EmberStateSpan *span = &g_array_index (self->spans, EmberStateSpan, i);

      if (span->event->state == state)
        g_array_append_vals (
            values,
            &(EmberTimedValue){ span->start, span->end, (double) (span->end - span->start), span->event->thread }, 1);
    }
  return ember_curve_set_new (map, values, cancellable);
}

EmberThreadStates *
ember_thread_states_new (const EmberTrackMap *map, GArray *events, GCancellable *cancellable)
{
  EmberThreadStates *self = g_atomic_rc_box_new0 (EmberThreadStates);

  self->events = g_array_ref (events);
  self->spans = g_array_new (false, false, sizeof (EmberStateSpan));
  self->span_offsets = ember_new_large (guint32, (gsize) map->n_threads + 1);
  if (events->len > 0 && ember_memory_poll (events->len * BYTES_PER_EVENT, cancellable))
    resolve_overlaps (self, map);
  for (guint state = 0; state < EMBER_N_THREAD_STATES; state++)
    self->durations[state] = sum_durations (self, map, (EmberThreadState) state, cancellable);
  return self;
}

static void
thread_states_finalize (gpointer data)
{
  EmberThreadStates *self = data;

  for (guint state = 0; state < EMBER_N_THREAD_STATES; state++)
    ember_curve_set_unref (self->durations[state]);
  g_array_unref (self->events);
  g_array_unref (self->spans);
  g_free (self->span_offsets);
}

EmberThreadStates *
ember_thread_states_ref (EmberThreadStates *self)
{
  return g_atomic_rc_box_acquire (self);
}

void
ember_thread_states_unref (EmberThreadStates *self)
{
  g_atomic_rc_box_release_full (self, thread_states_finalize);
}

bool
ember_thread_states_has_row (const EmberThreadStates *self, guint32 row)
{
  for (guint state = 0; self != nullptr && state < EMBER_N_THREAD_STATES; state++)
    if (ember_curve_set_has_values (self->durations[state], row))
      return true;
  return false;
}

const EmberStateSpan *
ember_thread_states_find (const EmberThreadStates *self, EmberThreadId thread, double time)
{
  guint32 low = self->span_offsets[thread], high = self->span_offsets[thread + 1];

  while (low < high)
    {
      const guint32 middle = low + (high - low) / 2;
      const EmberStateSpan *span = &g_array_index (self->spans, EmberStateSpan, middle);

      if (time < (double) span->start)
        high = middle;
      else if (time >= (double) span->end)
        low = middle + 1;
      else
        return span;
    }
  return nullptr;
}
