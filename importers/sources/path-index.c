#include "importers/sources/path-index.h"

/* Bounds the recursion of ember_path_index_free(). */
static constexpr guint MAX_DEPTH = 256;

struct EmberPathIndex
{
  GPtrArray *paths;
  GHashTable *children; /* component to EmberPathIndex; nullptr until the node is expanded */
};

EmberPathIndex *
ember_path_index_new (GPtrArray *paths)
{
  EmberPathIndex *self = g_new (EmberPathIndex, 1);

  *self = (EmberPathIndex){ .paths = paths };
  return self;
}

void
ember_path_index_free (EmberPathIndex *self)
{
  g_clear_pointer (&self->children, g_hash_table_unref);
  g_ptr_array_unref (self->paths);
  g_free (self);
}

/* Returns false if the node was expanded before. */
static bool
begin_expansion (EmberPathIndex *self)
{
  if (self->children != nullptr)
    return false;
  self->children = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, (GDestroyNotify) ember_path_index_free);
  return true;
}

static EmberPathIndex *
find_child (const EmberPathIndex *self, EmberStr component)
{
  g_autofree char *key = ember_str_dup (component);

  return g_hash_table_lookup (self->children, key);
}

/* Takes `path`. */
static void
add_to_child (EmberPathIndex *self, EmberStr component, char *path)
{
  EmberPathIndex *child = find_child (self, component);

  if (child == nullptr)
    {
      child = ember_path_index_new (g_ptr_array_new_with_free_func (g_free));
      g_hash_table_insert (self->children, ember_str_dup (component), child);
    }
  g_ptr_array_add (child->paths, path);
}

static EmberStr
take_last_component (EmberStr *path)
{
  const EmberStr component = ember_str_get_basename (*path);

  path->length -= MIN (path->length, component.length + 1);
  return component;
}

static void
partition_by_suffix (EmberPathIndex *self, gsize suffix_length)
{
  for (guint i = 0; i < self->paths->len; i++)
    {
      EmberStr path = ember_str (g_ptr_array_index (self->paths, i));

      path.length -= MIN (path.length, suffix_length);
      if (path.length > 0)
        add_to_child (self, ember_str_get_basename (path), g_strdup (path.data));
    }
}

const GPtrArray *
ember_path_index_match_suffix (EmberPathIndex *self, EmberStr path, bool *is_complete)
{
  EmberStr prefix = path;

  for (guint depth = 0; prefix.length > 0 && depth < MAX_DEPTH; depth++)
    {
      EmberStr next_prefix = prefix;

      if (begin_expansion (self))
        partition_by_suffix (self, path.length - prefix.length);

      EmberPathIndex *child = find_child (self, take_last_component (&next_prefix));

      if (child == nullptr)
        break;
      self = child;
      prefix = next_prefix;
    }
  if (is_complete != nullptr)
    *is_complete = prefix.length == 0;
  return self->paths;
}

static void
list_directories (EmberPathIndex *self)
{
  for (guint i = 0; i < self->paths->len; i++)
    {
      const char *directory = g_ptr_array_index (self->paths, i);
      g_autoptr (GDir) listing = g_dir_open (directory, 0, nullptr);

      for (const char *name; listing != nullptr && (name = g_dir_read_name (listing)) != nullptr;)
        add_to_child (self, ember_str (name), g_build_filename (directory, name, nullptr));
    }
}

const GPtrArray *
ember_path_index_descend (EmberPathIndex *self, EmberStr path)
{
  for (guint depth = 0; path.length > 0; depth++)
    {
      if (begin_expansion (self))
        list_directories (self);
      self = find_child (self, ember_str_take_until (&path, '/'));
      if (self == nullptr || depth == MAX_DEPTH)
        return nullptr;
    }
  return self->paths;
}
