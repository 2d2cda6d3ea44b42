app_sources += files(
  'capture-set.c',
  'load.c',
  'settings.c',
)
