#include "importers/formats/perf/frame.h"

#include "importers/common/names/java.h"
#include "importers/common/names/native.h"
#include "importers/common/names/v8.h"
#include "model/store/stacks.h"

/* Some versions of perf print offsets that are really addresses. */
static constexpr guint64 MAX_OFFSET = 64 * 1024 * 1024;
static constexpr guint64 MIN_KERNEL_ADDRESS = 0xffff800000000000;

static bool
strip_offset (EmberStr *text, guint64 *offset)
{
  const char *plus = ember_str_find_last (*text, '+');

  if (plus == nullptr)
    return false;
  EmberStr digits = ember_str_slice_from (*text, plus);
  if (!ember_str_strip_prefix (&digits, "+0x") || !ember_str_to_hex (digits, offset))
    return false;
  *text = ember_str_slice_before (*text, plus);
  return true;
}

static bool
is_path_bracket (EmberStr text, const char *bracket)
{
  return bracket > text.data && ember_is_blank (bracket[-1]) && bracket + 1 < ember_str_get_end (text) &&
         (bracket[1] == '/' || bracket[1] == '[');
}

static const char *
find_last_path (EmberStr text)
{
  const char *bracket = ember_str_find_last (text, '(');

  while (bracket != nullptr && !is_path_bracket (text, bracket))
    bracket = ember_str_find_last (ember_str_slice_before (text, bracket), '(');
  return bracket;
}

/* Returns the opening bracket of the DSO, or nullptr. Symbols and paths can contain brackets, so they are matched from
 * the right. If a path has an unbalanced one, the last `(/` or `([` is used. */
static const char *
find_dso (EmberStr text, bool has_dso_column)
{
  gsize depth = 0;

  for (const char *p = ember_str_get_end (text) - 1; p > text.data; p--)
    {
      depth += *p == ')';
      if (*p != '(' || --depth > 0)
        continue;
      if (is_path_bracket (text, p) || (ember_is_blank (p[-1]) && find_last_path (text) == nullptr &&
                                        (has_dso_column || ember_str_is (ember_str_slice_from (text, p), "(inlined)"))))
        return p;
      break;
    }
  return find_last_path (text);
}

bool
ember_perf_parse_frame (EmberStr line, bool has_dso_column, EmberPerfFrame *frame)
{
  guint64 offset;

  *frame = (EmberPerfFrame){ .offset = EMBER_NO_OFFSET, .dso = EMBER_STR_NONE };
  if (!ember_str_to_hex (ember_str_take_word (&line), &frame->address))
    return false;

  /* Registers and branches may follow the DSO. */
  const char *bracket = ember_str_has_suffix (line, ")") ? find_dso (line, has_dso_column) : find_last_path (line);
  if (bracket != nullptr && !ember_str_has_suffix (line, ")"))
    {
      const char *closing = ember_str_find (ember_str_slice_from (line, bracket), ") ");

      if (closing != nullptr)
        line = ember_str_slice_before (line, closing + 1);
      else
        bracket = nullptr;
    }
  if (bracket != nullptr)
    {
      frame->dso = ember_str_from_range (bracket + 1, ember_str_get_end (line) - 1);
      frame->is_inlined = ember_str_is (frame->dso, "inlined");
      frame->has_dso = !frame->is_inlined;
      strip_offset (&frame->dso, &offset);
      if (frame->is_inlined || ember_str_is (frame->dso, "[unknown]"))
        frame->dso = EMBER_STR_NONE;
      line = ember_str_slice_before (line, bracket);
    }
  frame->symbol = ember_str_trim (line);
  if (strip_offset (&frame->symbol, &offset) && offset <= MAX_OFFSET)
    frame->offset = offset;
  return true;
}

bool
ember_perf_parse_location (EmberStr line, EmberPerfLocation *location)
{
  const char *colon, *discriminator;
  guint64 number;

  if (!ember_str_strip_prefix (&line, "  ") || line.length == 0 || ember_is_blank (line.data[0]))
    return false;
  *location = (EmberPerfLocation){ .file = EMBER_STR_NONE, .is_inlined = ember_str_strip_suffix (&line, " (inlined)") };
  discriminator = ember_str_find (line, " (discriminator");
  if (discriminator != nullptr)
    line = ember_str_slice_before (line, discriminator);

  /* Without line data, perf writes `dso[address]` or `symbol+offset`. */
  colon = ember_str_find_last (line, ':');
  if (colon == nullptr || !ember_str_to_number (ember_str_slice_from (line, colon + 1), &number) || number > G_MAXINT32)
    {
      const char *plus = ember_str_find_last (line, '+');

      return ember_str_has_suffix (line, "]") || ember_str_has_suffix (line, ":?") ||
             (plus != nullptr && ember_str_is_number (ember_str_slice_from (line, plus + 1)));
    }
  if (number > 0 && !ember_str_has_prefix (line, "??"))
    {
      location->file = ember_str_slice_before (line, colon);
      location->line = (guint32) number;
      while (ember_str_strip_prefix (&location->file, "./"))
        continue;
    }
  return true;
}

