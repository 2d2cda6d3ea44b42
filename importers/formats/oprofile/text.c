/* The text reports of opreport: the summary, the symbol list (-l), details (-d) and the call graph (-c).
 *
 *     Counted CPU_CLK_UNHALTED events (Clock cycles) with a unit mask of 0x00 (No unit mask) count 90000
 *     vma      samples  %        linenr info   image name   symbol name
 *     00401000 30       60.0000  demo.c:10     demo         work
 *       0040101c 30     100.000  demo.c:12
 *
 * The heading lists the columns. Long values overflow their column, so rows are split into words. A report has no
 * times, and its call graph has only pairs of caller and callee, not stacks. */
#include <glib/gi18n.h>

#include "importers/formats/format.h"
#include "importers/formats/oprofile/report.h"
#include "importers/io/line-reader.h"

typedef struct
{
  guint n_groups; /* of columns, one for each class */
  guint n_shares; /* the columns of a group that follow its samples */
  bool has_address, has_location, has_image, has_application;
  bool is_summary;
} Heading;

typedef struct
{
  EmberOprofileClass column;
  gint64 pid, tid;
  EmberThreadId thread;    /* of the last unindented row */
  guint64 count;           /* in the row just read */
  guint64 remaining_count; /* of the last unindented row, minus its indented rows */
} ColumnGroup;

typedef struct
{
  EmberFlatBuilder flat_builder;
  GArray *events; /* EmberOprofileClass */
  GArray *splits; /* Group: the CPUs or tasks that the preamble lists */
  GArray *groups;
  Heading heading;
  bool has_call_graph;

  /* The last unindented row. */
  EmberFrameId frame;
  EmberStr file;
  guint64 start;
} Reader;

static bool
strip_column (EmberStr *line, const char *name)
{
  *line = ember_str_trim_start (*line);
  return ember_str_strip_prefix (line, name);
}

static bool
parse_heading (EmberStr line, Heading *heading)
{
  Heading parsed_heading = { .has_address = strip_column (&line, "vma") };

  for (; parsed_heading.n_groups < EMBER_OPROFILE_MAX_CLASSES && strip_column (&line, "samples");
       parsed_heading.n_groups++)
    {
      parsed_heading.is_summary = strip_column (&line, "|");
      for (parsed_heading.n_shares = 0; strip_column (&line, "cum. samples") || strip_column (&line, "%") ||
                                        strip_column (&line, "cum. %") || strip_column (&line, "diff %");
           parsed_heading.n_shares++)
        strip_column (&line, "|");
    }

  parsed_heading.has_location = strip_column (&line, "linenr info");
  parsed_heading.has_image = strip_column (&line, "image name");
  parsed_heading.has_application = strip_column (&line, "app name");
  if (parsed_heading.n_shares == 0 || !(parsed_heading.is_summary || strip_column (&line, "symbol name")) ||
      line.length > 0)
    return false;

  *heading = parsed_heading;
  return true;
}

static bool
probe_format (EmberStr head)
{
  EmberStr line;
  Heading heading;

  while (ember_text_take_line (&head, &line))
    if (parse_heading (line, &heading))
      return true;
  return false;
}

static void
add_event (Reader *self, EmberStr name, guint64 period)
{
  if (self->events->len < EMBER_OPROFILE_MAX_CLASSES)
    ember_oprofile_add_event (&self->flat_builder, self->events, name, period);
}

static void
parse_preamble (Reader *self, EmberStr line)
{
  EmberStr remaining_text = line;
  const EmberStr last_word = ember_str_take_last_word (&remaining_text);
  ColumnGroup split = { .pid = EMBER_NO_ID, .tid = EMBER_NO_ID };
  guint64 number = 0;
  const bool has_number = ember_str_to_number (last_word, &number) && number <= G_MAXINT64;

  if (ember_str_strip_prefix (&line, "Counted "))
    add_event (self, ember_str_take_word (&line), number);
  else if (ember_str_has_prefix (line, "Profiling through timer"))
    add_event (self, EMBER_STR_NONE, 1);
  else if (self->events->len == 0 && ember_str_strip_prefix (&line, "CPU: ") &&
           *ember_profile_get_metadata (ember_builder_get_profile (self->flat_builder.import->builder), "processor") ==
               '\0')
    ember_builder_add_metadata (self->flat_builder.import->builder, "processor", _ ("Processor"), line);
  else if (has_number && ember_str_has_prefix (line, "Samples on CPU "))
    split.column.detail = ember_oprofile_add_cpu (&self->flat_builder, last_word);
  else if (has_number && ember_str_has_prefix (line, "Processes with a thread ") &&
           ember_str_find (line, "group") != nullptr)
    split.pid = (gint64) number;
  else if (has_number && ember_str_has_prefix (line, "Processes with a thread "))
    split.tid = (gint64) number;

  if (split.column.detail != EMBER_NO_DETAIL || split.pid != EMBER_NO_ID || split.tid != EMBER_NO_ID)
    g_array_append_val (self->splits, split);
}

