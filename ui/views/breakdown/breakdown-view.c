#include <glib/gi18n.h>

#include "model/store/merged-threads.h"
#include "ui/views/breakdown/group-outline.h"
#include "ui/views/registry.h"
#include "ui/widgets/controls.h"

static constexpr guint MAX_LEVELS = 10;

typedef struct
{
  EmberDimension dimensions[MAX_LEVELS];
  guint n_levels;
} LevelList;

#define EMBER_TYPE_BREAKDOWN_VIEW (ember_breakdown_view_get_type ())
G_DECLARE_FINAL_TYPE (EmberBreakdownView, ember_breakdown_view, EMBER, BREAKDOWN_VIEW, EmberView)

struct _EmberBreakdownView
{
  EmberView parent_instance;

  EmberGroupOutline tree;
  EmberSlice *slice; /* borrowed from the model */
  GActionMap *actions;
  LevelList requested_levels; /* empty until the user chooses */
  LevelList displayed_levels;
  GtkWidget *idle_button;
};

G_DEFINE_FINAL_TYPE (EmberBreakdownView, ember_breakdown_view, EMBER_TYPE_VIEW)

static LevelList
parse_levels (const char *text)
{
  LevelList levels = {};

  for (EmberStr remaining_text = ember_str (text); remaining_text.length > 0 && levels.n_levels + 1 < MAX_LEVELS;)
    {
      const EmberDimension dimension = ember_dimension_find (ember_str_take_until (&remaining_text, ','));

      if (dimension == EMBER_BY_PROCESS)
        levels.dimensions[levels.n_levels++] = EMBER_BY_PROGRAM;
      if (dimension == EMBER_BY_THREAD)
        levels.dimensions[levels.n_levels++] = EMBER_BY_POOL;
      if (dimension != EMBER_N_DIMENSIONS)
        levels.dimensions[levels.n_levels++] = dimension;
    }
  return levels;
}

/* Returns whether parse_levels() inserts the level at `index` for the one after it. */
static bool
is_implied_level (const EmberDimension *dimensions, guint index, guint n_levels)
{
  return dimensions[index] == EMBER_BY_POOL ||
         (dimensions[index] == EMBER_BY_PROGRAM && index + 1 < n_levels && dimensions[index + 1] == EMBER_BY_PROCESS);
}

static char *
format_levels (const LevelList *levels, const char *(*name) (EmberDimension dimension), const char *separator)
{
  GString *text = g_string_new (nullptr);

  for (guint i = 0; i < levels->n_levels; i++)
    if (!is_implied_level (levels->dimensions, i, levels->n_levels))
      g_string_append_printf (text, "%s%s", text->len > 0 ? separator : "", name (levels->dimensions[i]));
  return g_string_free (text, false);
}

/* Returns the default levels: the detail first for allocations and waits, and no level that the capture lacks. */
static LevelList
suggest_levels (const EmberSlice *slice)
{
  const EmberThread *thread = ember_symbols_get_thread (slice->symbols, 0);
  const EmberMetric *metric = slice->metric;

  if (ember_metric_is_merged (metric))
    return parse_levels ("file,thread,module");
  if (metric->has_details && metric->spec.unit != EMBER_UNIT_SAMPLES &&
      g_strcmp0 (metric->spec.detail_label, _ ("CPU")) != 0)
    return parse_levels ("detail,thread");
  if (ember_symbols_count_threads (slice->symbols) == 1 && thread->tid == EMBER_NO_ID && *thread->name == '\0')
    return parse_levels ("module,package,class");
  return parse_levels (*thread->process_name != '\0' || thread->pid != EMBER_NO_ID ? "process,thread,module"
                                                                                   : "thread,module");
}

static void
decorate_cell (gpointer owner, guint row, const char *column_id, EmberCellContent *cell)
{
  if (g_str_equal (column_id, "name"))
    ember_outline_decorate (&EMBER_BREAKDOWN_VIEW (owner)->tree.outline, row, cell);
}

static void
on_selected (gpointer owner, guint row)
{
  EmberBreakdownView *self = owner;
  EmberSession *session = ember_view_get_session (owner);
  g_autoptr (EmberQuery) query =
      ember_breakdown_narrow (self->tree.groups, ember_outline_get_node (&self->tree.outline, row),
                              self->slice->profile->symbols, ember_session_get_query (session));

  ember_session_set_query (session, query);
}

static void
on_tree_command (gpointer owner, guint row, EmberTreeCommand command)
{
  row = ember_group_outline_apply (&EMBER_BREAKDOWN_VIEW (owner)->tree, row, command);
  if (row != EMBER_NONE)
    on_selected (owner, row);
}

static void
on_activated (gpointer owner, guint row)
{
  on_tree_command (owner, row, EMBER_TREE_COMMAND_TOGGLE);
}

static const EmberTableDelegate table_delegate = {
  .decorate = decorate_cell,
  .selected = on_selected,
  .activated = on_activated,
  .tree_command = on_tree_command,
  .min_name_width = 90,
};

