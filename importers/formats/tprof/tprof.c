/* Performance Inspector's tprof.out and tprof.micro, alone or merged into tprof_e.out. This follows the source of
 * their writer, `post` 7.7.3, and the report in its manual; no real file could be found.
 *
 *      )) Process_Module_Symbol              ### MOD 30 60.00 /bin/demo
 *     LAB  TKS   %%%   NAMES                 ### SYM 30 60.00 work 401000 40
 *     PID   30 60.00   demo_05ec             F: demo.c
 *      MOD  30 60.00    /bin/demo            T: 1c 12 30                   offset, line and ticks
 *       SYM 30 60.00     work                C: 0 554889e5
 *
 * Every section repeats the same ticks, and none has stacks or times. How tprof_e.out joins its parts is not known,
 * so each is found by its first line, and the text between them is skipped. */
#include <glib/gi18n.h>

#include "importers/formats/format.h"
#include "importers/formats/tprof/metrics.h"
#include "importers/io/line-reader.h"
#include "importers/symbolize/embedded-code-reader.h"

#define MICRO_PREFIX "Legend for tprof.micro"

typedef struct
{
  EmberFlatBuilder flat_builder;
  EmberEmbeddedCodeReader *code_reader;
  EmberTprofSections sections;
  EmberTprofSection *section; /* nullptr in a section that is not needed */
  GString *title;
  bool in_micro;
  bool in_pre;
  guint64 total_ticks;
  EmberMachine machine;
  bool has_platform;
  bool has_odd_offset; /* of the supported platforms, only x86 has instructions at odd addresses */
  /* The first line after a row that is not a row. It is malformed if more rows follow; otherwise it begins another part
   * of the file. */
  guint64 unparsed_block;
  guint32 unparsed_line;
} Reader;

static bool
is_heading (EmberStr line)
{
  return ember_str_has_words (line, "LAB TKS %%% NAMES");
}

static bool
probe_format (EmberStr head)
{
  EmberStr line;

  while (ember_text_take_line (&head, &line))
    {
      line = ember_str_trim_start (line);
      if (ember_str_is (line, "Tprof Reports") || ember_str_is (line, "TPROF Report Summary") ||
          ember_str_has_prefix (line, MICRO_PREFIX) || is_heading (line))
        return true;
    }
  return false;
}

static guint
rank_section (const EmberTprofSection *section)
{
  static const guint level_weights[EMBER_TPROF_N_LEVELS] = {
    [EMBER_TPROF_THREAD] = 1, [EMBER_TPROF_PROCESS] = 2, [EMBER_TPROF_MODULE] = 4, [EMBER_TPROF_SYMBOL] = 8
  };
  guint rank = 0;

  for (guint level = 0; section != nullptr && level < EMBER_TPROF_N_LEVELS; level++)
    rank += ember_tprof_section_has_level (section, level) ? level_weights[level] : 0;
  return rank;
}

static void
end_section (Reader *self)
{
  if (self->section != nullptr)
    ember_tprof_section_close (self->section);
  self->section = nullptr;
  self->in_micro = false;
  self->unparsed_line = 0;
}

static bool
start_section (Reader *self)
{
  g_autoptr (EmberTprofSection) section =
      ember_tprof_section_new (&self->flat_builder, ember_str_from_gstring (self->title));

  end_section (self);
  g_string_truncate (self->title, 0);
  if (section == nullptr)
    return false;

  EmberTprofSection **best_section = &self->sections.by_thread;
  if (ember_tprof_section_has_level (section, EMBER_TPROF_OFFSET))
    best_section = &self->sections.by_offset;
  if (rank_section (section) > rank_section (*best_section))
    {
      g_clear_pointer (best_section, ember_tprof_section_free);
      self->section = *best_section = g_steal_pointer (&section);
    }
  return true;
}

static void
start_micro (Reader *self)
{
  end_section (self);
  if (self->sections.micro == nullptr)
    self->section = self->sections.micro =
        ember_tprof_section_new (&self->flat_builder, ember_str ("Module_Symbol_Offset"));
  self->in_micro = self->section != nullptr;
}

static EmberTprofLevel
take_label (EmberStr *line)
{
  static const char labels[][4] = { "PID", "TID", "MOD", "SYM", "OFF" };

  for (guint level = 0; line->length > 3 && ember_is_blank (line->data[3]) && level < EMBER_TPROF_N_LEVELS; level++)
    if (memcmp (line->data, labels[level], 3) == 0)
      {
        *line = ember_str_slice_from (*line, line->data + 3);
        return level;
      }
  return EMBER_TPROF_N_LEVELS;
}

