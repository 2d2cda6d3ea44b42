/* One dock's copy of the saved layout for a capture kind. A change to one copy is applied to the others of that kind,
 * each of which keeps its own front tabs. */
#pragma once

#include "ui/workspace/layout.h"

typedef struct
{
  EmberCaptureKind kind;
  /* Called after another copy has changed this one. Unless `is_replaced`, only the split ratios of `root` changed. */
  void (*changed) (gpointer owner, bool is_replaced);
  gpointer owner;

  EmberLayout *root;
  guint save_timeout;
} EmberSharedLayout;

/* Loads `root` and subscribes to the other copies. The caller sets `kind`, `changed` and `owner` first. */
void ember_shared_layout_load (EmberSharedLayout *self);

/* Applies `root` to the other copies, and saves it after a delay. */
void ember_shared_layout_publish (EmberSharedLayout *self);

/* Publishes the default layout and removes the saved one. */
void ember_shared_layout_reset (EmberSharedLayout *self);

/* Saves a pending change, unsubscribes and frees `root`. */
void ember_shared_layout_clear (EmberSharedLayout *self);