static void
follow_query (EmberBreakdownView *self)
{
  const EmberQuery *query = ember_session_get_query (ember_view_get_session (EMBER_VIEW (self)));
  const guint64 identity = ember_query_get_narrowed_group (query);
  const guint32 group = identity != 0 ? ember_group_outline_find (&self->tree, identity) : EMBER_NONE;

  ember_outline_select (&self->tree.outline,
                        group != EMBER_NONE ? ember_outline_reveal (&self->tree.outline, group) : EMBER_NONE);
}

typedef struct
{
  EmberGroupsJobData result;
  LevelList levels;
} BreakdownJobData;

static void
build_model (EmberSlice *slice, gpointer user_data, GCancellable *cancellable)
{
  BreakdownJobData *data = user_data;

  data->result.groups = ember_breakdown_new (slice, data->levels.dimensions, data->levels.n_levels, cancellable);
  data->result.model = ember_breakdown_table_new (slice, data->result.groups);
}

static void
show_model (gpointer owner, EmberSlice *slice, gpointer user_data)
{
  EmberBreakdownView *self = owner;
  const BreakdownJobData *data = user_data;
  g_autofree char *title = format_levels (&data->levels, ember_dimension_get_label, " › ");
  g_autofree char *ids = format_levels (&data->levels, ember_dimension_get_id, ",");
  const EmberColumnChoice columns[] = {
    { "name", .title = title },
    { "total", 66, .title = slice->query->relation == EMBER_RELATION_HOT_COLD ? nullptr : _ ("Share") },
    { "off_cpu", 66, .is_optional = true },
    { "before", .is_optional = true },
    { .ids = "after,change,ratio" },
    {},
  };

  self->displayed_levels = data->levels;
  self->slice = slice;
  ember_group_outline_set (&self->tree, &data->result, columns);
  follow_query (self);
  ember_set_action_state (self->actions, "levels", g_variant_new_string (ids));
  ember_view_set_empty (owner, data->result.groups->len == 1);
}

static const EmberJobKind breakdown_job = { "breakdown", sizeof (BreakdownJobData), build_model,
                                            show_model,  ember_view_show_failure,   ember_groups_job_data_clear };

static void
start_job (EmberBreakdownView *self)
{
  const EmberSlice *slice = ember_session_get_slice (ember_view_get_session (EMBER_VIEW (self)));

  if (slice != nullptr)
    ember_view_start_job_without_steps (EMBER_VIEW (self), &breakdown_job, ember_step_is_narrowing, self->slice,
                                        &(BreakdownJobData){ .levels = self->requested_levels.n_levels > 0
                                                                           ? self->requested_levels
                                                                           : suggest_levels (slice) });
}

static void
set_levels (GSimpleAction *action, GVariant *levels, gpointer view)
{
  EMBER_BREAKDOWN_VIEW (view)->requested_levels = parse_levels (g_variant_get_string (levels, nullptr));
  start_job (view);
}

/* Moving one level at a time to the end reaches every order. */
static void
append_level (GSimpleAction *action, GVariant *level, gpointer view)
{
  EmberBreakdownView *self = view;
  const LevelList added = parse_levels (g_variant_get_string (level, nullptr));

  g_return_if_fail (added.n_levels > 0);

  self->requested_levels.n_levels = 0;
  for (guint i = 0; i < self->displayed_levels.n_levels; i++)
    if (self->displayed_levels.dimensions[i] != added.dimensions[0] &&
        self->displayed_levels.dimensions[i] != added.dimensions[added.n_levels - 1])
      self->requested_levels.dimensions[self->requested_levels.n_levels++] = self->displayed_levels.dimensions[i];
  for (guint i = 0; i < added.n_levels && self->requested_levels.n_levels < MAX_LEVELS; i++)
    self->requested_levels.dimensions[self->requested_levels.n_levels++] = added.dimensions[i];
  start_job (self);
}

static void
hide_idle (GSimpleAction *action, GVariant *parameter, gpointer view)
{
  ember_session_add_step (ember_view_get_session (view), &(EmberStep){ .kind = EMBER_STEP_HIDE_IDLE });
}

