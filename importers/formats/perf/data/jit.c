#include "importers/formats/perf/data/jit.h"

#include <stdio.h>

#include "importers/formats/perf/bytes.h"
#include "importers/formats/perf/data/side-files.h"
#include "importers/io/regular-file.h"
#include "model/base/limits.h"

static constexpr guint32 JITDUMP_MAGIC = 0x4a695444;
static constexpr gsize JITDUMP_HEADER_SIZE = 40;
static constexpr gsize RECORD_HEADER_SIZE = 16;
static constexpr guint64 FLAG_CPU_TIMESTAMPS = 1;
/* V8 pads its header with this value, and adds to each line's address the size of the ELF header that `perf inject`
 * puts before the code. */
static constexpr guint32 V8_PADDING = 0xdeadbeef;
static constexpr guint64 V8_LINE_BIAS = 0x40;

enum
{
  RECORD_LOAD,
  RECORD_MOVE,
  RECORD_LINES,
};

typedef struct
{
  const EmberPerfJitdumpSpec *spec;
  EmberPerfTasks *tasks;
  EmberSymbols *symbols;
  EmberArena *arena;
  FILE *file;
  GByteArray *buffer;
  bool is_swapped;
  bool has_times;
  guint64 line_bias;
  guint64 first_time;

  GArray *lines; /* EmberPerfJitLine for the next load at `lines_address` */
  guint64 lines_address;
  GHashTable *code_of_index;
} JitdumpReader;

static bool
take_hex (EmberStr *line, guint64 *number)
{
  EmberStr word = ember_str_take_word (line);

  ember_str_strip_prefix (&word, "0x");
  return ember_str_to_hex (word, number);
}

void
ember_perf_map_read (EmberPerfMap *self, const char *path)
{
  EmberStr text = {};

  text.data = self->text = ember_perf_read_side_file (path, &text.length);
  /* A last line without a line end is still being written. */
  while (text.length > 0 && ember_str_find_first (text, '\n') != nullptr)
    {
      EmberStr line = ember_str_take_until (&text, '\n');
      guint64 start, size;

      if (!take_hex (&line, &start) || !take_hex (&line, &size))
        continue;

      EmberPerfJitCode *code = ember_arena_new (&self->pool.nodes, EmberPerfJitCode, 1);

      *code = (EmberPerfJitCode){ .name = ember_str_trim (line) };
      ember_perf_range_map_insert (&self->code, &self->pool,
                                   (EmberPerfAddressRange){ start, ember_add_saturating (start, size), -start, code });
    }
}

void
ember_perf_map_clear (EmberPerfMap *self)
{
  ember_arena_clear (&self->pool.nodes);
  g_clear_pointer (&self->text, g_free);
}

const EmberPerfJitLine *
ember_perf_jit_code_find_line (const EmberPerfJitCode *self, guint64 offset)
{
  const EmberPerfJitLine *line = self->lines;

  for (guint32 count = self->n_lines; count > 1; count -= count / 2)
    if (line[count / 2].offset <= offset)
      line += count / 2;
  return line;
}

/* The result is valid until the next call. It has `is_overrun` set after a short read. */
static EmberPerfBytes
read_bytes (JitdumpReader *self, gsize length)
{
  g_byte_array_set_size (self->buffer, (guint) MAX (length, 1));

  const gsize bytes_read = fread (self->buffer->data, 1, length, self->file);

  return (EmberPerfBytes){ { (const char *) self->buffer->data, bytes_read }, self->is_swapped, bytes_read < length };
}

/* Returns `time` on the recording's clock. The default clock of perf has another origin than the file's, so the first
 * record is taken to be as old as the mapping. */
static guint64
convert_time (const JitdumpReader *self, guint64 time)
{
  if (!self->has_times)
    return self->spec->mapping_time;
  if (self->spec->has_clock_id || self->spec->mapping_time == 0)
    return time;
  return self->spec->mapping_time + MAX (time, self->first_time) - self->first_time;
}

static void
add_code (JitdumpReader *self, guint64 time, guint64 start, guint64 size, EmberPerfJitCode *code)
{
  const EmberPerfChange change = { .kind = EMBER_PERF_CHANGE_JIT_CODE,
                                   .pid = self->spec->pid,
                                   .time = convert_time (self, time),
                                   .range = { start, ember_add_saturating (start, size), -start, code } };

  ember_perf_tasks_add_change (self->tasks, &change);
}

static int
compare_lines (gconstpointer a, gconstpointer b)
{
  return EMBER_COMPARE (((const EmberPerfJitLine *) a)->offset, ((const EmberPerfJitLine *) b)->offset);
}

static void
read_lines (JitdumpReader *self, EmberPerfBytes body)
{
  const char *file = "";

  self->lines_address = ember_perf_take_u64 (&body);
  g_array_set_size (self->lines, 0);
  for (guint64 count = ember_perf_take_u64 (&body); count > 0 && body.rest.length > 0; count--)
    {
      const guint64 offset = ember_perf_take_u64 (&body) - self->lines_address;
      const guint32 line = ember_perf_take_u32 (&body);

      ember_perf_take_u32 (&body);

      const EmberStr name = ember_perf_take_c_string (&body);

      /* The byte 0xff stands for the previous name. */
      if (!ember_str_is (name, "\xff") && !ember_str_is (name, file))
        file = ember_symbols_add_string (self->symbols, name);
      if (offset <= G_MAXUINT32 && line <= G_MAXINT32)
        g_array_append_vals (self->lines,
                             &(EmberPerfJitLine){ (guint32) (offset - MIN (offset, self->line_bias)), line, file }, 1);
    }
  g_array_sort (self->lines, compare_lines);
}

