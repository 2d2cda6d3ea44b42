# Built by the script "run" in this directory.
foreach name : ['binary', 'capture', 'perf-symbols', 'source', 'unwinder', 'zip']
  executable('fuzz-' + name, name + '.c', dependencies: support_dep, link_args: '-fsanitize=fuzzer', build_by_default: false)
endforeach
