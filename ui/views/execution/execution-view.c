#include <glib/gi18n.h>

#include "model/analysis/execution.h"
#include "model/analysis/timeline.h"
#include "model/query/frame-match.h"
#include "model/store/names.h"
#include "ui/views/registry.h"
#include "ui/widgets/chart.h"

/* The other threads are reached through a thread filter. */
static constexpr guint MAX_LISTED_THREADS = 1000;

#define EMBER_TYPE_EXECUTION_VIEW (ember_execution_view_get_type ())
G_DECLARE_FINAL_TYPE (EmberExecutionView, ember_execution_view, EMBER, EXECUTION_VIEW, EmberView)

struct _EmberExecutionView
{
  EmberView parent_instance;

  EmberChart *chart;
  GtkLabel *caption;
  GtkDropDown *chooser;
  GArray *listed_threads; /* the EmberThreadId of each item of `chooser` */
  bool is_updating;
  EmberSlice *slice;
  EmberThreadId thread;
  EmberExecution *execution;
  EmberJob layout;
};

G_DEFINE_FINAL_TYPE (EmberExecutionView, ember_execution_view, EMBER_TYPE_VIEW)

static EmberChartBox
make_box (const EmberSpan *span)
{
  return (EmberChartBox){ span->start, span->end, span->depth, span->frame, 0 };
}

typedef struct
{
  EmberExecution *execution;
  guint64 from;
  guint64 to;
  guint64 resolution;
  GArray *boxes;
} LayoutJobData;

static void
lay_out_boxes (EmberSlice *slice, gpointer data, GCancellable *cancellable)
{
  LayoutJobData *layout = data;
  g_autoptr (GArray) spans =
      ember_execution_lay_out (layout->execution, layout->from, layout->to, layout->resolution, cancellable);

  if (g_cancellable_is_cancelled (cancellable))
    return;
  layout->boxes = g_array_set_size (g_array_new (false, false, sizeof (EmberChartBox)), spans->len);
  for (guint i = 0; i < spans->len; i++)
    g_array_index (layout->boxes, EmberChartBox, i) = make_box (&g_array_index (spans, EmberSpan, i));
  g_array_sort (layout->boxes, ember_chart_box_compare);
}

static void
show_layout (gpointer owner, EmberSlice *slice, gpointer data)
{
  ember_chart_set_boxes (EMBER_EXECUTION_VIEW (owner)->chart, ((LayoutJobData *) data)->boxes);
}

static void
layout_job_data_clear (gpointer data)
{
  LayoutJobData *layout = data;

  ember_execution_unref (layout->execution);
  g_clear_pointer (&layout->boxes, g_array_unref);
}

static const EmberJobKind layout_job = { "execution layout", sizeof (LayoutJobData),  lay_out_boxes,
                                         show_layout,        ember_view_show_failure, layout_job_data_clear };

static void
on_moved (gpointer owner)
{
  EmberExecutionView *self = owner;
  guint64 from, to, margin;

  if (self->execution == nullptr)
    return;
  ember_chart_get_range (self->chart, &from, &to);
  margin = (to - from) / 2;
  ember_job_start (&self->layout, &layout_job, self, self->slice,
                   &(LayoutJobData){
                       ember_execution_ref (self->execution), from - MIN (from, margin), to + margin,
                       2 * (to - from) / (guint) MAX (gtk_widget_get_width (GTK_WIDGET (self->chart)), 500), nullptr });
}

static void
on_selected (gpointer owner, const EmberChartBox *box)
{
  EmberExecutionView *self = owner;
  g_autoptr (GArray) path = ember_chart_get_path (self->chart, box);

  ember_view_select (owner, ember_symbols_get_frame (self->slice->symbols, box->frame)->function, path);
}

