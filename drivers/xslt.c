/* libxslt; see formats/xml/xslt.h. */
#include "formats/xml/xslt.h"

#include "engine/io/driver.h"

#include <libexslt/exslt.h>
#include <libxslt/security.h>
#include <libxslt/transform.h>
#include <libxslt/variables.h>
#include <libxslt/xsltutils.h>
#include <pthread.h>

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

/* The library's handlers and limits are the process's. So its jobs take turns, and leave them as they were.
 */
static char *
transform (xmlDoc *stylesheet, xmlDoc *document, const char **params, GString *result)
{
  static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
  g_autoptr (GString) complaints = g_string_new (NULL);

  pthread_mutex_lock (&lock);

  xsltSecurityPrefs *limits = confine (), *usual_limits = xsltGetDefaultSecurityPrefs ();
  xmlGenericErrorFunc usual_handler = xsltGenericError;
  void *usual_data = xsltGenericErrorContext;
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
  xsltSetGenericErrorFunc (usual_data, usual_handler);
  xsltSetDefaultSecurityPrefs (usual_limits);
  pthread_mutex_unlock (&lock);
  xsltFreeSecurityPrefs (limits);
  return ok ? NULL : g_strdup (g_strdelimit (g_strstrip (complaints->str), "\n", ' '));
}

static const MrXsltDriver table = { transform };

MR_DRIVER (table);
