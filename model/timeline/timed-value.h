/* The input of the indices in this directory. All their times are nanoseconds after the capture's start. */
#pragma once

#include "model/store/profile.h"

/* A value over [start, end). It is an instant if the two are equal. */
typedef struct
{
  gint64 start;
  gint64 end;
  double value;
  EmberThreadId thread; /* or EMBER_NONE */
} EmberTimedValue;

/* `time` is on the recorder's clock. The interval is clamped to the capture. */
static inline EmberTimedValue
ember_make_timed_value (const EmberProfile *profile, gint64 time, gint64 duration, double value, EmberThreadId thread)
{
  const gint64 start = CLAMP (time, profile->start, profile->end - 1);
  const gint64 end = duration > 0 ? CLAMP (time + duration, start, profile->end) : start;

  return (EmberTimedValue) { start - profile->start, end - profile->start, value, thread };
}

/* Returns the number of `times` that are less than `time`. They are sorted, and the result is at least `min_count`. The
 * cost is logarithmic in the distance between the two. */
static inline gsize
ember_count_times_before (const double *times, gsize n_times, gsize min_count, double time)
{
  gsize low = min_count, high = min_count;

  for (gsize step = 1; high < n_times && times[high] < time; step *= 2)
    {
      low = high + 1;
      high = MIN (high + step, n_times);
    }
  while (low < high)
    {
      const gsize middle = low + (high - low) / 2;

      if (times[middle] < time)
        low = middle + 1;
      else
        high = middle;
    }
  return low;
}
