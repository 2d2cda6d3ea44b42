/* A detail that is a list of labels: `region=eu, tenant="acme, inc"`. Between double quotes a comma does not separate
 * labels, and a double quote is written twice. */
#pragma once

#include "model/base/str.h"

/* Appends a key or a value, in double quotes if it needs them. */
void ember_labels_append_text (GString *labels, EmberStr text);

/* Removes the first label from `labels`, and stores it in `label` without quoting. */
void ember_labels_take_label (EmberStr *labels, GString *label);

/* Returns whether each label of `filter` is one of `labels`. A filter without `=` matches nothing. */
bool ember_labels_match_filter (EmberStr labels, EmberStr filter);
