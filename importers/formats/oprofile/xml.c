/* The XML of `opreport -X`, schema 3.0 and later, which doc/opreport.xsd in OProfile's source defines.
 *
 *     <binary name="/bin/demo">                   or <process> and <thread>, and in either <module>
 *       <count>30</count>
 *       <symbol idref="0" detaillo="0" detailhi="1"><count>30</count></symbol>
 *     </binary>
 *     <symboltable/> <detailtable/> <bytestable/>
 *
 * The symbols inside <callers> and <callees> are pairs seen in stacks, not samples. There are no stacks or times. */
#include <glib/gi18n.h>

#include "importers/formats/format.h"
#include "importers/formats/oprofile/tables.h"
#include "importers/io/tokens.h"
#include "importers/io/xml-reader.h"
#include "model/base/hash.h"

/* The elements that enclose counts, by nesting depth. */
static const char *const scope_names[] = { "process", "thread", "binary", "module" };
static constexpr guint SCOPE_PROCESS = 0;
static constexpr guint SCOPE_THREAD = 1;
static constexpr guint SCOPE_BINARY = 2;
static constexpr guint SCOPE_MODULE = 3;
static constexpr guint N_SCOPES = G_N_ELEMENTS (scope_names);

typedef struct
{
  EmberImport *import;
  EmberXml *xml;
  EmberOprofileTables tables;
  EmberEmbeddedCodeReader *code;
  EmberMachine machine;
  GArray *events;
  EmberMap event_index, class_index;

  EmberThreadInfo thread_info;
  const char *images[N_SCOPES];
  guint64 *remainders[N_SCOPES]; /* by class: the count of the open element, minus its symbols */
  bool is_open[N_SCOPES];
  guint pairs_depth;
  bool has_call_graph;

  EmberOprofileCount count; /* its symbol is EMBER_NONE outside a <symbol> */
  EmberOprofileDetail detail;
  guint32 details_symbol;
  guint32 bytes_symbol;
  bool in_count;
} Reader;

/* Returns the start of the XML document in `head`, or nullptr. */
static const char *
find_document (EmberStr head)
{
  const char *root = ember_str_find (head, "<profile");
  const char *declaration = ember_str_find (head, "<?xml");
  const char *start = declaration != nullptr && declaration < root ? declaration : root;

  if (ember_str_has_prefix (head, "<"))
    start = head.data;
  if (root == nullptr || (start > head.data && start[-1] != '\n'))
    return nullptr;

  EmberStr tag = ember_str_slice_from (head, root + strlen ("<profile"));
  return ember_str_find (ember_str_take_until (&tag, '>'), "schemaversion") != nullptr ? start : nullptr;
}

static bool
probe_format (EmberStr head)
{
  return find_document (head) != nullptr;
}

static EmberStr
get_attribute (const Reader *self, const char *attribute)
{
  return ember_xml_get_attribute (self->xml, attribute);
}

static const char *
get_string (const Reader *self, const char *attribute)
{
  const EmberStr value = get_attribute (self, attribute);

  return value.length > 0 ? ember_symbols_add_string (self->import->symbols, value) : nullptr;
}

static gint64
get_id (const Reader *self, const char *attribute)
{
  guint64 id;

  return ember_str_to_number (get_attribute (self, attribute), &id) && id < G_MAXINT64 ? (gint64) id : EMBER_NO_ID;
}

static guint64
get_address (const Reader *self, const char *attribute)
{
  guint64 address;

  return ember_str_to_hex (get_attribute (self, attribute), &address) ? address : 0;
}

static guint32
get_symbol_index (Reader *self, const char *attribute)
{
  return ember_oprofile_tables_ensure_symbol (&self->tables, get_attribute (self, attribute));
}

static void
start_profile (Reader *self)
{
  const EmberStr family = get_attribute (self, "cputype");

  if (ember_str_is (family, "i386") || ember_str_is (family, "x86-64"))
    self->machine = EMBER_MACHINE_X86;
  else if (ember_str_has_prefix (get_attribute (self, "processor"), "armv8"))
    self->machine = EMBER_MACHINE_AARCH64;
  ember_builder_add_metadata (self->import->builder, "processor", _ ("Processor"), get_attribute (self, "processor"));
  ember_builder_add_metadata (self->import->builder, "command", _ ("Command"),
                              ember_str_trim (get_attribute (self, "title")));
}

