#include "importers/symbolize/embedded-code-reader.h"

#include <glib/gi18n.h>

#include "model/base/hash.h"

/* One compilation of a function. */
typedef struct
{
  EmberFunctionId function;
  guint64 start;
  GByteArray *bytes;
} CodeRange;

struct _EmberEmbeddedCodeReader
{
  GObject parent_instance;

  EmberSymbols *symbols;
  EmberMachine machine;
  GArray *ranges;
  EmberMap index; /* by function and the low bits of the start, which are all that a frame has */
};

static void ember_embedded_code_reader_iface_init (EmberCodeReaderInterface *iface);

G_DEFINE_FINAL_TYPE_WITH_CODE (EmberEmbeddedCodeReader,
                               ember_embedded_code_reader,
                               G_TYPE_OBJECT,
                               G_IMPLEMENT_INTERFACE (EMBER_TYPE_CODE_READER, ember_embedded_code_reader_iface_init))

static guint64
make_key (EmberFunctionId function, guint64 start)
{
  return (guint64) function << 32 | (guint32) start;
}

static char *
dup_target_name (guint64 address, gpointer user_data)
{
  const EmberEmbeddedCodeReader *self = user_data;

  for (guint i = 0; i < self->ranges->len; i++)
    if (g_array_index (self->ranges, CodeRange, i).start == address)
      return g_strdup (
          ember_symbols_get_function (self->symbols, g_array_index (self->ranges, CodeRange, i).function)->name);
  return nullptr;
}

static void
clear_machine_code (gpointer code)
{
  g_bytes_unref (((EmberMachineCode *) code)->bytes);
}

static GArray *
ember_embedded_code_reader_disassemble (EmberCodeReader *reader, EmberFunctionId function, GError **error)
{
  EmberEmbeddedCodeReader *self = EMBER_EMBEDDED_CODE_READER (reader);
  g_autoptr (GArray) parts = g_array_new (false, false, sizeof (EmberMachineCode));

  g_array_set_clear_func (parts, clear_machine_code);
  for (guint i = 0; i < self->ranges->len; i++)
    {
      const CodeRange *range = &g_array_index (self->ranges, CodeRange, i);

      if (range->function == function && range->bytes->len > 0)
        g_array_append_vals (parts,
                             &(EmberMachineCode){ .machine = self->machine,
                                                  .address = range->start,
                                                  .bytes = g_bytes_new_static (range->bytes->data, range->bytes->len) },
                             1);
    }

  if (parts->len == 0)
    {
      g_set_error_literal (error, EMBER_ERROR, EMBER_ERROR_NOT_FOUND,
                           _ ("The report holds no machine code for this function."));
      return nullptr;
    }

  return ember_disassemble (parts, self->symbols, dup_target_name, self, error);
}

static guint64
ember_embedded_code_reader_get_address (EmberCodeReader *reader, EmberFrameId id)
{
  const EmberEmbeddedCodeReader *self = EMBER_EMBEDDED_CODE_READER (reader);
  const EmberFrame *frame = ember_symbols_get_frame (self->symbols, id);
  const guint32 index = ember_map_lookup (&self->index, make_key (frame->function, frame->symbol_start));

  if (index == EMBER_NONE || frame->offset == EMBER_NO_OFFSET)
    return EMBER_NO_OFFSET;
  return g_array_index (self->ranges, CodeRange, index).start + frame->offset;
}

static void
ember_embedded_code_reader_iface_init (EmberCodeReaderInterface *iface)
{
  iface->disassemble = ember_embedded_code_reader_disassemble;
  iface->get_address = ember_embedded_code_reader_get_address;
}

static void
ember_embedded_code_reader_finalize (GObject *object)
{
  EmberEmbeddedCodeReader *self = EMBER_EMBEDDED_CODE_READER (object);

  ember_map_clear (&self->index);
  g_array_unref (self->ranges);
  ember_symbols_unref (self->symbols);

  G_OBJECT_CLASS (ember_embedded_code_reader_parent_class)->finalize (object);
}

