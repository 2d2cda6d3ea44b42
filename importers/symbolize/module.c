#include "importers/symbolize/module.h"

#include <glib/gi18n.h>
#include <unistd.h>

#include "importers/common/names/native.h"
#include "importers/symbolize/call-sites.h"
#include "importers/symbolize/frame-factory.h"
#include "model/source/system-code.h"

/* The bits of an address that do not depend on the load address. */
static constexpr guint64 PAGE_OFFSET_MASK = 0xfff;
/* The amount of code that is decoded to check that the samples are at instruction boundaries. */
static constexpr guint64 MAX_CHECKED_BYTES = 1024 * 1024;

struct EmberModule
{
  EmberSymbols *symbols;
  const EmberSearchPath *search_path;
  const char *path;
  char *build_id;    /* empty if none was recorded */
  char *binary_path; /* nullptr unless the frames were named from that file */

  EmberBinaryMatch match;
  bool is_known_to_lack_lines;
  EmberBinary *binary;
  EmberDebugLines *lines;
  GArray *frames;
  EmberFrameFactory factory;
};

EmberModule *
ember_module_new (EmberSymbols *symbols, const EmberSearchPath *search_path, const char *path)
{
  EmberModule *self = g_new (EmberModule, 1);

  *self = (EmberModule){ .symbols = symbols,
                         .search_path = search_path,
                         .path = path,
                         .build_id = g_strdup (""),
                         .factory = { .symbols = symbols, .module_path = path } };
  return self;
}

void
ember_module_set_binary (EmberModule *self, const char *build_id, const char *binary_path)
{
  g_return_if_fail (self->match == EMBER_BINARY_UNCHECKED && self->binary_path == nullptr);

  g_free (self->build_id);
  self->build_id = g_strdup (build_id);
  self->binary_path = g_strdup (binary_path);
}

/* Returns a new array of the possible paths of the binary. */
static GPtrArray *
list_candidates (const EmberModule *self)
{
  if (self->binary_path == nullptr)
    return ember_search_path_list_binaries (self->search_path, self->path, self->build_id);

  GPtrArray *paths = g_ptr_array_new ();

  g_ptr_array_add (paths, self->binary_path);
  return paths;
}

static EmberBinary *
open_candidate (const EmberModule *self, const char *path)
{
  EmberBinary *binary = ember_binary_open (path);

  if (binary != nullptr)
    ember_binary_open_debug_file (binary, self->search_path, self->path);
  return binary;
}

static void
close_binary (EmberModule *self)
{
  g_clear_pointer (&self->lines, ember_debug_lines_free);
  g_clear_pointer (&self->binary, ember_binary_free);
}

void
ember_module_free (EmberModule *self)
{
  close_binary (self);
  ember_frame_factory_clear (&self->factory);
  g_clear_pointer (&self->frames, g_array_unref);
  g_free (self->binary_path);
  g_free (self->build_id);
  g_free (self);
}

static const EmberFrame *
get_frame (const EmberModule *self, guint index)
{
  return ember_symbols_get_frame (self->symbols, g_array_index (self->frames, EmberFrameId, index));
}

/* Returns the symbol at the address that `frame` has if it is called `name`, or nullptr. This demangles one name, and a
 * look-up by name demangles all. */
static const EmberBinarySymbol *
find_symbol_by_address (const EmberModule *self, const EmberFrame *frame, const char *name)
{
  const EmberBinarySymbol *symbol =
      ember_symbol_table_find_at (ember_binary_get_symbols (self->binary), frame->symbol_start);

  if (symbol == nullptr || frame->offset >= symbol->size + frame->is_return_address)
    return nullptr;

  g_autofree char *symbol_name = ember_native_dup_name (ember_str (symbol->name));

  return g_str_equal (symbol_name, name) ? symbol : nullptr;
}

/* Returns the only symbol that can contain `frame`, or nullptr. Sets `is_mismatch` if the binary has symbols of that
 * name and none of them can. */
