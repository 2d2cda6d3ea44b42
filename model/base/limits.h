/* The size limits of a capture. docs/limits.md states them for users. */
#pragma once

#include <glib.h>

/* Frames in one sampled stack. A call tree may be deeper, since each of its levels is stored once. */
static constexpr int EMBER_MAX_DEPTH = 1000000;

static constexpr int EMBER_MAX_METRICS = 10000;
static constexpr int EMBER_MAX_THREADS = 1000000;
/* Fields of one event type. */
static constexpr int EMBER_MAX_EVENT_FIELDS = 1024;

/* Stacks, frames and samples, each. The margin to 2^32 keeps handles from overflowing between two checks. */
static constexpr int EMBER_MAX_ITEMS = 1000000000;

/* Bytes of a name. A longer one is shortened. */
static constexpr gsize EMBER_MAX_NAME_LENGTH = 16 * 1024;

/* Bytes kept of a string table entry, from which any number of names can be built. It exceeds EMBER_MAX_NAME_LENGTH, so
 * that those names are still reported as shortened. */
static constexpr gsize EMBER_MAX_STRING_LENGTH = 2 * EMBER_MAX_NAME_LENGTH;

/* Bytes that a parser needs contiguously: a line, a sample with its stack, a string. */
static constexpr gsize EMBER_MAX_RECORD_SIZE = 64 * 1024 * 1024;

/* Decompressed data is limited to the larger of this size and the compressed size times the ratio. */
static constexpr guint64 EMBER_UNCHECKED_DECOMPRESSED_SIZE = 256 * 1024 * 1024;
static constexpr int EMBER_MAX_COMPRESSION_RATIO = 10000;
