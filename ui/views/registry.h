#pragma once

#include "ui/views/view.h"

/* All views in menu order, terminated by an entry whose `id` is nullptr. */
extern const EmberViewInfo ember_views[];

const EmberViewInfo *ember_find_view (const char *id);
bool ember_view_info_is_applicable (const EmberViewInfo *info, const EmberProfile *profile);
/* Returns the translated title, which can depend on the language of the profiled program. */
const char *ember_view_info_get_title (const EmberViewInfo *info, const EmberProfile *profile);

GType ember_breakdown_view_get_type (void);
GType ember_call_stacks_view_get_type (void);
GType ember_call_tree_view_get_type (void);
GType ember_counters_view_get_type (void);
GType ember_disassembly_view_get_type (void);
GType ember_events_view_get_type (void);
GType ember_execution_view_get_type (void);
GType ember_findings_view_get_type (void);
GType ember_flame_view_get_type (void);
GType ember_heat_map_view_get_type (void);
GType ember_hierarchy_view_get_type (void);
GType ember_lines_view_get_type (void);
GType ember_memory_view_get_type (void);
GType ember_methods_view_get_type (void);
GType ember_source_view_get_type (void);
GType ember_summary_view_get_type (void);
GType ember_timeline_view_get_type (void);
