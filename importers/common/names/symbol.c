#include "importers/common/names/symbol.h"

#include "importers/common/names/java.h"
#include "importers/common/names/native.h"

EmberFrameId
ember_symbol_add_frame (EmberSymbols *symbols, EmberStr module, EmberStr symbol)
{
  const bool is_jit = ember_str_is (module, EMBER_JIT_MODULE);
  const EmberFunctionId method = is_jit ? ember_java_add_symbol (symbols, symbol, true) : EMBER_NONE;

  if (method != EMBER_NONE)
    return ember_symbols_add_function_frame (symbols, method, EMBER_FRAME_KIND_COMPILED);

  module = ember_native_normalize_module (module);
  return ember_symbols_add_function_frame (symbols, ember_native_add_function (symbols, symbol, module),
                                           is_jit ? EMBER_FRAME_KIND_VM : ember_native_get_kind (module));
}

guint64
ember_symbol_normalize_inspector (EmberStr *module, EmberStr *symbol)
{
  const char *underscore = ember_str_find_last (*symbol, '_');
  guint64 start;

  if (ember_str_is (*module, EMBER_JIT_MODULE "_64"))
    *module = ember_str (EMBER_JIT_MODULE);
  else if (ember_str_is (*module, "NoModule") || ember_str_is (*module, "NoModule_64"))
    *module = ember_str ("[unknown]");

  if (ember_str_is (*symbol, "NoSymbols") || ember_str_is (*symbol, "NoSymbol") ||
      ember_str_is (*symbol, "NoSymbolFound"))
    *symbol = EMBER_STR_NONE;

  /* Short sequences of hex digits are common in the names of native functions. */
  else if (underscore != nullptr && underscore > symbol->data &&
           ember_str_get_end (*symbol) - underscore > (ember_str_is (*module, EMBER_JIT_MODULE) ? 6 : 8) &&
           ember_str_to_hex (ember_str_slice_from (*symbol, underscore + 1), &start))
    {
      *symbol = ember_str_slice_before (*symbol, underscore);
      return start;
    }
  return 0;
}
