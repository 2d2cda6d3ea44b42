#pragma once

#include "model/source/source.h"

/* Opens `source` at `line` with the editor-command setting, or else the default application for text/plain. A file from
 * an archive is first copied to the cache directory. */
[[nodiscard]] bool ember_editor_open (const EmberSource *source,
                                      guint line,
                                      GAppLaunchContext *context,
                                      GError **error);
