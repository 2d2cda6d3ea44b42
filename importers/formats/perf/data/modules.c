#include "importers/formats/perf/data/modules.h"

#include "importers/common/names/native.h"
#include "importers/formats/perf/data/side-files.h"
#include "model/base/hash.h"

struct EmberPerfModules
{
  EmberImport *import;
  const EmberPerfHeader *header;
  EmberPerfTasks *tasks;
  const char *const *directories;
  GPtrArray *modules;
  EmberMap index_of_key;
  GHashTable *jitdump_keys; /* the pid and the path of each file that has been read */
  EmberArena jit_code;
};

static void
free_module (gpointer data)
{
  EmberPerfModule *module = data;

  ember_perf_map_clear (&module->map);
  g_free ((char *) module->spec.path.data);
  g_free ((char *) module->spec.build_id.data);
  g_free (module);
}

EmberPerfModules *
ember_perf_modules_new (EmberImport *import,
                        const EmberPerfHeader *header,
                        EmberPerfTasks *tasks,
                        const char *const *directories)
{
  EmberPerfModules *self = g_new (EmberPerfModules, 1);

  *self = (EmberPerfModules){ .import = import,
                              .header = header,
                              .tasks = tasks,
                              .directories = directories,
                              .modules = g_ptr_array_new_with_free_func (free_module),
                              .jitdump_keys = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, nullptr) };
  return self;
}

void
ember_perf_modules_free (EmberPerfModules *self)
{
  g_ptr_array_unref (self->modules);
  ember_map_clear (&self->index_of_key);
  g_hash_table_unref (self->jitdump_keys);
  ember_arena_clear (&self->jit_code);
  g_free (self);
}

static bool
is_anonymous (EmberStr path)
{
  static const char *const prefixes[] = { "//anon",  "/dev/zero",   "/anon_hugepage", "[heap]", "[stack", "/SYSV",
                                          "/memfd:", "/dev/ashmem", "[anon",          "[JIT",   nullptr };

  return path.length == 0 || ember_str_has_any_prefix (path, prefixes);
}

static EmberStr
get_build_id (const EmberPerfModules *self, const EmberMappedFileSpec *file)
{
  g_autofree char *path = ember_str_dup (file->path);
  const char *listed_build_id = g_hash_table_lookup (self->header->build_ids, path);

  return file->build_id.length == 0 && listed_build_id != nullptr ? ember_str (listed_build_id) : file->build_id;
}

/* A process has one module for all its anonymous memory. A file is identified by its path, and its build id or else its
 * inode. */
static EmberPerfModule *
ensure_module (EmberPerfModules *self, const EmberPerfMapping *mapping)
{
  const EmberMappedFileSpec *file = &mapping->file;
  const bool is_file = !is_anonymous (file->path);
  const EmberStr build_id = get_build_id (self, file);
  const guint64 file_identity = build_id.length > 0 ? ember_hash (build_id) : file->inode;
  const guint64 key = is_file ? ember_hash_pair (ember_hash (file->path), file_identity) : (guint32) mapping->pid;
  const guint32 index = ember_map_add (&self->index_of_key, key, self->modules->len);

  if (index == self->modules->len)
    {
      EmberPerfModule *module = g_new0 (EmberPerfModule, 1);

      module->pid = mapping->pid;
      module->may_have_jit_code = !is_file || ember_str_has_prefix (ember_str_get_basename (file->path), "jitted-");
      if (is_file)
        module->spec = (EmberMappedFileSpec){ .path = ember_str (ember_str_dup (file->path)),
                                              .build_id = ember_str (ember_str_dup (file->build_id)),
                                              .inode = file->inode,
                                              .generation = file->generation };
      g_ptr_array_add (self->modules, module);
    }
  return g_ptr_array_index (self->modules, index);
}

/* Returns a new string with the path of the jitdump file that a mapping of `path` announces, or nullptr. `perf inject
 * --jit` replaces the mapping of jit-PID.dump with those of the files jitted-PID-N.so, which it writes beside it. */
