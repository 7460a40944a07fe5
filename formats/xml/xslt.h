/* XSLT 1.0 with EXSLT, by the driver for libxslt. A stylesheet can read other files, but cannot write any or
 * use the network. */
#pragma once

#include <glib.h>
#include <libxml/tree.h>

typedef struct {
  /* Takes over `stylesheet`. `params` are names and texts in turn, ending in NULL.
   * Gives NULL, or for g_free() what went wrong. */
  char *(*transform) (xmlDoc *stylesheet, xmlDoc *document, const char **params, GString *result);
} MrXsltDriver;
