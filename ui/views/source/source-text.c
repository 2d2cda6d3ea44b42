#include "ui/views/source/source-text.h"

#include <glib/gi18n.h>

#include "model/compare/relation.h"
#include "ui/views/source/find-bar.h"
#include "ui/views/source/gutter.h"
#include "ui/views/source/source-content.h"
#include "ui/views/source/text-view.h"
#include "ui/widgets/paint.h"

static constexpr guint N_TINTS = 5;

static constexpr int MARGIN = 6;
static constexpr int MARK_WIDTH = 9;
static constexpr int MARK_HEIGHT = 3;

struct _EmberSourceText
{
  GtkBox parent_instance;

  GtkTextView *view;
  GtkTextBuffer *buffer;
  EmberCostGutter *gutter;
  GtkBox *headings;
  GtkWidget *scrolled;
  EmberFindBar *find_bar;
  GArray *scrollbar_marks;
  guint line;
  bool is_moving_cursor;
  GtkTextTag *tints[N_TINTS];
  GtkTextTag *current_line_tag;
  EmberSource *source;
  guint highlight_idle;
  guint scroll_idle;
  guint gutter_idle;
};

G_DEFINE_FINAL_TYPE (EmberSourceText, ember_source_text, GTK_TYPE_BOX)

static guint line_chosen_signal;

typedef struct
{
  guint line;
  GdkRGBA color;
} ScrollbarMark;

static void
apply_style (EmberSourceText *self)
{
  GtkSourceStyleSchemeManager *schemes = gtk_source_style_scheme_manager_get_default ();
  const GdkRGBA accent = ember_scale_alpha (ember_get_accent_color (GTK_WIDGET (self)), 0.22);

  gtk_source_buffer_set_style_scheme (
      GTK_SOURCE_BUFFER (self->buffer),
      gtk_source_style_scheme_manager_get_scheme (schemes, ember_is_dark () ? "Adwaita-dark" : "Adwaita"));
  g_object_set (self->current_line_tag, "paragraph-background-rgba", &accent, nullptr);
}

/* Reading the language definitions is slow, so the text is shown first. */
static gboolean
set_language (gpointer user_data)
{
  EmberSourceText *self = user_data;
  self->highlight_idle = 0;
  if (self->source == nullptr)
    return G_SOURCE_REMOVE;
  gtk_source_buffer_set_language (GTK_SOURCE_BUFFER (self->buffer),
                                  gtk_source_language_manager_guess_language (
                                      gtk_source_language_manager_get_default (),
                                      ember_str_get_basename (ember_str (self->source->location)).data, nullptr));

  return G_SOURCE_REMOVE;
}

static void
tag_line (EmberSourceText *self, GtkTextTag *tag, guint line)
{
  GtkTextIter start, end;

  gtk_text_buffer_get_iter_at_line (self->buffer, &start, (int) line - 1);
  gtk_text_buffer_get_iter_at_line (self->buffer, &end, (int) line);
  gtk_text_buffer_apply_tag (self->buffer, tag, &start, &end);
}

static void
remove_tag (EmberSourceText *self, GtkTextTag *tag)
{
  GtkTextIter start, end;

  gtk_text_buffer_get_bounds (self->buffer, &start, &end);
  gtk_text_buffer_remove_tag (self->buffer, tag, &start, &end);
}

/* Returns the x coordinate of the first non-blank character of `line`, or G_MAXINT if there is none. */
static int
measure_indentation (EmberSourceText *self, int line)
{
  GdkRectangle bounds;
  GtkTextIter iter;

  gtk_text_buffer_get_iter_at_line (self->buffer, &iter, line);
  while (!gtk_text_iter_ends_line (&iter) && g_unichar_isspace (gtk_text_iter_get_char (&iter)))
    gtk_text_iter_forward_char (&iter);
  gtk_text_view_get_iter_location (self->view, &iter, &bounds);
  return gtk_text_iter_ends_line (&iter) ? G_MAXINT : bounds.x;
}

