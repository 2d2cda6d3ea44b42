project('emberline', 'c',
  version: '0.2.0',
  license: 'MIT',
  meson_version: '>= 1.0.0',
  # Meson 1.0 knows C23 only by its draft name.
  default_options: ['c_std=gnu2x', 'warning_level=2', 'buildtype=debugoptimized', 'b_staticpic=false'],
)

gnome = import('gnome')
i18n = import('i18n')
cc = meson.get_compiler('c')

min_compiler_version = {'gcc': '16', 'clang': '22'}.get(cc.get_id(), '')
if min_compiler_version == '' or cc.version().version_compare('< ' + min_compiler_version)
  error('Emberline is written in C23 and needs GCC 16 or Clang 22, but the C compiler is @0@ @1@. Set CC to a newer one; see docs/installing.md.'.format(
    cc.get_id(), cc.version()))
endif

app_id = 'org.emberline.Emberline'
datadir = get_option('prefix') / get_option('datadir')

add_project_arguments(
  '-D_GNU_SOURCE',
  '-DG_LOG_DOMAIN="Emberline"',
  '-DGETTEXT_PACKAGE="emberline"',
  '-DEMBER_APP_ID="@0@"'.format(app_id),
  '-DEMBER_VERSION="@0@"'.format(meson.project_version()),
  '-DEMBER_LOCALEDIR="@0@"'.format(get_option('prefix') / get_option('localedir')),
  '-DEMBER_SCHEMADIR="@0@"'.format(datadir / 'glib-2.0/schemas'),
  '-DGLIB_VERSION_MIN_REQUIRED=GLIB_VERSION_2_74', '-DGLIB_VERSION_MAX_ALLOWED=GLIB_VERSION_2_74',
  '-DGDK_VERSION_MIN_REQUIRED=GDK_VERSION_4_8', '-DGDK_VERSION_MAX_ALLOWED=GDK_VERSION_4_8',
  '-DADW_VERSION_MIN_REQUIRED=ADW_VERSION_1_2', '-DADW_VERSION_MAX_ALLOWED=ADW_VERSION_1_2',
  '-DGTK_SOURCE_VERSION_MIN_REQUIRED=GTK_SOURCE_VERSION_5_6', '-DGTK_SOURCE_VERSION_MAX_ALLOWED=GTK_SOURCE_VERSION_5_6',
  '-Wno-unused-parameter',
  language: 'c',
)

# For the source, not the tests. ./dev makes every warning an error.
strict_args = cc.get_supported_arguments(
  '-Wconversion', '-Wdouble-promotion', '-Wformat-security', '-Wmissing-prototypes', '-Wold-style-definition',
  '-Wpointer-arith', '-Wshadow', '-Wstrict-prototypes', '-Wundef', '-Wvla', '-Wwrite-strings',
  '-Werror=implicit-function-declaration', '-Werror=incompatible-pointer-types', '-Werror=int-conversion',
)

root_include = include_directories('.')
math_dep = cc.find_library('m', required: false)
gio_dep = dependency('gio-2.0', version: '>= 2.74', include_type: 'system')

# GCC installs its own libiberty.a, which demangles that compiler's newest names, but no demangle.h. So the header can be
# of another version than the library. This checks all that importers/common/names relies on: the size and layout of a
# parse tree node, two enumerators, and the option flags.
demangler_check = '''
  #include <libiberty/demangle.h>
  #include <string.h>
  int main (void)
  {
    void *block;
    struct demangle_component *root = cplus_demangle_v3_components ("_Z1fIiEDTfp_ET_", DMGL_PARAMS, &block);
    struct demangle_component *function_type = root->u.s_binary.right;
    return ((char *) root - (char *) block) % sizeof *root != 0 || ((char *) function_type - (char *) block) % sizeof *root != 0
           || function_type->u.s_binary.left->u.s_binary.left->type != DEMANGLE_COMPONENT_FUNCTION_PARAM
           || function_type->u.s_binary.right->u.s_binary.left->type != DEMANGLE_COMPONENT_TEMPLATE_PARAM
           || strcmp (cplus_demangle_v3 ("_Z1fIiEvT_", DMGL_PARAMS | DMGL_ANSI | DMGL_RET_DROP), "f<int>(int)") != 0;
  }'''
iberty_dep = cc.find_library('iberty', has_headers: 'libiberty/demangle.h')
if meson.can_run_host_binaries() and get_option('b_sanitize') == 'none'
  assert(cc.run(demangler_check, dependencies: iberty_dep, name: 'libiberty matches demangle.h').returncode() == 0,
    'The libiberty.a that the compiler links is incompatible with libiberty/demangle.h.')
endif

subdir('model')
subdir('importers')
if get_option('gui')
  subdir('ui')
endif
subdir('resources')
subdir('app')
subdir('po')
subdir('tests')

gnome.post_install(
  glib_compile_schemas: true,
  gtk_update_icon_cache: get_option('gui'),
  update_desktop_database: get_option('gui'),
  update_mime_database: get_option('gui'),
)
