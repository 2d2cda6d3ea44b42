app_sources = files(
  'main.c',
)

subdir('cli')
subdir('common')
subdir('export')

# For a program that runs from its build folder.
custom_target(
  input: schema,
  output: 'gschemas.compiled',
  command: [find_program('glib-compile-schemas'), '--strict', '--targetdir', '@OUTDIR@', meson.project_source_root() / 'resources'],
  build_by_default: true,
)

app_deps = [
  importers_dep,
  dependency('librsvg-2.0', version: '>= 2.52', include_type: 'system'),
  dependency('libxml-2.0', include_type: 'system'),
]

if get_option('gui')
  subdir('gui')
  app_deps += ui_dep
endif

emberline = executable('emberline', app_sources, resources,
  c_args: strict_args + ['-DEMBER_GUI=@0@'.format(get_option('gui').to_int())],
  dependencies: app_deps,
  install: true,
)