static char *
describe_box (gpointer owner, const EmberChartBox *box)
{
  const EmberExecution *execution = EMBER_EXECUTION_VIEW (owner)->execution;
  const EmberLabel length = ember_format_amount ((double) (box->end - box->start), execution->unit);

  if (execution->mode == EMBER_EXECUTION_AGGREGATED)
    return g_strdup_printf (_ ("%s in all calls along this path"), length.text);
  return g_strdup_printf (execution->mode == EMBER_EXECUTION_EXACT ? _ ("%s, starting at %s")
                                                                   : _ ("About %s, starting at %s"),
                          length.text, ember_format_amount ((double) box->start, execution->unit).text);
}

static const EmberChartDelegate chart_delegate = { on_moved, on_selected, describe_box, nullptr };

/* A search for the selected call: in `thread` if it has one, otherwise in the thread with the highest cost for
 * `function`. */
typedef struct
{
  EmberThreadId thread;
  bool is_thread_fixed;
  EmberFunctionId function;
  GArray *path;
  EmberExecution *execution;
  bool is_found;
  EmberSpan span;
} CallSearch;

static EmberThreadId
choose_thread (EmberSlice *slice, const CallSearch *search)
{
  const GArray *threads = ember_slice_get_threads (slice);
  g_autofree guint8 *frame_mask = ember_frame_mask_new_for_function (slice, search->function);
  g_autofree guint32 *match_offsets = ember_find_match_offsets (slice, frame_mask);
  g_autofree guint64 *weights = ember_new_large (guint64, ember_symbols_count_threads (slice->symbols));
  EmberSampleIter iter = { .slice = slice };
  EmberThreadId best_thread = EMBER_NONE;

  while (ember_sample_iter_next (&iter))
    weights[iter.sample.thread] += match_offsets[iter.entry] != EMBER_NONE ? MAX (iter.sample.cost.weight, 1) : 0;
  for (guint i = 0; i < threads->len; i++)
    {
      const EmberThreadId thread = g_array_index (threads, EmberThreadCost, i).thread;

      if (thread == search->thread && (search->is_thread_fixed || weights[thread] > 0))
        return thread;
      if (best_thread == EMBER_NONE || weights[thread] > weights[best_thread])
        best_thread = thread;
    }
  return best_thread;
}

static void
find_call (EmberSlice *slice, gpointer data, GCancellable *cancellable)
{
  CallSearch *search = data;
  const EmberThreadId thread = choose_thread (slice, search);

  if (thread != search->thread || search->execution == nullptr)
    {
      g_clear_pointer (&search->execution, ember_execution_unref);
      search->thread = thread;
      search->execution = thread != EMBER_NONE ? ember_execution_new (slice, thread, cancellable, nullptr) : nullptr;
    }
  search->is_found = search->execution != nullptr && !search->is_thread_fixed &&
                     ember_execution_find (search->execution, search->function, search->path, &search->span);
}

static guint
find_listed_thread (const EmberExecutionView *self)
{
  for (guint i = 0; i < self->listed_threads->len; i++)
    if (g_array_index (self->listed_threads, EmberThreadId, i) == self->thread)
      return i;
  return GTK_INVALID_LIST_POSITION;
}

/* Lists the threads with the highest costs, and the displayed one. */
static void
list_threads (EmberExecutionView *self)
{
  const GArray *threads = ember_slice_get_threads (self->slice);
  g_autoptr (GtkStringList) names = gtk_string_list_new (nullptr);

  g_array_set_size (self->listed_threads, 0);
  for (guint i = 0; i < threads->len; i++)
    {
      const EmberThreadId thread = g_array_index (threads, EmberThreadCost, i).thread;

      if (i >= MAX_LISTED_THREADS && thread != self->thread)
        continue;

      g_array_append_val (self->listed_threads, thread);
      gtk_string_list_take (names, ember_thread_dup_title (ember_symbols_get_thread (self->slice->symbols, thread)));
    }
  gtk_drop_down_set_model (self->chooser, G_LIST_MODEL (names));
}

static void
update_thread_chooser (EmberExecutionView *self, bool is_new_slice)
{
  self->is_updating = true;
  if (is_new_slice || find_listed_thread (self) == GTK_INVALID_LIST_POSITION)
    list_threads (self);
  gtk_drop_down_set_selected (self->chooser, find_listed_thread (self));
  self->is_updating = false;
}

