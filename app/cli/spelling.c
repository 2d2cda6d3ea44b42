#include "app/cli/spelling.h"

#include <string.h>

static constexpr gsize MAX_WORD_LENGTH = 200;

/* Returns the edit distance: insertions, deletions, substitutions and transpositions of adjacent bytes. */
static guint
measure_distance (const char *a, guint n_a, const char *b, guint n_b)
{
  guint rows[3][MAX_WORD_LENGTH + 1] = {};

  for (guint i = 0; i <= n_a; i++)
    for (guint j = 0; j <= n_b; j++)
      {
        guint *row = rows[i % 3];
        const guint *previous_row = rows[(i + 2) % 3];

        row[j] = i == 0 || j == 0
                     ? i + j
                     : MIN (MIN (previous_row[j], row[j - 1]) + 1, previous_row[j - 1] + (a[i - 1] != b[j - 1]));
        if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
          row[j] = MIN (row[j], rows[(i + 1) % 3][j - 2] + 1);
      }
  return rows[n_a % 3][n_b];
}

bool
ember_is_misspelling (const char *input, const char *candidate)
{
  g_autofree char *a = g_ascii_strdown (input, -1);
  g_autofree char *b = g_ascii_strdown (candidate, -1);
  const gsize n_a = strlen (a), n_b = strlen (b), max_distance = n_a < 6 ? 1 : 2;

  return MAX (n_a, n_b) <= MIN (MAX_WORD_LENGTH, MIN (n_a, n_b) + max_distance) &&
         measure_distance (a, (guint) n_a, b, (guint) n_b) <= max_distance;
}
