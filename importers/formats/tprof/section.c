#include "importers/formats/tprof/section.h"

#include "importers/common/names/symbol.h"
#include "importers/io/tokens.h"

EmberTprofSection *
ember_tprof_section_new (EmberFlatBuilder *flat_builder, EmberStr title)
{
  static const char *const level_names[] = { "Process", "Thread", "Module", "Symbol", "Offset" };
  g_autoptr (EmberTprofSection) self = g_new0 (EmberTprofSection, 1);

  self->flat_builder = flat_builder;
  self->samples = g_array_new (false, false, sizeof (EmberFlatSample));
  self->sample.thread = self->sample.frame = EMBER_NONE;
  for (guint level = 0; level < EMBER_TPROF_N_LEVELS; level++)
    {
      self->depths[level] = EMBER_TPROF_ABSENT;
      self->names[level] = g_string_new (nullptr);
    }

  do
    {
      const EmberStr word = ember_str_take_until (&title, '_');
      guint level = 0;

      while (level < EMBER_TPROF_N_LEVELS && !ember_str_is (word, level_names[level]))
        level++;
      if (level == EMBER_TPROF_N_LEVELS || ember_tprof_section_has_level (self, level))
        return nullptr;
      self->depths[level] = self->n_levels++;
    }
  while (title.length > 0);
  return g_steal_pointer (&self);
}

void
ember_tprof_section_free (EmberTprofSection *self)
{
  for (guint level = 0; level < EMBER_TPROF_N_LEVELS; level++)
    g_string_free (self->names[level], true);
  g_array_unref (self->samples);
  g_free (self);
}

static bool
is_level_open (const EmberTprofSection *self, EmberTprofLevel level)
{
  return self->depths[level] < self->n_open;
}

static EmberStr
get_name (const EmberTprofSection *self, EmberTprofLevel level)
{
  return is_level_open (self, level) ? ember_str_from_gstring (self->names[level]) : EMBER_STR_NONE;
}

/* Strips and returns the id of "name_05ec" or "05ec", which has at least 4 hex digits, or returns EMBER_NO_ID. */
static gint64
strip_id (EmberStr *name)
{
  const char *underscore = ember_str_find_last (*name, '_');
  const EmberStr digits = underscore != nullptr ? ember_str_slice_from (*name, underscore + 1) : *name;
  guint64 id;

  if (digits.length < 4 || !ember_str_to_hex (digits, &id) || id > G_MAXINT64)
    return EMBER_NO_ID;

  name->length = underscore != nullptr ? (gsize) (underscore - name->data) : 0;
  return (gint64) id;
}

/* An option appends the CPU to the process: "java_05ec_3". */
static EmberDetailId
strip_cpu (EmberSymbols *symbols, EmberStr *process)
{
  const char *underscore = ember_str_find_last (*process, '_');
  EmberStr without_cpu = underscore != nullptr ? ember_str_slice_before (*process, underscore) : EMBER_STR_NONE;
  guint64 cpu;

  if (underscore == nullptr || ember_str_get_end (*process) - underscore > 4 ||
      !ember_str_to_number (ember_str_slice_from (*process, underscore + 1), &cpu) ||
      strip_id (&without_cpu) == EMBER_NO_ID)
    return EMBER_NO_DETAIL;

  *process = ember_str_slice_before (*process, underscore);
  return ember_symbols_add_cpu (symbols, cpu);
}

static void
resolve_thread (EmberTprofSection *self)
{
  EmberThreadInfo thread_info = { .process = get_name (self, EMBER_TPROF_PROCESS),
                                  .thread = get_name (self, EMBER_TPROF_THREAD) };

  self->sample.detail = strip_cpu (self->flat_builder->import->symbols, &thread_info.process);
  thread_info.pid =
      ember_str_find_first (thread_info.process, '_') != nullptr ? strip_id (&thread_info.process) : EMBER_NO_ID;
  thread_info.idle = thread_info.pid == 0;
  if (ember_str_is (thread_info.process, "pid"))
    thread_info.process = EMBER_STR_NONE;

  ember_str_strip_prefix (&thread_info.thread, "tid_");
  thread_info.tid = strip_id (&thread_info.thread);
  self->sample.thread = ember_thread_table_add (self->flat_builder->thread_table, &thread_info);
}

