#include "ui/views/timeline/state-colors.h"

#include <glib/gi18n.h>

#include "model/display/flame-graph-spec.h"

/* For the light and the dark theme. Text is legible on each, and the idle states have the least contrast. */
static constexpr guint32 state_colors[EMBER_N_THREAD_STATES][2] = {
  [EMBER_THREAD_STATE_PINNED] = { 0xdc8add, 0x9141ac },    [EMBER_THREAD_STATE_BLOCKED] = { 0xf66f61, 0xc01c28 },
  [EMBER_THREAD_STATE_IO] = { 0x7fb3ef, 0x1c63be },        [EMBER_THREAD_STATE_SLEEPING] = { 0xc4e4e8, 0x2b5a61 },
  [EMBER_THREAD_STATE_WAITING] = { 0xe8d9c5, 0x5e4c3a },   [EMBER_THREAD_STATE_PARKED] = { 0xdeddda, 0x47454d },
  [EMBER_THREAD_STATE_PREEMPTED] = { 0xf6d32d, 0x8f7100 }, [EMBER_THREAD_STATE_RUNNING] = { 0x6fd696, 0x238b5c },
  [EMBER_THREAD_STATE_NATIVE] = { 0xd9ebbd, 0x465a30 },
};
static constexpr guint32 request_colors[2] = { 0x6f64d6, 0x9f97f0 };

static EmberColor
unpack_color (guint32 rgb)
{
  return (EmberColor){ (rgb >> 16) / 255.0, (rgb >> 8 & 0xff) / 255.0, (rgb & 0xff) / 255.0 };
}

GdkRGBA
ember_get_state_color (EmberThreadState state)
{
  return ember_make_rgba (unpack_color (state_colors[state][ember_is_dark ()]), 1);
}

GdkRGBA
ember_get_request_color (void)
{
  return ember_make_rgba (unpack_color (request_colors[ember_is_dark ()]), 1);
}

GdkRGBA
ember_get_pause_color (void)
{
  return (GdkRGBA){ 0.88f, 0.11f, 0.14f, 0.85f };
}

static void
append_entry (GArray *entries, const char *label, const guint32 colors[2])
{
  const EmberLegendEntry entry = { .label = ember_label_printf ("%s", label),
                                   .has_color = true,
                                   .colors = { unpack_color (colors[0]), unpack_color (colors[1]) } };

  g_array_append_val (entries, entry);
}

GArray *
ember_list_state_legend (const EmberThreadStates *states, const EmberRequestTrack *requests)
{
  GArray *entries = g_array_new (false, false, sizeof (EmberLegendEntry));

  for (guint state = 0; states != nullptr && state < EMBER_N_THREAD_STATES; state++)
    if (ember_curve_set_has_values (states->durations[state], EMBER_ROW_ALL_THREADS))
      append_entry (entries, ember_thread_state_get_label ((EmberThreadState) state), state_colors[state]);
  if (requests != nullptr && requests->label != nullptr)
    append_entry (entries, _ ("Request"), request_colors);
  return entries;
}
