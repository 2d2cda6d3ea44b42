#include "app/export/export.h"

#include <cairo-pdf.h>
#include <glib/gi18n.h>
#include <librsvg/rsvg.h>
#include <math.h>

#include "app/export/origin.h"
#include "app/export/pprof.h"

/* A PNG is scaled for high-density screens, up to the height that cairo supports. */
static constexpr double PNG_SCALE = 2;
static constexpr double MAX_PNG_HEIGHT = 32000;
static constexpr gsize MEMORY_PER_PIXEL = 8;

G_DEFINE_AUTOPTR_CLEANUP_FUNC (RsvgHandle, g_object_unref)

static cairo_status_t
append_bytes (void *array, const unsigned char *data, unsigned int length)
{
  g_byte_array_append (array, data, length);
  return CAIRO_STATUS_SUCCESS;
}

static GBytes *
render_image (const EmberFlameGraphSpec *flame_graph, bool is_pdf, GCancellable *cancellable, GError **error)
{
  g_autoptr (GBytes) svg = ember_export_svg (flame_graph, cancellable, error);

  if (svg == nullptr)
    return nullptr;

  g_autoptr (GInputStream) stream = g_memory_input_stream_new_from_bytes (svg);
  g_autoptr (RsvgHandle) handle =
      rsvg_handle_new_from_stream_sync (stream, nullptr, RSVG_HANDLE_FLAG_UNLIMITED, cancellable, error);
  g_autoptr (GByteArray) bytes = g_byte_array_new ();
  RsvgRectangle page = {};
  cairo_surface_t *surface;

  if (handle == nullptr)
    return nullptr;

  rsvg_handle_get_intrinsic_size_in_pixels (handle, &page.width, &page.height);
  if (!is_pdf)
    {
      const double scale = MIN (PNG_SCALE, MAX_PNG_HEIGHT / page.height);

      page = (RsvgRectangle){ 0, 0, ceil (page.width * scale), ceil (page.height * scale) };
      ember_memory_poll ((gsize) (page.width * page.height) * MEMORY_PER_PIXEL, cancellable);
    }
  if (g_cancellable_set_error_if_cancelled (cancellable, error))
    return nullptr;
  if (is_pdf)
    {
      surface = cairo_pdf_surface_create_for_stream (append_bytes, bytes, page.width, page.height);
      /* Later versions compress the metadata, in which ember_origin_is_export() looks for the creator. */
      cairo_pdf_surface_restrict_to_version (surface, CAIRO_PDF_VERSION_1_4);
      cairo_pdf_surface_set_metadata (surface, CAIRO_PDF_METADATA_CREATOR, EMBER_EXPORT_CREATOR);
    }
  else
    surface = cairo_image_surface_create (CAIRO_FORMAT_RGB24, (int) page.width, (int) page.height);

  cairo_t *cr = cairo_create (surface);
  const bool is_drawn = rsvg_handle_render_document (handle, cr, &page, error);
  cairo_status_t status;

  cairo_destroy (cr);
  g_clear_object (&handle);
  status = is_pdf ? cairo_surface_status (surface) : cairo_surface_write_to_png_stream (surface, append_bytes, bytes);
  cairo_surface_destroy (surface);
  if (!is_drawn)
    return nullptr;
  if (status == CAIRO_STATUS_SUCCESS)
    return g_byte_array_free_to_bytes (g_steal_pointer (&bytes));
  g_set_error_literal (error, EMBER_ERROR, EMBER_ERROR_TOOL_FAILED, cairo_status_to_string (status));
  return nullptr;
}

GBytes *
ember_export_png (const EmberFlameGraphSpec *flame_graph, GCancellable *cancellable, GError **error)
{
  g_autoptr (GBytes) png = render_image (flame_graph, false, cancellable, error);

  return png != nullptr ? ember_origin_mark_png (png) : nullptr;
}

static GBytes *
export_pdf (const EmberFlameGraphSpec *flame_graph, GCancellable *cancellable, GError **error)
{
  return render_image (flame_graph, true, cancellable, error);
}

static GBytes *
export_pprof (const EmberFlameGraphSpec *flame_graph, GCancellable *cancellable, GError **error)
{
  return ember_export_pprof (flame_graph->slice, cancellable, error);
}

static bool
has_extension (GFile *file, const char *extension)
{
  g_autofree char *basename = g_file_get_basename (file);
  g_autofree char *name = g_ascii_strdown (basename, -1);

  return g_str_has_suffix (name, extension);
}

bool
ember_export_is_picture (GFile *file)
{
  return has_extension (file, ".svg") || has_extension (file, ".png") || has_extension (file, ".pdf");
}

bool
ember_export (const EmberFlameGraphSpec *flame_graph,
              const EmberDestination *destination,
              GCancellable *cancellable,
              GError **error)
{
  static const struct
  {
    const char *extension;
    GBytes *(*export) (const EmberFlameGraphSpec *flame_graph, GCancellable *cancellable, GError **error);
  } formats[] = {
    { ".svg", ember_export_svg },
    { ".png", ember_export_png },
    { ".pdf", export_pdf },
    { ".pb.gz", export_pprof },
  };

  if (has_extension (destination->file, ".folded"))
    return ember_save_file (destination, ember_export_folded, flame_graph, cancellable, error);
  for (gsize i = 0; i < G_N_ELEMENTS (formats); i++)
    {
      g_autoptr (GBytes) bytes = nullptr;

      if (!has_extension (destination->file, formats[i].extension))
        continue;
      bytes = formats[i].export (flame_graph, cancellable, error);
      return bytes != nullptr && ember_save_file (destination, ember_write_bytes, bytes, cancellable, error);
    }
  g_set_error_literal (error, EMBER_ERROR, EMBER_ERROR_INVALID_ARGUMENT,
                       _ ("The name must end in .svg, .png, .pdf, .folded or .pb.gz"));
  return false;
}