static EmberFrameId
resolve_frame (EmberTprofSection *self)
{
  EmberStr module = get_name (self, EMBER_TPROF_MODULE), symbol = get_name (self, EMBER_TPROF_SYMBOL);
  const guint64 start = ember_symbol_normalize_inspector (&module, &symbol);

  if (self->n_open < self->n_levels && !is_level_open (self, EMBER_TPROF_SYMBOL))
    return ember_flat_builder_get_other_frame (self->flat_builder, module);

  if (self->start == 0)
    self->start = start;
  return ember_flat_builder_get_symbol_frame (self->flat_builder, module, symbol);
}

EmberFrameId
ember_tprof_section_get_symbol (EmberTprofSection *self)
{
  if (!is_level_open (self, EMBER_TPROF_SYMBOL))
    return EMBER_NONE;
  if (self->sample.frame == EMBER_NONE)
    self->sample.frame = resolve_frame (self);
  return self->sample.frame;
}

static void
add_sample (EmberTprofSection *self, guint64 ticks)
{
  if (self->sample.thread == EMBER_NONE)
    resolve_thread (self);

  EmberFlatSample sample = self->sample;
  sample.frame =
      is_level_open (self, EMBER_TPROF_SYMBOL) ? ember_tprof_section_get_symbol (self) : resolve_frame (self);
  sample.ticks = ticks;
  if (is_level_open (self, EMBER_TPROF_OFFSET))
    sample.frame = ember_flat_builder_get_address_frame (self->flat_builder, sample.frame, self->start, self->offset,
                                                         self->file, self->line);
  g_array_append_val (self->samples, sample);
}

/* Clears the cached thread or frame when the row at `depth` begins or ends. */
static void
invalidate_sample (EmberTprofSection *self, guint depth)
{
  if (depth == self->depths[EMBER_TPROF_PROCESS] || depth == self->depths[EMBER_TPROF_THREAD])
    self->sample.thread = EMBER_NONE;
  else if (depth != self->depths[EMBER_TPROF_OFFSET])
    {
      self->sample.frame = EMBER_NONE;
      self->start = 0;
      self->file = nullptr;
    }
}

static void
close_rows (EmberTprofSection *self, guint depth)
{
  while (self->n_open > depth)
    {
      if (self->remaining_ticks[self->n_open - 1] > 0)
        add_sample (self, self->remaining_ticks[self->n_open - 1]);
      invalidate_sample (self, --self->n_open);
    }
}

static bool
open_row (EmberTprofSection *self, EmberTprofLevel level, guint64 ticks)
{
  const guint depth = self->depths[level];

  if (depth > self->n_open)
    return false;

  close_rows (self, depth);
  invalidate_sample (self, depth);
  if (depth > 0 && ember_subtract_saturating (&self->remaining_ticks[depth - 1], ticks) < ticks)
    self->exceeds_parent = true;
  self->remaining_ticks[self->n_open++] = ticks;
  return true;
}

bool
ember_tprof_section_add_offset (EmberTprofSection *self, guint64 ticks, guint64 offset, guint32 line)
{
  if (!open_row (self, EMBER_TPROF_OFFSET, ticks))
    return false;

  self->offset = offset;
  self->line = line;
  return true;
}

bool
ember_tprof_section_add_row (EmberTprofSection *self, EmberTprofLevel level, guint64 ticks, EmberStr name)
{
  guint64 offset;

  if (level == EMBER_TPROF_OFFSET)
    return ember_str_strip_prefix (&name, "0x") && ember_str_to_hex (name, &offset) &&
           ember_tprof_section_add_offset (self, ticks, offset, 0);
  if (!open_row (self, level, ticks))
    return false;

  ember_str_assign (self->names[level], name);
  return true;
}

void
ember_tprof_section_close (EmberTprofSection *self)
{
  close_rows (self, 0);
}
