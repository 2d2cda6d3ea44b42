#include "model/analysis/listing.h"

static bool
is_in_function (const EmberFrame *frame, EmberFunctionId function)
{
  return frame->offset != EMBER_NO_OFFSET && ember_frame_get_host (frame) == function;
}

/* A function that was only ever inlined is shown in its host; in the first by name, if it has several. */
static EmberFunctionId
find_host (const EmberSlice *slice, EmberFunctionId function)
{
  EmberFunctionId host = function;

  for (EmberFrameId id = 0; id < slice->n_frames; id++)
    {
      const EmberFrame *frame = ember_symbols_get_frame (slice->symbols, id);

      if (is_in_function (frame, function))
        return function;
      if (frame->function == function && ember_frame_get_host (frame) != function &&
          (host == function || ember_symbols_compare_functions (slice->symbols, frame->host, host) < 0))
        host = frame->host;
    }
  return host;
}

static int
compare_addresses (gconstpointer a, gconstpointer b)
{
  return EMBER_COMPARE (((const EmberInstruction *) a)->address, ((const EmberInstruction *) b)->address);
}

static GArray *
list_offsets (const EmberSlice *slice, EmberFunctionId function)
{
  GArray *offsets = g_array_new (false, false, sizeof (EmberInstruction));
  g_auto (EmberMap) seen_offsets = {};

  for (EmberFrameId id = 0; id < slice->n_frames; id++)
    {
      const EmberFrame *frame = ember_symbols_get_frame (slice->symbols, id);
      const EmberInstruction offset = {
        .address = frame->offset, .offset = frame->offset, .size = 1, .target = EMBER_NONE, .location = EMBER_NONE
      };

      if (is_in_function (frame, function) &&
          ember_map_add (&seen_offsets, frame->offset, offsets->len) == offsets->len)
        g_array_append_val (offsets, offset);
    }
  g_array_sort (offsets, compare_addresses);
  return offsets;
}

static void
remove_offsets_without_cost (EmberListing *self)
{
  guint n_kept = 0;

  for (guint i = 0; i < self->instructions->len; i++)
    {
      if (ember_cost_summary_is_empty (&self->costs[i]))
        continue;
      self->costs[n_kept] = self->costs[i];
      g_array_index (self->instructions, EmberInstruction, n_kept++) = *ember_listing_get (self, i);
    }
  g_array_set_size (self->instructions, n_kept);
}

EmberListing *
ember_listing_new (const EmberSlice *slice, EmberFunctionId function)
{
  EmberListing *self = g_new0 (EmberListing, 1);
  g_autofree guint32 *key_of_frame = ember_new_large (guint32, slice->n_frames);
  g_autoptr (GError) error = nullptr;

  self->function = find_host (slice, function);
  self->instructions = ember_code_reader_disassemble (slice->profile->code, self->function, &error);
  if (error != nullptr)
    {
      self->error_message = g_strdup (error->message);
      self->instructions = list_offsets (slice, self->function);
    }

  for (EmberFrameId id = 0; id < slice->n_frames; id++)
    {
      const EmberFrame *frame = ember_symbols_get_frame (slice->symbols, id);
      guint32 index = EMBER_NONE;

      if (is_in_function (frame, self->function))
        index = ember_instructions_find (self->instructions,
                                         error != nullptr ? frame->offset
                                                          : ember_code_reader_get_address (slice->profile->code, id));
      key_of_frame[id] = MIN (index, self->instructions->len);
      if (index != EMBER_NONE && frame->line > 0 && ember_listing_get (self, index)->location == EMBER_NONE)
        g_array_index (self->instructions, EmberInstruction, index).location = id;
    }
  self->costs = ember_aggregate_costs (slice, key_of_frame, self->instructions->len + 1);
  if (error != nullptr)
    remove_offsets_without_cost (self);
  return self;
}

void
ember_listing_free (EmberListing *self)
{
  g_array_unref (self->instructions);
  g_free (self->costs);
  g_free (self->error_message);
  g_free (self);
}

bool
ember_listing_is_on_line (const EmberListing *self, guint32 index, const EmberSymbols *symbols, EmberFrameId frame)
{
  const EmberFrameId location = ember_listing_get (self, index)->location;

  return location != EMBER_NONE && frame != EMBER_NONE &&
         ember_symbols_get_frame (symbols, location)->line == ember_symbols_get_frame (symbols, frame)->line &&
         ember_symbols_get_frame (symbols, location)->file == ember_symbols_get_frame (symbols, frame)->file;
}

guint32
ember_listing_find_hottest (const EmberListing *self, const EmberSymbols *symbols, EmberFrameId frame)
{
  guint32 hottest = EMBER_NONE, hottest_on_line = EMBER_NONE;

  for (guint32 i = 0; i < self->instructions->len; i++)
    {
      guint32 *best = ember_listing_is_on_line (self, i, symbols, frame) ? &hottest_on_line : &hottest;

      if (*best == EMBER_NONE || ember_cost_summary_compare (&self->costs[i], &self->costs[*best]) < 0)
        *best = i;
    }
  return hottest_on_line != EMBER_NONE ? hottest_on_line : hottest;
}

char *
ember_listing_dup_text (const EmberListing *self, guint32 index)
{
  g_return_val_if_fail (index < self->instructions->len, nullptr);

  const EmberInstruction *instruction = ember_listing_get (self, index);

  if (instruction->target != EMBER_NONE)
    return g_strdup_printf ("%s+0x%" G_GINT64_MODIFIER "x", instruction->text,
                            ember_listing_get (self, instruction->target)->offset);
  return instruction->text != nullptr ? g_strconcat (instruction->text, instruction->callee, nullptr) : nullptr;
}
