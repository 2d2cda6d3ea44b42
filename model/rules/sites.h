/* The cost of a slice by responsible line. That is a stack's innermost own line or, in a stack without own code, its
 * innermost frame outside the runtime. */
#pragma once

#include "model/analysis/own-cost.h"

typedef struct
{
  EmberFrameId frame;
  bool is_own;
  guint category;
  EmberCost cost;
  guint32 heaviest_entry;
} EmberSite;

typedef struct
{
  EmberSlice *slice;
  GArray *sites;          /* EmberSite, by falling cost */
  guint32 *site_of_entry; /* an index in `sites`, or EMBER_NONE */
} EmberSites;

/* Returns the category of an entry, or EMBER_NONE to leave it out. One line has a site for each category. */
typedef guint32 (*EmberCategoryFunc) (guint32 entry, gpointer user_data);

/* `get_category` may be nullptr. */
EmberSites *ember_sites_new (EmberSlice *slice, EmberCategoryFunc get_category, gpointer user_data);
void ember_sites_free (EmberSites *self);

static inline const EmberSite *
ember_sites_get (const EmberSites *self, guint index)
{
  return &g_array_index (self->sites, EmberSite, index);
}

/* Returns the detail that has more than half of the cost of the site at `index`, or nullptr. The profile owns it. */
const char *ember_sites_find_main_detail (const EmberSites *self, guint index);
/* The same for the library function that the line of an own site calls. */
const EmberFunction *ember_sites_find_main_callee (const EmberSites *self, guint index);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (EmberSites, ember_sites_free)
