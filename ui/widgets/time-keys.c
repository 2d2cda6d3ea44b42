#include "ui/widgets/time-keys.h"

#include <gdk/gdk.h>

bool
ember_time_apply_key (EmberSession *session, guint key, EmberStep *time)
{
  const EmberProfile *profile = ember_session_get_profile (session);
  const EmberStep *time_step = ember_query_find_step (ember_session_get_query (session), EMBER_STEP_TIME);
  const gint64 length = profile->end - profile->start;
  gint64 from = time_step != nullptr ? time_step->from : 0,
         to = time_step != nullptr ? MIN (time_step->to, length) : length;
  const gint64 quarter = (to - from) / 4;
  bool is_handled = true;

  if (key == GDK_KEY_Left || key == GDK_KEY_Right)
    {
      const gint64 shift = key == GDK_KEY_Left ? -MIN (from, 2 * quarter) : MIN (length - to, 2 * quarter);

      from += shift;
      to += shift;
    }
  else if (key == GDK_KEY_plus || key == GDK_KEY_equal || key == GDK_KEY_minus)
    {
      const gint64 growth = key == GDK_KEY_minus ? 2 * quarter : -quarter;

      from = MAX (from - growth, 0);
      to = MIN (to + growth, length);
    }
  else if (key == GDK_KEY_Escape || key == GDK_KEY_0)
    from = to = 0;
  else
    is_handled = false;
  *time = (EmberStep){ .kind = EMBER_STEP_TIME, .from = from, .to = from > 0 || to < length ? to : 0 };
  return is_handled;
}
