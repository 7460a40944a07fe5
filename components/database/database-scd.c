/* Keeps a slowly changing dimension. Rows are converted in parallel, and written in order. */
#include "components/database/table-writer.h"
#include "engine/data/convert.h"
#include "formats/sql/dimension.h"

typedef struct {
  MrWriterParams writer;
  char *names[MR_N_ROLES]; /* of the columns that have each role */
  char *as_of, *open_end;
  int surrogate, overwrites_history, matches_nulls;

  MrSqlDimensionPlan plan;
} Params;

typedef struct {
  MrWriter writer;
  MrSqlDimensionPlan plan;
  MrSqlDimension *dimension; /* once the table is there */
} State;

/* Binding */

static const char *const role_names[MR_N_ROLES] = {
  [MR_ROLE_KEY] = "keys",
  [MR_ROLE_TYPE_0] = "type-0",
  [MR_ROLE_TYPE_1] = "type-1",
  [MR_ROLE_TYPE_2] = "type-2",
  [MR_ROLE_TYPE_3] = "type-3",
  [MR_ROLE_PREVIOUS] = "type-3",
  [MR_ROLE_SURROGATE] = "surrogate-key",
  [MR_ROLE_START] = "start",
  [MR_ROLE_END] = "end",
  [MR_ROLE_VERSION] = "version",
  [MR_ROLE_ACTIVE] = "active",
};

/* For each target: what it is, and for one of type 3 where its old value goes. */
typedef struct {
  MrStep *step;
  GArray *targets, *roles, *previous;
} Casting;

#define TARGET(casting, number) (&g_array_index ((casting)->targets, MrSqlTarget, (number)))
#define ROLE(casting, number) g_array_index ((casting)->roles, MrSqlRole, (number))

static GArray *
own_array (MrStep *step, guint element_size)
{
  return mr_step_own (step, g_array_new (FALSE, TRUE, element_size), (GDestroyNotify) g_array_unref);
}

/* With a `field` it is a column that the step fills itself, which the input need not have. */
static int
assign (Casting *c, const char *name, MrSqlRole role, const MrField *field, GError **error)
{
  int number = mr_table_params_find (c->targets, name);

  if (number < 0 && field) {
    number = (int) c->targets->len;
    g_array_append_val (c->targets,
                        ((MrSqlTarget){ .name = mr_step_own (c->step, g_strdup (name), g_free) }));
    g_array_set_size (c->roles, c->targets->len);
    g_array_set_size (c->previous, c->targets->len);
  }
  if (number < 0 || (!field && !TARGET (c, number)->field)) {
    g_autofree char *hint = mr_schema_suggest (mr_step_input (c->step), name);

    mr_fail (error, MR_ERROR_INVALID, "%s: the input has no column \"%s\".%s", role_names[role], name, hint);
    return -1;
  }
  if (ROLE (c, number) != MR_ROLE_NONE) {
    mr_fail (error, MR_ERROR_INVALID, "%s is in both %s and %s", name, role_names[ROLE (c, number)],
             role_names[role]);
    return -1;
  }
  ROLE (c, number) = role;
  TARGET (c, number)->field = field ? field : TARGET (c, number)->field;
  return number;
}

static gboolean
assign_pair (Casting *c, char *pair, GError **error)
{
  char *colon = strchr (pair, ':');

  if (!colon)
    return mr_fail (error, MR_ERROR_INVALID,
                    "type-3: write %s:COLUMN, with the column that takes its old value", pair);
  *colon = '\0';

  int current = assign (c, g_strstrip (pair), MR_ROLE_TYPE_3, NULL, error);
  if (current < 0)
    return FALSE;

  MrField *field = mr_step_own (c->step, mr_field_copy (TARGET (c, current)->field, g_strstrip (colon + 1)),
                                (GDestroyNotify) mr_field_unref);
  field->required = FALSE;

  int previous = assign (c, field->name, MR_ROLE_PREVIOUS, field, error);
  g_array_index (c->previous, guint, current) = previous;
  return previous >= 0;
}

static gboolean
assign_list (Casting *c, const char *list, MrSqlRole role, GError **error)
{
  g_auto (GStrv) names = g_strsplit (list ? list : "", ",", -1);

  for (char **name = names; *name; name++)
    if (role == MR_ROLE_TYPE_3 ? !assign_pair (c, *name, error)
                               : assign (c, g_strstrip (*name), role, NULL, error) < 0)
      return FALSE;
  return TRUE;
}

