#include "importers/symbolize/shifted-symbols.h"

#include "importers/common/names/native.h"
#include "importers/symbolize/binary.h"
#include "importers/symbolize/debug-file.h"

typedef struct
{
  GElf_Phdr segment; /* of the code in the binary */
  guint64 shift;     /* its file offset minus that in the debug file */
} CodeLayout;

static bool
find_code_segment (Elf *elf, GElf_Phdr *segment)
{
  for (int i = 0; gelf_getphdr (elf, i, segment) != nullptr; i++)
    if (segment->p_type == PT_LOAD && (segment->p_flags & PF_X))
      return true;
  return false;
}

/* Returns a shift of 0 unless `path` is a static binary with a separate debug file. */
static CodeLayout
read_layout (const char *path)
{
  EmberElfFile binary = {}, debug_file = {};
  CodeLayout layout = {};
  GElf_Phdr debug_segment;
  GElf_Shdr header;

  if (ember_elf_file_open (&binary, path) && ember_elf_find_section (binary.elf, ".dynsym", &header) == nullptr &&
      find_code_segment (binary.elf, &layout.segment))
    g_free (ember_debug_file_open (&debug_file, &binary, nullptr, path));
  if (debug_file.elf != nullptr && find_code_segment (debug_file.elf, &debug_segment))
    layout.shift = layout.segment.p_offset - debug_segment.p_offset;
  ember_elf_file_clear (&debug_file);
  ember_elf_file_clear (&binary);
  return layout;
}

/* perf prints virtual addresses or, in call chains, file offsets. Returns what converts those of `frame` to virtual
 * addresses, or EMBER_NO_OFFSET if no symbol called `name` starts where the shift would put it. */
static guint64
find_address_bias (EmberBinary *binary, const CodeLayout *layout, const EmberFrame *frame, const char *name)
{
  const GPtrArray *same_name_symbols = ember_symbol_table_find_by_name (ember_binary_get_symbols (binary), name);

  for (guint i = 0; same_name_symbols != nullptr && i < same_name_symbols->len; i++)
    {
      const EmberBinarySymbol *symbol = g_ptr_array_index (same_name_symbols, i);
      const guint64 bias = symbol->address - layout->shift - frame->symbol_start;

      if (bias == 0 || bias == layout->segment.p_vaddr - layout->segment.p_offset)
        return bias;
    }
  return EMBER_NO_OFFSET;
}

static void
rename_frame (EmberSymbols *symbols, EmberBinary *binary, EmberFrameId id, guint64 bias)
{
  const EmberFrame *old = ember_symbols_get_frame (symbols, id);
  const EmberStr path = ember_str (ember_symbols_get_frame_function (symbols, id)->module_path);
  const guint64 address = old->symbol_start + old->offset;
  const EmberBinarySymbol *symbol =
      ember_symbol_table_find_enclosing (ember_binary_get_symbols (binary), address + bias - old->is_return_address);
  EmberFrame frame = { .file = ember_symbols_add_string (symbols, EMBER_STR_NONE),
                       .offset = address,
                       .kind = EMBER_FRAME_KIND_OTHER,
                       .is_return_address = old->is_return_address };

  frame.function = ember_native_add_function (symbols, ember_str (symbol != nullptr ? symbol->name : ""), path);
  if (symbol != nullptr)
    {
      frame.kind = EMBER_FRAME_KIND_NATIVE;
      frame.symbol_start = (guint32) (symbol->address - bias);
      frame.offset = address + bias - symbol->address;
    }
  ember_symbols_replace_frame (symbols, id, &frame);
}

void
ember_shifted_symbols_repair (EmberSymbols *symbols, const char *path, const GArray *frames)
{
  const CodeLayout layout = read_layout (path);
  g_autoptr (EmberBinary) binary = layout.shift != 0 ? ember_binary_open (path) : nullptr;

  if (binary == nullptr)
    return;
  ember_binary_open_debug_file (binary, nullptr, path);

  g_autofree guint64 *biases = g_new (guint64, frames->len);
  guint64 default_bias = EMBER_NO_OFFSET; /* for the frames without a function name */
  gint64 shifted_majority = 0;

  for (guint i = 0; i < frames->len; i++)
    {
      const EmberFrame *frame = ember_symbols_get_frame (symbols, g_array_index (frames, EmberFrameId, i));
      const EmberFunction *function = ember_symbols_get_function (symbols, ember_frame_get_host (frame));

      biases[i] = find_address_bias (binary, &layout, frame, function->name);
      if (biases[i] != EMBER_NO_OFFSET)
        {
          default_bias = biases[i];
          shifted_majority++;
        }
      /* The names of data symbols, which perf shifts into the code too, are no evidence. */
      else if (ember_symbol_table_find_by_name (ember_binary_get_symbols (binary), function->name) != nullptr)
        shifted_majority--;
    }
  for (guint i = 0; shifted_majority > 0 && i < frames->len; i++)
    rename_frame (symbols, binary, g_array_index (frames, EmberFrameId, i),
                  biases[i] != EMBER_NO_OFFSET ? biases[i] : default_bias);
}
