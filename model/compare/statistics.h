/* Exact two-sided tests on counts of samples, which need not be whole, and other statistics. */
#pragma once

#include <glib.h>

/* Returns the p-value of Fisher's exact test that first / first_total and second / second_total are equal. */
double ember_test_shares (double first, double first_total, double second, double second_total);

/* Returns the p-value of the binomial test that a sample belongs to `first` with `probability`, and else to `second`.
 */
double ember_test_rates (double first, double second, double probability);

/* Sorts `values`, a non-empty array of double, and returns the lower median. */
double ember_find_median (GArray *values);

/* Sorts `p_values`, an array of double, and returns the largest p-value that the Benjamini-Hochberg procedure accepts
 * at `false_discovery_rate`. */
double ember_find_discovery_threshold (GArray *p_values, double false_discovery_rate);

/* A running mean and sum of squared deviations. A zeroed struct is empty. */
typedef struct
{
  double count;
  double mean;
  double squared_deviations;
} EmberMoments;

void ember_moments_add (EmberMoments *self, double value);
