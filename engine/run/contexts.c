/* Context variables: their declarations, and the values that a job starts with. */
#include "engine/data/convert.h"
#include "engine/data/real.h"
#include "engine/run/cluster-hooks.h"
#include "engine/run/fill.h"
#include "engine/run/paths.h"
#include "engine/run/setting.h"

enum { TYPE_PATH = MR_TYPE_OBJECT + 1 };

#define LENIENT_PATTERN "yyyy-MM-dd HH:mm:ss"
#define LENIENT_NULL "<TALEND_NULL>"

typedef struct {
  const MrNode *node;
  char *set, *value;
} SetValue;

typedef struct {
  char *name;
  int type;
  char *fallback, *pattern;
  GPtrArray *sets;

  const MrNode *node;
  MrSetting *initial; /* the default that counts, once it has been needed */
} Variable;

static const MrParam set_value_params[] = {
  { .name = "set", MR_TEXT (SetValue, set), .required = TRUE, .doc = "The name that --context=NAME gives." },
  { .name = "value",
    MR_SOURCE (SetValue, value),
    .required = TRUE,
    .holds = MR_HOLDS_TEXT,
    .doc = "The default in that set." },
  { .name = NULL },
};

const MrParam mr_context_params[] = {
  { .name = "name", MR_TEXT (Variable, name), .required = TRUE, .doc = "The variable's name." },
  { .name = "type",
    MR_CHOICE (Variable, type,
               MR_CHOICES ("string", "boolean", "byte", "short", "int", "long", "float", "double", "decimal",
                           "char", "date", "timestamp", "bytes", "object", "path")),
    .fallback = "string",
    .main = TRUE,
    .doc = "The type of its value." },
  { .name = "default",
    MR_SOURCE (Variable, fallback),
    .main = TRUE,
    .holds = MR_HOLDS_TEXT,
    .doc = "Its value unless -c gives one. Without either, or if that is empty and the type is not text, it "
           "is null." },
  { .name = "pattern",
    MR_TEXT (Variable, pattern),
    .main = TRUE,
    .when = "type=date|timestamp",
    .doc = "How a date or timestamp is spelled." },
  { .name = "in",
    MR_ELEMENTS (Variable, sets, SetValue, set_value_params),
    .main = TRUE,
    .doc = "Another default, for a named set of contexts." },
  { .name = NULL },
};

static MrType
type_of (const Variable *variable)
{
  return variable->type == TYPE_PATH ? MR_TYPE_STRING : (MrType) variable->type;
}

static gboolean
set_null (MrRun *run, const Variable *variable)
{
  mr_env_set_context (run->env, variable->name, &(MrValue){ .type = type_of (variable), .null = TRUE });
  return TRUE;
}

static gboolean
parse_date (const MrRun *run, const Variable *variable, const char *text, MrArena *arena, MrValue *value,
            GError **error)
{
  gboolean is_lenient = run->params.lenient_contexts;
  const char *semicolon = is_lenient ? strchr (text, ';') : NULL;
  const char *source = semicolon           ? mr_text_to_string ((MrText){ text, semicolon - text }, arena)
                       : variable->pattern ? variable->pattern
                       : is_lenient        ? LENIENT_PATTERN
                                           : NULL;
  g_autoptr (MrDatePattern) pattern = source ? mr_date_pattern_new (source, error) : NULL;

  if (source && !pattern)
    return FALSE;

  MrSpelling spelling = { .pattern = pattern,
                          .zone = mr_env_settings (run->env)->zone,
                          .habits =
                              is_lenient ? MR_DATES_AS_JAVA | MR_DATES_ROLL_OVER | MR_DATES_IGNORE_TAIL : 0 };
  MrText date = mr_text_copy (mr_text_of (semicolon ? semicolon + 1 : text), arena);
  const char *reason = mr_value_parse (value->type, date, &spelling, arena, value);
  /* The variable's own pattern may be only that of its default. */
  if (reason && is_lenient && !semicolon && variable->pattern)
    return parse_date (run, &(Variable){ 0 }, text, arena, value, error);
  return !reason || mr_fail (error, MR_ERROR_INVALID, "%s", reason);
}

static gboolean
parse (const MrRun *run, const Variable *variable, const char *text, MrArena *arena, MrValue *value,
       GError **error)
{
  *value = (MrValue){ .type = variable->type == MR_TYPE_OBJECT ? MR_TYPE_STRING : type_of (variable),
                      .text = mr_text_copy (mr_text_of (text), arena) };
  /* A path is whatever bytes the system takes. */
  if (variable->type == TYPE_PATH)
    return TRUE;
  if (value->type == MR_TYPE_DATE || value->type == MR_TYPE_TIMESTAMP)
    return parse_date (run, variable, text, arena, value, error);
  if (value->type == MR_TYPE_BOOLEAN && run->params.lenient_contexts) {
    value->integer = g_ascii_strcasecmp (text, "true") == 0 || strcmp (text, "1") == 0;
    return TRUE;
  }
  if (mr_type_storage (value->type) == MR_STORAGE_REAL && run->params.lenient_contexts)
    value->text = mr_real_drop_letter (value->text);

  const char *reason = mr_value_parse (value->type, value->text, &(MrSpelling){ 0 }, arena, value);
  return !reason || mr_fail (error, MR_ERROR_INVALID, "%s", reason);
}

