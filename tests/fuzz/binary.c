/* An ELF file: its symbols, its machine code and its DWARF. The seeds have a function called "hot". */

#include "importers/symbolize/binary.h"
#include "importers/symbolize/module.h"
#include "model/providers/code-reader.h"
#include "tests/fuzz/fuzz.h"
#include "tests/support/memory-file.h"

static constexpr guint N_OFFSETS = 4;

int
LLVMFuzzerTestOneInput (const uint8_t *data, size_t size)
{
  g_auto (MemoryFile) elf = memory_file_new (data, size);
  const char *path = g_file_peek_path (elf.file);
  g_autoptr (EmberBinary) binary = ember_binary_open (path);
  const GPtrArray *matches =
      binary != nullptr ? ember_symbol_table_find_by_name (ember_binary_get_symbols (binary), "hot") : nullptr;
  g_autoptr (EmberSymbols) symbols = ember_symbols_new ();
  EmberFrame frame = { .kind = EMBER_FRAME_KIND_NATIVE };
  g_autoptr (GArray) instructions = nullptr;
  EmberModule *module;

  if (matches == nullptr)
    return 0;
  frame.function = ember_symbols_add_function (
      symbols, &(EmberFunctionSpec){ .name = ember_str ("hot"), .module_path = ember_str (path) });
  frame.symbol_start = (guint32) ((const EmberBinarySymbol *) g_ptr_array_index (matches, 0))->address;
  ember_symbols_add_frame (symbols, &frame);

  module = ember_module_new (symbols, nullptr, ember_symbols_get_function (symbols, frame.function)->module_path);
  instructions = ember_module_disassemble (module, frame.function, nullptr);
  for (guint i = 0; instructions != nullptr && i < instructions->len; i++)
    g_assert_true (g_utf8_validate (g_array_index (instructions, EmberInstruction, i).text, -1, nullptr));
  for (; frame.offset < N_OFFSETS; frame.offset++)
    {
      g_autoptr (GArray) frames = ember_module_expand_frame (module, ember_symbols_add_frame (symbols, &frame));

      if (frames != nullptr)
        ember_module_get_fingerprint (module, g_array_index (frames, EmberFrameId, 0));
      ember_module_get_address (module, ember_symbols_add_frame (symbols, &frame));
    }
  g_free (ember_module_explain (module, frame.function));
  ember_module_free (module);
  return 0;
}
