importers_sources += files(
  'hprof.c',
  'pairs.c',
  'traces.c',
)