static gboolean
assign_own (Casting *c, const Params *params, MrSqlRole role, GError **error)
{
  MrType type = role == MR_ROLE_SURROGATE ? MR_TYPE_LONG
                : role == MR_ROLE_VERSION ? MR_TYPE_INT
                : role == MR_ROLE_ACTIVE  ? MR_TYPE_BOOLEAN
                                          : params->plan.open_end.type;

  if (!params->names[role])
    return TRUE;

  MrField *field =
      mr_step_own (c->step, mr_field_new (params->names[role], type), (GDestroyNotify) mr_field_unref);
  field->required = role != MR_ROLE_END;
  return assign (c, field->name, role,
                 role == MR_ROLE_SURROGATE && params->surrogate == MR_SURROGATE_INPUT ? NULL : field, error)
         >= 0;
}

static gboolean
keeps_history (const Params *params)
{
  return params->names[MR_ROLE_END] || params->names[MR_ROLE_ACTIVE];
}

static gboolean
assign_rest (Casting *c, const Params *params, GError **error)
{
  for (guint i = 0; i < c->targets->len; i++) {
    const MrSqlTarget *target = TARGET (c, i);

    if (ROLE (c, i) == MR_ROLE_NONE && target->write != MR_SQL_WRITE_NEVER)
      ROLE (c, i) = target->sql || target->write == MR_SQL_WRITE_INSERT        ? MR_ROLE_TYPE_0
                    : keeps_history (params) && !params->names[MR_ROLE_TYPE_2] ? MR_ROLE_TYPE_2
                                                                               : MR_ROLE_TYPE_1;
    if (target->sql && ROLE (c, i) != MR_ROLE_TYPE_0
        && (ROLE (c, i) != MR_ROLE_SURROGATE || params->surrogate != MR_SURROGATE_DATABASE))
      return mr_fail (error, MR_ERROR_INVALID,
                      "%s has \"sql\", so it can only be of type 0, or a surrogate key from the database",
                      target->name);
  }
  return TRUE;
}

/* A table that is made gets an index that starts with the keys. */
static void
choose_indexes (const Casting *c, Params *params)
{
  MrSqlLayout *layout = &params->writer.table.layout;
  GArray *unique = g_array_append_vals (own_array (c->step, sizeof (guint)), layout->keys, layout->n_keys);
  MrSqlRole last = !keeps_history (params)          ? MR_N_ROLES
                   : params->names[MR_ROLE_VERSION] ? MR_ROLE_VERSION
                                                    : MR_ROLE_SURROGATE;
  GArray *primary = own_array (c->step, sizeof (guint));

  for (guint i = 0; i < c->targets->len; i++) {
    if (ROLE (c, i) == last)
      g_array_append_val (unique, i);
    if (ROLE (c, i) == MR_ROLE_SURROGATE)
      g_array_append_val (primary, i);
  }
  layout->primary = (MrSqlIndex){ (const guint *) primary->data, primary->len };
  layout->unique = (MrSqlIndex){ (const guint *) unique->data, unique->len };
  if (primary->len == 0 && !params->matches_nulls) {
    layout->primary = layout->unique;
    layout->unique.count = 0;
  }
}

static gboolean
cast (MrStep *step, Params *params, GError **error)
{
  MrSqlLayout *layout = &params->writer.table.layout;
  Casting c = { step, own_array (step, sizeof (MrSqlTarget)), own_array (step, sizeof (MrSqlRole)),
                own_array (step, sizeof (guint)) };
  gboolean ok = TRUE;

  g_array_append_vals (c.targets, layout->targets, layout->n_targets);
  g_array_set_size (c.roles, layout->n_targets);
  g_array_set_size (c.previous, layout->n_targets);
  for (MrSqlRole role = MR_ROLE_KEY; role <= MR_ROLE_TYPE_3 && ok; role++)
    ok = assign_list (&c, role == MR_ROLE_KEY ? params->writer.table.keys : params->names[role], role, error);
  for (MrSqlRole role = MR_ROLE_SURROGATE; role < MR_N_ROLES && ok; role++)
    ok = assign_own (&c, params, role, error);
  if (!ok || !assign_rest (&c, params, error))
    return FALSE;
  layout->targets = TARGET (&c, 0);
  layout->n_targets = c.targets->len;
  params->plan.roles = &ROLE (&c, 0);
  params->plan.previous = (const guint *) c.previous->data;
  if (!params->writer.table.primary_key)
    choose_indexes (&c, params);
  return TRUE;
}

