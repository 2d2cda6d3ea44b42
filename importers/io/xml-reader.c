#include "importers/io/xml-reader.h"

#include <glib/gi18n.h>
#include <libxml/xmlreader.h>

#include "importers/io/cursor.h"
#include "importers/io/sanitize.h"

static constexpr gsize BLOCK_SIZE = 64 * 1024;

struct EmberXml
{
  EmberCursor cursor;
  GString *block;
  gsize read_offset;
  gsize valid_length;
  guint64 skipped_line_count;
  const char *closing_tag;
  bool is_closed;    /* `closing_tag` has been read */
  bool is_exhausted; /* the parser has read past the end of the input */
  xmlTextReader *reader;
  bool is_in_empty_element;
  char *error_message;
};

/* Replaces invalid UTF-8 with `?`: names in a report can have any bytes, and libxml2 stops at the first invalid one. */
static void
read_block (EmberXml *self)
{
  const char *invalid_byte, *end;
  bool has_more_input;

  g_string_erase (self->block, 0, (gssize) self->read_offset);
  self->read_offset = self->valid_length = 0;
  has_more_input = !self->is_closed && ember_cursor_append (&self->cursor, self->block, BLOCK_SIZE);
  end = ember_str_find (ember_str_from_gstring (self->block), self->closing_tag);
  if (end != nullptr)
    g_string_truncate (self->block, (gsize) (end - self->block->str) + strlen (self->closing_tag));
  self->is_closed |= end != nullptr;

  for (const bool is_all_ascii = ember_text_is_plain_ascii (ember_str_from_gstring (self->block));
       !is_all_ascii && !g_utf8_validate_len (self->block->str + self->valid_length,
                                              self->block->len - self->valid_length, &invalid_byte);)
    {
      self->valid_length = (gsize) (invalid_byte - self->block->str);
      if (has_more_input && self->block->len - self->valid_length < 4)
        return;
      self->block->str[self->valid_length] = '?';
    }
  self->valid_length = self->block->len;
}

static int
read_input (void *context, char *buffer, int size)
{
  EmberXml *self = context;
  gsize length;

  if (self->read_offset == self->valid_length)
    read_block (self);

  length = MIN ((gsize) size, self->valid_length - self->read_offset);
  memcpy (buffer, self->block->str + self->read_offset, length);
  self->read_offset += length;
  self->is_exhausted = length == 0;
  return (int) length;
}

static void
set_error_at_line (EmberXml *self, long line, const char *cause)
{
  EmberStr lines = ember_str (cause);
  g_autofree char *text = ember_str_to_text (ember_str_take_until (&lines, '\n'));

  if (self->error_message == nullptr)
    self->error_message = g_strdup_printf (
        _ ("line %s: %s"), ember_format_count (self->skipped_line_count + (guint64) MAX (line, 1)).text, text);
}

static void
on_parser_error (void *context, const char *message, xmlParserSeverities severity, xmlTextReaderLocatorPtr locator)
{
  EmberXml *self = context;

  if (severity == XML_PARSER_SEVERITY_ERROR)
    set_error_at_line (self, xmlTextReaderGetParserLineNumber (self->reader),
                       self->is_exhausted && !self->is_closed ? _ ("the file ends inside the document") : message);
}

EmberXml *
ember_xml_new (EmberImport *import, gsize start, const char *closing_tag)
{
  EmberXml *self = g_new0 (EmberXml, 1);

  self->cursor.import = import;
  self->closing_tag = closing_tag;
  self->block = g_string_new (nullptr);
  ember_cursor_append (&self->cursor, self->block, start);
  for (gsize i = 0; i < self->block->len; i++)
    self->skipped_line_count += self->block->str[i] == '\n';
  g_string_truncate (self->block, 0);

  xmlInitParser ();
  self->reader = xmlReaderForIO (read_input, nullptr, self, nullptr, nullptr,
                                 XML_PARSE_NONET | XML_PARSE_NOBLANKS | XML_PARSE_COMPACT | XML_PARSE_IGNORE_ENC |
                                     XML_PARSE_BIG_LINES);
  xmlTextReaderSetErrorHandler (self->reader, on_parser_error, self);
  return self;
}

void
ember_xml_free (EmberXml *self)
{
  xmlFreeTextReader (self->reader);
  g_string_free (self->block, true);
  g_free (self->error_message);
  g_free (self);
}

EmberXmlEvent
ember_xml_next (EmberXml *self, EmberStr *value)
{
  int status = 0;

  if (self->is_in_empty_element)
    {
      self->is_in_empty_element = false;
      *value = ember_str ((const char *) xmlTextReaderCurrentNode (self->reader)->name);
      return EMBER_XML_END;
    }

  while (self->error_message == nullptr && (status = xmlTextReaderRead (self->reader)) == 1)
    {
      const xmlNode *node = xmlTextReaderCurrentNode (self->reader);

      if (node->type == XML_DTD_NODE)
        set_error_at_line (self, 1, _ ("a document type is declared, which is not allowed"));
      else if (node->type == XML_TEXT_NODE)
        {
          *value = ember_str ((const char *) node->content);
          return EMBER_XML_TEXT;
        }
      else if (node->type == XML_ELEMENT_NODE)
        {
          *value = ember_str ((const char *) node->name);
          if (xmlTextReaderNodeType (self->reader) == XML_READER_TYPE_END_ELEMENT)
            return EMBER_XML_END;
          self->is_in_empty_element = xmlTextReaderIsEmptyElement (self->reader) == 1;
          return EMBER_XML_START;
        }
    }

  if (status < 0)
    set_error_at_line (self, xmlTextReaderGetParserLineNumber (self->reader), _ ("the XML is malformed"));
  return EMBER_XML_DONE;
}

EmberStr
ember_xml_get_attribute (const EmberXml *self, const char *name)
{
  for (const xmlAttr *attribute = xmlTextReaderCurrentNode (self->reader)->properties; attribute != nullptr;
       attribute = attribute->next)
    if (attribute->name[0] == (xmlChar) name[0] && strcmp ((const char *) attribute->name, name) == 0 &&
        attribute->children != nullptr)
      return ember_str ((const char *) attribute->children->content);
  return EMBER_STR_NONE;
}

void
ember_xml_fail (EmberXml *self, const char *cause)
{
  set_error_at_line (self, xmlGetLineNo (xmlTextReaderCurrentNode (self->reader)), cause);
}

const char *
ember_xml_get_error (const EmberXml *self)
{
  return self->error_message;
}
