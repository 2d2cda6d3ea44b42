#pragma once

#include <gtk/gtk.h>

typedef void (*EmberFileChosenFunc) (GtkWidget *owner, GFile *file);
typedef void (*EmberFilesChosenFunc) (GtkWidget *owner, GPtrArray *files);

/* Calls `callback` for each chosen file, unless `owner` has been unrooted by then. `name` is the initial file name for
 * saving, or nullptr. */
void ember_choose_file (
    GtkWidget *owner, GtkFileChooserAction action, const char *title, const char *name, EmberFileChosenFunc callback);

/* The same, but calls `callback` once, with an array of at least one GFile. */
void ember_choose_files (GtkWidget *owner,
                         GtkFileChooserAction action,
                         const char *title,
                         EmberFilesChosenFunc callback);
