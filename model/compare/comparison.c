#include "model/compare/comparison.h"

#include <glib/gi18n.h>

#include "model/base/limits.h"
#include "model/compare/matching.h"
#include "model/compare/metric-pairing.h"
#include "model/store/merged-threads.h"
#include "model/store/writer.h"

#define BASELINE_PREFIX "before:"

typedef struct
{
  EmberProfile *profile;
  EmberCaptureMap *map;
  EmberStackId *first_stacks; /* by metric index: the new handle of its stack 0, or EMBER_NONE before it is loaded */
} CaptureState;

/* A capture's part of a metric of the comparison. */
typedef struct
{
  CaptureState *state;
  const EmberMetric *metric;
  guint capture_index;
} MetricPart;

typedef struct
{
  EmberFrameMatcher *matcher;
  GArray *captures[EMBER_N_SIDES]; /* EmberCapture */
  GHashTable *capture_states;      /* EmberProfile to CaptureState. A profile may be listed more than once */
  GHashTable *parts;               /* the key of a metric to its GArray of MetricPart */
} Comparison;

static void
capture_clear (gpointer capture)
{
  ember_profile_unref (((EmberCapture *) capture)->profile);
}

static void
capture_state_free (gpointer data)
{
  CaptureState *state = data;

  g_free (state->first_stacks);
  g_free (state);
}

static const EmberCapture *
get_capture (const Comparison *self, EmberComparisonSide side, guint index)
{
  return &g_array_index (self->captures[side], EmberCapture, index);
}

static bool
is_merge (const Comparison *self)
{
  return self->captures[EMBER_SIDE_BASELINE]->len == 0;
}

static void
comparison_free (gpointer data)
{
  Comparison *self = data;

  g_hash_table_unref (self->parts);
  ember_frame_matcher_free (self->matcher);
  g_hash_table_unref (self->capture_states);
  for (EmberComparisonSide side = 0; side < EMBER_N_SIDES; side++)
    g_array_unref (self->captures[side]);
  g_free (self);
}

/* Moves the stacks of the metrics that the capture has loaded since the last call. */
static void
move_stacks (const CaptureState *state, EmberBuilder *builder)
{
  g_autofree EmberFrameId *frame_map = ember_capture_map_dup_frames (state->map);
  const EmberStackId first_stack =
      ember_stacks_move (ember_builder_get_profile (builder)->stacks, state->profile->stacks, frame_map);

  for (guint i = 0; i < state->profile->metrics->len; i++)
    if (state->first_stacks[i] == EMBER_NONE &&
        ((const EmberMetric *) g_ptr_array_index (state->profile->metrics, i))->loaded)
      state->first_stacks[i] = first_stack;
}

static void
add_capture_state (Comparison *self, EmberProfile *profile, EmberCaptureMap *map, EmberBuilder *builder)
{
  CaptureState *state = g_new (CaptureState, 1);

  *state = (CaptureState){ profile, map, g_new (EmberStackId, profile->metrics->len) };
  for (guint i = 0; i < profile->metrics->len; i++)
    state->first_stacks[i] = EMBER_NONE;
  g_hash_table_insert (self->capture_states, profile, state);
  move_stacks (state, builder);
}

static Comparison *
comparison_new (const EmberComparisonSpec *spec, EmberBuilder *builder)
{
  const EmberCaptureGroup groups[] = { [EMBER_SIDE_BASELINE] = spec->baseline,
                                       [EMBER_SIDE_CANDIDATE] = spec->candidate };
  EmberSymbols *symbols = ember_builder_get_symbols (builder);
  Comparison *self = g_new0 (Comparison, 1);

  self->parts = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, (GDestroyNotify) g_array_unref);
  for (EmberComparisonSide side = 0; side < EMBER_N_SIDES; side++)
    {
      self->captures[side] = g_array_new (false, false, sizeof (EmberCapture));
      g_array_set_clear_func (self->captures[side], capture_clear);
      for (guint i = 0; i < groups[side].n_captures; i++)
        {
          const EmberCapture capture = { ember_profile_ref (groups[side].captures[i].profile),
                                         ember_symbols_add_string (symbols,
                                                                   ember_str (groups[side].captures[i].name)) };

          g_array_append_val (self->captures[side], capture);
        }
    }

  self->matcher = ember_frame_matcher_new (self->captures, symbols, spec->finders);
  self->capture_states = g_hash_table_new_full (nullptr, nullptr, nullptr, capture_state_free);
  for (EmberComparisonSide side = 0; side < EMBER_N_SIDES; side++)
    for (guint i = 0; i < groups[side].n_captures; i++)
      if (!g_hash_table_contains (self->capture_states, groups[side].captures[i].profile))
        add_capture_state (self, groups[side].captures[i].profile, ember_frame_matcher_get_map (self->matcher, side, i),
                           builder);
  return self;
}