static const EmberBinarySymbol *
find_symbol (const EmberModule *self, const EmberFrame *frame, bool *is_mismatch)
{
  const EmberFunction *function = ember_symbols_get_function (self->symbols, ember_frame_get_host (frame));
  const EmberBinarySymbol *symbol_at_address = find_symbol_by_address (self, frame, function->name);

  if (symbol_at_address != nullptr || function->language == EMBER_LANGUAGE_NONE)
    return symbol_at_address;

  const GPtrArray *same_name_symbols =
      ember_symbol_table_find_by_name (ember_binary_get_symbols (self->binary), function->name);
  const EmberBinarySymbol *candidate = nullptr;
  bool is_ambiguous = false;

  for (guint i = 0; same_name_symbols != nullptr && i < same_name_symbols->len; i++)
    {
      const EmberBinarySymbol *symbol = g_ptr_array_index (same_name_symbols, i);

      if ((symbol->address ^ frame->symbol_start) & PAGE_OFFSET_MASK ||
          (symbol->has_exact_size && frame->offset >= symbol->size + frame->is_return_address))
        continue;
      if (frame->symbol_start == (guint32) symbol->address ||
          frame->symbol_start == (guint32) ember_binary_get_file_offset (self->binary, symbol->address))
        return symbol;
      is_ambiguous |= candidate != nullptr && candidate->address != symbol->address;
      candidate = symbol;
    }
  if (is_mismatch != nullptr)
    *is_mismatch = same_name_symbols != nullptr && candidate == nullptr;
  return is_ambiguous ? nullptr : candidate;
}

static guint64
get_address (const EmberBinarySymbol *symbol, const EmberFrame *frame)
{
  return symbol->address + frame->offset - (frame->is_return_address && frame->offset > 0);
}

static bool
contradicts_line (EmberModule *self, const EmberBinarySymbol *symbol, const EmberFrame *frame)
{
  if (self->lines == nullptr || frame->line == 0 || frame->level > 0 || frame->is_return_address)
    return false;

  const GArray *lines = ember_debug_lines_find (self->lines, get_address (symbol, frame));

  for (guint i = 0; i < lines->len; i++)
    if (g_array_index (lines, EmberDebugLine, i).line == frame->line)
      return false;
  return lines->len > 0 && g_array_index (lines, EmberDebugLine, 0).line > 0;
}

static EmberBinaryMatch
check_frames (EmberModule *self)
{
  g_autoptr (GArray) offsets = g_array_new (false, false, sizeof (guint64));
  guint64 checked_bytes = 0;
  guint resolved_count = 0;

  for (guint i = 0; i < self->frames->len; i++)
    {
      const EmberFrame *frame = get_frame (self, i);
      bool is_mismatch = false;
      const EmberBinarySymbol *symbol = find_symbol (self, frame, &is_mismatch);

      /* A faulty stack walk can give a return address in the padding after a function. */
      if ((is_mismatch && !frame->is_return_address) || (symbol != nullptr && contradicts_line (self, symbol, frame)))
        return EMBER_BINARY_OTHER_BUILD;
      resolved_count += symbol != nullptr;
      if (symbol != nullptr && !frame->is_return_address)
        g_array_append_val (offsets, frame->offset);
      if (i + 1 < self->frames->len && ember_frame_get_host (get_frame (self, i + 1)) == ember_frame_get_host (frame) &&
          get_frame (self, i + 1)->symbol_start == frame->symbol_start)
        continue;
      if (symbol != nullptr && offsets->len > 0 && checked_bytes < MAX_CHECKED_BYTES)
        {
          const EmberMachineCode code = ember_binary_read_code (self->binary, symbol);
          g_autoptr (GBytes) bytes = code.bytes;

          checked_bytes += frame->offset;
          if (ember_machine_code_splits_instruction (&code, offsets))
            return EMBER_BINARY_OTHER_BUILD;
        }
      g_array_set_size (offsets, 0);
    }
  return resolved_count > 0 ? EMBER_BINARY_MATCHED : EMBER_BINARY_NO_SYMBOLS;
}

