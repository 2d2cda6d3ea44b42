#include "app/cli/terminal.h"

#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

static constexpr int COLUMN_GAP = 2;
static constexpr gsize MIN_TEXT_WIDTH = 16;

/* Without a terminal no text is truncated, and a cell that is wider than this does not widen its column. */
static constexpr gsize MAX_PADDED_WIDTH = 100;

typedef struct
{
  const char *title;
  bool is_right_aligned;
  gsize width; /* 0 while all its cells are empty */
} Column;

struct EmberTextTable
{
  GArray *columns;
  GPtrArray *cells;
  GStringChunk *text;
  gsize terminal_width; /* 0 if standard output is not a terminal */
};

static gsize
measure_character (const char *p)
{
  const gunichar character = g_utf8_get_char (p);

  if (character < 0x80)
    return 1;
  if (g_unichar_iszerowidth (character))
    return 0;
  return g_unichar_iswide (character) ? 2 : 1;
}

static gsize
measure_text (const char *text)
{
  gsize width = 0;

  for (; *text != '\0'; text = g_utf8_next_char (text))
    width += measure_character (text);
  return width;
}

EmberTextTable *
ember_text_table_new (void)
{
  EmberTextTable *self = g_new (EmberTextTable, 1);
  struct winsize size;

  *self =
      (EmberTextTable){ g_array_new (false, false, sizeof (Column)), g_ptr_array_new (), g_string_chunk_new (1 << 14),
                        ioctl (STDOUT_FILENO, TIOCGWINSZ, &size) == 0 ? size.ws_col : 0 };
  return self;
}

void
ember_text_table_free (EmberTextTable *self)
{
  g_array_unref (self->columns);
  g_ptr_array_unref (self->cells);
  g_string_chunk_free (self->text);
  g_free (self);
}

void
ember_text_table_add_column (EmberTextTable *self, const char *title, bool is_right_aligned)
{
  g_array_append_vals (self->columns, &(Column){ title, is_right_aligned, 0 }, 1);
}

void
ember_text_table_add_cell (EmberTextTable *self, const char *text)
{
  Column *column = &g_array_index (self->columns, Column, self->cells->len % self->columns->len);
  char *stored = g_strdelimit (g_string_chunk_insert (self->text, text != nullptr ? text : ""), "\t", ' ');
  gsize width = measure_text (stored);

  if (self->terminal_width == 0 && width > MAX_PADDED_WIDTH)
    width = 1;
  if (*stored != '\0')
    column->width = MAX (column->width, MAX (width, measure_text (column->title)));
  g_ptr_array_add (self->cells, stored);
}

/* Narrows the widest text column until the rows fit in `terminal_width`. */
static void
fit_columns (Column *columns, guint n_columns, gsize terminal_width)
{
  while (terminal_width > 0)
    {
      Column *widest = nullptr;
      gsize total = 0;

      for (Column *column = columns; column < columns + n_columns; column++)
        {
          total += column->width > 0 ? column->width + COLUMN_GAP : 0;
          if (!column->is_right_aligned && column->width > MIN_TEXT_WIDTH &&
              (widest == nullptr || column->width > widest->width))
            widest = column;
        }
      if (widest == nullptr || total <= terminal_width + COLUMN_GAP)
        return;
      widest->width = MIN (widest->width - 1, terminal_width);
    }
}

static void
append_cell (const EmberTextTable *self, GString *line, const Column *column, const char *text)
{
  gsize width = measure_text (text);

  if (width > column->width && self->terminal_width == 0)
    g_string_append_printf (line, "%s%*s", text, COLUMN_GAP, "");
  else if (width > column->width)
    {
      const char *end = text;

      for (width = 1; width + measure_character (end) <= column->width; end = g_utf8_next_char (end))
        width += measure_character (end);
      g_string_append_printf (line, "%.*s…%*s", (int) (end - text), text, (int) (column->width - width + COLUMN_GAP),
                              "");
    }
  else if (column->is_right_aligned)
    g_string_append_printf (line, "%*s%s%*s", (int) (column->width - width), "", text, COLUMN_GAP, "");
  else
    g_string_append_printf (line, "%s%*s", text, (int) (column->width - width + COLUMN_GAP), "");
}

static void
print_line (GString *line, bool is_bold)
{
  if (*g_strchomp (line->str) != '\0')
    printf (is_bold ? "\033[1m%s\033[0m\n" : "%s\n", line->str);
  g_string_truncate (line, 0);
}

void
ember_text_table_print (const EmberTextTable *self)
{
  const guint n_columns = self->columns->len;
  Column *columns = &g_array_index (self->columns, Column, 0);
  g_autoptr (GString) line = g_string_new (nullptr);

  fit_columns (columns, n_columns, self->terminal_width);
  for (guint i = 0; i < n_columns; i++)
    if (columns[i].width > 0)
      append_cell (self, line, &columns[i], columns[i].title);
  print_line (line, isatty (STDOUT_FILENO) && g_getenv ("NO_COLOR") == nullptr);
  for (guint cell = 0; cell < self->cells->len; print_line (line, false))
    for (guint i = 0; i < n_columns; i++, cell++)
      if (columns[i].width > 0)
        append_cell (self, line, &columns[i], g_ptr_array_index (self->cells, cell));
}
