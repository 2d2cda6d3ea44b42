ui_sources += files(
  'methods-view.c',
)