static void
add_event (Reader *self)
{
  ember_map_add (&self->event_index, ember_hash (get_attribute (self, "id")), self->events->len);
  ember_oprofile_add_event (&self->tables.flat_builder, self->events, get_attribute (self, "eventname"),
                            (guint64) MAX (get_id (self, "setupcount"), 0));
}

static void
add_class (Reader *self)
{
  const EmberStr event_id = get_attribute (self, "event");
  const guint32 event = event_id.length > 0 ? ember_map_lookup (&self->event_index, ember_hash (event_id)) : 0;

  if (event >= self->events->len)
    {
      ember_xml_fail (self->xml, _ ("the event attribute of <class> matches no <eventsetup> or <timersetup>"));
      return;
    }

  EmberOprofileClass column = g_array_index (self->events, EmberOprofileClass, event);
  column.detail = ember_oprofile_add_cpu (&self->tables.flat_builder, get_attribute (self, "cpu"));
  ember_map_add (&self->class_index, ember_hash (get_attribute (self, "name")), self->tables.classes->len);
  g_array_append_val (self->tables.classes, column);
}

static void
start_count (Reader *self)
{
  const EmberStr name = get_attribute (self, "class");

  if (self->tables.classes->len == 0 && self->events->len > 0)
    g_array_append_vals (self->tables.classes, self->events->data, 1);

  self->count.column =
      name.length > 0 && self->class_index.size > 0 ? ember_map_lookup (&self->class_index, ember_hash (name)) : 0;
  self->in_count = self->count.column < self->tables.classes->len;
  if (!self->in_count)
    ember_xml_fail (self->xml, _ ("<count> refers to a class or an event that is not declared"));
}

static guint
find_innermost_scope (const Reader *self)
{
  for (guint scope = N_SCOPES; scope-- > 0;)
    if (self->is_open[scope])
      return scope;
  return N_SCOPES;
}

/* A binary's count covers its own symbols, but not its modules. */
static void
store_count (Reader *self, EmberOprofileCount count)
{
  const guint innermost = find_innermost_scope (self);

  count.image = innermost != N_SCOPES ? self->images[innermost] : nullptr;
  count.thread = ember_thread_table_add (self->tables.flat_builder.thread_table, &self->thread_info);
  g_array_append_val (self->tables.counts, count);
  if (count.symbol != EMBER_NONE)
    g_array_index (self->tables.symbols, EmberOprofileSymbol, count.symbol).image = count.image;

  for (guint scope = 0; scope < N_SCOPES; scope++)
    if (self->is_open[scope] && (scope != SCOPE_BINARY || innermost == SCOPE_BINARY))
      ember_subtract_saturating (&self->remainders[scope][count.column], count.count);
}

static void
close_scopes (Reader *self, guint min_depth)
{
  for (guint scope = N_SCOPES; scope-- > min_depth;)
    {
      for (guint32 column = 0; self->is_open[scope] && column < self->tables.classes->len; column++)
        if (self->remainders[scope][column] > 0)
          store_count (self, (EmberOprofileCount){ .element = ++self->count.element,
                                                   .symbol = EMBER_NONE,
                                                   .column = column,
                                                   .count = self->remainders[scope][column] });

      if (self->is_open[scope] && scope == SCOPE_THREAD)
        self->thread_info =
            (EmberThreadInfo){ self->thread_info.pid, EMBER_NO_ID, self->thread_info.process, EMBER_STR_NONE, false };
      else if (self->is_open[scope] && scope != SCOPE_MODULE)
        self->thread_info = EMBER_THREAD_INFO_UNKNOWN;
      self->is_open[scope] = false;
    }
}

