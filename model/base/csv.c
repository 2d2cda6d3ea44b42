#include "model/base/csv.h"

#include <math.h>
#include <string.h>

void
ember_csv_append_string (GString *csv, const char *text)
{
  const char first = text[strspn (text, " \t")];
  const bool is_formula = first != '\0' && strchr ("=+-@", first) != nullptr;

  if (!is_formula && strpbrk (text, "\",;\t\n") == nullptr)
    {
      g_string_append (csv, text);
      return;
    }

  g_autoptr (GString) quoted = g_string_new (text);

  g_string_replace (quoted, "\"", "\"\"", 0);
  g_string_append_printf (csv, "\"%s%s\"", is_formula ? "'" : "", quoted->str);
}

void
ember_csv_append_number (GString *csv, double number)
{
  char digits[G_ASCII_DTOSTR_BUF_SIZE];

  g_string_append (csv, g_ascii_formatd (digits, sizeof digits,
                                         number == floor (number) && fabs (number) < 1e20 ? "%.0f" : "%.12g", number));
}