/* Runs once the lines above have been measured. A line that does not fit loses the indentation that it shares with its
 * neighbours, and more if it would otherwise start past the middle. */
static gboolean
scroll_to_cursor (gpointer user_data)
{
  EmberSourceText *self = user_data;
  GtkAdjustment *hadjustment = gtk_scrollable_get_hadjustment (GTK_SCROLLABLE (self->view));
  GtkAdjustment *vadjustment = gtk_scrollable_get_vadjustment (GTK_SCROLLABLE (self->view));
  const int width = (int) gtk_adjustment_get_page_size (hadjustment);
  int line, n_nearby_lines, max_offset = G_MAXINT;
  GdkRectangle end;
  GtkTextIter iter;

  self->scroll_idle = 0;
  gtk_text_buffer_get_iter_at_mark (self->buffer, &iter, gtk_text_buffer_get_insert (self->buffer));

  if (!gtk_text_iter_ends_line (&iter))
    gtk_text_iter_forward_to_line_end (&iter);
  gtk_text_view_get_iter_location (self->view, &iter, &end);

  gtk_adjustment_set_value (vadjustment, end.y + (end.height - gtk_adjustment_get_page_size (vadjustment)) / 2);
  line = gtk_text_iter_get_line (&iter);
  n_nearby_lines = gtk_widget_get_height (GTK_WIDGET (self->view)) / MAX (2 * end.height, 1) + 1;
  for (int nearby_line = MAX (line - n_nearby_lines, 0); nearby_line <= line + n_nearby_lines; nearby_line++)
    max_offset = MIN (max_offset, measure_indentation (self, nearby_line));
  max_offset = MAX (max_offset - MARGIN, measure_indentation (self, line) - width / 2);
  gtk_adjustment_set_value (hadjustment, MIN (end.x + MARGIN - width, max_offset));
  return G_SOURCE_REMOVE;
}

static void
mark_current_line (EmberSourceText *self, guint line)
{
  g_autofree char *text = ember_str_dup (ember_str_trim (ember_source_get_line (self->source, line)));

  self->line = line;
  remove_tag (self, self->current_line_tag);
  if (line > 0)
    tag_line (self, self->current_line_tag, line);
  gtk_accessible_update_property (GTK_ACCESSIBLE (self->view), GTK_ACCESSIBLE_PROPERTY_LABEL, _ ("Source text"),
                                  GTK_ACCESSIBLE_PROPERTY_DESCRIPTION, text, -1);
}

static void
on_cursor_moved (EmberSourceText *self)
{
  GtkTextIter iter;
  guint line;

  gtk_text_buffer_get_iter_at_mark (self->buffer, &iter, gtk_text_buffer_get_insert (self->buffer));
  line = (guint) gtk_text_iter_get_line (&iter) + 1;
  if (self->is_moving_cursor || self->source == nullptr || line == self->line)
    return;
  mark_current_line (self, line);
  g_signal_emit (self, line_chosen_signal, 0, line);
}

static gboolean
fit_gutter (gpointer user_data)
{
  EmberSourceText *self = user_data;

  self->gutter_idle = 0;
  ember_cost_gutter_set_view_width (self->gutter, gtk_widget_get_width (GTK_WIDGET (self)));
  return G_SOURCE_REMOVE;
}

/* This runs during an allocation, in which the gutter must not change its size. */
static void
on_page_size_changed (EmberSourceText *self)
{
  if (self->gutter_idle == 0)
    self->gutter_idle = g_idle_add (fit_gutter, self);
}

