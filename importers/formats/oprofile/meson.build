importers_sources += files(
  'report.c',
  'tables.c',
  'text.c',
  'xml.c',
)
