#include "importers/formats/perf/data/kallsyms.h"

#include "importers/io/tokens.h"
#include "model/base/numbers.h"

/* Symbols have no size. This bounds the last one before a gap. */
static constexpr guint64 MAX_SYMBOL_SIZE = 1024 * 1024;

typedef struct
{
  guint64 address;
  EmberStr text; /* the name and the module */
} Symbol;

struct EmberPerfKallsyms
{
  char *text;
  GArray *symbols; /* by address */
};

static int
compare_symbols (gconstpointer a, gconstpointer b)
{
  return EMBER_COMPARE (((const Symbol *) a)->address, ((const Symbol *) b)->address);
}

EmberPerfKallsyms *
ember_perf_kallsyms_new (char *text, gsize length)
{
  EmberPerfKallsyms *self = g_new (EmberPerfKallsyms, 1);
  EmberStr remaining_text = text != nullptr ? (EmberStr){ text, length } : EMBER_STR_NONE;
  guint64 previous_address = 0;
  bool is_sorted = true;

  *self = (EmberPerfKallsyms){ .text = text, .symbols = g_array_new (false, false, sizeof (Symbol)) };
  while (remaining_text.length > 0)
    {
      Symbol symbol = { .text = ember_str_take_until (&remaining_text, '\n') };
      const EmberStr address = ember_str_take_until (&symbol.text, ' ');
      const EmberStr type = ember_str_take_until (&symbol.text, ' ');

      if (!ember_str_has_only_bytes (type, "tTwW") || !ember_str_to_hex (address, &symbol.address) ||
          symbol.address == 0)
        continue;
      is_sorted &= symbol.address >= previous_address;
      previous_address = symbol.address;
      g_array_append_val (self->symbols, symbol);
    }
  if (!is_sorted)
    g_array_sort (self->symbols, compare_symbols);
  if (self->symbols->len == 0)
    g_clear_pointer (&self, ember_perf_kallsyms_free);
  return self;
}

void
ember_perf_kallsyms_free (EmberPerfKallsyms *self)
{
  g_array_unref (self->symbols);
  g_free (self->text);
  g_free (self);
}

guint64
ember_perf_kallsyms_find_address (const EmberPerfKallsyms *self, const char *name)
{
  for (guint i = 0; i < self->symbols->len; i++)
    if (ember_str_is (g_array_index (self->symbols, Symbol, i).text, name))
      return g_array_index (self->symbols, Symbol, i).address;
  return 0;
}

/* Of several symbols at one address, this returns the last, as perf does. */
EmberStr
ember_perf_kallsyms_find_name (const EmberPerfKallsyms *self, guint64 address, EmberStr *module)
{
  const Symbol *symbol = &g_array_index (self->symbols, Symbol, 0);

  for (guint count = self->symbols->len; count > 1; count -= count / 2)
    if (symbol[count / 2].address <= address)
      symbol += count / 2;
  *module = address - symbol->address < MAX_SYMBOL_SIZE ? symbol->text : EMBER_STR_NONE;

  const EmberStr name = ember_str_take_word (module);

  *module = ember_str_trim (*module);
  ember_str_strip_prefix (module, "[");
  ember_str_strip_suffix (module, "]");
  return name;
}
