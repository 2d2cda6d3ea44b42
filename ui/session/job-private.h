/* Scheduling of work that must not compete with the jobs of the views. */
#pragma once

#include "ui/session/job.h"

/* Calls `func` from the main loop once no job is running, or after `timeout` microseconds. Returns the source id. */
guint ember_job_add_idle (gint64 timeout, GSourceFunc func, gpointer user_data);
