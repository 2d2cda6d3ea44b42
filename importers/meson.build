importers_sources = files(
  'detect.c',
  'import.c',
)

subdir('common')
subdir('formats')
subdir('io')
subdir('sources')
subdir('symbolize')

importers_deps = [
  model_dep,
  pprof_messages_dep,
  dependency('gio-unix-2.0', include_type: 'system'),
  dependency('libarchive', include_type: 'system'),
  code_deps,
  dependency('libxml-2.0', include_type: 'system'),
  cc.find_library('iberty', has_headers: 'libiberty/demangle.h'),
]

importers_dep = declare_dependency(
  link_with: static_library('importers', importers_sources, c_args: strict_args, dependencies: importers_deps),
  dependencies: importers_deps,
)
