/* The keys that choose a range of time, in each view that has a time axis. */
#pragma once

#include "ui/session/session.h"

/* Left and Right shift the session's time range, + and - scale it, and Escape and 0 reset it. Sets `time` to the new
 * range, which is empty for the whole capture. For any other `key`, sets it to the current range and returns false. */
bool ember_time_apply_key (EmberSession *session, guint key, EmberStep *time);
