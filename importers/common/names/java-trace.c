#include "importers/common/names/java-trace.h"

#include "importers/common/names/java.h"
#include "importers/io/tokens.h"
#include "model/base/hash.h"

/* Strips the class loader and the module, as in `app//Main.run`. The slash of a hidden class is followed by a digit. */
static EmberStr
strip_module (EmberStr name)
{
  for (gsize i = name.length; i-- > 1;)
    if (name.data[i - 1] == '/' && !ember_is_digit (name.data[i]))
      return ember_str_slice_from (name, name.data + i);
  return name;
}

/* jhsdb prints the parameters instead of the file: `Main.run(int) @bci=5, line=12 (Compiled frame)`, or with --mixed
 * `Main.run(int) bci:5 line:12 (Compiled frame)`. Returns their closing parenthesis, or nullptr for any other syntax.
 */
static const char *
find_parameters_end (EmberStr text)
{
  const char *end = ember_str_find (text, ") @bci=");

  if (end != nullptr)
    return end;
  return ember_str_find (text, ") bci:");
}

static EmberFrameId
parse_frame (EmberSymbols *symbols, EmberStr text)
{
  const char *opening = ember_str_find_first (text, '(');

  if (opening == nullptr)
    return EMBER_NONE;

  EmberStr location = ember_str_slice_from (text, opening + 1);
  const char *closing = ember_str_find_last (location, ')');
  const EmberStr name = strip_module (ember_str_trim_end (ember_str_slice_before (text, opening)));
  const char *dot = ember_str_find_last (name, '.');
  EmberFrame frame = { .offset = EMBER_NO_OFFSET, .kind = EMBER_FRAME_KIND_COMPILED };
  const char *parameters_end = find_parameters_end (location);
  EmberStr file, signature = EMBER_STR_NONE;

  if (closing == nullptr || dot == nullptr || dot == name.data)
    return EMBER_NONE;

  if (parameters_end != nullptr)
    {
      EmberStr line = ember_str_slice_after (ember_str_slice_from (location, parameters_end), " line");
      EmberStr number = ember_str_take_word (&line);

      if (ember_str_strip_prefix (&number, "=") || ember_str_strip_prefix (&number, ":"))
        frame.line = ember_str_to_line (ember_str_take_until (&number, ','));
      if (ember_str_find (location, "(Interpreted frame") != nullptr)
        frame.kind = EMBER_FRAME_KIND_INTERPRETED;
      signature = ember_str_from_range (opening, parameters_end + 1);
    }
  else
    {
      location = ember_str_get_basename (ember_str_slice_before (location, closing));
      if (ember_str_has_suffix (location, "Native Method") || ember_str_has_suffix (location, "Native method"))
        frame.kind = EMBER_FRAME_KIND_NATIVE;

      file = ember_str_take_until (&location, ':');
      frame.line = ember_str_to_line (location);
      if (ember_str_find_first (file, ' ') == nullptr)
        frame.file = ember_symbols_add_string (symbols, file);
    }

  frame.function = ember_java_add_method (symbols, ember_str_slice_before (name, dot),
                                          ember_str_slice_from (name, dot + 1), signature);
  return ember_symbols_add_frame (symbols, &frame);
}

EmberFrameId
ember_java_trace_add_frame (EmberSymbols *symbols, EmberMap *frame_cache, EmberStr text)
{
  const guint64 key = ember_hash (text);
  EmberFrameId frame = ember_map_lookup (frame_cache, key);

  if (G_LIKELY (frame != EMBER_NONE))
    return frame;
  frame = parse_frame (symbols, text);
  return frame != EMBER_NONE ? ember_map_add (frame_cache, key, frame) : EMBER_NONE;
}
