/* A test of one field of an event: FIELD=VALUE, or likewise with !=, <, <=, >, >=, or ~ and !~ for a regular
 * expression. An empty VALUE stands for a missing one. */
#pragma once

#include "model/providers/event-table.h"

typedef struct EmberCondition EmberCondition;

/* Returns the field path that `text` starts with. */
char *ember_condition_dup_path (const char *text);

/* Fails with EMBER_ERROR_INVALID_ARGUMENT. `table` must have the field's column, and outlive the result. */
[[nodiscard]] EmberCondition *ember_condition_new (const EmberEventTable *table, const char *text, GError **error);
void ember_condition_free (EmberCondition *self);

bool ember_condition_matches (EmberCondition *self, guint32 row);

/* Returns the text of the condition that `path`, which ends with `field`, has `value`. */
char *ember_condition_format (const char *path,
                              const EmberEventField *field,
                              EmberFieldValue value,
                              const EmberProfile *profile);

/* Splits `text` into conditions at the blanks that precede a field and an operator, outside of double quotes. */
GStrv ember_conditions_split (const char *text);

/* Returns the column of `path`. If there is none, its `field` is nullptr and `error` lists the alternatives. */
[[nodiscard]] EmberEventColumn ember_event_table_resolve_column (const EmberEventTable *table,
                                                                 const char *path,
                                                                 GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (EmberCondition, ember_condition_free)
