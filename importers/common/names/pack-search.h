/* To print a pack expansion, the C++ demangler searches its pattern for a parameter pack. That search prints nothing,
 * so no callback can stop it, and substitutions can make it exponential in the length of the name. */
#pragma once

/* Returns whether that search takes little time for `mangled`. The result depends only on the arguments. */
bool ember_pack_search_is_bounded (const char *mangled, int options);
