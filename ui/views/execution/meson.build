ui_sources += files(
  'execution-view.c',
)