static void
ember_embedded_code_reader_class_init (EmberEmbeddedCodeReaderClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = ember_embedded_code_reader_finalize;
}

static void
clear_range (gpointer range)
{
  g_byte_array_unref (((CodeRange *) range)->bytes);
}

static void
ember_embedded_code_reader_init (EmberEmbeddedCodeReader *self)
{
  self->ranges = g_array_new (false, false, sizeof (CodeRange));
  g_array_set_clear_func (self->ranges, clear_range);
}

EmberEmbeddedCodeReader *
ember_embedded_code_reader_new (EmberSymbols *symbols)
{
  EmberEmbeddedCodeReader *self = g_object_new (EMBER_TYPE_EMBEDDED_CODE_READER, nullptr);

  self->symbols = ember_symbols_ref (symbols);
  return self;
}

static bool
append_hex (GByteArray *bytes, EmberStr hex)
{
  const guint old_length = bytes->len;
  guint length = old_length;
  gsize i = 0;

  if (hex.length > G_MAXINT32 - old_length)
    return false;

  g_byte_array_set_size (bytes, old_length + (guint) hex.length / 2);
  for (guint64 byte; i < hex.length; i++)
    {
      if (i + 1 < hex.length && ember_str_to_hex ((EmberStr){ hex.data + i, 2 }, &byte))
        {
          bytes->data[length++] = (guint8) byte;
          i++;
        }
      else if (!g_ascii_isspace (hex.data[i]))
        break;
    }
  g_byte_array_set_size (bytes, i == hex.length ? length : old_length);
  return i == hex.length;
}

bool
ember_embedded_code_reader_append (
    EmberEmbeddedCodeReader *self, EmberFrameId symbol, guint64 start, guint64 offset, EmberStr hex)
{
  const EmberFunctionId function = ember_symbols_get_frame (self->symbols, symbol)->function;
  const guint32 index = ember_map_add (&self->index, make_key (function, start), self->ranges->len);
  GByteArray *bytes;

  if (index == self->ranges->len)
    g_array_append_vals (self->ranges, &(CodeRange){ function, start, g_byte_array_new () }, 1);

  /* A symbol can be listed twice. */
  bytes = g_array_index (self->ranges, CodeRange, index).bytes;
  return offset < bytes->len || (offset == bytes->len && append_hex (bytes, hex));
}

/* 64-bit code is full of mov, lea and add with the prefix 48. In 32-bit code that byte is the rare `dec %eax`. */
static bool
is_64_bit_code (const EmberEmbeddedCodeReader *self)
{
  static const guint8 opcodes[] = { 0x01, 0x83, 0x85, 0x89, 0x8b, 0x8d };
  gsize n_bytes = 0, n_prefixed = 0;

  for (guint i = 0; i < self->ranges->len && n_bytes < 1 << 20; i++)
    {
      const CodeRange *range = &g_array_index (self->ranges, CodeRange, i);

      if (range->start > G_MAXUINT32)
        return true;
      for (guint j = 0; j + 1 < range->bytes->len; j++)
        n_prefixed +=
            range->bytes->data[j] == 0x48 && memchr (opcodes, range->bytes->data[j + 1], sizeof opcodes) != nullptr;
      n_bytes += range->bytes->len;
    }
  return n_prefixed * 256 > n_bytes;
}

void
ember_embedded_code_reader_install (EmberEmbeddedCodeReader *self, EmberImport *import, EmberMachine machine)
{
  if (self->ranges->len == 0)
    return;

  self->machine = machine == EMBER_MACHINE_X86 && is_64_bit_code (self) ? EMBER_MACHINE_X86_64 : machine;
  ember_builder_get_profile (import->builder)->code = EMBER_CODE_READER (g_object_ref (self));
}
