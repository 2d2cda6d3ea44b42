/* An untrusted ELF file that a capture names. It is read, never mapped, so overwriting it with a new build causes a
 * short read and not SIGBUS. */
#pragma once

#include <gelf.h>

#include "model/base/str.h"

/* A zeroed struct is a closed file. */
typedef struct
{
  int fd;
  Elf *elf;
  char *build_id; /* in hex; empty if it has none */
  char *path;     /* with links resolved */
  GSList *decompressed_sections;
} EmberElfFile;

/* Fails for anything but a regular ELF file that fits in memory. */
bool ember_elf_file_open (EmberElfFile *file, const char *path);
/* The same for a file in memory, which is copied. */
bool ember_elf_file_open_image (EmberElfFile *file, EmberStr image);
void ember_elf_file_clear (EmberElfFile *file);

/* `elf` may be nullptr. */
Elf_Scn *ember_elf_find_section (Elf *elf, const char *name, GElf_Shdr *header);

/* libdw opens any path that debug data refers to. Returns whether `path` is absent, or is a valid ELF file that refers
 * to no further one. */
bool ember_is_safe_debug_link (const char *path);
