#include "importers/formats/perf/data/locations.h"

#include "importers/common/names/native.h"
#include "importers/formats/perf/frame.h"
#include "model/base/hash.h"

static constexpr guint N_SHARDS = 16;

typedef enum : guint8
{
  LOCATION_FILE,
  LOCATION_INJECTED_FILE, /* `perf inject --jit` writes one for each compilation of a function */
  LOCATION_JIT_CODE,
  LOCATION_KERNEL,
  LOCATION_UNKNOWN,
} LocationKind;

typedef struct
{
  LocationKind kind;
  gconstpointer container; /* an EmberMappedFile, an EmberPerfJitCode (nullable), or the module name of unknown code */
  const EmberPerfJitLine *line;
  guint64 offset; /* in the file; the address in the kernel */
  bool is_return_address;
} Location;

typedef struct
{
  alignas (64) GMutex lock;
  EmberMap index_of_key;
  GPtrArray *lists;
  EmberArena memory;
} Shard;

struct EmberPerfLocations
{
  const EmberPerfRecording *recording;
  Shard shards[N_SHARDS];
};

EmberPerfLocations *
ember_perf_locations_new (const EmberPerfRecording *recording)
{
  EmberPerfLocations *self = g_aligned_alloc0 (1, sizeof (EmberPerfLocations), alignof (EmberPerfLocations));

  self->recording = recording;
  for (Shard *shard = self->shards; shard < self->shards + N_SHARDS; shard++)
    {
      g_mutex_init (&shard->lock);
      shard->lists = g_ptr_array_new ();
    }
  return self;
}

void
ember_perf_locations_free (EmberPerfLocations *self)
{
  for (Shard *shard = self->shards; shard < self->shards + N_SHARDS; shard++)
    {
      g_mutex_clear (&shard->lock);
      ember_map_clear (&shard->index_of_key);
      g_ptr_array_unref (shard->lists);
      ember_arena_clear (&shard->memory);
    }
  g_aligned_free (self);
}

static Location
locate_user_address (const EmberPerfLocations *self,
                     const EmberPerfAddressSpace *space,
                     guint64 address,
                     bool is_return_address)
{
  const guint64 instruction = address - is_return_address;
  const EmberPerfAddressRange *mapping = ember_perf_range_map_find (&space->mappings, instruction);
  EmberPerfModule *module = mapping != nullptr ? mapping->value : nullptr;
  const EmberPerfAddressRange *code = nullptr;

  if (module == nullptr || module->may_have_jit_code)
    code = ember_perf_range_map_find (&space->jit_code, instruction);
  if (code == nullptr && module == nullptr)
    return (Location){ .kind = LOCATION_UNKNOWN, .container = "" };
  if (code == nullptr && module->file != nullptr)
    return (Location){ .kind = module->may_have_jit_code ? LOCATION_INJECTED_FILE : LOCATION_FILE,
                       .container = module->file,
                       .offset = address + mapping->bias,
                       .is_return_address = is_return_address };
  if (code == nullptr)
    code = ember_perf_modules_find_in_map (self->recording->modules, module, instruction);
  if (code == nullptr)
    return (Location){ .kind = LOCATION_JIT_CODE };
  return (Location){ .kind = LOCATION_JIT_CODE,
                     .container = code->value,
                     .line = ember_perf_jit_code_find_line (code->value, instruction + code->bias) };
}

static void
add_jit_frames (EmberSymbols *symbols, const EmberPerfJitCode *code, const EmberPerfJitLine *line, GArray *frames)
{
  const EmberPerfFrame frame = { .symbol = code != nullptr ? code->name : EMBER_STR_NONE,
                                 .offset = EMBER_NO_OFFSET,
                                 .has_dso = true,
                                 .dso = ember_str ("[JIT]") };
  EmberPerfLocation location = { .file = EMBER_STR_NONE };

  if (line != nullptr && line->line > 0)
    location = (EmberPerfLocation){ .file = ember_str (line->file), .line = line->line };
  ember_perf_add_frames (symbols, &frame, &location, frames);
}

