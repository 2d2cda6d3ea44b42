#include "importers/formats/folded/frame.h"

#include "importers/common/names/java.h"
#include "importers/common/names/native.h"
#include "importers/common/names/source-path.h"
#include "importers/io/tokens.h"

typedef struct
{
  EmberStr name;
  EmberStr path;
  guint32 line;
} LocatedName;

static gssize
count_open_brackets (EmberStr text)
{
  gssize bracket_count = 0;

  for (gsize i = 0; i < text.length; i++)
    bracket_count += (text.data[i] == '[') - (text.data[i] == ']');
  return bracket_count;
}

/* The semicolon occurs in Rust's array type `[u8; 32]` and in perf-map-agent's `Ljava/io/File;::exists`. */
EmberStr
ember_folded_frame_extend (EmberStr name, EmberStr *stack)
{
  gssize bracket_count = count_open_brackets (name);

  if (ember_str_has_prefix (name, "L") && ember_str_has_prefix (*stack, "::"))
    return ember_str_from_range (name.data, ember_str_get_end (ember_str_take_until (stack, ';')));

  while (bracket_count > 0 && ember_str_has_prefix (*stack, " "))
    {
      EmberStr remaining_text = *stack;
      const EmberStr fragment = ember_str_take_until (&remaining_text, ';');

      if (ember_str_find_first (fragment, ']') == nullptr)
        break;
      bracket_count += count_open_brackets (fragment);
      name = ember_str_from_range (name.data, ember_str_get_end (fragment));
      *stack = remaining_text;
    }
  return name;
}

static EmberFrameKind
take_kind_suffix (EmberStr *name)
{
  static const struct
  {
    const char *suffix;
    EmberFrameKind kind;
  } suffixes[] = {
    { "_[k]", EMBER_FRAME_KIND_KERNEL },      { "_[j]", EMBER_FRAME_KIND_COMPILED },
    { "_[1]", EMBER_FRAME_KIND_COMPILED },    { "_[i]", EMBER_FRAME_KIND_INLINED },
    { "_[0]", EMBER_FRAME_KIND_INTERPRETED }, { "_[w]", EMBER_FRAME_KIND_KERNEL },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (suffixes); i++)
    if (ember_str_strip_suffix (name, suffixes[i].suffix))
      return suffixes[i].kind;
  return EMBER_FRAME_KIND_NATIVE;
}

/* Removes a final `:NUMBER` from `text`. Returns false, and sets nothing, if there is none. */
static bool
take_line_number (EmberStr *text, guint32 *line)
{
  const char *colon = ember_str_find_last (*text, ':');

  if (colon == nullptr || !ember_str_is_number (ember_str_slice_from (*text, colon + 1)))
    return false;
  *line = ember_str_to_line (ember_str_slice_from (*text, colon + 1));
  *text = ember_str_slice_before (*text, colon);
  return true;
}

static bool
is_shared_library (EmberStr path)
{
  static const char *const extensions[] = { "so", "dylib", "dll", "pyd", nullptr };

  return ember_path_has_any_extension (path, extensions) || ember_str_find (path, ".so.") != nullptr;
}

/* `location` is `PATH[:LINE[:COLUMN]]`. With a line, the path may also be that of a script without an extension. */
static bool
parse_location (LocatedName *self, EmberStr name, EmberStr location)
{
  *self = (LocatedName){ .name = name, .path = location };
  const bool has_line = take_line_number (&self->path, &self->line);
  take_line_number (&self->path, &self->line);
  if (name.length == 0 || self->path.length == 0)
    return false;

  /* rbspy's path of a C function. */
  if (ember_str_is (self->path, "(unknown)"))
    {
      *self = (LocatedName){ .name = name, .path = EMBER_STR_NONE };
      return true;
    }
  if (ember_path_is_source (self->path) || is_shared_library (self->path))
    return true;

  /* An address with a port and a time of day have no letter, and a URL has no source. */
  return has_line && ember_str_find_first (self->path, ':') == nullptr &&
         !ember_str_has_only_bytes (self->path, "0123456789. ");
}

/* The parentheses are matched from the right, since both the name and the path may contain others. */
static bool
parse_parenthesized_location (LocatedName *self, EmberStr text)
{
  gsize depth = 1;

  if (!ember_str_strip_suffix (&text, ")"))
    return false;
  for (gsize i = text.length; i-- > 1;)
    {
      depth += text.data[i] == ')';
      if (text.data[i] == '(' && --depth == 0)
        return text.data[i - 1] == ' ' &&
               parse_location (self, (EmberStr){ text.data, i - 1 }, ember_str_slice_from (text, text.data + i + 1));
    }
  return false;
}

