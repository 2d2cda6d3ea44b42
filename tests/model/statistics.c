#include "model/compare/statistics.h"
#include "model/compare/stable-names.h"

/* The expected values are exact sums of binomial coefficients. */
static void
test_shares (void)
{
  /* 8 of 10 against 1 of 6: (45 * 6 + 10) / 11440 in the tail. */
  g_assert_cmpfloat_with_epsilon (ember_test_shares (8, 10, 1, 6), 2 * 280.0 / 11440, 1e-9);
  g_assert_cmpfloat_with_epsilon (ember_test_shares (1, 6, 8, 10), 2 * 280.0 / 11440, 1e-9);
  g_assert_cmpfloat (ember_test_shares (0, 100, 0, 50), ==, 1);
  g_assert_cmpfloat (ember_test_shares (500000, 1000000, 1000000, 2000000), ==, 1);
  g_assert_cmpfloat (ember_test_shares (900000, 1000000, 100000, 1000000), <, 1e-100);
}

static void
test_rates (void)
{
  g_assert_cmpfloat_with_epsilon (ember_test_rates (9, 1, 0.5), 2 * 11.0 / 1024, 1e-9);
  g_assert_cmpfloat_with_epsilon (ember_test_rates (0, 5, 0.75), 2 / 1024.0, 1e-9);
  g_assert_cmpfloat (ember_test_rates (300, 100, 0.75), ==, 1);
}

static void
test_stable_names (void)
{
  static const struct
  {
    const char *package, *class_name, *name, *expected;
  } cases[] = {
    { "a", "a.Cart", "a.Cart.lambda$add$12", "a.Cart.lambda$add" },
    { "a", "a.Cart", "a.Cart.access$100", "a.Cart.access" },
    { "a", "a.Cart", "a.Cart.sha256", "a.Cart.sha256" },
    { "a", "a.Cart$", "a.Cart$.$anonfun$add$2$adapted", "a.Cart$.$anonfun$add" },
    { "a", "a.Cart$$EnhancerBySpringCGLIB$$9f1c", "a.Cart$$EnhancerBySpringCGLIB$$9f1c.add",
      "a.Cart$$EnhancerBySpringCGLIB$$.add" },
    { "jdk.proxy2", "jdk.proxy2.$Proxy31", "jdk.proxy2.$Proxy31.add", "jdk.proxy.$Proxy.add" },
    { "sun.reflect", "sun.reflect.GeneratedMethodAccessor7", "sun.reflect.GeneratedMethodAccessor7.invoke",
      "sun.reflect.GeneratedMethodAccessor.invoke" },
    { "", "", "parse.part.0.constprop.3", "parse" },
    { "", "", "parse.cold", "parse" },
    { "", "", "runtime.coldstart", "runtime.coldstart" },
    { "", "", "memcpy@@GLIBC_2.14", "memcpy" },
    { "", "", "memcpy@plt", "memcpy@plt" },
    { "", "run::{lambda(int)#2}", "run::{lambda(int)#2}::operator()", "run::{lambda(int)}::operator()" },
  };
  g_autoptr (GString) text = g_string_new (nullptr);
  EmberStableName name = { .name = text };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      ember_stable_name_set (&name, &(EmberFunction){ .name = cases[i].name,
                                                      .package = cases[i].package,
                                                      .class_name = cases[i].class_name,
                                                      .language = *cases[i].package != '\0' ? EMBER_LANGUAGE_JAVA
                                                                                            : EMBER_LANGUAGE_NATIVE });
      g_assert_cmpstr (text->str, ==, cases[i].expected);
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, nullptr);
  g_test_add_func ("/statistics/shares", test_shares);
  g_test_add_func ("/statistics/rates", test_rates);
  g_test_add_func ("/compare/stable-names", test_stable_names);
  return g_test_run ();
}
