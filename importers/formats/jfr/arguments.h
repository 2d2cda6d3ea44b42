/* Removes what can be secret from a JVM's arguments. JFR joins them with spaces and without quotes, so any word can be
 * part of the previous option's value. Therefore only known forms are kept, and all other text becomes "…". */
#pragma once

#include <glib.h>

/* Returns a new string with the options in `arguments`. `prefix` is prepended to each word: "-XX:" for a flags file. */
char *ember_jfr_redact_arguments (const char *arguments, const char *prefix);
