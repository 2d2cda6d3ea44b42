resources = gnome.compile_resources('resources', 'emberline.gresource.xml', c_name: 'ember')

schema = files(app_id + '.gschema.xml')
manual = files('emberline.1')
completion = files('emberline.bash')

install_data(schema, install_dir: datadir / 'glib-2.0/schemas')
install_man(manual)
install_data(completion, rename: 'emberline', install_dir: datadir / 'bash-completion/completions')

if get_option('gui')
  desktop_file = i18n.merge_file(
    input: app_id + '.desktop.in',
    output: app_id + '.desktop',
    type: 'desktop',
    po_dir: '../po',
    install: true,
    install_dir: datadir / 'applications',
  )
  metainfo = i18n.merge_file(
    input: app_id + '.metainfo.xml.in',
    output: app_id + '.metainfo.xml',
    po_dir: '../po',
    install: true,
    install_dir: datadir / 'metainfo',
  )
  install_data(app_id + '.mime.xml', rename: app_id + '.xml', install_dir: datadir / 'mime/packages')
  install_subdir('icons', strip_directory: true, install_dir: datadir / 'icons/hicolor')
endif
