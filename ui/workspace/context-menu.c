#include "ui/workspace/context-menu.h"

#include <glib/gi18n.h>

#include "ui/widgets/menus.h"

/* A longer name is cut at the start, so that it does not widen the menu. */
static constexpr glong MAX_NAME_CHARACTERS = 32;

static void
append_override (GMenu *menu, const char *label_format, const char *name, bool is_own)
{
  const glong n_excess = g_utf8_strlen (name, -1) - MAX_NAME_CHARACTERS;
  g_autofree char *short_name =
      g_strconcat (n_excess > 0 ? "…" : "", g_utf8_offset_to_pointer (name, MAX (n_excess, 0)), nullptr);
  g_autofree char *label = g_strdup_printf (label_format, short_name);

  if (*name != '\0')
    ember_menu_append_text (menu, label, "workbench.mark-code", g_variant_new ("(sb)", name, (gboolean) is_own));
}

static void
append_mark_submenu (GMenu *section, const EmberSymbols *symbols, EmberFrameId frame, bool is_own)
{
  const EmberFunction *function = ember_symbols_get_frame_function (symbols, frame);
  const char *file = ember_symbols_get_frame (symbols, frame)->file;
  g_autofree char *directory = g_path_get_dirname (file);
  g_autoptr (GMenu) menu = g_menu_new ();

  if (function->language == EMBER_LANGUAGE_NONE)
    return;
  append_override (menu, _ ("Package %s"), function->package, is_own);
  if (function->class_name != function->package)
    append_override (menu, _ ("Class %s"), function->class_name, is_own);
  if (!g_str_equal (function->module, EMBER_JIT_MODULE))
    append_override (menu, _ ("Module %s"), function->module, is_own);
  if (strlen (directory) > 1)
    append_override (menu, _ ("Folder %s"), directory, is_own);
  if (function->language != EMBER_LANGUAGE_JAVA)
    append_override (menu, _ ("File %s"), file, is_own);
  if (g_menu_model_get_n_items (G_MENU_MODEL (menu)) == 0)
    append_override (menu, _ ("Method %s"), function->name, is_own);
  g_menu_append_submenu (section, is_own ? _ ("Mark as O_wn Code") : _ ("Mark as Li_brary Code"), G_MENU_MODEL (menu));
}

GMenuModel *
ember_context_menu_new (const EmberSymbols *symbols, EmberFrameId frame)
{
  GMenuModel *fixed_menu = ember_get_menu ("context");
  g_autoptr (GMenu) marks = g_menu_new ();
  GMenu *menu = g_menu_new ();

  for (int i = 0; i < g_menu_model_get_n_items (fixed_menu); i++)
    {
      g_autoptr (GMenuItem) section = g_menu_item_new_from_model (fixed_menu, i);

      g_menu_append_item (menu, section);
    }
  if (frame != EMBER_NONE)
    {
      append_mark_submenu (marks, symbols, frame, true);
      append_mark_submenu (marks, symbols, frame, false);
    }
  g_menu_append_section (menu, nullptr, G_MENU_MODEL (marks));
  return G_MENU_MODEL (menu);
}
