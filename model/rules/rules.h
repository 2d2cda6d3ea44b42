/* The rules. Each reads the context and adds its findings. docs/findings.md lists their thresholds. */
#pragma once

#include "model/rules/context.h"

void ember_detect_allocation (EmberRuleContext *context);
void ember_detect_blocking (EmberRuleContext *context);
void ember_detect_class_loading (EmberRuleContext *context);
void ember_detect_context_switches (EmberRuleContext *context);
void ember_detect_cpu_hotspots (EmberRuleContext *context);
void ember_detect_cpu_load (EmberRuleContext *context);
void ember_detect_cpu_throttling (EmberRuleContext *context);
void ember_detect_deadlocks (EmberRuleContext *context);
void ember_detect_deoptimization (EmberRuleContext *context);
void ember_detect_dump_activity (EmberRuleContext *context);
void ember_detect_exceptions (EmberRuleContext *context);
void ember_detect_finalizers (EmberRuleContext *context);
void ember_detect_full_code_cache (EmberRuleContext *context);
void ember_detect_gc_causes (EmberRuleContext *context);
void ember_detect_gc_pauses (EmberRuleContext *context);
void ember_detect_heap_pressure (EmberRuleContext *context);
void ember_detect_jvm_options (EmberRuleContext *context);
void ember_detect_kernel_time (EmberRuleContext *context);
void ember_detect_latency_spikes (EmberRuleContext *context);
void ember_detect_memory_leaks (EmberRuleContext *context);
void ember_detect_memory_pressure (EmberRuleContext *context);
void ember_detect_missing_data (EmberRuleContext *context);
void ember_detect_page_faults (EmberRuleContext *context);
void ember_detect_pinning (EmberRuleContext *context);
void ember_detect_processor_stalls (EmberRuleContext *context);
void ember_detect_safepoints (EmberRuleContext *context);
void ember_detect_saturated_pools (EmberRuleContext *context);
void ember_detect_slow_collections (EmberRuleContext *context);
void ember_detect_stuck_threads (EmberRuleContext *context);
void ember_detect_thread_churn (EmberRuleContext *context);

/* Lowers the findings at a line that only starts a library. It runs after the rules. */
void ember_demote_launcher_findings (EmberRuleContext *context);
