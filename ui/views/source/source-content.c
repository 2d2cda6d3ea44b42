#include "ui/views/source/source-content.h"

#include <glib/gi18n.h>

#include "model/analysis/methods.h"
#include "model/analysis/mismatch.h"
#include "model/compare/baseline-source.h"
#include "model/source/declarations.h"
#include "model/source/structure.h"
#include "model/tables/versions-table.h"

const EmberLine *
ember_lines_find_number (const GArray *lines, const EmberSymbols *symbols, guint number)
{
  for (guint i = 0; lines != nullptr && i < lines->len; i++)
    if (ember_symbols_get_frame (symbols, g_array_index (lines, EmberLine, i).frame)->line == number)
      return &g_array_index (lines, EmberLine, i);
  return nullptr;
}

/* Each compilation unit has its own fingerprint of a header, so every line is checked. */
static char *
find_mismatch (const EmberSourceContent *self, const EmberSlice *slice)
{
  char *mismatch = ember_source_find_mismatch (self->source, self->finder, slice, self->frame);

  for (guint i = 0; mismatch == nullptr && i < self->lines->len; i++)
    mismatch =
        ember_source_find_mismatch (self->source, self->finder, slice, g_array_index (self->lines, EmberLine, i).frame);
  return mismatch;
}

static bool
is_native_method (const EmberSourceContent *self, const EmberFrame *frame, const EmberFunction *function)
{
  if (function->language != EMBER_LANGUAGE_JAVA || frame->line > 0)
    return false;
  if (frame->kind == EMBER_FRAME_KIND_NATIVE)
    return true;
  return self->source != nullptr &&
         ember_contains_identifier (ember_structure_get_code (ember_source_get_structure (self->source), self->line),
                                    ember_str ("native"));
}

static const char *
get_comparison_warning (const EmberSourceContent *self, EmberSlice *slice, EmberFunctionId function)
{
  const EmberCostSummary *method = &ember_slice_get_methods (slice)->costs[function];
  bool has_own_lines = false, has_other_lines = false;

  for (guint i = 0; i < self->lines->len; i++)
    {
      has_own_lines |= g_array_index (self->lines, EmberLine, i).costs.total.weight > 0;
      has_other_lines |= g_array_index (self->lines, EmberLine, i).costs.other_total.weight > 0;
    }
  if ((!has_own_lines && method->total.weight > 0) || (!has_other_lines && method->other_total.weight > 0))
    return _ ("Only one of the two runs has lines for this file, so the changes of its lines mean nothing.");
  if (self->has_earlier_source)
    return nullptr;
  return _ ("A method whose lines seem to have moved between the runs has no earlier cost by line.");
}

static bool
has_line_numbers (const EmberSlice *slice)
{
  for (EmberFrameId id = 0; id < slice->n_frames; id++)
    if (ember_symbols_get_frame (slice->symbols, id)->line > 0)
      return true;
  return false;
}

static char *
explain_missing_lines (const EmberSourceContent *self, const EmberSlice *slice, const EmberFrame *frame)
{
  char *reason = self->source == nullptr
                     ? ember_code_reader_explain_missing_lines (slice->profile->code, frame->function)
                     : nullptr;

  if (reason != nullptr)
    return reason;
  if (self->source != nullptr && has_line_numbers (slice))
    return g_strdup (_ ("The capture has no line numbers for this method, so its declaration is shown."));
  if (self->source != nullptr)
    return g_strdup (_ ("The capture has no line numbers, so the method’s declaration is shown."));
  return g_strdup (self->lacks_file ? _ ("The source was not found.")
                                    : _ ("The capture has no file or line for this code."));
}

