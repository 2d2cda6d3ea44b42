#include "app/export/origin.h"

#include "importers/detect.h"
#include "importers/formats/pprof/profile.pb-c.h"

static constexpr gsize HEAD_SIZE = 256 * 1024;
/* cairo writes the metadata of a PDF after its pages. */
static constexpr gsize MAX_PDF_SIZE = 64 * 1024 * 1024;
static constexpr gsize MAX_PPROF_HEADER_SIZE = 4096;

/* The signature and the IHDR chunk. */
static constexpr gsize PNG_HEADER_SIZE = 33;
/* Length, type, keyword, text and CRC-32. */
static constexpr char PNG_CREATOR_CHUNK[] = "\0\0\0\x12tEXtSoftware\0" EMBER_EXPORT_CREATOR "\xcf\x9c\x7b\x44";
static constexpr gsize PNG_CREATOR_CHUNK_SIZE = sizeof PNG_CREATOR_CHUNK - 1;

/* Returns up to `max_size` bytes from the start of `file`, or those before an error. `converter` may be nullptr. */
static GBytes *
read_head (GFile *file, GConverter *converter, gsize max_size)
{
  g_autoptr (GInputStream) stream = G_INPUT_STREAM (g_file_read (file, nullptr, nullptr));
  char *buffer = g_malloc (max_size);
  gsize size = 0;

  if (stream != nullptr && converter != nullptr)
    {
      g_autoptr (GInputStream) base_stream = g_steal_pointer (&stream);

      stream = g_converter_input_stream_new (base_stream, converter);
    }
  if (stream != nullptr)
    g_input_stream_read_all (stream, buffer, max_size, &size, nullptr, nullptr);
  return g_bytes_new_take (buffer, size);
}

static bool
contains_text (GBytes *bytes, const char *text)
{
  return memmem (g_bytes_get_data (bytes, nullptr), g_bytes_get_size (bytes), text, strlen (text)) != nullptr;
}

static bool
is_pdf_export (GFile *file)
{
  g_autoptr (GBytes) contents = read_head (file, nullptr, MAX_PDF_SIZE);

  return contains_text (contents, "/Creator (" EMBER_EXPORT_CREATOR ")");
}

/* An export has its `exported` field before the samples. A prefix that ends between two fields is a valid message. */
static bool
is_pprof_export (GFile *file)
{
  g_autoptr (GZlibDecompressor) decompressor = g_zlib_decompressor_new (G_ZLIB_COMPRESSOR_FORMAT_GZIP);
  g_autoptr (GBytes) head = read_head (file, G_CONVERTER (decompressor), MAX_PPROF_HEADER_SIZE);
  bool is_export = false;

  for (gsize size = 1; !is_export && size <= g_bytes_get_size (head); size++)
    {
      Pprof__Profile *profile = pprof__profile__unpack (nullptr, size, g_bytes_get_data (head, nullptr));

      is_export = profile != nullptr && profile->exported != nullptr;
      pprof__profile__free_unpacked (profile, nullptr);
    }
  return is_export;
}

bool
ember_origin_is_export (GFile *file)
{
  g_autoptr (GBytes) bytes = read_head (file, nullptr, HEAD_SIZE);
  const EmberStr head = { g_bytes_get_data (bytes, nullptr), g_bytes_get_size (bytes) };

  if (ember_str_has_prefix (head, "<?xml"))
    return contains_text (bytes, "<g id=\"frames\" data-margin=\"");
  if (ember_str_has_prefix (head, "\x89PNG"))
    return head.length >= PNG_HEADER_SIZE + PNG_CREATOR_CHUNK_SIZE &&
           memcmp (head.data + PNG_HEADER_SIZE, PNG_CREATOR_CHUNK, PNG_CREATOR_CHUNK_SIZE) == 0;
  if (ember_str_has_prefix (head, "%PDF-"))
    return is_pdf_export (file);
  return is_pprof_export (file);
}

const EmberFormat *
ember_origin_detect_format (GFile *file)
{
  g_autoptr (EmberInput) input = ember_input_open (file, nullptr, nullptr);

  if (input == nullptr)
    return nullptr;
  return ember_detect_format (input, nullptr, nullptr).format;
}

GBytes *
ember_origin_mark_png (GBytes *png)
{
  const guint8 *data = g_bytes_get_data (png, nullptr);
  GByteArray *result;

  g_return_val_if_fail (g_bytes_get_size (png) > PNG_HEADER_SIZE, nullptr);

  result = g_byte_array_new ();
  g_byte_array_append (result, data, PNG_HEADER_SIZE);
  g_byte_array_append (result, (const guint8 *) PNG_CREATOR_CHUNK, PNG_CREATOR_CHUNK_SIZE);
  g_byte_array_append (result, data + PNG_HEADER_SIZE, (guint) (g_bytes_get_size (png) - PNG_HEADER_SIZE));
  return g_byte_array_free_to_bytes (result);
}
