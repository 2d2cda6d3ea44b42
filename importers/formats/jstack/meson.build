importers_sources += files(
  'deadlocks.c',
  'frame-line.c',
  'header.c',
  'jstack.c',
)
