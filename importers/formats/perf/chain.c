#include "importers/formats/perf/chain.h"

#include "importers/common/names/native.h"
#include "importers/formats/perf/frame.h"
#include "model/base/hash.h"
#include "model/base/limits.h"

/* `line_cache` maps a line to an EmberFrameId or to one of these values. */
static constexpr guint32 LINE_LOCATION = EMBER_NONE - 1;
static constexpr guint32 LINE_UNRESOLVED = EMBER_NONE - 2; /* depends on adjacent lines, or is several frames */

typedef struct
{
  EmberStr text;
  EmberStr location;
  guint64 key;
} ChainLine;

typedef struct
{
  guint32 first_frame; /* in `resolved_frames` */
  guint32 n_frames;
  bool is_inlined;
} ResolvedLine;

struct EmberPerfChain
{
  EmberSymbols *symbols;
  bool has_dso_column;
  EmberMap line_cache;
  EmberMap interrupted_frames; /* from a frame to its copy with `is_return_address` cleared */
  EmberMap resolved_index;
  GArray *resolved_lines;
  GArray *resolved_frames;

  ChainLine *lines;
  EmberFrameId *frames;
  guint length;
  guint capacity;
  bool has_unresolved_lines;
  GArray *scratch;
};

EmberPerfChain *
ember_perf_chain_new (EmberSymbols *symbols, bool has_dso_column)
{
  EmberPerfChain *self = g_new0 (EmberPerfChain, 1);

  self->symbols = symbols;
  self->has_dso_column = has_dso_column;
  self->resolved_lines = g_array_new (false, false, sizeof (ResolvedLine));
  self->resolved_frames = g_array_new (false, false, sizeof (EmberFrameId));
  self->scratch = g_array_new (false, false, sizeof (EmberFrameId));
  return self;
}

void
ember_perf_chain_free (EmberPerfChain *self)
{
  ember_map_clear (&self->line_cache);
  ember_map_clear (&self->interrupted_frames);
  ember_map_clear (&self->resolved_index);
  g_array_unref (self->resolved_lines);
  g_array_unref (self->resolved_frames);
  g_array_unref (self->scratch);
  g_free (self->lines);
  g_free (self->frames);
  g_free (self);
}

bool
ember_perf_chain_is_empty (const EmberPerfChain *self)
{
  return self->length == 0;
}

void
ember_perf_chain_clear (EmberPerfChain *self)
{
  self->length = 0;
  self->has_unresolved_lines = false;
}

static guint32
classify_line (EmberPerfChain *self, EmberStr line)
{
  static const EmberPerfLocation no_location = { .file = { "", 0 } };
  EmberPerfLocation location;
  EmberPerfFrame frame;

  if (ember_perf_parse_location (line, &location))
    return LINE_LOCATION;
  if (!ember_perf_parse_frame (line, self->has_dso_column, &frame))
    return EMBER_NONE;
  /* Without indentation, only a DSO distinguishes a frame from a log line such as "4 workers started". */
  if (self->has_dso_column && !frame.has_dso && !frame.is_inlined && !ember_is_blank (line.data[0]) &&
      frame.offset == EMBER_NO_OFFSET)
    return EMBER_NONE;
  if (frame.is_inlined || (self->has_dso_column && !frame.has_dso))
    return LINE_UNRESOLVED;

  g_array_set_size (self->scratch, 0);
  ember_perf_add_frames (self->symbols, &frame, &no_location, self->scratch);
  return self->scratch->len == 1 ? g_array_index (self->scratch, EmberFrameId, 0) : LINE_UNRESOLVED;
}

static inline bool
append_line (EmberPerfChain *self, EmberStr line, guint64 key, guint32 cache_value)
{
  if (G_UNLIKELY (cache_value >= LINE_UNRESOLVED))
    {
      if (cache_value == EMBER_NONE || (cache_value == LINE_LOCATION && self->length == 0))
        return false;
      self->has_unresolved_lines = true;
      if (cache_value == LINE_LOCATION)
        {
          self->lines[self->length - 1].location = line;
          self->lines[self->length - 1].key = ember_hash_pair (self->lines[self->length - 1].key, key);
          return true;
        }
    }
  if (G_UNLIKELY (self->length == self->capacity))
    {
      /* The writer rejects a stack that is deeper than EMBER_MAX_DEPTH. */
      if (self->length > EMBER_MAX_DEPTH)
        return true;
      self->capacity = MAX (256, self->capacity * 2);
      self->lines = g_renew (ChainLine, self->lines, self->capacity);
      self->frames = g_renew (EmberFrameId, self->frames, self->capacity);
    }
  self->lines[self->length] = (ChainLine){ line, EMBER_STR_NONE, key };
  self->frames[self->length++] = cache_value;
  return true;
}

bool
ember_perf_chain_add_cached (EmberPerfChain *self, EmberStr line)
{
  const guint64 key = ember_hash (line);

  return append_line (self, line, key, ember_map_lookup (&self->line_cache, key));
}

bool
ember_perf_chain_add (EmberPerfChain *self, EmberStr line)
{
  const guint64 key = ember_hash (line);
  guint32 cache_value = ember_map_lookup (&self->line_cache, key);

  if (G_UNLIKELY (cache_value == EMBER_NONE))
    {
      cache_value = classify_line (self, line);
      if (cache_value != EMBER_NONE)
        ember_map_add (&self->line_cache, key, cache_value);
    }
  return append_line (self, line, key, cache_value);
}