/* Replaces the frame in `frames` with that of the same function as JIT code, which all its compilations share. */
static void
convert_to_jit_frames (EmberSymbols *symbols, GArray *frames)
{
  const EmberFrame *frame = ember_symbols_get_frame (symbols, g_array_index (frames, EmberFrameId, frames->len - 1));
  const EmberFunction *function = ember_symbols_get_function (symbols, frame->function);
  g_autofree char *name = g_strconcat (function->name, function->signature, nullptr);

  g_array_set_size (frames, 0);
  add_jit_frames (symbols, &(EmberPerfJitCode){ .name = ember_str (name) },
                  &(EmberPerfJitLine){ .line = frame->line, .file = frame->file }, frames);
}

static GArray *
create_frames (const EmberPerfRecording *recording, const Location *location)
{
  EmberSymbols *symbols = recording->import->symbols;
  GArray *frames = g_array_new (false, false, sizeof (EmberFrameId));
  EmberFrameId frame;

  switch (location->kind)
    {
    case LOCATION_FILE:
    case LOCATION_INJECTED_FILE:
      ember_mapped_file_add_frames ((EmberMappedFile *) location->container, location->offset,
                                    location->is_return_address, frames);
      if (location->kind == LOCATION_INJECTED_FILE)
        convert_to_jit_frames (symbols, frames);
      break;
    case LOCATION_JIT_CODE:
      add_jit_frames (symbols, location->container, location->line, frames);
      break;
    case LOCATION_KERNEL:
      frame = ember_perf_kernel_add_frame (recording->kernel, location->offset);
      g_array_append_val (frames, frame);
      break;
    case LOCATION_UNKNOWN:
      frame = ember_symbols_add_function_frame (
          symbols, ember_native_add_function (symbols, EMBER_STR_NONE, ember_str (location->container)),
          EMBER_FRAME_KIND_OTHER);
      g_array_append_val (frames, frame);
      break;
    }
  return frames;
}

static const EmberPerfFrameList *
find_list (Shard *shard, guint64 key)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&shard->lock);
  const guint32 index = ember_map_lookup (&shard->index_of_key, key);

  return index != EMBER_NONE ? g_ptr_array_index (shard->lists, index) : nullptr;
}

static const EmberPerfFrameList *
add_list (Shard *shard, guint64 key, const GArray *frames)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&shard->lock);
  const gsize size = frames->len * sizeof (EmberFrameId);
  EmberPerfFrameList *list = ember_arena_alloc (&shard->memory, sizeof *list + size, alignof (EmberPerfFrameList));

  list->length = frames->len;
  memcpy (list->frames, frames->data, size);
  ember_map_add (&shard->index_of_key, key, shard->lists->len);
  g_ptr_array_add (shard->lists, list);
  return list;
}

const EmberPerfFrameList *
ember_perf_locations_resolve (EmberPerfLocations *self,
                              EmberPerfContext context,
                              const EmberPerfAddressSpace *space,
                              guint64 address,
                              bool is_return_address)
{
  Location location;

  if (context == EMBER_PERF_CONTEXT_USER)
    location = locate_user_address (self, space, address, is_return_address);
  else if (context == EMBER_PERF_CONTEXT_KERNEL)
    location = (Location){ .kind = LOCATION_KERNEL, .offset = address - is_return_address };
  else
    location = (Location){ .kind = LOCATION_UNKNOWN,
                           .container = context == EMBER_PERF_CONTEXT_GUEST ? "[guest]" : "[hypervisor]" };

  const guint64 identity[] = { 2u * location.kind + location.is_return_address, (guintptr) location.container,
                               (guintptr) location.line, location.offset };
  const guint64 key = XXH3_64bits (identity, sizeof identity);
  Shard *shard = &self->shards[key % N_SHARDS];
  const EmberPerfFrameList *list = find_list (shard, key);

  if (list != nullptr)
    return list;

  /* This can open a binary, so no lock is held. Two workers that race get the same frames. */
  g_autoptr (GArray) frames = create_frames (self->recording, &location);

  return add_list (shard, key, frames);
}
