/* Shows the progress of a slow load on a terminal. */
#pragma once

#include <glib.h>

typedef struct
{
  int thousandths; /* for EmberImportOptions */

  /*< private >*/
  GThread *thread;
  GAsyncQueue *stop;
} EmberProgress;

void ember_progress_start (EmberProgress *self);
/* Clears the progress line. */
void ember_progress_stop (EmberProgress *self);
