/* A diff by unique lines: those that occur once in both ranges are anchors, and the ranges between them are diffed
 * again. */
#include "model/compare/line-map.h"

#include "model/base/hash.h"

/* Each level passes over its ranges once, so this bounds the cost. */
static constexpr guint MAX_DEPTH = 16;
/* In place of a line number: the text occurs more than once. */
static constexpr guint32 REPEATED = EMBER_NONE - 1;

/* The lines [start, end) of each version. */
typedef struct
{
  guint32 start[2];
  guint32 end[2];
  guint depth;
} Hunk;

typedef struct
{
  guint32 lines[2];
  guint32 previous; /* the index of the anchor before it in the longest increasing sequence that it ends */
} Anchor;

static guint64 *
hash_lines (const EmberSource *source)
{
  guint64 *hashes = g_new0 (guint64, ember_source_count_lines (source) + 1);

  for (guint line = 1; line <= ember_source_count_lines (source); line++)
    hashes[line] = ember_hash (ember_str_trim (ember_source_get_line (source, line)));
  return hashes;
}

/* Returns a new array of Anchor, in the order of the first version. */
static GArray *
list_unique_lines (guint64 *const hashes[2], const Hunk *hunk)
{
  g_autoptr (GArray) texts = g_array_new (false, true, sizeof (Anchor));
  GArray *anchors = g_array_new (false, false, sizeof (Anchor));
  g_auto (EmberMap) index_of_text = {};

  for (guint version = 0; version < 2; version++)
    for (guint32 line = hunk->start[version]; line < hunk->end[version]; line++)
      {
        const guint32 index = ember_map_add (&index_of_text, hashes[version][line], texts->len);

        g_array_set_size (texts, MAX (texts->len, index + 1));

        guint32 *known_line = &g_array_index (texts, Anchor, index).lines[version];

        *known_line = *known_line == 0 ? line : REPEATED;
      }
  for (guint i = 0; i < texts->len; i++)
    {
      const Anchor *text = &g_array_index (texts, Anchor, i);

      if (MIN (text->lines[0], text->lines[1]) > 0 && MAX (text->lines[0], text->lines[1]) != REPEATED)
        g_array_append_vals (anchors, text, 1);
    }
  return anchors;
}

/* Links the longest sequence of anchors that is in order in the second version too, and returns its last index. */
static guint32
link_anchors (GArray *anchors)
{
  g_autofree guint32 *tails = g_new (guint32, anchors->len + 1);
  guint32 length = 0;

  for (guint32 i = 0; i < anchors->len; i++)
    {
      Anchor *anchor = &g_array_index (anchors, Anchor, i);
      guint32 low = 0;

      for (guint32 high = length; low < high;)
        {
          const guint32 middle = low + (high - low) / 2;

          if (g_array_index (anchors, Anchor, tails[middle]).lines[1] < anchor->lines[1])
            low = middle + 1;
          else
            high = middle;
        }
      anchor->previous = low > 0 ? tails[low - 1] : EMBER_NONE;
      tails[low] = i;
      length = MAX (length, low + 1);
    }
  return length > 0 ? tails[length - 1] : EMBER_NONE;
}

static void
diff_hunk (guint64 *const hashes[2], Hunk hunk, guint32 *map, GArray *pending)
{
  while (hunk.start[0] < hunk.end[0] && hunk.start[1] < hunk.end[1] &&
         hashes[0][hunk.start[0]] == hashes[1][hunk.start[1]])
    map[hunk.start[0]++] = hunk.start[1]++;
  while (hunk.start[0] < hunk.end[0] && hunk.start[1] < hunk.end[1] &&
         hashes[0][hunk.end[0] - 1] == hashes[1][hunk.end[1] - 1])
    map[--hunk.end[0]] = --hunk.end[1];

  g_autoptr (GArray) anchors = list_unique_lines (hashes, &hunk);
  guint32 index = hunk.depth++ < MAX_DEPTH ? link_anchors (anchors) : EMBER_NONE;

  if (index == EMBER_NONE)
    {
      for (guint32 i = 0; hunk.end[0] - hunk.start[0] == hunk.end[1] - hunk.start[1] && hunk.start[0] + i < hunk.end[0];
           i++)
        map[hunk.start[0] + i] = hunk.start[1] + i;
      return;
    }
  for (; index != EMBER_NONE; index = g_array_index (anchors, Anchor, index).previous)
    {
      const guint32 *lines = g_array_index (anchors, Anchor, index).lines;

      map[lines[0]] = lines[1];
      g_array_append_vals (pending, &(Hunk){ { lines[0] + 1, lines[1] + 1 }, { hunk.end[0], hunk.end[1] }, hunk.depth },
                           1);
      memcpy (hunk.end, lines, sizeof hunk.end);
    }
  g_array_append_val (pending, hunk);
}

GArray *
ember_line_map_new (const EmberSource *before, const EmberSource *after)
{
  g_autofree guint64 *before_hashes = hash_lines (before);
  g_autofree guint64 *after_hashes = hash_lines (after);
  g_autoptr (GArray) pending = g_array_new (false, false, sizeof (Hunk));
  GArray *map = g_array_new (false, true, sizeof (guint32));

  g_array_set_size (map, ember_source_count_lines (before) + 1);
  g_array_append_vals (pending, &(Hunk){ .start = { 1, 1 }, .end = { map->len, ember_source_count_lines (after) + 1 } },
                       1);
  while (pending->len > 0)
    {
      const Hunk hunk = g_array_index (pending, Hunk, pending->len - 1);

      g_array_set_size (pending, pending->len - 1);
      diff_hunk ((guint64 *const[]){ before_hashes, after_hashes }, hunk, &g_array_index (map, guint32, 0), pending);
    }
  return map;
}
