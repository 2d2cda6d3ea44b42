#include "app/cli/commands.h"
#include "model/analysis/methods.h"

bool
ember_command_disassemble (EmberRequest *request, GError **error)
{
  EmberSlice *slice = request->slice;
  const EmberMethods *methods = ember_slice_get_methods (slice);
  const char *method = ember_request_resolve_method (slice, request->method, error);
  g_autoptr (GPtrArray) listings = g_ptr_array_new_with_free_func ((GDestroyNotify) ember_listing_free);
  g_autoptr (EmberTableModel) model = nullptr;

  if (method == nullptr)
    return false;
  for (guint32 rank = 0; rank < methods->n_ranked; rank++)
    {
      if (ember_symbols_get_function (slice->symbols, methods->ranked[rank])->name != method)
        continue;

      EmberListing *listing = ember_listing_new (slice, methods->ranked[rank]);

      g_ptr_array_add (listings, listing);
      if (listing->error_message != nullptr)
        ember_print_notice ("%s", listing->error_message);
    }
  model = ember_instructions_table_new (slice, listings);
  return ember_print_table (
      request, model, "self,total,self_samples," EMBER_RELATION_COLUMNS ",line,offset,instruction", G_MAXUINT64, error);
}
