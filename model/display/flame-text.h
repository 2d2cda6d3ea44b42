/* The text of a flame graph's boxes, for the window and exports. */
#pragma once

#include "model/display/flame-stacks.h"

/* Returns the labels of a box, as model/store/short-names.h describes. `function` is nullptr for the root. All but the
 * last label end with the number of hidden frames and with `value`. `details` and `value` may be nullptr. */
GStrv ember_flame_list_labels (const EmberFunction *function, const EmberFlameDetails *details, const char *value);

/* Returns the costs of `node`, and what its box hides, on separate lines. `details` may be nullptr. */
char *ember_flame_describe_box (EmberSlice *slice,
                                const EmberTree *tree,
                                EmberNodeId node,
                                const EmberFlameDetails *details);
