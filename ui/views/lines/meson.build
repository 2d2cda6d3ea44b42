ui_sources += files(
  'line-table.c',
  'lines-view.c',
)
