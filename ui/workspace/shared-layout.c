#include "ui/workspace/shared-layout.h"

#include "ui/views/registry.h"
#include "ui/workspace/saved-state.h"

static constexpr guint SAVE_DELAY_MILLISECONDS = 500;

static GList *copies;

static GStrv
dup_view_ids (void)
{
  g_autoptr (GStrvBuilder) ids = g_strv_builder_new ();

  for (const EmberViewInfo *info = ember_views; info->id != nullptr; info++)
    g_strv_builder_add (ids, info->id);
  return g_strv_builder_end (ids);
}

static void
flush_layout (gpointer data)
{
  EmberSharedLayout *self = data;

  if (self->save_timeout == 0)
    return;

  g_auto (GStrv) view_ids = dup_view_ids ();

  ember_state_save_layout (self->kind, self->root);
  ember_state_save_known_views (self->kind, (const char *const *) view_ids);
  g_clear_handle_id (&self->save_timeout, g_source_remove);
}

static void
apply_layout (EmberSharedLayout *self, const EmberLayout *layout)
{
  const bool is_replaced = !ember_layout_copy_ratios (self->root, layout);

  g_clear_handle_id (&self->save_timeout, g_source_remove);
  if (is_replaced)
    {
      g_autoptr (EmberLayout) previous = self->root;

      self->root = ember_layout_copy (layout);
      ember_layout_copy_fronts (self->root, previous);
    }
  self->changed (self->owner, is_replaced);
}

void
ember_shared_layout_load (EmberSharedLayout *self)
{
  g_return_if_fail (self->root == nullptr && self->changed != nullptr);

  g_auto (GStrv) view_ids = dup_view_ids ();

  for (const GList *link = copies; link != nullptr; link = link->next)
    flush_layout (link->data);
  self->root = ember_state_load_layout (self->kind);
  ember_state_add_new_views (self->kind, self->root, (const char *const *) view_ids);
  copies = g_list_prepend (copies, self);
}

void
ember_shared_layout_publish (EmberSharedLayout *self)
{
  for (const GList *link = copies; link != nullptr; link = link->next)
    if (link->data != self && ((const EmberSharedLayout *) link->data)->kind == self->kind)
      apply_layout (link->data, self->root);
  g_clear_handle_id (&self->save_timeout, g_source_remove);
  self->save_timeout = g_timeout_add_once (SAVE_DELAY_MILLISECONDS, flush_layout, self);
}

void
ember_shared_layout_reset (EmberSharedLayout *self)
{
  ember_layout_free (self->root);
  self->root = ember_layout_new_default (self->kind);
  ember_shared_layout_publish (self);
  g_clear_handle_id (&self->save_timeout, g_source_remove);
  ember_state_save_layout (self->kind, nullptr);
}

void
ember_shared_layout_clear (EmberSharedLayout *self)
{
  flush_layout (self);
  copies = g_list_remove (copies, self);
  g_clear_pointer (&self->root, ember_layout_free);
}
