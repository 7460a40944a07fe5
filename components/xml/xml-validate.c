/* Holds an XML file, or a text of each row, against an XML Schema. */
#include "engine/run/component.h"
#include "formats/xml/document.h"

#include <libxml/parser.h>
#include <libxml/xmlschemas.h>
#include <pthread.h>

enum { INVALID_FAILS, INVALID_WARNS, INVALID_CONTINUES };

typedef struct {
  char *file, *text, *xsd;
  int if_invalid;
} Params;

/* The schema that was read last. */
typedef struct {
  char *path;
  xmlDoc *document;
  xmlSchema *schema;
} State;

static void
note_first (void *data, const xmlError *problem)
{
  char **first = data;

  if (!*first && problem->level >= XML_ERR_ERROR)
    *first = g_strchomp (g_strdup_printf ("line %d: %s", problem->line, problem->message));
}

static void
validate_close (MrStep *step)
{
  State *state = mr_step_state (step);

  g_clear_pointer (&state->schema, xmlSchemaFree);
  g_clear_pointer (&state->document, xmlFreeDoc);
  g_clear_pointer (&state->path, g_free);
}

/* What it includes is read from files only. That is up to a loader which the whole process shares. */
static xmlSchema *
compile (xmlDoc *document, char **complaint)
{
  static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
  xmlSchemaParserCtxt *parser = xmlSchemaNewDocParserCtxt (document);

  pthread_mutex_lock (&lock);

  const xmlExternalEntityLoader usual = xmlGetExternalEntityLoader ();
  xmlSchemaSetParserStructuredErrors (parser, (xmlStructuredErrorFunc) note_first, complaint);
  xmlSetStructuredErrorFunc (complaint, (xmlStructuredErrorFunc) note_first);
  xmlSetExternalEntityLoader (xmlNoNetExternalEntityLoader);

  xmlSchema *schema = xmlSchemaParse (parser);
  xmlSetExternalEntityLoader (usual);
  pthread_mutex_unlock (&lock);
  xmlSetStructuredErrorFunc (NULL, NULL);
  xmlSchemaFreeParserCtxt (parser);
  return schema;
}

static gboolean
load_schema (MrStep *step, const char *path, GError **error)
{
  State *state = mr_step_state (step);
  g_autofree char *complaint = NULL;

  if (g_strcmp0 (state->path, path) == 0)
    return TRUE;
  validate_close (step);
  if (!(state->document = mr_xml_document_read (path, error)))
    return FALSE;
  if (!(state->schema = compile (state->document, &complaint)))
    return mr_fail (error, MR_ERROR_INVALID, "%s: %s", path, complaint ? complaint : "is no XML Schema");
  state->path = g_strdup (path);
  return TRUE;
}

/* Why the document is not valid, or NULL. */
static char *
find_flaw (const Params *params, xmlSchema *schema)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (xmlDoc) document = params->file ? mr_xml_document_read (params->file, &error)
                                             : mr_xml_document_parse (params->text, &error);
  g_autofree char *complaint = NULL;

  if (!document)
    return g_strdup (error->message);

  xmlSchemaValidCtxt *validator = xmlSchemaNewValidCtxt (schema);
  xmlSchemaSetValidStructuredErrors (validator, (xmlStructuredErrorFunc) note_first, &complaint);

  const gboolean is_valid = xmlSchemaValidateDoc (validator, document) == 0;
  xmlSchemaFreeValidCtxt (validator);
  return is_valid ? NULL
                  : g_strdup_printf ("%s: %s", (const char *) document->URL,
                                     complaint ? complaint : "is not valid");
}

static gboolean
validate_act (MrStep *step, GError **error)
{
  const Params *params = mr_step_params (step);

  if (!load_schema (step, params->xsd, error))
    return FALSE;

  g_autofree char *flaw = find_flaw (params, ((const State *) mr_step_state (step))->schema);
  mr_step_publish_flag (step, "VALID", !flaw);
  mr_step_publish_text (step, "REASON", flaw);
  if (flaw && params->if_invalid == INVALID_WARNS)
    mr_step_warn (step, "%s", flaw);
  return !flaw || params->if_invalid != INVALID_FAILS || mr_fail (error, MR_ERROR_DATA, "%s", flaw);
}

static gboolean
validate_bind (MrStep *step, GError **error)
{
  return !mr_step_written (step, "file") != !mr_step_written (step, "text")
         || mr_fail (error, MR_ERROR_INVALID, "it needs either \"file\" or \"text\"");
}

const MrComponent mr_xml_validate = {
  .name = "xml-validate",
  .summary = "Hold an XML file, or a text of each row, against an XML Schema.",
  .publishes = MR_CHOICES ("Boolean VALID", "String REASON"),
  .family = "system",
  MR_ACTION (validate_act),
  .params_size = sizeof (Params),
  .params = MR_PARAMS (
      { .name = "file", MR_PATH (Params, file), .doc = "The XML file." },
      { .name = "text", MR_TEXT (Params, text), .doc = "In its place: the XML itself, as from `${...}`." },
      { .name = "xsd", MR_PATH (Params, xsd), .required = TRUE, .doc = "The schema's file." },
      { .name = "if-invalid",
        MR_CHOICE (Params, if_invalid, MR_CHOICES ("fail", "warn", "continue")),
        .fallback = "fail",
        .doc = "What then happens, beside ID_VALID and ID_REASON in globalMap. What cannot be read is "
               "invalid." }),
  .state_size = sizeof (State),
  .bind = validate_bind,
  .close = validate_close,
};
