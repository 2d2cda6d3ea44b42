#include <glib/gi18n.h>

#include "model/analysis/paths.h"
#include "model/display/flame-text.h"
#include "model/store/names.h"
#include "ui/views/flame-graph/flame-layout.h"
#include "ui/views/registry.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/legend.h"
#include "ui/widgets/menus.h"

#define EMBER_TYPE_FLAME_VIEW (ember_flame_view_get_type ())
G_DECLARE_FINAL_TYPE (EmberFlameView, ember_flame_view, EMBER, FLAME_VIEW, EmberView)

struct _EmberFlameView
{
  EmberView parent_instance;

  EmberChart *chart;
  GtkWidget *legend;
  GActionMap *actions;
  EmberFlameGraphSpec *flame_graph;
  EmberSlice *slice;
  EmberFlameStacks *stacks; /* for the next layout; nullptr while they are being folded */
  EmberFlameLayout layout;  /* the displayed one. Its `stacks` is nullptr until there are boxes */
  bool is_cursor_stale;
  EmberZoomAnchor zoom_anchor; /* in the folded graph from before a reload */
};

G_DEFINE_FINAL_TYPE (EmberFlameView, ember_flame_view, EMBER_TYPE_VIEW)

static void update_highlights (EmberFlameView *self);

static void
update_legend (EmberFlameView *self)
{
  g_autoptr (GArray) entries = ember_flame_graph_list_legend (
      &(EmberFlameGraphSpec){ .slice = self->slice, .coloring = self->layout.coloring }, &self->layout.contents);

  ember_legend_set (self->legend, entries);
}

static void
show_layout (gpointer owner, EmberSlice *slice, gpointer data)
{
  EmberFlameView *self = owner;
  const EmberFlameLayout previous = self->layout;
  const EmberFlameLayout *layout = &self->layout;

  self->layout = *(EmberFlameLayout *) data;
  *(EmberFlameLayout *) data = previous;
  ember_chart_set_boxes (self->chart, layout->boxes);
  ember_chart_set_details (self->chart, layout->details);
  if (self->is_cursor_stale)
    ember_chart_set_cursor (self->chart, layout->has_cursor ? &layout->cursor : nullptr);
  self->is_cursor_stale = false;
  if (previous.stacks == nullptr || previous.coloring != layout->coloring ||
      memcmp (&previous.contents, &layout->contents, sizeof layout->contents) != 0)
    update_legend (self);
  /* The first picture does not wait for the call paths that a click selects. */
  if (!layout->follows_tails)
    update_highlights (self);
}

static const EmberJobKind layout_job = { "flame graph", sizeof (EmberFlameLayout), ember_flame_layout_compute,
                                         show_layout,   ember_view_show_failure,   ember_flame_layout_clear };

static bool
is_layout_sufficient (EmberFlameView *self, guint64 min_width)
{
  const EmberFlameSpec *displayed = &self->layout.spec;

  return self->layout.stacks != nullptr && self->flame_graph->from >= displayed->from &&
         self->flame_graph->to <= displayed->to && min_width >= displayed->min_width * 4 / 5 &&
         min_width <= displayed->min_width * 2 && !ember_job_is_running (ember_view_get_job (EMBER_VIEW (self)));
}

