/* The context menu that all views share. */
#pragma once

#include <gio/gio.h>

#include "model/store/symbols.h"

/* Returns a new menu of "workbench" actions for `frame`, which may be EMBER_NONE. */
GMenuModel *ember_context_menu_new (const EmberSymbols *symbols, EmberFrameId frame);
