ui_sources += files(
  'breakdown-view.c',
  'group-outline.c',
)
