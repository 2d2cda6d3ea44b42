model_sources = []

subdir('analysis')
subdir('base')
subdir('compare')
subdir('display')
subdir('events')
subdir('providers')
subdir('query')
subdir('rules')
subdir('source')
subdir('store')
subdir('tables')
subdir('timeline')

model_deps = [gio_dep, math_dep, dependency('json-glib-1.0', include_type: 'system'), dependency('libxxhash', include_type: 'system').partial_dependency(compile_args: true, includes: true)]

model_dep = declare_dependency(
  link_with: static_library('model', model_sources, c_args: strict_args, include_directories: root_include, dependencies: model_deps),
  include_directories: root_include,
  dependencies: model_deps,
)
