#include "importers/formats/perf/data/sample.h"

static constexpr guint64 BRANCH_HAS_COUNTERS = 1 << 19;
static constexpr guint64 TRAILER_FIELDS = PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID |
                                          PERF_SAMPLE_CPU | PERF_SAMPLE_IDENTIFIER;

static inline gsize
count_bytes (guint64 fields)
{
  return (gsize) __builtin_popcountll (fields) * sizeof (guint64);
}

/* Returns the offset of the id, which is the same for all events. It is past the end if there is no id. */
static gsize
get_id_offset (guint64 type, gsize body_size, bool is_trailer)
{
  if (type & PERF_SAMPLE_IDENTIFIER)
    return is_trailer ? body_size - sizeof (guint64) : 0;
  if (!(type & PERF_SAMPLE_ID))
    return G_MAXSIZE;
  if (is_trailer)
    return body_size - count_bytes (type & (PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU));
  return count_bytes (type & (PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR));
}

static inline bool
init_sample (EmberPerfSample *sample, const EmberPerfHeader *header, const EmberPerfRawRecord *record, bool is_trailer)
{
  EmberPerfBytes bytes = record->body;

  sample->id = 0;
  if (header->attributes->len > 1 && (!is_trailer || ember_perf_header_get_attribute (header, 0)->has_sample_id))
    {
      ember_perf_take_bytes (&bytes, get_id_offset (ember_perf_header_get_attribute (header, 0)->sample_type,
                                                    bytes.rest.length, is_trailer));
      sample->id = ember_perf_take_u64 (&bytes);
    }
  sample->attribute_index = ember_perf_header_find_attribute (header, sample->id);
  /* A side-band record is useful without its event, and perf's BPF thread records some that the file does not list. */
  if (sample->attribute_index == EMBER_NONE && is_trailer && header->attributes->len > 0)
    sample->attribute_index = 0;
  if (sample->attribute_index == EMBER_NONE)
    return false;
  sample->attribute = ember_perf_header_get_attribute (header, sample->attribute_index);
  sample->cpu_mode = record->misc & PERF_RECORD_MISC_CPUMODE_MASK;
  return true;
}

/* Takes the fields from TID to CPU, as far as `type` has them. */
static inline void
take_task_fields (EmberPerfSample *sample, EmberPerfBytes *bytes, guint64 type)
{
  sample->pid = sample->tid = sample->cpu = EMBER_NO_ID;
  if (type & PERF_SAMPLE_TID)
    {
      sample->pid = (gint32) ember_perf_take_u32 (bytes);
      sample->tid = (gint32) ember_perf_take_u32 (bytes);
    }
  sample->time = ember_perf_take_optional (bytes, type & PERF_SAMPLE_TIME);
  ember_perf_take_optional (bytes, type & PERF_SAMPLE_ADDR);
  if (type & PERF_SAMPLE_ID)
    sample->id = ember_perf_take_u64 (bytes);
  ember_perf_take_optional (bytes, type & PERF_SAMPLE_STREAM_ID);
  if (type & PERF_SAMPLE_CPU)
    {
      const gint32 cpu = (gint32) ember_perf_take_u32 (bytes);

      sample->cpu = MAX (cpu, (gint32) EMBER_NO_ID);
      ember_perf_take_u32 (bytes);
    }
}

bool
ember_perf_sample_parse_trailer (EmberPerfSample *sample,
                                 const EmberPerfHeader *header,
                                 const EmberPerfRawRecord *record)
{
  EmberPerfBytes bytes = record->body;

  if (!init_sample (sample, header, record, true))
    return false;

  const guint64 type = sample->attribute->has_sample_id ? sample->attribute->sample_type & TRAILER_FIELDS : 0;

  ember_perf_take_bytes (&bytes, bytes.rest.length - count_bytes (type));
  take_task_fields (sample, &bytes, type);
  return !bytes.is_overrun;
}

/* A group has its times once, before the members. A single counter has them between its value and its id. */
static EmberPerfBytes
take_counters (EmberPerfBytes *bytes, guint64 format)
{
  const gsize times_size = count_bytes (format & (PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING));
  const gsize counter_size = sizeof (guint64) + count_bytes (format & (PERF_FORMAT_ID | PERF_FORMAT_LOST));

  if (!(format & PERF_FORMAT_GROUP))
    return ember_perf_take_array (bytes, 1, counter_size + times_size);

  const guint64 n_members = ember_perf_take_u64 (bytes);

  ember_perf_take_bytes (bytes, times_size);
  return ember_perf_take_array (bytes, n_members, counter_size);
}