static void
open_scope (Reader *self, guint scope)
{
  const char *name = get_string (self, "name");

  close_scopes (self, scope);
  self->is_open[scope] = true;
  self->images[scope] = scope == SCOPE_BINARY || scope == SCOPE_MODULE ? name : nullptr;
  if (scope == SCOPE_PROCESS)
    self->thread_info = (EmberThreadInfo){ get_id (self, "pid"), EMBER_NO_ID, ember_str_get_basename (ember_str (name)),
                                           EMBER_STR_NONE, false };
  else if (scope == SCOPE_THREAD)
    self->thread_info.tid = get_id (self, "tid");
  else if (scope == SCOPE_BINARY)
    self->thread_info.process = self->thread_info.thread = ember_str_get_basename (ember_str (name));
}

static EmberOprofileSymbol *
get_symbol (const Reader *self, guint32 index)
{
  return &g_array_index (self->tables.symbols, EmberOprofileSymbol, index);
}

static void
read_count (Reader *self, EmberStr text)
{
  const guint innermost = find_innermost_scope (self);

  while (text.length > 0 && g_ascii_isspace (text.data[0]))
    text = ember_str_slice_from (text, text.data + 1);

  if (!ember_str_to_number (ember_str_trim (ember_str_take_until (&text, '\n')), &self->count.count))
    ember_xml_fail (self->xml, _ ("a count is not a number"));
  else if (self->details_symbol != EMBER_NONE)
    {
      self->detail.column = self->count.column;
      self->detail.count = self->count.count;
    }
  else if (self->count.symbol != EMBER_NONE)
    store_count (self, self->count);
  else if (innermost != N_SCOPES)
    self->remainders[innermost][self->count.column] = self->count.count;
}

static void
read_code (Reader *self, EmberStr text)
{
  const EmberOprofileSymbol *symbol = get_symbol (self, self->bytes_symbol);

  if (!ember_embedded_code_reader_append (
          self->code, ember_oprofile_tables_get_frame (&self->tables, self->bytes_symbol, symbol->image), symbol->start,
          0, text))
    ember_xml_fail (self->xml, _ ("the machine code in <bytes> is not hexadecimal"));
}

static void
start_table_element (Reader *self, EmberStr name)
{
  if (ember_str_is (name, "symboldata"))
    {
      EmberOprofileSymbol *symbol = get_symbol (self, get_symbol_index (self, "id"));

      symbol->name = get_string (self, "name");
      symbol->file = get_string (self, "file");
      symbol->start = get_address (self, "startingaddr");
    }
  else if (ember_str_is (name, "symboldetails"))
    {
      self->details_symbol = get_symbol_index (self, "id");
      get_symbol (self, self->details_symbol)->first_detail = self->tables.details->len;
      get_symbol (self, self->details_symbol)->n_details = 0;
    }
  else if (ember_str_is (name, "bytes"))
    self->bytes_symbol = get_symbol_index (self, "id");
  else if (self->events->len + self->tables.classes->len >= EMBER_OPROFILE_MAX_CLASSES)
    ember_xml_fail (self->xml, _ ("there are too many events and classes"));
  else if (ember_str_is (name, "eventsetup") || ember_str_is (name, "timersetup"))
    add_event (self);
  else if (ember_str_is (name, "class"))
    add_class (self);
}

static void
start_element (Reader *self, EmberStr name)
{
  if (self->pairs_depth > 0 || ember_str_is (name, "callers") || ember_str_is (name, "callees"))
    {
      self->pairs_depth++;
      self->has_call_graph = true;
    }
  else if (ember_str_is (name, "count"))
    start_count (self);
  else if (ember_str_is (name, "detaildata"))
    self->detail = (EmberOprofileDetail){ .address = get_address (self, "vmaoffset"),
                                          .file = get_string (self, "file"),
                                          .line = ember_str_to_line (get_attribute (self, "line")),
                                          .column = EMBER_NONE };
  else if (ember_str_is (name, "symbol"))
    self->count = (EmberOprofileCount){ .element = self->count.element + 1,
                                        .symbol = get_symbol_index (self, "idref"),
                                        .first_detail = (guint64) get_id (self, "detaillo"),
                                        .end_detail = (guint64) (get_id (self, "detailhi") + 1) };
  else
    {
      for (guint scope = 0; scope < N_SCOPES; scope++)
        if (ember_str_is (name, scope_names[scope]))
          open_scope (self, scope);
      start_table_element (self, name);
    }
}

