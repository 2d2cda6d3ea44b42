#include "importers/formats/perf/data/resolver.h"

#include "importers/symbolize/unwinder.h"
#include "model/base/hash.h"

static constexpr guint64 MARKER_USER_DEFERRED = (guint64) -640;
static constexpr guint MAX_UNWOUND_FRAMES = 8192;
/* A record has at most 64 KiB. */
static constexpr gsize MAX_CHAIN_LENGTH = 8192;
/* Each process and each stray value in a chain adds to `address_cache`, so it is emptied at this size. */
static constexpr gsize MAX_CACHED_ADDRESSES = 1 << 18;
/* A value of `address_cache` is an EmberFrameId, or this bit and an index in `frame_lists`. */
static constexpr guint32 FRAME_LIST_BIT = 1u << 31;

static constexpr guint64 X86_64_REGISTER_R8 = 1 << 16;
/* The bits below the pointer authentication code. */
static constexpr guint64 AARCH64_ADDRESS_MASK = ((guint64) 1 << 48) - 1;
static constexpr guint64 AARCH64_REGISTER_LR = 1 << 30;
static constexpr guint64 AARCH64_REGISTER_PC = (guint64) 1 << 32;

typedef struct
{
  EmberFrameId *frames;
  gsize length;
  gsize capacity;
} FrameBuffer;

/* The user-space callers of the previous sample, root first. The next sample usually has the same outer ones. */
typedef struct
{
  guint32 address_space;
  gsize n_addresses;
  guint64 addresses[MAX_CHAIN_LENGTH];
  gsize frame_counts[MAX_CHAIN_LENGTH + 1]; /* the number of frames of the first i addresses */
  FrameBuffer buffer;
} Callers;

struct EmberPerfResolver
{
  const EmberPerfRecording *recording;
  EmberPerfLocations *locations;
  EmberUnwinder *unwinder;
  EmberUnwoundFrame *unwound_frames;
  EmberMap address_cache; /* by the address plus its salt */
  GPtrArray *frame_lists;

  const EmberPerfAddressSpace *space;
  EmberPerfContext context;
  guint64 salts[2];         /* a hash of the context and the address space, by `is_return_address` */
  FrameBuffer inner_frames; /* the frames of the sample that are not in `callers`, leaf first */
  bool has_callers;
  Callers callers;
};

EmberPerfResolver *
ember_perf_resolver_new (const EmberPerfRecording *recording, EmberPerfLocations *locations)
{
  EmberPerfResolver *self = g_new0 (EmberPerfResolver, 1);

  self->recording = recording;
  self->locations = locations;
  self->frame_lists = g_ptr_array_new ();
  ember_map_reserve (&self->address_cache, 1);
  return self;
}

void
ember_perf_resolver_free (EmberPerfResolver *self)
{
  g_clear_pointer (&self->unwinder, ember_unwinder_free);
  g_free (self->unwound_frames);
  ember_map_clear (&self->address_cache);
  g_ptr_array_unref (self->frame_lists);
  g_free (self->inner_frames.frames);
  g_free (self->callers.buffer.frames);
  g_free (self);
}

static inline void
append_frame (FrameBuffer *buffer, EmberFrameId frame)
{
  if (G_UNLIKELY (buffer->length == buffer->capacity))
    {
      buffer->capacity = MAX (256, 2 * buffer->capacity);
      buffer->frames = g_renew (EmberFrameId, buffer->frames, buffer->capacity);
    }
  buffer->frames[buffer->length++] = frame;
}

G_GNUC_NO_INLINE static guint32
cache_address (EmberPerfResolver *self, guint64 address, bool is_return_address)
{
  const EmberPerfFrameList *list =
      ember_perf_locations_resolve (self->locations, self->context, self->space, address, is_return_address);
  guint32 value = list->frames[0];

  if (self->address_cache.size >= MAX_CACHED_ADDRESSES)
    {
      ember_map_clear (&self->address_cache);
      g_ptr_array_set_size (self->frame_lists, 0);
    }
  if (list->length > 1)
    {
      value = FRAME_LIST_BIT | self->frame_lists->len;
      g_ptr_array_add (self->frame_lists, (gpointer) list);
    }
  return ember_map_add (&self->address_cache, address + self->salts[is_return_address], value);
}

/* Appends the frames of `address`, innermost first. */
static inline void
append_address (EmberPerfResolver *self, FrameBuffer *buffer, guint64 address, bool is_return_address)
{
  guint32 value = ember_map_lookup (&self->address_cache, address + self->salts[is_return_address]);

  if (G_UNLIKELY (value == EMBER_NONE))
    value = cache_address (self, address, is_return_address);
  if (value < FRAME_LIST_BIT)
    {
      append_frame (buffer, value);
      return;
    }

  const EmberPerfFrameList *list = g_ptr_array_index (self->frame_lists, value - FRAME_LIST_BIT);

  for (guint32 i = 0; i < list->length; i++)
    append_frame (buffer, list->frames[i]);
}

