/* Classifies the path of a frame by its file name extension. */
#pragma once

#include "model/base/str.h"

static inline bool
ember_path_has_any_extension (EmberStr path, const char *const *extensions)
{
  const char *dot = ember_str_find_last (path, '.');

  return dot != nullptr && ember_str_is_any (ember_str_slice_from (path, dot + 1), extensions);
}

/* The functions of an interpreted language are named without their file, so the file serves as their module. */
static inline bool
ember_path_is_script (EmberStr path)
{
  static const char *const extensions[] = { "py",  "pyx", "pyw", "rb",  "erb", "rake", "ru", "php", "js", "mjs",
                                            "cjs", "jsx", "ts",  "tsx", "lua", "pl",   "pm", "R",   "jl", nullptr };

  return ember_path_has_any_extension (path, extensions) || ember_str_has_prefix (path, "node:") ||
         ember_str_is (path, "<string>") || ember_str_is (path, "<stdin>") || ember_str_has_prefix (path, "<frozen ") ||
         ember_str_has_prefix (path, "<internal:");
}

static inline bool
ember_path_is_source (EmberStr path)
{
  static const char *const extensions[] = { "c",  "cc", "cpp",  "cxx", "h",     "hpp",
                                            "rs", "go", "java", "kt",  "scala", nullptr };

  return ember_path_is_script (path) || ember_path_has_any_extension (path, extensions);
}
