/* A source jar: its central directory and the entries that it lists. */

#include "importers/sources/root.h"
#include "tests/fuzz/fuzz.h"
#include "tests/support/memory-file.h"

static void
read_first_file (EmberSourceRoot *root, GPtrArray *paths)
{
  const EmberSource *source = paths->len > 0 ? ember_source_root_read (root, g_ptr_array_index (paths, 0)) : nullptr;

  g_assert_true (source == nullptr || g_utf8_validate (source->text, -1, nullptr));
  g_ptr_array_unref (paths);
}

int
LLVMFuzzerTestOneInput (const uint8_t *data, size_t size)
{
  g_auto (MemoryFile) jar = memory_file_new (data, size);
  EmberSourceRoot *root = ember_source_root_new (jar.file, EMBER_SCAN_LIMIT_USER, nullptr);

  read_first_file (root, ember_source_root_list (root, "shop/Shop.java", 1));
  read_first_file (root, ember_source_root_list_directories (root, ""));
  ember_source_root_free (root);
  return 0;
}
