#pragma once

#include "app/gui/document.h"

/* The session of `document` must have a slice. */
void ember_export_dialog_show (EmberDocument *document);
