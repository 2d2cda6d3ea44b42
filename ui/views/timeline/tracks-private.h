/* A position is an index in the list of displayed tracks. Position 0 is the track of all threads. */
#pragma once

#include "ui/views/timeline/tracks.h"
#include "ui/widgets/viewport.h"

static constexpr int EMBER_TRACK_LABEL_WIDTH = 170;
static constexpr int EMBER_TRACK_EXPANDER_WIDTH = 22;

typedef enum : guint8
{
  EMBER_TRACK_DRAG_NONE,
  EMBER_TRACK_DRAG_CLICK, /* the pointer has not moved far enough for a range */
  EMBER_TRACK_DRAG_RANGE,
  EMBER_TRACK_DRAG_PAN,
} EmberTrackDrag;

struct _EmberTrackList
{
  GtkWidget parent_instance;

  EmberSession *session;
  const EmberProfile *profile;
  const EmberTrackData *data;
  bool shows_series;
  GHashTable *expanded_pools; /* their rows */
  GArray *track_indices;      /* by position: the guint32 index in data->tracks */
  bool depends_on_viewport;   /* `track_indices` does */
  guint8 *is_selected;        /* by index in data->tracks; nullptr without a thread filter */
  guint32 cursor_row;         /* of the track that was last chosen */

  EmberViewport viewport;
  GtkWidget *scrollbar;
  GtkAdjustment *scroll;
  int row_height;   /* of a line of text */
  int track_height; /* of each track but the first */
  int header_height;
  guint n_fixed_tracks; /* those that do not scroll */
  bool is_compact;

  GskRenderNode *label_node;
  GskRenderNode *plot_node;
  GHashTable *thread_labels; /* EmberThreadId to GStrv */
  gint64 frame_start_time;   /* the thread's CPU time when the plots of this frame were begun, or 0 */

  double pointer_x;
  EmberTrackDrag drag;
  graphene_point_t drag_start;
  double drag_x;
  EmberViewport drag_viewport;
  double drag_scroll;
};

/* tracks.c: the layout. */

static inline guint32
ember_track_list_get_index (const EmberTrackList *self, guint position)
{
  return g_array_index (self->track_indices, guint32, position);
}

static inline const EmberTrack *
ember_track_list_get_track (const EmberTrackList *self, guint position)
{
  return &g_array_index (self->data->tracks, EmberTrack, ember_track_list_get_index (self, position));
}

double ember_track_list_get_plot_width (const EmberTrackList *self);
/* Returns the bounds of the track's plot. */
graphene_rect_t ember_track_list_get_bounds (const EmberTrackList *self, guint position);
/* Returns the position of the track at `y`, or 0 if there is none. */
guint ember_track_list_pick (const EmberTrackList *self, double y);
/* Convert between a coordinate and nanoseconds after the capture's start. Both clamp to the plot. */
double ember_track_list_get_time (const EmberTrackList *self, double x);
double ember_track_list_get_x (const EmberTrackList *self, double time);
/* Returns the index of the greatest of `values` near `x`, or EMBER_NONE. */
guint32 ember_track_list_pick_value (const EmberTrackList *self, const EmberPeakIndex *values, double x);

bool ember_track_list_is_expanded (const EmberTrackList *self, const EmberTrack *pool);
void ember_track_list_toggle_pool (EmberTrackList *self, const EmberTrack *pool);
void ember_track_list_scroll_to (EmberTrackList *self, guint position);
/* Call it after a change of `viewport`. */
void ember_track_list_update_viewport (EmberTrackList *self);

/* tracks-filter.c: the thread and time filters. */

const EmberStep *ember_track_list_get_time_step (const EmberTrackList *self);
void ember_track_list_update_selection (EmberTrackList *self);
/* Returns the position of the selected track, or 0. */
guint ember_track_list_find_cursor (const EmberTrackList *self);
/* Replaces both filters. With `toggle`, the threads at `position` are added to or removed from the selected ones.
 * `time` is nullptr for the whole capture. */
void ember_track_list_filter_by_track (EmberTrackList *self, guint position, bool toggle, const EmberStep *time);
/* Replaces only the time filter. */
void ember_track_list_filter_by_time (EmberTrackList *self, const EmberStep *time);
void ember_track_list_filter_by_request (EmberTrackList *self, const EmberTimedValue *request);

/* The other files. */

typedef void (*EmberTrackPaintFunc) (EmberTrackList *self, GtkSnapshot *snapshot, guint position, gpointer user_data);

/* Calls `func` for each track on screen, with `snapshot` clipped to the area in which the track is visible. */
void ember_track_list_paint_each (EmberTrackList *self,
                                  GtkSnapshot *snapshot,
                                  EmberTrackPaintFunc func,
                                  gpointer user_data);
/* Returns a factor that dims the tracks which the thread filter excludes. */
double ember_track_list_get_opacity (const EmberTrackList *self, guint position);
void ember_track_list_paint_labels (EmberTrackList *self, GtkSnapshot *snapshot);
void ember_track_list_paint_axis (EmberTrackList *self, GtkSnapshot *snapshot);
void ember_track_list_paint_plots (EmberTrackList *self, GtkSnapshot *snapshot);
void ember_track_list_paint_time_range (EmberTrackList *self, GtkSnapshot *snapshot);

/* Returns the name of `track`, as the label of a filter or the title of a tooltip. */
char *ember_track_list_dup_name (const EmberTrackList *self, const EmberTrack *track);
gboolean ember_track_list_query_tooltip (GtkWidget *widget, int x, int y, gboolean keyboard, GtkTooltip *tooltip);
void ember_track_list_add_controllers (EmberTrackList *self);
