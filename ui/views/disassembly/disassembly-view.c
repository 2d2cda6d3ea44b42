#include <glib/gi18n.h>

#include "model/analysis/lines.h"
#include "ui/views/disassembly/listing-table.h"
#include "ui/views/registry.h"
#include "ui/widgets/banner.h"

#define EMBER_TYPE_DISASSEMBLY_VIEW (ember_disassembly_view_get_type ())
G_DECLARE_FINAL_TYPE (EmberDisassemblyView, ember_disassembly_view, EMBER, DISASSEMBLY_VIEW, EmberView)

struct _EmberDisassemblyView
{
  EmberView parent_instance;

  GtkWidget *banner;
  EmberListingTable table;
  EmberFunctionId function;
};

G_DEFINE_FINAL_TYPE (EmberDisassemblyView, ember_disassembly_view, EMBER_TYPE_VIEW)

typedef struct
{
  EmberFunctionId function;
  EmberFrameId location;
  bool reuses_listing;
  EmberListing *listing;
} DisassemblyJobData;

static void
build_listing (EmberSlice *slice, gpointer data, GCancellable *cancellable)
{
  DisassemblyJobData *job_data = data;

  if (!job_data->reuses_listing)
    job_data->listing = ember_listing_new (slice, job_data->function);
}

static void
show_listing (gpointer owner, EmberSlice *slice, gpointer data)
{
  EmberDisassemblyView *self = owner;
  DisassemblyJobData *job_data = data;
  g_autofree char *inlining_notice = nullptr;
  const EmberListing *listing;

  if (!job_data->reuses_listing)
    ember_listing_table_set (&self->table, slice, g_steal_pointer (&job_data->listing));
  listing = self->table.listing;
  self->function = job_data->function;
  if (listing->function != self->function)
    inlining_notice = g_strdup_printf (_ ("This code is inlined in %s."),
                                       ember_symbols_get_function (slice->symbols, listing->function)->short_name);
  ember_listing_table_show_line (&self->table, job_data->location);
  ember_banner_set_text (self->banner, listing->error_message != nullptr ? listing->error_message : inlining_notice);
  ember_view_set_message (owner, listing->instructions->len > 0 ? nullptr : listing->error_message);
}

static void
disassembly_job_data_clear (gpointer data)
{
  g_clear_pointer (&((DisassemblyJobData *) data)->listing, ember_listing_free);
}

static const EmberJobKind disassembly_job = { "disassembly", sizeof (DisassemblyJobData), build_listing,
                                              show_listing,  ember_view_show_failure,     disassembly_job_data_clear };

static void
ember_disassembly_view_setup (EmberView *view)
{
  EmberDisassemblyView *self = EMBER_DISASSEMBLY_VIEW (view);
  GtkWidget *box = gtk_box_new (GTK_ORIENTATION_VERTICAL, 0);

  gtk_box_append (GTK_BOX (box), self->banner = ember_banner_new ());
  gtk_box_append (GTK_BOX (box), ember_listing_table_init (&self->table, ember_view_get_session (view)));
  ember_view_set_content (view, box);
}

static void
ember_disassembly_view_update (EmberView *view, EmberSlice *slice, EmberSessionChange changes)
{
  EmberDisassemblyView *self = EMBER_DISASSEMBLY_VIEW (view);
  const EmberSelection *selection = ember_session_get_selection (ember_view_get_session (view));
  DisassemblyJobData job_data = { .function = selection->function,
                                  .location = selection->is_automatic ? EMBER_NONE : selection->location };

  if (job_data.location != EMBER_NONE)
    job_data.function = ember_symbols_get_frame (slice->symbols, job_data.location)->function;
  /* The locations in the listing of an inlined function belong to the function that contains it. */
  job_data.reuses_listing = self->table.slice == slice &&
                            (job_data.function == self->function || job_data.function == self->table.listing->function);
  if (selection->function != EMBER_NONE)
    ember_job_start (ember_view_get_job (view), &disassembly_job, self, slice, &job_data);
  else
    ember_view_set_message (view, _ ("Select a method"));
}

static void
ember_disassembly_view_class_init (EmberDisassemblyViewClass *klass)
{
  EMBER_VIEW_CLASS (klass)->observed_changes = EMBER_CHANGED_SLICE | EMBER_CHANGED_LOCATION;
  EMBER_VIEW_CLASS (klass)->setup = ember_disassembly_view_setup;
  EMBER_VIEW_CLASS (klass)->update = ember_disassembly_view_update;
}

static void
ember_disassembly_view_init (EmberDisassemblyView *self)
{
}
