ui_sources = []

subdir('session')
subdir('views')
subdir('widgets')
subdir('workspace')

ui_deps = [
  model_dep,
  dependency('gtk4', version: '>= 4.8', include_type: 'system'),
  dependency('libadwaita-1', version: '>= 1.2', include_type: 'system'),
  dependency('gtksourceview-5', include_type: 'system'),
]

ui_dep = declare_dependency(
  link_with: static_library('ui', ui_sources, c_args: strict_args, dependencies: ui_deps),
  dependencies: ui_deps,
)