/* Only the axis of a sampled execution is the capture's time. */
static void
show_time_range (EmberExecutionView *self)
{
  const EmberStep *time = ember_query_find_step (self->slice->query, EMBER_STEP_TIME);

  if (time != nullptr && self->execution->mode == EMBER_EXECUTION_SAMPLED &&
      (guint64) time->from < self->execution->length)
    ember_chart_set_range (self->chart, (guint64) time->from, MIN ((guint64) time->to, self->execution->length));
}

static void
set_execution (EmberExecutionView *self, EmberExecution *execution)
{
  const char *captions[] = {
    [EMBER_EXECUTION_EXACT] = _ ("Every call, on this thread’s own clock. Transforms do not apply here."),
    [EMBER_EXECUTION_SAMPLED] = _ ("From consecutive samples: one box may stand for many calls."),
    [EMBER_EXECUTION_AGGREGATED] = _ ("Aggregated: all calls along a path are one box, in order of first call."),
  };

  g_clear_pointer (&self->execution, ember_execution_unref);
  self->execution = ember_execution_ref (execution);
  gtk_label_set_text (self->caption, captions[execution->mode]);
  ember_chart_show_axis (self->chart, execution->unit);
  ember_chart_reset (self->chart, execution->length);
  show_time_range (self);
  on_moved (self);
}

static void
show_call (EmberExecutionView *self, const EmberSpan *span)
{
  const EmberChartBox box = make_box (span);
  const double length = (double) (box.end - box.start);
  guint64 from, to;

  ember_chart_get_range (self->chart, &from, &to);
  if (box.end <= from || box.start >= to || length < (double) (to - from) / 100)
    ember_chart_zoom_to (self->chart, (double) box.start - 4 * length, (double) box.end + 4 * length);
  ember_chart_set_cursor (self->chart, &box);
}

static void
show_search_result (gpointer owner, EmberSlice *slice, gpointer data)
{
  EmberExecutionView *self = owner;
  const CallSearch *search = data;
  const bool is_new_slice = ember_set_slice (&self->slice, slice);

  self->thread = search->thread;
  update_thread_chooser (self, is_new_slice);
  ember_view_set_empty (owner, search->execution == nullptr);
  if (search->execution == nullptr)
    return;

  /* A new time range takes precedence over the selected call. */
  const bool shows_time_range = is_new_slice && ember_query_find_step (slice->query, EMBER_STEP_TIME) != nullptr;

  if (search->execution != self->execution)
    set_execution (self, search->execution);
  if (search->is_found && !shows_time_range &&
      !ember_session_get_selection (ember_view_get_session (owner))->is_automatic)
    show_call (self, &search->span);
  else
    ember_chart_set_cursor (self->chart, nullptr);
}

static void
call_search_clear (gpointer data)
{
  CallSearch *search = data;

  g_clear_pointer (&search->path, g_array_unref);
  g_clear_pointer (&search->execution, ember_execution_unref);
}

static const EmberJobKind call_search_job = { "execution",        sizeof (CallSearch),     find_call,
                                              show_search_result, ember_view_show_failure, call_search_clear };

static void
on_thread_chosen (EmberExecutionView *self)
{
  const guint position = gtk_drop_down_get_selected (self->chooser);

  if (!self->is_updating && position < self->listed_threads->len)
    ember_job_start (ember_view_get_job (EMBER_VIEW (self)), &call_search_job, self, self->slice,
                     &(CallSearch){ .thread = g_array_index (self->listed_threads, EmberThreadId, position),
                                    .is_thread_fixed = true,
                                    .function = EMBER_NONE });
}

static void
zoom_out (GSimpleAction *action, GVariant *parameter, gpointer view)
{
  ember_chart_zoom_out (EMBER_EXECUTION_VIEW (view)->chart);
}

