importers_sources += files(
  'finder.c',
  'jar-cache.c',
  'java-files.c',
  'jdk.c',
  'native-files.c',
  'path-index.c',
  'project.c',
  'root.c',
  'zip.c',
)
