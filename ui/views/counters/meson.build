ui_sources += files(
  'counters-view.c',
  'curve.c',
  'plots.c',
)
