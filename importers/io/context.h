/* The input, the builder and the options of one import. */
#pragma once

#include "importers/io/input.h"
#include "model/store/writer.h"

typedef struct
{
  /* The id of the metric that is queried first, or nullptr for the default. Others may be loaded lazily. */
  const char *metric;
  /* If not nullptr, set atomically to the progress, from 0 to 1000. */
  int *progress;
  bool loads_all_metrics;
  /* Only events will be read, so the importer may omit the metrics. */
  bool loads_only_events;
  /* A directory that mirrors the root of the recorded machine, or nullptr. */
  const char *symfs;
  /* The paths of binaries and debug files that the user has located, or nullptr. */
  GStrv located_binaries;
} EmberImportOptions;

typedef struct
{
  GFile *file; /* a file or a directory; nullptr for standard input */
  EmberInput *input;
  GPtrArray *inputs; /* `input` and the other inputs from its directory or archive */
  EmberBuilder *builder;
  EmberSymbols *symbols;
  EmberImportOptions options;
  GCancellable *cancellable;
  bool is_uncertain; /* see ember_format_is_uncertain() */
} EmberImport;

void ember_import_set_progress (EmberImport *self, double fraction);

/* Adds the only thread of a format that records no threads. */
EmberThreadId ember_import_add_default_thread (EmberImport *self);
