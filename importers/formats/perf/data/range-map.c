#include "importers/formats/perf/data/range-map.h"

typedef struct EmberPerfRangeNode Node;

struct EmberPerfRangeNode
{
  EmberPerfAddressRange range;
  Node *left;
  Node *right;
  guint32 priority;
  guint32 owner;
};

typedef struct
{
  EmberPerfRangePool *pool;
  guint32 owner;
} Editor;

/* Priorities are random, so that no file can make the tree deep. */
static guint32
generate_priority (EmberPerfRangePool *pool)
{
  if (pool->random_state == 0)
    pool->random_state = g_random_int () | 1;
  pool->random_state ^= pool->random_state << 13;
  pool->random_state ^= pool->random_state >> 17;
  pool->random_state ^= pool->random_state << 5;
  return pool->random_state;
}

static Node *
copy_node (const Editor *editor, const Node *original)
{
  Node *node = ember_arena_new (&editor->pool->nodes, Node, 1);

  *node = *original;
  node->owner = editor->owner;
  return node;
}

static Node *
make_writable (const Editor *editor, Node *node)
{
  return node->owner == editor->owner ? node : copy_node (editor, node);
}

/* Sets `left` to the ranges that start below `address`, and `right` to the others. */
static void
split_tree (const Editor *editor, Node *node, guint64 address, Node **left, Node **right)
{
  while (node != nullptr)
    {
      node = make_writable (editor, node);
      if (node->range.start < address)
        {
          *left = node;
          left = &node->right;
          node = node->right;
        }
      else
        {
          *right = node;
          right = &node->left;
          node = node->left;
        }
    }
  *left = *right = nullptr;
}

static Node *
join_trees (const Editor *editor, Node *left, Node *right)
{
  Node *root, **link = &root;

  while (left != nullptr && right != nullptr)
    {
      if (left->priority > right->priority)
        {
          *link = make_writable (editor, left);
          link = &(*link)->right;
          left = *link;
        }
      else
        {
          *link = make_writable (editor, right);
          link = &(*link)->left;
          right = *link;
        }
    }
  *link = left != nullptr ? left : right;
  return root;
}

static Node *
append_range (const Editor *editor, Node *tree, EmberPerfAddressRange range)
{
  if (range.start >= range.end)
    return tree;
  return join_trees (editor, tree,
                     copy_node (editor, &(Node){ .range = range, .priority = generate_priority (editor->pool) }));
}

/* Returns the first range that ends above `address`, or nullptr. */
static const EmberPerfAddressRange *
find_next_range (const EmberPerfRangeMap *self, guint64 address)
{
  const EmberPerfAddressRange *next = nullptr;

  for (const Node *node = self->root; node != nullptr;)
    {
      if (node->range.end <= address)
        node = node->right;
      else if (node->range.start <= address)
        return &node->range;
      else
        {
          next = &node->range;
          node = node->left;
        }
    }
  return next;
}

const EmberPerfAddressRange *
ember_perf_range_map_find (const EmberPerfRangeMap *self, guint64 address)
{
  const EmberPerfAddressRange *range = find_next_range (self, address);

  return range != nullptr && range->start <= address ? range : nullptr;
}

bool
ember_perf_range_map_has_conflict (const EmberPerfRangeMap *self, EmberPerfAddressRange range)
{
  for (const EmberPerfAddressRange *other = find_next_range (self, range.start);
       other != nullptr && other->start < range.end; other = find_next_range (self, other->end))
    if (other->value != range.value || other->bias != range.bias)
      return true;
  return false;
}

/* Returns the range that contains `address`, or an empty range at `default_address`. */
static EmberPerfAddressRange
get_range_or_empty (const EmberPerfRangeMap *self, guint64 address, guint64 default_address)
{
  const EmberPerfAddressRange *range = ember_perf_range_map_find (self, address);

  return range != nullptr ? *range : (EmberPerfAddressRange){ .start = default_address, .end = default_address };
}

void
ember_perf_range_map_insert (EmberPerfRangeMap *self, EmberPerfRangePool *pool, EmberPerfAddressRange range)
{
  if (range.start >= range.end)
    return;

  const Editor editor = { pool, self->owner };
  /* The parts of the overlapped ranges that remain on either side. */
  EmberPerfAddressRange lower_part = get_range_or_empty (self, range.start, range.start);
  EmberPerfAddressRange upper_part = get_range_or_empty (self, range.end - 1, range.end);
  Node *left, *overlapped, *right;

  lower_part.end = range.start;
  upper_part.start = range.end;
  split_tree (&editor, self->root, lower_part.start, &left, &right);
  split_tree (&editor, right, range.end, &overlapped, &right);
  left = append_range (&editor, left, lower_part);
  left = append_range (&editor, left, range);
  left = append_range (&editor, left, upper_part);
  self->root = join_trees (&editor, left, right);
}

EmberPerfRangeMap
ember_perf_range_map_copy (EmberPerfRangeMap *self, EmberPerfRangePool *pool)
{
  self->owner = ++pool->last_owner;
  return (EmberPerfRangeMap){ .root = self->root, .owner = ++pool->last_owner };
}
