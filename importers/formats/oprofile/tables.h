/* The contents of an XML report. They are stored until its end, because names and details follow the counts. */
#pragma once

#include "importers/formats/oprofile/report.h"
#include "importers/symbolize/embedded-code-reader.h"

/* One count of a symbol in an image and a thread. Those of one <symbol> follow each other. */
typedef struct
{
  guint32 element; /* identifies the <symbol> */
  guint32 symbol;  /* or EMBER_NONE for the remainder of an enclosing element */
  guint32 column;
  EmberThreadId thread;
  const char *image;
  guint64 count;
  guint64 first_detail, end_detail;
} EmberOprofileCount;

typedef struct
{
  const char *name; /* nullptr until the symbol table is read */
  const char *file;
  guint64 start;
  guint32 first_detail, n_details;
  const char *image; /* of its last count */
} EmberOprofileSymbol;

typedef struct
{
  guint64 address;
  guint64 count;
  const char *file;
  guint32 line;
  guint32 column; /* EMBER_NONE once it is used */
} EmberOprofileDetail;

typedef struct
{
  EmberFlatBuilder flat_builder;
  GArray *classes; /* EmberOprofileClass */
  GArray *counts;
  GArray *symbols;
  GArray *details;
  EmberMap symbol_index;
} EmberOprofileTables;

void ember_oprofile_tables_init (EmberOprofileTables *self, EmberImport *import);
void ember_oprofile_tables_clear (EmberOprofileTables *self);
/* Returns the index of the symbol `id`, and adds it if it is new. */
guint32 ember_oprofile_tables_ensure_symbol (EmberOprofileTables *self, EmberStr id);
EmberFrameId ember_oprofile_tables_get_frame (EmberOprofileTables *self, guint32 symbol, const char *image);
void ember_oprofile_tables_add_samples (EmberOprofileTables *self);
