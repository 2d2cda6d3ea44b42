/* Prints tables to standard output, and notices to standard error. */
#pragma once

#include "app/cli/request.h"
#include "model/tables/table-writer.h"

/* Prints the first `row_limit` rows in the request's format, with its --columns and --sort. Without --columns, JSON and
 * CSV have the exported columns, and a terminal table has those of `terminal_column_ids`. */
[[nodiscard]] bool ember_print_table (const EmberRequest *request,
                                      EmberTableModel *model,
                                      const char *terminal_column_ids,
                                      guint64 row_limit,
                                      GError **error);

/* The first step of ember_print_table(): sorts `model`, and returns a new array of the columns to print.
 * `terminal_column_ids` may be nullptr for the exported ones. */
[[nodiscard]] GPtrArray *ember_prepare_table (const EmberRequest *request,
                                              EmberTableModel *model,
                                              const char *terminal_column_ids,
                                              GError **error);

/* Prints all rows of some columns, without a caption. */
[[nodiscard]] bool ember_print_columns (const EmberRequest *request,
                                        EmberTableModel *model,
                                        const GPtrArray *columns,
                                        GError **error);

void ember_print_caption (const EmberSlice *slice);
void ember_print_omitted_count (guint64 n_omitted_rows);
G_GNUC_PRINTF (1, 2) void ember_print_notice (const char *format, ...);
