/* Shows an array of EmberGroup in an outline. Breakdown and Java Hierarchy share this. */
#pragma once

#include "model/analysis/breakdown.h"
#include "ui/widgets/outline.h"

typedef struct
{
  EmberOutline outline;
  GArray *groups;
} EmberGroupOutline;

/* The result of a job: a model and the groups that it was made from. */
typedef struct
{
  EmberTableModel *model;
  GArray *groups;
} EmberGroupsJobData;

void ember_groups_job_data_clear (gpointer data);

/* Takes references. Groups that were open stay open. */
void ember_group_outline_set (EmberGroupOutline *self,
                              const EmberGroupsJobData *data,
                              const EmberColumnChoice *columns);
void ember_group_outline_clear (EmberGroupOutline *self);

static inline const EmberGroup *
ember_group_outline_get (const EmberGroupOutline *self, guint row)
{
  return &g_array_index (self->groups, EmberGroup, ember_outline_get_node (&self->outline, row));
}

/* Returns the index of the group with an identity, or EMBER_NONE. */
guint32 ember_group_outline_find (const EmberGroupOutline *self, guint64 identity);

/* Returns the row that `command` has selected, or EMBER_NONE. */
guint ember_group_outline_apply (EmberGroupOutline *self, guint row, EmberTreeCommand command);
