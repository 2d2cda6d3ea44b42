<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/org/emberline/Emberline">
    <file>flame-graph.js</file>
    <file>style.css</file>
    <file>icons/scalable/apps/org.emberline.Emberline.svg</file>
    <file>sample/Orders.java</file>
    <file>sample/orders.jfr</file>
    <file>ui/filter-bar.ui</file>
    <file>ui/finding-row.ui</file>
    <file>ui/compare-dialog.ui</file>
    <file>ui/export-dialog.ui</file>
    <file>ui/menus.ui</file>
    <file>ui/preferences.ui</file>
    <file>ui/relation-bar.ui</file>
    <file>ui/shortcuts.ui</file>
    <file>ui/welcome.ui</file>
    <file>ui/window.ui</file>
  </gresource>
</gresources>
