model_sources += files(
  'builder-finish.c',
  'builder.c',
  'metric-role.c',
  'names.c',
  'profile.c',
  'samples.c',
  'short-names.c',
  'stacks.c',
  'symbols.c',
  'thread-pools.c',
  'writer.c',
)
