#include "jobs/talend/passwords.h"

#include "engine/expr/syntax/lexer.h"
#include "jobs/talend/mapping.h"

static gboolean
matches (const char *pattern, const char *text)
{
  return g_regex_match_simple (pattern, text, G_REGEX_CASELESS, 0);
}

static const char *
replaced (MrTalendStep *step, const char *pattern, const char *text, const char *with)
{
  g_autoptr (GRegex) regex = g_regex_new (pattern, G_REGEX_CASELESS, 0, NULL);
  g_autofree char *result = g_regex_replace (regex, text, -1, 0, with, 0, NULL);

  return mr_talend_printf (step, "%s", result);
}

static gboolean
names_secret (const char *name)
{
  return matches (
             "passw|pwd|passphrase|(^|_)pw$|(^|[_.]|db|ftp|sql|mail|user)pass($|[_.\\d])|secret_?key|secret$",
             name)
         && !matches ("user_?(id|name)$|(file|path|dir|length|url)$", name);
}

/* Context variables */

typedef struct {
  gboolean as_password, otherwise, in_request;
} Uses;

/* Without a regular expression, as this is asked of every setting for every variable. */
static gboolean
is_password_setting (const MrNode *setting)
{
  static const char *const ends[] = {
    "PASS", "PASSWORD", "PWD", "PASSPHRASE", "SECRET", "SECRET_KEY", "TOKEN"
  };
  const char *name = mr_talend_attribute (setting, "name"), *field = mr_talend_attribute (setting, "field");

  for (gsize i = 0; i < G_N_ELEMENTS (ends); i++)
    if (g_str_has_suffix (name, ends[i]))
      return strcmp (field, "CHECK") != 0;
  return strcmp (field, "PASSWORD") == 0 || g_str_has_prefix (name, "PASS_");
}

/* Each name of a child's variable is followed by its value. */
static void
find_arguments (const MrNode *table, const char *reference, Uses *uses)
{
  for (guint i = 1; i < table->children->len; i++)
    uses->as_password |=
        mr_talend_mentions (mr_talend_attribute (table->children->pdata[i], "value"), reference)
        && names_secret (mr_talend_attribute (table->children->pdata[i - 1], "value"));
}

static void
find_uses (const MrNode *element, const char *reference, Uses *uses)
{
  const char *name = mr_talend_attribute (element, "name");
  gboolean is_setting = strcmp (element->name, "elementParameter") == 0;
  gboolean is_password = is_setting && is_password_setting (element);

  if (mr_talend_mentions ("tFileFetch tHttpRequest tREST tRESTClient",
                          mr_talend_attribute (element, "componentName"))) {
    Uses inner = { 0 };

    for (guint i = 0; i < element->children->len; i++)
      find_uses (element->children->pdata[i], reference, &inner);
    uses->in_request |= inner.otherwise;
  }
  /* A variable's prompt and a note on the canvas are no code. */
  if (mr_talend_mentions ("context note", element->name))
    return;
  if (is_setting && strcmp (name, "CONTEXTPARAMS") == 0) {
    find_arguments (element, reference, uses);
    return;
  }
  for (guint i = 0; i < element->attributes->len; i++) {
    const char *java = ((const MrAttribute *) element->attributes->pdata[i])->value;

    if (mr_talend_mentions (java, reference)) {
      g_autofree char *in_url = g_strdup_printf ("(password|pwd)=\"\\s*\\+\\s*\\Q%s\\E\\b", reference);

      *(is_password || matches (in_url, java) ? &uses->as_password : &uses->otherwise) = TRUE;
    }
  }
  for (guint i = 0; i < element->children->len; i++)
    find_uses (element->children->pdata[i], reference, uses);
}

static Uses
uses_of (const MrTalendItem *item, const char *name)
{
  g_autofree char *reference = g_strconcat ("context.", name, NULL);
  Uses uses = { 0 };

  find_uses (item->process, reference, &uses);
  return uses;
}

gboolean
mr_talend_is_stored_secret (const MrNode *variable)
{
  return strcmp (mr_talend_attribute (variable, "type"), "id_Password") == 0
         || g_str_has_prefix (mr_talend_attribute (variable, "value"), "enc:");
}

