model_sources += files(
  'cost-columns.c',
  'counters-table.c',
  'groups-table.c',
  'instructions-table.c',
  'lines-table.c',
  'methods-table.c',
  'metrics-table.c',
  'samples-table.c',
  'stacks-table.c',
  'table-model.c',
  'table-writer.c',
  'tree-table.c',
)
