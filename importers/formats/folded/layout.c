#include "importers/formats/folded/layout.h"

#include "importers/formats/folded/count.h"
#include "importers/formats/folded/frame.h"
#include "importers/io/text-reader.h"
#include "model/base/hash.h"

/* A shell prompt and a few messages may precede any stacks. Longer text must be followed by several nested ones. */
static constexpr guint MAX_PREAMBLE_LINES = 3;
static constexpr guint MIN_NESTED_LINES_AFTER_TEXT = 2;

typedef struct
{
  guint preamble;   /* precede the first valid line */
  guint valid;      /* end in a count */
  guint invalid;    /* do not, and follow a valid line */
  guint nested;     /* have several frames */
  guint spaced;     /* are not nested, and have a space before their counts */
  guint named;      /* have a letter before their last count */
  guint two_counts; /* end in two or more numbers */
  guint three_counts;
  guint space_grouped; /* end in what may be one count with a space between its groups: 1 234 */
  guint ungrouped;     /* end in an integer above 999 without separators */
  guint integers;      /* end in digits alone */
  guint decimal_points;
  guint decimal_commas;
} LineCounts;

bool
ember_folded_has_frame_separator (EmberStr text)
{
  for (ember_str_take_until (&text, ';'); text.length > 0; ember_str_take_until (&text, ';'))
    if (!ember_is_blank (text.data[0]))
      return true;
  return false;
}

static bool
has_letter (EmberStr text)
{
  for (gsize i = 0; i < text.length; i++)
    if (g_ascii_isalpha (text.data[i]) || (guchar) text.data[i] >= 0x80)
      return true;
  return false;
}

static bool
has_space_inside_frame (EmberStr stack)
{
  while (stack.length > 0)
    if (ember_str_find_first (ember_str_trim (ember_str_take_until (&stack, ';')), ' ') != nullptr)
      return true;
  return false;
}

static void
count_valid_line (LineCounts *counts, EmberStr line, EmberStr stack, const EmberFoldedCount *count)
{
  const EmberStr last_token = ember_str_take_last_word (&line);
  const EmberStr previous_token = ember_str_take_last_word (&line);
  const bool is_integer = ember_str_is_number (last_token);
  const bool is_nested = ember_folded_has_frame_separator (stack);
  EmberStr shorter_stack = stack;
  const bool has_two_counts = ember_folded_count_skip (&shorter_stack);

  counts->valid++;
  counts->nested += is_nested;
  counts->named += has_letter (stack);
  counts->integers += is_integer;
  counts->ungrouped += is_integer && count->integer > 999;
  counts->decimal_points += count->decimal_separator == '.';
  counts->decimal_commas += count->decimal_separator == ',';
  counts->spaced += !is_nested && has_space_inside_frame (has_two_counts ? shorter_stack : stack);
  if (!has_two_counts)
    return;

  counts->two_counts++;
  counts->space_grouped += last_token.length == 3 && previous_token.length <= 3;
  counts->three_counts += ember_folded_count_skip (&shorter_stack);
}

static LineCounts
count_lines (EmberStr text)
{
  LineCounts counts = {};
  EmberStr line;

  while (ember_text_take_line (&text, &line))
    {
      EmberStr stack = line;
      EmberFoldedCount count;

      if (ember_folded_is_blank_or_comment (line))
        continue;
      if (!ember_folded_count_take (&count, &stack, '.'))
        {
          counts.preamble += counts.valid == 0;
          counts.invalid += counts.valid > 0 && text.length > 0;
          continue;
        }

      /* The lines before the first nested stack may be log lines that end in a number. */
      if (counts.nested == 0 && counts.spaced > 0 && ember_folded_has_frame_separator (stack))
        counts = (LineCounts){ .preamble = counts.preamble + counts.valid + counts.invalid };
      count_valid_line (&counts, line, stack, &count);
    }
  return counts;
}

static bool
is_folded (const LineCounts *counts)
{
  if (counts->named == 0 || counts->invalid > counts->valid / 4)
    return false;
  if (counts->preamble > MAX_PREAMBLE_LINES && counts->nested < MIN_NESTED_LINES_AFTER_TEXT)
    return false;
  if (counts->nested == 0)
    return counts->spaced == 0;
  return counts->spaced <= counts->valid / 2 || counts->nested > counts->valid / 4;
}