static void
ember_source_text_snapshot (GtkWidget *widget, GtkSnapshot *snapshot)
{
  EmberSourceText *self = EMBER_SOURCE_TEXT (widget);
  GtkAdjustment *scroll = gtk_scrollable_get_vadjustment (GTK_SCROLLABLE (self->view));
  graphene_rect_t bounds;

  GTK_WIDGET_CLASS (ember_source_text_parent_class)->snapshot (widget, snapshot);
  if (gtk_adjustment_get_upper (scroll) <= gtk_adjustment_get_page_size (scroll) ||
      !gtk_widget_compute_bounds (self->scrolled, widget, &bounds))
    return;
  for (guint i = 0; i < self->scrollbar_marks->len; i++)
    {
      const ScrollbarMark *mark = &g_array_index (self->scrollbar_marks, ScrollbarMark, i);
      const double fraction = MIN ((mark->line - 0.5) / gtk_text_buffer_get_line_count (self->buffer), 1);

      ember_paint_rectangle (snapshot, mark->color, gtk_widget_get_width (widget) - MARK_WIDTH,
                             floor ((double) bounds.origin.y + fraction * ((double) bounds.size.height - MARK_HEIGHT)),
                             MARK_WIDTH, MARK_HEIGHT);
    }
}

static void
ember_source_text_dispose (GObject *object)
{
  EmberSourceText *self = EMBER_SOURCE_TEXT (object);

  g_clear_handle_id (&self->highlight_idle, g_source_remove);
  g_clear_handle_id (&self->scroll_idle, g_source_remove);
  g_clear_handle_id (&self->gutter_idle, g_source_remove);
  g_clear_pointer (&self->source, ember_source_unref);
  g_clear_pointer (&self->scrollbar_marks, g_array_unref);

  G_OBJECT_CLASS (ember_source_text_parent_class)->dispose (object);
}

static void
ember_source_text_class_init (EmberSourceTextClass *klass)
{
  G_OBJECT_CLASS (klass)->dispose = ember_source_text_dispose;
  GTK_WIDGET_CLASS (klass)->snapshot = ember_source_text_snapshot;
  line_chosen_signal = g_signal_new ("line-chosen", EMBER_TYPE_SOURCE_TEXT, G_SIGNAL_RUN_LAST, 0, nullptr, nullptr,
                                     nullptr, G_TYPE_NONE, 1, G_TYPE_UINT);
  gtk_source_init ();
}

static void
ember_source_text_init (EmberSourceText *self)
{
  self->scrollbar_marks = g_array_new (false, false, sizeof (ScrollbarMark));
  self->view = g_object_new (EMBER_TYPE_TEXT_VIEW, "editable", false, "monospace", true, "show-line-numbers", true,
                             "tab-width", 4, "left-margin", 4, "accepts-tab", false, nullptr);
  self->buffer = gtk_text_view_get_buffer (self->view);
  g_object_set (self->buffer, "highlight-matching-brackets", false, "enable-undo", false, nullptr);

  self->gutter = g_object_new (EMBER_TYPE_COST_GUTTER, nullptr);
  gtk_widget_add_css_class (GTK_WIDGET (self->gutter), "costs");
  gtk_source_gutter_insert (gtk_source_view_get_gutter (GTK_SOURCE_VIEW (self->view), GTK_TEXT_WINDOW_LEFT),
                            GTK_SOURCE_GUTTER_RENDERER (self->gutter), -100);
  for (guint i = 0; i < N_TINTS; i++)
    {
      const GdkRGBA tint = ember_scale_alpha (ember_get_heat_color (), 0.05 * (i + 1));

      self->tints[i] = gtk_text_buffer_create_tag (self->buffer, nullptr, "paragraph-background-rgba", &tint, nullptr);
    }
  self->current_line_tag = gtk_text_buffer_create_tag (self->buffer, nullptr, nullptr);
  apply_style (self);
  g_signal_connect_object (adw_style_manager_get_default (), "notify::dark", G_CALLBACK (apply_style), self,
                           G_CONNECT_SWAPPED);

  g_signal_connect_object (self->buffer, "notify::cursor-position", G_CALLBACK (on_cursor_moved), self,
                           G_CONNECT_SWAPPED);

  self->headings = g_object_new (GTK_TYPE_BOX, nullptr);
  self->scrolled = g_object_new (GTK_TYPE_SCROLLED_WINDOW, "child", self->view, "vexpand", true, nullptr);
  g_signal_connect_object (gtk_scrolled_window_get_hadjustment (GTK_SCROLLED_WINDOW (self->scrolled)),
                           "notify::page-size", G_CALLBACK (on_page_size_changed), self, G_CONNECT_SWAPPED);
  gtk_widget_add_css_class (GTK_WIDGET (self->headings), "column-titles");
  gtk_orientable_set_orientation (GTK_ORIENTABLE (self), GTK_ORIENTATION_VERTICAL);
  gtk_box_append (GTK_BOX (self), GTK_WIDGET (self->headings));
  gtk_box_append (GTK_BOX (self), self->scrolled);
}

