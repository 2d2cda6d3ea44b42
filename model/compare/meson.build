model_sources += files(
  'comparison.c',
  'difference.c',
  'line-map.c',
  'line-matching.c',
  'matching.c',
  'metric-pairing.c',
  'noise.c',
  'regression.c',
  'relation.c',
  'run-costs.c',
  'stable-names.c',
  'statistics.c',
)
