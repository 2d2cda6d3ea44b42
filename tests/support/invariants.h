/* Runs every analysis on a profile or a slice, and asserts that the results are consistent. */

#pragma once

#include "model/query/slice.h"

void assert_profile_invariants (EmberProfile *profile);
/* Decodes every event, and checks the analyses of events. */
void assert_event_invariants (EmberProfile *profile);
void assert_slice_invariants (EmberSlice *slice);

/* Compares `profile` with itself. This moves its stacks, so no analysis of it may follow or run concurrently. */
void assert_comparison_invariants (EmberProfile *profile);
