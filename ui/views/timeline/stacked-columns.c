#include "ui/views/timeline/stacked-columns.h"

#include "ui/widgets/paint.h"
#include "ui/widgets/raster.h"

/* Smaller fractions of the peak are rounding errors. */
static constexpr float MIN_VISIBLE_FRACTION = 1e-5f;
/* A texture is drawn faster than more rectangles than this. */
static constexpr guint MAX_RECTANGLES = 48;

/* The columns [left, right) of one layer, in device pixels from the bottom left corner. */
typedef struct
{
  guint left;
  guint right;
  guint bottom;
  guint top;
  guint layer;
} Block;

/* Returns a new array of Block, in which adjacent columns of equal heights are merged. */
static GArray *
list_blocks (const EmberColumnStack *stack, guint width, guint height)
{
  const float scale = (float) height / stack->peak, min_value = stack->peak * MIN_VISIBLE_FRACTION;
  g_autofree Block *open_blocks = g_new0 (Block, stack->n_layers);
  GArray *blocks = g_array_new (false, false, sizeof (Block));

  for (guint x = 0; x <= width; x++)
    {
      float sum = 0;
      guint bottom = 0;

      for (guint layer = 0; layer < stack->n_layers; layer++)
        {
          const float value = x < width ? stack->values[(gsize) layer * width + x] : 0;
          Block *block = &open_blocks[layer];
          guint top = bottom;

          if (value > min_value)
            {
              sum = MIN (sum + value, stack->peak);
              top = MIN (MAX ((guint) (sum * scale + 0.5f), bottom + 1), height);
            }
          if (block->bottom != bottom || block->top != top)
            {
              block->right = x;
              if (block->top > block->bottom)
                g_array_append_vals (blocks, block, 1);
              *block = (Block){ x, x, bottom, top, layer };
            }
          bottom = top;
        }
    }
  return blocks;
}

static void
paint_raster (
    GtkSnapshot *snapshot, GtkWidget *widget, graphene_rect_t box, const GArray *blocks, const GdkRGBA *colors)
{
  EmberRaster raster = ember_raster_new (widget, box);

  for (guint i = 0; i < blocks->len; i++)
    {
      const Block block = g_array_index (blocks, Block, i);
      const guint32 pixel = ember_pack_color (colors[block.layer]);

      for (guint x = block.left; x < block.right; x++)
        ember_raster_fill_column (&raster, x, block.bottom, block.top, pixel);
    }
  ember_raster_finish (&raster, snapshot);
}

void
ember_paint_stacked_columns (GtkSnapshot *snapshot,
                             GtkWidget *widget,
                             graphene_rect_t box,
                             const EmberColumnStack *stack)
{
  if (stack->peak <= 0 || box.size.height < 1)
    return;

  const guint scale = (guint) gtk_widget_get_scale_factor (widget);
  const double pixel_size = 1.0 / scale, bottom = (double) (box.origin.y + box.size.height);
  g_autoptr (GArray) blocks = list_blocks (stack, (guint) box.size.width * scale, (guint) box.size.height * scale);

  if (blocks->len > MAX_RECTANGLES)
    {
      paint_raster (snapshot, widget, box, blocks, stack->colors);
      return;
    }
  for (guint i = 0; i < blocks->len; i++)
    {
      const Block block = g_array_index (blocks, Block, i);

      ember_paint_rectangle (snapshot, stack->colors[block.layer], (double) box.origin.x + block.left * pixel_size,
                             bottom - block.top * pixel_size, (block.right - block.left) * pixel_size,
                             (block.top - block.bottom) * pixel_size);
    }
}