/* Stack walks without frame pointers, and signals, give some impossible calls for the right binary too. */
static bool
contradicts_calls (const EmberModule *self, const GArray *calls)
{
  g_autoptr (EmberCallSites) call_sites = ember_call_sites_new (self->binary);
  guint64 checked_count = 0, impossible_count = 0;

  for (guint i = 0; i < calls->len; i++)
    {
      const EmberFrame *caller =
          ember_symbols_get_frame (self->symbols, g_array_index (calls, EmberRecordedCall, i).caller);
      const EmberFrame *callee =
          ember_symbols_get_frame (self->symbols, g_array_index (calls, EmberRecordedCall, i).callee);
      const EmberBinarySymbol *caller_symbol = find_symbol (self, caller, nullptr);
      const EmberBinarySymbol *callee_symbol = find_symbol (self, callee, nullptr);

      if (caller_symbol == nullptr || callee_symbol == nullptr || !caller->is_return_address || caller->offset == 0 ||
          callee->level > 1)
        continue;
      checked_count++;
      impossible_count += ember_call_sites_rule_out (call_sites, caller_symbol, caller->offset, callee_symbol);
    }
  return impossible_count * 4 > checked_count;
}

/* Leaves the binary open. */
static EmberBinaryMatch
check_candidate (EmberModule *self, const char *path, const GArray *calls)
{
  EmberBinaryMatch match;

  self->binary = open_candidate (self, path);
  if (self->binary == nullptr)
    return access (path, F_OK) == 0 ? EMBER_BINARY_UNREADABLE : EMBER_BINARY_MISSING;
  if (*self->build_id != '\0' && !ember_binary_has_build_id (self->binary, self->build_id))
    return EMBER_BINARY_OTHER_BUILD;
  self->lines = ember_debug_lines_new (self->binary);
  if (*self->build_id != '\0')
    return EMBER_BINARY_MATCHED;
  match = check_frames (self);
  if (match == EMBER_BINARY_MATCHED && calls != nullptr && contradicts_calls (self, calls))
    return EMBER_BINARY_OTHER_BUILD;
  return match;
}

static int
compare_frames (gconstpointer a, gconstpointer b, gpointer symbols)
{
  const EmberFrame *first = ember_symbols_get_frame (symbols, *(const EmberFrameId *) a);
  const EmberFrame *second = ember_symbols_get_frame (symbols, *(const EmberFrameId *) b);

  if (first->symbol_start != second->symbol_start)
    return EMBER_COMPARE (first->symbol_start, second->symbol_start);
  if (ember_frame_get_host (first) != ember_frame_get_host (second))
    return ember_symbols_compare_functions (symbols, ember_frame_get_host (first), ember_frame_get_host (second));
  return EMBER_COMPARE (first->offset, second->offset);
}

EmberBinaryMatch
ember_module_match_binary (EmberModule *self, const GArray *calls)
{
  /* If no candidate matches, the most specific failure is reported. */
  static constexpr guint8 failure_ranks[] = { [EMBER_BINARY_MISSING] = 0,           [EMBER_BINARY_UNREADABLE] = 1,
                                              [EMBER_BINARY_NO_SYMBOLS] = 2,        [EMBER_BINARY_OTHER_BUILD] = 3,
                                              [EMBER_BINARY_MATCHED_ELSEWHERE] = 0, [EMBER_BINARY_MATCHED] = 0 };

  if (self->match != EMBER_BINARY_UNCHECKED)
    return self->match;

  self->match = EMBER_BINARY_MISSING;
  self->frames = g_array_new (false, false, sizeof (EmberFrameId));
  for (EmberFrameId id = 0; id < ember_symbols_count_frames (self->symbols); id++)
    if (ember_symbols_get_frame (self->symbols, id)->offset != EMBER_NO_OFFSET &&
        ember_symbols_get_frame_function (self->symbols, id)->module_path == self->path)
      g_array_append_val (self->frames, id);
  g_array_sort_with_data (self->frames, compare_frames, self->symbols);

  g_autoptr (GPtrArray) paths = list_candidates (self);

  for (guint i = 0; i < paths->len; i++)
    {
      const char *path = g_ptr_array_index (paths, i);
      const EmberBinaryMatch match = check_candidate (self, path, calls);
      const bool is_expected_path = self->binary_path != nullptr || g_str_has_prefix (self->path, path);

      if (match == EMBER_BINARY_MATCHED)
        return self->match = is_expected_path ? match : EMBER_BINARY_MATCHED_ELSEWHERE;
      close_binary (self);
      if (failure_ranks[match] > failure_ranks[self->match] && (is_expected_path || match != EMBER_BINARY_UNREADABLE))
        self->match = match;
    }
  return self->match;
}

