test_env = environment({
  'EMBERLINE': emberline.full_path(),
  'PYTHONPATH': meson.current_source_dir(),
  'PYTHONDONTWRITEBYTECODE': '1',
  'G_DEBUG': 'fatal-warnings',
  'G_SLICE': 'always-malloc',
  'G_TEST_SRCDIR': meson.project_source_root(),
  'UBSAN_OPTIONS': 'halt_on_error=1:print_stacktrace=1',
})

subdir('support')
subdir('fuzz')

# Meson starts the tests in this order, so the slowest come first. A name is a path without .c or .py.
test_names = [
  'gui/abuse', 'gui/window', 'gui/documents', 'gui/workbench', 'importers/limits', 'importers/corruption', 'model/properties',
  'importers/variants', 'gui/comparing', 'gui/drilling', 'gui/events', 'gui/findings', 'gui/runs', 'gui/sources', 'gui/tables', 'gui/counters', 'cli/exports', 'importers/pasted',
  'importers/robustness', 'importers/surroundings', 'install/files', 'cli/binaries', 'cli/mismatches', 'cli/native',
  'cli/symbols', 'cli/unwinding',
  'cli/commands', 'cli/comparisons', 'cli/sources', 'cli/tables', 'cli/terminal', 'cli/transforms', 'gui/layout',
  'importers/counts', 'importers/dialects', 'importers/events', 'importers/flat', 'importers/jfr', 'importers/jfr_weights',
  'importers/loading', 'importers/paths', 'importers/perf', 'importers/perf-sink', 'importers/perf_data', 'importers/perf_events', 'importers/perf_names',
  'importers/stacks', 'importers/text', 'importers/virtual_threads', 'importers/wrappers',
  'cli/own_code', 'gui/own_code', 'model/own-code', 'model/short-names',
  'cli/events', 'cli/findings', 'model/timeline', 'gui/timeline', 'cli/memory', 'gui/memory', 'cli/merging', 'cli/runs', 'cli/runtime_findings',
  'model/base', 'model/comparison', 'model/palette', 'model/sample-limit', 'model/statistics',
]

test_deps = {'model': model_dep, 'importers': support_dep}
if get_option('gui')
  test_deps += {'gui': ui_dep}
endif

# The distribution's own Python is the one that has pyatspi. Meson itself needs Python, so there always is one.
python = find_program('/usr/bin/python3', 'python3')

foreach name : test_names
  directory = name.split('/')[0]
  if directory == 'gui' and not get_option('gui')
    continue
  endif

  env = test_env
  if name in ['gui/layout', 'model/base']
    # GLib leaks the directory names that it swaps in to isolate a test.
    env.set('ASAN_OPTIONS', 'detect_leaks=0')
  elif name in ['importers/corruption', 'model/properties']
    # Filling each profile's untouched pages would take most of the time of their thousands of profiles.
    env.set('MALLOC_PERTURB_', '0')
  endif

  if import('fs').exists(name + '.c')
    program = executable(name.replace('/', '-'), name + '.c', dependencies: test_deps[directory])
    test(name.split('/')[1], program, suite: directory, env: env, timeout: 900)
  else
    test(name.split('/')[1], python, args: ['-m', 'unittest', '-v', name.replace('/', '.')], suite: directory, env: env,
      depends: emberline, timeout: 900)
  endif
endforeach
