#include "model/compare/statistics.h"

#include <math.h>

#include "model/base/numbers.h"

/* A tail is summed until the ratio of a term to the sum falls to this. */
static constexpr double MIN_RELATIVE_TERM = 1e-9;

static double
get_log_binomial (double n, double k)
{
  int sign;

  return lgamma_r (n + 1, &sign) - lgamma_r (k + 1, &sign) - lgamma_r (n - k + 1, &sign);
}

/* Both tests sum the upper tail of the side that exceeds its expected count, and double it. */

double
ember_test_shares (double first, double first_total, double second, double second_total)
{
  const bool is_first_higher = first * second_total >= second * first_total;
  const double tail_total = (is_first_higher ? first_total : second_total);
  const double other_total = (is_first_higher ? second_total : first_total);
  const double n = first + second;
  double k = (is_first_higher ? first : second);
  double term = exp (get_log_binomial (tail_total, k) + get_log_binomial (other_total, n - k) -
                     get_log_binomial (tail_total + other_total, n));
  double sum = 0;

  while (term > sum * MIN_RELATIVE_TERM && sum < 0.5)
    {
      sum += term;
      term *= (tail_total - k) * (n - k) / ((k + 1) * (other_total - n + k + 1));
      k++;
    }
  return MIN (2 * sum, 1);
}

double
ember_test_rates (double first, double second, double probability)
{
  const double n = first + second;
  const bool is_first_higher = first >= n * probability;
  const double p = is_first_higher ? probability : 1 - probability;
  double k = (is_first_higher ? first : second);
  double term = exp (get_log_binomial (n, k) + k * log (p) + (n - k) * log1p (-p));
  double sum = 0;

  if (!(probability > 0 && probability < 1))
    return 1;
  while (term > sum * MIN_RELATIVE_TERM && sum < 0.5)
    {
      sum += term;
      term *= (n - k) * p / ((k + 1) * (1 - p));
      k++;
    }
  return MIN (2 * sum, 1);
}

static int
compare_doubles (gconstpointer a, gconstpointer b)
{
  return EMBER_COMPARE (*(const double *) a, *(const double *) b);
}

double
ember_find_median (GArray *values)
{
  g_return_val_if_fail (values->len > 0, 0);

  g_array_sort (values, compare_doubles);
  return g_array_index (values, double, (values->len - 1) / 2);
}

double
ember_find_discovery_threshold (GArray *p_values, double false_discovery_rate)
{
  const double step = false_discovery_rate / MAX (p_values->len, 1);
  guint rank = p_values->len;

  g_array_sort (p_values, compare_doubles);
  while (rank > 1 && g_array_index (p_values, double, rank - 1) > rank * step)
    rank--;
  return MAX (rank, 1) * step;
}

void
ember_moments_add (EmberMoments *self, double value)
{
  const double deviation = value - self->mean;

  self->count++;
  self->mean += deviation / self->count;
  self->squared_deviations += deviation * (value - self->mean);
}