static bool
copy_samples (const MetricPart *part,
              EmberBuilder *builder,
              EmberWriter *writer,
              EmberMetric *metric,
              GCancellable *cancellable,
              GError **error)
{
  const CaptureState *state = part->state;
  const GArray *batches = ember_profile_get_samples (state->profile, part->metric, cancellable, error);

  if (batches == nullptr)
    return false;
  if (state->first_stacks[part->metric->index] == EMBER_NONE)
    move_stacks (state, builder);

  ember_writer_set_decimals (writer, part->metric->decimals);
  for (guint i = 0; i < batches->len && !g_cancellable_is_cancelled (cancellable); i++)
    for (guint32 j = 0; j < g_array_index (batches, EmberBatch, i).length; j++)
      {
        EmberSample sample = ember_batch_get (&g_array_index (batches, EmberBatch, i), j);

        if (sample.time != EMBER_NO_TIME)
          sample.time -= state->profile->start;
        sample.stack += state->first_stacks[part->metric->index];
        sample.thread = ember_capture_map_get_thread (state->map, sample.thread);
        sample.detail = ember_capture_map_get_detail (state->map, sample.detail);
        ember_writer_add_sample (writer, metric, &sample);
      }
  return true;
}

/* `cancellable` is the builder's. */
static bool
load_metric (const GArray *parts, EmberBuilder *builder, EmberMetric *metric, GCancellable *cancellable, GError **error)
{
  g_autoptr (GError) cause = nullptr;

  for (guint i = 0; i < parts->len; i++)
    {
      g_autoptr (EmberWriter) writer = ember_writer_new (builder);

      ember_writer_seek (writer, g_array_index (parts, MetricPart, i).capture_index);
      if (!copy_samples (&g_array_index (parts, MetricPart, i), builder, writer, metric, cancellable, &cause))
        break;
    }
  if (!ember_builder_check (builder, error))
    return false;
  if (cause == nullptr)
    return true;
  g_propagate_error (error, g_steal_pointer (&cause));
  return false;
}

/* Gives a lazily loaded metric the total and the threads of one of its parts. */
static void
count_samples (const MetricPart *part, EmberBuilder *builder, EmberMetric *metric)
{
  g_autoptr (EmberWriter) writer = ember_writer_new (builder);
  EmberSample sample = { .time = EMBER_NO_TIME, .cost = part->metric->total };

  for (EmberThreadId thread = 0; thread < part->metric->thread_mask->len; thread++)
    {
      if (!ember_metric_has_thread (part->metric, thread))
        continue;
      sample.thread = ember_capture_map_get_thread (part->state->map, thread);
      ember_writer_count_sample (writer, metric, &sample);
      sample.cost = (EmberCost){};
    }
  metric->has_times |= part->metric->has_times;
  metric->has_details |= part->metric->has_details;
}

static EmberProfile *
load_metric_lazily (
    EmberProfile *profile, const char *key, gpointer user_data, GCancellable *cancellable, GError **error)
{
  const Comparison *self = user_data;
  g_autoptr (EmberBuilder) builder = ember_builder_new_for_lazy_load (profile);
  EmberMetric *metric = ember_builder_add_metric (builder, &ember_profile_find_metric (profile, key)->spec);

  if (!load_metric (g_hash_table_lookup (self->parts, key), builder, metric,
                    ember_builder_link_cancellable (builder, cancellable), error))
    return nullptr;
  return ember_builder_finish (builder, error);
}

/* Returns a new array of MetricPart with each capture's counterpart of `metric`, which is one of the first candidate's.
 * Returns nullptr if a capture lacks it, or if the units differ, since the parts are added up. */
