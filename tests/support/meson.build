support_dep = declare_dependency(
  link_with: static_library('support', 'event-invariants.c', 'invariants.c', 'memory-file.c', dependencies: importers_dep),
  dependencies: importers_dep,
)

# Declared in every build, so that clang-tidy knows how to compile it.
races = static_library('races', 'races.c', dependencies: gio_dep, build_by_default: false)
if get_option('b_sanitize') == 'thread'
  wraps = []
  foreach name : ['mutex_lock', 'mutex_unlock', 'cond_wait', 'once_init_enter', 'once_init_leave', 'atomic_rc_box_release_full',
                  'async_queue_push_front', 'async_queue_try_pop']
    wraps += '-Wl,--wrap=g_' + name
  endforeach
  support_dep = declare_dependency(link_whole: races, link_args: wraps, dependencies: support_dep)
endif
