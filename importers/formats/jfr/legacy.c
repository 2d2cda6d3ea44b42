/* The metadata record of format 0.9: JRockit, Oracle JDK 7 and 8, and async-profiler 1. Each producer lists structs,
 * event types and content types, which are converted to the schema of format 2. */
#include "importers/formats/jfr/values.h"

static constexpr guint DATA_BOOLEAN = 0;
static constexpr guint DATA_ARRAY = 13;
static constexpr guint DATA_STRUCT = 14;
static constexpr guint DATA_STRUCT_ARRAY = 15;
static constexpr guint CONTENT_BYTES = 1;
static constexpr guint CONTENT_EPOCH_MILLISECONDS = 2;
static constexpr guint CONTENT_MILLISECONDS = 3;
static constexpr guint CONTENT_NANOSECONDS = 4;
static constexpr guint CONTENT_ADDRESS = 6;
static constexpr guint CONTENT_THREAD = 7;
static constexpr guint CONTENT_STACK = 9;
static constexpr guint CONTENT_PERCENTAGE = 11;

static const struct
{
  const char *path;
  const char *name;
} modern_names[] = {
  { "vm/prof/execution_sample", "jdk.ExecutionSample" },
  { "java/object_alloc_in_new_TLAB", "jdk.ObjectAllocationInNewTLAB" },
  { "java/object_alloc_outside_TLAB", "jdk.ObjectAllocationOutsideTLAB" },
  { "java/monitor_enter", "jdk.JavaMonitorEnter" },
  { "java/monitor_wait", "jdk.JavaMonitorWait" },
  { "java/thread_park", "jdk.ThreadPark" },
  { "java/thread_sleep", "jdk.ThreadSleep" },
  { "java/file_read", "jdk.FileRead" },
  { "java/file_write", "jdk.FileWrite" },
  { "java/socket_read", "jdk.SocketRead" },
  { "java/socket_write", "jdk.SocketWrite" },
  { "java/exception_throw", "jdk.JavaExceptionThrow" },
  { "java/error_throw", "jdk.JavaErrorThrow" },
  { "recordings/recording_setting", "jdk.ActiveSetting" },
  { "vm/info", "jdk.JVMInformation" },
  { "vm/gc/phases/pause", "jdk.GCPhasePause" },
  { "vm/gc/phases/pause_level_1", "jdk.GCPhasePauseLevel1" },
  { "vm/gc/phases/pause_level_2", "jdk.GCPhasePauseLevel2" },
  { "vm/gc/phases/pause_level_3", "jdk.GCPhasePauseLevel3" },
  { "vm/gc/collector/garbage_collection", "jdk.GarbageCollection" },
  { "vm/gc/collector/g1_garbage_collection", "jdk.G1GarbageCollection" },
  { "vm/gc/configuration/gc", "jdk.GCConfiguration" },
  { "vm/gc/configuration/heap", "jdk.GCHeapConfiguration" },
  { "vm/gc/heap/metaspace_summary", "jdk.MetaspaceSummary" },
  { "vm/gc/heap/summary", "jdk.GCHeapSummary" },
  { "os/processor/cpu_load", "jdk.CPULoad" },
  { "os/information", "jdk.OSInformation" },
};

/* The type of a field, which is resolved after all types are read. */
typedef struct
{
  EmberJfrType *owner;
  guint field;
  guint64 content;
  guint64 struct_index; /* an index into the schema's types */
} TypeReference;

/* An event or content type whose fields are those of the struct at `struct_index` in the schema's types. */
typedef struct
{
  EmberJfrType *type;
  guint64 struct_index;
} FieldReference;

typedef struct
{
  EmberJfrSchema *schema;
  EmberJfrReader *reader;
  GArray *type_references;
  GArray *field_references;
  guint first_struct; /* of the producer */
} Parser;

static const char *
read_text (Parser *self)
{
  const char *text = ember_jfr_read_value (self->reader, EMBER_JFR_UTF8, self->schema->text).text;

  return text != nullptr ? text : "";
}

