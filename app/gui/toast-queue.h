/* Shows one toast at a time. libadwaita 1.2 has its own queue, but crashes if a toast is closed while it replaces
 * another. */
#pragma once

#include <adwaita.h>

typedef struct
{
  AdwToastOverlay *overlay; /* borrowed */
  AdwToast *toast;          /* the visible one, or nullptr */
  GQueue messages;          /* the first is that of `toast` */
  guint timeout;
} EmberToastQueue;

/* Does nothing if `message` is already queued or visible. */
void ember_toast_queue_push (EmberToastQueue *self, const char *message);
void ember_toast_queue_clear (EmberToastQueue *self);