bool
ember_perf_sample_take_counter (EmberPerfSample *sample, EmberPerfCounter *counter)
{
  const guint64 format = sample->attribute->read_format;
  EmberPerfBytes *bytes = &sample->counters;

  if (bytes->rest.length == 0)
    return false;
  counter->value = ember_perf_take_u64 (bytes);
  if (!(format & PERF_FORMAT_GROUP))
    ember_perf_take_bytes (bytes,
                           count_bytes (format & (PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING)));
  counter->id = format & PERF_FORMAT_ID ? ember_perf_take_u64 (bytes) : sample->id;
  ember_perf_take_optional (bytes, format & PERF_FORMAT_LOST);
  return true;
}

static EmberPerfBytes
take_branches (EmberPerfBytes *bytes, guint64 branch_type)
{
  const guint64 n_branches = ember_perf_take_u64 (bytes);

  ember_perf_take_optional (bytes, branch_type & PERF_SAMPLE_BRANCH_HW_INDEX);

  const EmberPerfBytes branches = ember_perf_take_array (bytes, n_branches, sizeof (struct perf_branch_entry));

  if (branch_type & BRANCH_HAS_COUNTERS)
    ember_perf_take_array (bytes, n_branches, sizeof (guint64));
  return branches;
}

static EmberStr
take_user_stack (EmberPerfBytes *bytes)
{
  EmberStr stack = ember_perf_take_bytes (bytes, ember_perf_take_u64 (bytes));
  const guint64 valid_size = ember_perf_take_optional (bytes, stack.length > 0);

  stack.length = MIN (stack.length, valid_size);
  return stack;
}

bool
ember_perf_sample_parse (EmberPerfSample *sample, const EmberPerfHeader *header, const EmberPerfRawRecord *record)
{
  const EmberPerfBytes no_bytes = { .rest = EMBER_STR_NONE };
  EmberPerfBytes bytes = record->body;

  if (!init_sample (sample, header, record, false))
    return false;

  const EmberPerfAttribute *attribute = sample->attribute;
  const guint64 type = attribute->sample_type;

  ember_perf_take_optional (&bytes, type & PERF_SAMPLE_IDENTIFIER);
  sample->has_ip = type & PERF_SAMPLE_IP;
  sample->ip = ember_perf_take_optional (&bytes, sample->has_ip);
  take_task_fields (sample, &bytes, type);
  sample->period = type & PERF_SAMPLE_PERIOD ? ember_perf_take_u64 (&bytes) : attribute->fixed_period;
  sample->counters = type & PERF_SAMPLE_READ ? take_counters (&bytes, attribute->read_format) : no_bytes;
  sample->chain =
      ember_perf_take_array (&bytes, ember_perf_take_optional (&bytes, type & PERF_SAMPLE_CALLCHAIN), sizeof (guint64));
  sample->raw = type & PERF_SAMPLE_RAW ? ember_perf_take_array (&bytes, ember_perf_take_u32 (&bytes), 1) : no_bytes;
  sample->branches = type & PERF_SAMPLE_BRANCH_STACK ? take_branches (&bytes, attribute->branch_sample_type) : no_bytes;
  sample->register_abi = ember_perf_take_optional (&bytes, type & PERF_SAMPLE_REGS_USER);
  sample->registers = no_bytes;
  if (sample->register_abi != PERF_SAMPLE_REGS_ABI_NONE)
    sample->registers = ember_perf_take_array (&bytes, count_bytes (attribute->user_register_mask), 1);
  sample->user_stack = type & PERF_SAMPLE_STACK_USER ? take_user_stack (&bytes) : EMBER_STR_NONE;
  return !bytes.is_overrun;
}

bool
ember_perf_sample_unpack_off_cpu (EmberPerfSample *sample)
{
  EmberPerfBytes bytes = sample->raw;

  sample->pid = (gint32) ember_perf_take_u32 (&bytes);
  sample->tid = (gint32) ember_perf_take_u32 (&bytes);
  sample->period = ember_perf_take_u64 (&bytes);
  sample->chain = ember_perf_take_array (&bytes, ember_perf_take_u64 (&bytes), sizeof (guint64));
  sample->has_ip = false;
  return !bytes.is_overrun;
}
