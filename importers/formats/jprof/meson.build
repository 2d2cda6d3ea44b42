importers_sources += files(
  'call-trace.c',
  'call-tree.c',
  'jprof.c',
)
