i18n.gettext('emberline', preset: 'glib')