static gboolean
set_text (MrRun *run, const Variable *variable, const char *text, GError **error)
{
  g_autoptr (MrArena) arena = mr_arena_new ();
  MrValue value;

  if (!text || (!*text && type_of (variable) != MR_TYPE_STRING)
      || (run->params.lenient_contexts && strcmp (text, LENIENT_NULL) == 0))
    return set_null (run, variable);
  if (!parse (run, variable, text, arena, &value, error))
    return FALSE;
  mr_env_set_context (run->env, variable->name, &value);
  return TRUE;
}

gboolean
mr_step_set_context (MrStep *step, const char *name, const char *text, GError **error)
{
  const Variable *variable = g_hash_table_lookup (step->run->contexts, name);

  return set_text (step->run,
                   variable ? variable : &(Variable){ .name = (char *) name, .type = MR_TYPE_STRING }, text,
                   error);
}

char *
mr_step_spell_context (const MrStep *step, const char *name)
{
  const MrRun *run = step->run;
  const Variable *variable = g_hash_table_lookup (run->contexts, name);
  const MrValue *value = mr_env_context (run->env, name);
  const char *source = variable && variable->pattern  ? variable->pattern
                       : run->params.lenient_contexts ? LENIENT_PATTERN
                                                      : NULL;
  g_autoptr (MrDatePattern) pattern = source ? mr_date_pattern_new (source, NULL) : NULL;
  g_autoptr (MrArena) arena = mr_arena_new ();

  if (value->null)
    return NULL;

  MrText text = mr_value_format (
      value, &(MrSpelling){ .pattern = pattern, .zone = mr_env_settings (run->env)->zone }, arena);
  return g_strndup (text.data, text.size);
}

/* The names that steps have set, and that the job does not declare. */
static GPtrArray *
list_undeclared (const MrRun *run)
{
  g_autofree const char **all = mr_env_context_names (run->env);
  GPtrArray *names = g_ptr_array_new ();

  for (const char **name = all; *name; name++)
    if (!g_hash_table_contains (run->contexts, *name))
      g_ptr_array_add (names, (char *) *name);
  g_ptr_array_sort (names, mr_compare_strings);
  return names;
}

const char **
mr_step_context_names (const MrStep *step)
{
  const GPtrArray *variables = step->run->variables;
  GPtrArray *names = list_undeclared (step->run);

  for (guint i = 0; i < variables->len; i++)
    g_ptr_array_insert (names, (int) i, ((const Variable *) variables->pdata[i])->name);
  g_ptr_array_add (names, NULL);
  return (const char **) g_ptr_array_free (names, FALSE);
}

static gboolean
set_initial_text (MrRun *run, const Variable *variable, const char *text, GError **error)
{
  g_autoptr (GError) reason = NULL;

  if (!run->params.lenient_contexts)
    return set_text (run, variable, text, error);
  if (set_text (run, variable, text, &reason))
    return TRUE;
  if (run->executes)
    mr_run_log (run, MR_LOG_WARNING, "Null value will be used for context parameter %s: %s", variable->name,
                reason->message);
  return set_null (run, variable);
}

/* Wherever an expression takes such a path, it still starts from where it was given: the folder of
 * `job_file`, or with NULL the working folder. */
static gboolean
set_given_text (MrRun *run, const Variable *variable, const char *text, const char *job_file, GError **error)
{
  g_autofree char *mapped = mr_path_map (text, run->options.path_maps);

  if (variable->type != TYPE_PATH || !*text || g_path_is_absolute (text) || strcmp (text, "-") == 0 || mapped)
    return set_initial_text (run, variable, text, error);

  g_autofree char *relative = mr_path_resolve (text, job_file, NULL), *folder = g_get_current_dir ();
  g_autofree char *path =
      g_path_is_absolute (relative) ? g_strdup (relative) : g_build_filename (folder, relative, NULL);
  return set_initial_text (run, variable, path, error);
}

/* The last value that the list gives the variable, or NULL. */
static const char *
find_pair (const char *const *pairs, const char *name)
{
  const char *value = NULL;

  for (; pairs && *pairs; pairs++)
    if (g_str_has_prefix (*pairs, name) && (*pairs)[strlen (name)] == '=')
      value = *pairs + strlen (name) + 1;
  return value;
}

