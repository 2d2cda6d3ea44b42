#include "importers/formats/perf/data/kernel.h"

#include <glib/gi18n.h>
#include <sys/utsname.h>

#include "importers/common/names/native.h"
#include "importers/formats/perf/data/features.h"
#include "importers/formats/perf/data/kallsyms.h"
#include "importers/formats/perf/data/range-map.h"
#include "importers/formats/perf/data/side-files.h"

static constexpr guint32 NOTE_GNU_BUILD_ID = 3;

struct EmberPerfKernel
{
  const EmberPerfHeader *header;
  const char *const *directories;
  EmberSymbols *symbols;

  EmberPerfRangePool pool;
  EmberPerfRangeMap modules;         /* the values are interned paths */
  EmberPerfRangeMap dynamic_symbols; /* the values are interned names */
  const char *reference_name;        /* _text or _stext */
  guint64 reference_address;

  EmberPerfKallsyms *running_kallsyms;
  gsize is_loaded;
  EmberPerfKallsyms *kallsyms;
  guint64 shift; /* from a recorded address to one of `kallsyms`; not 0 if that is from another boot */
};

EmberPerfKernel *
ember_perf_kernel_new (const EmberPerfHeader *header, const char *const *directories, EmberSymbols *symbols)
{
  EmberPerfKernel *self = g_new (EmberPerfKernel, 1);

  *self = (EmberPerfKernel){ .header = header, .directories = directories, .symbols = symbols, .reference_name = "" };
  return self;
}

void
ember_perf_kernel_free (EmberPerfKernel *self)
{
  g_clear_pointer (&self->running_kallsyms, ember_perf_kallsyms_free);
  g_clear_pointer (&self->kallsyms, ember_perf_kallsyms_free);
  ember_arena_clear (&self->pool.nodes);
  g_free (self);
}

static void
insert_name (EmberPerfKernel *self, EmberPerfRangeMap *map, EmberStr name, guint64 start, guint64 end)
{
  const EmberPerfAddressRange range = { start, end, 0, (gpointer) ember_symbols_add_string (self->symbols, name) };

  ember_perf_range_map_insert (map, &self->pool, range);
}

void
ember_perf_kernel_add_mapping (EmberPerfKernel *self, EmberStr path, guint64 start, guint64 end, guint64 file_offset)
{
  if (ember_str_strip_prefix (&path, EMBER_PERF_KERNEL_PATH))
    {
      self->reference_name = ember_symbols_add_string (self->symbols, path);
      self->reference_address = file_offset;
    }
  else if (ember_str_has_prefix (path, "[") || ember_str_find (path, ".ko") != nullptr)
    insert_name (self, &self->modules, path, start, end);
}

void
ember_perf_kernel_add_symbol (EmberPerfKernel *self, EmberStr name, guint64 start, guint64 end)
{
  insert_name (self, &self->dynamic_symbols, name, start, end);
}

void
ember_perf_kernel_preload (EmberPerfKernel *self)
{
  char *text = nullptr;
  gsize length = 0;

  if (self->running_kallsyms == nullptr && g_file_get_contents ("/proc/kallsyms", &text, &length, nullptr))
    self->running_kallsyms = ember_perf_kallsyms_new (text, length);
}

static bool
has_running_build_id (const char *build_id)
{
  g_autofree char *contents = nullptr;
  EmberPerfBytes notes = { .rest = EMBER_STR_NONE };

  if (g_file_get_contents ("/sys/kernel/notes", &contents, &notes.rest.length, nullptr))
    notes.rest.data = contents;
  while (notes.rest.length > 0)
    {
      const guint64 name_size = ember_perf_take_u32 (&notes);
      const guint64 value_size = ember_perf_take_u32 (&notes);
      const guint32 type = ember_perf_take_u32 (&notes);
      const EmberStr name = ember_perf_take_bytes (&notes, (name_size + 3) / 4 * 4);
      g_autofree char *value = ember_perf_format_build_id (ember_perf_take_bytes (&notes, value_size));

      ember_perf_take_bytes (&notes, -value_size % 4);
      if (type == NOTE_GNU_BUILD_ID && ember_str_has_prefix (name, "GNU"))
        return *value != '\0' && g_str_has_prefix (build_id, value);
    }
  return false;
}

static EmberPerfKallsyms *
read_kallsyms (const char *const *directories, const char *name)
{
  g_autofree char *path = ember_perf_find_side_file (directories, name);
  gsize length = 0;
  char *text = ember_perf_read_side_file (path, &length);

  return ember_perf_kallsyms_new (text, length);
}

static EmberPerfKallsyms *
take_running_kallsyms (EmberPerfKernel *self)
{
  ember_perf_kernel_preload (self);
  return g_steal_pointer (&self->running_kallsyms);
}

