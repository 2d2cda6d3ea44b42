app_sources += files(
  'export.c',
  'folded.c',
  'origin.c',
  'pprof.c',
  'save.c',
  'svg.c',
)