/* Adds `address` as the caller of those so far. */
static void
push_address (EmberPerfResolver *self, guint64 address, bool is_return_address)
{
  append_address (self, &self->inner_frames, address, is_return_address);
}

static inline guint64
get_outer_address (EmberPerfBytes chain, gsize index_from_root)
{
  ember_perf_take_bytes (&chain, chain.rest.length - (index_from_root + 1) * sizeof (guint64));
  return ember_perf_take_u64 (&chain);
}

/* Sets `callers` to the user-space return addresses in `chain`, which are leaf first. Returns their number. */
static guint32
set_callers (EmberPerfResolver *self, EmberPerfBytes chain)
{
  Callers *callers = &self->callers;
  const gsize n_addresses = MIN (chain.rest.length / sizeof (guint64), MAX_CHAIN_LENGTH);
  const gsize max_shared = callers->address_space == self->space->id ? MIN (n_addresses, callers->n_addresses) : 0;
  gsize i = 0;

  while (i < max_shared && callers->addresses[i] == get_outer_address (chain, i))
    i++;
  for (callers->buffer.length = callers->frame_counts[i]; i < n_addresses; i++)
    {
      const guint64 address = get_outer_address (chain, i);

      /* 0 ends a chain of frame pointers, and a stray value can look like a marker. */
      if (address != 0 && address < (guint64) PERF_CONTEXT_MAX)
        append_address (self, &callers->buffer, address, true);
      if (callers->buffer.length > callers->frame_counts[i] + 1)
        ember_frames_reverse (callers->buffer.frames + callers->frame_counts[i],
                              callers->buffer.length - callers->frame_counts[i]);
      callers->addresses[i] = address;
      callers->frame_counts[i + 1] = callers->buffer.length;
    }
  callers->address_space = self->space->id;
  callers->n_addresses = n_addresses;
  self->has_callers = true;
  return (guint32) n_addresses;
}

static inline void
set_context (EmberPerfResolver *self, EmberPerfContext context)
{
  self->context = context;
  self->salts[false] = ember_hash_pair (context, context == EMBER_PERF_CONTEXT_USER ? self->space->id : 0);
  self->salts[true] = ~self->salts[false];
}

static EmberPerfContext
get_sample_context (const EmberPerfSample *sample)
{
  if (sample->cpu_mode == PERF_RECORD_MISC_KERNEL)
    return EMBER_PERF_CONTEXT_KERNEL;
  if (sample->cpu_mode == PERF_RECORD_MISC_HYPERVISOR)
    return EMBER_PERF_CONTEXT_HYPERVISOR;
  return sample->cpu_mode >= PERF_RECORD_MISC_GUEST_KERNEL ? EMBER_PERF_CONTEXT_GUEST : EMBER_PERF_CONTEXT_USER;
}

static EmberPerfContext
get_marker_context (guint64 marker)
{
  if (marker == (guint64) PERF_CONTEXT_USER || marker == MARKER_USER_DEFERRED)
    return EMBER_PERF_CONTEXT_USER;
  if (marker == (guint64) PERF_CONTEXT_KERNEL)
    return EMBER_PERF_CONTEXT_KERNEL;
  return marker == (guint64) PERF_CONTEXT_HV ? EMBER_PERF_CONTEXT_HYPERVISOR : EMBER_PERF_CONTEXT_GUEST;
}

static EmberPerfBytes
find_deferred_chain (const EmberPerfRecording *recording, gint32 tid, guint64 cookie)
{
  const guint32 offset =
      ember_map_lookup (&recording->deferred_chain_offsets, ember_perf_get_deferred_key (tid, cookie));
  EmberPerfBytes bytes = { .rest = EMBER_STR_NONE, .is_swapped = recording->header.data.is_swapped };

  if (offset != EMBER_NONE)
    bytes.rest = (EmberStr){ (const char *) recording->deferred_chains->data + offset,
                             recording->deferred_chains->len - offset };
  return ember_perf_take_array (&bytes, ember_perf_take_u64 (&bytes), sizeof (guint64));
}

static EmberMappedFile *
find_mapped_file (guint64 address, guint64 *file_offset, gpointer space)
{
  const EmberPerfAddressRange *mapping =
      ember_perf_range_map_find (&((const EmberPerfAddressSpace *) space)->mappings, address);

  if (mapping == nullptr)
    return nullptr;
  *file_offset = address + mapping->bias;
  return ((const EmberPerfModule *) mapping->value)->file;
}

