/* The constructors of the tables. Each lists the ids of its columns, those that are exported by default first. All but
 * the tables of stacks, samples, counters and metrics also have those of EMBER_RELATION_COLUMNS that suit the slice. */
#pragma once

#include "model/analysis/breakdown.h"
#include "model/analysis/lines.h"
#include "model/analysis/listing.h"
#include "model/analysis/paths.h"
#include "model/analysis/sample-list.h"
#include "model/analysis/tree.h"
#include "model/rules/finding.h"
#include "model/tables/counter-summary.h"
#include "model/tables/table-model.h"

typedef struct
{
  const char *filter;     /* a pattern for the name or the module, or nullptr */
  const char *package;    /* interned, or nullptr for any */
  const char *class_name; /* likewise */
  /* EmberSlice of other metrics, or nullptr. Each adds the column "self:ID", and rows for the functions that
   * have a self cost only there. */
  GPtrArray *other_slices;
  /* In a comparison: export only name, module, the relation's columns and total_change, and sort by change. */
  bool lists_changes;
  bool displays_own; /* display "own" by default if the slice has own code. Finding that out blocks */
  bool exports_own;
} EmberMethodsTableSpec;

/* name, signature, module, self, total, self_samples, total_samples, calls; per_call, own. A row id is an
 * EmberFunctionId. */
EmberTableModel *ember_methods_table_new (EmberSlice *slice,
                                          const EmberMethodsTableSpec *spec,
                                          GCancellable *cancellable);

/* Blocks the first time. The cells of "own" are blank until this is called, or one of their values is read. */
void ember_methods_table_load_own_costs (EmberTableModel *model);

/* Returns a new array of EmberSlice for `other_slices`: the query of `slice` on each of `metric_ids` but its own.
 * Those of `reusable_slices`, which may be nullptr, are taken where their query is the same. */
[[nodiscard]] GPtrArray *ember_methods_table_slice_metrics (const EmberSlice *slice,
                                                            const char *const *metric_ids,
                                                            const GPtrArray *reusable_slices,
                                                            GCancellable *cancellable,
                                                            GError **error);

typedef struct
{
  const GArray *lines; /* a result of ember_lines_list_for_file(), or nullptr for all lines of the slice */
  const char *method;  /* the interned name of the only method to list, or nullptr */
  bool hides_unknown;  /* leave out the cost that is on no known line */
  bool lists_unowned;  /* end with a row whose own cost is that of the stacks with no own frame, if there are any */
  EmberCostKind primary_cost;
  EmberSourceFinder *finder;
} EmberLinesTableSpec;

typedef struct
{
  char *location; /* of the source file. All three are nullptr if it was not found */
  char *text;
  char *mismatch; /* why `text` may not be the line that ran, or nullptr */
} EmberLineSource;

/* name, file, line, self, total, self_samples, total_samples, source, mismatch, own. A row id is an index into the
 * lines. Those of a whole comparison are sorted by change. */
EmberTableModel *ember_lines_table_new (EmberSlice *slice, const EmberLinesTableSpec *spec, GCancellable *cancellable);
const EmberLine *ember_lines_table_get_line (EmberTableModel *model, guint32 row_id);
guint64 ember_lines_table_get_own_weight (EmberTableModel *model, guint32 row_id);
/* Blocks the first time. A cell displays the source only after this. The model owns the result. */
const EmberLineSource *ember_lines_table_load_source (EmberTableModel *model, guint32 row_id);

/* depth, name, signature, module, total, self (toward callees), total_samples, calls, line (toward callers). A row id
 * is an EmberNodeId. There are no rows at first, since a tree is expanded on demand. */
EmberTableModel *ember_tree_table_new (EmberSlice *slice, EmberTree *tree);
/* Sets the rows to the `row_limit` widest nodes, wherever they are, in depth-first order. Returns whether those are
 * all. */
bool ember_tree_table_list_rows (EmberTableModel *model, guint64 row_limit, GCancellable *cancellable);

/* Both take a reference to an array of EmberGroup, whose indices are the row ids, and list it depth first.
 * path, total, total_samples, id; name. */
EmberTableModel *ember_breakdown_table_new (EmberSlice *slice, GArray *groups);
/* path, self, total, self_samples, total_samples; name, self_change. */
EmberTableModel *ember_hierarchy_table_new (EmberSlice *slice, GArray *groups);

/* stack, total, total_samples, calls: the distinct stacks that reach the frames of `frame_mask`. */
EmberTableModel *ember_stacks_table_new (EmberSlice *slice, const guint8 *frame_mask);
const EmberCallPath *ember_stacks_table_get_path (EmberTableModel *model, guint32 row_id);

/* time, thread, weight, detail, stack: each sample, by time. */
EmberTableModel *ember_samples_table_new (EmberSlice *slice, GCancellable *cancellable);
/* Returns the slice's entry for the sample's stack. */
guint32 ember_samples_table_get_entry (EmberTableModel *model, guint32 row_id);

/* name, offset, address, self, total, self_samples, file, line, starts_block, instruction; self_change, total_change.
 * Takes a reference to an array of EmberListing, whose instructions are numbered consecutively. */
EmberTableModel *ember_instructions_table_new (EmberSlice *slice, GPtrArray *listings);

/* name, formula, unit, missing, before, value, change, per_second, peak, running. A row id is a statistic's index. */
EmberTableModel *ember_counters_table_new (EmberSlice *slice, GCancellable *cancellable);
const EmberCounterSummary *ember_counters_table_get_summary (EmberTableModel *model);

/* id, unit, samples, threads, total; label. */
EmberTableModel *ember_metrics_table_new (EmberProfile *profile);

/* kind, severity, title, advice, metric, method, file, line, own, impact. Takes a reference to an array of
 * EmberFinding, whose indices are the row ids. Blocks, to find their source files. */
EmberTableModel *ember_findings_table_new (EmberProfile *profile, GPtrArray *findings, EmberSourceFinder *finder);
const EmberFinding *ember_findings_table_get_finding (EmberTableModel *model, guint32 row_id);
/* Returns "Cart.java:12", with the method in place of an unknown file, or nullptr if the finding has no frame. */
char *ember_findings_table_dup_location (EmberTableModel *model, guint32 row_id);