static void
tint_lines (EmberSourceText *self, EmberTableModel *model, const GArray *lines)
{
  EmberSlice *slice = model->slice;
  guint64 max_weight = 1;

  for (guint i = 0; i < lines->len; i++)
    max_weight = MAX (max_weight, ember_source_get_line_weight (model, i));
  for (guint i = 0; i < lines->len; i++)
    {
      const EmberLine *line = &g_array_index (lines, EmberLine, i);
      const double heat = slice->other != nullptr
                              ? ember_cost_summary_get_heat (&line->costs, slice)
                              : sqrt (ember_compute_share (ember_source_get_line_weight (model, i), max_weight));
      const ScrollbarMark mark = { ember_symbols_get_frame (slice->symbols, line->frame)->line,
                                   slice->other != nullptr
                                       ? ember_make_rgba (ember_palette_get_heat_color (heat, ember_is_dark ()), 1)
                                       : ember_scale_alpha (ember_get_heat_color (), 0.25 + 0.75 * heat) };

      if (!isnan (heat))
        g_array_append_val (self->scrollbar_marks, mark);
      if (slice->other == nullptr && round (N_TINTS * heat) > 0)
        tag_line (self, self->tints[(guint) round (N_TINTS * heat) - 1], mark.line);
    }
}

void
ember_source_text_set (EmberSourceText *self, EmberSource *source, EmberTableModel *model, const GArray *lines)
{
  if (source != self->source)
    {
      g_clear_pointer (&self->source, ember_source_unref);
      gtk_text_buffer_set_text (self->buffer, source != nullptr ? source->text : "", -1);
      self->source = source != nullptr ? ember_source_ref (source) : nullptr;
      self->line = G_MAXUINT;
      if (self->highlight_idle == 0)
        self->highlight_idle = g_idle_add_full (G_PRIORITY_LOW, set_language, self, nullptr);
    }
  ember_cost_gutter_set_model (self->gutter, model, lines, self->headings);
  gtk_widget_set_visible (GTK_WIDGET (self->gutter), lines->len > 0);
  gtk_widget_set_visible (GTK_WIDGET (self->headings), lines->len > 0);
  for (guint i = 0; i < N_TINTS; i++)
    remove_tag (self, self->tints[i]);
  g_array_set_size (self->scrollbar_marks, 0);
  tint_lines (self, model, lines);
  gtk_widget_queue_draw (GTK_WIDGET (self));
}

void
ember_source_text_show_line (EmberSourceText *self, guint line)
{
  GtkTextIter iter;

  if (line == self->line)
    return;
  mark_current_line (self, line);
  gtk_text_buffer_get_iter_at_line (self->buffer, &iter, (int) MAX (line, 1) - 1);
  self->is_moving_cursor = true;
  gtk_text_buffer_place_cursor (self->buffer, &iter);
  self->is_moving_cursor = false;
  gtk_text_view_scroll_to_mark (self->view, gtk_text_buffer_get_insert (self->buffer), 0, true, 0, 0.5);
  if (self->scroll_idle == 0)
    self->scroll_idle = g_idle_add (scroll_to_cursor, self);
}

guint
ember_source_text_get_line (EmberSourceText *self)
{
  return self->line;
}

void
ember_source_text_start_search (EmberSourceText *self)
{
  if (self->find_bar == nullptr)
    gtk_box_prepend (GTK_BOX (self), GTK_WIDGET (self->find_bar = ember_find_bar_new (self->view)));
  ember_find_bar_open (self->find_bar);
}
