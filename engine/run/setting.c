#include "engine/run/setting.h"

#include "engine/io/url.h"
#include "engine/run/paths.h"
#include "engine/run/previewer.h"

void
mr_setting_free (MrSetting *setting)
{
  g_clear_pointer (&setting->template, mr_expr_free);
  g_clear_pointer (&setting->pieces, mr_template_free);
  g_clear_pointer (&setting->parts, mr_template_free);
  g_free (setting->string);
  g_free (setting->shape);
  g_free (setting);
}

gboolean
mr_setting_needs_input (const MrSetting *setting)
{
  MrParamKind kind = setting->param->kind;

  return kind == MR_PARAM_COLUMN || kind == MR_PARAM_SCHEMA || kind == MR_PARAM_EXPR;
}

gboolean
mr_setting_compile (MrSetting *setting, const MrStep *step, GError **error)
{
  if (!setting->run->env || mr_param_is_code (setting->param) || setting->param->kind == MR_PARAM_SCHEMA
      || !strstr (setting->text, "${"))
    return TRUE;

  g_autoptr (MrScope) scope = !step                           ? mr_scope_new (setting->run->env)
                              : step->component->fills_by_row ? mr_step_scope (step)
                                                              : mr_step_outer_scope (step);
  setting->template = mr_expr_compile_template (scope, setting->text, error);

  MrParamKind kind = setting->param->kind;
  MrInserter insert = kind == MR_PARAM_PATH || kind == MR_PARAM_URL ? mr_url_insert : setting->param->insert;
  if (setting->template && insert)
    setting->pieces = mr_template_new (scope, setting->run->env, setting->text, insert);
  if (setting->template && kind == MR_PARAM_PATH)
    setting->parts =
        mr_template_split (scope, setting->run->env, setting->text, !setting->run->root->transaction);
  return setting->template != NULL;
}

char *
mr_setting_evaluate (const MrSetting *setting, const MrFrame *outer, guint32 row, GError **error)
{
  return setting->pieces     ? mr_template_fill (setting->pieces, outer, row, error)
         : setting->template ? mr_template_spell (setting->template, setting->run->env, outer, row, error)
                             : g_strdup (setting->text);
}

/* Whether the start of the path was typed on the command line, as itself or as a context variable. */
static gboolean
starts_typed (const MrSetting *setting)
{
  const char *text = setting->text;

  if (setting->from_command_line)
    return TRUE;
  if (!g_str_has_prefix (text, "${"))
    return FALSE;
  text += strlen ("${") + strspn (text + strlen ("${"), " ");
  if (g_str_has_prefix (text, "context."))
    text += strlen ("context.");

  g_autofree char *name = g_strndup (text, strcspn (text, " +}"));
  return g_hash_table_contains (setting->run->typed_contexts, name);
}

static const char *
base_of (const MrSetting *setting)
{
  return starts_typed (setting) || !setting->node->file ? setting->run->options.origin : setting->node->file;
}

char *
mr_setting_resolve (const MrSetting *setting, const char *path)
{
  return mr_path_resolve (path, base_of (setting), setting->run->options.path_maps);
}

static gboolean
store_string (MrSetting *setting, char *string)
{
  g_free (setting->string);
  *(char **) setting->member = setting->string = string;
  return TRUE;
}

/* A second reader would take what the first has left, which is nothing, for its input. */
static gboolean
claim_stdin (MrRun *run, const MrStep *step, GError **error)
{
  if (run->stdin_reader && run->stdin_reader != step)
    return mr_fail (
        error, MR_ERROR_INVALID,
        "%s reads standard input too, and it can be read only once. Take the rows from that step.",
        run->stdin_reader->id);
  run->stdin_reader = step;
  return TRUE;
}

/* As a path it would be a folder named sftp: or the like, and messages would show its password. */
static gboolean
check_no_url (const MrSetting *setting, const MrStep *step, const char *text, GError **error)
{
  const char *scheme = g_uri_peek_scheme (text);
  gboolean is_url = scheme && scheme[1] && !g_str_equal (scheme, "file")
                    && g_str_has_prefix (text + strlen (scheme), "://");
  g_autofree char *mapped = is_url ? mr_path_map (text, setting->run->options.path_maps) : NULL;

  return !is_url || mapped
         || (mr_is_web_url (text) && mr_step_is_reader (step) && g_str_equal (setting->param->name, "file"))
         || mr_fail (
             error, MR_ERROR_INVALID,
             "this must be a local path, not a URL of %s. Only a reader takes a URL, of HTTP; other files "
             "are fetched and sent by <http-request>, <ftp-get> and <ftp-put>",
             scheme);
}

