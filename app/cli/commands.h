/* The subcommands. Each gets a request whose capture is loaded and, except for info and events, sliced. */
#pragma once

#include "app/cli/output.h"
#include "model/tables/cost-columns.h"
#include "model/tables/tables.h"

[[nodiscard]] bool ember_command_info (EmberRequest *request, GError **error);
[[nodiscard]] bool ember_command_findings (EmberRequest *request, GError **error);
[[nodiscard]] bool ember_command_top (EmberRequest *request, GError **error);
[[nodiscard]] bool ember_command_diff (EmberRequest *request, GError **error);
[[nodiscard]] bool ember_command_lines (EmberRequest *request, GError **error);
[[nodiscard]] bool ember_command_disassemble (EmberRequest *request, GError **error);
[[nodiscard]] bool ember_command_tree (EmberRequest *request, GError **error);
[[nodiscard]] bool ember_command_callers (EmberRequest *request, GError **error);
[[nodiscard]] bool ember_command_callees (EmberRequest *request, GError **error);
[[nodiscard]] bool ember_command_stacks (EmberRequest *request, GError **error);
[[nodiscard]] bool ember_command_samples (EmberRequest *request, GError **error);
[[nodiscard]] bool ember_command_events (EmberRequest *request, GError **error);
[[nodiscard]] bool ember_command_breakdown (EmberRequest *request, GError **error);
[[nodiscard]] bool ember_command_hierarchy (EmberRequest *request, GError **error);
[[nodiscard]] bool ember_command_counters (EmberRequest *request, GError **error);
[[nodiscard]] bool ember_command_gc (EmberRequest *request, GError **error);
[[nodiscard]] bool ember_command_leaks (EmberRequest *request, GError **error);
[[nodiscard]] bool ember_command_export (EmberRequest *request, GError **error);
