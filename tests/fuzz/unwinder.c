/* An ELF file whose last 64 words also serve as the registers and the stack of a sample. The file is mapped at address
 * 0. The sample is unwound for each machine, and its addresses are symbolized. */

#include "importers/symbolize/unwinder.h"
#include "tests/fuzz/fuzz.h"
#include "tests/support/memory-file.h"

static constexpr gsize N_WORDS = 64;
static constexpr guint MAX_FRAMES = 32;
/* perf's bits for the registers of AArch64, which include those of x86. */
static constexpr guint64 REGISTER_MASK = ((guint64) 1 << 33) - 1;

static EmberMappedFile *
find_mapping (guint64 address, guint64 *file_offset, gpointer file)
{
  *file_offset = address;
  return address <= G_MAXUINT16 ? file : nullptr;
}

int
LLVMFuzzerTestOneInput (const uint8_t *data, size_t size)
{
  guint64 words[N_WORDS];

  if (size < sizeof words)
    return 0;
  memcpy (words, data + size - sizeof words, sizeof words);

  g_auto (MemoryFile) elf = memory_file_new (data, size);
  g_autoptr (EmberBuilder) builder = ember_builder_new ();
  EmberImport import = { .file = elf.file, .builder = builder, .symbols = ember_builder_get_symbols (builder) };
  g_autoptr (EmberSymbolizer) symbolizer = ember_symbolizer_new (&import);
  g_autoptr (EmberUnwinder) unwinder = ember_unwinder_new ();
  g_autoptr (GArray) frame_ids = g_array_new (false, false, sizeof (EmberFrameId));
  EmberMappedFile *file =
      ember_symbolizer_add_file (symbolizer, &(EmberMappedFileSpec){ .path = ember_str (g_file_peek_path (elf.file)) });

  for (EmberMachine machine = EMBER_MACHINE_OTHER; machine <= EMBER_MACHINE_AARCH64; machine++)
    {
      const EmberUnwindInput input = { .machine = machine,
                                       .register_mask = REGISTER_MASK,
                                       .registers = words,
                                       .stack = { (const char *) words, sizeof words },
                                       .find_mapping = find_mapping,
                                       .user_data = file };
      EmberUnwoundFrame frames[MAX_FRAMES];
      bool is_truncated;
      const guint frame_count = ember_unwinder_unwind (unwinder, &input, frames, MAX_FRAMES, &is_truncated);

      g_assert_true (frame_count <= MAX_FRAMES && (frame_count == 0) == (machine == EMBER_MACHINE_OTHER));
      for (guint i = 0; i < frame_count; i++)
        {
          g_array_set_size (frame_ids, 0);
          ember_mapped_file_add_frames (file, frames[i].address, frames[i].is_return_address, frame_ids);

          const EmberFrameId host = g_array_index (frame_ids, EmberFrameId, frame_ids->len - 1);

          g_assert_true (ember_symbols_get_frame (import.symbols, host)->kind != EMBER_FRAME_KIND_INLINED);
        }
    }
  ember_symbolizer_finish (symbolizer);
  return 0;
}
