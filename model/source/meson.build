model_sources += files(
  'declarations.c',
  'fingerprint.c',
  'libraries.c',
  'source.c',
  'structure.c',
  'system-code.c',
)