const char *
ember_perf_find_address (EmberStr text)
{
  guint64 address;

  ember_str_take_last_word (&text);
  for (EmberStr word; (word = ember_str_take_last_word (&text)).length > 0;)
    if (ember_str_get_end (word) - ember_str_get_end (ember_str_trim_end (text)) >= EMBER_PERF_ADDRESS_WIDTH &&
        ember_str_to_hex (word, &address))
      return word.data;
  return nullptr;
}

static bool
is_jit_module (EmberStr dso)
{
  const EmberStr name = ember_str_get_basename (dso);

  return (ember_str_has_prefix (name, "perf-") && ember_str_find (name, ".map") != nullptr) ||
         ember_str_has_prefix (name, "jitted-") || ember_str_has_prefix (dso, "[JIT");
}

/* For a symbol of a JIT map that is not a Java method. */
static EmberFrameKind
get_jit_kind (EmberStr symbol)
{
  EmberV8Symbol v8_symbol;

  if (ember_v8_parse_symbol (symbol, &v8_symbol))
    return v8_symbol.kind;
  if (ember_str_is (symbol, "Interpreter"))
    return EMBER_FRAME_KIND_INTERPRETED;
  if (ember_str_has_prefix (symbol, "StubRoutines") ||
      (ember_str_find_first (symbol, ':') == nullptr && ember_str_find_first (symbol, '(') == nullptr))
    return EMBER_FRAME_KIND_VM;
  return EMBER_FRAME_KIND_COMPILED;
}

/* Appends the methods of `outer->inner`, leaf first. Returns false, having added nothing, if `symbol` is not Java. */
static bool
add_java_frames (EmberSymbols *symbols, EmberStr symbol, EmberFrame leaf, bool is_likely_java, GArray *frames)
{
  const guint first = frames->len;

  while (symbol.length > 0)
    {
      const char *arrow = ember_str_find (symbol, "->");
      EmberFrame frame = arrow == nullptr ? leaf : (EmberFrame){ .offset = EMBER_NO_OFFSET };
      const EmberStr part = ember_str_slice_before (symbol, arrow != nullptr ? arrow : ember_str_get_end (symbol));

      frame.function = ember_java_add_symbol (symbols, part, is_likely_java);
      if (frame.function == EMBER_NONE && frames->len == first)
        return false;
      /* The agent truncates long symbols. */
      if (frame.function == EMBER_NONE)
        frame.function = ember_native_add_function (symbols, part, ember_str (EMBER_JIT_MODULE));
      frame.kind = frames->len > first ? EMBER_FRAME_KIND_INLINED : EMBER_FRAME_KIND_COMPILED;
      const EmberFrameId id = ember_symbols_add_frame (symbols, &frame);
      g_array_append_val (frames, id);
      symbol = ember_str_slice_from (symbol, arrow != nullptr ? arrow + 2 : ember_str_get_end (symbol));
    }
  if (frames->len > first)
    ember_frames_reverse (&g_array_index (frames, EmberFrameId, first), frames->len - first);
  return frames->len > first;
}

void
ember_perf_add_frames (EmberSymbols *symbols,
                       const EmberPerfFrame *line,
                       const EmberPerfLocation *location,
                       GArray *frames)
{
  const EmberStr module = ember_native_normalize_module (line->dso);
  const bool is_jit = is_jit_module (module);
  const bool is_unknown = line->symbol.length == 0 || ember_str_is (line->symbol, "[unknown]");
  /* A method can be compiled several times, so offsets into JIT code are not stored. */
  EmberFrame frame = { .line = location->line,
                       .file = ember_symbols_add_string (symbols, location->file),
                       .offset = EMBER_NO_OFFSET };

  if ((is_jit || (!line->has_dso && ember_str_find_first (line->symbol, '.') != nullptr) ||
       ember_str_find_first (line->symbol, ';') != nullptr) &&
      add_java_frames (symbols, line->symbol, frame, is_jit, frames))
    return;

  if (is_jit)
    {
      frame.function = ember_native_add_function (symbols, line->symbol, ember_str (EMBER_JIT_MODULE));
      frame.kind = get_jit_kind (line->symbol);
    }
  else
    {
      const bool is_kernel =
          module.length == 0 && line->address >= MIN_KERNEL_ADDRESS && line->address < G_MAXUINT64 - 4096;

      frame.function =
          ember_native_add_function (symbols, line->symbol, is_kernel ? ember_str (EMBER_KERNEL_MODULE) : module);
      if (is_kernel)
        frame.kind = EMBER_FRAME_KIND_KERNEL;
      else
        frame.kind = line->is_inlined ? EMBER_FRAME_KIND_INLINED : ember_native_get_kind (module);
      if (frame.kind != EMBER_FRAME_KIND_KERNEL && ember_str_has_prefix (module, "/") &&
          (is_unknown || line->offset != EMBER_NO_OFFSET))
        {
          frame.offset = is_unknown ? line->address : line->offset;
          frame.symbol_start = (guint32) (line->address - frame.offset);
          frame.level = line->level;
          frame.host = line->host;
          frame.is_return_address = true;
        }
    }
  if (is_unknown && frame.kind != EMBER_FRAME_KIND_KERNEL)
    frame.kind = EMBER_FRAME_KIND_OTHER;
  const EmberFrameId id = ember_symbols_add_frame (symbols, &frame);
  g_array_append_val (frames, id);
}
