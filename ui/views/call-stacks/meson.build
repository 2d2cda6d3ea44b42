ui_sources += files(
  'call-stacks-view.c',
)
