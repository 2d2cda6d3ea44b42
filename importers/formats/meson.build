importers_sources += files(
  'aix-tprof.c',
  'hpl.c',
  'itrace.c',
  'ljp.c',
  'registry.c',
)

subdir('folded')
subdir('hprof')
subdir('jfr')
subdir('jprof')
subdir('jstack')
subdir('oprofile')
subdir('perf')
subdir('perf-stat')
subdir('pprof')
subdir('tprof')
