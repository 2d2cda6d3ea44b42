/* The interned functions, frames, threads and details of a profile.
 *
 * The tables are append-only, so handles and pointers stay valid, and any thread may add or read. Handles depend on
 * thread scheduling: never let one determine the order of a result. Strings are safe to display, never nullptr, and
 * interned, so equal strings are equal pointers. */
#pragma once

#include "model/base/map.h"
#include "model/base/numbers.h"
#include "model/base/str.h"

typedef guint32 EmberFunctionId;
typedef guint32 EmberFrameId;
typedef guint32 EmberThreadId;
typedef guint32 EmberDetailId;

/* The module of Java methods and of all other JIT-compiled code. */
#define EMBER_JIT_MODULE "JITCODE"

/* pprof exports store these numbers. */
typedef enum
{
  EMBER_LANGUAGE_NATIVE = 0,
  EMBER_LANGUAGE_JAVA = 1,
  /* A pseudo-function, for cost that has no function: [no stack], [unknown]. */
  EMBER_LANGUAGE_NONE = 2,
} EmberLanguage;

/* pprof exports store these numbers. */
typedef enum
{
  EMBER_FRAME_KIND_COMPILED = 0,
  EMBER_FRAME_KIND_INTERPRETED = 1,
  EMBER_FRAME_KIND_INLINED = 2,
  EMBER_FRAME_KIND_NATIVE = 3,
  EMBER_FRAME_KIND_VM = 4,
  EMBER_FRAME_KIND_KERNEL = 5,
  EMBER_FRAME_KIND_OTHER = 6,
  EMBER_N_FRAME_KINDS,
} EmberFrameKind;

/* Built-in frames. */
enum
{
  EMBER_FRAME_NO_STACK,
  EMBER_FRAME_HIDDEN,
  EMBER_FRAME_TRUNCATED
};

static constexpr EmberDetailId EMBER_NO_DETAIL = 0;
static constexpr guint64 EMBER_NO_OFFSET = G_MAXUINT64;
static constexpr gint64 EMBER_NO_ID = -1;

/* A function is identified by its name, signature and module path. */
typedef struct
{
  guint64 key;            /* a hash of the three, the same in every profile */
  const char *name;       /* java.util.HashMap.get, ns::Type::method */
  const char *short_name; /* the end of the name, without a Java package */
  const char *signature;  /* (java.lang.Object) */
  const char *module;     /* libc.so.6 */
  const char *module_path;
  const char *package;    /* java.util, ns */
  const char *class_name; /* java.util.HashMap, ns::Type */
  EmberLanguage language;
} EmberFunction;

typedef struct
{
  EmberStr name;
  EmberStr signature;
  EmberStr module_path;
  gsize package_length; /* bytes of `name` that are the package */
  gsize class_length;   /* bytes of `name` that are the package and the class */
  EmberLanguage language;
} EmberFunctionSpec;

typedef struct
{
  EmberFunctionId function;
  guint32 line; /* 0 if unknown */
  const char *file;
  guint64 offset; /* from the start of the symbol; the address itself if there is no symbol */
  EmberFrameKind kind;

  /* These locate `offset` in the binary. */
  EmberFunctionId host;   /* if `level` > 1, the function that `offset` is relative to */
  guint32 symbol_start;   /* the low bits of the symbol's address, to distinguish symbols with the same name */
  guint8 level;           /* the inline depth, if inlined calls are frames: 1 for the host, 2 inside it, … */
  bool is_return_address; /* the call instruction precedes `offset` */
} EmberFrame;

static inline EmberFunctionId
ember_frame_get_host (const EmberFrame *self)
{
  return self->level > 1 ? self->host : self->function;
}

typedef enum : guint8
{
  EMBER_THREAD_KIND_PLATFORM,
  EMBER_THREAD_KIND_CARRIER, /* a platform thread on which virtual threads run */
  EMBER_THREAD_KIND_VIRTUAL,
} EmberThreadKind;

typedef struct
{
  guint64 key; /* stable across imports of the same capture */
  gint64 tid;  /* of a virtual thread, its id in the runtime */
  gint64 pid;
  const char *name;
  const char *process_name;
  guint64 name_order;
  bool idle;
  EmberThreadKind kind;
} EmberThread;