static void
end_element (Reader *self, EmberStr name)
{
  self->in_count = false;
  self->bytes_symbol = EMBER_NONE;
  if (self->pairs_depth > 0)
    self->pairs_depth--;
  else if (ember_str_is (name, "detaildata") && self->details_symbol != EMBER_NONE)
    {
      g_array_append_val (self->tables.details, self->detail);
      get_symbol (self, self->details_symbol)->n_details++;
    }
  else if (ember_str_is (name, "symboldetails"))
    self->details_symbol = EMBER_NONE;
  else if (ember_str_is (name, "symbol"))
    self->count.symbol = EMBER_NONE;
  else if (!ember_str_is (name, "count"))
    for (guint scope = 0; scope < N_SCOPES; scope++)
      if (ember_str_is (name, scope_names[scope]))
        close_scopes (self, scope);
}

static void
read_document (Reader *self)
{
  EmberStr value;
  EmberXmlEvent event = ember_xml_next (self->xml, &value);

  if (event == EMBER_XML_START && ember_str_is (value, "profile"))
    start_profile (self);
  else if (event != EMBER_XML_DONE)
    ember_xml_fail (self->xml, _ ("the root element is not <profile>"));

  while ((event = ember_xml_next (self->xml, &value)) != EMBER_XML_DONE)
    if (event == EMBER_XML_START)
      start_element (self, value);
    else if (event == EMBER_XML_END)
      end_element (self, value);
    else if (self->in_count)
      read_count (self, value);
    else if (self->bytes_symbol != EMBER_NONE)
      read_code (self, value);
  close_scopes (self, 0);
}

static bool
import_xml (EmberImport *import, GError **error)
{
  const EmberStr head = ember_input_get_head (import->input);
  g_autoptr (EmberXml) xml = ember_xml_new (import, (gsize) (find_document (head) - head.data), "</profile>");
  g_autoptr (EmberEmbeddedCodeReader) code = ember_embedded_code_reader_new (import->symbols);
  g_autoptr (GArray) events = g_array_new (false, false, sizeof (EmberOprofileClass));
  g_autofree guint64 *remainders = g_new0 (guint64, (gsize) N_SCOPES * EMBER_OPROFILE_MAX_CLASSES);
  Reader self = { .import = import,
                  .xml = xml,
                  .code = code,
                  .events = events,
                  .thread_info = EMBER_THREAD_INFO_UNKNOWN,
                  .count.symbol = EMBER_NONE,
                  .details_symbol = EMBER_NONE,
                  .bytes_symbol = EMBER_NONE };

  for (guint scope = 0; scope < N_SCOPES; scope++)
    self.remainders[scope] = remainders + (gsize) scope * EMBER_OPROFILE_MAX_CLASSES;

  ember_oprofile_tables_init (&self.tables, import);
  read_document (&self);
  ember_oprofile_tables_add_samples (&self.tables);
  ember_embedded_code_reader_install (code, import, self.machine);
  if (self.has_call_graph)
    ember_oprofile_add_call_graph_notice (&self.tables.flat_builder);

  const char *xml_error = ember_xml_get_error (xml);
  const bool is_usable = xml_error == nullptr || self.tables.counts->len > 0;
  if (!is_usable)
    g_set_error (error, EMBER_ERROR, EMBER_ERROR_CORRUPT, _ ("The OProfile report cannot be read past %s"), xml_error);
  else if (xml_error != nullptr)
    ember_builder_add_notice (
        import->builder, "incomplete-file", nullptr, _ ("Incomplete file"),
        _ ("The report cannot be read past %s. Names and lines come last, so they may be missing. Print it again."),
        xml_error);

  ember_oprofile_tables_clear (&self.tables);
  ember_map_clear (&self.event_index);
  ember_map_clear (&self.class_index);
  return is_usable;
}

const EmberFormat ember_format_oprofile_xml = {
  .id = "oprofile", .name = N_ ("OProfile XML report"), .probe = probe_format, .import = import_xml
};
