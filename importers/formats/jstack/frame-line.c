#include "importers/formats/jstack/frame-line.h"

#include "importers/common/names/java-trace.h"
#include "importers/common/names/java.h"
#include "importers/common/names/native.h"
#include "importers/io/tokens.h"
#include "model/base/hash.h"

static bool
has_bytecode_index (EmberStr text)
{
  return ember_str_find (text, ") @bci=") != nullptr || ember_str_find (text, ") bci:") != nullptr;
}

/* Matches `pkg.Class.method(…)` without the `at`. */
static bool
is_bare_java_frame (EmberStr text)
{
  const EmberStr name = ember_str_take_until (&text, '(');

  return ember_str_has_suffix (text, ")") && ember_str_find_first (name, '.') != nullptr &&
         ember_str_find_first (name, ' ') == nullptr;
}

EmberFrameLine
ember_frame_line_classify (EmberStr line)
{
  EmberStr text = line;
  EmberStr word = ember_str_take_word (&text);
  guint64 address;

  text = ember_str_trim_start (text);
  if (ember_str_is (word, "at") ||
      ((ember_str_is (word, "-") || ember_str_is (word, "*")) && has_bytecode_index (text)))
    return (EmberFrameLine){ EMBER_FRAME_SYNTAX_JAVA, text };

  /* `kernel: (couldn't read …)` and `native: (backtrace::Unwind failed …)` are not frames. */
  if (ember_str_is (word, "kernel:") && !ember_str_has_prefix (text, "("))
    return (EmberFrameLine){ EMBER_FRAME_SYNTAX_ANDROID_KERNEL, text };
  if (ember_str_is (word, "native:"))
    word = ember_str_take_word (&text);
  if (ember_str_strip_prefix (&word, "#") && ember_str_is_number (word) &&
      ember_str_is (ember_str_take_word (&text), "pc"))
    return (EmberFrameLine){ EMBER_FRAME_SYNTAX_ANDROID_NATIVE, text };

  if (ember_str_strip_prefix (&word, "0x") && word.length >= 8 && ember_str_to_hex (word, &address))
    {
      if (ember_str_strip_prefix (&text, "* ") && has_bytecode_index (text))
        return (EmberFrameLine){ EMBER_FRAME_SYNTAX_JAVA, text };
      return (EmberFrameLine){ EMBER_FRAME_SYNTAX_ADDRESS, text };
    }
  if (is_bare_java_frame (line))
    return (EmberFrameLine){ EMBER_FRAME_SYNTAX_JAVA, line };
  return (EmberFrameLine){ EMBER_FRAME_SYNTAX_NONE, line };
}

/* Removes `+8`, `+0x8c/0xb4` or ` + 0x9f`. */
static EmberStr
strip_offset (EmberStr symbol)
{
  const char *plus = ember_str_find_last (symbol, '+');

  if (plus == nullptr || !ember_str_has_only_bytes (ember_str_slice_from (symbol, plus + 1), " /x0123456789abcdef"))
    return symbol;
  return ember_str_trim_end (ember_str_slice_before (symbol, plus));
}

/* A native unwinder also lists Java methods. They get the same function as in an `at` line. */
static EmberFrameId
add_symbol_frame (EmberSymbols *symbols, EmberStr symbol, EmberStr module_path)
{
  const EmberFunctionId method = ember_java_add_symbol (symbols, symbol, false);

  if (method != EMBER_NONE)
    return ember_symbols_add_function_frame (symbols, method, EMBER_FRAME_KIND_COMPILED);
  if (ember_str_has_only_bytes (symbol, "?"))
    symbol = EMBER_STR_NONE;
  return ember_symbols_add_function_frame (symbols, ember_native_add_function (symbols, symbol, module_path),
                                           ember_native_get_kind (module_path));
}

/* Parses `ADDRESS MODULE [(deleted)] [(offset N)] [(SYMBOL+N)] [(BuildId: ID)]`. */
static EmberFrameId
add_android_native_frame (EmberSymbols *symbols, EmberStr text)
{
  ember_str_take_word (&text);
  const char *position = ember_str_find (text, " (BuildId: ");

  if (position != nullptr)
    text = ember_str_slice_before (text, position);
  position = ember_str_find (text, " (");
  if (position == nullptr)
    position = ember_str_get_end (text);
  const EmberStr module_path = ember_str_trim (ember_str_slice_before (text, position));
  text = ember_str_slice_from (text, position);

  ember_str_strip_prefix (&text, " (deleted)");
  if (ember_str_has_prefix (text, " (offset "))
    ember_str_take_until (&text, ')');
  if (text.length > 0 && !(ember_str_strip_prefix (&text, " (") && ember_str_strip_suffix (&text, ")")))
    return EMBER_NONE;
  return add_symbol_frame (symbols, strip_offset (text), module_path);
}

static EmberFrameId
add_native_frame (EmberFrameLine line, EmberSymbols *symbols)
{
  if (line.syntax == EMBER_FRAME_SYNTAX_ANDROID_NATIVE)
    return add_android_native_frame (symbols, line.text);
  if (line.syntax == EMBER_FRAME_SYNTAX_ANDROID_KERNEL)
    return add_symbol_frame (symbols, strip_offset (ember_str_take_word (&line.text)), ember_str (EMBER_KERNEL_MODULE));

  ember_str_strip_suffix (&line.text, " (Native method)");
  return add_symbol_frame (symbols, strip_offset (line.text), EMBER_STR_NONE);
}

EmberFrameId
ember_frame_line_add_frame (EmberFrameLine line, EmberSymbols *symbols, EmberMap *frame_cache)
{
  g_return_val_if_fail (line.syntax != EMBER_FRAME_SYNTAX_NONE, EMBER_NONE);

  if (line.syntax == EMBER_FRAME_SYNTAX_JAVA)
    return ember_java_trace_add_frame (symbols, frame_cache, line.text);

  const guint64 key = ember_hash_pair (ember_hash (line.text), line.syntax);
  EmberFrameId frame = ember_map_lookup (frame_cache, key);
  if (frame != EMBER_NONE)
    return frame;
  frame = add_native_frame (line, symbols);
  return frame != EMBER_NONE ? ember_map_add (frame_cache, key, frame) : EMBER_NONE;
}
