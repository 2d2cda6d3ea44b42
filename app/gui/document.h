/* One tab: a capture that is loading, has failed to load, or is shown in a workbench. */
#pragma once

#include "app/common/capture-set.h"
#include "ui/workspace/workbench.h"

#define EMBER_TYPE_DOCUMENT (ember_document_get_type ())
G_DECLARE_FINAL_TYPE (EmberDocument, ember_document, EMBER, DOCUMENT, AdwBin)

typedef struct EmberExporter EmberExporter;

/* Starts loading immediately. Signals: "changed" when the workbench is created or replaced; "export-finished" (gboolean
 * has_failed) when an export succeeds, fails or is cancelled. */
EmberDocument *ember_document_new (EmberCaptureSet *set);

const EmberCaptureSet *ember_document_get_set (EmberDocument *self);

bool ember_document_is_exporting (EmberDocument *self);

/* Appends references to all the document's files to `files`. */
void ember_document_collect_files (EmberDocument *self, GPtrArray *files);

/* Returns the name with the last `n_directories` directories of each path. */
char *ember_document_dup_title (EmberDocument *self, guint n_directories);

/* These two return the first run of a side. The baseline is nullptr unless the document is a comparison. */
GFile *ember_document_get_file (EmberDocument *self);
GFile *ember_document_get_baseline (EmberDocument *self);
const char *ember_document_get_name (EmberDocument *self);
char *ember_document_dup_directory (EmberDocument *self);

/* These two return nullptr until the capture is loaded. */
EmberSession *ember_document_get_session (EmberDocument *self);
EmberWorkbench *ember_document_get_workbench (EmberDocument *self);

GActionGroup *ember_document_get_actions (EmberDocument *self);
EmberExporter *ember_document_get_exporter (EmberDocument *self);

void ember_document_show_toast (EmberDocument *self, const char *message);
