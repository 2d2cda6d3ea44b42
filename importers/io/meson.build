importers_sources += files(
  'archive-stream.c',
  'cursor.c',
  'filter-stream.c',
  'input.c',
  'line-filter.c',
  'line-prefix.c',
  'line-reader.c',
  'regular-file.c',
  'sanitize.c',
  'text-reader.c',
  'tokens.c',
  'xml-reader.c',
)
