/* The waits that delay a program's work, apart from the time that its threads are idle. */
#pragma once

#include "model/rules/context.h"
#include "model/rules/stack-classifier.h"

/* A loop at the top of a thread or of a task has at most this many frames up to its line. */
static constexpr guint EMBER_MAX_LOOP_DEPTH = 8;

typedef enum : guint8
{
  EMBER_WAIT_KIND_LOCK,
  EMBER_WAIT_KIND_POOL,      /* for a connection or a permit */
  EMBER_WAIT_KIND_CONDITION, /* for a queue or a condition, which is idle time unless it is in the middle of a task */
  EMBER_WAIT_KIND_FILE,
  EMBER_WAIT_KIND_SOCKET,
  EMBER_WAIT_KIND_SLEEP,
  EMBER_WAIT_KIND_NATIVE, /* in a native method that is not known to block */
  EMBER_N_WAIT_KINDS,
  EMBER_WAIT_KIND_IDLE,
} EmberWaitKind;

typedef struct
{
  EmberWaitKind kind;
  double seconds;
  EmberSites *sites; /* the context owns it */
  guint site_index;
  bool is_estimate; /* `seconds` comes from samples */
} EmberWait;

EmberStackClassifier *ember_wait_classifier_new (EmberSlice *slice);
/* Returns what the stack of `entry` waits for, or EMBER_N_WAIT_KINDS if it has no known wait function. */
EmberWaitKind ember_wait_classifier_find_kind (EmberStackClassifier *classifier, guint32 entry);

/* Sets the `waits` of `context`, by falling time, and its `wait_seconds`. Its `cpu` must be set. */
void ember_rule_context_measure_waits (EmberRuleContext *context);
