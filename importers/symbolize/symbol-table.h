/* The functions of a binary, by address and by name. For one thread at a time. */
#pragma once

#include "importers/symbolize/elf-file.h"

typedef struct
{
  guint64 address;
  guint64 size;     /* the distance to the next symbol or the end of the section, unless `has_exact_size` */
  const char *name; /* mangled */
  bool has_exact_size;
  guint8 binding; /* STB_GLOBAL, … */
} EmberBinarySymbol;

typedef struct EmberSymbolTable EmberSymbolTable;

/* Borrows both files. `debug_elf` may be nullptr. */
EmberSymbolTable *ember_symbol_table_new (Elf *elf, Elf *debug_elf);
void ember_symbol_table_free (EmberSymbolTable *self);

/* Returns the EmberBinarySymbol pointers of the functions that Emberline calls `name`, or nullptr. */
const GPtrArray *ember_symbol_table_find_by_name (EmberSymbolTable *self, const char *name);
/* Returns the symbol whose code includes `address`, or nullptr. Of several aliases, it is the one that perf prints. */
const EmberBinarySymbol *ember_symbol_table_find_enclosing (EmberSymbolTable *self, guint64 address);
/* Returns that symbol if it starts at `address`, or nullptr. */
const EmberBinarySymbol *ember_symbol_table_find_at (EmberSymbolTable *self, guint64 address);
