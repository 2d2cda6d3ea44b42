#include "model/source/system-code.h"

#include "model/source/declarations.h"

bool
ember_function_is_in_system_module (const EmberFunction *function)
{
  static const char *const directories[] = { "/usr/lib", "/lib", "/system/", "[", nullptr };
  static const char *const modules[] = { "libc.so",   "libc-",   "ld-",      "libm.so", "libpthread",
                                         "libstdc++", "libjvm.", "libjava.", "libjli.", "libasyncProfiler",
                                         "vmlinux",   nullptr };

  if (g_str_equal (function->module_path, EMBER_JIT_MODULE))
    return ember_function_get_script (function, nullptr).length == 0;
  return ember_str_has_any_prefix (ember_str (function->module_path), directories) ||
         ember_str_has_any_prefix (ember_str (function->module), modules);
}

bool
ember_is_system_file (const char *path)
{
  static const char *const directories[] = { "/usr/include/", "/usr/lib/", "/rustc/", nullptr };

  return ember_str_has_any_prefix (ember_str (path), directories) || strstr (path, "/include/c++/") != nullptr;
}
