#include "model/base/error.h"

#define REASON_KEY "ember-abort-reason"

G_DEFINE_QUARK (ember_error_quark, ember_error)

void
ember_cancellable_abort (GCancellable *cancellable, GError *reason)
{
  g_return_if_fail (G_IS_CANCELLABLE (cancellable) && reason != nullptr);

  if (!g_object_replace_data (G_OBJECT (cancellable), REASON_KEY, nullptr, reason, (GDestroyNotify) g_error_free,
                              nullptr))
    g_error_free (reason);
  g_cancellable_cancel (cancellable);
}

bool
ember_cancellable_check (GCancellable *cancellable, GError **error)
{
  if (!g_cancellable_is_cancelled (cancellable))
    return true;

  const GError *reason = g_object_get_data (G_OBJECT (cancellable), REASON_KEY);

  g_clear_error (error);
  if (reason != nullptr)
    g_propagate_error (error, g_error_copy (reason));
  else
    g_cancellable_set_error_if_cancelled (cancellable, error);
  return false;
}
