importers_sources += files(
  'events.c',
  'labels.c',
  'locations.c',
  'message.c',
  'pprof.c',
  'units.c',
)

protobuf_dep = dependency('libprotobuf-c', include_type: 'system')

pprof_messages = custom_target(
  input: 'profile.proto',
  output: ['profile.pb-c.c', 'profile.pb-c.h'],
  command: [find_program('protoc-c'), '--proto_path', meson.current_source_dir(), '--c_out', '@OUTDIR@', '@PLAINNAME@'],
)

# A library of its own, because generated code is not held to the strict flags.
pprof_messages_dep = declare_dependency(
  sources: pprof_messages[1],
  link_with: static_library('pprof-messages', pprof_messages, dependencies: protobuf_dep),
  dependencies: protobuf_dep,
)
