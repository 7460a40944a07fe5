/* For the functions that take XML as text. */
#pragma once

#include "engine/expr/library/function.h"

#include <libxml/parser.h>

/* For xmlFreeDoc(). Nothing outside the text is read. NULL, and that exception, if it is not well-formed. */
static inline xmlDoc *
mr_call_parse_xml (MrCall *call, MrText text, const char *exception)
{
  const int options = XML_PARSE_NONET | XML_PARSE_NOERROR | XML_PARSE_NOWARNING | XML_PARSE_IGNORE_ENC;
  xmlDoc *document = xmlReadMemory (text.data, (int) text.size, NULL, "UTF-8", options);

  if (!document)
    mr_call_throw (call, exception, "%s is not well-formed XML", mr_text_show (text, call->arena));
  return document;
}
