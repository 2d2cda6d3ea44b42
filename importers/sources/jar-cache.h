/* The source jars that Maven and Gradle have downloaded. For one thread at a time. */
#pragma once

#include "importers/sources/java-files.h"
#include "importers/sources/project.h"

typedef struct EmberJarCache EmberJarCache;

EmberJarCache *ember_jar_cache_new (void);
void ember_jar_cache_free (EmberJarCache *self);

/* The cache owns the result. Of several versions it selects one that `project` names, or else the newest. */
EmberSource *ember_jar_cache_find (EmberJarCache *self, const EmberJavaFile *file, const EmberProject *project);