/* An inlined function has the address of its `host`, the later line that alone names the DSO. If the debug data has
 * another name for the host, perf marks it as inlined too, and no line names the DSO. */
static const ResolvedLine *
resolve_line (EmberPerfChain *self, const ChainLine *line, const ChainLine *host, guint level)
{
  const guint64 key = (host != nullptr ? ember_hash_pair (line->key, host->key) : line->key) + level;
  guint32 index = ember_map_lookup (&self->resolved_index, key);

  if (index == EMBER_NONE)
    {
      ResolvedLine resolved = { .first_frame = self->resolved_frames->len };
      EmberPerfLocation location = { .file = EMBER_STR_NONE };
      EmberPerfFrame frame, host_frame;

      ember_perf_parse_frame (line->text, self->has_dso_column, &frame);
      ember_perf_parse_location (line->location, &location);
      frame.is_inlined = (frame.is_inlined || location.is_inlined) && host != nullptr;
      if (frame.is_inlined && ember_perf_parse_frame (host->text, self->has_dso_column, &host_frame))
        {
          frame.dso = host_frame.dso;
          frame.host = ember_native_add_function (self->symbols, host_frame.symbol,
                                                  ember_native_normalize_module (host_frame.dso));
        }
      frame.level = (guint8) MIN (host != nullptr && !frame.is_inlined ? 0 : level, G_MAXUINT8);
      frame.has_dso |= self->has_dso_column;
      ember_perf_add_frames (self->symbols, &frame, &location, self->resolved_frames);

      resolved.n_frames = self->resolved_frames->len - resolved.first_frame;
      resolved.is_inlined = frame.is_inlined;
      index = ember_map_add (&self->resolved_index, key, self->resolved_lines->len);
      g_array_append_val (self->resolved_lines, resolved);
    }
  return &g_array_index (self->resolved_lines, ResolvedLine, index);
}

static bool
have_same_address (const ChainLine *a, const ChainLine *b)
{
  EmberStr first = a->text, second = b->text;

  return ember_str_equal (ember_str_take_word (&first), ember_str_take_word (&second));
}

/* Clears `is_return_address` from `leaf` to the innermost user frame, whose address is the interrupted instruction.
 * `step` is 1 or -1, the direction from the leaf to the root. */
static void
mark_interrupted_frames (EmberPerfChain *self, EmberFrameId *leaf, guint length, gssize step)
{
  for (guint i = 0; i < length; i++)
    {
      EmberFrameId *id = leaf + (gssize) i * step;
      const EmberFrame *frame = ember_symbols_get_frame (self->symbols, *id);
      EmberFrameId duplicate_frame = frame->is_return_address ? ember_map_lookup (&self->interrupted_frames, *id) : *id;

      if (G_UNLIKELY (duplicate_frame == EMBER_NONE))
        {
          EmberFrame interrupted_frame = *frame;

          interrupted_frame.is_return_address = false;
          duplicate_frame = ember_map_add (&self->interrupted_frames, *id,
                                           ember_symbols_add_frame (self->symbols, &interrupted_frame));
        }
      *id = duplicate_frame;
      if (frame->kind != EMBER_FRAME_KIND_KERNEL && frame->level <= 1)
        return;
    }
}

static bool
is_inlined_in_next (const EmberPerfChain *self, guint i)
{
  return i + 1 < self->length &&
         (self->frames[i] == LINE_UNRESOLVED || ember_str_has_suffix (self->lines[i].location, "(inlined)")) &&
         have_same_address (&self->lines[i], &self->lines[i + 1]);
}

static EmberStackId
add_unresolved_stack (EmberPerfChain *self, EmberWriter *writer, guint *depth)
{
  const ChainLine *host = nullptr;
  bool is_in_host = false;
  guint level = 0;

  g_array_set_size (self->scratch, 0);
  for (guint i = self->length; i-- > 0;)
    {
      const bool hosts_callee = i > 0 && is_inlined_in_next (self, i - 1);

      level = is_in_host ? level + 1 : hosts_callee;
      const ResolvedLine *resolved = resolve_line (self, &self->lines[i], is_in_host ? host : nullptr, level);

      for (guint32 j = resolved->n_frames; j-- > 0;)
        g_array_append_val (self->scratch,
                            g_array_index (self->resolved_frames, EmberFrameId, resolved->first_frame + j));
      host = resolved->is_inlined ? host : &self->lines[i];
      *depth -= resolved->is_inlined;
      is_in_host = hosts_callee;
    }
  mark_interrupted_frames (self, &g_array_index (self->scratch, EmberFrameId, self->scratch->len - 1),
                           self->scratch->len, -1);
  return ember_writer_add_stack (writer, (EmberFrameId *) (gpointer) self->scratch->data, self->scratch->len);
}

EmberStackId
ember_perf_chain_take (EmberPerfChain *self, EmberWriter *writer, guint *depth)
{
  EmberStackId stack;

  *depth = self->length;
  if (self->has_unresolved_lines)
    stack = add_unresolved_stack (self, writer, depth);
  else
    {
      mark_interrupted_frames (self, self->frames, self->length, 1);
      stack = ember_writer_add_reversed_stack (writer, self->frames, self->length);
    }
  ember_perf_chain_clear (self);
  return stack;
}
