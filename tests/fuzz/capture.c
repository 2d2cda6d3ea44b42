/* Imports the input and runs every analysis. $EMBERLINE_FUZZ_FORMAT is a prefix of the ids of the formats to test. */

#include "importers/detect.h"
#include "importers/import.h"
#include "model/base/parallel.h"
#include "tests/fuzz/fuzz.h"
#include "tests/support/invariants.h"
#include "tests/support/memory-file.h"

static const char *format_prefix;

static bool
has_requested_format (GFile *file)
{
  g_autoptr (EmberInput) input = ember_input_open (file, nullptr, nullptr);
  const EmberFormat *format = input != nullptr ? ember_detect_format (input, nullptr, nullptr).format : nullptr;

  return format != nullptr && g_str_has_prefix (format->id, format_prefix);
}

int
LLVMFuzzerInitialize (int *argc, char ***argv)
{
  format_prefix = g_getenv ("EMBERLINE_FUZZ_FORMAT");
  ember_parallel_set_thread_limit (1);
  return 0;
}

int
LLVMFuzzerTestOneInput (const uint8_t *data, size_t size)
{
  g_auto (MemoryFile) capture = memory_file_new (data, size);
  g_autoptr (GError) error = nullptr;
  g_autoptr (EmberProfile) profile = nullptr;

  if (format_prefix != nullptr && !has_requested_format (capture.file))
    return 0;
  profile = ember_import (capture.file, nullptr, nullptr, &error);
  if (profile != nullptr)
    {
      assert_profile_invariants (profile);
      assert_event_invariants (profile);
      assert_comparison_invariants (profile);
    }
  else
    g_assert_true (g_utf8_validate (error->message, -1, nullptr));
  return 0;
}