/* The layout extends one visible span to each side, so that panning shows boxes immediately. */
static void
request_layout (EmberFlameView *self, bool is_forced)
{
  EmberSession *session = ember_view_get_session (EMBER_VIEW (self));
  const EmberSelection *selection = ember_session_get_selection (session);
  const EmberSearch *search = ember_session_get_search (session);
  const guint width = (guint) MAX (gtk_widget_get_width (GTK_WIDGET (self->chart)), 0);
  EmberFlameGraphSpec *flame_graph = self->flame_graph;
  EmberFlameLayout layout = { .spec.order = flame_graph->order,
                              .direction = flame_graph->direction,
                              .coloring = flame_graph->coloring,
                              .selected_function = selection->function };
  guint64 span, total_width;

  if (self->slice == nullptr)
    return;
  flame_graph->slice = self->slice;
  ember_chart_get_range (self->chart, &flame_graph->from, &flame_graph->to);
  span = flame_graph->to - flame_graph->from;
  total_width = ember_slice_get_total_width (self->slice);
  layout.spec.from = flame_graph->from - MIN (flame_graph->from, span);
  layout.spec.to = flame_graph->to + MIN (total_width - MIN (flame_graph->to, total_width), span);
  layout.spec.min_width = span / (width > 0 ? width : 1000);
  if (self->stacks == nullptr || (!is_forced && is_layout_sufficient (self, layout.spec.min_width)))
    return;

  layout.stacks = ember_flame_stacks_ref (self->stacks);
  layout.follows_tails = self->layout.stacks == self->stacks;
  if (selection->path != nullptr && flame_graph->direction == EMBER_TOWARD_CALLEES)
    layout.selected_path = g_array_ref (selection->path);
  if (search->frame_mask != nullptr && search->n_frames >= self->slice->n_frames)
    layout.match_mask = g_memdup2 (search->frame_mask, search->n_frames);
  ember_job_start (ember_view_get_job (EMBER_VIEW (self)), &layout_job, self, self->slice, &layout);
}

/* Which folded boxes hide the selection or a match is found with the layout. */
static void
update_highlights (EmberFlameView *self)
{
  if (self->stacks != nullptr && ember_flame_stacks_are_folded (self->stacks))
    request_layout (self, true);
}

typedef struct
{
  EmberFlameGraphSpec flame_graph; /* receives the range of `zoom_anchor` */
  EmberZoomAnchor zoom_anchor;
  EmberFlameStacks *stacks;
} FoldJobData;

static void
fold_stacks (EmberSlice *slice, gpointer user_data, GCancellable *cancellable)
{
  FoldJobData *data = user_data;

  data->stacks = ember_flame_stacks_new (slice, ember_flame_graph_folds_libraries (&data->flame_graph),
                                         data->flame_graph.expanded_names);
  data->flame_graph.from = 0;
  data->flame_graph.to = ember_slice_get_total_width (slice);
  if (data->zoom_anchor.path != nullptr)
    ember_flame_resolve_anchor (&data->zoom_anchor, data->stacks, &data->flame_graph);
}

static void
apply_stacks (gpointer owner, EmberSlice *slice, gpointer user_data)
{
  EmberFlameView *self = owner;
  FoldJobData *data = user_data;

  if (data->zoom_anchor.path != nullptr)
    ember_chart_set_range (self->chart, data->flame_graph.from, data->flame_graph.to);
  self->stacks = g_steal_pointer (&data->stacks);
  request_layout (self, true);
}

static void
fold_job_data_clear (gpointer user_data)
{
  FoldJobData *data = user_data;

  g_clear_pointer (&data->zoom_anchor.path, g_array_unref);
  g_clear_pointer (&data->stacks, ember_flame_stacks_unref);
}

static const EmberJobKind fold_job = { "library runs", sizeof (FoldJobData),    fold_stacks,
                                       apply_stacks,   ember_view_show_failure, fold_job_data_clear };

/* The displayed boxes stay until the new ones are laid out. */
static void
request_stacks (EmberFlameView *self)
{
  const FoldJobData data = { .flame_graph = *self->flame_graph, .zoom_anchor = self->zoom_anchor };

  self->zoom_anchor.path = nullptr;
  self->is_cursor_stale = true;
  g_clear_pointer (&self->stacks, ember_flame_stacks_unref);
  ember_enable_action (self->actions, "fold", self->flame_graph->direction == EMBER_TOWARD_CALLEES);
  ember_enable_action (self->actions, "fold-again",
                       self->flame_graph->expanded_names != nullptr &&
                           ember_flame_graph_folds_libraries (self->flame_graph));
  ember_job_start (ember_view_get_job (EMBER_VIEW (self)), &fold_job, self, self->slice, &data);
}

