#include <glib/gi18n.h>

#include "model/tables/versions-table.h"
#include "ui/views/disassembly/listing-table.h"
#include "ui/views/lines/line-table.h"
#include "ui/views/registry.h"
#include "ui/views/source/calls-bar.h"
#include "ui/views/source/source-content.h"
#include "ui/views/source/source-text.h"
#include "ui/widgets/banner.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/menus.h"

#define EMBER_TYPE_SOURCE_VIEW (ember_source_view_get_type ())
G_DECLARE_FINAL_TYPE (EmberSourceView, ember_source_view, EMBER, SOURCE_VIEW, EmberView)

struct _EmberSourceView
{
  EmberView parent_instance;

  GActionMap *actions;
  GtkLabel *location;
  GtkWidget *banner;
  GtkWidget *callee_button;
  GtkWidget *directory_button;
  GtkWidget *binary_button;
  EmberCallsBar *calls;

  /* One of these four is shown. Each is made when it is first needed. */
  GtkStack *stack;
  EmberSourceText *text;
  EmberTable *versions;
  guint versions_line; /* the selected line of the later version */
  EmberLineTable lines;
  EmberListingTable offsets;

  EmberSlice *slice; /* borrowed from the model of `content` */
  EmberSourceContent content;
};

G_DEFINE_FINAL_TYPE (EmberSourceView, ember_source_view, EMBER_TYPE_VIEW)

static void
on_line_chosen (EmberSourceView *self, guint number)
{
  const EmberLine *line = ember_lines_find_number (self->content.lines, self->slice->symbols, number);

  ember_job_cancel (ember_view_get_job (EMBER_VIEW (self)));
  if (line != nullptr)
    ember_session_set_location (ember_view_get_session (EMBER_VIEW (self)), line->frame);
  else
    ember_calls_bar_show_line (self->calls, self->slice, EMBER_NONE);
}

static GtkWidget *
show_text (EmberSourceView *self)
{
  if (self->text == nullptr)
    {
      gtk_stack_add_child (self->stack, GTK_WIDGET (self->text = g_object_new (EMBER_TYPE_SOURCE_TEXT, nullptr)));
      g_signal_connect_swapped (self->text, "line-chosen", G_CALLBACK (on_line_chosen), self);
    }
  ember_source_text_set (self->text, self->content.source, self->content.model, self->content.lines);
  ember_source_text_show_line (self->text, self->content.line);
  return GTK_WIDGET (self->text);
}

static void
on_version_row_selected (gpointer owner, guint row)
{
  EmberSourceView *self = owner;

  self->versions_line = ember_versions_table_get_later_line (ember_table_get_model (self->versions), row);
  if (self->versions_line > 0)
    on_line_chosen (self, self->versions_line);
}

static GtkWidget *
show_versions (EmberSourceView *self)
{
  static const EmberTableDelegate delegate = { .selected = on_version_row_selected, .min_name_width = 110 };
  static const EmberColumnChoice columns[] = {
    { "earlier_line", .width = 52 },
    { "earlier_source", .width = EMBER_WIDTH_EXPAND },
    { "later_line", .width = 52 },
    { "later_source", .width = EMBER_WIDTH_EXPAND },
    { "before,after", .is_optional = true },
    { .ids = "change" },
    {},
  };

  if (self->versions == nullptr)
    gtk_stack_add_child (self->stack, GTK_WIDGET (self->versions = ember_table_new (
                                                      &delegate, ember_view_get_session (EMBER_VIEW (self)), self)));
  self->versions_line = self->content.line;
  ember_table_set_model (self->versions, self->content.versions, columns);
  ember_table_select (self->versions, ember_versions_table_find_line (self->content.versions, self->content.line));
  return GTK_WIDGET (self->versions);
}

static GtkWidget *
show_lines (EmberSourceView *self)
{
  if (self->lines.table == nullptr)
    gtk_stack_add_child (self->stack, ember_line_table_init (&self->lines, ember_view_get_session (EMBER_VIEW (self))));
  ember_line_table_set_model (&self->lines, self->content.model, false);
  ember_line_table_select (&self->lines, self->content.function, self->content.frame);
  return GTK_WIDGET (self->lines.table);
}

