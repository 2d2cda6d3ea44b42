/* Adding EMBER_MAX_ITEMS samples would take minutes, so this test presets the private counter of EmberBuilder. */
#include "model/store/builder-private.h"
#include "model/store/writer.h"

static void
test_sample_limit (void)
{
  for (guint n_added = 1; n_added <= 2; n_added++)
    {
      g_autoptr (EmberBuilder) builder = ember_builder_new ();
      EmberMetric *metric = ember_builder_add_metric (builder, &(EmberMetricSpec){ .id = "cpu" });
      EmberWriter *writer = ember_writer_new (builder);
      g_autoptr (EmberProfile) profile = nullptr;
      g_autoptr (GError) error = nullptr;

      builder->n_samples = 999999999;
      for (guint i = 0; i < n_added; i++)
        ember_writer_add_sample (writer, metric, &(EmberSample){ .cost = { 1, 1 } });
      ember_writer_free (writer);
      profile = ember_builder_finish (builder, &error);
      g_assert_cmpint (profile != nullptr, ==, n_added == 1);
      if (profile == nullptr)
        g_assert_cmpstr (error->message, ==, "The capture has more than 1000000000 samples, which is the limit");
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, nullptr);
  g_test_add_func ("/limits/samples", test_sample_limit);
  return g_test_run ();
}
