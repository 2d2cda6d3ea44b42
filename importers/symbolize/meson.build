importers_sources += files(
  'binary.c',
  'call-sites.c',
  'debug-file.c',
  'debug-lines.c',
  'decoder.c',
  'disassembler.c',
  'elf-code-reader.c',
  'elf-file.c',
  'embedded-code-reader.c',
  'fingerprints.c',
  'mappings.c',
  'module.c',
  'replacements.c',
  'shifted-symbols.c',
)

code_deps = [
  dependency('libdw', include_type: 'system'),
  dependency('libelf', include_type: 'system'),
  dependency('capstone', include_type: 'system'),
  dependency('libzstd', include_type: 'system'),
  dependency('zlib', include_type: 'system'),
  cc.find_library('Zydis', has_headers: 'Zydis/Zydis.h'),
  cc.find_library('Zycore'),
]