static void
skip_texts (Parser *self, guint32 count)
{
  while (count-- > 0)
    ember_jfr_read_value (self->reader, EMBER_JFR_UTF8, nullptr);
}

static EmberJfrEncoding
get_encoding (guint64 data_type)
{
  static const EmberJfrEncoding encodings[] = { EMBER_JFR_FIXED_8,  EMBER_JFR_FIXED_8,  EMBER_JFR_FIXED_8,
                                                EMBER_JFR_FIXED_16, EMBER_JFR_FIXED_16, EMBER_JFR_FIXED_32,
                                                EMBER_JFR_FIXED_32, EMBER_JFR_FIXED_64, EMBER_JFR_FIXED_64,
                                                EMBER_JFR_FLOAT,    EMBER_JFR_DOUBLE,   EMBER_JFR_UTF8,
                                                EMBER_JFR_UTF16 };

  return data_type < G_N_ELEMENTS (encodings) ? encodings[data_type] : EMBER_JFR_STRUCT;
}

static void
add_field (Parser *self, EmberJfrType *owner, EmberJfrField field, guint64 content, guint64 struct_index)
{
  g_array_append_vals (self->type_references, &(TypeReference){ owner, owner->fields->len, content, struct_index }, 1);
  g_array_append_val (owner->fields, field);
}

static void
describe_content (EmberJfrField *field, guint64 data_type, guint64 content)
{
  static const EmberJfrContent contents[] = {
    [CONTENT_BYTES] = EMBER_JFR_CONTENT_BYTES,
    [CONTENT_EPOCH_MILLISECONDS] = EMBER_JFR_CONTENT_TIME,
    [CONTENT_MILLISECONDS] = EMBER_JFR_CONTENT_TIME_SPAN,
    [CONTENT_NANOSECONDS] = EMBER_JFR_CONTENT_TIME_SPAN,
    [CONTENT_ADDRESS] = EMBER_JFR_CONTENT_ADDRESS,
    [CONTENT_PERCENTAGE] = EMBER_JFR_CONTENT_FRACTION,
  };

  field->is_unsigned = data_type % 2 == 0;
  if (data_type == DATA_BOOLEAN)
    field->content = EMBER_JFR_CONTENT_BOOLEAN;
  else if (content < G_N_ELEMENTS (contents))
    field->content = contents[content];
  if (content == CONTENT_MILLISECONDS || content == CONTENT_EPOCH_MILLISECONDS)
    field->nanoseconds = 1000000;
  else
    field->nanoseconds = content == CONTENT_NANOSECONDS;
}

static void
read_struct (Parser *self)
{
  EmberJfrType *type = ember_jfr_schema_add_type (self->schema, G_MAXUINT64, "");

  for (guint32 n = ember_jfr_read_count (self->schema, self->reader); n > 0 && ember_jfr_reader_is_ok (self->reader);
       n--)
    {
      EmberJfrField field = { .name = read_text (self) };
      guint64 data_type, content, index;

      field.label = read_text (self);
      field.description = read_text (self);
      data_type = ember_jfr_read_fixed (self->reader, 2) & 0xff;
      content = ember_jfr_read_fixed (self->reader, 4);
      index = ember_jfr_read_fixed (self->reader, 8) >> 32;
      field.is_array = data_type == DATA_ARRAY || data_type == DATA_STRUCT_ARRAY;
      field.encoding = get_encoding (data_type == DATA_ARRAY ? index : data_type);
      describe_content (&field, data_type, content);
      add_field (self, type, field, content,
                 data_type == DATA_STRUCT || data_type == DATA_STRUCT_ARRAY ? self->first_struct + index : G_MAXUINT64);
    }
}

static void
read_field_reference (Parser *self, EmberJfrType *type)
{
  g_array_append_vals (self->field_references,
                       &(FieldReference){ type, self->first_struct + ember_jfr_read_fixed (self->reader, 4) }, 1);
}