static bool
parse_dashed_location (LocatedName *self, EmberStr text)
{
  const char *dash = ember_str_find (text, " - ");

  if (dash == nullptr)
    return false;
  const EmberStr prefix = ember_str_slice_before (text, dash);
  const EmberStr suffix = ember_str_slice_from (text, dash + strlen (" - "));
  return parse_location (self, prefix, suffix) || parse_location (self, suffix, prefix);
}

static bool
parse_ruby_backtrace_location (LocatedName *self, EmberStr text)
{
  const char *keyword = ember_str_find (text, ":in ");
  EmberStr name = ember_str_slice_after (text, ":in ");

  return (ember_str_strip_prefix (&name, "`") || ember_str_strip_prefix (&name, "'")) &&
         ember_str_strip_suffix (&name, "'") && parse_location (self, name, ember_str_slice_before (text, keyword));
}

static bool
parse_austin_location (LocatedName *self, EmberStr text)
{
  const gsize drive_length = text.length > 2 && text.data[1] == ':' && text.data[2] == '\\' ? 2 : 0;

  if (!take_line_number (&text, &self->line) || text.length <= drive_length)
    return false;
  const char *colon = ember_str_find_first (ember_str_slice_from (text, text.data + drive_length), ':');
  if (colon == nullptr)
    return false;

  self->path = ember_str_slice_before (text, colon);
  self->name = ember_str_slice_from (text, colon + 1);
  return self->name.length > 0 && self->name.data[0] != ':' && !ember_str_is_number (self->name) &&
         ember_str_find_first (self->name, '/') == nullptr &&
         (ember_path_is_script (self->path) || is_shared_library (self->path) ||
          ember_str_has_prefix (self->path, "/"));
}

/* The path is the module, which distinguishes functions with the same name in different files. */
static EmberFrameId
add_located_frame (EmberSymbols *symbols, const LocatedName *located, EmberFrame frame)
{
  frame.function = EMBER_NONE;
  if (ember_str_has_suffix (located->path, ".java"))
    frame.function = ember_java_add_symbol (symbols, located->name, true);

  if (frame.function == EMBER_NONE)
    frame.function = ember_native_add_function (symbols, located->name, located->path);
  else if (frame.kind == EMBER_FRAME_KIND_NATIVE)
    frame.kind = EMBER_FRAME_KIND_COMPILED;

  if (!is_shared_library (located->path))
    {
      frame.file = ember_symbols_add_string (symbols, located->path);
      frame.line = located->line;
    }
  return ember_symbols_add_frame (symbols, &frame);
}

/* Removes `+52` or `+0x34` from a symbol. `C++17` and `libc.so.6+0x1234` are not symbols with an offset. */
static EmberStr
strip_offset (EmberStr name)
{
  const char *plus = ember_str_find_last (name, '+');
  guint64 value;

  if (plus == nullptr || plus == name.data || plus[-1] == '+' || plus[-1] == ' ')
    return name;
  const EmberStr symbol = ember_str_slice_before (name, plus);
  EmberStr offset = ember_str_slice_from (name, plus + 1);
  if (ember_str_strip_prefix (&offset, "0x") ? !ember_str_to_hex (offset, &value) : !ember_str_is_number (offset))
    return name;
  return is_shared_library (symbol) ? name : symbol;
}

EmberFrameId
ember_folded_frame_add (EmberSymbols *symbols, EmberStr name)
{
  EmberFrame frame = { .function = EMBER_NONE, .offset = EMBER_NO_OFFSET };
  LocatedName located;
  guint32 line = 0;

  name = ember_str_trim (name);
  frame.kind = take_kind_suffix (&name);
  if (ember_str_has_prefix (name, "[") && ember_str_has_suffix (name, "]"))
    {
      g_autofree char *text = ember_str_to_text (name);

      return ember_symbols_add_pseudo_frame (symbols, text);
    }
  if (frame.kind == EMBER_FRAME_KIND_KERNEL)
    return ember_symbols_add_function_frame (
        symbols, ember_native_add_function (symbols, strip_offset (name), ember_str (EMBER_KERNEL_MODULE)), frame.kind);
  if (parse_parenthesized_location (&located, name) || parse_dashed_location (&located, name) ||
      parse_ruby_backtrace_location (&located, name) || parse_austin_location (&located, name))
    return add_located_frame (symbols, &located, frame);

  name = strip_offset (name);
  EmberStr method = name;
  take_line_number (&method, &line);
  frame.function = ember_java_add_symbol (symbols, method, frame.kind != EMBER_FRAME_KIND_NATIVE);
  if (frame.function == EMBER_NONE)
    frame.function = ember_native_add_function (symbols, name, EMBER_STR_NONE);
  else
    {
      frame.line = line;
      if (frame.kind == EMBER_FRAME_KIND_NATIVE)
        frame.kind = EMBER_FRAME_KIND_COMPILED;
    }
  return ember_symbols_add_frame (symbols, &frame);
}
