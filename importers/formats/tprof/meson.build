importers_sources += files(
  'metrics.c',
  'section.c',
  'tprof.c',
)
