#include "model/rules/sites.h"

#include "model/base/hash.h"
#include "model/source/declarations.h"
#include "model/source/libraries.h"

typedef enum : guint8
{
  FUNCTION_CLASS_UNKNOWN,
  FUNCTION_CLASS_RUNTIME,
  FUNCTION_CLASS_LIBRARY,
} FunctionClass;

static bool
is_runtime_function (const EmberFunction *function)
{
  return function->language == EMBER_LANGUAGE_NONE || ember_function_is_generated (function) ||
         ember_library_table_has_runtime (function) ||
         (function->language == EMBER_LANGUAGE_NATIVE && ember_library_table_has_symbol (function));
}

/* Returns EMBER_NONE for a stack whose leaf names no function and which has nothing but the runtime. */
static EmberFrameId
find_library_frame (const EmberSlice *slice, guint32 entry, FunctionClass *function_classes)
{
  const EmberStackSegment *segment = &slice->segments[entry];
  const EmberFrameId leaf = ember_slice_get_leaf (slice, entry);

  for (guint32 i = segment->length; i-- > 0;)
    {
      const EmberFunctionId function = slice->function_of_frame[segment->frames[i]];

      if (function_classes[function] == FUNCTION_CLASS_UNKNOWN)
        function_classes[function] = is_runtime_function (ember_symbols_get_function (slice->symbols, function))
                                         ? FUNCTION_CLASS_RUNTIME
                                         : FUNCTION_CLASS_LIBRARY;
      if (function_classes[function] == FUNCTION_CLASS_LIBRARY &&
          ember_symbols_get_frame (slice->symbols, segment->frames[i])->kind != EMBER_FRAME_KIND_KERNEL)
        return segment->frames[i];
    }
  return ember_symbols_get_frame_function (slice->symbols, leaf)->language != EMBER_LANGUAGE_NONE ? leaf : EMBER_NONE;
}

static guint64
get_site_key (const EmberSymbols *symbols, const EmberSite *site)
{
  const EmberFrame *frame = ember_symbols_get_frame (symbols, site->frame);

  return ember_hash_pair ((guint64) frame->line << 32 | frame->function, (guintptr) frame->file + site->category);
}

static guint32
add_entry (EmberSites *self, EmberMap *index_of_site, const EmberSite *entry_site)
{
  const EmberSlice *slice = self->slice;
  const guint32 index = ember_map_add (index_of_site, get_site_key (slice->symbols, entry_site), self->sites->len);

  if (index == self->sites->len)
    {
      g_array_append_vals (self->sites, entry_site, 1);
      return index;
    }

  EmberSite *site = &g_array_index (self->sites, EmberSite, index);

  ember_cost_add (&site->cost, entry_site->cost);
  if (entry_site->cost.weight > slice->self_costs[site->heaviest_entry].weight)
    site->heaviest_entry = entry_site->heaviest_entry;
  return index;
}

static int
compare_sites (gconstpointer a, gconstpointer b, gpointer symbols)
{
  const EmberSite *first = a, *second = b;

  if (first->cost.weight != second->cost.weight)
    return EMBER_COMPARE (second->cost.weight, first->cost.weight);
  if (first->category != second->category)
    return EMBER_COMPARE (first->category, second->category);
  return ember_symbols_compare_frames (symbols, first->frame, second->frame);
}

static void
sort_sites (EmberSites *self, const EmberMap *unsorted_indices)
{
  const EmberSymbols *symbols = self->slice->symbols;
  g_autofree guint32 *sorted_indices = g_new (guint32, self->sites->len);

  g_array_sort_with_data (self->sites, compare_sites, (gpointer) symbols);
  for (guint32 i = 0; i < self->sites->len; i++)
    sorted_indices[ember_map_lookup (unsorted_indices, get_site_key (symbols, ember_sites_get (self, i)))] = i;
  for (guint32 entry = 0; entry < self->slice->n_entries; entry++)
    if (self->site_of_entry[entry] != EMBER_NONE)
      self->site_of_entry[entry] = sorted_indices[self->site_of_entry[entry]];
}

EmberSites *
ember_sites_new (EmberSlice *slice, EmberCategoryFunc get_category, gpointer user_data)
{
  EmberSites *self = g_new (EmberSites, 1);
  const EmberOwnCosts *own_costs = ember_slice_get_own_costs (slice);
  g_autofree FunctionClass *function_classes = ember_new_large (FunctionClass, slice->n_functions);
  g_auto (EmberMap) index_of_site = {};

  *self = (EmberSites){ .slice = ember_slice_ref (slice),
                        .sites = g_array_new (false, false, sizeof (EmberSite)),
                        .site_of_entry = ember_new_large (guint32, slice->n_entries) };
  for (guint32 entry = 0; entry < slice->n_entries; entry++)
    {
      const guint32 line = own_costs->line_of_entry[entry];
      EmberSite site = { .is_own = line != EMBER_NONE, .cost = slice->self_costs[entry], .heaviest_entry = entry };

      self->site_of_entry[entry] = EMBER_NONE;
      site.category = get_category != nullptr ? get_category (entry, user_data) : 0;
      if (site.cost.weight == 0 || site.category == EMBER_NONE)
        continue;
      if (site.is_own)
        site.frame = g_array_index (own_costs->lines, EmberOwnLine, line).frame;
      else
        site.frame = find_library_frame (slice, entry, function_classes);
      if (site.frame != EMBER_NONE)
        self->site_of_entry[entry] = add_entry (self, &index_of_site, &site);
    }
  sort_sites (self, &index_of_site);
  return self;
}

void
ember_sites_free (EmberSites *self)
{
  g_free (self->site_of_entry);
  g_array_unref (self->sites);
  ember_slice_unref (self->slice);
  g_free (self);
}

const char *
ember_sites_find_main_detail (const EmberSites *self, guint index)
{
  const EmberSymbols *symbols = self->slice->symbols;
  g_autofree guint64 *weights = ember_new_large (guint64, ember_symbols_count_details (symbols));

  for (EmberSampleIter iter = { .slice = self->slice };
       self->slice->metric->has_details && ember_sample_iter_next (&iter);)
    {
      if (self->site_of_entry[iter.entry] != index || iter.sample.detail == EMBER_NO_DETAIL)
        continue;
      weights[iter.sample.detail] += iter.sample.cost.weight;
      if (weights[iter.sample.detail] > ember_sites_get (self, index)->cost.weight / 2)
        return ember_symbols_get_detail (symbols, iter.sample.detail);
    }
  return nullptr;
}

const EmberFunction *
ember_sites_find_main_callee (const EmberSites *self, guint index)
{
  const EmberSlice *slice = self->slice;
  const EmberOwnCosts *own_costs = ember_slice_get_own_costs (self->slice);
  g_autofree guint64 *weights = ember_new_large (guint64, slice->n_functions);

  for (guint32 entry = 0; ember_sites_get (self, index)->is_own && entry < slice->n_entries; entry++)
    {
      if (self->site_of_entry[entry] != index)
        continue;

      const EmberStackSegment *segment = &slice->segments[entry];
      const guint depth = ember_own_costs_get_own_depth (own_costs, segment->frames, segment->length);

      if (depth == 0 || depth == segment->length)
        continue;

      const EmberFunctionId callee = slice->function_of_frame[segment->frames[depth]];

      weights[callee] += slice->self_costs[entry].weight;
      if (weights[callee] > ember_sites_get (self, index)->cost.weight / 2)
        return ember_symbols_get_function (slice->symbols, callee);
    }
  return nullptr;
}
