app_sources += files(
  'application.c',
  'descriptor.c',
  'document.c',
  'editor.c',
  'export-dialog.c',
  'exporter.c',
  'file-chooser.c',
  'preferences.c',
  'tab-drag.c',
  'toast-queue.c',
  'welcome.c',
  'window.c',
)
