#include "importers/formats/jfr/arguments.h"

#define ELLIPSIS "…"
#define SIZE_PATTERN "\\d+(?:\\.\\d+)?[kKmMgGtT]?$"

/* Later arguments are replaced by one ellipsis. */
static constexpr guint MAX_WORDS = 2000;

/* Returns a regex that matches the start of a word up to the first byte that can be secret. */
static const GRegex *
get_public_prefix_regex (void)
{
  static GRegex *regex;

  if (g_once_init_enter (&regex))
    g_once_init_leave (
        &regex, g_regex_new ("-XX:[+-]\\w+$"
                             "|-XX:(?:ShenandoahGCMode|ShenandoahGCHeuristics|NativeMemoryTracking)=[a-z]+$"
                             "|-XX:FlightRecorderOptions[=:](?:stackdepth=\\d+(?:,|$))?"
                             "|-XX:\\w+(?:=" SIZE_PATTERN "|[=:]|$)"
                             "|-X(?:m[nsx]|ss)" SIZE_PATTERN "|-X(?:int|comp|mixed|batch|rs|noclassgc|share:[a-z]+)$"
                             "|-X(?:log|loggc|runjdwp|bootclasspath(?:/[ap])?):"
                             "|-D[\\w.-]+="
                             "|-(?:javaagent|agentpath):(?:[\\w./@+-]+\\.(?:jar|so|dylib|dll)(?:=|$))?"
                             "|-agentlib:\\w+(?:=|$)"
                             "|--(?:add-(?:opens|exports|reads|modules)|enable-native-access)=[\\w./=,-]+$"
                             "|--(?:module-path|upgrade-module-path|patch-module)="
                             "|-(?:server|client|ea|da|esa|dsa|verbose:[a-z]+|-enable-preview)$",
                             G_REGEX_ANCHORED | G_REGEX_RAW | G_REGEX_DOLLAR_ENDONLY, 0, nullptr));
  return regex;
}

char *
ember_jfr_redact_arguments (const char *arguments, const char *prefix)
{
  g_auto (GStrv) words = g_strsplit (arguments, " ", MAX_WORDS + 1);
  GString *result = g_string_new (nullptr);

  for (guint i = 0; words[i] != nullptr; i++)
    {
      g_autofree char *word = g_strconcat (prefix, words[i], nullptr);
      g_autoptr (GMatchInfo) match = nullptr;
      int public_length = 0;

      if (*words[i] == '\0')
        continue;
      if (i < MAX_WORDS && g_regex_match (get_public_prefix_regex (), word, 0, &match))
        g_match_info_fetch_pos (match, 0, nullptr, &public_length);
      if (public_length == 0 && g_str_has_suffix (result->str, ELLIPSIS))
        continue;
      g_string_append_printf (result, "%s%.*s%s", result->len > 0 ? " " : "", public_length, word,
                              word[public_length] != '\0' ? ELLIPSIS : "");
    }
  return g_string_free (result, false);
}
