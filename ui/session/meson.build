ui_sources += files(
  'findings.c',
  'job.c',
  'reload.c',
  'search.c',
  'session.c',
)
