/* The src.zip of an installed JDK. For one thread at a time. */
#pragma once

#include "importers/sources/java-files.h"

typedef struct EmberJdk EmberJdk;

/* Selects the JDK whose version is nearest to `jvm_version`, which may be empty. */
EmberJdk *ember_jdk_new (const char *jvm_version);
void ember_jdk_free (EmberJdk *self);

/* The JDK owns the result. */
EmberSource *ember_jdk_find (EmberJdk *self, const EmberJavaFile *file);

/* Returns whether only the JDK can define `package`. */
bool ember_jdk_owns_package (const char *package);