/* perf's cache has a directory for each build id, or in old versions the file itself. */
static EmberPerfKallsyms *
find_kallsyms_by_build_id (EmberPerfKernel *self, const char *build_id)
{
  g_autofree char *cache = g_strdup_printf ("%s/.debug/.build-id/%.2s", g_get_home_dir (), build_id);
  g_autofree char *name = g_build_filename (build_id + 2, "kallsyms", nullptr);
  const char *const directories[] = { cache, nullptr };
  /* The running kernel comes first, since the cached copy can lack modules that were loaded later. */
  EmberPerfKallsyms *kallsyms = has_running_build_id (build_id) ? take_running_kallsyms (self) : nullptr;

  if (kallsyms == nullptr)
    kallsyms = read_kallsyms (directories, name);
  return kallsyms != nullptr ? kallsyms : read_kallsyms (directories, build_id + 2);
}

/* Without a build id, the running kernel is taken to be the recorded one if it has the same release. A file without
 * features has no release either, and must then have the same randomized base address. */
static EmberPerfKallsyms *
find_kallsyms_by_release (EmberPerfKernel *self)
{
  struct utsname system;

  if (self->header->kernel_release != nullptr)
    return uname (&system) == 0 && g_str_equal (system.release, self->header->kernel_release)
               ? take_running_kallsyms (self)
               : nullptr;
  if (self->reference_address == 0)
    return nullptr;

  EmberPerfKallsyms *kallsyms = take_running_kallsyms (self);

  if (kallsyms != nullptr &&
      ember_perf_kallsyms_find_address (kallsyms, self->reference_name) != self->reference_address)
    g_clear_pointer (&kallsyms, ember_perf_kallsyms_free);
  return kallsyms;
}

static void
load_kallsyms (EmberPerfKernel *self)
{
  const char *build_id = g_hash_table_lookup (self->header->build_ids, EMBER_PERF_KERNEL_PATH);

  self->kallsyms = read_kallsyms (self->directories, "kcore_dir/kallsyms");
  if (self->kallsyms == nullptr && build_id != nullptr)
    self->kallsyms = find_kallsyms_by_build_id (self, build_id);
  if (self->kallsyms == nullptr)
    self->kallsyms = read_kallsyms (self->directories, "kallsyms");
  if (self->kallsyms == nullptr && build_id == nullptr)
    self->kallsyms = find_kallsyms_by_release (self);
  if (self->kallsyms != nullptr && self->reference_address != 0)
    {
      const guint64 address = ember_perf_kallsyms_find_address (self->kallsyms, self->reference_name);

      self->shift = address != 0 ? address - self->reference_address : 0;
    }
}

/* Returns whether `path`, such as `/lib/modules/6.1/nf-nat.ko.xz` or `[nf_nat]`, is that of the module `name`. */
static bool
is_module_path (const char *path, EmberStr name)
{
  EmberStr stem = ember_str_get_basename (ember_str (path));

  ember_str_strip_prefix (&stem, "[");
  ember_str_strip_suffix (&stem, "]");

  g_autofree char *normalized_stem = ember_str_dup (ember_str_take_until (&stem, '.'));

  return ember_str_is (name, g_strdelimit (normalized_stem, "-", '_'));
}

/* `module_path` is nullptr outside the recorded modules. A module has another address in each boot. */
static EmberStr
find_name (const EmberPerfKernel *self, guint64 address, const char *module_path)
{
  EmberStr module;

  if (self->kallsyms == nullptr || (module_path != nullptr && self->shift != 0))
    return EMBER_STR_NONE;

  const EmberStr name = ember_perf_kallsyms_find_name (self->kallsyms, address + self->shift, &module);
  const bool is_same_code =
      module_path != nullptr ? is_module_path (module_path, module) : module.length == 0 || self->shift == 0;

  return is_same_code ? name : EMBER_STR_NONE;
}

EmberFrameId
ember_perf_kernel_add_frame (EmberPerfKernel *self, guint64 address)
{
  const EmberPerfAddressRange *symbol = ember_perf_range_map_find (&self->dynamic_symbols, address);
  const EmberPerfAddressRange *module = ember_perf_range_map_find (&self->modules, address);
  const char *module_path = module != nullptr ? module->value : nullptr;
  EmberFunctionId function;

  if (g_once_init_enter (&self->is_loaded))
    {
      load_kallsyms (self);
      g_once_init_leave (&self->is_loaded, true);
    }
  /* As in perf, each BPF program is a module of its own. */
  if (symbol != nullptr)
    function = ember_native_add_function (self->symbols, ember_str (symbol->value), ember_str (symbol->value));
  else
    function = ember_native_add_function (self->symbols, find_name (self, address, module_path),
                                          ember_str (module_path != nullptr ? module_path : EMBER_KERNEL_MODULE));
  return ember_symbols_add_function_frame (self->symbols, function, EMBER_FRAME_KIND_KERNEL);
}

void
ember_perf_kernel_report (const EmberPerfKernel *self, EmberBuilder *builder)
{
  /* A recording without privileges has no kernel mapping, and only stray kernel addresses. */
  if (self->is_loaded && self->kallsyms == nullptr && self->reference_address != 0)
    ember_builder_add_notice (builder, "no-kernel-symbols", nullptr, _ ("No kernel symbols"), "%s",
                              _ ("The symbols of the recorded kernel were not found, so its frames are [unknown]. On "
                                 "the recorded machine, copy /proc/kallsyms as root, and put it beside the capture."));
}
