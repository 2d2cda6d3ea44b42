#include "model/analysis/methods.h"

#include "model/store/short-names.h"

typedef struct
{
  const EmberSymbols *symbols;
  const EmberCostSummary *costs;
} SortContext;

static int
compare_methods (gconstpointer a, gconstpointer b, gpointer user_data)
{
  const SortContext *context = user_data;
  const EmberFunctionId first = *(const EmberFunctionId *) a, second = *(const EmberFunctionId *) b;
  const int order = ember_cost_summary_compare (&context->costs[first], &context->costs[second]);

  return order != 0 ? order : ember_symbols_compare_functions (context->symbols, first, second);
}

/* Returns a new array with a frame for each function: the first of its most preferred kind. */
static EmberFrameId *
choose_frames (const EmberSlice *slice)
{
  static constexpr guint8 preference[] = { [EMBER_FRAME_KIND_COMPILED] = 6, [EMBER_FRAME_KIND_INTERPRETED] = 5,
                                           [EMBER_FRAME_KIND_INLINED] = 4,  [EMBER_FRAME_KIND_NATIVE] = 3,
                                           [EMBER_FRAME_KIND_VM] = 2,       [EMBER_FRAME_KIND_KERNEL] = 1,
                                           [EMBER_FRAME_KIND_OTHER] = 0 };
  static_assert (G_N_ELEMENTS (preference) == EMBER_N_FRAME_KINDS);
  EmberFrameId *frames = ember_new_large (EmberFrameId, slice->n_functions);

  for (EmberFrameId frame = 0; frame < slice->n_frames; frame++)
    {
      EmberFrameId *chosen = &frames[slice->function_of_frame[frame]];

      if (*chosen == 0 || preference[ember_symbols_get_frame (slice->symbols, frame)->kind] >
                              preference[ember_symbols_get_frame (slice->symbols, *chosen)->kind])
        *chosen = frame;
    }
  return frames;
}

static gpointer
methods_new (EmberSlice *slice)
{
  EmberMethods *self = g_new0 (EmberMethods, 1);

  self->costs = ember_aggregate_costs (slice, slice->function_of_frame, slice->n_functions);
  self->frames = choose_frames (slice);
  self->ranked = ember_new_large (EmberFunctionId, slice->n_functions);
  for (EmberFunctionId function = 0; function < slice->n_functions; function++)
    {
      const EmberCostSummary *costs = &self->costs[function];

      if (!ember_cost_summary_is_empty (costs))
        self->ranked[self->n_ranked++] = function;
      self->n_with_self += costs->self.weight > 0 || costs->other_self.weight > 0;
    }
  g_qsort_with_data (self->ranked, (int) self->n_ranked, sizeof *self->ranked, compare_methods,
                     &(SortContext){ slice->symbols, self->costs });
  return self;
}

static void
methods_free (gpointer data)
{
  EmberMethods *self = data;

  g_free (self->costs);
  g_free (self->frames);
  g_free (self->ranked);
  g_free (self);
}

const EmberMethods *
ember_slice_get_methods (EmberSlice *slice)
{
  return ember_slice_memoize (slice, EMBER_MEMO_METHODS, methods_new, methods_free);
}

static GPtrArray *
find_names (EmberSlice *slice, const char *suffix, bool simplifies)
{
  const EmberMethods *methods = ember_slice_get_methods (slice);
  GPtrArray *names = g_ptr_array_new ();

  for (guint32 i = 0; i < methods->n_ranked; i++)
    {
      const char *name = ember_symbols_get_function (slice->symbols, methods->ranked[i])->name;
      g_autofree char *simplified_name = simplifies ? ember_name_simplify (name) : nullptr;
      EmberStr scope = ember_str (simplifies ? simplified_name : name);

      if (!ember_str_strip_suffix (&scope, suffix))
        continue;
      if (scope.length == 0 && !simplifies)
        {
          g_ptr_array_set_size (names, 0);
          g_ptr_array_add (names, (gpointer) name);
          break;
        }
      if ((scope.length == 0 || ember_str_has_suffix (scope, ".") || ember_str_has_suffix (scope, ":")) &&
          !g_ptr_array_find (names, name, nullptr))
        g_ptr_array_add (names, (gpointer) name);
    }
  return names;
}

GPtrArray *
ember_methods_resolve (EmberSlice *slice, const char *suffix)
{
  g_autoptr (GPtrArray) names = find_names (slice, suffix, false);

  /* Tables show simplified names, so those are accepted too. */
  return names->len > 0 ? g_steal_pointer (&names) : find_names (slice, suffix, true);
}
