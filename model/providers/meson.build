model_sources += files(
  'code-reader.c',
  'event-reader.c',
  'event-sink.c',
  'event-table.c',
  'source-finder.c',
)
