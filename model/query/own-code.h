/* Classifies the frames of one profile as the user's own code or as library code. The first of these that applies
 * decides:
 *
 * 1. The longest matching override.
 * 2. Kernel, VM and generated code, the platform's packages and the files of dependencies are library code.
 * 3. Code whose source is under a source root or in the capture's project is own code.
 * 4. Well-known libraries are library code.
 * 5. If other code of the same language has such source, this is library code, unless its Java package has the same
 *    first two components.
 * 6. Code with a package, a source file, or a module that is not a shared library is own code.
 *
 * It may be used from any thread. Classifying may block, to look for source files. */
#pragma once

#include "model/providers/source-finder.h"

typedef struct EmberOwnCode EmberOwnCode;

/* An override is a package, a class, a module, or the path of a directory or file. All but `profile` may be nullptr. */
EmberOwnCode *ember_own_code_new (EmberProfile *profile,
                                  EmberSourceFinder *finder,
                                  const char *const *own_overrides,
                                  const char *const *library_overrides);
EmberOwnCode *ember_own_code_ref (EmberOwnCode *self);
void ember_own_code_unref (EmberOwnCode *self);

bool ember_own_code_is_for_profile (const EmberOwnCode *self, const EmberProfile *profile);
bool ember_own_code_contains (EmberOwnCode *self, EmberFrameId id);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (EmberOwnCode, ember_own_code_unref)
