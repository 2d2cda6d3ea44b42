#include "ui/workspace/layout.h"

/* Bounds the depth of a parsed layout, and so the recursion below. */
static constexpr int MAX_TOKENS = 128;

/* NOLINTBEGIN(misc-no-recursion) */
void
ember_layout_free (EmberLayout *self)
{
  if (self == nullptr)
    return;
  g_clear_pointer (&self->views, g_ptr_array_unref);
  ember_layout_free (self->parts[0]);
  ember_layout_free (self->parts[1]);
  g_free (self);
}

EmberLayout *
ember_layout_find (EmberLayout *self, const char *view)
{
  EmberLayout *area;

  if (self->views != nullptr)
    return g_ptr_array_find (self->views, g_intern_string (view), nullptr) ? self : nullptr;
  area = ember_layout_find (self->parts[0], view);
  return area != nullptr ? area : ember_layout_find (self->parts[1], view);
}

EmberLayout *
ember_layout_copy (const EmberLayout *self)
{
  EmberLayout *copy = g_memdup2 (self, sizeof *self);

  if (self->views != nullptr)
    copy->views = g_ptr_array_copy (self->views, nullptr, nullptr);
  else
    for (guint i = 0; i < G_N_ELEMENTS (self->parts); i++)
      copy->parts[i] = ember_layout_copy (self->parts[i]);
  return copy;
}

bool
ember_layout_copy_ratios (EmberLayout *self, const EmberLayout *source)
{
  if (self->views != nullptr || source->views != nullptr)
    return self->views != nullptr && source->views != nullptr && self->views->len == source->views->len &&
           memcmp (self->views->pdata, source->views->pdata, self->views->len * sizeof (gpointer)) == 0;
  self->ratio = source->ratio;
  return self->is_vertical == source->is_vertical && ember_layout_copy_ratios (self->parts[0], source->parts[0]) &&
         ember_layout_copy_ratios (self->parts[1], source->parts[1]);
}

void
ember_layout_copy_fronts (EmberLayout *self, const EmberLayout *source)
{
  if (source->views == nullptr)
    {
      for (guint i = 0; i < G_N_ELEMENTS (source->parts); i++)
        ember_layout_copy_fronts (self, source->parts[i]);
      return;
    }

  EmberLayout *area = ember_layout_find (self, source->front);

  if (area != nullptr)
    area->front = source->front;
}

static EmberLayout *
find_parent (EmberLayout *self, const EmberLayout *part)
{
  EmberLayout *parent;

  if (self->views != nullptr)
    return nullptr;
  if (self->parts[0] == part || self->parts[1] == part)
    return self;
  parent = find_parent (self->parts[0], part);
  return parent != nullptr ? parent : find_parent (self->parts[1], part);
}

static bool
parse_area (EmberLayout *self, const char *token, GHashTable *seen_views)
{
  g_auto (GStrv) names = g_strsplit (token, ",", -1);

  self->views = g_ptr_array_new ();
  for (char **name = names; *name != nullptr; name++)
    {
      const char *view = g_intern_string (**name == '*' ? *name + 1 : *name);

      if (*view == '\0' || view[strspn (view, "abcdefghijklmnopqrstuvwxyz-")] != '\0' ||
          !g_hash_table_add (seen_views, (gpointer) view))
        return false;
      g_ptr_array_add (self->views, (gpointer) view);
      if (name == names || **name == '*')
        self->front = view;
    }
  return self->views->len > 0;
}

static EmberLayout *
parse_layout (char ***tokens, GHashTable *seen_views)
{
  g_autoptr (EmberLayout) self = g_new0 (EmberLayout, 1);
  const char *token = **tokens;
  char *end;

  if (token == nullptr)
    return nullptr;
  (*tokens)++;
  if ((token[0] != 'h' && token[0] != 'v') || !g_ascii_isdigit (token[1]))
    return parse_area (self, token, seen_views) ? g_steal_pointer (&self) : nullptr;

  self->is_vertical = token[0] == 'v';
  self->ratio = g_ascii_strtod (token + 1, &end);
  if (*end != '\0' || !(self->ratio <= 1))
    return nullptr;
  for (guint i = 0; i < G_N_ELEMENTS (self->parts); i++)
    {
      self->parts[i] = parse_layout (tokens, seen_views);
      if (self->parts[i] == nullptr)
        return nullptr;
    }
  return g_steal_pointer (&self);
}

static void
print_layout (const EmberLayout *self, GString *text)
{
  char ratio[G_ASCII_DTOSTR_BUF_SIZE];

  if (text->len > 0)
    g_string_append_c (text, ' ');
  if (self->views == nullptr)
    {
      g_string_append_printf (text, "%c%s", self->is_vertical ? 'v' : 'h',
                              g_ascii_formatd (ratio, sizeof ratio, "%.3f", self->ratio));
      print_layout (self->parts[0], text);
      print_layout (self->parts[1], text);
    }
  for (guint i = 0; self->views != nullptr && i < self->views->len; i++)
    g_string_append_printf (text, "%s%s%s", i > 0 ? "," : "",
                            i > 0 && g_ptr_array_index (self->views, i) == self->front ? "*" : "",
                            (const char *) g_ptr_array_index (self->views, i));
}
/* NOLINTEND(misc-no-recursion) */

EmberLayout *
ember_layout_parse (const char *text)
{
  g_auto (GStrv) tokens = g_strsplit (text, " ", MAX_TOKENS);
  g_autoptr (GHashTable) seen_views = g_hash_table_new (nullptr, nullptr);
  char **next = tokens;
  g_autoptr (EmberLayout) self = parse_layout (&next, seen_views);

  return *next == nullptr ? g_steal_pointer (&self) : nullptr;
}

