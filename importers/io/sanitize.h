/* Removes the characters that a terminal, a browser or a mail client adds to copied text. */
#pragma once

#include "model/base/str.h"

/* Deletes ANSI escape sequences and zero-width characters, and replaces no-break spaces with spaces. The text must
 * start at the start of a line. Returns whether it changed. */
bool ember_text_sanitize (GString *text);
/* Returns whether `text` is ASCII without an ESC byte. */
bool ember_text_is_plain_ascii (EmberStr text);
