/* Overflow-safe arithmetic for numbers that are read from a file. */
#pragma once

#include <glib.h>
#include <stdckdint.h>

#define EMBER_COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

/* 100 %, in hundredths of a percent. */
static constexpr int EMBER_HUNDRED_PERCENT = 10000;

/* Both return G_MAXUINT64 on overflow, which EmberBuilder rejects as a weight. */
static inline guint64
ember_add_saturating (guint64 a, guint64 b)
{
  return ckd_add (&a, a, b) ? G_MAXUINT64 : a;
}

static inline guint64
ember_multiply_saturating (guint64 a, guint64 b)
{
  return ckd_mul (&a, a, b) ? G_MAXUINT64 : a;
}

/* Returns `total` * `hundredths` / EMBER_HUNDRED_PERCENT, rounded, or G_MAXUINT64 on overflow. */
static inline guint64
ember_compute_percentage (guint64 total, guint64 hundredths)
{
  const guint64 product = ember_multiply_saturating (total, hundredths);

  if (product == G_MAXUINT64)
    return product;
  return product / EMBER_HUNDRED_PERCENT + (product % EMBER_HUNDRED_PERCENT >= EMBER_HUNDRED_PERCENT / 2);
}

/* Subtracts `amount` from `*remaining`, stopping at 0. Returns the amount that was subtracted. */
static inline guint64
ember_subtract_saturating (guint64 *remaining, guint64 amount)
{
  const guint64 subtracted = MIN (*remaining, amount);

  *remaining -= subtracted;
  return subtracted;
}
