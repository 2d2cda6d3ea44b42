/* The menu that chooses the metric, or a relation between two metrics. */
#pragma once

#include "model/store/profile.h"

/* Returns a new menu of "workbench" actions. The metrics are grouped by their roles. */
GMenuModel *ember_metric_menu_new (const EmberProfile *profile, const EmberMetric *current);
