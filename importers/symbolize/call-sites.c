#include "importers/symbolize/call-sites.h"

#include <stdlib.h>

typedef struct
{
  guint64 start_offset;
  guint64 end_offset;
  guint64 target;
} CallSite;

typedef struct
{
  GArray *call_sites; /* by offset */
  guint64 decoded_size;
  bool is_leaf; /* all of it was decoded, and it neither calls nor jumps to another function */
} FunctionSummary;

struct EmberCallSites
{
  EmberBinary *binary;
  GHashTable *summaries; /* EmberBinarySymbol to FunctionSummary */
};

static void
function_summary_free (gpointer data)
{
  FunctionSummary *summary = data;

  g_array_unref (summary->call_sites);
  g_free (summary);
}

EmberCallSites *
ember_call_sites_new (EmberBinary *binary)
{
  EmberCallSites *self = g_new (EmberCallSites, 1);

  *self = (EmberCallSites){ binary, g_hash_table_new_full (nullptr, nullptr, nullptr, function_summary_free) };
  return self;
}

void
ember_call_sites_free (EmberCallSites *self)
{
  g_hash_table_unref (self->summaries);
  g_free (self);
}

static FunctionSummary *
summarize_function (const EmberBinary *binary, const EmberBinarySymbol *symbol)
{
  const EmberMachineCode code = ember_binary_read_code (binary, symbol);
  g_autoptr (GBytes) bytes = code.bytes;
  g_autoptr (EmberDecoder) decoder = ember_decoder_new (code.machine);
  FunctionSummary *summary = g_new (FunctionSummary, 1);
  GArray *call_sites = g_array_new (false, false, sizeof (CallSite));
  bool is_leaf = true;
  guint64 offset = 0;

  while (decoder != nullptr && offset < g_bytes_get_size (bytes))
    {
      const EmberDecodedInstruction decoded = ember_decoder_decode (decoder, &code, offset, nullptr);

      if (decoded.flow == EMBER_FLOW_UNKNOWN)
        break;
      if (decoded.flow == EMBER_FLOW_CALL)
        g_array_append_vals (call_sites, &(CallSite){ offset, offset + decoded.size, decoded.target }, 1);
      if (decoded.flow == EMBER_FLOW_CALL ||
          (decoded.flow == EMBER_FLOW_JUMP && decoded.target - symbol->address >= symbol->size))
        is_leaf = false;
      offset += decoded.size;
    }
  *summary = (FunctionSummary){ call_sites, offset, is_leaf && offset > 0 && offset == symbol->size };
  return summary;
}

static const FunctionSummary *
ensure_summary (EmberCallSites *self, const EmberBinarySymbol *symbol)
{
  FunctionSummary *summary = g_hash_table_lookup (self->summaries, symbol);

  if (summary == nullptr)
    g_hash_table_insert (self->summaries, (gpointer) symbol, summary = summarize_function (self->binary, symbol));
  return summary;
}

static int
compare_with_call_site (const void *key, const void *item)
{
  const guint64 offset = *(const guint64 *) key;
  const CallSite *site = item;

  if (offset < site->start_offset)
    return -1;
  return offset >= site->end_offset;
}

static const CallSite *
find_call_site (const GArray *call_sites, guint64 offset)
{
  if (call_sites->len == 0)
    return nullptr;
  return bsearch (&offset, call_sites->data, call_sites->len, sizeof (CallSite), compare_with_call_site);
}

bool
ember_call_sites_rule_out (EmberCallSites *self,
                           const EmberBinarySymbol *caller,
                           guint64 return_offset,
                           const EmberBinarySymbol *callee)
{
  const FunctionSummary *summary = ensure_summary (self, caller);
  const CallSite *site = find_call_site (summary->call_sites, return_offset - 1);
  const EmberBinarySymbol *target;

  if (return_offset >= summary->decoded_size && site == nullptr)
    return false;
  /* Frame pointers give the end of the call, perf's DWARF unwinder its last byte, and branch records its start. */
  if (site == nullptr)
    {
      site = find_call_site (summary->call_sites, return_offset);
      return site == nullptr;
    }
  if (site->end_offset - return_offset > 1)
    return true;

  target = ember_symbol_table_find_at (ember_binary_get_symbols (self->binary), site->target);
  return target != nullptr && callee->address - target->address >= target->size &&
         ensure_summary (self, target)->is_leaf;
}