static GArray *
find_parts (const Comparison *self, EmberComparisonSide side, const EmberMetric *metric)
{
  g_autoptr (GArray) parts = g_array_new (false, false, sizeof (MetricPart));

  for (guint i = 0; i < self->captures[side]->len; i++)
    {
      CaptureState *state = g_hash_table_lookup (self->capture_states, get_capture (self, side, i)->profile);
      const MetricPart part = {
        state,
        ember_metric_find_counterpart (metric, get_capture (self, EMBER_SIDE_CANDIDATE, 0)->profile, state->profile), i
      };

      if (part.metric == nullptr ||
          (i > 0 && part.metric->spec.unit != g_array_index (parts, MetricPart, 0).metric->spec.unit))
        return nullptr;
      g_array_append_val (parts, part);
    }
  return g_steal_pointer (&parts);
}

/* With a null `source`, copies the notices about the whole capture. */
static void
copy_notices (const EmberCapture *capture, const EmberMetric *source, EmberBuilder *builder, const EmberMetric *target)
{
  for (guint i = 0; i < capture->profile->notices->len; i++)
    {
      const EmberNotice *notice = &g_array_index (capture->profile->notices, EmberNotice, i);

      if (notice->metric == source)
        ember_builder_add_notice (builder, notice->kind, target, notice->summary, _ ("%s: %s"), capture->name,
                                  notice->message);
    }
}

static char *
describe_side (const GArray *captures)
{
  const char *first_name = g_array_index (captures, EmberCapture, 0).name;

  if (captures->len == 1)
    return g_strdup (first_name);
  return g_strdup_printf (_ ("%s and %u more"), first_name, captures->len - 1);
}

static EmberMetric *
add_metric (
    Comparison *self, EmberComparisonSide side, const char *id, guint rank, GArray *parts, EmberBuilder *builder)
{
  EmberMetricSpec spec = g_array_index (parts, MetricPart, 0).metric->spec;
  char *key = g_strconcat (side == EMBER_SIDE_BASELINE ? BASELINE_PREFIX : "", id, nullptr);
  EmberMetric *metric;

  spec.id = key;
  spec.rank = rank + (side == EMBER_SIDE_BASELINE ? EMBER_MAX_METRICS : 0);
  metric = ember_builder_add_metric (builder, &spec);
  metric->captures = self->captures[side];
  g_hash_table_insert (self->parts, key, g_array_ref (parts));
  for (guint i = 0; i < parts->len; i++)
    {
      const EmberCapture *capture = get_capture (self, side, g_array_index (parts, MetricPart, i).capture_index);
      const EmberMetric *source = g_array_index (parts, MetricPart, i).metric;

      if (source->has_times)
        ember_builder_extend_time_range (builder, 0, capture->profile->end - capture->profile->start);
      copy_notices (capture, source, builder, metric);
      if (!is_merge (self) && !g_str_equal (source->spec.id, id))
        ember_builder_add_notice (builder, "different-metrics", metric, _ ("Different metrics"),
                                  _ ("The metric “%s” of %s is compared with the metric “%s” of %s."), source->spec.id,
                                  capture->name, id, get_capture (self, EMBER_SIDE_CANDIDATE, 0)->name);
    }
  return metric;
}

/* Totals can be counted without the samples only if all parts have the same scale. */
static bool
has_decimals (const GArray *parts)
{
  for (guint i = 0; i < parts->len; i++)
    if (g_array_index (parts, MetricPart, i).metric->decimals > 0)
      return true;
  return false;
}

/* Loads the samples of `metric` now if `is_requested`, and otherwise on demand. */
static bool
fill_metric (const GArray *parts,
             bool is_requested,
             EmberBuilder *builder,
             EmberMetric *metric,
             GCancellable *cancellable,
             GError **error)
{
  if (is_requested || has_decimals (parts))
    return load_metric (parts, builder, metric, cancellable, error);
  for (guint i = 0; i < parts->len; i++)
    count_samples (&g_array_index (parts, MetricPart, i), builder, metric);
  return true;
}

