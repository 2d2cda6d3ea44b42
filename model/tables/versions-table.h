/* Two versions of a source file side by side, aligned by a text diff, with the costs of their lines. */
#pragma once

#include "model/source/source.h"
#include "model/tables/table-model.h"

/* `lines` is as ember_lines_list_for_file() returns it for `later`. Returns nullptr if the versions are equal. */
EmberTableModel *ember_versions_table_new (EmberSlice *slice,
                                           EmberSource *earlier,
                                           EmberSource *later,
                                           const GArray *lines);

/* Returns the row id of `line` of the later version, or EMBER_NONE. */
guint32 ember_versions_table_find_line (EmberTableModel *model, guint line);

/* Returns the line of the later version in a row, or 0 if the row is a removed line. */
guint ember_versions_table_get_later_line (EmberTableModel *model, guint32 row_id);
