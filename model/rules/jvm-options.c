/* JVM options that cost time. */
#include <glib/gi18n.h>

#include "model/rules/rules.h"
#include "model/rules/symptoms.h"

static constexpr double GIBIBYTE = 1 << 30;
static constexpr double MAX_COMPRESSED_HEAP = 31 * GIBIBYTE;
static constexpr double MIN_PARALLEL_HEAP = 2 * GIBIBYTE;
static constexpr double MIN_PARALLEL_CPUS = 4;

static const struct
{
  const char *flag;
  double min_value;
  double max_value;
  double overhead; /* the share of the CPU time that it is estimated to cost */
  const char *title;
  const char *advice;
} options[] = {
  { "UseCompiler", 0, 0, 0.9, N_ ("The JIT compiler is off, so all code is interpreted"),
    N_ ("Remove -Xint, -XX:-UseCompiler or -XX:TieredStopAtLevel=0.") },
  { "TieredStopAtLevel", 1, 3, 0.2, N_ ("The optimizing JIT compiler is off"),
    N_ ("Remove -XX:TieredStopAtLevel unless the program is short-lived. IDEs and build tools often add it.") },
  { "UseInterpreter", 0, 0, 0.2, N_ ("Every method is compiled before its first call"),
    N_ ("Remove -Xcomp. It delays start-up, and compiles without a profile.") },
  { "UseTLAB", 0, 0, 0.2, N_ ("Threads have no allocation buffers"), N_ ("Remove -XX:-UseTLAB.") },
  { "CheckJNICalls", 1, 1, 0.05, N_ ("The JVM checks every JNI call"), N_ ("Remove -Xcheck:jni outside tests.") },
  { "VerifyBeforeGC", 1, 1, 0.2, N_ ("The JVM verifies the heap before each collection"),
    N_ ("Remove -XX:+VerifyBeforeGC.") },
  { "VerifyAfterGC", 1, 1, 0.2, N_ ("The JVM verifies the heap after each collection"),
    N_ ("Remove -XX:+VerifyAfterGC.") },
};

static void
add_option_finding (EmberRuleContext *context, double impact, char *title, const char *advice)
{
  ember_rule_context_add_symptom (context, "jvm-options", MAX (impact, EMBER_IMPACT_LOW), EMBER_SEVERITY_HIGH, title,
                                  advice);
}

static void
check_collector (EmberRuleContext *context)
{
  const double max_heap = ember_rule_context_get_setting (context, "max-heap");
  const double n_cpus = ember_rule_context_get_setting (context, "cpu-count");
  const double n_gc_threads = ember_rule_context_get_setting (context, "gc-threads");
  const double gc_impact =
      ember_rule_context_compute_pause_impact (context, ember_rule_context_summarize (context, "gc-time").sum);

  if (ember_rule_context_get_setting (context, "UseCompressedOops") == 0 && max_heap <= MAX_COMPRESSED_HEAP &&
      ember_rule_context_get_setting (context, "UseZGC") != 1)
    add_option_finding (context, 0, g_strdup (_ ("References take 8 bytes, although the heap is small enough for 4")),
                        _ ("Remove -XX:-UseCompressedOops."));
  if (n_cpus > 0 && n_gc_threads > n_cpus)
    add_option_finding (context, 0,
                        g_strdup_printf (_ ("The collector has more threads (%s) than the machine has CPUs (%s)"),
                                         ember_format_rounded (n_gc_threads).text, ember_format_rounded (n_cpus).text),
                        _ ("Lower or remove -XX:ParallelGCThreads."));
  if (ember_rule_context_get_setting (context, "UseSerialGC") == 1 && n_cpus >= MIN_PARALLEL_CPUS &&
      max_heap >= MIN_PARALLEL_HEAP && gc_impact >= EMBER_IMPACT_LOW)
    add_option_finding (context, 0,
                        g_strdup_printf (_ ("One thread collects a heap of up to %s"),
                                         ember_format_amount (max_heap, EMBER_UNIT_BYTES).text),
                        _ ("Use -XX:+UseG1GC or -XX:+UseParallelGC, and give the container at least two CPUs."));
}

void
ember_detect_jvm_options (EmberRuleContext *context)
{
  const double cpu_impact = ember_rule_context_compute_cpu_impact (context, context->cpu_seconds);

  for (gsize i = 0; i < G_N_ELEMENTS (options); i++)
    {
      const double value = ember_rule_context_get_setting (context, options[i].flag);

      if (value >= options[i].min_value && value <= options[i].max_value)
        add_option_finding (context, options[i].overhead * cpu_impact, g_strdup (_ (options[i].title)),
                            _ (options[i].advice));
    }
  check_collector (context);
}
