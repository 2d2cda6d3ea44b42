/* Runs the exports of a document, each of which saves or copies a flame graph or a table. */
#pragma once

#include "app/gui/document.h"
#include "ui/widgets/table-snapshot.h"

struct EmberExporter
{
  EmberDocument *document; /* borrowed */
  GPtrArray *exports;      /* those that are running */
  GtkWidget *bar;          /* names the first of `exports`; the document must parent it */
};

/* Also adds the actions "export", "copy-picture" and "cancel-export" to `document`. */
void ember_exporter_init (EmberExporter *self, EmberDocument *document);
/* Cancels the running exports. */
void ember_exporter_clear (EmberExporter *self);

static inline bool
ember_exporter_is_busy (const EmberExporter *self)
{
  return self->exports != nullptr && self->exports->len > 0;
}

/* If `file` is nullptr, these copy to the clipboard. */
void ember_exporter_export_flame_graph (EmberExporter *self, const EmberFlameGraphSpec *flame_graph, GFile *file);
void ember_exporter_export_table (EmberExporter *self,
                                  EmberTableSnapshot *table,
                                  EmberTableFileFormat format,
                                  GFile *file);

/* Returns a copy of the visible flame graph, to clear with ember_flame_graph_spec_clear(). The session of `document`
 * must have a slice. */
EmberFlameGraphSpec ember_snapshot_flame_graph (EmberDocument *document);
EmberFlameGraphSpec ember_flame_graph_spec_copy (const EmberFlameGraphSpec *flame_graph);
void ember_flame_graph_spec_clear (EmberFlameGraphSpec *flame_graph);