gboolean
mr_talend_feeds_password (const MrTalendItem *item, const char *name)
{
  const Uses uses = uses_of (item, name);

  return uses.as_password
         || (uses.in_request
             && (names_secret (name) || matches ("(token|api_?key|access_?key|authorization|bearer)$", name)))
         || (names_secret (name) && !uses.otherwise);
}

gboolean
mr_talend_feeds_request (const MrTalendItem *item, const char *name)
{
  return uses_of (item, name).in_request;
}

gboolean
mr_talend_reads_context (const MrTalendItem *item, const char *name)
{
  const Uses uses = uses_of (item, name);

  return uses.as_password || uses.otherwise;
}

const char *
mr_talend_without_password (MrTalendStep *step, const char *text)
{
  if (!strpbrk (text, "=@"))
    return text;
  /* A ${...} stays if its only text is a key. */
  text = replaced (step,
                   "(^|[?&;:\"])\\s*(\\w*password|pwd)\\s*=(?!\\$\\{(get\\(\"[^\"]*\"|[^\"}])*\\}([&;]|$))("
                   "\\{.*\\}|[^&;]*)[&;]?",
                   text, "\\1");
  text = replaced (step, "^(jdbc:oracle:\\w+:[^/@]+)/.*@", text, "\\1@");
  return replaced (step, "^([\\w:+]+://[^/:@]*):[^/]*@", text, "\\1@");
}

/* Settings */

static gboolean
is_word (const MrLexer *lexer, const char *words, MrArena *arena)
{
  return lexer->kind == MR_TOKEN_WORD && mr_talend_mentions (words, mr_text_to_string (lexer->text, arena));
}

/* Whether the Java takes a password from elsewhere and has no part of one: its only texts are keys. Cipher
 * text has no period, but for the kind that starts with enc:. */
static gboolean
only_refers (MrTalendStep *step, const char *java)
{
  MrArena *arena = step->import->arena;
  MrSource source = { .text = java };
  const char *origins = "context globalMap System";
  gboolean refers = FALSE, has_text = FALSE;
  int since_getter = 2;

  if (!strchr (java, '.') || g_str_has_prefix (java, "enc:"))
    return FALSE;
  for (guint i = 0; i < step->import->item->links->len; i++)
    mr_talend_append (step, &origins, " ", ((MrTalendLink *) step->import->item->links->pdata[i])->name);
  for (MrLexer lexer = mr_lexer_start (&source, java, arena); lexer.kind != MR_TOKEN_END;
       mr_lexer_next (&lexer)) {
    since_getter = is_word (&lexer, "get getProperty getenv", arena) ? 0 : since_getter + 1;
    refers |= is_word (&lexer, origins, arena);
    has_text |= lexer.kind == MR_TOKEN_LITERAL && lexer.literal->value.type == MR_TYPE_STRING
                && !lexer.literal->value.null && lexer.literal->value.text.size && since_getter != 2;
  }
  refers &= !source.error;
  g_clear_error (&source.error);
  return refers && !has_text;
}

static gboolean
reads_context (MrTalendStep *step, const char *java)
{
  MR_EACH_CHILD (context, step->import->job, "context")
    if (mr_talend_mentions (java, mr_talend_printf (step, "context.%s", mr_node_get (context, "name"))))
      return TRUE;
  return FALSE;
}

/* An encrypted setting hides whether it reads a context variable. It is taken to read the one that is named
 * like the user's, as Shop_Password is like Shop_Login. */
static const char *
password_beside (MrTalendStep *step, const char *user)
{
  static const char user_word[] = "user_?name|user_?id|user|login|usr|uid",
                    password_word[] = "password|passwd|pass|pwd|pw";

  if (!user || !matches ("^\\$\\{\\w+\\}$", user) || !matches (user_word, user))
    return NULL;

  const char *stem = replaced (step, user_word, user, "*");
  MR_EACH_CHILD (context, step->import->job, "context") {
    const char *template = mr_talend_printf (step, "${%s}", mr_node_get (context, "name"));

    if (g_ascii_strcasecmp (replaced (step, password_word, template, "*"), stem) == 0)
      return template;
  }
  return NULL;
}