static void
read_event_type (Parser *self)
{
  EmberJfrType *type = ember_jfr_schema_add_type (self->schema, ember_jfr_read_fixed (self->reader, 4), "");

  type->is_event = true;
  type->label = read_text (self);
  type->description = read_text (self);
  type->name = read_text (self);
  for (gsize i = 0; i < G_N_ELEMENTS (modern_names); i++)
    if (g_str_equal (type->name, modern_names[i].path))
      type->name = modern_names[i].name;

  const guint64 flags = ember_jfr_read_fixed (self->reader, 4);
  add_field (self, type, (EmberJfrField){ .name = "endTime", .encoding = EMBER_JFR_FIXED_64 }, 0, G_MAXUINT64);
  if (flags & 0xff000000)
    add_field (self, type, (EmberJfrField){ .name = "startTime", .encoding = EMBER_JFR_FIXED_64 }, 0, G_MAXUINT64);
  if (flags & 0xff0000)
    add_field (self, type, (EmberJfrField){ .name = "eventThread", .encoding = EMBER_JFR_FIXED_32 }, CONTENT_THREAD,
               G_MAXUINT64);
  if (flags & 0xff00)
    add_field (self, type, (EmberJfrField){ .name = "stackTrace", .encoding = EMBER_JFR_FIXED_64 }, CONTENT_STACK,
               G_MAXUINT64);
  read_field_reference (self, type);
  ember_jfr_read_fixed (self->reader, 4);
}

static void
read_content_type (Parser *self)
{
  const guint64 id = ember_jfr_read_fixed (self->reader, 4);
  EmberJfrType *type = ember_jfr_schema_add_type (self->schema, EMBER_JFR_CONTENT_ID (id), read_text (self));

  if (id == CONTENT_STACK)
    type->name = EMBER_JFR_STACK_TYPE;
  skip_texts (self, 1);
  type->key_encoding = get_encoding (ember_jfr_read_fixed (self->reader, 1));
  read_field_reference (self, type);
}

static void
read_list (Parser *self, void (*read_item) (Parser *self))
{
  for (guint32 n = ember_jfr_read_count (self->schema, self->reader); n > 0 && ember_jfr_reader_is_ok (self->reader);
       n--)
    read_item (self);
}

static void
read_producer (Parser *self)
{
  ember_jfr_read_fixed (self->reader, 4);
  skip_texts (self, 3);
  skip_texts (self, ember_jfr_read_count (self->schema, self->reader));
  self->first_struct = self->schema->types->len;
  read_list (self, read_struct);
  read_list (self, read_event_type);
  read_list (self, read_content_type);
}

bool
ember_jfr_read_legacy_metadata (EmberJfrSchema *schema, EmberJfrReader *reader)
{
  g_autoptr (GArray) type_references = g_array_new (false, false, sizeof (TypeReference));
  g_autoptr (GArray) field_references = g_array_new (false, false, sizeof (FieldReference));

  read_list (&(Parser){ schema, reader, type_references, field_references, 0 }, read_producer);
  for (guint i = 0; i < type_references->len; i++)
    {
      const TypeReference *reference = &g_array_index (type_references, TypeReference, i);
      EmberJfrField *field = &g_array_index (reference->owner->fields, EmberJfrField, reference->field);

      if (field->encoding == EMBER_JFR_STRUCT)
        field->type = reference->struct_index < schema->types->len
                          ? g_ptr_array_index (schema->types, reference->struct_index)
                          : nullptr;
      else
        field->is_pooled =
            (field->type = ember_jfr_schema_lookup (schema, EMBER_JFR_CONTENT_ID (reference->content))) != nullptr;
    }
  for (guint i = 0; i < field_references->len; i++)
    {
      const FieldReference *reference = &g_array_index (field_references, FieldReference, i);
      const EmberJfrType *source = reference->struct_index < schema->types->len
                                       ? g_ptr_array_index (schema->types, reference->struct_index)
                                       : nullptr;

      if (source == nullptr || source->id != G_MAXUINT64 || source->fields->len > 1024)
        return false;
      g_array_append_vals (reference->type->fields, source->fields->data, source->fields->len);
    }
  ember_jfr_schema_check (schema);
  return ember_jfr_reader_is_ok (reader);
}