static GtkWidget *
show_offsets (EmberSourceView *self)
{
  if (self->offsets.table == nullptr)
    gtk_stack_add_child (self->stack,
                         ember_listing_table_init (&self->offsets, ember_view_get_session (EMBER_VIEW (self))));
  ember_listing_table_set (&self->offsets, self->slice, g_steal_pointer (&self->content.offsets));
  ember_listing_table_show_line (&self->offsets, EMBER_NONE);
  return GTK_WIDGET (self->offsets.table);
}

static void
show_content (gpointer owner, EmberSlice *slice, gpointer data)
{
  EmberSourceView *self = owner;
  const EmberSourceContent previous_content = self->content;
  const EmberSourceContent *content = &self->content;
  GtkWidget *visible_child;

  ember_view_set_message (owner, ((EmberSourceContent *) data)->frame == EMBER_NONE ? _ ("Select a method") : nullptr);
  if (((EmberSourceContent *) data)->frame == EMBER_NONE)
    return;

  self->content = *(EmberSourceContent *) data;
  *(EmberSourceContent *) data = previous_content; /* the widgets borrow from it until this function returns */
  self->slice = slice;
  g_object_set (self->location, "label", content->title, "tooltip-text",
                content->source != nullptr ? content->source->location : nullptr, nullptr);
  ember_banner_set_text (self->banner, content->notice);
  gtk_widget_set_visible (self->callee_button, content->shows_caller);
  gtk_widget_set_visible (self->directory_button, content->lacks_file);
  gtk_widget_set_visible (self->binary_button, content->lacks_binary);
  ember_enable_action (self->actions, "find", content->source != nullptr && content->versions == nullptr);
  ember_enable_action (self->actions, "edit", content->source != nullptr);

  if ((content->source == nullptr || content->versions != nullptr) && self->text != nullptr)
    ember_source_text_set (self->text, nullptr, content->model, content->lines);
  if (content->versions != nullptr)
    visible_child = show_versions (self);
  else if (content->source != nullptr)
    visible_child = show_text (self);
  else if (content->offsets != nullptr)
    visible_child = show_offsets (self);
  else
    visible_child = show_lines (self);
  gtk_stack_set_visible_child (self->stack, visible_child);
  gtk_widget_set_visible (GTK_WIDGET (self->stack),
                          visible_child != GTK_WIDGET (self->lines.table) || content->lines->len > 0);
  ember_calls_bar_show_line (self->calls, slice,
                             ember_symbols_get_frame (slice->symbols, content->frame)->line > 0 ? content->frame
                                                                                                : EMBER_NONE);
}

static const EmberJobKind source_job = { "source",     sizeof (EmberSourceContent), ember_source_content_read,
                                         show_content, ember_view_show_failure,     ember_source_content_clear };

static void
show_own_line (GSimpleAction *action, GVariant *parameter, gpointer view)
{
  ember_session_set_location (ember_view_get_session (view), EMBER_NONE);
}

static int
compare_rows (gconstpointer a, gconstpointer b, gpointer user_data)
{
  EmberTableModel *model = user_data;
  const guint32 first = *(const guint32 *) a, second = *(const guint32 *) b;
  const int order =
      EMBER_COMPARE (ember_source_get_line_weight (model, second), ember_source_get_line_weight (model, first));

  if (order != 0)
    return order;
  return ember_lines_compare (ember_lines_table_get_line (model, first), ember_lines_table_get_line (model, second),
                              (gpointer) model->slice->symbols);
}

/* Moves to the next or previous line of the file, in order of descending weight. */
static void
step_line (GSimpleAction *action, GVariant *parameter, gpointer view)
{
  EmberSourceView *self = view;
  EmberTableModel *model = self->content.model;

  if (model == nullptr || model->row_ids->len == 0)
    return;

  g_autoptr (GArray) row_ids = g_array_copy (model->row_ids);
  const guint step = g_str_equal (g_action_get_name (G_ACTION (action)), "cooler") ? 1 : row_ids->len - 1;
  const EmberLine *current = ember_lines_find_number (self->content.lines, self->slice->symbols, self->content.line);
  guint rank = 0;

  g_array_sort_with_data (row_ids, compare_rows, model);
  for (guint i = 0; i < row_ids->len; i++)
    if (ember_lines_table_get_line (model, g_array_index (row_ids, guint32, i)) == current)
      rank = (i + step) % row_ids->len;
  ember_session_set_location (ember_view_get_session (view),
                              ember_lines_table_get_line (model, g_array_index (row_ids, guint32, rank))->frame);
}

static void
start_search (GSimpleAction *action, GVariant *parameter, gpointer view)
{
  ember_source_text_start_search (EMBER_SOURCE_VIEW (view)->text);
}

