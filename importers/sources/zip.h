/* Reads the central directory of a zip or a jar. libarchive, which still decompresses the entries, visits all of them
 * to list them and again to reach one, which is too slow for the JDK's 15,000. */
#pragma once

#include <gio/gio.h>

#include "model/base/str.h"

typedef void (*EmberZipFunc) (EmberStr name, guint32 offset, gpointer user_data);

/* Calls `func` for each entry. Returns false if the file is not a zip. */
bool ember_zip_list (const char *path, EmberZipFunc func, gpointer user_data);