static char *
unescape (const char *text)
{
  static const char letters[] = "ntrfb'\\", plain[] = "\n\t\r\f\b'\\";
  GString *result = g_string_new (NULL);

  for (; *text; text++) {
    const char *letter = *text == '\\' && text[1] ? strchr (letters, text[1]) : NULL;

    g_string_append_c (result, letter ? plain[letter - letters] : *text);
    text += letter != NULL;
  }
  return g_string_free (result, FALSE);
}

/* What the command line gives the variable, or NULL. */
static char *
typed_value (const MrRun *run, const char *name)
{
  const char *plain = find_pair (run->options.contexts, name);
  const char *escaped = find_pair (run->options.context_params, name);

  return plain || !escaped              ? g_strdup (plain)
         : run->params.lenient_contexts ? unescape (escaped)
                                        : g_strdup (escaped);
}

static gboolean
set_given (MrRun *run, const Variable *variable, const MrValue *value, gboolean typed, GError **error)
{
  if (value->null)
    return set_null (run, variable);
  if (((int) value->type == variable->type || variable->type == MR_TYPE_OBJECT)
      && !(typed && value->type == MR_TYPE_STRING)) {
    mr_env_set_context (run->env, variable->name, value);
    return TRUE;
  }

  g_autoptr (MrArena) arena = mr_arena_new ();
  g_autoptr (MrDatePattern) pattern =
      run->params.lenient_contexts ? mr_date_pattern_new (LENIENT_PATTERN, NULL) : NULL;
  MrText text = mr_value_format (
      value, &(MrSpelling){ .pattern = pattern, .zone = mr_env_settings (run->env)->zone }, arena);
  return set_given_text (run, variable, mr_text_to_string (text, arena),
                         typed || !run->caller->job->file ? run->options.origin : run->caller->job->file,
                         error);
}

/* A whole context takes along what its job was given and has no variable for. Gives whether there is a value.
 */
static gboolean
find_passed (const MrRun *run, const char *name, MrValue *value, MrArena *arena)
{
  for (; run->call; run = run->caller) {
    const MrValue *found = run->call->whole_context ? mr_env_context (run->caller->env, name) : NULL;

    for (guint i = 0; i < run->call->n_arguments; i++)
      if (strcmp (run->call->arguments[i].name, name) == 0)
        found = &run->call->arguments[i].value;
    if (found)
      *value = *found;
    if (found || !run->call->whole_context)
      return found != NULL;
  }

  g_autofree char *typed = typed_value (run, name);
  if (typed)
    *value = (MrValue){ .type = MR_TYPE_STRING, .text = mr_text_copy (mr_text_of (typed), arena) };
  return typed != NULL;
}

/* Whether the value is the one that the command line gave, so that a path in it starts from the working
 * folder. */
static gboolean
is_typed (const MrRun *run, const char *name)
{
  for (guint i = 0; run->call && i < run->call->n_arguments; i++)
    if (strcmp (run->call->arguments[i].name, name) == 0)
      return FALSE;
  return run->call ? run->call->whole_context && is_typed (run->caller, name)
                   : find_pair (run->options.contexts, name) || find_pair (run->options.context_params, name);
}

/* A default is compiled only if it counts, and sees the variables before it. */
static gboolean
set_default (MrRun *run, Variable *variable, GError **error)
{
  static const MrParam param = { .name = "default", .kind = MR_PARAM_TEXT };
  const char *text = run->lacks_set ? NULL : variable->fallback;

  for (guint i = 0; i < variable->sets->len; i++)
    if (g_strcmp0 (((const SetValue *) variable->sets->pdata[i])->set, run->options.context_set) == 0)
      text = ((const SetValue *) variable->sets->pdata[i])->value;
  if (!text)
    return set_null (run, variable);
  if (!variable->initial) {
    MrSetting setting = { .run = run, .node = variable->node, .param = &param, .text = text };

    if (!mr_setting_compile (&setting, NULL, error))
      return FALSE;
    variable->initial =
        mr_run_own (run, g_memdup2 (&setting, sizeof setting), (GDestroyNotify) mr_setting_free);
  }

  g_autofree char *value = mr_setting_evaluate (variable->initial, NULL, 0, error);
  return value && set_initial_text (run, variable, value, error);
}

static gboolean
assign (MrRun *run, Variable *variable, GError **error)
{
  g_autoptr (MrArena) arena = mr_arena_new ();
  gboolean typed = is_typed (run, variable->name);
  MrValue given;

  if (typed)
    g_hash_table_add (run->typed_contexts, variable->name);
  if (find_passed (run, variable->name, &given, arena) ? set_given (run, variable, &given, typed, error)
                                                       : set_default (run, variable, error))
    return TRUE;
  g_prefix_error (error, "context variable %s: ", variable->name);
  return FALSE;
}

