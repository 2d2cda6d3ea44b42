ui_sources += files(
  'hierarchy-view.c',
)