static void
reset_layout (EmberFlameView *self)
{
  /* The session sets the range for its first slice after a reload. */
  const EmberFlameGraphSpec initial = *self->flame_graph;

  ember_chart_set_style (self->chart, self->flame_graph->is_downward, self->flame_graph->coloring);
  request_stacks (self);
  ember_chart_reset (self->chart, ember_slice_get_total_width (self->slice));
  ember_flame_layout_clear (&self->layout);
  if (initial.slice == self->slice && initial.from < initial.to)
    ember_chart_set_range (self->chart, initial.from, initial.to);
  request_layout (self, true);
}

static void
on_moved (gpointer owner)
{
  request_layout (owner, false);
}

/* A box below a folded run stands for several call paths, of which this returns the heaviest. Returns nullptr if the
 * box has no known path. */
static GArray *
get_call_path (EmberFlameView *self, const EmberChartBox *box)
{
  const EmberFlameDetails *details = ember_chart_get_details (self->chart, box);

  if (self->layout.direction != EMBER_TOWARD_CALLEES)
    return nullptr;
  if (!ember_flame_stacks_are_folded (self->layout.stacks))
    return ember_tree_get_path (self->layout.spec.tree, box->id);
  if (details == nullptr || details->heaviest_stack.side == nullptr)
    return nullptr;
  return ember_call_paths_get_functions (details->heaviest_stack.side, details->heaviest_stack.entry,
                                         details->heaviest_stack.length);
}

static void
on_selected (gpointer owner, const EmberChartBox *box)
{
  EmberFlameView *self = owner;

  if (box->id == EMBER_ROOT)
    return;

  g_autoptr (GArray) path = get_call_path (self, box);

  ember_view_select (EMBER_VIEW (self), ember_tree_get (self->layout.spec.tree, box->id)->function, path);
  update_highlights (self);
}

static void
on_expand_run (EmberFlameView *self, const EmberChartBox *box)
{
  const char *name = ember_frame_get_method_name (self->slice->symbols, box->frame);
  g_autofree char *names = g_strjoin ("\n", name, self->flame_graph->expanded_names, nullptr);

  /* The descendants of `box` move, so a zoom on one of them would show other boxes. */
  if (self->flame_graph->from >= box->start && self->flame_graph->to <= box->end)
    ember_chart_zoom_to (self->chart, (double) box->start, (double) box->end);
  self->flame_graph->expanded_names = g_intern_string (names);
  request_stacks (self);
}

static char *
describe_box (gpointer owner, const EmberChartBox *box)
{
  EmberFlameView *self = owner;
  const EmberTree *tree = self->layout.spec.tree;
  const EmberFlameDetails *details = ember_chart_get_details (self->chart, box);
  g_autofree char *description = ember_flame_describe_box (self->slice, tree, box->id, details);
  GString *text = g_string_new (description);

  if (details != nullptr && details->n_hidden > 0)
    g_string_append_printf (text, "\n%s", _ ("Click or press Space to expand it"));
  if (self->slice->metric->spec.count_kind == EMBER_COUNT_KIND_CALLS && box->id != EMBER_ROOT)
    g_string_append_printf (text, "\n%s",
                            ember_format_amount ((double) ember_tree_get_calls (tree, box->id), EMBER_UNIT_CALLS).text);
  return g_string_free (text, false);
}

static bool
measure_box (gpointer owner, const EmberChartBox *box, double *heat, EmberLabel *value_label)
{
  EmberFlameView *self = owner;
  EmberCostSummary costs;

  if (self->slice->other == nullptr)
    return false;
  costs = ember_tree_get_costs (self->layout.spec.tree, box->id);
  *heat = ember_cost_summary_get_heat (&costs, self->slice);
  *value_label = ember_cost_summary_format_heat (&costs, self->slice);
  return true;
}