typedef struct EmberSymbols EmberSymbols;

EmberSymbols *ember_symbols_new (void);
EmberSymbols *ember_symbols_ref (EmberSymbols *self);
void ember_symbols_unref (EmberSymbols *self);

const char *ember_symbols_add_string (EmberSymbols *self, EmberStr text);
EmberFunctionId ember_symbols_add_function (EmberSymbols *self, const EmberFunctionSpec *spec);

/* Interns `frame`. `frame->file` is nullptr or a result of ember_symbols_add_string(). */
EmberFrameId ember_symbols_add_frame (EmberSymbols *self, const EmberFrame *frame);

/* Adds `frame` without deduplication, for reports that list millions of addresses once each. */
EmberFrameId ember_symbols_append_frame (EmberSymbols *self, const EmberFrame *frame);
/* Overwrites the frame `id`, which affects every stack. Only for an importer, after its workers have ended. */
void ember_symbols_replace_frame (EmberSymbols *self, EmberFrameId id, const EmberFrame *frame);
/* Interns a frame that has no file, line or offset. */
EmberFrameId ember_symbols_add_function_frame (EmberSymbols *self, EmberFunctionId function, EmberFrameKind kind);

/* Interns the frame of a pseudo-function. `name`, such as "[unknown]", is an identifier and is not translated. */
EmberFrameId ember_symbols_add_pseudo_frame (EmberSymbols *self, const char *name);
EmberDetailId ember_symbols_add_detail (EmberSymbols *self, EmberStr text);
/* Interns the detail "CPU `number`". */
EmberDetailId ember_symbols_add_cpu (EmberSymbols *self, guint64 number);
EmberThreadId ember_symbols_add_thread (EmberSymbols *self, guint64 key, gint64 tid, bool idle);

/* Sets the name of `thread`, unless `name` is empty or the thread has one with the same or a higher `order`. */
void ember_symbols_set_thread_name (EmberSymbols *self, EmberThreadId thread, EmberStr name, guint64 order);
void ember_symbols_set_thread_pid (EmberSymbols *self, EmberThreadId thread, gint64 pid);
/* Has no effect unless `kind` follows the thread's current kind in EmberThreadKind. */
void ember_symbols_set_thread_kind (EmberSymbols *self, EmberThreadId thread, EmberThreadKind kind);

/* For formats that record process names. */
void ember_symbols_set_process_name (EmberSymbols *self, EmberThreadId thread, EmberStr name);
/* Names each process `name` or, if that is empty, after its main thread or else its thread with the lowest tid. */
void ember_symbols_name_processes (EmberSymbols *self, const char *name);

guint32 ember_symbols_count_functions (const EmberSymbols *self);
guint32 ember_symbols_count_frames (const EmberSymbols *self);
guint32 ember_symbols_count_threads (const EmberSymbols *self);
guint32 ember_symbols_count_virtual_threads (const EmberSymbols *self);
guint32 ember_symbols_count_details (const EmberSymbols *self);

/* Returns the number of strings that exceeded EMBER_MAX_NAME_LENGTH. */
guint32 ember_symbols_count_shortened (EmberSymbols *self);

const EmberFunction *ember_symbols_get_function (const EmberSymbols *self, EmberFunctionId function);
const EmberFrame *ember_symbols_get_frame (const EmberSymbols *self, EmberFrameId frame);
const EmberFunction *ember_symbols_get_frame_function (const EmberSymbols *self, EmberFrameId frame);
const EmberThread *ember_symbols_get_thread (const EmberSymbols *self, EmberThreadId thread);
const char *ember_symbols_get_detail (const EmberSymbols *self, EmberDetailId detail);

/* Returns the function with `key`, which may come from another profile, or EMBER_NONE. */
EmberFunctionId ember_symbols_find_function (EmberSymbols *self, guint64 key);

/* Total orders by content, for breaking ties. */
int ember_symbols_compare_functions (const EmberSymbols *self, EmberFunctionId a, EmberFunctionId b);
int ember_symbols_compare_frames (const EmberSymbols *self, EmberFrameId a, EmberFrameId b);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (EmberSymbols, ember_symbols_unref)
