model_sources += files(
  'frame-match.c',
  'interval-set.c',
  'labels.c',
  'library-fold.c',
  'own-code.c',
  'query.c',
  'scale.c',
  'slice-rebuild.c',
  'slice.c',
  'transform.c',
)
