#include <glib/gi18n.h>

#include "ui/views/memory/gc-pages.h"
#include "ui/views/memory/leak-page.h"
#include "ui/views/registry.h"
#include "ui/widgets/banner.h"

#define LEAK_PAGE_NAME "leaks"

#define EMBER_TYPE_MEMORY_VIEW (ember_memory_view_get_type ())
G_DECLARE_FINAL_TYPE (EmberMemoryView, ember_memory_view, EMBER, MEMORY_VIEW, EmberView)

struct _EmberMemoryView
{
  EmberView parent_instance;

  GtkStack *stack;
  GtkWidget *gc_messages; /* has the banner of the GC pages, and is hidden on the leak page */
  EmberGcPages gc_pages;
  EmberLeakPage leak_page;
  bool is_gc_outdated;
};

G_DEFINE_FINAL_TYPE (EmberMemoryView, ember_memory_view, EMBER_TYPE_VIEW)

/* Only the visible page reads events. */
static void
update_page (EmberMemoryView *self)
{
  const bool shows_leaks = g_strcmp0 (gtk_stack_get_visible_child_name (self->stack), LEAK_PAGE_NAME) == 0;

  gtk_widget_set_visible (self->gc_messages, !shows_leaks);
  if (!gtk_widget_get_mapped (GTK_WIDGET (self)) ||
      ember_session_get_slice (ember_view_get_session (EMBER_VIEW (self))) == nullptr)
    return;
  if (shows_leaks)
    ember_leak_page_update (&self->leak_page);
  else if (self->is_gc_outdated)
    {
      self->is_gc_outdated = false;
      ember_gc_pages_update (&self->gc_pages);
    }
}

static GtkWidget *
create_column (GtkWidget *first, GtkWidget *second, GtkWidget *last)
{
  GtkBox *box = GTK_BOX (gtk_box_new (GTK_ORIENTATION_VERTICAL, 0));

  gtk_box_append (box, first);
  if (second != nullptr)
    gtk_box_append (box, second);
  gtk_widget_set_vexpand (last, true);
  gtk_box_append (box, last);
  return GTK_WIDGET (box);
}

static void
ember_memory_view_setup (EmberView *view)
{
  EmberMemoryView *self = EMBER_MEMORY_VIEW (view);
  GtkWidget *gc_banner = ember_banner_new (), *leak_banner = ember_banner_new ();

  self->stack = GTK_STACK (gtk_stack_new ());
  self->gc_messages = g_object_new (ADW_TYPE_BIN, "child", gc_banner, nullptr);
  ember_gc_pages_init (&self->gc_pages, view, self->stack, gc_banner);
  gtk_stack_add_titled (
      self->stack, create_column (leak_banner, nullptr, ember_leak_page_init (&self->leak_page, view, leak_banner)),
      LEAK_PAGE_NAME, _ ("Leak Candidates"));

  GtkWidget *switcher =
      g_object_new (GTK_TYPE_STACK_SWITCHER, "stack", self->stack, "halign", GTK_ALIGN_START, nullptr);
  /* The buttons must not set the minimum width of the view. */
  GtkWidget *bar = g_object_new (GTK_TYPE_SCROLLED_WINDOW, "child", switcher, "hscrollbar-policy", GTK_POLICY_EXTERNAL,
                                 "vscrollbar-policy", GTK_POLICY_NEVER, nullptr);

  gtk_accessible_update_property (GTK_ACCESSIBLE (switcher), GTK_ACCESSIBLE_PROPERTY_LABEL, _ ("Memory pages"), -1);
  gtk_widget_add_css_class (bar, "page-switcher");
  ember_view_set_content (view, create_column (bar, self->gc_messages, GTK_WIDGET (self->stack)));
  g_signal_connect_object (self->stack, "notify::visible-child", G_CALLBACK (update_page), self, G_CONNECT_SWAPPED);
}

static void
ember_memory_view_update (EmberView *view, EmberSlice *slice, EmberSessionChange changes)
{
  EmberMemoryView *self = EMBER_MEMORY_VIEW (view);

  self->is_gc_outdated = true;
  update_page (self);
}

static void
ember_memory_view_copy_state (EmberView *view, EmberView *previous)
{
  gtk_stack_set_visible_child_name (EMBER_MEMORY_VIEW (view)->stack,
                                    gtk_stack_get_visible_child_name (EMBER_MEMORY_VIEW (previous)->stack));
}

static void
ember_memory_view_dispose (GObject *object)
{
  ember_gc_pages_clear (&EMBER_MEMORY_VIEW (object)->gc_pages);
  ember_leak_page_clear (&EMBER_MEMORY_VIEW (object)->leak_page);

  G_OBJECT_CLASS (ember_memory_view_parent_class)->dispose (object);
}

static void
ember_memory_view_class_init (EmberMemoryViewClass *klass)
{
  G_OBJECT_CLASS (klass)->dispose = ember_memory_view_dispose;
  EMBER_VIEW_CLASS (klass)->observed_changes = EMBER_CHANGED_SLICE;
  EMBER_VIEW_CLASS (klass)->setup = ember_memory_view_setup;
  EMBER_VIEW_CLASS (klass)->update = ember_memory_view_update;
  EMBER_VIEW_CLASS (klass)->copy_state = ember_memory_view_copy_state;
}

static void
ember_memory_view_init (EmberMemoryView *self)
{
}