/* An incomplete file has no architecture, but perf's register masks differ between machines. */
static EmberMachine
get_machine (const char *architecture, const EmberPerfSample *sample)
{
  const guint64 mask = sample->attribute->user_register_mask;
  const bool is_64_bit = sample->register_abi == PERF_SAMPLE_REGS_ABI_64;

  if (sample->registers.is_swapped)
    return EMBER_MACHINE_OTHER;
  if (architecture == nullptr && (mask == AARCH64_REGISTER_LR || mask >> 32 == AARCH64_REGISTER_PC >> 32))
    architecture = "aarch64";
  else if (architecture == nullptr)
    architecture = mask & X86_64_REGISTER_R8 ? "x86_64" : "";

  if (g_str_equal (architecture, "x86_64") || g_str_has_suffix (architecture, "86"))
    return is_64_bit ? EMBER_MACHINE_X86_64 : EMBER_MACHINE_X86;
  if (is_64_bit && (g_str_equal (architecture, "aarch64") || g_str_equal (architecture, "arm64")))
    return EMBER_MACHINE_AARCH64;
  return EMBER_MACHINE_OTHER;
}

/* An AArch64 function that has not saved its return address has no frame record, so the chain skips its caller. perf
 * records the link register for this. `callers` is the rest of the chain after `leaf_address`. */
static void
push_link_register (EmberPerfResolver *self,
                    const EmberPerfSample *sample,
                    guint64 leaf_address,
                    EmberPerfBytes callers)
{
  const guint64 mask = sample->attribute->user_register_mask;
  EmberPerfBytes registers = sample->registers;
  guint64 file_offset = 0;

  if (!(mask & AARCH64_REGISTER_LR) ||
      get_machine (self->recording->header.architecture, sample) != EMBER_MACHINE_AARCH64)
    return;
  ember_perf_take_array (&registers, (guint64) __builtin_popcountll (mask & (AARCH64_REGISTER_LR - 1)),
                         sizeof (guint64));

  const guint64 return_address = ember_perf_take_u64 (&registers) & AARCH64_ADDRESS_MASK;
  EmberMappedFile *file = find_mapped_file (leaf_address, &file_offset, (gpointer) self->space);

  if (file != nullptr && return_address != ember_perf_take_u64 (&callers) &&
      ember_mapped_file_returns_through_link_register (file, file_offset))
    push_address (self, return_address, true);
}

/* Takes the markers at the start of `chain`, and sets `address` to the value after them. Returns false at the end. */
static bool
take_address (EmberPerfResolver *self, EmberPerfBytes *chain, gint32 tid, guint64 *address, bool *follows_marker)
{
  bool is_deferred = false;

  while (chain->rest.length > 0)
    {
      *address = ember_perf_take_u64 (chain);
      if (*address < (guint64) PERF_CONTEXT_MAX)
        return true;
      *follows_marker = true;
      set_context (self, get_marker_context (*address));
      if (*address == MARKER_USER_DEFERRED && !is_deferred)
        {
          *chain = find_deferred_chain (self->recording, tid, ember_perf_take_u64 (chain));
          is_deferred = true;
        }
      /* Only user addresses can follow in a deferred part. */
      if (is_deferred)
        set_context (self, EMBER_PERF_CONTEXT_USER);
    }
  return false;
}

/* The sample's ip is the leaf, as in `perf report`. It replaces the first address of the chain, which is less exact for
 * a precise event. Stops after the innermost user address, and leaves its callers in `chain`. Returns the number of
 * addresses that were taken. */
static guint32
push_inner_addresses (EmberPerfResolver *self,
                      const EmberPerfSample *sample,
                      EmberPerfBytes *chain,
                      bool *has_user_leaf)
{
  const EmberPerfContext sample_context = get_sample_context (sample);
  guint32 depth = 0;
  guint64 address;

  set_context (self, sample_context);
  if (sample->has_ip)
    push_address (self, sample->ip, false);
  *has_user_leaf = sample->has_ip && sample_context == EMBER_PERF_CONTEXT_USER;

  for (bool is_first = true; take_address (self, chain, sample->tid, &address, &is_first); is_first = false)
    {
      if (depth++ > 0 || !sample->has_ip || self->context != sample_context)
        push_address (self, address, !is_first);
      if (self->context != EMBER_PERF_CONTEXT_USER)
        continue;
      if (sample->registers.rest.length > 0 && sample->user_stack.length == 0)
        push_link_register (self, sample, address, *chain);
      *has_user_leaf = true;
      break;
    }
  return depth;
}