/* The groups are the events, or else the CPUs or tasks of the only event. */
static void
start_table (Reader *self)
{
  const bool is_by_event = self->events->len != 1 && self->splits->len != self->heading.n_groups;

  while (self->events->len < (is_by_event ? self->heading.n_groups : 1))
    add_event (self, ember_str ("samples"), 0);

  for (guint i = 0; i < self->heading.n_groups; i++)
    {
      const EmberOprofileClass *event = &g_array_index (self->events, EmberOprofileClass, is_by_event ? i : 0);
      ColumnGroup group = { .pid = EMBER_NO_ID, .tid = EMBER_NO_ID };

      if (self->splits->len == self->heading.n_groups)
        group = g_array_index (self->splits, ColumnGroup, i);
      group.column.metric = event->metric;
      group.column.period = event->period;
      g_array_append_val (self->groups, group);
    }
}

static void
close_row (Reader *self)
{
  for (guint i = 0; self->frame != EMBER_NONE && i < self->groups->len; i++)
    {
      const ColumnGroup *group = &g_array_index (self->groups, ColumnGroup, i);

      ember_oprofile_add_sample (&self->flat_builder, &group->column, self->frame, group->thread,
                                 group->remaining_count);
    }
  self->frame = EMBER_NONE;
}

static bool
take_counts (Reader *self, EmberStr *row, guint64 *address)
{
  /* Addresses are padded to 16 digits. Skipping 8 leading zeros is faster than parsing them. */
  *row = ember_str_trim_start (*row);
  if (self->heading.has_address && row->length > 8 && ember_is_digit (row->data[8]))
    ember_str_strip_prefix (row, "00000000");
  if (self->heading.has_address && !ember_str_to_hex (ember_str_take_word (row), address))
    return false;

  for (guint i = 0; i < self->groups->len; i++)
    {
      if (!ember_str_to_number (ember_str_take_word (row), &g_array_index (self->groups, ColumnGroup, i).count))
        return false;
      for (guint j = 0; j < self->heading.n_shares; j++)
        {
          const EmberStr share = ember_str_take_word (row);

          if (share.length == 0 || !(ember_is_digit (share.data[0]) || share.data[0] == '+' || share.data[0] == '-'))
            return false;
        }
    }
  *row = ember_str_trim_start (*row);
  return true;
}

/* Takes `file:line` or "(no location information)". */
static const char *
take_location (Reader *self, EmberStr *row, guint32 *line)
{
  EmberStr location;

  if (!self->heading.has_location || strip_column (row, "(no location information)"))
    return nullptr;

  location = ember_str_take_word (row);
  const char *colon = ember_str_find_last (location, ':');
  if (colon == nullptr)
    return nullptr;

  *line = ember_str_to_line (ember_str_slice_from (location, colon + 1));
  location = ember_str_slice_before (location, colon);
  if (self->file.data != nullptr && ember_str_equal (location, self->file))
    return self->file.data;
  return ember_symbols_add_string (self->flat_builder.import->symbols, location);
}

/* Anonymous memory has blanks in its name: "anon (tgid:7 range:0x1000-0x2000)". */
static EmberStr
take_image (EmberStr *row)
{
  const EmberStr word = ember_str_take_word (row);

  if (!ember_str_has_prefix (*row, " (tgid:"))
    return word;

  ember_str_take_until (row, ')');
  return ember_str_from_range (word.data, row->data);
}

