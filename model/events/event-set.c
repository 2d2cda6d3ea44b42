#include "model/events/event-set.h"

#include <glib/gi18n.h>

#include "model/base/sort.h"
#include "model/events/condition.h"
#include "model/query/interval-set.h"

static constexpr guint ROWS_PER_POLL = 4096;

/* The sample filters of a query, applied to events. */
typedef struct
{
  const EmberEventTable *table;
  guint8 *is_thread_excluded;
  guint32 n_threads;
  EmberIntervalSet *intervals;
  gint64 from;
  gint64 to;
  bool has_time_filter;
} QueryFilter;

static EmberEventSet *
create_set (EmberEventTable *table, char *description)
{
  EmberEventSet *self = g_atomic_rc_box_new (EmberEventSet);

  *self = (EmberEventSet){ ember_event_table_ref (table), g_array_new (false, false, sizeof (guint32)), description };
  return self;
}

static void
finalize_set (gpointer data)
{
  EmberEventSet *self = data;

  ember_event_table_unref (self->table);
  g_array_unref (self->rows);
  g_free (self->description);
}

EmberEventSet *
ember_event_set_ref (EmberEventSet *self)
{
  return g_atomic_rc_box_acquire (self);
}

void
ember_event_set_unref (EmberEventSet *self)
{
  g_atomic_rc_box_release_full (self, finalize_set);
}

bool
ember_event_type_is_process_wide (const EmberEventType *type)
{
  for (guint i = 0; i < EMBER_MAX_CATEGORY_DEPTH && type->categories[i] != nullptr; i++)
    if (g_str_equal (type->categories[i], "GC") || g_str_equal (type->categories[i], "Safepoint"))
      return true;
  return !type->has_threads || g_str_has_prefix (type->name, "jdk.GC") || g_str_has_prefix (type->name, "vm/gc/");
}

EmberInterval
ember_event_table_get_interval (const EmberEventTable *table, guint32 row, bool is_process_wide)
{
  const gint64 time = ember_event_table_get_time (table, row);
  EmberInterval interval = { .thread_key = EMBER_ANY_THREAD };

  if (time == EMBER_NO_TIME)
    return interval;
  interval.start = time - MAX (table->profile->start, 0);
  interval.end = interval.start + ember_event_table_get_duration (table, row) + 1;
  if (!is_process_wide && table->threads[row] != EMBER_NONE)
    interval.thread_key = ember_symbols_get_thread (table->profile->symbols, table->threads[row])->key;
  return interval;
}

static void
exclude_other_threads (QueryFilter *self, const GArray *keys)
{
  const EmberSymbols *symbols = self->table->profile->symbols;
  g_auto (EmberMap) included_keys = {};

  for (guint i = 0; i < keys->len; i++)
    ember_map_add (&included_keys, g_array_index (keys, guint64, i), 0);
  for (EmberThreadId thread = 0; thread < self->n_threads; thread++)
    self->is_thread_excluded[thread] |=
        ember_map_lookup (&included_keys, ember_symbols_get_thread (symbols, thread)->key) == EMBER_NONE;
}

/* The events of a process-wide type overlap the intervals of every thread. */
static void
add_intervals (QueryFilter *self, GArray *intervals, bool is_process_wide)
{
  g_autoptr (GArray) copy = is_process_wide ? g_array_copy (intervals) : g_array_ref (intervals);

  for (guint i = 0; is_process_wide && i < copy->len; i++)
    g_array_index (copy, EmberInterval, i).thread_key = EMBER_ANY_THREAD;
  self->intervals = ember_interval_set_new (self->table->profile, copy, self->intervals);
}

static QueryFilter
create_query_filter (const EmberEventTable *table, const EmberQuery *query)
{
  const bool is_process_wide = ember_event_type_is_process_wide (table->type);
  const gint64 origin = MAX (table->profile->start, 0);
  const guint32 n_threads = ember_symbols_count_threads (table->profile->symbols);
  QueryFilter self = { table, g_new0 (guint8, n_threads), n_threads, .from = G_MININT64 + 1, .to = G_MAXINT64 };

  for (guint i = 0; query != nullptr && i < query->n_steps; i++)
    {
      const EmberStep *step = &query->steps[i];

      if (step->kind == EMBER_STEP_THREADS && !is_process_wide)
        exclude_other_threads (&self, step->threads);
      else if (step->kind == EMBER_STEP_INTERVALS)
        add_intervals (&self, step->intervals, is_process_wide);
      else if (step->kind == EMBER_STEP_TIME)
        {
          if (step->from > 0)
            self.from = MAX (self.from, origin + MIN (step->from, G_MAXINT64 - origin));
          self.to = MIN (self.to, origin + MIN (step->to, G_MAXINT64 - origin));
        }
      self.has_time_filter |= step->kind == EMBER_STEP_INTERVALS || step->kind == EMBER_STEP_TIME;
    }
  return self;
}

