/* Decodes every event of a profile, and runs every analysis of events. */

#include "model/events/event-tables.h"
#include "model/events/field-values.h"
#include "model/events/histogram.h"
#include "model/events/requests.h"
#include "model/providers/event-reader.h"
#include "model/tables/gc-tables.h"
#include "model/tables/leak-tables.h"
#include "tests/support/invariants.h"

/* The rows of a table whose cells and stacks are checked. */
static constexpr guint MAX_CHECKED_ROWS = 3;

/* Frees `model`. */
static void
assert_cells_are_text (EmberTableModel *model)
{
  g_auto (EmberTableCell) cell;

  ember_table_cell_init (&cell);
  for (guint row = 0; row < MIN (model->row_ids->len, MAX_CHECKED_ROWS); row++)
    for (guint i = 0; i < model->columns->len; i++)
      {
        const EmberColumnSpec *column = &g_array_index (model->columns, EmberColumnSpec, i);
        g_auto (EmberValue) value =
            ember_table_model_get_value (model, column, ember_table_model_get_row_id (model, row));

        ember_table_model_format_cell (model, column, ember_table_model_get_row_id (model, row), &cell);
        g_assert_true (g_utf8_validate (cell.text->str, -1, nullptr));
        g_assert_null (strpbrk (cell.text->str, "\n\r\033"));
        g_assert_true (value.is_null || column->type != EMBER_VALUE_REAL || isfinite (value.real));
      }
  ember_table_model_unref (model);
}

static void
assert_groups_partition (EmberEventSet *events, const EmberEventColumn *key, const EmberEventColumn *value)
{
  EmberTableModel *model = ember_event_groups_table_new (events, key, value, nullptr);
  const EmberHistogram histogram = ember_event_set_compute_histogram (events, value);
  guint64 n_events = 0, n_values = 0, n_counted = 0;

  for (guint32 i = 0; i < model->row_ids->len; i++)
    {
      const EmberEventGroup *group = ember_event_groups_table_get_group (model, i);

      n_events += group->count;
      n_values += group->n_values;
      for (guint rank = 1; rank < EMBER_N_RANKS && value->field != nullptr && group->n_values > 0; rank++)
        g_assert_cmpfloat (ember_field_get_number (value->field, group->ranks[rank - 1]), <=,
                           ember_field_get_number (value->field, group->ranks[rank]));
    }
  for (guint i = 0; i < EMBER_HISTOGRAM_BUCKETS; i++)
    n_counted += histogram.counts[i];
  g_assert_cmpuint (n_events, ==, events->rows->len);
  g_assert_true (n_counted == n_values || histogram.field == nullptr);
  assert_cells_are_text (model);
}

static void
assert_time_is_partitioned (const EmberActivityIndex *index, const EmberEventSet *events)
{
  const EmberTimeSpent time_spent = ember_activity_index_measure (index, events, nullptr);
  guint64 sum = 0;

  for (guint activity = 0; activity < EMBER_N_ACTIVITIES; activity++)
    {
      g_assert_cmpuint (time_spent.nanoseconds[activity], <=, time_spent.total);
      sum += time_spent.nanoseconds[activity];
    }
  g_assert_cmpuint (sum, ==, time_spent.total);
}

/* Each event overlaps its own interval. */
static void
assert_events_pass_own_filter (const EmberEventSet *events)
{
  g_autoptr (EmberQuery) unfiltered = ember_query_new (nullptr);
  g_autoptr (EmberQuery) query = ember_query_with_events (unfiltered, events);
  g_autoptr (EmberEventSet) filtered = ember_event_set_new (events->table, nullptr, query, nullptr, nullptr);

  g_assert_cmpuint (filtered->rows->len, ==, events->rows->len);
}

static void
assert_type_invariants (EmberProfile *profile, const EmberEventType *type, const EmberActivityIndex *index)
{
  g_autoptr (GError) error = nullptr;
  g_autoptr (EmberEventTable) table = ember_profile_read_events (profile, type->name, nullptr, nullptr, &error);

  if (table == nullptr)
    {
      g_assert_error (error, EMBER_ERROR, EMBER_ERROR_LIMIT);
      return;
    }
  g_assert_true (table->n_rows == type->count || (table->n_rows < type->count && table->warning != nullptr));
  for (guint32 row = 1; row < table->n_rows; row++)
    g_assert_cmpint (ember_event_table_get_time (table, row - 1), <=, ember_event_table_get_time (table, row));
  for (guint32 row = 0; row < MIN (table->n_rows, MAX_CHECKED_ROWS); row++)
    {
      g_autoptr (GArray) frames = ember_event_table_read_stack (table, row, nullptr, &error);

      g_assert_no_error (error);
      assert_cells_are_text (ember_event_details_table_new (table, row, frames));
    }

  g_autoptr (EmberEventSet) events = ember_event_set_new (table, nullptr, nullptr, nullptr, nullptr);
  EmberTableModel *model = ember_events_table_new (events, nullptr);

  for (guint i = 0; i < type->fields->len; i++)
    {
      const EmberEventColumn column = ember_event_table_find_column (table, ember_event_type_get_field (type, i)->name);

      assert_groups_partition (events, &column,
                               ember_field_is_quantity (column.field) ? &column : &(EmberEventColumn){});
      ember_table_model_sort (model, ember_table_model_find_column (model, column.field->name), false, nullptr);
      g_assert_cmpuint (model->row_ids->len, ==, table->n_rows);
    }
  assert_cells_are_text (model);
  if (!ember_event_type_has_intervals (type))
    return;
  assert_events_pass_own_filter (events);
  assert_time_is_partitioned (index, events);
}

static void
assert_memory_invariants (EmberProfile *profile)
{
  g_autoptr (EmberGcHistory) history = ember_gc_history_new (profile, nullptr, nullptr);
  g_autoptr (EmberOwnCode) own_code = ember_own_code_new (profile, nullptr, nullptr, nullptr);
  g_autoptr (EmberLeaks) leaks = ember_leaks_new (profile, own_code, nullptr, nullptr);

  if (leaks != nullptr)
    assert_cells_are_text (ember_leaks_table_new (leaks));
  if (history == nullptr)
    return;

  const EmberGcRange range = { history, G_MININT64, G_MAXINT64 };
  g_autoptr (GArray) causes = ember_gc_list_causes (range);
  gint64 pause_time = 0;

  for (guint i = 0; i < causes->len; i++)
    pause_time = ember_gc_add (pause_time, g_array_index (causes, EmberGcCause, i).pauses.total);
  g_assert_cmpint (pause_time, ==, ember_gc_summarize_phases (range, EMBER_GC_PHASE_PAUSE).total);
  assert_cells_are_text (ember_gc_summary_table_new (range));
  assert_cells_are_text (ember_gc_phases_table_new (range));
  ember_counter_summary_free (ember_gc_charts_new (range));
}

void
assert_event_invariants (EmberProfile *profile)
{
  g_autoptr (GError) error = nullptr;
  const GPtrArray *types = ember_profile_list_event_types (profile, nullptr, &error);

  g_assert_no_error (error);
  if (types->len == 0)
    return;

  g_autoptr (EmberActivityIndex) index = ember_activity_index_new (profile, nullptr, &error);

  g_assert_no_error (error);
  assert_cells_are_text (ember_event_types_table_new (profile, types));
  assert_memory_invariants (profile);
  for (guint i = 0; i < types->len; i++)
    assert_type_invariants (profile, g_ptr_array_index (types, i), index);
}
