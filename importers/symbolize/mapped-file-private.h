#pragma once

#include "importers/symbolize/cfi.h"
#include "importers/symbolize/frame-factory.h"
#include "importers/symbolize/module.h"
#include "importers/symbolize/symbolizer.h"

/* What all files of a capture share. */
typedef struct
{
  EmberSymbols *symbols;
  const EmberSearchPath *search_path;
  GFile *capture;          /* nullptr for standard input */
  bool has_running_kernel; /* whether the capture names the release of this machine's kernel */
} EmberMappedFileContext;

struct EmberMappedFile
{
  const EmberMappedFileContext *context;
  char *path;
  char *build_id;
  guint64 inode;
  guint64 generation;

  GMutex lock;
  /* Without a build id, EMBER_BINARY_MATCHED has the recorded inode, and EMBER_BINARY_MATCHED_ELSEWHERE any other. */
  EmberBinaryMatch match;
  bool is_replaced; /* the binary is at the recorded path, has no recorded build id, and has changed since */
  bool has_frames;
  EmberBinary *binary;
  EmberDebugLines *lines;
  EmberCfi *cfi;
  EmberFrameFactory factory;
  EmberFrameKind kind;
};

EmberMappedFile *ember_mapped_file_new (const EmberMappedFileContext *context, const EmberMappedFileSpec *spec);
void ember_mapped_file_free (EmberMappedFile *self);

/* Returns nullptr unless the binary is for `machine` and has a rule for the instruction at `file_offset`. */
const EmberUnwindRule *ember_mapped_file_find_rule (EmberMappedFile *self, EmberMachine machine, guint64 file_offset);
