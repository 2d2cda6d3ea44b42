/* Loads the files of a document on a worker thread. */
#pragma once

#include "app/common/capture-set.h"

/* Returns a new task whose result is an EmberProfile. `metric` is the id to load first, or nullptr. If `set` has an
 * earlier source, its finder becomes the baseline of `finder`. */
GTask *ember_load_task_start (EmberCaptureSet *set,
                              const char *metric,
                              EmberSourceFinder *finder,
                              GCancellable *cancellable,
                              GAsyncReadyCallback callback,
                              gpointer user_data);

/* In thousandths of the current file, or 0 if it is unknown. */
int ember_load_task_get_progress (GTask *self);

bool ember_file_is_standard_input (GFile *file);