static gpointer
copy_to_arena (EmberArena *arena, gconstpointer data, gsize size)
{
  return size > 0 ? memcpy (ember_arena_alloc (arena, size, alignof (guint64)), data, size) : nullptr;
}

static void
read_load (JitdumpReader *self, guint64 time, EmberPerfBytes body)
{
  ember_perf_take_bytes (&body, 2 * sizeof (guint32) + sizeof (guint64));

  const guint64 start = ember_perf_take_u64 (&body);
  const guint64 size = ember_perf_take_u64 (&body);
  const guint64 index = ember_perf_take_u64 (&body);
  const EmberStr name = ember_perf_take_c_string (&body);

  if (name.length == 0)
    return;

  EmberPerfJitCode *code = ember_arena_new (self->arena, EmberPerfJitCode, 1);

  code->name = (EmberStr){ copy_to_arena (self->arena, name.data, name.length), name.length };
  code->n_lines = self->lines_address == start ? self->lines->len : 0;
  code->lines = copy_to_arena (self->arena, self->lines->data, code->n_lines * sizeof (EmberPerfJitLine));
  g_array_set_size (self->lines, 0);
  g_hash_table_insert (self->code_of_index, GSIZE_TO_POINTER (index), code);
  add_code (self, time, start, size, code);
}

static void
read_move (JitdumpReader *self, guint64 time, EmberPerfBytes body)
{
  ember_perf_take_bytes (&body, 2 * sizeof (guint32) + 2 * sizeof (guint64));

  const guint64 start = ember_perf_take_u64 (&body);
  const guint64 size = ember_perf_take_u64 (&body);
  EmberPerfJitCode *code = g_hash_table_lookup (self->code_of_index, GSIZE_TO_POINTER (ember_perf_take_u64 (&body)));

  if (code != nullptr && !body.is_overrun)
    add_code (self, time, start, size, code);
}

static bool
read_record (JitdumpReader *self)
{
  EmberPerfBytes header = read_bytes (self, RECORD_HEADER_SIZE);
  const guint32 type = ember_perf_take_u32 (&header);
  const gsize size = ember_perf_take_u32 (&header);
  const guint64 time = ember_perf_take_u64 (&header);

  if (header.is_overrun || size < RECORD_HEADER_SIZE)
    return false;

  /* The machine code after the name is not read. */
  const gsize body_size = size - RECORD_HEADER_SIZE;
  const EmberPerfBytes body =
      read_bytes (self, MIN (body_size, type == RECORD_LINES ? EMBER_MAX_RECORD_SIZE : EMBER_MAX_NAME_LENGTH));

  if (body.is_overrun)
    return false;
  if (self->first_time == 0)
    self->first_time = time;
  if (type == RECORD_LOAD)
    read_load (self, time, body);
  else if (type == RECORD_MOVE)
    read_move (self, time, body);
  else if (type == RECORD_LINES)
    read_lines (self, body);
  return body.rest.length == body_size || fseeko (self->file, (off_t) (body_size - body.rest.length), SEEK_CUR) == 0;
}

static bool
read_header (JitdumpReader *self)
{
  EmberPerfBytes header = read_bytes (self, JITDUMP_HEADER_SIZE);
  const guint32 magic = ember_perf_take_u32 (&header);

  header.is_swapped = self->is_swapped = magic == __builtin_bswap32 (JITDUMP_MAGIC);
  ember_perf_take_u32 (&header);

  const guint32 size = ember_perf_take_u32 (&header);

  ember_perf_take_u32 (&header);
  self->line_bias = ember_perf_take_u32 (&header) == V8_PADDING ? V8_LINE_BIAS : 0;
  ember_perf_take_bytes (&header, sizeof (guint32) + sizeof (guint64));
  self->has_times = !(ember_perf_take_u64 (&header) & FLAG_CPU_TIMESTAMPS);
  return (magic == JITDUMP_MAGIC || self->is_swapped) && !header.is_overrun && fseeko (self->file, size, SEEK_SET) == 0;
}

void
ember_perf_read_jitdump (const EmberPerfJitdumpSpec *spec,
                         EmberPerfTasks *tasks,
                         EmberSymbols *symbols,
                         EmberArena *arena,
                         GCancellable *cancellable)
{
  const int fd = ember_open_regular_file (spec->path, nullptr);
  g_autoptr (GByteArray) buffer = g_byte_array_new ();
  g_autoptr (GArray) lines = g_array_new (false, false, sizeof (EmberPerfJitLine));
  g_autoptr (GHashTable) code_of_index = g_hash_table_new (nullptr, nullptr);
  JitdumpReader self = { .spec = spec,
                         .tasks = tasks,
                         .symbols = symbols,
                         .arena = arena,
                         .file = fd >= 0 ? fdopen (fd, "r") : nullptr,
                         .buffer = buffer,
                         .lines = lines,
                         .code_of_index = code_of_index };

  if (self.file == nullptr)
    return;
  for (bool has_more = read_header (&self); has_more && !g_cancellable_is_cancelled (cancellable);)
    has_more = read_record (&self);
  fclose (self.file);
}
