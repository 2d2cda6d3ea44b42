model_sources += files(
  'csv.c',
  'error.c',
  'map.c',
  'memory-limit.c',
  'memory.c',
  'paged-array.c',
  'parallel.c',
  'pattern-set.c',
  'sort.c',
  'str.c',
  'units.c',
)
