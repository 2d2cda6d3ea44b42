#include "importers/formats/perf/derived.h"

#include <glib/gi18n.h>

#include "model/base/hash.h"
#include "model/store/writer.h"

/* A request is identified by its device and first sector. */
static guint
hash_request (gconstpointer key)
{
  const EmberPerfBlockRequest *request = key;

  return (guint) ember_hash_pair (request->device, request->sector);
}

static gboolean
are_requests_equal (gconstpointer a, gconstpointer b)
{
  const EmberPerfBlockRequest *first = a, *second = b;

  return first->device == second->device && first->sector == second->sector;
}

void
ember_perf_derive_block_io (EmberBuilder *builder, const GArray *records)
{
  const char *detail_label = _ ("Device and operation");
  EmberMetric *bytes = ember_builder_add_metric (builder, &(EmberMetricSpec){ .id = "block-bytes",
                                                                              .label = _ ("Block I/O bytes"),
                                                                              .detail_label = detail_label,
                                                                              .unit = EMBER_UNIT_BYTES,
                                                                              .rank = EMBER_PERF_RANK_BLOCK });
  EmberMetric *latency = ember_builder_add_metric (builder, &(EmberMetricSpec){ .id = "block-latency",
                                                                                .label = _ ("Block I/O latency"),
                                                                                .detail_label = detail_label,
                                                                                .unit = EMBER_UNIT_NANOSECONDS,
                                                                                .rank = EMBER_PERF_RANK_BLOCK + 1,
                                                                                .is_wait = true });
  g_autoptr (EmberWriter) writer = ember_writer_new (builder);
  g_autoptr (GHashTable) pending_requests = g_hash_table_new (hash_request, are_requests_equal);

  for (guint i = 0; i < records->len; i++)
    {
      const EmberPerfDeferredRecord *record = &g_array_index (records, EmberPerfDeferredRecord, i);
      const EmberPerfBlockRequest *request = &record->payload.request;
      const EmberPerfDeferredRecord *issue =
          record->kind == EMBER_PERF_BLOCK_COMPLETE ? g_hash_table_lookup (pending_requests, request) : nullptr;

      if (record->kind == EMBER_PERF_BLOCK_ISSUE)
        {
          if (request->n_bytes > 0)
            ember_writer_add_sample (
                writer, bytes,
                &(EmberSample){
                    record->time, 0, { request->n_bytes, 1 }, record->stack, record->thread, request->detail });
          if (record->time != EMBER_NO_TIME)
            g_hash_table_replace (pending_requests, (gpointer) request, (gpointer) record);
        }
      else if (issue != nullptr && record->time >= issue->time)
        {
          const gint64 duration = record->time - issue->time;

          ember_writer_add_sample (writer, latency,
                                   &(EmberSample){ issue->time,
                                                   duration,
                                                   { (guint64) duration, 1 },
                                                   issue->stack,
                                                   issue->thread,
                                                   issue->payload.request.detail });
          if (issue->log_entry != nullptr)
            issue->log_entry->duration = duration;
          g_hash_table_remove (pending_requests, request);
        }
    }
}
