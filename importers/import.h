/* The entry point of the importers. */
#pragma once

#include "importers/io/context.h"

/* Reads a capture of any known format, a directory of JFR chunks or thread dumps, or standard input if `file` is
 * nullptr. Blocks. `error` names the cause and the position, but not the file. `options` may be nullptr. */
[[nodiscard]] EmberProfile *ember_import (GFile *file,
                                          const EmberImportOptions *options,
                                          GCancellable *cancellable,
                                          GError **error);
