ui_sources += files(
  'context-menu.c',
  'dock-widgets.c',
  'dock.c',
  'drop-target.c',
  'filter-bar.c',
  'layout.c',
  'relation-actions.c',
  'relation-bar.c',
  'saved-state.c',
  'shared-layout.c',
  'workbench.c',
)
