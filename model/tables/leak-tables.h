/* The tables of leak candidates. Ages are in nanoseconds, and sizes in bytes. */
#pragma once

#include "model/analysis/leaks.h"
#include "model/tables/table-model.h"

/* rank, class, site, method, line, own, samples, size, min_age, median_age, max_age, holder, path. A row id is an
 * index into the candidates. */
EmberTableModel *ember_leaks_table_new (EmberLeaks *leaks);
/* reference, class, description: the path of the candidate at `index`, from the GC root. */
EmberTableModel *ember_leak_path_table_new (EmberLeaks *leaks, guint index);
