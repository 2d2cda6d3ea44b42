importers_sources += files(
  'count.c',
  'folded.c',
  'frame.c',
  'layout.c',
)
