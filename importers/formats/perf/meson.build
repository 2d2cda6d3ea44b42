importers_sources += files(
  'block-io.c',
  'chain.c',
  'event-log.c',
  'event.c',
  'frame.c',
  'layout.c',
  'off-cpu.c',
  'payload.c',
  'quality.c',
  'record-header.c',
  'script.c',
  'sink.c',
  'tracepoints.c',
  'wakers.c',
)

subdir('data')
