ui_sources += files(
  'finding-row.c',
  'findings-view.c',
)
