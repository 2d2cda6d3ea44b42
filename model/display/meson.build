model_sources += files(
  'flame-details.c',
  'flame-graph-spec.c',
  'flame-stacks.c',
  'flame-text.c',
  'flame.c',
  'initial-selection.c',
  'palette.c',
)