static void
clear_query_filter (QueryFilter *self)
{
  g_free (self->is_thread_excluded);
  g_clear_pointer (&self->intervals, ember_interval_set_free);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (QueryFilter, clear_query_filter)

static bool
passes_query (const QueryFilter *self, guint32 row)
{
  const EmberThreadId thread = self->table->threads[row];

  if (thread < self->n_threads && self->is_thread_excluded[thread])
    return false;
  if (!self->has_time_filter || ember_event_table_get_time (self->table, row) == EMBER_NO_TIME)
    return true;

  const EmberSample sample = { .time = ember_event_table_get_time (self->table, row),
                               .duration = ember_event_table_get_duration (self->table, row),
                               .cost = { 1, 1 },
                               .thread = thread };

  return !ember_cost_is_zero (ember_interval_set_clip (self->intervals, &sample, self->from, self->to));
}

EmberEventSet *
ember_event_set_new (EmberEventTable *table,
                     const char *const *conditions,
                     const EmberQuery *query,
                     GCancellable *cancellable,
                     GError **error)
{
  g_autoptr (GPtrArray) tests = g_ptr_array_new_with_free_func ((GDestroyNotify) ember_condition_free);
  g_autoptr (GString) description = g_string_new (table->type->name);

  for (const char *const *text = conditions; text != nullptr && *text != nullptr; text++)
    {
      EmberCondition *condition = ember_condition_new (table, *text, error);

      if (condition == nullptr)
        return nullptr;
      g_ptr_array_add (tests, condition);
      g_string_append_printf (description, ", %s", *text);
    }

  EmberEventSet *self = create_set (table, ember_str_to_text (ember_str_from_gstring (description)));
  g_auto (QueryFilter) filter = create_query_filter (table, query);

  for (guint32 row = 0; row < table->n_rows; row++)
    {
      bool passes = passes_query (&filter, row);

      if (row % ROWS_PER_POLL == 0 && !ember_memory_poll ((gsize) row * 32, cancellable))
        break;
      for (guint i = 0; passes && i < tests->len; i++)
        passes = ember_condition_matches (g_ptr_array_index (tests, i), row);
      if (passes)
        g_array_append_val (self->rows, row);
    }
  return self;
}

EmberEventSet *
ember_event_set_new_subset (const EmberEventSet *parent, const char *qualifier)
{
  return create_set (parent->table, g_strconcat (parent->description, ", ", qualifier, nullptr));
}

EmberEventSet *
ember_event_set_new_for_row (const EmberEventSet *parent, guint32 row)
{
  EmberEventTable *table = parent->table;
  const EmberLabel time = ember_format_time (ember_event_table_get_interval (table, row, true).start, 1000000);
  g_autofree char *qualifier = g_strdup_printf (_ ("at %s"), time.text);
  EmberEventSet *self = create_set (table, g_strconcat (table->type->name, ", ", qualifier, nullptr));

  g_array_append_val (self->rows, row);
  return self;
}

EmberEventSet *
ember_event_set_new_slowest (const EmberEventSet *parent,
                             double percent,
                             EmberEventSet **rest,
                             GCancellable *cancellable)
{
  g_return_val_if_fail (percent > 0 && percent <= 100, nullptr);

  g_autofree char *qualifier = g_strdup_printf (_ ("slowest %g %%"), percent);
  EmberEventSet *self = ember_event_set_new_subset (parent, qualifier);
  const guint n_rows = ember_memory_poll ((gsize) parent->rows->len * 32, cancellable) ? parent->rows->len : 0;
  const guint n_slowest = MIN ((guint) ceil (n_rows * percent / 100 - 1e-9), n_rows);
  g_autofree guint64 *keys = ember_new_large (guint64, n_rows);
  g_autofree guint32 *indices = ember_new_large (guint32, n_rows);
  g_autofree guint8 *is_slowest = ember_new_large (guint8, n_rows);

  for (guint i = 0; i < n_rows; i++)
    {
      keys[i] = (guint64) ember_event_table_get_duration (parent->table, ember_event_set_get_row (parent, i));
      indices[i] = i;
    }
  ember_sort_by_key (keys, indices, n_rows);
  for (guint i = n_rows - n_slowest; i < n_rows; i++)
    is_slowest[indices[i]] = true;

  if (rest != nullptr)
    {
      g_autofree char *rest_qualifier = g_strdup_printf (_ ("other %g %%"), 100 - percent);

      *rest = ember_event_set_new_subset (parent, rest_qualifier);
    }
  for (guint i = 0; i < n_rows; i++)
    if (is_slowest[i])
      g_array_append_val (self->rows, g_array_index (parent->rows, guint32, i));
    else if (rest != nullptr)
      g_array_append_val ((*rest)->rows, g_array_index (parent->rows, guint32, i));
  return self;
}

char *
ember_event_set_dup_caption (const EmberEventSet *self)
{
  const EmberLabel total = ember_format_amount (self->table->n_rows, EMBER_UNIT_EVENTS);

  if (self->rows->len == self->table->n_rows)
    return g_strdup_printf ("%s: %s", self->description, total.text);
  return g_strdup_printf (_ ("%s: %s of %s"), self->description, ember_format_count (self->rows->len).text, total.text);
}
