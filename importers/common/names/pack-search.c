/* Two properties of libiberty's parse tree interface would make the result differ from run to run:
 *
 * - GCC installs its own libiberty.a but no demangle.h, and the values of `enum demangle_component_type` change between
 *   versions. A node that is mistaken for an inner node has an uninitialized right child, which can be a stale pointer
 *   into the same block. So nodes are classified by their contents. Only the first enumerators, which have never
 *   changed, are used.
 * - cplus_demangle_v3_components() leaves uninitialized the flag that selects one of the two grammars of `sr`. */
#include "importers/common/names/pack-search.h"

#include <libiberty/demangle.h>
#include <stdlib.h>

#include "model/base/limits.h"
#include "model/base/str.h"

typedef struct demangle_component Component;

/* This many substitutions expand a name by a factor of at most 3^8. */
static constexpr guint MAX_UNCHECKED_SUBSTITUTIONS = 24;
static constexpr guint MAX_NODE_COUNT = 4 * EMBER_MAX_NAME_LENGTH;

/* These three also match inside identifiers. */
static bool
may_have_pack_operator (const char *mangled)
{
  return strstr (mangled, "Dp") != nullptr || strstr (mangled, "sp") != nullptr || strstr (mangled, "sZ") != nullptr;
}

static bool
may_have_ambiguous_scope (const char *mangled)
{
  for (const char *scope = strstr (mangled, "sr"); scope != nullptr; scope = strstr (scope + 1, "sr"))
    if (strspn (scope + 2, G_CSET_DIGITS G_CSET_a_2_z "CLU") > 0)
      return true;
  return false;
}

static guint
count_substitutions (const char *mangled)
{
  guint count = 0;

  for (const char *start = strchr (mangled, 'S'); start != nullptr; start = strchr (start + 1, 'S'))
    count += start[1 + strspn (start + 1, G_CSET_DIGITS G_CSET_A_2_Z)] == '_';
  return count;
}

/* Returns whether `node` is a leaf that holds a number. The number 0 looks like an absent left child. */
static bool
is_numbered_leaf (const Component *node, const Component *unnamed_type)
{
  return node->type == DEMANGLE_COMPONENT_TEMPLATE_PARAM || node->type == DEMANGLE_COMPONENT_FUNCTION_PARAM ||
         (unnamed_type != nullptr && node->type == unnamed_type->type);
}

static bool
is_within_node_limit (const char *mangled, int options)
{
  const gsize block_size = 2 * strlen (mangled) * sizeof (Component);
  g_autoptr (GPtrArray) nodes = g_ptr_array_new ();
  void *block, *unnamed_type_block;
  Component *root = cplus_demangle_v3_components (mangled, options, &block);
  const Component *unnamed_type;

  if (root == nullptr)
    return false;
  unnamed_type = cplus_demangle_v3_components ("_ZUt_", options, &unnamed_type_block);
  g_ptr_array_add (nodes, root);
  for (guint i = 0; i < nodes->len && nodes->len <= MAX_NODE_COUNT; i++)
    {
      const Component *node = g_ptr_array_index (nodes, i);
      Component *left = node->u.s_binary.left;

      if ((guintptr) left - (guintptr) block < block_size)
        g_ptr_array_add (nodes, left);
      else if (left != nullptr || is_numbered_leaf (node, unnamed_type))
        continue;
      if ((guintptr) node->u.s_binary.right - (guintptr) block < block_size)
        g_ptr_array_add (nodes, node->u.s_binary.right);
    }
  if (unnamed_type != nullptr)
    free (unnamed_type_block);
  free (block);
  return nodes->len <= MAX_NODE_COUNT;
}

bool
ember_pack_search_is_bounded (const char *mangled, int options)
{
  if (!may_have_pack_operator (mangled) || count_substitutions (mangled) <= MAX_UNCHECKED_SUBSTITUTIONS)
    return true;
  return !may_have_ambiguous_scope (mangled) && is_within_node_limit (mangled, options);
}
