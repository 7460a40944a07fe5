/* Makes a file of an XML file by an XSLT stylesheet. */
#include "components/system/operand.h"
#include "engine/io/driver.h"
#include "formats/xml/document.h"
#include "formats/xml/xslt.h"

#define XSLT_NAMESPACE "http://www.w3.org/1999/XSL/Transform"

typedef struct {
  const MrNode *node;
  char *name, *value;
} Param;

typedef struct {
  char *file, *stylesheet, *to;
  GPtrArray *params; /* of Param */
  const MrXsltDriver *driver;
} Params;

/* libxslt would run a later version by the rules of the first, which give other results. */
static xmlDoc *
read_stylesheet (const char *path, GError **error)
{
  g_autoptr (xmlDoc) document = mr_xml_document_read (path, error);
  const xmlNode *root = document ? xmlDocGetRootElement (document) : NULL;
  const gboolean is_plain = root && root->ns && xmlStrEqual (root->ns->href, BAD_CAST XSLT_NAMESPACE);
  xmlChar *version =
      root ? xmlGetNsProp (root, BAD_CAST "version", is_plain ? NULL : BAD_CAST XSLT_NAMESPACE) : NULL;

  if (version && g_ascii_strtod ((const char *) version, NULL) >= 2) {
    mr_fail (error, MR_ERROR_INVALID, "%s: is XSLT %s, and only 1.0 is supported", path, version);
    g_clear_pointer (&document, xmlFreeDoc);
  }
  xmlFree (version);
  return g_steal_pointer (&document);
}

static gboolean
transform_bind (MrStep *step, GError **error)
{
  static const MrDriverNeed need = { "xslt", "XSLT", "libxslt1-dev", sizeof (MrXsltDriver) };
  Params *params = mr_step_params (step);
  const gboolean is_there = params->stylesheet && g_file_test (params->stylesheet, G_FILE_TEST_IS_REGULAR);
  g_autoptr (xmlDoc) stylesheet = is_there ? read_stylesheet (params->stylesheet, error) : NULL;

  return (!is_there || stylesheet) && (params->driver = mr_driver_load (&need, error)) != NULL;
}

static gboolean
write_result (MrStep *step, const char *path, const GString *result, GError **error)
{
  g_autoptr (MrOutput) output = mr_output_open (path, mr_step_cancel (step), error);

  mr_operand_publish (step, path, NULL, "OUTPUT_FILENAME", "OUTPUT_FILEPATH");
  return output && mr_output_write (output, result->str, result->len, error)
         && mr_output_prepare (output, error) && mr_output_commit (output, error);
}

static gboolean
transform_act (MrStep *step, GError **error)
{
  const Params *params = mr_step_params (step);
  g_autoptr (xmlDoc) document = mr_xml_document_read (params->file, error);
  xmlDoc *stylesheet = document ? read_stylesheet (params->stylesheet, error) : NULL;
  g_autofree const char **pairs = g_new0 (const char *, 2 * (gsize) params->params->len + 1);
  g_autoptr (GString) result = g_string_new (NULL);

  if (!stylesheet)
    return FALSE;
  for (gsize i = 0; i < params->params->len; i++) {
    pairs[2 * i] = ((const Param *) params->params->pdata[i])->name;
    pairs[2 * i + 1] = ((const Param *) params->params->pdata[i])->value;
  }

  g_autofree char *complaint = params->driver->transform (stylesheet, document, pairs, result);
  return complaint ? mr_fail (error, MR_ERROR_DATA, "%s: %s", params->stylesheet, complaint)
                   : write_result (step, params->to, result, error);
}

static const MrParam param_params[] = {
  { .name = "name", MR_TEXT (Param, name), .required = TRUE, .doc = "That of an xsl:param." },
  { .name = "value", MR_TEXT (Param, value), .required = TRUE, .doc = "It is text, and not XPath." },
  { .name = NULL },
};

const MrComponent mr_xml_transform = {
  .name = "xml-transform",
  .summary = "Make a file of an XML file by an XSLT 1.0 stylesheet.",
  .family = "system",
  .outside_effects = TRUE,
  .publishes = MR_CHOICES ("String OUTPUT_FILEPATH", "String OUTPUT_FILENAME"),
  MR_ACTION (transform_act),
  .params_size = sizeof (Params),
  .params = MR_PARAMS (
      { .name = "file", MR_PATH (Params, file), .required = TRUE, .doc = "The XML file." },
      { .name = "stylesheet", MR_PATH (Params, stylesheet), .required = TRUE, .doc = "The XSLT file." },
      { .name = "to", MR_PATH (Params, to), .required = TRUE, .doc = "The file to write." },
      { .name = "param",
        MR_ELEMENTS (Params, params, Param, param_params),
        .doc = "A value for the stylesheet." }),
  .bind = transform_bind,
};
