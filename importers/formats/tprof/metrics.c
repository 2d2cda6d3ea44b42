/* One section has threads and another has offsets. They are joined only for a function that ran in a single thread,
 * since the report does not say how the offsets of other functions divide among their threads. */
#include "importers/formats/tprof/metrics.h"

#include <glib/gi18n.h>

typedef struct
{
  guint64 thread_ticks; /* in the section by thread */
  guint64 offset_ticks; /* in the sections by offset */
  EmberThreadId thread;
  EmberDetailId detail;
  bool has_several_threads;
  bool has_offsets;
  bool is_in_micro; /* tprof.micro has offsets for it */
} FunctionTotals;

typedef struct
{
  EmberFlatBuilder *flat_builder;
  FunctionTotals *function_totals;
  guint64 total;
} MergeContext;

static const EmberFrame *
get_frame (const MergeContext *self, const EmberFlatSample *sample)
{
  return ember_symbols_get_frame (self->flat_builder->import->symbols, sample->frame);
}

static FunctionTotals *
get_totals (const MergeContext *self, const EmberFlatSample *sample)
{
  return &self->function_totals[get_frame (self, sample)->function];
}

static bool
is_joinable (const FunctionTotals *totals)
{
  return totals->has_offsets && !totals->has_several_threads && totals->thread_ticks == totals->offset_ticks;
}

/* tprof.micro has the lines, but lacks the offsets of symbols whose code could not be read. */
static GArray *
collect_offset_samples (const MergeContext *self, const EmberTprofSections *sections)
{
  const EmberTprofSection *sources[] = { sections->micro, sections->by_offset };
  GArray *offset_samples = g_array_new (false, false, sizeof (EmberFlatSample));

  for (guint i = 0; sections->micro != nullptr && i < sections->micro->samples->len; i++)
    {
      const EmberFlatSample *sample = &g_array_index (sections->micro->samples, EmberFlatSample, i);

      get_totals (self, sample)->is_in_micro |= get_frame (self, sample)->offset != EMBER_NO_OFFSET;
    }

  for (gsize s = 0; s < G_N_ELEMENTS (sources); s++)
    for (guint i = 0; sources[s] != nullptr && i < sources[s]->samples->len; i++)
      {
        const EmberFlatSample *sample = &g_array_index (sources[s]->samples, EmberFlatSample, i);
        FunctionTotals *totals = get_totals (self, sample);

        if (sections->by_offset != nullptr && totals->is_in_micro != (sources[s] == sections->micro))
          continue;
        totals->offset_ticks += sample->ticks;
        totals->has_offsets |= get_frame (self, sample)->offset != EMBER_NO_OFFSET;
        g_array_append_vals (offset_samples, sample, 1);
      }
  return offset_samples;
}

static EmberMetric *
add_metric (const MergeContext *self, const char *id, const char *label, guint rank, const GArray *samples)
{
  EmberMetric *metric = ember_builder_add_metric (
      self->flat_builder->import->builder,
      &(EmberMetricSpec){ .id = id, .label = label, .detail_label = _ ("CPU"), .rank = rank });
  EmberFlatSample remainder = { .ticks = self->total };

  for (guint i = 0; i < samples->len; i++)
    {
      ember_flat_builder_add_sample (self->flat_builder, metric, &g_array_index (samples, EmberFlatSample, i), 1);
      ember_subtract_saturating (&remainder.ticks, g_array_index (samples, EmberFlatSample, i).ticks);
    }

  if (remainder.ticks > 0)
    {
      remainder.frame = ember_flat_builder_get_other_frame (self->flat_builder, EMBER_STR_NONE);
      remainder.thread = ember_flat_builder_get_unknown_thread (self->flat_builder);
      ember_flat_builder_add_sample (self->flat_builder, metric, &remainder, 1);
    }
  return metric;
}

/* Replaces the samples of each joinable function in `thread_samples` by its `offset_samples`. Returns whether all
 * functions with offsets were joinable. */
static bool
join_offset_samples (const MergeContext *self, GArray *thread_samples, const GArray *offset_samples)
{
  bool is_all_joined = true;
  guint n_unjoined = 0;

  for (guint i = 0; i < thread_samples->len; i++)
    {
      const EmberFlatSample *sample = &g_array_index (thread_samples, EmberFlatSample, i);
      FunctionTotals *totals = get_totals (self, sample);

      totals->has_several_threads |=
          totals->thread_ticks > 0 && (totals->thread != sample->thread || totals->detail != sample->detail);
      totals->thread_ticks += sample->ticks;
      totals->thread = sample->thread;
      totals->detail = sample->detail;
    }

  for (guint i = 0; i < thread_samples->len; i++)
    if (!is_joinable (get_totals (self, &g_array_index (thread_samples, EmberFlatSample, i))))
      g_array_index (thread_samples, EmberFlatSample, n_unjoined++) =
          g_array_index (thread_samples, EmberFlatSample, i);
  g_array_set_size (thread_samples, n_unjoined);

  for (guint i = 0; i < offset_samples->len; i++)
    {
      const EmberFlatSample *sample = &g_array_index (offset_samples, EmberFlatSample, i);
      const FunctionTotals *totals = get_totals (self, sample);

      if (is_joinable (totals))
        g_array_append_vals (thread_samples,
                             &(EmberFlatSample){ sample->frame, totals->thread, totals->detail, sample->ticks }, 1);
      else
        is_all_joined &= !totals->has_offsets;
    }
  return is_all_joined;
}

void
ember_tprof_add_metrics (EmberFlatBuilder *flat_builder, const EmberTprofSections *sections, guint64 total)
{
  g_autofree FunctionTotals *function_totals =
      ember_new_large (FunctionTotals, ember_symbols_count_functions (flat_builder->import->symbols));
  const MergeContext self = { flat_builder, function_totals, total };
  g_autoptr (GArray) offset_samples = collect_offset_samples (&self, sections);
  const bool has_threads = sections->by_thread != nullptr && sections->by_thread->samples->len > 0;
  const bool is_joined = !has_threads || offset_samples->len == 0 ||
                         join_offset_samples (&self, sections->by_thread->samples, offset_samples);

  add_metric (&self, "ticks", _ ("Ticks"), 0, has_threads ? sections->by_thread->samples : offset_samples);
  if (is_joined)
    return;

  add_metric (&self, "ticks-by-offset", _ ("Ticks by offset"), 1, offset_samples);
  ember_builder_add_notice (
      flat_builder->import->builder, "separate-breakdowns", nullptr, _ ("Lines are in another metric"), "%s",
      _ ("The report counts the same ticks once by thread and once by offset. For the lines and instructions of a "
         "function that ran in several threads, choose the metric “Ticks by offset” (ticks-by-offset)."));
}