char *
ember_layout_print (const EmberLayout *self)
{
  GString *text = g_string_new (nullptr);

  print_layout (self, text);
  return g_string_free (text, false);
}

EmberLayout *
ember_layout_new_default (EmberCaptureKind kind)
{
  /* The ratios give the flame graph a third of a window of 1280 × 720 or more. */
  static const char stack_layout[] =
      "v0.1 timeline h0.675 v0.73 flame-graph,call-tree,execution,heat-map,memory,counters "
      "findings,methods,lines,breakdown,hierarchy,events,summary v0.73 source,disassembly callers,callees,call-stacks";
  static const char flat_layout[] = "v0.2 timeline h0.26 breakdown,hierarchy h0.55 v0.75 "
                                    "counters,methods,lines,flame-graph,heat-map,memory,events,summary "
                                    "findings v0.55 source disassembly";

  return ember_layout_parse (kind == EMBER_CAPTURE_KIND_FLAT ? flat_layout : stack_layout);
}

bool
ember_layout_close (EmberLayout *self, const char *view)
{
  EmberLayout *area = ember_layout_find (self, view);
  EmberLayout *parent = area != nullptr ? find_parent (self, area) : nullptr;
  guint index;

  if (area == nullptr || (parent == nullptr && area->views->len == 1))
    return false;

  g_ptr_array_find (area->views, g_intern_string (view), &index);
  if (g_ptr_array_remove_index (area->views, index) == area->front && area->views->len > 0)
    area->front = g_ptr_array_index (area->views, MIN (index, area->views->len - 1));
  if (parent != nullptr && area->views->len == 0)
    {
      g_autofree EmberLayout *sibling = parent->parts[parent->parts[0] == area];

      ember_layout_free (area);
      *parent = *sibling;
    }
  return true;
}

void
ember_layout_move (EmberLayout *self, const char *view, const char *beside, EmberDockSide side, bool before)
{
  EmberLayout *area = ember_layout_find (self, beside);
  guint index;

  view = g_intern_string (view);
  beside = g_intern_string (beside);
  if (area == nullptr || (view == beside && (area->views->len == 1 || before)))
    return;
  /* Closing `view` can free `area`, so that is looked up again through another of its views. */
  if (view == beside)
    beside = g_ptr_array_index (area->views, g_ptr_array_index (area->views, 0) == view ? 1 : 0);
  ember_layout_close (self, view);
  area = ember_layout_find (self, beside);

  if (side != EMBER_DOCK_SIDE_NONE)
    {
      const guint part_index = side == EMBER_DOCK_SIDE_RIGHT || side == EMBER_DOCK_SIDE_BOTTOM;
      EmberLayout *sibling = g_memdup2 (area, sizeof *area);

      *area = (EmberLayout){ .is_vertical = ember_dock_side_is_vertical (side), .ratio = 0.5 };
      area->parts[1 - part_index] = sibling;
      area = area->parts[part_index] = g_new0 (EmberLayout, 1);
      area->views = g_ptr_array_new ();
    }
  g_ptr_array_insert (area->views, before && g_ptr_array_find (area->views, beside, &index) ? (int) index : -1,
                      (gpointer) view);
  area->front = view;
}

/* Returns the area of `self` that has the first open view of `other_area`, or nullptr. `other_area` may be nullptr. */
static EmberLayout *
find_matching_area (EmberLayout *self, const EmberLayout *other_area)
{
  EmberLayout *area = nullptr;

  for (guint i = 0; other_area != nullptr && area == nullptr && i < other_area->views->len; i++)
    area = ember_layout_find (self, g_ptr_array_index (other_area->views, i));
  return area;
}

static EmberLayout *
get_last_area (EmberLayout *self)
{
  while (self->views == nullptr)
    self = self->parts[1];
  return self;
}

void
ember_layout_add_tab (EmberLayout *self, const char *view, EmberCaptureKind kind)
{
  g_autoptr (EmberLayout) default_layout = ember_layout_new_default (kind);
  const EmberLayout *default_area = ember_layout_find (default_layout, view);
  EmberLayout *area = find_matching_area (self, default_area);

  if (default_area == nullptr || ember_layout_find (self, view) != nullptr)
    return;
  if (area == nullptr)
    area = ember_layout_find (self, "methods");
  g_ptr_array_add ((area != nullptr ? area : get_last_area (self))->views, (gpointer) g_intern_string (view));
}

void
ember_layout_open (EmberLayout *self, const char *view, EmberCaptureKind kind)
{
  g_autoptr (EmberLayout) default_layout = ember_layout_new_default (kind);
  const EmberLayout *default_area = ember_layout_find (default_layout, view);
  EmberLayout *area = ember_layout_find (self, view);

  if (area != nullptr)
    {
      area->front = g_intern_string (view);
      return;
    }

  area = find_matching_area (self, default_area);
  if (area == nullptr && default_area != nullptr && default_area == default_layout->parts[0])
    {
      /* The default area spans the whole top, so it is restored there. */
      EmberLayout *sibling = g_memdup2 (self, sizeof *self);

      *self = (EmberLayout){ .is_vertical = true,
                             .ratio = default_layout->ratio,
                             .parts = { ember_layout_parse (view), sibling } };
      return;
    }
  if (area != nullptr)
    {
      ember_layout_move (self, view, area->front, EMBER_DOCK_SIDE_NONE, false);
      return;
    }
  ember_layout_move (self, view, get_last_area (self)->front, EMBER_DOCK_SIDE_TOP, false);
}
