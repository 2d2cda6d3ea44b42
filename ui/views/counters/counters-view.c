#include <glib/gi18n.h>

#include "ui/views/counters/plots.h"
#include "ui/views/registry.h"
#include "ui/widgets/paint.h"
#include "ui/widgets/table.h"

/* A narrower view has its charts below the table. */
static constexpr int MIN_HORIZONTAL_WIDTH = 900;
static constexpr int TABLE_WIDTH = 560;

#define EMBER_TYPE_COUNTERS_VIEW (ember_counters_view_get_type ())
G_DECLARE_FINAL_TYPE (EmberCountersView, ember_counters_view, EMBER, COUNTERS_VIEW, EmberView)

struct _EmberCountersView
{
  EmberView parent_instance;

  GtkPaned *paned;
  EmberTable *table;
  EmberPlots *plots;
  const EmberCounterSummary *summary; /* borrowed from the model */
  guint selected_row;
};

G_DEFINE_FINAL_TYPE (EmberCountersView, ember_counters_view, EMBER_TYPE_VIEW)

static void
on_selected (gpointer owner, guint row)
{
  EmberCountersView *self = owner;

  self->selected_row = row;
  ember_plots_select (self->plots, row);
}

static void
on_picked (EmberCountersView *self, guint row)
{
  ember_table_select (self->table, row);
  on_selected (self, row);
}

static void
build_model (EmberSlice *slice, gpointer data, GCancellable *cancellable)
{
  *(EmberTableModel **) data = ember_counters_table_new (slice, cancellable);
}

/* Moves the divider only when the orientation changes, and leaves it to the user in between. */
static gboolean
update_orientation (GtkWidget *widget, GdkFrameClock *clock, gpointer user_data)
{
  EmberCountersView *self = EMBER_COUNTERS_VIEW (widget);
  const bool is_horizontal = gtk_widget_get_width (widget) >= MIN_HORIZONTAL_WIDTH;
  const GtkOrientation orientation = is_horizontal ? GTK_ORIENTATION_HORIZONTAL : GTK_ORIENTATION_VERTICAL;

  if (self->summary != nullptr && gtk_widget_get_width (widget) > 0 &&
      orientation != gtk_orientable_get_orientation (GTK_ORIENTABLE (self->paned)))
    {
      const int table_height = ember_measure_row (widget) * (int) (self->summary->statistics->len + 2);

      gtk_orientable_set_orientation (GTK_ORIENTABLE (self->paned), orientation);
      gtk_paned_set_position (self->paned,
                              is_horizontal ? TABLE_WIDTH : MIN (table_height, gtk_widget_get_height (widget) / 2));
    }
  return G_SOURCE_REMOVE;
}

static void
queue_update_orientation (EmberCountersView *self)
{
  gtk_widget_add_tick_callback (GTK_WIDGET (self), update_orientation, nullptr, nullptr);
}

static void
show_model (gpointer owner, EmberSlice *slice, gpointer data)
{
  static const EmberColumnChoice columns[] = {
    { .ids = "name" },
    { "before,value", .width = 104 },
    { "change", .width = 88 },
    { "per_second,peak", .width = 96 },
    {},
  };
  EmberCountersView *self = owner;
  EmberTableModel *model = *(EmberTableModel **) data;
  const guint selected_row = self->selected_row;

  self->summary = ember_counters_table_get_summary (model);
  queue_update_orientation (self);
  gtk_widget_set_visible (GTK_WIDGET (self->plots), ember_plots_set_summary (self->plots, self->summary));
  ember_table_set_model (self->table, model, columns);
  on_picked (self, selected_row < self->summary->statistics->len ? selected_row : EMBER_NONE);
  ember_view_set_message (owner, self->summary->statistics->len == 0
                                     ? _ ("This run has no counters. Record them with perf stat or JFR.")
                                     : nullptr);
}

static const EmberJobKind counters_job = { "counters", sizeof (EmberTableModel *), build_model,
                                           show_model, ember_view_show_failure,    ember_table_clear_job_data };
static const EmberTableDelegate table_delegate = { .selected = on_selected };

static void
ember_counters_view_setup (EmberView *view)
{
  EmberCountersView *self = EMBER_COUNTERS_VIEW (view);

  self->table = ember_table_new (&table_delegate, ember_view_get_session (view), self);
  self->plots = ember_plots_new (ember_view_get_session (view), _ ("Counters over time"));
  self->paned = g_object_new (GTK_TYPE_PANED, "start-child", self->table, "end-child", self->plots,
                              "resize-start-child", false, "position", TABLE_WIDTH, nullptr);
  g_signal_connect_object (self->paned, "notify::max-position", G_CALLBACK (queue_update_orientation), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_swapped (self->plots, "picked", G_CALLBACK (on_picked), self);
  ember_view_set_content (view, GTK_WIDGET (self->paned));
}

static void
ember_counters_view_update (EmberView *view, EmberSlice *slice, EmberSessionChange changes)
{
  ember_job_start (ember_view_get_job (view), &counters_job, view, slice, nullptr);
}

static void
ember_counters_view_class_init (EmberCountersViewClass *klass)
{
  EMBER_VIEW_CLASS (klass)->observed_changes = EMBER_CHANGED_SLICE;
  EMBER_VIEW_CLASS (klass)->setup = ember_counters_view_setup;
  EMBER_VIEW_CLASS (klass)->update = ember_counters_view_update;
}

static void
ember_counters_view_init (EmberCountersView *self)
{
  self->selected_row = EMBER_NONE;
}