static bool
take_ticks (EmberStr *row, guint64 *ticks)
{
  guint64 percent;
  const bool is_valid = ember_str_to_number (ember_str_take_word (row), ticks) &&
                        ember_str_to_hundredths (ember_str_take_word (row), &percent);

  *row = ember_str_trim_start (*row);
  return is_valid;
}

static bool
parse_row (Reader *self, EmberTprofLevel level, EmberStr row, EmberTextBlock *block)
{
  guint64 ticks;

  if (self->unparsed_line > 0)
    ember_text_block_reject_line (block, self->unparsed_block == block->index ? self->unparsed_line : 0);
  self->unparsed_line = 0;
  return take_ticks (&row, &ticks) && ember_tprof_section_add_row (self->section, level, ticks, row);
}

/* The legend looks like records, but has words where they have numbers. */
static bool
parse_micro_heading (Reader *self, EmberStr row)
{
  const EmberTprofLevel level = take_label (&row);
  guint64 ticks, start = 0;

  if (!take_ticks (&row, &ticks))
    return self->section->n_open == 0;
  if (row.length == 0)
    return false;
  if (level == EMBER_TPROF_SYMBOL)
    {
      ember_str_take_last_word (&row);
      if (!ember_str_to_hex (ember_str_take_last_word (&row), &start))
        return false;
    }
  if ((level != EMBER_TPROF_SYMBOL && level != EMBER_TPROF_MODULE) ||
      !ember_tprof_section_add_row (self->section, level, ticks, ember_str_trim (row)))
    return false;

  self->section->start = start;
  return true;
}

static bool
parse_micro_record (Reader *self, EmberFrameId symbol, EmberStr line)
{
  EmberTprofSection *section = self->section;
  const EmberStr tag = ember_str_take_word (&line);
  guint64 offset, ticks;

  if (ember_str_is (tag, "F:"))
    {
      line = ember_str_trim (line);
      section->file = nullptr;
      if (!ember_str_is (line, "-") && !ember_str_is (line, "(null)"))
        section->file = ember_symbols_add_string (self->flat_builder.import->symbols, line);
    }
  else if (ember_str_is (tag, "T:"))
    {
      const EmberStr offset_text = ember_str_take_word (&line);
      const guint32 line_number = ember_str_to_line (ember_str_take_word (&line));

      if (!ember_str_to_hex (offset_text, &offset) || !ember_str_to_number (ember_str_take_word (&line), &ticks))
        return false;
      self->has_odd_offset |= offset % 2 == 1;
      return ember_tprof_section_add_offset (section, ticks, offset, line_number);
    }
  else if (ember_str_is (tag, "C:"))
    return ember_str_to_hex (ember_str_take_word (&line), &offset) &&
           ember_embedded_code_reader_append (self->code_reader, symbol, section->start, offset, line);
  else if ((ember_str_is (tag, "-") || ember_str_is_number (tag)) &&
           ember_str_to_hex (ember_str_take_word (&line), &offset))
    /* A line of `post -disasm`, whose ticks repeat those above. Lines of other parts can look the same. */
    ember_embedded_code_reader_append (self->code_reader, symbol, section->start, offset, ember_str_take_word (&line));
  return true;
}

static void
parse_platform (Reader *self, EmberStr platform)
{
  g_autofree char *name = g_ascii_strdown (platform.data, (gssize) platform.length);

  ember_builder_add_metadata (self->flat_builder.import->builder, "platform", _ ("Platform"), platform);
  self->has_platform = true;
  if (strstr (name, "x86_64") != nullptr || strstr (name, "amd64") != nullptr)
    self->machine = EMBER_MACHINE_X86_64;
  else if (strstr (name, "86") != nullptr)
    self->machine = EMBER_MACHINE_X86;
  else if (strstr (name, "aarch64") != nullptr)
    self->machine = EMBER_MACHINE_AARCH64;
}

static void
parse_header (Reader *self, EmberStr line)
{
  EmberBuilder *builder = self->flat_builder.import->builder;
  const EmberProfile *profile = ember_builder_get_profile (builder);

  if (ember_str_strip_prefix (&line, "TOTAL TICKS"))
    ember_str_to_number (ember_str_trim (line), &self->total_ticks);
  else if (ember_str_strip_prefix (&line, "Platform :") && !self->has_platform)
    parse_platform (self, ember_str_trim (line));
  else if (self->total_ticks > 0)
    return;
  else if (ember_str_strip_prefix (&line, "Processors ") && *ember_profile_get_metadata (profile, "cpu-count") == '\0')
    ember_builder_add_metadata (builder, "cpu-count", _ ("CPUs"), ember_str_trim (line));
  else if (ember_str_strip_prefix (&line, "Event-based mode, ticks every ") &&
           *ember_profile_get_metadata (profile, "tick-length") == '\0')
    ember_builder_add_metadata (builder, "tick-length", _ ("One tick"), line);
}

