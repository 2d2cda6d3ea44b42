#include "model/store/names.h"

#include <glib/gi18n.h>

#include "model/store/short-names.h"

static const char *
get_name_or (const char *name, const char *fallback)
{
  return *name != '\0' ? name : fallback;
}

const char *
ember_frame_get_module_name (const EmberSymbols *symbols, EmberFrameId frame)
{
  const EmberFunction *function = ember_symbols_get_frame_function (symbols, frame);
  const EmberFrameKind kind = ember_symbols_get_frame (symbols, frame)->kind;

  if (function->language == EMBER_LANGUAGE_JAVA && kind == EMBER_FRAME_KIND_INTERPRETED)
    return "[interpreted Java]";
  if (function->language == EMBER_LANGUAGE_JAVA && kind == EMBER_FRAME_KIND_NATIVE)
    return "[native Java]";
  return get_name_or (function->module, "[no module]");
}

const char *
ember_frame_get_package_name (const EmberSymbols *symbols, EmberFrameId frame)
{
  const EmberFunction *function = ember_symbols_get_frame_function (symbols, frame);

  return get_name_or (function->package,
                      function->language == EMBER_LANGUAGE_JAVA ? "[default package]" : "[no package]");
}

const char *
ember_frame_get_class_name (const EmberSymbols *symbols, EmberFrameId frame)
{
  return get_name_or (ember_symbols_get_frame_function (symbols, frame)->class_name, "[no class]");
}

const char *
ember_frame_get_method_name (const EmberSymbols *symbols, EmberFrameId frame)
{
  return ember_symbols_get_frame_function (symbols, frame)->name;
}

const char *
ember_detail_get_name (const EmberSymbols *symbols, EmberDetailId detail)
{
  return get_name_or (ember_symbols_get_detail (symbols, detail), "[no detail]");
}

const char *
ember_thread_get_name (const EmberThread *thread)
{
  return get_name_or (thread->name, thread->tid == EMBER_NO_ID ? "[thread not recorded]" : "[unnamed]");
}

const char *
ember_thread_get_process_name (const EmberThread *thread)
{
  return get_name_or (thread->process_name, thread->pid == EMBER_NO_ID ? "[process not recorded]" : "[unnamed]");
}

char *
ember_thread_dup_title (const EmberThread *thread)
{
  if (thread->tid == EMBER_NO_ID)
    return g_strdup (ember_thread_get_name (thread));
  return g_strdup_printf ("%s (%" G_GINT64_FORMAT ")", ember_thread_get_name (thread), thread->tid);
}

char *
ember_thread_dup_pool_name (const EmberThread *thread)
{
  const char *name = ember_thread_get_name (thread);
  EmberStr stem = ember_str (name);

  while (stem.length > 0 && ember_is_digit (stem.data[stem.length - 1]))
    stem.length--;
  if (stem.length == 0 || name[stem.length] == '\0')
    return g_strdup (name);
  return g_strdup_printf ("%.*s*", (int) stem.length, stem.data);
}

char *
ember_function_dup_label (const EmberFunction *function)
{
  if (function == nullptr)
    return g_strdup (_ ("all"));
  if (function->language == EMBER_LANGUAGE_NONE && *function->module != '\0')
    return g_strconcat (function->name, " ", function->module, nullptr);
  if (function->language == EMBER_LANGUAGE_NATIVE)
    return ember_name_simplify (function->name);
  return g_strdup (function->short_name);
}

char *
ember_function_dup_title (const EmberFunction *function)
{
  GString *title = g_string_new (function->name);
  gsize word_start = title->len;

  for (const char *p = function->signature; *p != '\0'; p++)
    {
      if (*p == '.' && function->language == EMBER_LANGUAGE_JAVA)
        g_string_truncate (title, word_start);
      else
        g_string_append_c (title, *p);
      if (*p == '(' || *p == ' ')
        word_start = title->len;
    }
  return g_string_free (title, false);
}

GRegex *
ember_pattern_new (const char *text)
{
  g_autofree char *valid = g_utf8_make_valid (text, -1);
  g_autofree char *literal = g_regex_escape_string (valid, -1);
  /* The literal alternative matches pasted Java names, which contain dollar signs. */
  g_autofree char *alternation = g_strdup_printf ("%s|%s", literal, valid);
  GRegex *regex = g_regex_new (alternation, G_REGEX_CASELESS | G_REGEX_OPTIMIZE, 0, nullptr);

  return regex != nullptr ? regex : g_regex_new (literal, G_REGEX_CASELESS, 0, nullptr);
}
