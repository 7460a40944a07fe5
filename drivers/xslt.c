/* libxslt; see formats/xml/xslt.h. */
#include "formats/xml/xslt.h"

#include "engine/io/driver.h"

#include <libexslt/exslt.h>
#include <libxslt/security.h>
#include <libxslt/transform.h>
#include <libxslt/variables.h>
#include <libxslt/xsltutils.h>

enum { LONGEST_COMPLAINT = 2000 };

G_GNUC_PRINTF (2, 3)
static void
note (void *data, const char *format, ...)
{
  GString *complaints = data;
  va_list args;

  va_start (args, format);
  if (complaints->len < LONGEST_COMPLAINT)
    g_string_append_vprintf (complaints, format, args);
  va_end (args);
}

static xsltSecurityPrefs *
confine (void)
{
  static const xsltSecurityOption forbidden[] = { XSLT_SECPREF_WRITE_FILE, XSLT_SECPREF_CREATE_DIRECTORY,
                                                  XSLT_SECPREF_READ_NETWORK, XSLT_SECPREF_WRITE_NETWORK };
  xsltSecurityPrefs *limits = xsltNewSecurityPrefs ();

  for (gsize i = 0; i < G_N_ELEMENTS (forbidden); i++)
    xsltSetSecurityPrefs (limits, forbidden[i], xsltSecurityForbid);
  return limits;
}

static gboolean
apply (xsltStylesheet *sheet, xmlDoc *document, const char **params, GString *result)
{
  xsltTransformContext *context = xsltNewTransformContext (sheet, document);
  xmlDoc *made = xsltQuoteUserParams (context, params) == 0
                     ? xsltApplyStylesheetUser (sheet, document, NULL, NULL, NULL, context)
                     : NULL;
  xmlChar *bytes = NULL;
  int size = 0;
  gboolean ok =
      made && context->state == XSLT_STATE_OK && xsltSaveResultToString (&bytes, &size, made, sheet) == 0;

  g_string_append_len (result, (const char *) bytes, size);
  xmlFree (bytes);
  xmlFreeDoc (made);
  xsltFreeTransformContext (context);
  return ok;
}

/* The library's handlers and limits are the process's. Actions run one at a time. */
static char *
transform (xmlDoc *stylesheet, xmlDoc *document, const char **params, GString *result)
{
  g_autoptr (GString) complaints = g_string_new (NULL);
  xsltSecurityPrefs *limits = confine ();

  exsltRegisterAll ();
  xsltSetDefaultSecurityPrefs (limits);
  xsltSetGenericErrorFunc (complaints, note);
  xmlSetGenericErrorFunc (complaints, note);

  xsltStylesheet *sheet = xsltParseStylesheetDoc (stylesheet);
  gboolean ok = sheet && !sheet->errors && apply (sheet, document, params, result);
  if (sheet)
    xsltFreeStylesheet (sheet);
  else
    xmlFreeDoc (stylesheet);
  xmlSetGenericErrorFunc (NULL, NULL);
  xsltSetGenericErrorFunc (NULL, NULL);
  xsltSetDefaultSecurityPrefs (NULL);
  xsltFreeSecurityPrefs (limits);
  return ok ? NULL : g_strdup (g_strdelimit (g_strstrip (complaints->str), "\n", ' '));
}

static const MrXsltDriver table = { transform };

MR_DRIVER (table);
