ui_sources += files(
  'summary-view.c',
)
