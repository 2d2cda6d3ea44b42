#include "importers/io/filter-stream.h"

#include "model/base/limits.h"
#include "model/base/memory.h"

static constexpr gsize READ_SIZE = 128 * 1024;

struct _EmberFilterStream
{
  GInputStream parent_instance;

  GInputStream *base;
  EmberLineFilter *filter; /* nullptr after the end of the input */
  GString *input;          /* read, but not filtered yet */
  GString *output;
  gsize output_offset;
  GError *error; /* reported after the output that precedes it */
};

G_DEFINE_FINAL_TYPE (EmberFilterStream, ember_filter_stream, G_TYPE_INPUT_STREAM)

static void
process_input (EmberFilterStream *self, gsize length)
{
  ember_line_filter_process (self->filter, (EmberStr){ self->input->str, length }, self->output, nullptr);
  g_string_erase (self->input, 0, (gssize) length);
}

static void
refill_output (EmberFilterStream *self, GCancellable *cancellable)
{
  const gsize old_length = self->input->len;
  gssize bytes_read = 0;
  const char *terminator;

  g_string_truncate (self->output, 0);
  self->output_offset = 0;
  g_string_set_size (self->input, old_length + READ_SIZE);
  ember_memory_poll (2 * ember_line_filter_get_deferred_size (self->filter), cancellable);
  if (self->base != nullptr && !g_cancellable_set_error_if_cancelled (cancellable, &self->error))
    bytes_read = g_input_stream_read (self->base, self->input->str + old_length, READ_SIZE, cancellable, &self->error);
  g_string_truncate (self->input, old_length + (gsize) MAX (bytes_read, 0));

  if (bytes_read <= 0)
    {
      process_input (self, self->input->len);
      ember_line_filter_finish (self->filter, self->output);
      g_clear_pointer (&self->filter, ember_line_filter_free);
      return;
    }

  terminator = ember_str_find_last ((EmberStr){ self->input->str + old_length, (gsize) bytes_read },
                                    ember_line_filter_get_terminator (self->filter));
  if (terminator != nullptr)
    process_input (self, (gsize) (terminator + 1 - self->input->str));
  /* The text reader reports a line of this length. */
  else if (self->input->len > EMBER_MAX_RECORD_SIZE)
    process_input (self, self->input->len);
}

static gssize
ember_filter_stream_read (GInputStream *stream, void *buffer, gsize count, GCancellable *cancellable, GError **error)
{
  EmberFilterStream *self = EMBER_FILTER_STREAM (stream);

  while (self->output_offset == self->output->len && self->filter != nullptr)
    refill_output (self, cancellable);

  count = MIN (count, self->output->len - self->output_offset);
  if (count == 0 && self->error != nullptr)
    {
      g_propagate_error (error, g_steal_pointer (&self->error));
      return -1;
    }
  memcpy (buffer, self->output->str + self->output_offset, count);
  self->output_offset += count;
  return (gssize) count;
}

static void
ember_filter_stream_finalize (GObject *object)
{
  EmberFilterStream *self = EMBER_FILTER_STREAM (object);

  g_clear_object (&self->base);
  g_clear_pointer (&self->filter, ember_line_filter_free);
  g_string_free (self->input, true);
  g_string_free (self->output, true);
  g_clear_error (&self->error);

  G_OBJECT_CLASS (ember_filter_stream_parent_class)->finalize (object);
}

static void
ember_filter_stream_class_init (EmberFilterStreamClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = ember_filter_stream_finalize;
  G_INPUT_STREAM_CLASS (klass)->read_fn = ember_filter_stream_read;
}

static void
ember_filter_stream_init (EmberFilterStream *self)
{
  self->input = g_string_new (nullptr);
  self->output = g_string_new (nullptr);
}

GInputStream *
ember_filter_stream_new (EmberStr head, GInputStream *base, EmberLineFilter *filter)
{
  EmberFilterStream *self = g_object_new (EMBER_TYPE_FILTER_STREAM, nullptr);

  g_set_object (&self->base, base);
  self->filter = filter;
  ember_str_append (self->input, head);
  return G_INPUT_STREAM (self);
}
