/* The fields of `perf stat -x SEPARATOR`. The separator is any string, and perf quotes nothing. A
 * spreadsheet that saves the file again may quote fields and group digits. */
#pragma once

#include "model/base/str.h"

/* Returns the text between the run time and the running share, as in `1590737, 100.00`, without its padding. The result
 * is empty if `line` has no such pair. */
EmberStr ember_csv_find_separator (EmberStr line);

/* In all of these, `separator` must not be empty. Fields are returned without their padding. */
gsize ember_csv_count_separators (EmberStr line, EmberStr separator);
EmberStr ember_csv_take_field (EmberStr *line, EmberStr separator);

/* Takes two fields where the separator is also the locale's decimal mark. */
EmberStr ember_csv_take_number (EmberStr *line, EmberStr separator);

/* Takes the fields `[VARIANCE%] RUN_TIME SHARE` and returns the share, or an empty string if they do not match. */
EmberStr ember_csv_take_running_share (EmberStr *line, EmberStr separator);
bool ember_csv_starts_with_run_time (EmberStr line, EmberStr separator);

/* Whether `line` starts with two empty fields, as a line with only a derived value does. */
bool ember_csv_starts_with_empty_fields (EmberStr line, EmberStr separator);
