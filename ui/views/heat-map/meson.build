ui_sources += files(
  'heat-grid-input.c',
  'heat-grid-paint.c',
  'heat-grid.c',
  'heat-map-view.c',
)
