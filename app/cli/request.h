/* One invocation of a subcommand: its arguments, and the capture that they are about. */
#pragma once

#include <stdio.h>

#include "model/providers/source-finder.h"
#include "model/tables/table-writer.h"

/* The groups of options and arguments that a subcommand takes besides a file and --format. */
typedef enum
{
  EMBER_TAKES_FILE_ONLY = 0,
  EMBER_TAKES_FILTERS = 1 << 0,
  EMBER_TAKES_COLUMNS = 1 << 1,
  EMBER_TAKES_SORT = 1 << 2,
  EMBER_TAKES_METHOD = 1 << 3,
  EMBER_NEEDS_METHOD = 1 << 4,
  EMBER_TAKES_BASELINE_FILTERS = 1 << 5,
  EMBER_TAKES_BASELINE_FILE = 1 << 6,
  EMBER_TAKES_TWO_FILES = 1 << 7,
  EMBER_COMPARES_PAIRED_METRICS = 1 << 8, /* a file with two sides is compared by default */
  EMBER_TAKES_SECOND_METRIC = 1 << 9,
  EMBER_TAKES_INVERT = 1 << 10,
  EMBER_TAKES_LEVELS = 1 << 11,
  EMBER_LISTS_METHODS = 1 << 12,
  EMBER_LISTS_LINES = 1 << 13,
  EMBER_NEEDS_OUTPUT = 1 << 15,
  EMBER_DIAGNOSES = 1 << 16,
  EMBER_LISTS_EVENTS = 1 << 17,
  EMBER_REPORTS_GC = 1 << 18,
  EMBER_LISTS_LEAKS = 1 << 19,
} EmberCommandFlags;

/* The members that GOptionEntry sets are gboolean. */
typedef struct
{
  EmberCommandFlags flags;
  GCancellable *cancellable; /* cancelled when memory is exhausted */
  const char *file_name;
  const char *method; /* or the other second argument: an event type, a table or a rank */
  EmberTableFileFormat format;
  guint64 row_limit; /* G_MAXUINT64 for all */
  char *column_ids;
  char *sort_column_id;
  gboolean reverse;
  gboolean invert;
  gboolean hide_unknown;
  char *filter;
  GStrv other_metric_names;
  char *levels;
  char *output_path;
  gboolean force;
  char *coloring_name;
  char *symfs;
  GStrv source_roots;
  GStrv own_overrides;
  GStrv library_overrides;
  char *fail_on_name;
  double fail_on_impact; /* infinite for no limit */

  GPtrArray *event_choices; /* EmberEventChoice, at least one */

  /* For the events command. */
  char *group_path;
  char *value_path;
  gboolean lists_fields;
  gboolean shows_time_spent;

  /* For the commands that take two sides. */
  char *baseline_name;
  GStrv run_names[EMBER_N_SIDES]; /* of --before and --after */
  GStrv baseline_source_roots;
  char *baseline_revision;
  char *basis;
  char *ratio_metric_name;
  char *off_cpu_metric_name;
  double fail_above; /* infinite for no limit */

  /*< private >*/
  char *metric_name;
  char *format_name;
  int requested_row_limit;
  EmberQuery *steps; /* with their names unresolved */
  EmberQuery *baseline_steps;

  /* Set by ember_request_load() and ember_request_slice(). */
  GFile *file;
  GFile *baseline;
  GPtrArray *more_runs[EMBER_N_SIDES]; /* GFile */
  EmberProfile *profile;
  EmberSourceFinder *finder;
  EmberOwnCode *own_code;
  EmberSlice *slice;
} EmberRequest;

/* Sets `error` to EMBER_ERROR_INVALID_ARGUMENT, and returns false. */
G_GNUC_PRINTF (2, 3) bool ember_set_usage_error (GError **error, const char *format, ...);

void ember_request_init (EmberRequest *self, EmberCommandFlags flags);
void ember_request_clear (EmberRequest *self);

/* Adds the options of the request's flags. The request must last as long as the context. */
void ember_request_add_options (EmberRequest *self, GOptionContext *context);
[[nodiscard]] bool ember_request_check_options (EmberRequest *self, GError **error);

[[nodiscard]] bool ember_request_load (EmberRequest *self, GError **error);

/* Frees what ember_request_load() and ember_request_slice() created, so that another file can be loaded. */
void ember_request_unload (EmberRequest *self);

/* Returns a new array with the GFile of every capture that was loaded. */
GPtrArray *ember_request_list_files (const EmberRequest *self);

/* Applies the metric, the filters and the transforms, and prints the notices that concern them. */
[[nodiscard]] bool ember_request_slice (EmberRequest *self, GError **error);

/* Returns a new query with the thread and time options, for a command that has no metric. */
[[nodiscard]] EmberQuery *ember_request_resolve_selection (EmberRequest *self, GError **error);

/* Returns the metric with an id or a label, or the default one for a null `name`. */
[[nodiscard]] const EmberMetric *ember_request_resolve_metric (const EmberRequest *self,
                                                               const char *name,
                                                               GError **error);
/* Returns the full name of the method that ends with `name`. The profile owns it. */
[[nodiscard]] const char *ember_request_resolve_method (EmberSlice *slice, const char *name, GError **error);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (EmberRequest, ember_request_clear)
