/* Pauses, heap sizes and options belong to one process, so a merged profile has them only in its captures. */
#pragma once

#include "model/rules/context.h"

/* Runs the rules that need no samples on each capture of a merged profile. Of each kind, adds the finding with the
 * highest impact, with the name of its file. Does nothing for any other profile. */
void ember_add_file_findings (EmberRuleContext *context);

/* Returns the result of `measure`, which may read only series and markers; in a merge, its sum over the captures. */
double ember_sum_over_captures (EmberRuleContext *context, double (*measure) (const EmberRuleContext *context));