static char *
dup_jitdump_path (EmberStr path)
{
  EmberStr name = ember_str_get_basename (path);
  const EmberStr directory = ember_str_slice_before (path, name.data);

  if (ember_str_strip_prefix (&name, "jitted-"))
    name = ember_str_take_until (&name, '-');
  else if (!ember_str_strip_prefix (&name, "jit-") || !ember_str_strip_suffix (&name, ".dump"))
    return nullptr;
  if (!ember_str_is_number (name))
    return nullptr;
  return g_strdup_printf ("%.*sjit-%.*s.dump", (int) directory.length, directory.data, (int) name.length, name.data);
}

static void
read_jitdump (EmberPerfModules *self, const EmberPerfMapping *mapping)
{
  g_autofree char *recorded_path = dup_jitdump_path (mapping->file.path);

  if (recorded_path == nullptr ||
      !g_hash_table_add (self->jitdump_keys, g_strdup_printf ("%d %s", mapping->pid, recorded_path)))
    return;

  g_autofree char *path =
      ember_perf_find_side_file (self->directories, ember_str_get_basename (ember_str (recorded_path)).data);
  const EmberPerfJitdumpSpec spec = {
    .path = path != nullptr ? path : recorded_path,
    .pid = mapping->pid,
    .mapping_time = mapping->time,
    .has_clock_id =
        self->header->attributes->len > 0 && ember_perf_header_get_attribute (self->header, 0)->has_clock_id,
  };

  ember_perf_read_jitdump (&spec, self->tasks, self->import->symbols, &self->jit_code, self->import->cancellable);
}

void
ember_perf_modules_add_mapping (EmberPerfModules *self, const EmberPerfMapping *mapping)
{
  EmberPerfModule *module = ensure_module (self, mapping);
  const guint64 bias = module->spec.path.length > 0 ? mapping->file_offset - mapping->start : 0;

  ember_perf_tasks_add_change (self->tasks,
                               &(EmberPerfChange){ .kind = EMBER_PERF_CHANGE_MAPPING,
                                                   .pid = mapping->pid,
                                                   .time = mapping->time,
                                                   .range = { mapping->start, mapping->end, bias, module } });
  read_jitdump (self, mapping);
}

void
ember_perf_modules_add_files (EmberPerfModules *self, EmberSymbolizer *symbolizer)
{
  for (guint i = 0; i < self->modules->len; i++)
    {
      EmberPerfModule *module = g_ptr_array_index (self->modules, i);
      EmberMappedFileSpec spec = module->spec;

      if (spec.path.length == 0 || module->file != nullptr)
        continue;
      spec.build_id = get_build_id (self, &spec);
      module->file = ember_symbolizer_add_file (symbolizer, &spec);
    }
}

GPtrArray *
ember_perf_modules_add_listed_files (EmberPerfModules *self, EmberSymbolizer *symbolizer)
{
  GPtrArray *files = g_ptr_array_new ();
  GHashTableIter iter;
  gpointer path, build_id;

  g_hash_table_iter_init (&iter, self->header->build_ids);
  while (g_hash_table_iter_next (&iter, &path, &build_id))
    if (!is_anonymous (ember_str (path)) && ember_native_get_kind (ember_str (path)) != EMBER_FRAME_KIND_KERNEL)
      ensure_module (self,
                     &(EmberPerfMapping){ .file = { .path = ember_str (path), .build_id = ember_str (build_id) } });
  ember_perf_modules_add_files (self, symbolizer);
  for (guint i = 0; i < self->modules->len; i++)
    g_ptr_array_add (files, ((EmberPerfModule *) g_ptr_array_index (self->modules, i))->file);
  return files;
}

const EmberPerfAddressRange *
ember_perf_modules_find_in_map (const EmberPerfModules *self, EmberPerfModule *module, guint64 address)
{
  if (g_once_init_enter (&module->is_map_loaded))
    {
      g_autofree char *name = g_strdup_printf ("perf-%d.map", module->pid);
      g_autofree char *path = ember_perf_find_side_file (self->directories, name);

      if (path == nullptr)
        path = g_build_filename ("/tmp", name, nullptr);
      ember_perf_map_read (&module->map, path);
      g_once_init_leave (&module->is_map_loaded, true);
    }
  return ember_perf_range_map_find (&module->map.code, address);
}
