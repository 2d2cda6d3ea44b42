#include "importers/symbolize/substitution.h"

static constexpr guint32 STACKS_PER_POLL = 4096;

static void
unref_substitute (gpointer frames)
{
  if (frames != nullptr)
    g_array_unref (frames);
}

GPtrArray *
ember_substitutes_new (const EmberSymbols *symbols)
{
  GPtrArray *substitutes = g_ptr_array_new_with_free_func (unref_substitute);

  g_ptr_array_set_size (substitutes, (int) ember_symbols_count_frames (symbols));
  return substitutes;
}

static void
substitute_segment (EmberBuilder *builder, EmberStackSegment *segment, const GPtrArray *substitutes, EmberArena *memory)
{
  guint64 length = 0;
  bool is_changed = false;

  for (guint32 i = 0; i < segment->length; i++)
    {
      const GArray *substitute = g_ptr_array_index (substitutes, segment->frames[i]);

      length += substitute != nullptr ? substitute->len : 1;
      is_changed |= substitute != nullptr;
    }
  if (!is_changed || !ember_builder_check_depth (builder, length))
    return;

  EmberFrameId *frames = ember_arena_new (memory, EmberFrameId, length), *next = frames;

  for (guint32 i = 0; i < segment->length; i++)
    {
      const GArray *substitute = g_ptr_array_index (substitutes, segment->frames[i]);

      if (substitute == nullptr)
        *next++ = segment->frames[i];
      else
        for (guint j = substitute->len; j-- > 0;)
          *next++ = g_array_index (substitute, EmberFrameId, j);
    }
  segment->frames = frames;
  segment->length = (guint32) length;
}

void
ember_substitute_frames (EmberBuilder *builder, const GPtrArray *substitutes)
{
  EmberStacks *stacks = ember_builder_get_profile (builder)->stacks;
  EmberArena memory = {};
  guint first_substitute = 0;

  while (first_substitute < substitutes->len && g_ptr_array_index (substitutes, first_substitute) == nullptr)
    first_substitute++;
  if (first_substitute == substitutes->len)
    return;
  for (EmberStackId id = 0; id < ember_paged_array_get_length (&stacks->segments); id++)
    {
      if (id % STACKS_PER_POLL == 0)
        {
          ember_builder_poll_memory (builder);
          if (!ember_builder_check (builder, nullptr))
            break;
        }
      substitute_segment (builder, ember_stacks_get (stacks, id), substitutes, &memory);
    }
  ember_stacks_adopt (stacks, &memory);
}
