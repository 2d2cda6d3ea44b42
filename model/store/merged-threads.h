/* In a merged profile, each thread belongs to one capture, whose index is in the high bits of the thread's key. */
#pragma once

#include "model/base/hash.h"
#include "model/store/profile.h"

static constexpr guint EMBER_CAPTURE_INDEX_SHIFT = 48;
static constexpr guint EMBER_MAX_MERGED_CAPTURES = 10000;

static inline bool
ember_metric_is_merged (const EmberMetric *self)
{
  return self->captures != nullptr && self->paired_metric == nullptr;
}

/* Returns the key that `thread`, of the capture with `capture_index`, has in a merged profile. */
static inline guint64
ember_thread_get_merged_key (const EmberThread *thread, guint capture_index)
{
  return (guint64) capture_index << EMBER_CAPTURE_INDEX_SHIFT |
         ember_hash_pair (thread->key, capture_index) >> (64 - EMBER_CAPTURE_INDEX_SHIFT);
}

/* `thread` must be of a merged profile. */
static inline guint
ember_thread_get_capture_index (const EmberThread *thread)
{
  return (guint) (thread->key >> EMBER_CAPTURE_INDEX_SHIFT);
}