static bool
match_binary (EmberModule *self)
{
  const EmberBinaryMatch match = ember_module_match_binary (self, nullptr);

  return match == EMBER_BINARY_MATCHED || match == EMBER_BINARY_MATCHED_ELSEWHERE;
}

/* Returns a frame of the function of `frame` that has only the location of `line`. */
static EmberFrameId
add_location (EmberModule *self, const EmberFrame *frame, const EmberDebugLine *line)
{
  const EmberFrame line_frame = { .function = frame->function,
                                  .line = line->line,
                                  .file = ember_symbols_add_string (self->symbols, ember_str (line->file)),
                                  .offset = EMBER_NO_OFFSET,
                                  .kind = frame->kind,
                                  .host = frame->function,
                                  .level = line->inlined != nullptr ? 2 : 0 };

  return ember_symbols_add_frame (self->symbols, &line_frame);
}

guint64
ember_module_get_address (EmberModule *self, EmberFrameId id)
{
  const EmberFrame *frame = ember_symbols_get_frame (self->symbols, id);
  const EmberBinarySymbol *symbol =
      frame->offset != EMBER_NO_OFFSET && match_binary (self) ? find_symbol (self, frame, nullptr) : nullptr;

  return symbol != nullptr ? get_address (symbol, frame) : EMBER_NO_OFFSET;
}

/* Matching reads all symbols, so it is skipped for a module of which no candidate has lines. */
static bool
may_have_lines (EmberModule *self)
{
  if (self->is_known_to_lack_lines || self->match != EMBER_BINARY_UNCHECKED)
    return self->lines != nullptr;

  g_autoptr (GPtrArray) paths = list_candidates (self);

  for (guint i = 0; i < paths->len; i++)
    {
      g_autoptr (EmberBinary) binary = open_candidate (self, g_ptr_array_index (paths, i));

      if (binary != nullptr && ember_binary_get_debug_elf (binary) != nullptr)
        return true;
    }
  self->is_known_to_lack_lines = true;
  return false;
}

GArray *
ember_module_expand_frame (EmberModule *self, EmberFrameId id)
{
  EmberFrame frame = *ember_symbols_get_frame (self->symbols, id);
  const guint64 address = may_have_lines (self) ? ember_module_get_address (self, id) : EMBER_NO_OFFSET;

  if (self->lines == nullptr || address == EMBER_NO_OFFSET)
    return nullptr;

  const GArray *lines = ember_debug_lines_find (self->lines, address);

  if (lines->len < MAX (frame.level, 1))
    return nullptr;

  GArray *frames = g_array_new (false, false, sizeof (EmberFrameId));

  /* The capture has the inlined functions at this address, so each needs only its line. */
  if (frame.level > 0)
    {
      const EmberDebugLine *line = &g_array_index (lines, EmberDebugLine, lines->len - frame.level);

      frame.file = ember_symbols_add_string (self->symbols, ember_str (line->file));
      frame.line = line->line;
      lines = nullptr;
    }
  ember_frame_factory_add_frames (&self->factory, &frame, lines, frames);
  return frames;
}

const EmberSourceFingerprint *
ember_module_get_fingerprint (EmberModule *self, EmberFrameId frame)
{
  const guint64 address = may_have_lines (self) ? ember_module_get_address (self, frame) : EMBER_NO_OFFSET;

  if (self->lines == nullptr || address == EMBER_NO_OFFSET)
    return nullptr;
  return ember_debug_lines_get_fingerprint (self->lines, address, ember_symbols_get_frame (self->symbols, frame)->file);
}

static char *
describe_match_failure (const EmberModule *self)
{
  if (self->match == EMBER_BINARY_MISSING)
    return g_strdup_printf (_ ("%s is not on this machine."), self->path);
  if (self->match == EMBER_BINARY_UNREADABLE)
    return g_strdup_printf (_ ("%s is not a readable ELF file that fits in memory."), self->path);
  if (self->match == EMBER_BINARY_NO_SYMBOLS)
    return g_strdup_printf (_ ("%s has none of the sampled symbols, so it is stripped or another build."), self->path);
  return g_strdup_printf (_ ("%s is another build than the one that was recorded."), self->path);
}

