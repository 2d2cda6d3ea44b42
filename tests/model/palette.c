#include "model/display/palette.h"

#include <math.h>

typedef double Matrix[3][3];

/* Machado, Oliveira and Fernandes (2009): linear RGB as seen with protanopia and with deuteranopia. */
static const Matrix deficiency_matrices[] = {
  { { 0.152, 1.053, -0.205 }, { 0.115, 0.786, 0.099 }, { -0.004, -0.048, 1.052 } },
  { { 0.367, 0.861, -0.228 }, { 0.280, 0.673, 0.047 }, { -0.012, 0.043, 0.969 } },
};

/* Ottosson (2020): conversion to Oklab, where the just-noticeable difference is about 0.02. */
static const Matrix to_lms = { { 0.4122, 0.5363, 0.0514 }, { 0.2119, 0.6807, 0.1074 }, { 0.0883, 0.2817, 0.6300 } };
static const Matrix to_oklab = { { 0.2105, 0.7936, -0.0041 },
                                 { 1.9780, -2.4286, 0.4506 },
                                 { 0.0259, 0.7828, -0.8087 } };

static double
linearize_srgb (double channel)
{
  return channel <= 0.04045 ? channel / 12.92 : pow ((channel + 0.055) / 1.055, 2.4);
}

static EmberColor
convert_color (const Matrix matrix, double (*transfer_function) (double), EmberColor color)
{
  double result[3];

  for (guint i = 0; i < 3; i++)
    result[i] = matrix[i][0] * transfer_function (color.red) + matrix[i][1] * transfer_function (color.green) +
                matrix[i][2] * transfer_function (color.blue);
  return (EmberColor){ result[0], result[1], result[2] };
}

static void
assert_distinguishable (EmberColor first, EmberColor other, double min_distance)
{
  for (gsize i = 0; i < G_N_ELEMENTS (deficiency_matrices); i++)
    {
      const EmberColor a = convert_color (
          to_oklab, cbrt, convert_color (to_lms, fabs, convert_color (deficiency_matrices[i], linearize_srgb, first)));
      const EmberColor b = convert_color (
          to_oklab, cbrt, convert_color (to_lms, fabs, convert_color (deficiency_matrices[i], linearize_srgb, other)));

      g_assert_cmpfloat (hypot (hypot (a.red - b.red, a.green - b.green), a.blue - b.blue), >, min_distance);
    }
}

static void
test_red_green_blindness (void)
{
  for (guint dark = 0; dark <= 1; dark++)
    {
      for (EmberFrameKind first = 0; first < EMBER_N_FRAME_KINDS; first++)
        for (EmberFrameKind other = 0; other < EMBER_N_FRAME_KINDS; other++)
          if (other != first)
            assert_distinguishable (ember_palette_get_kind_color (first, dark),
                                    ember_palette_get_kind_color (other, dark), 0.045);
      for (EmberFrameKind kind = 0; kind < EMBER_N_FRAME_KINDS; kind++)
        assert_distinguishable (ember_palette_get_own_color (nullptr, dark), ember_palette_get_kind_color (kind, dark),
                                0.045);
      assert_distinguishable (ember_palette_get_own_color (nullptr, dark), ember_palette_get_folded_color (dark),
                              0.045);
      assert_distinguishable (ember_palette_get_heat_color (-1, dark), ember_palette_get_heat_color (1, dark), 0.15);
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, nullptr);
  g_test_add_func ("/palette/red-green-blindness", test_red_green_blindness);
  return g_test_run ();
}