/* With --call-graph lbr, each branch is a call that has not returned. Its source is the call instruction itself. */
static void
push_branches (EmberPerfResolver *self, EmberPerfBytes branches, bool has_user_leaf)
{
  set_context (self, EMBER_PERF_CONTEXT_USER);
  for (; branches.rest.length > 0; has_user_leaf = true)
    {
      const guint64 source = ember_perf_take_u64 (&branches);
      const guint64 target = ember_perf_take_u64 (&branches);

      ember_perf_take_u64 (&branches);
      if (!has_user_leaf)
        push_address (self, target, false);
      /* As a return address, the second byte of the call is looked up as its first. */
      if (source != 0)
        push_address (self, source + 1, true);
    }
}

/* Returns whether the copy of the stack ended before the root. */
static bool
push_unwound_frames (EmberPerfResolver *self, const EmberPerfSample *sample, bool has_user_leaf)
{
  guint64 registers[64];
  const EmberUnwindInput input = { .machine = get_machine (self->recording->header.architecture, sample),
                                   .register_mask = sample->attribute->user_register_mask,
                                   .registers =
                                       memcpy (registers, sample->registers.rest.data, sample->registers.rest.length),
                                   .stack = sample->user_stack,
                                   .address_space = self->space->id,
                                   .find_mapping = find_mapped_file,
                                   .user_data = (gpointer) self->space };
  bool is_truncated = false;

  if (self->unwinder == nullptr)
    {
      self->unwinder = ember_unwinder_new ();
      self->unwound_frames = g_new (EmberUnwoundFrame, MAX_UNWOUND_FRAMES);
    }

  const guint n_frames =
      ember_unwinder_unwind (self->unwinder, &input, self->unwound_frames, MAX_UNWOUND_FRAMES, &is_truncated);

  set_context (self, EMBER_PERF_CONTEXT_USER);
  for (guint i = has_user_leaf; i < n_frames; i++)
    push_address (self, self->unwound_frames[i].address, self->unwound_frames[i].is_return_address);
  return is_truncated;
}

/* The root is then not that of `callers`, so their frames are moved. */
static void
push_truncation_frame (EmberPerfResolver *self)
{
  for (gsize i = self->has_callers ? self->callers.buffer.length : 0; i-- > 0;)
    append_frame (&self->inner_frames, self->callers.buffer.frames[i]);
  append_frame (&self->inner_frames, EMBER_FRAME_TRUNCATED);
  self->has_callers = false;
}

/* Joins the two parts of the stack in the buffer of `callers`, whose own frames stay as they are. */
static void
write_stack (EmberPerfResolver *self, EmberWriter *writer, EmberPerfRecord *record)
{
  FrameBuffer *buffer = &self->callers.buffer;

  if (!self->has_callers)
    self->callers.n_addresses = buffer->length = 0;
  for (gsize i = self->inner_frames.length; i-- > 0;)
    append_frame (buffer, self->inner_frames.frames[i]);
  record->leaf = buffer->length > 0 ? buffer->frames[buffer->length - 1] : EMBER_FRAME_NO_STACK;
  record->stack = ember_writer_add_stack (writer, buffer->frames, buffer->length);
}

void
ember_perf_resolver_add_stack (EmberPerfResolver *self,
                               const EmberPerfSample *sample,
                               const EmberPerfAddressSpace *space,
                               EmberWriter *writer,
                               EmberPerfRecord *record)
{
  const EmberPerfAttribute *attribute = sample->attribute;
  EmberPerfBytes chain = sample->chain;
  bool has_user_leaf;

  self->space = space;
  self->inner_frames.length = 0;
  self->has_callers = false;
  record->truncation = EMBER_PERF_TRUNCATION_NONE;
  record->chain_depth = push_inner_addresses (self, sample, &chain, &has_user_leaf);
  if ((attribute->branch_sample_type & PERF_SAMPLE_BRANCH_CALL_STACK) && sample->branches.rest.length > 0)
    {
      push_branches (self, sample->branches, has_user_leaf);
      record->chain_depth = 1;
    }
  else if ((attribute->sample_type & PERF_SAMPLE_STACK_USER) && sample->registers.rest.length > 0 &&
           chain.rest.length == 0)
    {
      if (push_unwound_frames (self, sample, has_user_leaf))
        record->truncation = EMBER_PERF_TRUNCATION_STACK_COPY;
      record->chain_depth = 1;
    }
  else
    {
      record->chain_depth += set_callers (self, chain);
      if (attribute->max_stack > 0 && record->chain_depth >= attribute->max_stack)
        record->truncation = EMBER_PERF_TRUNCATION_MAX_STACK;
    }

  if (record->truncation != EMBER_PERF_TRUNCATION_NONE)
    push_truncation_frame (self);
  write_stack (self, writer, record);
}
