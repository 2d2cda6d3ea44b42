/* The arrangement of the views: a tree of splits whose leaves are areas with tabs. It holds no widgets. */
#pragma once

#include "model/store/profile.h"

typedef enum
{
  EMBER_DOCK_SIDE_NONE,
  EMBER_DOCK_SIDE_LEFT,
  EMBER_DOCK_SIDE_RIGHT,
  EMBER_DOCK_SIDE_TOP,
  EMBER_DOCK_SIDE_BOTTOM
} EmberDockSide;

/* Returns whether a split at `side` stacks its parts vertically. */
static inline bool
ember_dock_side_is_vertical (EmberDockSide side)
{
  return side == EMBER_DOCK_SIDE_TOP || side == EMBER_DOCK_SIDE_BOTTOM;
}

typedef struct EmberLayout EmberLayout;

struct EmberLayout
{
  /* An area has the interned ids of its views; for a split this is nullptr. */
  GPtrArray *views;
  const char *front;

  bool is_vertical;
  double ratio; /* the first part's share */
  EmberLayout *parts[2];
};

/* The text is in prefix order: `v0.2 timeline h0.5 methods,*events source` puts Timeline above two areas, with Events
 * in front in the first. Returns nullptr if it is not well formed. */
EmberLayout *ember_layout_parse (const char *text);
char *ember_layout_print (const EmberLayout *self);
void ember_layout_free (EmberLayout *self);

EmberLayout *ember_layout_new_default (EmberCaptureKind kind);
EmberLayout *ember_layout_copy (const EmberLayout *self);

/* Copies the split ratios of `source`. Returns false, with `self` partly updated, if the splits or the tabs differ. */
bool ember_layout_copy_ratios (EmberLayout *self, const EmberLayout *source);

/* Brings to the front each open view that is in front in `source`. */
void ember_layout_copy_fronts (EmberLayout *self, const EmberLayout *source);

/* Returns the area that contains `view`, or nullptr if `view` is closed. */
EmberLayout *ember_layout_find (EmberLayout *self, const char *view);

/* Removes `view`, and its area if that becomes empty. Returns false if `view` is closed or is the only open view. */
bool ember_layout_close (EmberLayout *self, const char *view);

/* Moves `view`, which may be closed, to `side` of the area of `beside`. With EMBER_DOCK_SIDE_NONE it becomes a tab of
 * that area: before `beside` if `before`, otherwise the last. */
void ember_layout_move (EmberLayout *self, const char *view, const char *beside, EmberDockSide side, bool before);

/* Brings `view` to the front. A closed view is inserted at its position in the default layout for `kind`, as far as
 * that position still exists. */
void ember_layout_open (EmberLayout *self, const char *view, EmberCaptureKind kind);

/* Adds `view` as a background tab near its position in the default layout for `kind`, if it has one and is closed. The
 * splits and the front tabs stay as they are. */
void ember_layout_add_tab (EmberLayout *self, const char *view, EmberCaptureKind kind);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (EmberLayout, ember_layout_free)
