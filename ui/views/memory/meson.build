ui_sources += files(
  'gc-pages.c',
  'leak-page.c',
  'memory-view.c',
)