/* NULL if the name is among the known ones, which end in NULL. */
static char *
complain_of (const char *what, const char *name, const char *const *known)
{
  if (g_strv_contains (known, name))
    return NULL;

  g_autofree char *hint = mr_suggest (name, known);
  return g_strdup_printf ("the job has no %s \"%s\".%s", what, name, hint);
}

gboolean
mr_contexts_check_name (const MrRun *run, const char *name, GError **error)
{
  g_autofree const char **names = mr_env_context_names (run->env);
  g_autofree char *complaint = complain_of ("context variable", name, names);

  return !complaint || mr_fail (error, MR_ERROR_INVALID, "%s", complaint);
}

gboolean
mr_contexts_assign (MrRun *run, GError **error)
{
  g_autoptr (GPtrArray) undeclared = list_undeclared (run);

  for (guint i = 0; i < undeclared->len; i++)
    mr_env_set_context (run->env, undeclared->pdata[i], NULL);
  g_hash_table_remove_all (run->typed_contexts);
  if (run->lacks_set && run->executes)
    mr_run_log (run, MR_LOG_WARNING, "Could not find the context %s", run->options.context_set);
  for (guint i = 0; i < run->variables->len; i++)
    if (!assign (run, run->variables->pdata[i], error))
      return FALSE;
  return TRUE;
}

static gboolean
declare (MrRun *run, Variable *variable, GError **error)
{
  if (!g_hash_table_insert (run->contexts, variable->name, variable))
    return mr_fail (error, MR_ERROR_INVALID, "it is declared twice");
  g_ptr_array_add (run->variables, variable);

  g_autoptr (MrDatePattern) pattern =
      variable->pattern ? mr_date_pattern_new (variable->pattern, error) : NULL;
  return set_null (run, variable) && (pattern || !variable->pattern);
}

/* A cluster's task has the values that its driver has come to. */
static gboolean
inherits (const MrRun *run)
{
  return run->options.assignment && !run->caller;
}

static void
load_variable (MrRun *run, const MrNode *node)
{
  Variable *variable = mr_run_own (run, g_new0 (Variable, 1), g_free);
  g_autoptr (GError) error = NULL;

  variable->node = node;
  if (!mr_fill (run, NULL, node, mr_context_params, NULL, variable))
    return;
  if (!declare (run, variable, &error))
    g_prefix_error (&error, "context variable %s: ", variable->name);
  if (error || (!inherits (run) && !assign (run, variable, &error)))
    mr_run_remark (run->problems, node, node->line, NULL, "%s", error->message);
}

static void
check_set (MrRun *run)
{
  g_autoptr (GPtrArray) sets = g_ptr_array_new_null_terminated (0, NULL, TRUE);

  g_ptr_array_add (sets, "Default");
  if (strcmp (run->params.context, "Default") != 0)
    g_ptr_array_add (sets, run->params.context);
  for (guint i = 0; i < run->job->children->len; i++) {
    const MrNode *node = run->job->children->pdata[i];

    for (guint k = 0; k < node->children->len && strcmp (node->name, "context") == 0; k++) {
      const char *set = mr_node_get (node->children->pdata[k], "set");

      if (set && !g_ptr_array_find_with_equal_func (sets, set, g_str_equal, NULL))
        g_ptr_array_add (sets, (char *) set);
    }
  }

  g_autofree char *complaint =
      complain_of ("set of contexts", run->options.context_set, (const char *const *) sets->pdata);
  run->lacks_set = complaint && run->params.lenient_contexts;
  if (complaint)
    mr_run_remark (run->lacks_set ? run->notes : run->problems, run->job, 0, NULL, "%s", complaint);
}

static void
check_pairs (MrRun *run, const char *const *pairs)
{
  for (; pairs && *pairs; pairs++) {
    g_autofree char *name = g_strndup (*pairs, strcspn (*pairs, "="));
    g_autoptr (GError) error = NULL;

    if (!mr_contexts_check_name (run, name, &error))
      mr_run_remark (run->params.lenient_contexts ? run->notes : run->problems, run->job, 0, NULL, "%s",
                     error->message);
  }
}

void
mr_contexts_load (MrRun *run)
{
  if (run->options.context_set)
    check_set (run);
  for (guint i = 0; i < run->job->children->len; i++) {
    const MrNode *node = run->job->children->pdata[i];

    if (strcmp (node->name, "context") == 0)
      load_variable (run, node);
  }
  if (inherits (run))
    mr_assignment_set_contexts (run);
  check_pairs (run, run->options.contexts);
  check_pairs (run, run->options.context_params);
}