static void
ember_execution_view_setup (EmberView *view)
{
  static const GActionEntry actions[] = { { .name = "zoom-out", .activate = zoom_out } };
  EmberExecutionView *self = EMBER_EXECUTION_VIEW (view);
  GtkWidget *box = gtk_box_new (GTK_ORIENTATION_VERTICAL, 0);

  self->thread = EMBER_NONE;
  self->listed_threads = g_array_new (false, false, sizeof (EmberThreadId));
  self->chart = ember_chart_new (ember_view_get_session (view), &chart_delegate, self);
  self->caption = g_object_new (GTK_TYPE_LABEL, "xalign", 0.0, "ellipsize", PANGO_ELLIPSIZE_END, nullptr);
  self->chooser = g_object_new (GTK_TYPE_DROP_DOWN, "valign", GTK_ALIGN_CENTER, "tooltip-text", _ ("Thread"), nullptr);
  gtk_accessible_update_property (GTK_ACCESSIBLE (self->chart), GTK_ACCESSIBLE_PROPERTY_LABEL, _ ("Calls against time"),
                                  -1);
  gtk_widget_add_css_class (GTK_WIDGET (self->caption), "legend");
  gtk_box_append (GTK_BOX (box), GTK_WIDGET (self->chart));
  gtk_box_append (GTK_BOX (box), GTK_WIDGET (self->caption));
  ember_view_set_content (view, box);

  g_signal_connect_object (self->chooser, "notify::selected", G_CALLBACK (on_thread_chosen), self, G_CONNECT_SWAPPED);
  gtk_box_append (GTK_BOX (ember_view_get_tools (view)), GTK_WIDGET (self->chooser));
  ember_view_add_actions (view, actions, G_N_ELEMENTS (actions));
  ember_view_add_button (view, gtk_button_new (), "zoom-fit-best-symbolic", _ ("Zoom Out Fully"), "view.zoom-out");
}

static void
ember_execution_view_update (EmberView *view, EmberSlice *slice, EmberSessionChange changes)
{
  EmberExecutionView *self = EMBER_EXECUTION_VIEW (view);
  const EmberSelection *selection = ember_session_get_selection (ember_view_get_session (view));
  CallSearch search = { .thread = self->thread, .function = selection->function };

  ember_chart_refresh (self->chart);
  if (!ember_execution_is_available (slice->profile, slice->metric))
    {
      ember_job_cancel (ember_view_get_job (view));
      ember_view_set_message (view, _ ("The samples of this metric have no times"));
    }
  else if (changes & (EMBER_CHANGED_SLICE | EMBER_CHANGED_SELECTION))
    {
      search.path = selection->path != nullptr ? g_array_ref (selection->path) : nullptr;
      if (self->execution != nullptr && self->execution->slice == slice && self->thread != EMBER_NONE)
        search.execution = ember_execution_ref (self->execution);
      ember_job_start (ember_view_get_job (view), &call_search_job, self, slice, &search);
    }
}

static void
ember_execution_view_dispose (GObject *object)
{
  EmberExecutionView *self = EMBER_EXECUTION_VIEW (object);

  self->is_updating = true;
  ember_job_cancel (&self->layout);
  g_clear_pointer (&self->execution, ember_execution_unref);
  g_clear_pointer (&self->listed_threads, g_array_unref);
  ember_set_slice (&self->slice, nullptr);

  G_OBJECT_CLASS (ember_execution_view_parent_class)->dispose (object);
}

static void
ember_execution_view_class_init (EmberExecutionViewClass *klass)
{
  G_OBJECT_CLASS (klass)->dispose = ember_execution_view_dispose;
  EMBER_VIEW_CLASS (klass)->observed_changes = EMBER_CHANGED_SLICE | EMBER_CHANGED_SELECTION | EMBER_CHANGED_SEARCH;
  EMBER_VIEW_CLASS (klass)->setup = ember_execution_view_setup;
  EMBER_VIEW_CLASS (klass)->update = ember_execution_view_update;
}

static void
ember_execution_view_init (EmberExecutionView *self)
{
}
