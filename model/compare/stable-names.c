#include "model/compare/stable-names.h"

static EmberStr
truncate_at_infix (EmberStr name, const char *const *infixes, bool keeps_infix)
{
  for (; *infixes != nullptr; infixes++)
    {
      const char *found = ember_str_find (name, *infixes);

      if (found != nullptr && (keeps_infix || found > name.data))
        name = ember_str_slice_before (name, found + (keeps_infix ? strlen (*infixes) : 0));
    }
  return name;
}

static EmberStr
strip_trailing_digits (EmberStr name)
{
  while (name.length > 0 && ember_is_digit (name.data[name.length - 1]))
    name.length--;
  return name;
}

static EmberStr
stabilize_class (EmberStr name)
{
  /* Each of these is followed by a counter or a random word. */
  static const char *const generated_infixes[] = { "$Proxy",
                                                   "GeneratedMethodAccessor",
                                                   "GeneratedConstructorAccessor",
                                                   "GeneratedSerializationConstructorAccessor",
                                                   "CGLIB$$",
                                                   "$ByteBuddy$",
                                                   "$HibernateProxy$",
                                                   "$MockitoMock$",
                                                   "$$EnhancerByGuice$$",
                                                   "$$FastClassByGuice$$",
                                                   "$$_javassist",
                                                   "$$_jvst",
                                                   "$$anonfun$",
                                                   nullptr };

  return truncate_at_infix (name, generated_infixes, true);
}

/* lambda$add$3 is lambda$add in every build, whatever lambdas come before it. */
static EmberStr
stabilize_method (EmberStr name)
{
  if (ember_str_has_prefix (name, ".lambda$") || ember_str_has_prefix (name, ".access$") ||
      ember_str_has_prefix (name, ".$anonfun$") || ember_str_has_prefix (name, ".CGLIB$") ||
      ember_str_find (name, "$lambda") != nullptr)
    {
      ember_str_strip_suffix (&name, "$adapted");
      while (name.length > 0 &&
             (ember_is_digit (name.data[name.length - 1]) || strchr ("$-", name.data[name.length - 1]) != nullptr))
        name.length--;
    }
  return name;
}

static void
set_java_name (EmberStableName *self, const EmberFunction *function)
{
  const EmberStr package = ember_str (function->package);

  ember_str_append (self->name, ember_str_has_prefix (package, "jdk.proxy") || ember_str_is (package, "com.sun.proxy")
                                    ? ember_str ("jdk.proxy")
                                    : package);
  self->package_length = self->name->len;
  ember_str_append (self->name, stabilize_class (ember_str (function->class_name + package.length)));
  self->class_length = self->name->len;
  ember_str_append (self->name, stabilize_method (ember_str (function->name + strlen (function->class_name))));
}

/* C++ numbers its lambdas, and Rust its closures: main::{lambda(int)#2}, run::{closure#0}. */
static void
append_without_ordinals (GString *text, EmberStr name)
{
  for (const char *brace; (brace = ember_str_find_first (name, '}')) != nullptr;
       name = ember_str_slice_from (name, brace + 1))
    {
      EmberStr before = strip_trailing_digits (ember_str_slice_before (name, brace));

      ember_str_append (text, ember_str_strip_suffix (&before, "#") ? before : ember_str_slice_before (name, brace));
      g_string_append_c (text, '}');
    }
  ember_str_append (text, name);
}

static void
set_native_name (EmberStableName *self, const EmberFunction *function)
{
  static const char *const clone_infixes[] = { ".isra.",   ".constprop.", ".part.",      ".lto_priv.",    ".llvm.",
                                               ".__uniq.", ".cold.",      ".localalias", ".specialized.", " [clone ",
                                               "@@",       "@GLIBC",      nullptr };
  EmberStr name = truncate_at_infix (ember_str (function->name), clone_infixes, false);
  const gsize class_length = MIN (strlen (function->class_name), name.length);
  const gsize package_length = MIN (strlen (function->package), class_length);

  if (name.length >= class_length + strlen (".cold"))
    ember_str_strip_suffix (&name, ".cold");
  append_without_ordinals (self->name, (EmberStr){ name.data, package_length });
  self->package_length = self->name->len;
  append_without_ordinals (self->name, ember_str_from_range (name.data + package_length, name.data + class_length));
  self->class_length = self->name->len;
  append_without_ordinals (self->name, ember_str_slice_from (name, name.data + class_length));
}

void
ember_stable_name_set (EmberStableName *self, const EmberFunction *function)
{
  g_string_truncate (self->name, 0);
  if (function->language == EMBER_LANGUAGE_JAVA)
    set_java_name (self, function);
  else
    set_native_name (self, function);
}
