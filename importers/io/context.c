#include "importers/io/context.h"

void
ember_import_set_progress (EmberImport *self, double fraction)
{
  if (self->options.progress != nullptr && fraction > 0)
    g_atomic_int_set (self->options.progress, (int) (fraction * 1000));
}

EmberThreadId
ember_import_add_default_thread (EmberImport *self)
{
  return ember_symbols_add_thread (self->symbols, 0, EMBER_NO_ID, false);
}
