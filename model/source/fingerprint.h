/* The properties of one source file that a binary's debug data records, for detecting a version mismatch. */
#pragma once

#include "model/source/source.h"

typedef struct
{
  guint32 line;
  guint32 column;   /* counts bytes from 1; 0 if it is unknown */
  const char *name; /* the name that is declared here, or nullptr for a row of the line table */
} EmberSourceAnchor;

typedef struct EmberSourceFingerprint EmberSourceFingerprint;
struct EmberSourceFingerprint
{
  char *md5;         /* in hex, or nullptr. Clang writes it in DWARF 5, and GCC does not */
  GArray *anchors;   /* of EmberSourceAnchor */
  gint64 build_time; /* the modification time of the debug data, in seconds */
};

/* Returns why `source` cannot be the text that was compiled, or nullptr. */
char *ember_fingerprint_find_mismatch (const EmberSourceFingerprint *self, const EmberSource *source);