/* Adds a metric of the first candidate for both sides, unless a capture has no counterpart. */
static bool
add_metric_pair (Comparison *self,
                 const EmberMetric *reference,
                 bool is_requested,
                 EmberBuilder *builder,
                 GCancellable *cancellable,
                 GError **error)
{
  g_autoptr (GArray) baseline_parts = find_parts (self, EMBER_SIDE_BASELINE, reference);
  g_autoptr (GArray) candidate_parts = find_parts (self, EMBER_SIDE_CANDIDATE, reference);
  g_autofree char *baseline_name = describe_side (self->captures[EMBER_SIDE_BASELINE]);
  g_autofree char *candidate_name = describe_side (self->captures[EMBER_SIDE_CANDIDATE]);
  EmberMetric *metrics[EMBER_N_SIDES];

  if (baseline_parts == nullptr || candidate_parts == nullptr || g_str_has_prefix (reference->spec.id, BASELINE_PREFIX))
    return true;

  for (EmberComparisonSide side = 0; side < EMBER_N_SIDES; side++)
    {
      GArray *parts = side == EMBER_SIDE_BASELINE ? baseline_parts : candidate_parts;

      metrics[side] = add_metric (self, side, reference->spec.id, reference->index, parts, builder);
      if (!fill_metric (parts, is_requested, builder, metrics[side], cancellable, error))
        return false;
    }
  ember_builder_pair_metrics (builder, metrics[EMBER_SIDE_BASELINE], baseline_name, metrics[EMBER_SIDE_CANDIDATE],
                              candidate_name);
  return true;
}

/* Returns a new array of MetricPart with `reference`, of the capture with `first_index`, and its counterparts of the
 * same unit in the later captures. Adds them to `merged_metrics`, and skips those that are in it. */
static GArray *
find_merged_parts (const Comparison *self, guint first_index, const EmberMetric *reference, GHashTable *merged_metrics)
{
  const EmberProfile *first = get_capture (self, EMBER_SIDE_CANDIDATE, first_index)->profile;
  GArray *parts = g_array_new (false, false, sizeof (MetricPart));

  for (guint i = first_index; i < self->captures[EMBER_SIDE_CANDIDATE]->len; i++)
    {
      CaptureState *state =
          g_hash_table_lookup (self->capture_states, get_capture (self, EMBER_SIDE_CANDIDATE, i)->profile);
      const EmberMetric *metric =
          state->profile->metrics->len > 0 ? ember_metric_find_counterpart (reference, first, state->profile) : nullptr;

      if (metric == nullptr || metric->spec.unit != reference->spec.unit ||
          (!g_str_equal (metric->spec.id, reference->spec.id) &&
           ember_profile_find_metric (first, metric->spec.id) != nullptr))
        continue;
      if (g_hash_table_add (merged_metrics, (gpointer) metric))
        g_array_append_vals (parts, &(MetricPart){ state, metric, i }, 1);
    }
  return parts;
}

static void
add_merge_notices (const Comparison *self, const GArray *parts, EmberBuilder *builder, const EmberMetric *metric)
{
  const guint n_captures = self->captures[EMBER_SIDE_CANDIDATE]->len;
  const MetricPart *first = &g_array_index (parts, MetricPart, 0);

  if (parts->len < n_captures)
    ember_builder_add_notice (builder, "partial-metric", metric, _ ("Not in all files"),
                              _ ("The metric “%s” is in only %u of the %u files."), metric->spec.id, parts->len,
                              n_captures);
  for (const MetricPart *part = first; part < first + parts->len; part++)
    if (!g_str_equal (part->metric->spec.id, first->metric->spec.id))
      ember_builder_add_notice (builder, "different-metrics", metric, _ ("Different metrics"),
                                _ ("The metric “%s” of %s is added to the metric “%s”."), part->metric->spec.id,
                                get_capture (self, EMBER_SIDE_CANDIDATE, part->capture_index)->name, metric->spec.id);
}

static bool
add_merged_metrics (
    Comparison *self, const char *requested_id, EmberBuilder *builder, GCancellable *cancellable, GError **error)
{
  g_autoptr (GHashTable) merged_metrics = g_hash_table_new (nullptr, nullptr);

  for (guint i = 0; i < self->captures[EMBER_SIDE_CANDIDATE]->len; i++)
    for (guint j = 0; j < get_capture (self, EMBER_SIDE_CANDIDATE, i)->profile->metrics->len; j++)
      {
        const EmberMetric *reference =
            g_ptr_array_index (get_capture (self, EMBER_SIDE_CANDIDATE, i)->profile->metrics, j);

        if (g_hash_table_contains (merged_metrics, reference))
          continue;

        const guint rank = g_hash_table_size (self->parts);
        g_autoptr (GArray) parts = find_merged_parts (self, i, reference, merged_metrics);
        g_autofree char *id = g_strdup (reference->spec.id);

        /* Another capture has this id with another unit. */
        while (g_hash_table_contains (self->parts, id))
          {
            g_autofree char *used_id = id;

            id = g_strdup_printf ("%s:%s", used_id, ember_unit_get_id (reference->spec.unit));
          }

        EmberMetric *metric = add_metric (self, EMBER_SIDE_CANDIDATE, id, rank, parts, builder);

        add_merge_notices (self, parts, builder, metric);
        if (!fill_metric (parts, requested_id != nullptr ? g_str_equal (requested_id, id) : rank == 0, builder, metric,
                          cancellable, error))
          return false;
      }
  return true;
}

