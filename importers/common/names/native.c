#include "importers/common/names/native.h"

#include <libiberty/demangle.h>
#include <setjmp.h>
#include <stdlib.h>

#include "importers/common/names/pack-search.h"
#include "importers/common/names/scopes.h"
#include "importers/common/names/v8.h"
#include "model/base/limits.h"

static constexpr gsize RUST_HASH_LENGTH = 16;
/* The demanglers recurse, and a few hundred bytes of back references can expand to terabytes. A name that exceeds these
 * limits stays mangled. */
static constexpr gsize MAX_MANGLED_LENGTH = 4096;
static constexpr gsize MAX_DEMANGLED_LENGTH = 4 * EMBER_MAX_NAME_LENGTH;

static constexpr int DEMANGLE_OPTIONS = DMGL_AUTO | DMGL_PARAMS | DMGL_ANSI | DMGL_RET_DROP;

typedef int (*Demangler) (const char *mangled, int options, demangle_callbackref print, void *user_data);

typedef struct
{
  GString *text;
  jmp_buf abort_target;
} DemanglerOutput;

/* The demanglers that take a callback keep their state on the stack, and cannot be cancelled except by longjmp(). */
static void
append_fragment (const char *fragment, size_t length, void *user_data)
{
  DemanglerOutput *output = user_data;

  if (output->text->len + length > MAX_DEMANGLED_LENGTH)
    longjmp (output->abort_target, 1);
  g_string_append_len (output->text, fragment, (gssize) length);
}

static bool
run_demangler (Demangler demangler, const char *mangled, GString *text)
{
  DemanglerOutput output = { .text = g_string_truncate (text, 0) };

  if (setjmp (output.abort_target) != 0)
    return false;
  return demangler (mangled, DEMANGLE_OPTIONS, append_fragment, &output);
}

/* The Rust demangler counts through the lifetimes that `FG…_` or `DG…_` binds, also where it prints none of them. */
static bool
binds_many_lifetimes (const char *mangled)
{
  for (const char *binder = strchr (mangled, 'G'); mangled[1] == 'R' && binder != nullptr;
       binder = strchr (binder + 1, 'G'))
    {
      const gsize n_digits = strspn (binder + 1, G_CSET_DIGITS G_CSET_a_2_z G_CSET_A_2_Z);

      if ((binder[-1] == 'F' || binder[-1] == 'D') && n_digits > 1 && binder[n_digits + 1] == '_')
        return true;
    }
  return false;
}

/* Returns the start of the parameter list, or the end of `symbol`. Parentheses are matched from the right, since
 * `operator()`, lambdas and templates put others before it. */
static const char *
find_parameters (EmberStr symbol)
{
  const char *clone = ember_str_find (symbol, " [clone ");
  EmberStr name = clone != nullptr ? ember_str_slice_before (symbol, clone) : symbol;
  gsize depth = 0;

  while (ember_str_strip_suffix (&name, " const") || ember_str_strip_suffix (&name, " volatile") ||
         ember_str_strip_suffix (&name, " &&") || ember_str_strip_suffix (&name, " &"))
    continue;
  for (const char *p = ember_str_get_end (name) - 1; ember_str_has_suffix (name, ")") && p > name.data; p--)
    {
      depth += *p == ')';
      if (*p == '(' && --depth == 0)
        {
          if (p[-1] == ' ' || p[-1] == '.' || p[-1] == ':' ||
              ember_str_has_suffix (ember_str_slice_before (name, p), "operator"))
            break;
          return p;
        }
    }
  return ember_str_get_end (symbol);
}

static char *
demangle_symbol (EmberStr symbol)
{
  const char *version = ember_str_find_first (symbol, '@');
  g_autofree char *mangled = nullptr;
  g_autoptr (GString) demangled = nullptr;

  if ((!ember_str_has_prefix (symbol, "_Z") && !ember_str_has_prefix (symbol, "_R")) ||
      symbol.length > MAX_MANGLED_LENGTH)
    return nullptr;
  if (version == nullptr)
    version = ember_str_get_end (symbol);
  mangled = ember_str_dup (ember_str_slice_before (symbol, version));
  demangled = g_string_new (nullptr);
  if (binds_many_lifetimes (mangled) || !(run_demangler (rust_demangle_callback, mangled, demangled) ||
                                          (ember_pack_search_is_bounded (mangled, DEMANGLE_OPTIONS) &&
                                           run_demangler (cplus_demangle_v3_callback, mangled, demangled))))
    return nullptr;
  /* perf prints no parameters before @plt or a version. */
  if (version < ember_str_get_end (symbol))
    g_string_truncate (demangled, (gsize) (find_parameters (ember_str_from_gstring (demangled)) - demangled->str));
  ember_str_append (demangled, ember_str_slice_from (symbol, version));
  return g_string_free (g_steal_pointer (&demangled), false);
}

