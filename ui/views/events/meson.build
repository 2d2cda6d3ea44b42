ui_sources += files(
  'details-pane.c',
  'event-browser.c',
  'event-listing.c',
  'event-query.c',
  'event-tools.c',
  'events-view.c',
  'histogram-chart.c',
  'sample-list.c',
)