static void
add_metadata (const Comparison *self, EmberBuilder *builder)
{
  const EmberProfile *candidate = get_capture (self, EMBER_SIDE_CANDIDATE, 0)->profile;
  EmberProfile *profile = ember_builder_get_profile (builder);

  profile->format = is_merge (self) ? "merge" : "comparison";
  profile->format_name = is_merge (self) ? _ ("Merged captures") : _ ("Comparison");
  profile->kind = candidate->kind;
  for (EmberComparisonSide side = 0; side < EMBER_N_SIDES; side++)
    for (guint i = 0; i < self->captures[side]->len; i++)
      {
        const EmberCapture *capture = get_capture (self, side, i);

        if (capture->profile->kind != candidate->kind)
          profile->kind = EMBER_CAPTURE_KIND_SAMPLED;
        if (is_merge (self))
          ember_builder_add_metadata (builder, "file", _ ("File"), ember_str (capture->name));
        else if (side == EMBER_SIDE_BASELINE)
          ember_builder_add_metadata (builder, "before", _ ("Before"), ember_str (capture->name));
        else
          ember_builder_add_metadata (builder, "after", _ ("After"), ember_str (capture->name));
        copy_notices (capture, nullptr, builder, nullptr);
      }
  ember_builder_add_metadata (builder, "java.version", _ ("Java version"),
                              ember_str (ember_profile_get_metadata (candidate, "java.version")));
}

EmberProfile *
ember_comparison_build (const EmberComparisonSpec *spec, GCancellable *cancellable, GError **error)
{
  g_return_val_if_fail (spec->candidate.n_captures > 0 && spec->candidate.n_captures <= EMBER_MAX_MERGED_CAPTURES,
                        nullptr);

  const EmberCapture *baseline = spec->baseline.captures, *candidate = spec->candidate.captures;
  g_autoptr (EmberBuilder) builder = ember_builder_new ();
  GCancellable *builder_cancellable = ember_builder_link_cancellable (builder, cancellable);
  Comparison *self = comparison_new (spec, builder);

  ember_builder_set_lazy_loader (builder, load_metric_lazily, self, comparison_free);
  ember_builder_set_metric_limit (builder, EMBER_N_SIDES * EMBER_MAX_METRICS);
  add_metadata (self, builder);
  if (is_merge (self))
    return add_merged_metrics (self, spec->metric, builder, builder_cancellable, error)
               ? ember_builder_finish (builder, error)
               : nullptr;
  for (guint i = 0; i < candidate->profile->metrics->len; i++)
    {
      const EmberMetric *metric = g_ptr_array_index (candidate->profile->metrics, i);
      const bool is_requested =
          spec->metric != nullptr ? g_str_equal (spec->metric, metric->spec.id) : g_hash_table_size (self->parts) == 0;

      if (!add_metric_pair (self, metric, is_requested, builder, builder_cancellable, error))
        return nullptr;
    }
  if (g_hash_table_size (self->parts) > 0)
    return ember_builder_finish (builder, error);

  const EmberMetricSpec *baseline_spec = &ember_profile_find_metric (baseline->profile, nullptr)->spec;
  const EmberMetricSpec *candidate_spec = &ember_profile_find_metric (candidate->profile, nullptr)->spec;

  g_set_error (error, EMBER_ERROR, EMBER_ERROR_NOT_FOUND,
               _ ("The captures have no metric in common: %s measures “%s” in %s, and %s measures “%s” in %s"),
               baseline->name, baseline_spec->id, ember_unit_get_id (baseline_spec->unit), candidate->name,
               candidate_spec->id, ember_unit_get_id (candidate_spec->unit));
  return nullptr;
}
