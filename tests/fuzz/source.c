/* The first line names a function, and the rest is the source file that is searched for it. */

#include "importers/common/names/java.h"
#include "importers/common/names/native.h"
#include "model/analysis/mismatch.h"
#include "model/source/declarations.h"
#include "tests/fuzz/fuzz.h"

static void
check_declaration (const EmberSource *source, EmberSymbols *symbols, EmberFunctionId id)
{
  const EmberFunction *function = ember_symbols_get_function (symbols, id);
  const guint line = ember_source_find_declaration (source, function);

  if (ember_function_get_script (function, nullptr).length == 0)
    g_assert_cmpuint (line, <=, ember_source_count_lines (source));
  ember_source_declares_class (source, function);
  g_free (ember_source_check_frame (source, &(EmberProfile){ .format = "pprof", .symbols = symbols },
                                    ember_symbols_add_frame (symbols, &(EmberFrame){ .function = id, .line = line })));
}

int
LLVMFuzzerTestOneInput (const uint8_t *data, size_t size)
{
  static const char *const file_names[] = { "a.c", "a.go", "a.js", "a.py" };
  EmberStr text = { (const char *) data, size };
  const EmberStr name = ember_str_take_until (&text, '\n');
  g_autoptr (EmberSymbols) symbols = ember_symbols_new ();
  const EmberFunctionId method = ember_java_add_symbol (symbols, name, true);
  g_autoptr (EmberSource) source =
      ember_source_new (method != EMBER_NONE ? "A.java" : file_names[size % G_N_ELEMENTS (file_names)], text);

  g_assert_true (g_utf8_validate (source->text, -1, nullptr));
  g_free (ember_source_dup_package (source));
  check_declaration (source, symbols,
                     method != EMBER_NONE ? method
                                          : ember_native_add_function (symbols, name, ember_str (EMBER_JIT_MODULE)));
  return 0;
}
