/* Most Java captures name classes and not files. A file is accepted only if it declares the class's package. */
#pragma once

#include "importers/sources/root.h"

typedef struct
{
  const EmberFunction *function;
  char *directory; /* com/shop */
  GStrv paths;     /* the candidates, such as com/shop/Cart.java, the most likely first */
  bool has_recorded_name;
} EmberJavaFile;

/* `file` is the name that was recorded, or empty. There are no paths for a class that has no source. */
EmberJavaFile ember_java_file_guess (const EmberFunction *function, const char *file);
void ember_java_file_clear (EmberJavaFile *self);

/* Search strategies in order of cost: the conventional source directories; the file name index of `root`; and the other
 * files of the package, which may declare a secondary class or most Kotlin and Scala classes. `root` owns the result.
 */
EmberSource *ember_java_file_probe (const EmberJavaFile *self, EmberSourceRoot *root);
EmberSource *ember_java_file_search (const EmberJavaFile *self, EmberSourceRoot *root);
EmberSource *ember_java_file_scan (const EmberJavaFile *self, EmberSourceRoot *root);
/* Tries ember_java_file_search(), then ember_java_file_scan(). */
EmberSource *ember_java_file_find (const EmberJavaFile *self, EmberSourceRoot *root);

/* Whether `root` has a directory with source files that can be of the file's package. */
bool ember_java_file_has_package_in (const EmberJavaFile *self, EmberSourceRoot *root);

/* If `directory` is that of a package, returns the ancestor at which the package path starts; otherwise `directory`.
 * The caller owns the result. */
GFile *ember_java_find_package_root (GFile *directory);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (EmberJavaFile, ember_java_file_clear)
