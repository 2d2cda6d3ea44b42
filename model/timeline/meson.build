model_sources += files(
  'curve-set.c',
  'heat-map.c',
  'peak-index.c',
  'request-track.c',
  'state-events.c',
  'thread-states.c',
  'track-map.c',
  'track-order.c',
)
