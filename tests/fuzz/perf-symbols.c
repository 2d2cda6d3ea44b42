/* The symbol files of a perf recording. The input is read as each of them: kallsyms, a perf map and a jitdump file. */

#include "importers/formats/perf/data/jit.h"
#include "importers/formats/perf/data/kallsyms.h"
#include "tests/fuzz/fuzz.h"
#include "tests/support/memory-file.h"

/* The seeds have code here. */
static constexpr guint64 ADDRESS = 0x18010;
static constexpr gint32 PID = 7;

static void
check_code (const EmberPerfRangeMap *map)
{
  const EmberPerfAddressRange *range = ember_perf_range_map_find (map, ADDRESS);

  if (range == nullptr)
    return;

  const EmberPerfJitCode *code = range->value;
  const EmberPerfJitLine *line = ember_perf_jit_code_find_line (code, ADDRESS + range->bias);

  g_assert_true (range->start <= ADDRESS && ADDRESS < range->end);
  g_assert_true (line == nullptr || g_utf8_validate (line->file, -1, nullptr));
  g_free (ember_str_dup (code->name));
}

int
LLVMFuzzerTestOneInput (const uint8_t *data, size_t size)
{
  g_auto (MemoryFile) file = memory_file_new (data, size);
  g_autoptr (EmberSymbols) symbols = ember_symbols_new ();
  g_autoptr (EmberPerfTasks) tasks = ember_perf_tasks_new (nullptr);
  EmberPerfKallsyms *kallsyms = ember_perf_kallsyms_new (g_memdup2 (data, size), size);
  const EmberPerfJitdumpSpec spec = { .path = g_file_peek_path (file.file), .pid = PID, .mapping_time = size % 2 };
  EmberPerfMap map = {};
  EmberArena arena = {};
  EmberStr module;

  if (kallsyms != nullptr)
    {
      g_free (ember_str_dup (ember_perf_kallsyms_find_name (kallsyms, ADDRESS, &module)));
      ember_perf_kallsyms_find_address (kallsyms, "_text");
      ember_perf_kallsyms_free (kallsyms);
    }

  ember_perf_map_read (&map, spec.path);
  check_code (&map.code);
  ember_perf_map_clear (&map);

  ember_perf_read_jitdump (&spec, tasks, symbols, &arena, nullptr);
  ember_perf_tasks_replay (tasks);
  check_code (&ember_perf_tasks_get_address_space (tasks, PID, G_MAXUINT64)->jit_code);
  ember_arena_clear (&arena);
  return 0;
}
