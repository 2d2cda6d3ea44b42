#include "importers/common/names/v8.h"

#include "importers/io/tokens.h"

/* Removes `~` (Ignition), `^` (Sparkplug), `+` (Maglev) or `*` (TurboFan) and returns it, or '\0' if there is none. An
 * `o` before the mark means on-stack replacement, and a `'` after it context specialization. */
static char
take_tier_mark (EmberStr *name)
{
  EmberStr remaining_text = *name;
  char mark;

  ember_str_strip_prefix (&remaining_text, "o");
  if (remaining_text.length == 0 || !ember_str_has_only_bytes ((EmberStr){ remaining_text.data, 1 }, "~^+*"))
    return '\0';

  mark = remaining_text.data[0];
  *name = ember_str_slice_from (remaining_text, remaining_text.data + 1);
  if (mark == '+' || mark == '*')
    ember_str_strip_prefix (name, "'");
  return mark;
}

bool
ember_v8_parse_symbol (EmberStr symbol, EmberV8Symbol *result)
{
  /* The tag of one function changes with its tier too: `Script:~`, then `JS:^`; or `Function:^`, then `LazyCompile:*`.
   */
  static const char *const tags[] = { EMBER_V8_PREFIX, "LazyCompile:", "Function:", "InterpretedFunction:",
                                      "Script:",       "Eval:",        nullptr };
  EmberStr tag;
  char mark;

  if (!ember_str_has_any_prefix (symbol, tags))
    return false;
  tag = ember_str_take_until (&symbol, ':');
  /* A C++ name, such as `JS::Call`. */
  if (ember_str_has_prefix (symbol, ":"))
    return false;

  mark = take_tier_mark (&symbol);
  *result = (EmberV8Symbol){ .name = symbol, .kind = EMBER_FRAME_KIND_COMPILED };
  if (mark == '~' || ember_str_is (tag, "InterpretedFunction"))
    result->kind = EMBER_FRAME_KIND_INTERPRETED;
  return mark != '\0' || ember_str_strip_suffix (&result->name, "-liftoff") ||
         ember_str_strip_suffix (&result->name, "-turbofan") || ember_str_find_first (symbol, ' ') != nullptr;
}
