ui_sources += files(
  'stacked-columns.c',
  'state-colors.c',
  'timeline-view.c',
  'tracks-filter.c',
  'tracks-input.c',
  'tracks-paint.c',
  'tracks-plot.c',
  'tracks-tooltip.c',
  'tracks.c',
)
