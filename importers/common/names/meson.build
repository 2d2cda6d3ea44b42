importers_sources += files(
  'java-trace.c',
  'java.c',
  'native.c',
  'pack-search.c',
  'scopes.c',
  'symbol.c',
  'v8.c',
)
