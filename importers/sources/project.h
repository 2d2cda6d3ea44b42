/* The directory of a capture and the project that contains it. */
#pragma once

#include "importers/sources/root.h"

typedef struct
{
  GPtrArray *roots;     /* EmberSourceRoot, the nearest first */
  GString *build_files; /* the concatenated text of pom.xml and the other build files */
} EmberProject;

EmberProject *ember_project_new (GFile *start);
void ember_project_free (EmberProject *self);

/* Returns whether `version` occurs in the build files as a complete token. */
bool ember_project_mentions_version (const EmberProject *self, const char *version);
