/* The pages of the Memory view that show the garbage collections in the session's time range. */
#pragma once

#include "model/tables/gc-tables.h"
#include "ui/views/counters/plots.h"
#include "ui/views/view.h"
#include "ui/widgets/table.h"

enum : guint
{
  EMBER_GC_N_TABLES = 4
};

typedef struct EmberGcPages EmberGcPages;

typedef struct
{
  EmberGcPages *pages;
  EmberTable *table;
  EmberSortOrder sort_order;
} EmberGcPageTable;

struct EmberGcPages
{
  EmberView *view;
  GtkWidget *banner;
  EmberPlots *plots;
  EmberGcPageTable tables[EMBER_GC_N_TABLES];
  EmberGcHistory *history; /* nullptr until it is read */
  EmberCounterSummary *charts;
  EmberJob job;
};

/* Adds the pages to `stack`. Their messages go to `banner`. */
void ember_gc_pages_init (EmberGcPages *self, EmberView *view, GtkStack *stack, GtkWidget *banner);
void ember_gc_pages_clear (EmberGcPages *self);
void ember_gc_pages_update (EmberGcPages *self);