static void
add_callers (EmberMap *callers, EmberStr text)
{
  EmberStr line;

  while (ember_text_take_line (&text, &line))
    while (line.length > 0)
      {
        const EmberStr frame = ember_folded_frame_take (&line);

        if (line.length > 0)
          ember_map_add (callers, ember_hash (frame), true);
      }
}

static bool
is_leaf_in_callers (const EmberMap *callers, EmberStr stack)
{
  EmberStr leaf = EMBER_STR_NONE;

  for (stack = ember_str_trim (stack); stack.length > 0;)
    leaf = ember_folded_frame_take (&stack);
  return ember_map_lookup (callers, ember_hash (leaf)) != EMBER_NONE;
}

/* `main;phase 1 70` has either two counts or the leaf `phase 1`. The leaves that are also callers show which. Without
 * them, a repeated stack suggests numbered leaves, since the tools that write two columns list each stack once. */
static void
choose_column_count (EmberFoldedLayout *self, EmberStr text, bool has_single_counts)
{
  g_auto (EmberMap) callers = {};
  g_auto (EmberMap) stacks = {};
  guint numbered_caller_count = 0, unnumbered_caller_count = 0;
  bool repeats_stack = false;
  EmberStr line;

  add_callers (&callers, text);
  for (guint32 index = 0; ember_text_take_line (&text, &line); index++)
    {
      if (ember_folded_is_blank_or_comment (line) || !ember_folded_count_skip (&line))
        continue;
      numbered_caller_count += is_leaf_in_callers (&callers, line);
      if (!ember_folded_count_skip (&line))
        continue;
      unnumbered_caller_count += is_leaf_in_callers (&callers, line);
      repeats_stack |= ember_map_add (&stacks, ember_hash (line), index) != index;
    }

  if (numbered_caller_count != unnumbered_caller_count)
    self->column_count = numbered_caller_count > unnumbered_caller_count ? 1 : 2;
  else
    {
      self->column_count = repeats_stack || has_single_counts ? 1 : 2;
      self->is_column_count_ambiguous = self->column_count == 1;
    }
}

EmberFoldedLayout
ember_folded_layout_detect (EmberStr head)
{
  EmberFoldedLayout self = { .decimal_separator = '.' };
  const char *line_feed = ember_str_find_last (head, '\n');
  const EmberStr last_line = ember_str_slice_from (head, line_feed != nullptr ? line_feed + 1 : head.data);
  const bool is_truncated = head.length >= EMBER_HEAD_SIZE;

  if (ember_str_find_first (head, '\0') != nullptr)
    return self;
  if (is_truncated)
    head = ember_str_slice_before (head, last_line.data);
  const LineCounts counts = count_lines (head);

  if (counts.decimal_commas > 0 && counts.decimal_points == 0)
    self.decimal_separator = ',';
  self.is_comma_ambiguous = (counts.decimal_commas > 0) == (counts.decimal_points > 0);
  self.is_point_ambiguous = self.is_comma_ambiguous && counts.integers > 0 && counts.ungrouped == 0;

  /* A line that is nearly all of the head may be one very deep stack. */
  if (counts.valid == 0 && is_truncated && last_line.length > head.length &&
      ember_folded_has_frame_separator (last_line))
    self.column_count = 1;
  else if (!is_folded (&counts))
    self.column_count = 0;
  else if (counts.two_counts == counts.valid ||
           (counts.two_counts >= counts.valid - counts.valid / 4 && counts.space_grouped < counts.two_counts))
    {
      choose_column_count (&self, head, counts.two_counts < counts.valid);
      self.is_column_count_ambiguous |= self.column_count == 2 && counts.three_counts == counts.valid;
    }
  else
    {
      self.column_count = 1;
      self.is_column_count_ambiguous =
          counts.two_counts > 0 && counts.space_grouped == counts.two_counts && counts.ungrouped == 0;
    }
  return self;
}
