#include "model/store/short-names.h"

static void
test_simplify (void)
{
  static const char *const cases[][2] = {
    { "std::vector<std::pair<int, int>, std::allocator<int> >::push_back", "std::vector::push_back" },
    { "shop::sum<((1)>(2)), void (*)(int)>", "shop::sum" },
    { "shop::Ptr<int>::operator<", "shop::Ptr::operator<" },
    { "shop::Ptr<int>::operator->", "shop::Ptr::operator->" },
    { "std::operator<< <std::char_traits<char> >", "std::operator<<" },
    { "shop::Map<int>::operator[]", "shop::Map::operator[]" },
    { "shop::Cart::add(int) const::{lambda(int)#1}::operator()", "shop::Cart::add::{lambda#1}::operator()" },
    { "(anonymous namespace)::parse[abi:cxx11]", "parse" },
    { "<alloc::vec::Vec<T, A> as core::ops::drop::Drop>::drop", "alloc::vec::Vec::drop" },
    { "<&mut shop::Cart as core::fmt::Debug>::fmt", "shop::Cart::fmt" },
    { "<&T as core::fmt::Display>::fmt", "core::fmt::Display::fmt" },
    { "<shop::Cart>::total::<fn(u8) -> u8>::{closure#0}", "shop::Cart::total::{closure#0}" },
    { "core::str::<impl str>::find", "core::str::find" },
    { "github.com/example/shop/pkg/cart.(*Cart).Add", "cart.(*Cart).Add" },
    { "example.com/shop.Sum[go.shape.struct { example.com/money.Cents int }].func1", "shop.Sum.func1" },
  };
  static const char *const unchanged_names[] = { "main",
                                                 "<module>",
                                                 "parse.<locals>.visit",
                                                 "Program::<Main>b__0",
                                                 "kworker/0:1",
                                                 "JS:main /app/index.js:1:13",
                                                 "unbalanced<int",
                                                 "<>" };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autofree char *simplified = ember_name_simplify (cases[i][0]);

      g_assert_cmpstr (simplified, ==, cases[i][1]);
    }
  for (gsize i = 0; i < G_N_ELEMENTS (unchanged_names); i++)
    {
      g_autofree char *simplified = ember_name_simplify (unchanged_names[i]);

      g_assert_cmpstr (simplified, ==, unchanged_names[i]);
    }
}

static void
test_function_labels (void)
{
  static const char *const cases[] = {
    "shop::cart::Cart::total|Cart::total|total",
    "shop::Cart::total::{lambda#1}::operator()|Cart::total::{lambda#1}::operator()|total::{lambda#1}::operator()",
    "cart.(*Cart).Total.func1|(*Cart).Total.func1|Total.func1",
    "Cart.total|total",
    "Cart.add",
    "Cart.<init>",
    "parse.isra.0",
    "JS:main /app/index.js:1:13|main index.js:1:13|main",
    "JS: /app/index.js:1:1|index.js:1:1",
    "[unknown] libc.so.6|libc.so.6",
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_auto (GStrv) expected = g_strsplit (cases[i], "|", -1);
      g_auto (GStrv) labels = ember_name_list_labels (expected[0]);

      g_assert_cmpstrv (labels, expected);
    }
}

static void
assert_fitted_label (GStrv labels, glong max_length, const char *expected)
{
  g_autofree char *label = ember_labels_fit ((const char *const *) labels, max_length);

  g_assert_cmpstr (label, ==, expected);
}

static void
test_fit (void)
{
  g_auto (GStrv) labels = ember_name_list_labels ("shop::Cart::überprüfen");

  assert_fitted_label (labels, 22, "shop::Cart::überprüfen");
  assert_fitted_label (labels, 21, "Cart::überprüfen");
  assert_fitted_label (labels, 15, "überprüfen");
  assert_fitted_label (labels, 5, "über…");
  assert_fitted_label (labels, 4, nullptr);
  assert_fitted_label (labels, -1, nullptr);
}

static void
test_thread_labels (void)
{
  static const struct
  {
    const char *name;
    const char *expected; /* in 12 characters */
  } threads[] = {
    { "http-nio-8080-exec-1", "http-nio-8…1" },
    { "http-nio-8080-exec-12", "http-nio-…12" },
    { "pool-3-thread-1", "p…3-thread-1" },
    { "pool-4-thread-1", "p…4-thread-1" },
    { "order-service-reader", "order…reader" },
    { "order-service-writer", "order…writer" },
    { "node-worker", "node-… (106)" },
    { "node-worker", "node-… (107)" },
    { "main", "main (108)" },
  };
  g_autoptr (EmberSymbols) symbols = ember_symbols_new ();

  for (guint i = 0; i < G_N_ELEMENTS (threads); i++)
    ember_symbols_set_thread_name (symbols, ember_symbols_add_thread (symbols, i, 100 + i, false),
                                   ember_str (threads[i].name), 0);
  for (guint i = 0; i < G_N_ELEMENTS (threads); i++)
    {
      g_auto (GStrv) labels = ember_thread_list_labels (symbols, ember_symbols_get_thread (symbols, i));

      assert_fitted_label (labels, 12, threads[i].expected);
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, nullptr);
  g_test_add_func ("/short-names/simplify", test_simplify);
  g_test_add_func ("/short-names/function-labels", test_function_labels);
  g_test_add_func ("/short-names/fit", test_fit);
  g_test_add_func ("/short-names/thread-labels", test_thread_labels);
  return g_test_run ();
}
