ui_sources += files(
  'flame-layout.c',
  'flame-view.c',
)