static gboolean
bind_times (Params *params, GError **error)
{
  const MrSchema *input = mr_flattener_schema (params->writer.table.flattener);
  MrSqlDimensionPlan *plan = &params->plan;
  g_autoptr (MrArena) arena = mr_arena_new ();

  plan->as_of = params->as_of ? mr_schema_find (input, params->as_of) : MR_UNSET;

  MrType type = plan->as_of < 0 ? MR_TYPE_TIMESTAMP : input->fields[plan->as_of]->type;
  if (params->as_of && (plan->as_of < 0 || (type != MR_TYPE_DATE && type != MR_TYPE_TIMESTAMP)))
    return mr_fail (error, MR_ERROR_INVALID, "as-of: the input has no date or timestamp \"%s\"",
                    params->as_of);
  plan->open_end = (MrValue){ .type = type, .null = TRUE };

  const char *why = params->open_end
                        ? mr_value_parse (type, mr_text_copy (mr_text_of (params->open_end), arena),
                                          &(MrSpelling){ .zone = params->writer.link.conversion.zone }, arena,
                                          &plan->open_end)
                        : NULL;
  return !why || mr_fail (error, MR_ERROR_INVALID, "open-end: %s", why);
}

static gboolean
check_choices (const Params *params, GError **error)
{
  gboolean makes_table = params->writer.table.table_action > MR_SQL_TABLE_NONE
                         && params->writer.table.table_action < MR_SQL_TABLE_TRUNCATE;

  if (params->writer.table.layout.n_keys == 0)
    return mr_fail (error, MR_ERROR_INVALID, "it needs \"keys\": list the columns that identify a member");
  if (!keeps_history (params)
      && (params->names[MR_ROLE_TYPE_2] || params->names[MR_ROLE_START] || params->names[MR_ROLE_VERSION]))
    return mr_fail (error, MR_ERROR_INVALID,
                    "to keep versions it needs \"end\" or \"active\", by which the current one is known");
  if (makes_table && keeps_history (params) && !params->names[MR_ROLE_SURROGATE]
      && !params->names[MR_ROLE_VERSION])
    return mr_fail (error, MR_ERROR_INVALID,
                    "to make the table it needs \"surrogate-key\" or \"version\", which tell its rows apart");
  return TRUE;
}

/* Running */

static gboolean
start (MrStep *step, GError **error)
{
  const Params *params = mr_step_params (step);
  State *state = mr_step_state (step);
  gint64 started = g_get_real_time ();

  state->plan = params->plan;
  state->plan.layout = state->writer.layout;
  state->plan.surrogate = params->surrogate;
  state->plan.now = (MrValue){ .type = MR_TYPE_TIMESTAMP, .integer = started - started % G_USEC_PER_SEC };
  state->plan.overwrites_history = params->overwrites_history;
  state->plan.matches_nulls = params->matches_nulls;
  state->plan.goes_on = mr_step_outlasts_bad_rows (step);
  state->plan.conversion = params->writer.link.conversion;
  state->dimension = mr_sql_dimension_new (state->writer.link.session, &state->plan, error);
  return state->dimension != NULL;
}

static void *
convert (MrStep *step, MrTask *task, const MrBatch *batch, const MrColumn *columns)
{
  const State *state = mr_step_state (step);
  MrSqlChanges *changes = mr_arena_array (mr_task_arena (task), MrSqlChanges, 1);

  *changes = mr_sql_dimension_convert (state->dimension, columns, batch->rows, mr_task_arena (task),
                                       mr_task_faults (task));
  return changes;
}

static gboolean
write_batch (MrStep *step, MrTask *task, const MrBatch *batch, void *data, guint64 *counts, GError **error)
{
  const State *state = mr_step_state (step);
  MrSqlChanges *changes = data;

  if (!mr_sql_dimension_write (state->dimension, changes, mr_task_arena (task), mr_task_faults (task), error))
    return FALSE;
  mr_writer_emit (step, task, batch,
                  mr_faults_spare (mr_task_faults (task), 0, batch->rows, mr_task_arena (task)));
  counts[MR_INSERTED] = changes->inserted;
  counts[MR_UPDATED] = changes->updated;
  return TRUE;
}

