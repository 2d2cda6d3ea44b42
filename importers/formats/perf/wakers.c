#include "importers/formats/perf/wakers.h"

#include <glib/gi18n.h>

/* Another CPU can begin to wake a thread while that is still leaving its CPU. In nanoseconds. */
static constexpr gint64 MAX_WAKEUP_LEAD = 50000;

/* The frame between the two stacks, and the same text as a detail. */
typedef struct
{
  EmberFrameId frame;
  EmberDetailId detail;
} WakerLabel;

struct EmberPerfWakers
{
  const EmberProfile *profile;
  EmberMetric *metric;
  EmberPerfRecordKind kind;
  GHashTable *last_wakeups; /* from the tid that is woken to an EmberPerfDeferredRecord */
  GArray *thread_labels;    /* WakerLabel by EmberThreadId; zeroed until it is needed */
  WakerLabel interrupt_label;
  WakerLabel unknown_label;
  GArray *frames;
};

static WakerLabel
add_label (EmberSymbols *symbols, const char *frame_name, const char *detail)
{
  return (WakerLabel){ ember_symbols_add_pseudo_frame (symbols, frame_name),
                       ember_symbols_add_detail (symbols, ember_str (detail)) };
}

static bool
has_kind (const GArray *records, EmberPerfRecordKind kind)
{
  for (guint i = 0; i < records->len; i++)
    if (g_array_index (records, EmberPerfDeferredRecord, i).kind == kind)
      return true;
  return false;
}

EmberPerfWakers *
ember_perf_wakers_new (EmberBuilder *builder, const GArray *records)
{
  /* sched_waking always runs in the waker. sched_wakeup can run in an interrupt on the CPU of the woken thread. */
  const EmberPerfRecordKind kind = has_kind (records, EMBER_PERF_WAKING) ? EMBER_PERF_WAKING : EMBER_PERF_WAKEUP;
  const EmberProfile *profile = ember_builder_get_profile (builder);

  if (!has_kind (records, kind))
    return nullptr;

  EmberPerfWakers *self = g_new (EmberPerfWakers, 1);
  /* It repeats the time of "off-cpu", so it is not marked as a wait. */
  const EmberMetricSpec spec = { .id = "wakers",
                                 .label = _ ("Blocked, with the waker"),
                                 .detail_label = _ ("Waker"),
                                 .unit = EMBER_UNIT_NANOSECONDS,
                                 .rank = EMBER_PERF_RANK_OFF_CPU + 2 };

  *self = (EmberPerfWakers){ .profile = profile,
                             .metric = ember_builder_add_metric (builder, &spec),
                             .kind = kind,
                             .last_wakeups = g_hash_table_new (nullptr, nullptr),
                             .thread_labels = g_array_new (false, true, sizeof (WakerLabel)),
                             .interrupt_label = add_label (profile->symbols, "[woken by an interrupt]", "interrupt"),
                             .unknown_label = add_label (profile->symbols, "[waker not recorded]", "not recorded"),
                             .frames = g_array_new (false, false, sizeof (EmberFrameId)) };
  g_array_set_size (self->thread_labels, ember_symbols_count_threads (profile->symbols));
  return self;
}

void
ember_perf_wakers_free (EmberPerfWakers *self)
{
  g_hash_table_unref (self->last_wakeups);
  g_array_unref (self->thread_labels);
  g_array_unref (self->frames);
  g_free (self);
}

void
ember_perf_wakers_add_record (EmberPerfWakers *self, const EmberPerfDeferredRecord *record)
{
  if (record->kind == self->kind)
    g_hash_table_insert (self->last_wakeups, GINT_TO_POINTER (record->payload.wakeup.tid), (gpointer) record);
}

static WakerLabel
get_thread_label (EmberPerfWakers *self, EmberThreadId id)
{
  WakerLabel *label = &g_array_index (self->thread_labels, WakerLabel, id);

  if (label->detail == EMBER_NO_DETAIL)
    {
      const EmberThread *thread = ember_symbols_get_thread (self->profile->symbols, id);
      g_autofree char *frame_name = g_strdup_printf ("[woken by %s]", thread->name);
      g_autofree char *detail = g_strdup_printf ("%s (%" G_GINT64_FORMAT ")", thread->name, thread->tid);

      *label = add_label (self->profile->symbols, frame_name, detail);
    }
  return *label;
}

/* Returns the index of the first frame of `stack` that is in an interrupt handler, or EMBER_NONE. The frames before it
 * belong to whatever was interrupted. */
static guint32
find_interrupt_entry (const EmberSymbols *symbols, const EmberStackSegment *stack, bool is_from_interrupt)
{
  static const char *const entry_prefixes[] = { "asm_sysvec_",
                                                "asm_common_interrupt",
                                                "apic_timer_interrupt",
                                                "ret_from_intr",
                                                "el1h_64_irq",
                                                "el0t_64_irq",
                                                "el1_irq",
                                                "el0_irq",
                                                nullptr };
  guint32 index = stack->length;

  for (; index > 0 && ember_symbols_get_frame (symbols, stack->frames[index - 1])->kind == EMBER_FRAME_KIND_KERNEL;
       index--)
    {
      const char *name = ember_symbols_get_frame_function (symbols, stack->frames[index - 1])->name;

      if (ember_str_has_any_prefix (ember_str (name), entry_prefixes))
        return index - 1;
    }
  return is_from_interrupt ? index : EMBER_NONE;
}

void
ember_perf_wakers_add_interval (EmberPerfWakers *self, EmberWriter *writer, EmberSample interval)
{
  const EmberSymbols *symbols = self->profile->symbols;
  gconstpointer tid = GINT_TO_POINTER (ember_symbols_get_thread (symbols, interval.thread)->tid);
  const EmberPerfDeferredRecord *wakeup = g_hash_table_lookup (self->last_wakeups, tid);
  const EmberStackSegment *waiter_stack = ember_stacks_get (self->profile->stacks, interval.stack);
  EmberStackSegment waker_stack = {};
  WakerLabel label = self->unknown_label;
  guint32 first_frame = 0;

  if (wakeup != nullptr && (interval.time == EMBER_NO_TIME || wakeup->time >= interval.time - MAX_WAKEUP_LEAD))
    {
      waker_stack = *ember_stacks_get (self->profile->stacks, wakeup->stack);
      first_frame = find_interrupt_entry (symbols, &waker_stack, wakeup->payload.wakeup.is_from_interrupt);
      label = first_frame != EMBER_NONE ? self->interrupt_label : get_thread_label (self, wakeup->thread);
      if (first_frame == EMBER_NONE)
        first_frame = waker_stack.frames[0] == EMBER_FRAME_TRUNCATED || wakeup->stack == EMBER_STACK_NO_STACK;
    }
  g_hash_table_remove (self->last_wakeups, tid);

  g_array_set_size (self->frames, 0);
  if (interval.stack != EMBER_STACK_NO_STACK)
    g_array_append_vals (self->frames, waiter_stack->frames, waiter_stack->length);
  g_array_append_val (self->frames, label.frame);
  if (first_frame < waker_stack.length)
    g_array_append_vals (self->frames, waker_stack.frames + first_frame, waker_stack.length - first_frame);
  interval.stack = ember_writer_add_stack (writer, &g_array_index (self->frames, EmberFrameId, 0), self->frames->len);
  interval.detail = label.detail;
  ember_writer_add_sample (writer, self->metric, &interval);
}
