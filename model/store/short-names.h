/* Shortens the names of functions and threads by meaning. A list of labels is ordered from the longest to the shortest:
 * show the first that fits, or else truncate the last, to no fewer than EMBER_MIN_LABEL_LENGTH characters. */
#pragma once

#include "model/store/symbols.h"

static constexpr glong EMBER_MIN_LABEL_LENGTH = 4;

/* Returns `name` without C++ and Rust template arguments and parameters, and without a Go import path. */
char *ember_name_simplify (const char *name);

/* Returns the labels for a result of ember_function_dup_label(): itself, then without its package, then without its
 * class. */
GStrv ember_name_list_labels (const char *name);

/* Returns the labels of `thread`, starting with its title. Each keeps the part that distinguishes it from the other
 * threads of `symbols`. The cost is linear in the number of threads. */
GStrv ember_thread_list_labels (const EmberSymbols *symbols, const EmberThread *thread);

/* Returns the text to show of `labels` in `max_length` characters, or nullptr if that is too few. */
char *ember_labels_fit (const char *const *labels, glong max_length);