/* The time of a change is not stored beside `start`, unless a list names it. */
static const char *
unlisted_time (const Params *params)
{
  for (MrSqlRole role = MR_ROLE_KEY; params->as_of && role <= MR_ROLE_TYPE_3; role++) {
    const char *list = role == MR_ROLE_KEY ? params->writer.table.keys : params->names[role];
    g_auto (GStrv) names = g_strsplit_set (list ? list : "", ",:", -1);

    for (char **name = names; *name; name++)
      if (mr_name_equal (g_strstrip (*name), params->as_of))
        return NULL;
  }
  return params->as_of;
}

static gboolean
scd_bind (MrStep *step, GError **error)
{
  static const MrWriterKind kind = { start, convert, write_batch };
  Params *params = mr_step_params (step);

  return mr_writer_bind (step, &kind, unlisted_time (params), error) && check_choices (params, error)
         && bind_times (params, error) && cast (step, params, error);
}

static void
scd_close (MrStep *step)
{
  State *state = mr_step_state (step);

  g_clear_pointer (&state->dimension, mr_sql_dimension_free);
  mr_link_close (&state->writer.link);
}

#define NAMES(name_, role, doc_)                                                                             \
  {                                                                                                          \
    .name = (name_), MR_TEXT (Params, names[role]), .early = TRUE, .holds = MR_HOLDS_COLUMNS, .doc = (doc_)  \
  }

const MrComponent mr_database_scd = {
  .name = "database-scd",
  .summary = "Keep a slowly changing dimension: a table with a row for each version of each key.",
  .family = "databases",
  .outside_effects = TRUE,
  .inputs = MR_PORTS ({ .name = "from" }),
  .outputs = MR_PORTS ({ .name = "out", .doc = "The input rows, whether or not they changed anything." }),
  .params_size = sizeof (Params),
  .params = MR_PARAMS (
      { MR_INCLUDE (Params, writer, mr_writer_params) },
      NAMES ("type-0", MR_ROLE_TYPE_0, "Columns that are set in a new row, and whose changes are ignored."),
      NAMES ("type-1", MR_ROLE_TYPE_1, "Columns that a change overwrites."),
      NAMES ("type-2", MR_ROLE_TYPE_2,
             "Columns of which a change makes a new version. By default, with `end` or `active`, all that no "
             "list names."),
      NAMES (
          "type-3", MR_ROLE_TYPE_3,
          "Pairs such as city:last_city. A change overwrites the first, whose old value goes to the second."),
      NAMES ("surrogate-key", MR_ROLE_SURROGATE, "The column that numbers the table's rows."),
      NAMES ("start", MR_ROLE_START, "The column for when a version became current."),
      NAMES ("end", MR_ROLE_END, "The column for when the next one did."),
      NAMES ("version", MR_ROLE_VERSION, "The column that numbers a key's versions, from 1."),
      NAMES ("active", MR_ROLE_ACTIVE, "The column that is true in the current version."),
      { .name = "surrogate-from",
        MR_CHOICE (Params, surrogate, MR_CHOICES ("next", "database", "input")),
        .fallback = "next",
        .early = TRUE,
        .doc = "Whether a new row's surrogate key follows the table's highest, is left to the database, or "
               "is the input's." },
      { .name = "as-of",
        MR_TEXT (Params, as_of),
        .holds = MR_HOLDS_COLUMN,
        .early = TRUE,
        .doc = "The input's date or timestamp of each change. By default it is when the step starts." },
      { .name = "open-end",
        MR_TEXT (Params, open_end),
        .early = TRUE,
        .doc = "The end of a current version, such as 9999-12-31. By default it is null." },
      { .name = "overwrite",
        MR_CHOICE (Params, overwrites_history, MR_CHOICES ("current", "all")),
        .fallback = "all",
        .doc = "The versions in which a change of type 1 is made." },
      { .name = "null-keys",
        MR_CHOICE (Params, matches_nulls, MR_CHOICES ("reject", "match")),
        .fallback = "reject",
        .early = TRUE,
        .doc = "Whether a null in a key makes a bad row, or is a value like any other." }),
  .state_size = sizeof (State),
  .bind = scd_bind,
  .open = mr_writer_open,
  MR_WRITER_CALLBACKS,
  .close = scd_close,
};
