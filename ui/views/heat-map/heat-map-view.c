#include <glib/gi18n.h>
#include <math.h>

#include "model/query/frame-match.h"
#include "ui/views/heat-map/heat-grid.h"
#include "ui/views/registry.h"

#define EMBER_TYPE_HEAT_MAP_VIEW (ember_heat_map_view_get_type ())
G_DECLARE_FINAL_TYPE (EmberHeatMapView, ember_heat_map_view, EMBER, HEAT_MAP_VIEW, EmberView)

struct _EmberHeatMapView
{
  EmberView parent_instance;

  EmberHeatGrid *grid;
  GtkLabel *caption;
  EmberHeatGridData data;
};

G_DEFINE_FINAL_TYPE (EmberHeatMapView, ember_heat_map_view, EMBER_TYPE_VIEW)

typedef struct
{
  char *search;
  EmberHeatGridData data;
} HeatMapJobData;

static void
grid_data_clear (EmberHeatGridData *data)
{
  g_clear_pointer (&data->costs, ember_heat_map_free);
  g_clear_pointer (&data->matches, ember_heat_map_free);
  ember_set_slice (&data->slice, nullptr);
}

static void
compute_heat_maps (EmberSlice *slice, gpointer user_data, GCancellable *cancellable)
{
  HeatMapJobData *job = user_data;

  job->data.slice = ember_slice_ref (slice);
  job->data.costs = ember_heat_map_new (slice, nullptr, cancellable);
  if (job->search == nullptr)
    return;

  g_autofree guint8 *frame_mask = ember_frame_mask_new_for_pattern (slice, job->search);
  g_autofree guint32 *match_offsets = ember_find_match_offsets (slice, frame_mask);

  job->data.matches = ember_heat_map_new (slice, match_offsets, cancellable);
}

static void
update_grid (EmberHeatMapView *self)
{
  const EmberQuery *query = ember_session_get_query (ember_view_get_session (EMBER_VIEW (self)));
  const EmberHeatMap *map = self->data.costs;
  const char *hint = _ ("Drag to filter by time.");

  if (ember_query_find_step (query, EMBER_STEP_TIME) != nullptr)
    hint = query->other == nullptr ? _ ("Drag elsewhere to compare, or press Escape to clear.")
                                   : _ ("Press Escape to clear.");

  g_autofree char *caption = g_strdup_printf (
      _ ("A cell is %s, and the strongest colour is %s or more. %s"),
      ember_format_amount ((double) map->cell_duration, EMBER_UNIT_NANOSECONDS).text,
      ember_metric_format (self->data.slice->metric, (guint64) roundf (map->saturation_weight)).text, hint);

  gtk_label_set_text (self->caption, caption);
  ember_heat_grid_set_data (self->grid, &self->data);
}

static void
show_heat_maps (gpointer owner, EmberSlice *slice, gpointer user_data)
{
  EmberHeatMapView *self = owner;
  HeatMapJobData *job = user_data;
  const EmberHeatGridData previous_data = self->data;

  self->data = job->data;
  job->data = previous_data;
  update_grid (self);
}

static void
job_data_clear (gpointer data)
{
  g_free (((HeatMapJobData *) data)->search);
  grid_data_clear (&((HeatMapJobData *) data)->data);
}

static const EmberJobKind heat_map_job = { "heat map",     sizeof (HeatMapJobData), compute_heat_maps,
                                           show_heat_maps, ember_view_show_failure, job_data_clear };

static void
ember_heat_map_view_setup (EmberView *view)
{
  EmberHeatMapView *self = EMBER_HEAT_MAP_VIEW (view);
  GtkWidget *box = gtk_box_new (GTK_ORIENTATION_VERTICAL, 0);

  self->grid = ember_heat_grid_new (ember_view_get_session (view));
  self->caption = g_object_new (GTK_TYPE_LABEL, "xalign", 0.0, "ellipsize", PANGO_ELLIPSIZE_END, nullptr);
  gtk_widget_add_css_class (GTK_WIDGET (self->caption), "legend");
  gtk_box_append (GTK_BOX (box), GTK_WIDGET (self->grid));
  gtk_box_append (GTK_BOX (box), GTK_WIDGET (self->caption));
  ember_view_set_content (view, box);
}

static void
ember_heat_map_view_update (EmberView *view, EmberSlice *slice, EmberSessionChange changes)
{
  EmberHeatMapView *self = EMBER_HEAT_MAP_VIEW (view);
  const EmberSearch *search = ember_session_get_search (ember_view_get_session (view));

  ember_view_set_message (view, slice->metric->has_times ? nullptr : _ ("The samples of this metric have no times"));
  if (self->data.slice != nullptr)
    update_grid (self);
  if (changes != EMBER_CHANGED_QUERY)
    ember_view_start_job_without_steps (
        view, &heat_map_job, ember_step_is_time_range, self->data.slice,
        &(HeatMapJobData){ .search = search->frame_mask != nullptr ? g_strdup (search->text) : nullptr });
}

static void
ember_heat_map_view_finalize (GObject *object)
{
  grid_data_clear (&EMBER_HEAT_MAP_VIEW (object)->data);

  G_OBJECT_CLASS (ember_heat_map_view_parent_class)->finalize (object);
}

static void
ember_heat_map_view_class_init (EmberHeatMapViewClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = ember_heat_map_view_finalize;
  EMBER_VIEW_CLASS (klass)->observed_changes = EMBER_CHANGED_QUERY | EMBER_CHANGED_SLICE | EMBER_CHANGED_SEARCH;
  EMBER_VIEW_CLASS (klass)->setup = ember_heat_map_view_setup;
  EMBER_VIEW_CLASS (klass)->update = ember_heat_map_view_update;
}

static void
ember_heat_map_view_init (EmberHeatMapView *self)
{
}
