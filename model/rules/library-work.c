#include "model/rules/library-work.h"

#include <glib/gi18n.h>

#include "model/rules/stack-classifier.h"

/* A stack belongs to the first row that matches one of its frames, so work comes before what it is made of. */
static const EmberLibraryWork works[] = {
  { "*page_fault;*do_page_fault;handle_mm_fault;do_mem_abort", "page-faults", N_ ("page faults"),
    N_ ("The line touches memory that was just mapped. Reuse the buffer instead of allocating a new one each time."),
    false },
  { "*Statement.execute*;*ResultSet.next;org.hibernate.*;sqlite3_step", "cpu-hotspot", N_ ("database queries"),
    N_ ("Check the query’s plan and indexes, fetch fewer rows, or run the query less often."), true },
  { "*.fillInStackTrace;java.lang.Throwable.<init>;__cxa_throw;_Unwind_RaiseException", "exceptions",
    N_ ("throwing exceptions and filling in their stack traces"),
    N_ ("Test for the condition instead of catching it, or throw an exception that has no stack trace."), true },
  { "java.lang.Thread.getStackTrace;java.lang.StackWalker.*;java.lang.Throwable.getStackTrace", "cpu-hotspot",
    N_ ("stack walking"), N_ ("Do not capture a stack trace on each call. In a logger, turn off caller data."), true },
  { "java.util.logging.*;ch.qos.logback.*;org.apache.log4j.*;org.apache.logging.*;spdlog::*;log.*", "cpu-hotspot",
    N_ ("logging"), N_ ("Log less on this path, or raise the logger’s level."), true },
  { "java.util.regex.Pattern.compile;std::*::_Compiler<*;regcomp;regexp.Compile;regexp.MustCompile;"
    "regex::*::Regex::new;pcre*_compile*",
    "cpu-hotspot", N_ ("regex compilation"),
    N_ ("Compile the pattern once and keep it. In Java, String.matches, split and replaceAll compile it on each call."),
    true },
  { "java.util.regex.*;std::*::_Executor<*;regexec;regexp.*;pcre*_match*;RegExp:*", "cpu-hotspot",
    N_ ("regex matching"), N_ ("Check the pattern for backtracking, or replace it with a plain string operation."),
    true },
  { "java.util.Formatter.*;java.text.*Format*;java.time.format.*;*printf;*printf_internal;fmt.Sprint*;"
    "std::num_put<*;std::basic_ostream<*;std::ostream::*;core::fmt::*;alloc::fmt::*",
    "cpu-hotspot", N_ ("formatting"),
    N_ ("Build the formatter once, append the parts directly, or format only what is used."), true },
  { "java.lang.ClassLoader.loadClass;java.lang.Class.forName;java.util.ServiceLoader*", "cpu-hotspot",
    N_ ("class loading and lookup"), N_ ("Look up the class or the factory once and keep it."), true },
  { "com.fasterxml.jackson.*;tools.jackson.*;com.google.gson.*;java.io.ObjectOutputStream.*;"
    "java.io.ObjectInputStream.*;com.sun.org.apache.xerces.*;encoding/json.*",
    "cpu-hotspot", N_ ("serialization and parsing"),
    N_ ("Share one mapper or parser, convert less data, or cache the result."), true },
  { "java.lang.Class.get*Method*;java.lang.Class.get*Field*;java.lang.Class.get*Constructor*;java.lang.reflect.*;"
    "jdk.internal.reflect.*;reflect.*",
    "cpu-hotspot", N_ ("reflection"), N_ ("Look up the member once and keep it, or call it directly."), true },
  { "java.security.*;javax.crypto.*;sun.security.*;com.sun.crypto.*;crypto/*", "cpu-hotspot", N_ ("cryptography"),
    N_ ("Reuse the keys and instances, or cache the result where that is safe."), true },
  { "java.util.zip.*;deflate;inflate;compress/*", "cpu-hotspot", N_ ("compression"),
    N_ ("Use a lower level or a faster codec, or cache the result."), true },
  { "java.util.Arrays.sort;java.util.TimSort.*;java.util.ComparableTimSort.*;qsort*;std::__introsort_loop<*;sort.*",
    "cpu-hotspot", N_ ("sorting"), N_ ("Sort once, keep the data in order, or select only the elements needed."),
    true },
  { "java.util.*List.indexOf*;java.util.*List.contains;java.util.*List.remove;java.util.LinkedList.node;"
    "java.util.Vector.indexOf;std::__find_if<*",
    "cpu-hotspot", N_ ("linear search"), N_ ("Use a set or a map for the lookup."), true },
  { "java.lang.StringConcatHelper.*;java.lang.String.concat;java.lang.*StringBuilder.*;java.lang.StringBuffer.*;"
    "std::*basic_string<*::_M_append;std::*basic_string<*::_M_mutate;runtime.concatstring*",
    "cpu-hotspot", N_ ("string concatenation"),
    N_ ("Append to one builder with enough capacity instead of copying the string for each part."), false },
  { "java.util.*.grow;java.util.*.resize;java.util.*.rehash;java.util.*HashMap.transfer;std::*::_M_realloc_*;"
    "std::*::_M_rehash*;runtime.growslice;alloc::raw_vec::*grow*",
    "cpu-hotspot", N_ ("collection resizing"), N_ ("Create the collection with the capacity that it will need."),
    false },
  { "java.lang.Integer.valueOf;java.lang.Long.valueOf;java.lang.Double.valueOf;java.lang.Float.valueOf;"
    "java.lang.Short.valueOf;java.lang.Character.valueOf;runtime.convT*",
    "cpu-hotspot", N_ ("boxing"), N_ ("Use primitive types, arrays or primitive collections."), false },
  { "malloc;calloc;realloc;free;cfree*;_int_*;__libc_*alloc;__libc_free;__GI___libc_*alloc;__GI___libc_free;"
    "operator new*;operator delete*;runtime.mallocgc;__rust_alloc;__rust_dealloc",
    "allocation", N_ ("malloc and free"),
    N_ ("Reuse the objects, reserve the memory once, or keep small data on the stack."), false },
};

const EmberLibraryWork *
ember_library_work_find (const EmberSites *sites, guint index)
{
  g_autoptr (EmberStackClassifier) classifier =
      ember_stack_classifier_new (sites->slice, works, sizeof *works, G_N_ELEMENTS (works));
  guint64 weights[G_N_ELEMENTS (works)] = {};
  guint heaviest_row = 0;

  for (guint32 entry = 0; entry < sites->slice->n_entries; entry++)
    {
      const guint32 row =
          sites->site_of_entry[entry] == index ? ember_stack_classifier_find_row (classifier, entry) : EMBER_NONE;

      if (row != EMBER_NONE)
        weights[row] += sites->slice->self_costs[entry].weight;
    }
  for (guint row = 1; row < G_N_ELEMENTS (works); row++)
    if (weights[row] > weights[heaviest_row])
      heaviest_row = row;
  return weights[heaviest_row] > ember_sites_get (sites, index)->cost.weight / 3 ? &works[heaviest_row] : nullptr;
}