static bool
parse_line (EmberStr line, EmberTextBlock *block, gpointer user_data)
{
  Reader *self = user_data;

  line = ember_str_trim_start (line);
  if (line.length == 0)
    return true;
  const EmberTprofLevel level = self->in_micro ? EMBER_TPROF_N_LEVELS : take_label (&line);
  if (level != EMBER_TPROF_N_LEVELS)
    return self->section == nullptr || parse_row (self, level, line, block);
  if (self->in_micro && ember_str_strip_prefix (&line, "### "))
    return parse_micro_heading (self, ember_str_trim_start (line));

  if (self->in_micro && ember_str_has_only_bytes (line, "#") && ember_text_block_is_at_open_end (block))
    return false;
  if (ember_str_strip_prefix (&line, "))"))
    {
      end_section (self);
      ember_str_assign (self->title, ember_str_trim (line));
    }
  else if (line.data[0] == 'L' && is_heading (line))
    return start_section (self);
  else if (ember_str_has_prefix (line, MICRO_PREFIX))
    start_micro (self);
  else if (ember_str_is (line, "<pre>") || ember_str_is (line, "</pre>") || ember_str_is (line, "Tprof Reports"))
    {
      if (line.data[0] == '<')
        self->in_pre = line.data[1] != '/';
      end_section (self);
    }
  else if (self->in_micro)
    return ember_tprof_section_get_symbol (self->section) == EMBER_NONE ||
           parse_micro_record (self, ember_tprof_section_get_symbol (self->section), line);
  else if (self->section == nullptr)
    parse_header (self, line);
  else if (self->unparsed_line == 0)
    {
      self->unparsed_block = block->index;
      self->unparsed_line = block->line;
    }
  return true;
}

static bool
import_tprof (EmberImport *import, GError **error)
{
  g_autoptr (EmberEmbeddedCodeReader) code_reader = ember_embedded_code_reader_new (import->symbols);
  g_autoptr (GString) title = g_string_new (nullptr);
  Reader self = { .code_reader = code_reader, .title = title, .machine = EMBER_MACHINE_OTHER };
  EmberTprofSection **sections[] = { &self.sections.by_thread, &self.sections.by_offset, &self.sections.micro };
  bool success, exceeds_parent = false;
  guint64 n_lines;

  ember_flat_builder_init (&self.flat_builder, import);
  success = ember_text_read_lines (import, parse_line, &self, &n_lines, error);
  end_section (&self);
  ember_tprof_add_metrics (&self.flat_builder, &self.sections, self.total_ticks);
  if (!self.has_platform && self.has_odd_offset)
    self.machine = EMBER_MACHINE_X86;
  ember_embedded_code_reader_install (code_reader, import, self.machine);

  if (self.in_pre ||
      (self.sections.by_thread == nullptr && self.sections.by_offset == nullptr && self.sections.micro == nullptr))
    ember_text_add_early_end_notice (import, n_lines);
  if (!self.has_platform && ember_builder_get_profile (import->builder)->code != nullptr)
    ember_builder_add_metadata (import->builder, "platform", _ ("Platform"),
                                ember_str (self.has_odd_offset ? _ ("x86, inferred from the instruction offsets")
                                                               : _ ("Not stated; open tprof_e.out for disassembly")));

  for (gsize i = 0; i < G_N_ELEMENTS (sections); i++)
    {
      exceeds_parent |= *sections[i] != nullptr && (*sections[i])->exceeds_parent;
      g_clear_pointer (sections[i], ember_tprof_section_free);
    }
  if (exceeds_parent)
    ember_builder_add_notice (import->builder, "inconsistent-totals", nullptr, _ ("Totals disagree"), "%s",
                              _ ("Some rows have more ticks than the row that they belong to, so the report must be "
                                 "damaged or edited. The innermost rows are shown."));

  ember_flat_builder_clear (&self.flat_builder);
  return success;
}

const EmberFormat ember_format_tprof = {
  .id = "tprof", .name = N_ ("Performance Inspector TPROF report"), .probe = probe_format, .import = import_tprof
};