static gboolean
store_column (const MrSchema *input, const char *name, int *member, GError **error)
{
  *member = mr_schema_find (input, name);
  if (*member >= 0)
    return TRUE;

  g_autofree char *hint = mr_schema_suggest (input, name);
  return mr_fail (error, MR_ERROR_INVALID, "the input has no column \"%s\".%s", name, hint);
}

static gboolean
store_code (MrSetting *setting, MrStep *step, GError **error)
{
  g_autoptr (MrScope) scope = mr_step_scope (step);
  MrExpr *expr = mr_expr_compile_as (scope, setting->text, setting->param->type, error);

  *(const MrExpr **) setting->member = expr ? mr_step_adopt (step, expr) : NULL;
  return expr != NULL;
}

gboolean
mr_setting_store (MrSetting *setting, MrStep *step, const char *text, GError **error)
{
  const MrParam *param = setting->param;

  switch (param->kind) {
  case MR_PARAM_TEXT:
  case MR_PARAM_SOURCE:
  case MR_PARAM_STATEMENTS:
  case MR_PARAM_SCRIPT:
    return store_string (setting, g_strdup (text));
  case MR_PARAM_URL:
    return store_string (setting, mr_url_resolve (text, param->schemes, base_of (setting),
                                                  setting->run->options.path_maps))
           && mr_preview_admits_url (setting->string, param->schemes, setting->run, error);
  case MR_PARAM_PATH:
    if (!*text && !mr_node_get (setting->node, "if-missing"))
      return mr_fail (error, MR_ERROR_INVALID, "the path is empty");
    if (strcmp (text, "-") == 0 && step && mr_step_is_reader (step)
        && !claim_stdin (setting->run, step, error))
      return FALSE;
    return (!step || check_no_url (setting, step, text, error))
           && store_string (setting, mr_setting_resolve (setting, text))
           && mr_preview_admits_path (setting->string, setting->run, error);
  case MR_PARAM_BOOLEAN:
    return mr_choose (MR_CHOICES ("false", "true"), text, setting->member, error);
  case MR_PARAM_CHOICE:
    return mr_choose (param->choices, text, setting->member, error);
  case MR_PARAM_INTEGER:
    return g_ascii_string_to_signed (text, 10, param->least, param->most, setting->member, NULL)
           || mr_fail (error, MR_ERROR_INVALID,
                       "\"%s\" is not a whole number from %" G_GINT64_FORMAT " to %" G_GINT64_FORMAT, text,
                       param->least, param->most);
  case MR_PARAM_DURATION:
    return mr_read_duration (text, setting->member, error);
  case MR_PARAM_SIZE:
    return mr_read_size (text, setting->member, error);
  case MR_PARAM_COLUMN:
    return store_column (mr_step_input (step), text, setting->member, error);
  case MR_PARAM_INLET:
    *(MrStep **) setting->member =
        mr_step_add_inlet (step, setting->node, setting->string = g_strdup (text), setting->target);
    return TRUE;
  case MR_PARAM_SCHEMA:
    *(const MrSchema **) setting->member = mr_bind_schema_of (step, text, error);
    return *(const MrSchema **) setting->member != NULL;
  case MR_PARAM_EXPR:
    return store_code (setting, step, error);
  default:
    g_assert_not_reached ();
  }
}

void
mr_setting_reset (MrSetting *setting)
{
  const MrParam *param = setting->param;

  if (param->kind == MR_PARAM_INTEGER || param->kind == MR_PARAM_DURATION)
    *(gint64 *) setting->member = MR_UNSET;
  else if (param->kind == MR_PARAM_CHOICE || param->kind == MR_PARAM_COLUMN)
    *(int *) setting->member = MR_UNSET;

  if (param->fallback && (param->kind == MR_PARAM_TEXT || param->kind == MR_PARAM_SOURCE))
    *(const char **) setting->member = param->fallback;
  else if (param->fallback && !mr_setting_store (setting, NULL, param->fallback, NULL))
    g_error ("the default of the parameter \"%s\" is not valid", param->name);
}

gboolean
mr_setting_assign (MrSetting *setting, MrStep *step, GError **error)
{
  g_autofree char *text = mr_setting_evaluate (setting, NULL, 0, error);

  return text && mr_setting_store (setting, step, text, error);
}