static GMenuModel *
create_menu (bool is_merged)
{
  static const char *const preset_ids[] = { "process,module", "process,thread,module", "thread,module",
                                            "module,package,class", "detail,thread" };
  GMenu *menu = g_menu_new ();
  g_autoptr (GMenu) presets = g_menu_new ();
  g_autoptr (GMenu) custom = g_menu_new ();
  g_autoptr (GMenu) start_items = g_menu_new ();
  g_autoptr (GMenu) append_items = g_menu_new ();

  for (gsize i = 0; i < G_N_ELEMENTS (preset_ids); i++)
    {
      const LevelList levels = parse_levels (preset_ids[i]);
      g_autofree char *label = format_levels (&levels, ember_dimension_get_label, " › ");
      g_autofree char *action = g_strdup_printf ("view.levels('%s')", preset_ids[i]);

      g_menu_append (presets, label, action);
    }
  for (EmberDimension dimension = 0; dimension < EMBER_N_DIMENSIONS; dimension++)
    {
      g_autofree char *start = g_strconcat ("view.start-levels::", ember_dimension_get_id (dimension), nullptr);
      g_autofree char *append = g_strconcat ("view.append-level::", ember_dimension_get_id (dimension), nullptr);

      if (dimension == EMBER_BY_POOL || (dimension == EMBER_BY_FILE && !is_merged))
        continue;
      g_menu_append (start_items, ember_dimension_get_label (dimension), start);
      g_menu_append (append_items, ember_dimension_get_label (dimension), append);
    }
  g_menu_append_submenu (custom, _ ("_Group Only By"), G_MENU_MODEL (start_items));
  g_menu_append_submenu (custom, _ ("_Then By"), G_MENU_MODEL (append_items));
  g_menu_append_section (menu, nullptr, G_MENU_MODEL (presets));
  g_menu_append_section (menu, nullptr, G_MENU_MODEL (custom));
  return G_MENU_MODEL (menu);
}

static void
ember_breakdown_view_setup (EmberView *view)
{
  static const GActionEntry actions[] = {
    { .name = "levels", .activate = set_levels, .parameter_type = "s", .state = "''" },
    { .name = "start-levels", .activate = set_levels, .parameter_type = "s" },
    { .name = "append-level", .activate = append_level, .parameter_type = "s" },
    { .name = "hide-idle", .activate = hide_idle },
  };
  EmberBreakdownView *self = EMBER_BREAKDOWN_VIEW (view);
  GtkWidget *box = gtk_box_new (GTK_ORIENTATION_VERTICAL, 0);
  g_autoptr (GMenuModel) menu = create_menu (ember_metric_is_merged (
      ember_profile_find_metric (ember_session_get_profile (ember_view_get_session (view)), nullptr)));

  self->tree.outline.table = ember_table_new (&table_delegate, ember_view_get_session (view), self);
  self->idle_button = g_object_new (GTK_TYPE_BUTTON, "label", _ ("Hide Idle Time"), "action-name", "view.hide-idle",
                                    "has-frame", false, nullptr);
  gtk_box_append (GTK_BOX (box), GTK_WIDGET (self->tree.outline.table));
  gtk_box_append (GTK_BOX (box), self->idle_button);
  ember_view_set_content (view, box);
  self->actions = ember_view_add_actions (view, actions, G_N_ELEMENTS (actions));
  ember_view_add_menu (view, _ ("Levels"), menu);
}

static void
ember_breakdown_view_copy_state (EmberView *view, EmberView *previous)
{
  EMBER_BREAKDOWN_VIEW (view)->requested_levels = EMBER_BREAKDOWN_VIEW (previous)->requested_levels;
}

static bool
has_idle_time (const EmberSlice *slice)
{
  for (EmberThreadId thread = 0; thread < ember_symbols_count_threads (slice->symbols); thread++)
    if (ember_symbols_get_thread (slice->symbols, thread)->idle && ember_metric_has_thread (slice->metric, thread))
      return ember_query_find_step (slice->query, EMBER_STEP_HIDE_IDLE) == nullptr;
  return false;
}

static void
ember_breakdown_view_update (EmberView *view, EmberSlice *slice, EmberSessionChange changes)
{
  EmberBreakdownView *self = EMBER_BREAKDOWN_VIEW (view);
  g_autoptr (EmberQuery) query = ember_query_without_matching_steps (slice->query, ember_step_is_narrowing);

  gtk_widget_set_visible (self->idle_button, has_idle_time (slice));
  if (self->slice != nullptr && ember_query_equal (query, self->slice->query) &&
      !ember_job_is_running (ember_view_get_job (view)) && !ember_view_has_failed (view))
    follow_query (self);
  else if (changes & EMBER_CHANGED_SLICE)
    start_job (self);
}

static void
ember_breakdown_view_finalize (GObject *object)
{
  ember_group_outline_clear (&EMBER_BREAKDOWN_VIEW (object)->tree);

  G_OBJECT_CLASS (ember_breakdown_view_parent_class)->finalize (object);
}

static void
ember_breakdown_view_class_init (EmberBreakdownViewClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = ember_breakdown_view_finalize;
  EMBER_VIEW_CLASS (klass)->observed_changes = EMBER_CHANGED_QUERY | EMBER_CHANGED_SLICE;
  EMBER_VIEW_CLASS (klass)->setup = ember_breakdown_view_setup;
  EMBER_VIEW_CLASS (klass)->update = ember_breakdown_view_update;
  EMBER_VIEW_CLASS (klass)->copy_state = ember_breakdown_view_copy_state;
}

static void
ember_breakdown_view_init (EmberBreakdownView *self)
{
}