static const EmberChartDelegate chart_delegate = { on_moved, on_selected, describe_box, measure_box };

/* For the options that move the boxes, which makes the zoom meaningless. */
static void
restart_layout (EmberFlameView *self)
{
  if (self->slice == nullptr)
    return;
  self->flame_graph->from = self->flame_graph->to = 0;
  reset_layout (self);
}

static void
change_arrangement (GSimpleAction *action, GVariant *state, gpointer user_data)
{
  EmberFlameView *self = user_data;
  const char *name = g_action_get_name (G_ACTION (action));
  const bool is_enabled = g_variant_get_boolean (state);

  g_simple_action_set_state (action, state);
  if (g_str_equal (name, "inverted"))
    self->flame_graph->direction = is_enabled ? EMBER_TOWARD_CALLERS : EMBER_TOWARD_CALLEES;
  else if (g_str_equal (name, "by-weight"))
    self->flame_graph->order = is_enabled ? EMBER_FLAME_BY_WEIGHT : EMBER_FLAME_BY_NAME;
  else
    self->flame_graph->is_unfolded = !is_enabled;
  if (self->flame_graph->is_unfolded)
    self->flame_graph->expanded_names = nullptr;
  restart_layout (self);
}

static void
change_style (GSimpleAction *action, GVariant *state, gpointer user_data)
{
  EmberFlameView *self = user_data;

  if (g_str_equal (g_action_get_name (G_ACTION (action)), "upward"))
    self->flame_graph->is_downward = !g_variant_get_boolean (state);
  else if (ember_coloring_find (g_variant_get_string (state, nullptr)) != EMBER_N_COLORINGS)
    self->flame_graph->coloring = ember_coloring_find (g_variant_get_string (state, nullptr));
  else
    return;
  g_simple_action_set_state (action, state);
  ember_chart_set_style (self->chart, self->flame_graph->is_downward, self->flame_graph->coloring);
  request_layout (self, true);
}

static void
fold_again (GSimpleAction *action, GVariant *parameter, gpointer user_data)
{
  EMBER_FLAME_VIEW (user_data)->flame_graph->expanded_names = nullptr;
  restart_layout (user_data);
}

static void
zoom_out (GSimpleAction *action, GVariant *parameter, gpointer user_data)
{
  ember_chart_zoom_out (EMBER_FLAME_VIEW (user_data)->chart);
}

static void
ember_flame_view_setup (EmberView *view)
{
  EmberFlameView *self = EMBER_FLAME_VIEW (view);
  const EmberFlameGraphSpec *flame_graph = self->flame_graph =
      ember_session_get_flame_graph (ember_view_get_session (view));
  const EmberLabel coloring = ember_label_printf ("'%s'", ember_coloring_get_id (flame_graph->coloring));
  const GActionEntry actions[] = {
    { .name = "upward", .state = flame_graph->is_downward ? "false" : "true", .change_state = change_style },
    { .name = "inverted",
      .state = flame_graph->direction == EMBER_TOWARD_CALLERS ? "true" : "false",
      .change_state = change_arrangement },
    { .name = "by-weight",
      .state = flame_graph->order == EMBER_FLAME_BY_WEIGHT ? "true" : "false",
      .change_state = change_arrangement },
    { .name = "fold", .state = flame_graph->is_unfolded ? "false" : "true", .change_state = change_arrangement },
    { .name = "fold-again", .activate = fold_again },
    { .name = "color-by", .parameter_type = "s", .state = coloring.text, .change_state = change_style },
    { .name = "zoom-out", .activate = zoom_out },
  };
  GtkWidget *box = gtk_box_new (GTK_ORIENTATION_VERTICAL, 0);

  self->chart = ember_chart_new (ember_view_get_session (view), &chart_delegate, self);
  g_signal_connect_object (self->chart, "expand-run", G_CALLBACK (on_expand_run), self, G_CONNECT_SWAPPED);
  self->legend = ember_legend_new ();
  gtk_accessible_update_property (GTK_ACCESSIBLE (self->chart), GTK_ACCESSIBLE_PROPERTY_LABEL, _ ("Flame graph frames"),
                                  -1);
  gtk_box_append (GTK_BOX (box), GTK_WIDGET (self->chart));
  gtk_box_append (GTK_BOX (box), self->legend);
  ember_view_set_content (view, box);
  self->actions = ember_view_add_actions (view, actions, G_N_ELEMENTS (actions));
  ember_view_add_button (view, gtk_button_new (), "zoom-fit-best-symbolic", _ ("Zoom Out Fully"), "view.zoom-out");
  ember_view_add_menu (view, _ ("Flame Graph Options"), ember_get_menu ("flame-graph"));
}

