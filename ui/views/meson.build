ui_sources += files(
  'registry.c',
  'view.c',
)

subdir('breakdown')
subdir('call-stacks')
subdir('call-tree')
subdir('counters')
subdir('disassembly')
subdir('events')
subdir('execution')
subdir('findings')
subdir('flame-graph')
subdir('heat-map')
subdir('hierarchy')
subdir('lines')
subdir('memory')
subdir('methods')
subdir('source')
subdir('summary')
subdir('timeline')