static char *
dup_notice (EmberSourceContent *self, EmberSlice *slice, const EmberFrame *frame, const EmberFunction *function)
{
  const EmberFunction *selected = ember_symbols_get_function (slice->symbols, self->function);
  char *mismatch = self->source != nullptr ? find_mismatch (self, slice) : nullptr;
  const bool is_generated = self->source == nullptr && ember_function_is_generated (function);
  const bool is_native = is_native_method (self, frame, function);

  self->lacks_file = mismatch != nullptr || (self->source == nullptr && !is_generated && !is_native &&
                                             (function->language == EMBER_LANGUAGE_JAVA || *frame->file != '\0'));
  self->lacks_binary = frame->line == 0 && frame->offset != EMBER_NO_OFFSET && *function->module_path == '/' &&
                       slice->profile->code != nullptr;
  if (is_native && !self->shows_caller)
    {
      g_autofree char *notice =
          g_strdup_printf (_ ("%s is a native method, so it has no Java code or line numbers."), function->short_name);
      g_autofree char *warning = mismatch;

      return g_strjoin (" ", notice, warning, nullptr);
    }
  if (mismatch != nullptr)
    return mismatch;
  if (self->shows_caller && frame->line == 0)
    return g_strdup_printf (_ ("%s is reached through this method of yours. The capture has no lines for it."),
                            selected->short_name);
  if (self->shows_caller)
    return g_strdup_printf (_ ("This is your call that leads to %s."), selected->short_name);
  if (function->language == EMBER_LANGUAGE_NONE)
    return g_strdup_printf (_ ("%s stands for samples without a known method, so it has no source."), function->name);
  if (is_generated)
    return g_strdup_printf (_ ("%s is generated at run time, so it has no source."), function->short_name);
  if (frame->line == 0)
    return explain_missing_lines (self, slice, frame);
  if (self->source == nullptr)
    return g_strdup (_ ("The source was not found."));
  if (slice->metric->paired_metric == nullptr || slice->other == nullptr)
    return nullptr;
  return g_strdup (get_comparison_warning (self, slice, frame->function));
}

static void
read_versions (EmberSourceContent *self, EmberSlice *slice)
{
  if (self->source == nullptr || !ember_relation_is_comparison (slice->query->relation))
    return;

  g_autoptr (EmberSource) earlier_source =
      ember_source_finder_find_baseline (self->finder, slice->profile, self->frame);

  self->has_earlier_source = earlier_source != nullptr;
  if (earlier_source != nullptr)
    self->versions = ember_versions_table_new (slice, earlier_source, self->source, self->lines);
}

void
ember_source_content_read (EmberSlice *slice, gpointer content, GCancellable *cancellable)
{
  EmberSourceContent *self = content;
  const EmberFunction *function;
  const EmberFrame *frame;
  const char *path;

  if (self->frame == EMBER_NONE && self->function != EMBER_NONE)
    self->frame = ember_lines_find_hottest (slice, self->function);
  if (self->frame == EMBER_NONE)
    return;
  frame = ember_symbols_get_frame (slice->symbols, self->frame);
  function = ember_symbols_get_function (slice->symbols, frame->function);
  self->source = ember_source_finder_find (self->finder, slice->profile, self->frame);
  self->lines = ember_lines_list_for_file (slice, self->frame, self->source);
  self->line = frame->line == 0 && self->source != nullptr ? ember_source_find_declaration (self->source, function)
                                                           : frame->line;
  if (self->source == nullptr && self->lines->len == 0 && frame->offset != EMBER_NO_OFFSET)
    self->offsets = ember_listing_new (slice, frame->function);

  /* Beside the text, two sides are related by their total cost, since most lines have no self cost. */
  const EmberLinesTableSpec spec = {
    .lines = self->lines,
    .primary_cost = self->source != nullptr && slice->other != nullptr ? EMBER_COST_KIND_TOTAL : EMBER_COST_KIND_SELF,
    .finder = self->finder,
  };

  self->model = ember_lines_table_new (slice, &spec, cancellable);
  read_versions (self, slice);
  path = self->source != nullptr ? self->source->location : frame->file;
  path = *path != '\0' ? ember_str_get_basename (ember_str (path)).data : function->short_name;
  self->title = self->line > 0 ? g_strdup_printf ("%s:%u", path, self->line) : g_strdup (path);
  self->shows_caller =
      self->is_automatic && frame->function != self->function && ember_own_code_contains (slice->own_code, self->frame);
  self->notice = dup_notice (self, slice, frame, function);
}

void
ember_source_content_clear (gpointer content)
{
  EmberSourceContent *self = content;

  g_clear_object (&self->finder);
  g_clear_pointer (&self->source, ember_source_unref);
  g_clear_pointer (&self->lines, g_array_unref);
  g_clear_pointer (&self->model, ember_table_model_unref);
  g_clear_pointer (&self->versions, ember_table_model_unref);
  g_clear_pointer (&self->offsets, ember_listing_free);
  g_clear_pointer (&self->title, g_free);
  g_clear_pointer (&self->notice, g_free);
}