static const char *
variable_for (MrTalendStep *step, const char *service, const char *user, const char *host)
{
  const char *name =
      mr_talend_printf (step, "PASSWORD %s %s %s", service, user ? user : "", host ? host : "");

  name = replaced (step, "\\(String\\)|globalMap\\.get|context\\.|\\.toString", name, "");
  name = replaced (step, "_$", replaced (step, "[^a-z0-9]+", name, "_"), "");

  g_autofree char *upper = g_ascii_strup (name, -1);
  return mr_talend_printf (step, "%s", upper);
}

static gboolean
is_blank (const char *java)
{
  return matches ("^(\"\"|null)?$", java);
}

gboolean
mr_talend_hides_password (MrTalendStep *step, const char *text)
{
  gboolean hides = strcmp (mr_talend_without_password (step, text), text) != 0 || matches ("password=", text);

  MR_EACH_CHILD (set, step->import->item->process, "context")
    MR_EACH_CHILD (variable, set, "contextParameter") {
      const char *value = mr_talend_attribute (variable, "value");

      if (mr_talend_mentions (text, mr_talend_attribute (variable, "name")))
        hides |= strcmp (mr_talend_without_password (step, value), value) != 0;
    }
  return hides;
}

void
mr_talend_expect_password (MrTalendStep *step, MrNode *node, const char *service, const char *user,
                           const char *host)
{
  mr_talend_set (node, "password-variable", variable_for (step, service, user, host), NULL);
}

void
mr_talend_set_password (MrTalendStep *step, MrNode *node, const char *name, const char *service,
                        const char *user, const char *host)
{
  const char *java = mr_talend_get (step, name, "");

  if (is_blank (java))
    return;

  gboolean is_kept = only_refers (step, java);
  mr_talend_set (node, "password", is_kept ? mr_talend_template (step, java) : password_beside (step, user),
                 NULL);
  if (!is_kept || reads_context (step, java))
    mr_talend_expect_password (step, node, service, user, host);
}

const char *
mr_talend_secret (MrTalendStep *step, const char *name, const char *host)
{
  const char *java = mr_talend_get (step, name, "");

  if (is_blank (java))
    return NULL;
  if (only_refers (step, java))
    return mr_talend_template (step, java);

  const char *variable = variable_for (step, name, NULL, host);
  mr_talend_note (step, "the stored %s is not imported; put it in the environment variable %s", name,
                  variable);
  return mr_talend_printf (step, "${System.getenv(\"%s\")}", variable);
}

gboolean
mr_talend_withholds_argument (MrTalendStep *step, const char *name, const char *java)
{
  if (!names_secret (name) || is_blank (java) || !strchr (java, '"') || only_refers (step, java))
    return FALSE;
  mr_talend_note (step, "the password that it gives its child as context.%s is not imported", name);
  return TRUE;
}

/* Notes */

/* The ids of the steps that take their password from the variable, and the first of them. */
static const char *
steps_that_need (MrTalendStep *job, const char *variable, const MrNode **first)
{
  const char *ids = NULL;

  for (guint i = 0; i < job->import->job->children->len; i++) {
    const MrNode *node = job->import->job->children->pdata[i];

    if (g_strcmp0 (mr_node_get (node, "password-variable"), variable) == 0) {
      *first = ids ? *first : node;
      mr_talend_append (job, &ids, ", ", mr_talend_attribute (node, "id"));
    }
  }
  return ids;
}

void
mr_talend_note_passwords (MrTalendImport *import)
{
  for (guint i = 0; i < import->job->children->len; i++) {
    const MrNode *node = import->job->children->pdata[i], *first = NULL;
    const char *variable = mr_node_get (node, "password-variable"), *id = mr_talend_attribute (node, "id");
    const char *ids = variable ? steps_that_need (import->item->settings, variable, &first) : NULL;
    MrTalendStep *step = mr_talend_find_step (import->item, id);

    if (first == node)
      mr_talend_note (step ? step : import->item->settings,
                      "the stored password of %s is not imported. Put it in the environment variable %s, "
                      "which child jobs see too; or give --set '%s.password=${System.getenv(\"PW\")}' or "
                      "--set %s.password-file=FILE",
                      ids, variable, id, id);
  }
}
