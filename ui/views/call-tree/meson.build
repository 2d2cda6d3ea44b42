ui_sources += files(
  'call-tree-view.c',
)
