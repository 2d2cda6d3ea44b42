/* Tests the perf record sink without the text parser. */
#include "importers/common/names/native.h"
#include "importers/formats/perf/sink.h"

typedef struct
{
  EmberBuilder *builder;
  EmberWriter *writer;
  EmberPerfSink *sink;
  EmberProfile *profile;
} Fixture;

static void
set_up_fixture (Fixture *fixture, gconstpointer user_data)
{
  fixture->builder = ember_builder_new ();
  fixture->writer = ember_writer_new (fixture->builder);
  fixture->sink = ember_perf_sink_new (fixture->builder, ember_builder_link_cancellable (fixture->builder, nullptr));
}

static void
tear_down_fixture (Fixture *fixture, gconstpointer user_data)
{
  ember_profile_unref (fixture->profile);
  ember_perf_sink_free (fixture->sink);
  ember_builder_free (fixture->builder);
}

static void
finish_profile (Fixture *fixture)
{
  g_autoptr (GError) error = nullptr;

  ember_writer_free (fixture->writer);
  ember_perf_sink_finish (fixture->sink);
  fixture->profile = ember_builder_finish (fixture->builder, &error);
  g_assert_no_error (error);
}

static EmberStackId
add_stack (Fixture *fixture, const char *function_name)
{
  EmberSymbols *symbols = ember_builder_get_symbols (fixture->builder);
  const EmberFrameId frame = ember_symbols_add_function_frame (
      symbols, ember_native_add_function (symbols, ember_str (function_name), ember_str ("/app")),
      EMBER_FRAME_KIND_NATIVE);

  return ember_writer_add_stack (fixture->writer, &frame, 1);
}

/* Adds a record of thread 7, ordered by its time. `event_name` is nullptr for a side-band record. */
static void
add_record (Fixture *fixture, guint worker_index, const char *event_name, EmberPerfRecord record)
{
  const EmberPerfTaskFields task = { .comm = ember_str ("app"), .has_tid = true, .pid = 6, .tid = 7, .cpu = 0 };

  record.order = (guint64) record.time;
  record.task_index = ember_perf_sink_add_task (fixture->sink, worker_index, &task);
  if (event_name != nullptr)
    {
      record.event_index = ember_perf_sink_add_event (fixture->sink, worker_index,
                                                      &(EmberPerfEventSpec){ .name = ember_str (event_name) });
      record.kind = ember_perf_sink_get_event (fixture->sink, worker_index, record.event_index)->kind;
      record.chain_depth = 1;
    }
  ember_perf_sink_add_record (fixture->sink, worker_index, fixture->writer, &record);
}

static EmberSample
get_only_sample (Fixture *fixture, const char *metric_id)
{
  const EmberMetric *metric = ember_profile_find_metric (fixture->profile, metric_id);

  g_assert_nonnull (metric);
  g_assert_cmpuint (metric->total.count, ==, 1);
  return ember_batch_get (&g_array_index (metric->batches, EmberBatch, 0), 0);
}

static void
test_off_cpu (Fixture *fixture, gconstpointer user_data)
{
  const EmberStackId stack = add_stack (fixture, "read_block");
  EmberSample blocked;

  /* The later records arrive first, and from another worker. */
  add_record (fixture, 1, nullptr, (EmberPerfRecord){ .kind = EMBER_PERF_SWITCH_IN, .time = 1510 });
  add_record (fixture, 1, nullptr,
              (EmberPerfRecord){ .kind = EMBER_PERF_SWITCH_OUT, .time = 2000, .payload.context_switch.state = 'R' });
  add_record (fixture, 0, nullptr, (EmberPerfRecord){ .kind = EMBER_PERF_SWITCH_IN, .time = 2030 });
  add_record (fixture, 2, "sched:sched_switch",
              (EmberPerfRecord){ .time = 1000, .stack = stack, .payload.context_switch = { 7, 0, 'D' } });
  add_record (fixture, 2, nullptr, (EmberPerfRecord){ .kind = EMBER_PERF_SWITCH_OUT, .time = 1010 });
  finish_profile (fixture);

  blocked = get_only_sample (fixture, "off-cpu");
  g_assert_cmpuint (blocked.cost.weight, ==, 500);
  g_assert_cmpint (blocked.time, ==, 1010);
  g_assert_cmpuint (blocked.stack, ==, stack);
  g_assert_cmpstr (ember_symbols_get_detail (fixture->profile->symbols, blocked.detail), ==, "uninterruptible");
  g_assert_cmpstr (ember_symbols_get_thread (fixture->profile->symbols, blocked.thread)->name, ==, "app");
  g_assert_cmpuint (get_only_sample (fixture, "preempted").cost.weight, ==, 30);
}

static void
test_block_io (Fixture *fixture, gconstpointer user_data)
{
  const EmberStackId stack = add_stack (fixture, "submit");
  const EmberPerfBlockRequest request = { .device = 8 << 20, .sector = 800, .n_bytes = 4096 };
  const EmberPerfBlockRequest other_device = { .device = 9 << 20, .sector = 800 };

  add_record (fixture, 1, "block:block_rq_issue",
              (EmberPerfRecord){ .time = 100, .stack = stack, .payload.request = request });
  add_record (fixture, 0, "block:block_rq_complete", (EmberPerfRecord){ .time = 200, .payload.request = other_device });
  add_record (fixture, 0, "block:block_rq_complete", (EmberPerfRecord){ .time = 350, .payload.request = request });
  finish_profile (fixture);

  g_assert_cmpuint (get_only_sample (fixture, "block-bytes").cost.weight, ==, 4096);
  g_assert_cmpuint (get_only_sample (fixture, "block-latency").cost.weight, ==, 250);
  g_assert_cmpuint (get_only_sample (fixture, "block-latency").stack, ==, stack);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, nullptr);
  g_test_add ("/perf-sink/off-cpu", Fixture, nullptr, set_up_fixture, test_off_cpu, tear_down_fixture);
  g_test_add ("/perf-sink/block-io", Fixture, nullptr, set_up_fixture, test_block_io, tear_down_fixture);
  return g_test_run ();
}