static void
ember_flame_view_update (EmberView *view, EmberSlice *slice, EmberSessionChange changes)
{
  EmberFlameView *self = EMBER_FLAME_VIEW (view);

  ember_view_set_empty (view, ember_slice_get_total_width (slice) == 0);
  if (ember_set_slice (&self->slice, slice) || changes & EMBER_CHANGED_SLICE)
    reset_layout (self);
  else if (changes & EMBER_CHANGED_SELECTION &&
           ember_session_get_selection (ember_view_get_session (view))->path != nullptr)
    {
      self->is_cursor_stale = true;
      request_layout (self, true);
    }
  else
    {
      if (changes & EMBER_CHANGED_SELECTION)
        ember_chart_set_cursor (self->chart, nullptr);
      update_highlights (self);
    }
  ember_chart_refresh (self->chart);
}

/* The session restores the zoom by the positions of the unfolded graph, which differ from those of a folded one. */
static void
ember_flame_view_copy_state (EmberView *view, EmberView *previous_view)
{
  EmberFlameView *self = EMBER_FLAME_VIEW (view);
  const EmberFlameView *previous = EMBER_FLAME_VIEW (previous_view);
  EmberSession *previous_session = ember_view_get_session (previous_view);

  if (previous->layout.stacks == nullptr || !ember_flame_stacks_are_folded (previous->layout.stacks) ||
      previous->slice != ember_session_get_slice (previous_session) ||
      previous->flame_graph->to - previous->flame_graph->from >= ember_slice_get_total_width (previous->slice))
    return;
  self->zoom_anchor =
      ember_flame_layout_create_anchor (&previous->layout, previous->flame_graph->from, previous->flame_graph->to);

  g_autoptr (GArray) path = self->zoom_anchor.path;

  self->zoom_anchor.path = ember_map_path (ember_session_get_profile (ember_view_get_session (view))->symbols,
                                           previous->slice->symbols, path);
}

static void
ember_flame_view_finalize (GObject *object)
{
  EmberFlameView *self = EMBER_FLAME_VIEW (object);

  g_clear_pointer (&self->zoom_anchor.path, g_array_unref);
  ember_flame_layout_clear (&self->layout);
  g_clear_pointer (&self->stacks, ember_flame_stacks_unref);
  ember_set_slice (&self->slice, nullptr);

  G_OBJECT_CLASS (ember_flame_view_parent_class)->finalize (object);
}

static void
ember_flame_view_class_init (EmberFlameViewClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = ember_flame_view_finalize;
  EMBER_VIEW_CLASS (klass)->observed_changes = EMBER_CHANGED_SLICE | EMBER_CHANGED_SELECTION | EMBER_CHANGED_SEARCH;
  EMBER_VIEW_CLASS (klass)->setup = ember_flame_view_setup;
  EMBER_VIEW_CLASS (klass)->update = ember_flame_view_update;
  EMBER_VIEW_CLASS (klass)->copy_state = ember_flame_view_copy_state;
}

static void
ember_flame_view_init (EmberFlameView *self)
{
}