static bool
open_row (Reader *self, EmberStr row, guint64 address)
{
  EmberStr image, application = EMBER_STR_NONE;
  guint32 declaration_line;

  close_row (self);
  self->start = address;
  self->file = ember_str (take_location (self, &row, &declaration_line));
  image = self->heading.has_image ? take_image (&row) : EMBER_STR_NONE;
  if (self->heading.is_summary)
    application = row;
  else if (self->heading.has_application)
    application = ember_str_take_word (&row);
  row = ember_str_trim_start (row);
  if (row.length == 0)
    return false;

  if (self->heading.is_summary)
    self->frame = ember_oprofile_get_symbol_frame (&self->flat_builder, row, EMBER_STR_NONE);
  else
    self->frame =
        ember_oprofile_get_symbol_frame (&self->flat_builder, self->heading.has_image ? image : application, row);

  /* The line is that of the declaration, not of the samples, so only the file is used. */
  if (self->file.data != nullptr)
    self->frame =
        ember_flat_builder_get_address_frame (&self->flat_builder, self->frame, 0, EMBER_NO_OFFSET, self->file.data, 0);
  application = ember_str_get_basename (application);
  for (guint i = 0; i < self->groups->len; i++)
    {
      ColumnGroup *group = &g_array_index (self->groups, ColumnGroup, i);

      group->remaining_count = group->count;
      group->thread =
          ember_thread_table_add (self->flat_builder.thread_table,
                                  &(EmberThreadInfo){ group->pid, group->tid, application, application, false });
    }
  return true;
}

/* Adds an indented row: an image of an application, or an address of a symbol. */
static bool
add_child_row (Reader *self, EmberStr row, guint64 address)
{
  guint32 line = 0;
  const char *file = take_location (self, &row, &line);
  EmberFrameId frame;

  if (self->frame == EMBER_NONE || address < self->start || (self->heading.is_summary && row.length == 0))
    return false;

  if (self->heading.is_summary)
    frame = ember_oprofile_get_symbol_frame (&self->flat_builder, row, EMBER_STR_NONE);
  else
    frame = ember_flat_builder_get_address_frame (&self->flat_builder, self->frame, self->start, address - self->start,
                                                  file != nullptr ? file : self->file.data, line);
  for (guint i = 0; i < self->groups->len; i++)
    {
      ColumnGroup *group = &g_array_index (self->groups, ColumnGroup, i);

      ember_subtract_saturating (&group->remaining_count, group->count);
      ember_oprofile_add_sample (&self->flat_builder, &group->column, frame, group->thread, group->count);
    }
  return true;
}

static bool
parse_line (EmberStr line, EmberTextBlock *block, gpointer user_data)
{
  Reader *self = user_data;
  /* The summary aligns its counts to the right, so there a few leading blanks are not an indent. */
  const bool is_indented =
      line.length > 0 && (line.data[0] == '\t' || (line.data[0] == ' ' && (!self->heading.is_summary ||
                                                                           ember_str_has_prefix (line, "         "))));
  guint64 address = 0;

  if (self->groups->len == 0)
    {
      if (parse_heading (line, &self->heading))
        start_table (self);
      else
        parse_preamble (self, line);
      return true;
    }

  if (line.length == 0 || (self->heading.is_summary && ember_str_has_suffix (line, "|")))
    return true;
  if (ember_str_has_prefix (ember_str_trim_start (line), "-----"))
    {
      self->has_call_graph = !self->heading.is_summary;
      return true;
    }
  if (is_indented && self->has_call_graph)
    return true;
  if (!take_counts (self, &line, &address))
    return false;
  if (is_indented && (self->heading.is_summary || self->heading.has_address))
    return add_child_row (self, line, address);
  return open_row (self, line, address);
}

static bool
import_text (EmberImport *import, GError **error)
{
  g_autoptr (GArray) events = g_array_new (false, false, sizeof (EmberOprofileClass));
  g_autoptr (GArray) splits = g_array_new (false, false, sizeof (ColumnGroup));
  g_autoptr (GArray) groups = g_array_new (false, false, sizeof (ColumnGroup));
  Reader self = { .events = events, .splits = splits, .groups = groups, .frame = EMBER_NONE };

  ember_flat_builder_init (&self.flat_builder, import);
  const bool success = ember_text_read_lines (import, parse_line, &self, nullptr, error);
  close_row (&self);
  if (self.has_call_graph)
    ember_oprofile_add_call_graph_notice (&self.flat_builder);
  if (self.heading.is_summary)
    ember_builder_add_notice (import->builder, "unknown-symbols", nullptr, _ ("No symbols"), "%s",
                              _ ("This summary lists images only. For functions, print the report with opreport -l."));
  ember_flat_builder_clear (&self.flat_builder);
  return success;
}

const EmberFormat ember_format_oprofile_text = {
  .id = "oprofile", .name = N_ ("OProfile text report"), .probe = probe_format, .import = import_text
};