static void
open_in_editor (GSimpleAction *action, GVariant *parameter, gpointer view)
{
  EmberSourceView *self = view;

  gtk_widget_activate_action (view, "document.open-in-editor", "(uu)", self->content.frame,
                              self->content.versions != nullptr ? self->versions_line
                                                                : ember_source_text_get_line (self->text));
}

static void
add_tools (EmberSourceView *self)
{
  static const GActionEntry actions[] = {
    { .name = "own-line", .activate = show_own_line }, { .name = "hotter", .activate = step_line },
    { .name = "cooler", .activate = step_line },       { .name = "find", .activate = start_search },
    { .name = "edit", .activate = open_in_editor },
  };
  static const char *const keys[][2] = {
    { "slash", "view.find" }, { "n", "view.cooler" }, { "p", "view.hotter" }, { "e", "view.edit" }
  };
  EmberView *view = EMBER_VIEW (self);

  self->location = g_object_new (GTK_TYPE_LABEL, "ellipsize", PANGO_ELLIPSIZE_MIDDLE, "margin-end", 6, nullptr);
  gtk_box_append (GTK_BOX (ember_view_get_tools (view)), GTK_WIDGET (self->location));
  self->actions = ember_view_add_actions (view, actions, G_N_ELEMENTS (actions));
  ember_enable_action (self->actions, "find", false);
  ember_enable_action (self->actions, "edit", false);
  ember_add_shortcuts (GTK_WIDGET (self), keys, G_N_ELEMENTS (keys));
  ember_view_add_button (view, gtk_button_new (), "go-up-symbolic", _ ("Previous Hot Line"), "view.hotter");
  ember_view_add_button (view, gtk_button_new (), "go-down-symbolic", _ ("Next Hot Line"), "view.cooler");
  ember_view_add_menu (view, _ ("Source Options"), ember_get_menu ("source"));
}

static void
ember_source_view_setup (EmberView *view)
{
  EmberSourceView *self = EMBER_SOURCE_VIEW (view);
  GtkWidget *box = gtk_box_new (GTK_ORIENTATION_VERTICAL, 0);

  self->banner = ember_banner_new ();
  self->callee_button = ember_banner_add_button (self->banner, _ ("Show It"), "view.own-line");
  self->directory_button = ember_banner_add_button (self->banner, _ ("Choose Folder…"), "app.add-source-folder");
  self->binary_button = ember_banner_add_button (self->banner, _ ("Locate Binary…"), "app.locate-binary");
  self->stack = g_object_new (GTK_TYPE_STACK, "vexpand", true, "hhomogeneous", false, "vhomogeneous", false, nullptr);
  self->calls = ember_calls_bar_new (ember_view_get_session (view));
  gtk_box_append (GTK_BOX (box), self->banner);
  gtk_box_append (GTK_BOX (box), GTK_WIDGET (self->stack));
  gtk_box_append (GTK_BOX (box), GTK_WIDGET (self->calls));
  ember_view_set_content (view, box);
  add_tools (self);
}

static void
ember_source_view_update (EmberView *view, EmberSlice *slice, EmberSessionChange changes)
{
  EmberSession *session = ember_view_get_session (view);
  const EmberSelection *selection = ember_session_get_selection (session);

  if (!selection->pending)
    ember_job_start (
        ember_view_get_job (view), &source_job, view, slice,
        &(EmberSourceContent){ .finder = g_object_ref (ember_session_get_finder (session)),
                               .function = selection->function,
                               .frame = selection->function != EMBER_NONE ? selection->location : EMBER_NONE,
                               .is_automatic = selection->is_automatic });
}

static void
ember_source_view_finalize (GObject *object)
{
  ember_source_content_clear (&EMBER_SOURCE_VIEW (object)->content);

  G_OBJECT_CLASS (ember_source_view_parent_class)->finalize (object);
}

static void
ember_source_view_class_init (EmberSourceViewClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = ember_source_view_finalize;
  EMBER_VIEW_CLASS (klass)->observed_changes = EMBER_CHANGED_SLICE | EMBER_CHANGED_LOCATION | EMBER_CHANGED_SOURCES;
  EMBER_VIEW_CLASS (klass)->setup = ember_source_view_setup;
  EMBER_VIEW_CLASS (klass)->update = ember_source_view_update;
}

static void
ember_source_view_init (EmberSourceView *self)
{
}