static bool
has_symbol (const EmberModule *self, EmberFunctionId function)
{
  for (guint i = 0; i < self->frames->len; i++)
    if (get_frame (self, i)->function == function && find_symbol (self, get_frame (self, i), nullptr) != nullptr)
      return true;
  return false;
}

char *
ember_module_explain (EmberModule *self, EmberFunctionId function)
{
  g_autofree char *failure = match_binary (self) ? nullptr : describe_match_failure (self);

  if (failure != nullptr)
    return g_strdup_printf (
        _ ("%s Put that build beside the capture, or print the lines where it ran: perf script -F +pid,+srcline"),
        failure);
  if (ember_binary_get_debug_error (self->binary) != nullptr)
    return ember_str_to_text (ember_str (ember_binary_get_debug_error (self->binary)));
  if (ember_binary_get_debug_elf (self->binary) == nullptr)
    return g_strdup_printf (_ ("%s has no debug data. Build it with -g, or install its debug package."), self->path);
  if (self->lines == nullptr)
    return g_strdup_printf (_ ("The debug data of %s is corrupt or unsupported, and was not read."), self->path);
  if (!has_symbol (self, function))
    return g_strdup_printf (_ ("No symbol of %s identifies this code, so its lines were not looked up."), self->path);
  return g_strdup_printf (_ ("The debug data of %s has no lines for this code."), self->path);
}

static void
clear_part (gpointer part)
{
  g_bytes_unref (((EmberMachineCode *) part)->bytes);
  g_array_unref (((EmberMachineCode *) part)->sampled_offsets);
}

/* Overloads, clones and cold parts share a name, so a function can have several symbols. */
static GArray *
read_parts (EmberModule *self, EmberFunctionId function, const EmberFrame **example_frame)
{
  GArray *parts = g_array_new (false, false, sizeof (EmberMachineCode));
  g_auto (EmberMap) part_indices = {};

  g_array_set_clear_func (parts, clear_part);
  for (guint i = 0; i < self->frames->len; i++)
    {
      const EmberFrame *frame = get_frame (self, i);
      const EmberBinarySymbol *symbol =
          frame->function == function && frame->level <= 1 ? find_symbol (self, frame, nullptr) : nullptr;

      if (symbol == nullptr)
        continue;

      const guint32 part_index = ember_map_add (&part_indices, symbol->address, parts->len);

      if (part_index == parts->len)
        {
          EmberMachineCode code = ember_binary_read_code (self->binary, symbol);

          code.sampled_offsets = g_array_new (false, false, sizeof (guint64));
          g_array_append_val (parts, code);
          *example_frame = frame;
        }
      if (!frame->is_return_address)
        g_array_append_val (g_array_index (parts, EmberMachineCode, part_index).sampled_offsets, frame->offset);
    }
  return parts;
}

GArray *
ember_module_disassemble (EmberModule *self, EmberFunctionId function, GError **error)
{
  g_autofree char *failure = match_binary (self) ? nullptr : describe_match_failure (self);

  if (failure != nullptr)
    {
      g_set_error_literal (error, EMBER_ERROR, EMBER_ERROR_NOT_FOUND, failure);
      return nullptr;
    }

  const EmberFrame *example_frame = nullptr;
  g_autoptr (GArray) parts = read_parts (self, function, &example_frame);

  if (example_frame == nullptr)
    {
      g_set_error_literal (error, EMBER_ERROR, EMBER_ERROR_NOT_FOUND, _ ("The binary has no symbol for this code."));
      return nullptr;
    }

  GArray *instructions = ember_disassemble (parts, self->symbols, ember_binary_dup_name_at, self->binary, error);

  for (guint i = 0; instructions != nullptr && self->lines != nullptr && i < instructions->len; i++)
    {
      EmberInstruction *instruction = &g_array_index (instructions, EmberInstruction, i);
      const GArray *lines = ember_debug_lines_find (self->lines, instruction->address);
      guint level = 0;

      while (level + 1 < lines->len && ember_is_system_file (g_array_index (lines, EmberDebugLine, level).file))
        level++;
      if (lines->len > 0 && g_array_index (lines, EmberDebugLine, level).line > 0)
        instruction->location = add_location (self, example_frame, &g_array_index (lines, EmberDebugLine, level));
    }
  return instructions;
}