static bool
strip_rust_hash (EmberStr *name)
{
  EmberStr stripped = *name;
  guint64 hash;

  if (stripped.length < RUST_HASH_LENGTH ||
      !ember_str_to_hex (ember_str_slice_from (stripped, ember_str_get_end (stripped) - RUST_HASH_LENGTH), &hash))
    return false;
  stripped.length -= RUST_HASH_LENGTH;
  if (!ember_str_strip_suffix (&stripped, "::h"))
    return false;
  *name = stripped;
  return true;
}

/* Old tools demangle only the C++ layer of a Rust name. Restoring that layer lets the demangler decode the escapes. */
static char *
decode_rust_escapes (EmberStr name)
{
  g_autoptr (GString) mangled = g_string_new ("_ZN");

  while (name.length > 0)
    {
      const char *colons = ember_str_find (name, "::");
      const EmberStr component = ember_str_slice_before (name, colons != nullptr ? colons : ember_str_get_end (name));

      g_string_append_printf (mangled, "%" G_GSIZE_FORMAT "%.*s", component.length, (int) component.length,
                              component.data);
      name = ember_str_slice_from (name, colons != nullptr ? colons + 2 : ember_str_get_end (name));
    }
  return rust_demangle (g_string_append (mangled, "17h0123456789abcdefE")->str, DMGL_RUST);
}

/* Returns the name with its parameters. */
static char *
format_symbol (EmberStr symbol)
{
  g_autofree char *demangled = demangle_symbol (symbol);
  EmberStr name = demangled != nullptr ? ember_str (demangled) : symbol;
  char *decoded = nullptr;
  EmberV8Symbol v8_symbol;

  if (ember_v8_parse_symbol (symbol, &v8_symbol))
    return g_strdup_printf (EMBER_V8_PREFIX "%.*s", (int) MIN (v8_symbol.name.length, G_MAXINT), v8_symbol.name.data);
  if ((strip_rust_hash (&name) && ember_str_find_first (name, '$') != nullptr) ||
      ember_str_find (name, "$LT$") != nullptr)
    decoded = name.length <= MAX_MANGLED_LENGTH ? decode_rust_escapes (name) : nullptr;
  return decoded != nullptr ? decoded : ember_str_dup (name);
}

char *
ember_native_dup_name (EmberStr symbol)
{
  char *name = format_symbol (symbol);

  name[find_parameters (ember_str (name)) - name] = '\0';
  return name;
}

EmberFunctionId
ember_native_add_function (EmberSymbols *symbols, EmberStr symbol, EmberStr module_path)
{
  g_autofree char *full_name = format_symbol (symbol);
  const EmberStr name = ember_str (full_name);
  EmberFunctionSpec spec = { .module_path = module_path };

  if (name.length == 0 || ember_str_is (name, "[unknown]"))
    return ember_symbols_add_function (symbols, &(EmberFunctionSpec){ .name = ember_str ("[unknown]"),
                                                                      .module_path = module_path,
                                                                      .language = EMBER_LANGUAGE_NONE });

  spec.signature = ember_str_slice_from (name, find_parameters (name));
  spec.name = ember_str_slice_before (name, spec.signature.data);
  ember_find_native_scopes (&spec);
  return ember_symbols_add_function (symbols, &spec);
}

EmberStr
ember_native_normalize_module (EmberStr module_path)
{
  const bool is_kernel = ember_str_has_prefix (module_path, "[kernel.kallsyms]") ||
                         ember_str_has_prefix (ember_str_get_basename (module_path), "vmlinux");

  return is_kernel ? ember_str (EMBER_KERNEL_MODULE) : module_path;
}

EmberFrameKind
ember_native_get_kind (EmberStr module_path)
{
  static const char *const user_mappings[] = { "[vdso",  "[vsyscall]", "[vectors]", "[sigpage]", "[unknown]", "[stack",
                                               "[heap]", "[anon",      "[JIT",      "[uprobes]", nullptr };
  const EmberStr name = ember_str_get_basename (module_path);

  if (ember_str_has_prefix (name, "libjvm.") || ember_str_is (name, "jvm.dll"))
    return EMBER_FRAME_KIND_VM;
  if (ember_str_has_any_prefix (module_path, user_mappings))
    return EMBER_FRAME_KIND_NATIVE;
  if (ember_str_has_prefix (module_path, "[") || ember_str_has_prefix (module_path, "bpf_") ||
      ember_str_has_suffix (name, ".ko") || ember_str_find (name, ".ko.") != nullptr)
    return EMBER_FRAME_KIND_KERNEL;
  return EMBER_FRAME_KIND_NATIVE;
}
