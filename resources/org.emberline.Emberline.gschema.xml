<?xml version="1.0" encoding="UTF-8"?>
<schemalist gettext-domain="emberline">
  <schema id="org.emberline.Emberline" path="/org/emberline/Emberline/">
    <key name="source-roots" type="aay">
      <default>[]</default>
      <summary>Folders and archives to look for source in first</summary>
    </key>
    <key name="located-binaries" type="aay">
      <default>[]</default>
      <summary>Binaries and debug files to try for the modules of a capture</summary>
    </key>
    <key name="own-code" type="as">
      <default>[]</default>
      <summary>Packages, classes, modules and paths to treat as own code</summary>
    </key>
    <key name="library-code" type="as">
      <default>[]</default>
      <summary>Packages, classes, modules and paths to treat as library code</summary>
    </key>
    <key name="editor-command" type="s">
      <default>''</default>
      <summary>The command that opens a file in an editor</summary>
    </key>
  </schema>
</schemalist>
