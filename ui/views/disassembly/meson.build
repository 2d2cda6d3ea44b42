ui_sources += files(
  'disassembly-view.c',
  'listing-table.c',
)
