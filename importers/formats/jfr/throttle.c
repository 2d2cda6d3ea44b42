#include "importers/formats/jfr/throttle.h"

static constexpr gint64 SECOND = 1000000000;
/* The JDK divides a rate of at least MIN_DIVIDED_RATE events per second among WINDOWS_PER_SECOND windows. */
static constexpr guint MIN_DIVIDED_RATE = 10;
static constexpr guint WINDOWS_PER_SECOND = 5;
static constexpr guint MIN_EVENTS_PER_CHECK = 1024;

typedef struct
{
  gint64 start_time;
  gint64 window;
  guint64 quota; /* events per window; 0 if there is no limit */
  const char *rate;
} Limit;

/* Parses a rate such as "300/s" or "20/m". */
static Limit
parse_limit (gint64 start_time, const char *rate)
{
  EmberStr unit = ember_str (rate);
  const EmberStr amount = ember_str_trim (ember_str_take_until (&unit, '/'));
  Limit limit = { start_time, ember_jfr_parse_time_unit (ember_str_trim (unit)), 0, rate };

  if (limit.window == 0 || !ember_str_to_number (amount, &limit.quota))
    return (Limit){ .start_time = start_time };
  const double events_per_second = (double) limit.quota * (double) SECOND / (double) limit.window;
  if (events_per_second >= MIN_DIVIDED_RATE)
    {
      limit.quota = (guint64) MIN (events_per_second / WINDOWS_PER_SECOND, G_MAXUINT32);
      limit.window = SECOND / WINDOWS_PER_SECOND;
    }
  return limit;
}

EmberJfrThrottle *
ember_jfr_throttle_new (const EmberJfrChunk *chunk, const EmberJfrPrescan *prescan, const EmberJfrType *type)
{
  const EmberJfrTypeSettings *settings = ember_jfr_prescan_get_settings (prescan, chunk, type);
  bool has_limit = false;

  if (settings->throttles == nullptr)
    return nullptr;
  g_autoptr (GArray) limits = g_array_new (false, false, sizeof (Limit));
  for (guint i = 0; i < settings->throttles->len; i++)
    {
      const EmberJfrSetting *setting = &g_array_index (settings->throttles, EmberJfrSetting, i);
      const Limit limit =
          parse_limit (setting->time, ember_symbols_add_string (chunk->symbols, ember_str (setting->value)));

      has_limit |= limit.quota > 0;
      g_array_append_val (limits, limit);
    }
  if (!has_limit)
    return nullptr;

  EmberJfrThrottle *self = g_new (EmberJfrThrottle, 1);
  *self = (EmberJfrThrottle){ .event = ember_symbols_add_string (chunk->symbols, ember_str (type->name)),
                              .limits = g_steal_pointer (&limits),
                              .times = g_array_new (false, false, sizeof (gint64)) };
  return self;
}

void
ember_jfr_throttle_free (EmberJfrThrottle *self)
{
  g_array_unref (self->limits);
  g_array_unref (self->times);
  g_free (self);
}

void
ember_jfr_throttle_add_event (EmberJfrThrottle *self, gint64 end_time)
{
  if (self->reached_rate != nullptr)
    return;
  g_array_append_val (self->times, end_time);
  /* Checking at powers of two stops the collection early for a busy event type. */
  if (self->times->len >= MIN_EVENTS_PER_CHECK && (self->times->len & (self->times->len - 1)) == 0)
    ember_jfr_throttle_check_quota (self);
}

void
ember_jfr_throttle_merge (EmberJfrThrottle *self, const EmberJfrThrottle *other)
{
  if (self->reached_rate == nullptr)
    self->reached_rate = other->reached_rate;
  if (self->reached_rate != nullptr)
    return;
  g_array_append_vals (self->limits, other->limits->data, other->limits->len);
  g_array_append_vals (self->times, other->times->data, other->times->len);
}

/* Also compares Limit structs, whose first member is `start_time`. */
static int
compare_times (gconstpointer a, gconstpointer b)
{
  return EMBER_COMPARE (*(const gint64 *) a, *(const gint64 *) b);
}

void
ember_jfr_throttle_check_quota (EmberJfrThrottle *self)
{
  const gint64 *times = (gconstpointer) self->times->data;
  const Limit *limit = (gconstpointer) self->limits->data, *last_limit = limit + self->limits->len - 1;

  if (self->reached_rate != nullptr)
    return;
  g_array_sort (self->times, compare_times);
  g_array_sort (self->limits, compare_times);
  for (guint i = 0; i < self->times->len; i++)
    {
      while (limit < last_limit && limit[1].start_time <= times[i])
        limit++;
      /* A window starts a little after its first event, so the comparison has a margin. */
      if (limit->quota > 0 && limit->quota <= i + 1 &&
          times[i] - times[i + 1 - limit->quota] <= limit->window + limit->window / 16)
        {
          self->reached_rate = limit->rate;
          g_array_unref (self->times);
          self->times = g_array_new (false, false, sizeof (gint64));
          return;
        }
    }
}
