importers_sources += files(
  'csv-fields.c',
  'perf-stat.c',
  'record.c',
)
