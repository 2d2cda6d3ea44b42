/* libxml2's streaming reader on a capture. It loads no DTD or entity and uses no network. */

#pragma once

#include "importers/io/context.h"

typedef struct EmberXml EmberXml;

typedef enum
{
  EMBER_XML_DONE,
  EMBER_XML_START,
  EMBER_XML_END, /* also of an empty element */
  EMBER_XML_TEXT,
} EmberXmlEvent;

/* Reads from the offset `start` in the head to the root's `closing_tag`, and ignores the text around the document. */
EmberXml *ember_xml_new (EmberImport *import, gsize start, const char *closing_tag);
void ember_xml_free (EmberXml *self);

/* Sets `value` to the element name or the text. It is valid until the next call. */
EmberXmlEvent ember_xml_next (EmberXml *self, EmberStr *value);
/* Returns the attribute `name` of the element that has just started, or an empty string. */
EmberStr ember_xml_get_attribute (const EmberXml *self, const char *name);

/* Stops the reader with an error at the current element or text. */
void ember_xml_fail (EmberXml *self, const char *cause);
/* Returns the line number and the cause if the reader stopped early, or nullptr. */
const char *ember_xml_get_error (const EmberXml *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (EmberXml, ember_xml_free)
