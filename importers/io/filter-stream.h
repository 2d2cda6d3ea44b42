/* A stream that passes another through a line filter. */
#pragma once

#include <gio/gio.h>

#include "importers/io/line-filter.h"

#define EMBER_TYPE_FILTER_STREAM (ember_filter_stream_get_type ())
G_DECLARE_FINAL_TYPE (EmberFilterStream, ember_filter_stream, EMBER, FILTER_STREAM, GInputStream)

/* Filters `head`, which it copies, and then `base`, which may be nullptr. Takes ownership of `filter`. */
GInputStream *ember_filter_stream_new (EmberStr head, GInputStream *base, EmberLineFilter *filter);
