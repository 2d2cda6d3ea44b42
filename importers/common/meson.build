importers_sources += files(
  'flat-builder.c',
  'span-events.c',
  'thread-table.c',
)

subdir('names')
