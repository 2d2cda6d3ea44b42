ui_sources += files(
  'calls-bar.c',
  'find-bar.c',
  'gutter.c',
  'source-content.c',
  'source-text.c',
  'source-view.c',
  'text-view.c',
)
