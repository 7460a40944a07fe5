/* Sends a message for each row. The messages wait on a tape until the subjob commits, since not every broker
 * has transactions. */
#include "components/messages/sender.h"
#include "engine/data/convert.h"
#include "engine/expr/collections/text-map.h"
#include "engine/io/unique.h"
#include "engine/run/shared.h"
#include "engine/run/transaction.h"
#include "engine/store/tape.h"
#include "formats/amqp/writer.h"

enum { TAPE_MEMORY = 4 << 20, TAPE_BATCH = 512, LARGEST_MESSAGE = 1 << 30 };

typedef enum { BODY_STRING, BODY_BYTES, BODY_MAP } BodyType;

typedef struct {
  const MrNode *node;
  char *name, *source;
  const MrExpr *expr;
} Property;

typedef struct {
  MrBrokerParams broker;
  char *body_source;
  int body_type;
  MrExpr *fields[MR_AMQP_N_FIELDS];
  MrExpr *copied;        /* a map of properties */
  GPtrArray *properties; /* of Property */
  gboolean durable;
  gint64 priority, time_to_live;

  const MrExpr *body; /* NULL for a map */
  MrSender *sender;   /* it outlives the subjob, so that transactions and turns share a connection */
} Params;

typedef struct {
  MrTape *tape;
  MrArena *arena;
  GString *encoded, *id;
  gsize id_start; /* the size of what all ids share */
  guint64 count;
} State;

/* The messages of one batch, by row. */
typedef struct {
  MrStep *step;
  MrRows rows;
  MrAmqpDraft *drafts;
} Drafts;

/* Binding */

static const MrExpr *
adopt_flat (MrStep *step, MrExpr *expr, GError **error)
{
  g_autoptr (MrField) field = expr ? mr_expr_field (mr_step_adopt (step, expr), "") : NULL;

  if (field && field->members)
    return mr_fail (error, MR_ERROR_INVALID, "it is a group or a table. build-json-field makes text of one"),
           NULL;
  return expr;
}

static gboolean
bind_map (MrStep *step, GError **error)
{
  const MrSchema *input = mr_step_input (step);

  if (((const Params *) mr_step_params (step))->body_source)
    return mr_fail (error, MR_ERROR_INVALID, "body: a map is made of the columns, and takes no body");
  for (guint i = 0; i < input->count; i++)
    if (input->fields[i]->members)
      return mr_fail (error, MR_ERROR_INVALID, "%s is a group or a table, which a map cannot hold",
                      input->fields[i]->name);
  return TRUE;
}

static gboolean
bind_body (MrStep *step, GError **error)
{
  Params *params = mr_step_params (step);
  const MrSchema *input = mr_step_input (step);
  g_autoptr (MrScope) scope = mr_step_scope (step);
  int column = input->count == 1 ? 0 : mr_schema_find (input, "body");

  if (params->body_type == BODY_MAP)
    return bind_map (step, error);
  if (!params->body_source && column < 0)
    return mr_fail (error, MR_ERROR_INVALID,
                    "body is needed, unless the input has only one column, or one that is called body");
  params->body = adopt_flat (step,
                             params->body_source
                                 ? mr_expr_compile (scope, params->body_source, error)
                                 : mr_expr_compile_name (scope, input->fields[column]->name, NULL, error),
                             error);
  g_prefix_error (error, "body: ");
  return params->body != NULL;
}

static gboolean
bind_property (MrStep *step, guint number, GError **error)
{
  const GPtrArray *all = ((const Params *) mr_step_params (step))->properties;
  Property *property = all->pdata[number];
  g_autoptr (MrScope) scope = mr_step_scope (step);

  for (guint i = 0; i < number; i++)
    if (g_str_equal (property->name, ((const Property *) all->pdata[i])->name))
      return mr_fail (error, MR_ERROR_INVALID, "the property %s is given twice", property->name);
  property->expr = adopt_flat (step,
                               property->source ? mr_expr_compile (scope, property->source, error)
                                                : mr_expr_compile_name (scope, property->name, NULL, error),
                               error);
  g_prefix_error (error, "the property %s: ", property->name);
  return property->expr != NULL;
}

static gboolean
output_bind (MrStep *step, GError **error)
{
  Params *params = mr_step_params (step);

  for (guint i = 0; i < params->properties->len; i++)
    if (!bind_property (step, i, error))
      return mr_step_blame (step, ((const Property *) params->properties->pdata[i])->node);
  params->sender = mr_step_own (step, mr_sender_new (step), (GDestroyNotify) mr_sender_free);
  mr_step_ask_for_workspace (step);
  return bind_body (step, error) && mr_broker_check (step, &params->broker, error);
}

static void
output_need (MrStep *step)
{
  const Params *params = mr_step_params (step);

  mr_step_need_for (step, 0);
  for (guint i = 0; !params->body && i < mr_step_input (step)->count; i++)
    mr_step_need (step, i);
}

/* From rows to drafts, on any thread */

typedef struct {
  MrTask *task;
  MrSpelling spelling;
  MrRows rows; /* those that are still good */
} Maker;

static MrColumn
evaluate (Maker *maker, const MrExpr *expr)
{
  return expr ? mr_expr_eval (expr, mr_task_frame (maker->task), &maker->rows) : (MrColumn){ 0 };
}

static void
refuse (Maker *maker, guint32 row, const char *reason)
{
  mr_faults_add (mr_task_faults (maker->task), mr_task_arena (maker->task),
                 (MrFault){ row, .reason = reason });
}

static MrValue
as_text (Maker *maker, guint32 row, MrValue value)
{
  MrArena *arena = mr_task_arena (maker->task);
  MrText text = value.null ? (MrText){ 0 } : mr_value_format (&value, &maker->spelling, arena);

  if (text.size && !mr_amqp_is_text (text, arena))
    refuse (maker, row, "half of a surrogate pair cannot be sent as text");
  return (MrValue){ .type = MR_TYPE_STRING, .null = value.null, .text = text };
}

/* JMS has no decimals and no dates, and their text loses nothing. */
static MrValue
as_jms (Maker *maker, guint32 row, MrValue value)
{
  gboolean is_native =
      (value.type >= MR_TYPE_BOOLEAN && value.type <= MR_TYPE_DOUBLE) || value.type == MR_TYPE_BYTES;

  return is_native ? value : as_text (maker, row, value);
}

static void
draft_fields (Maker *maker, const MrExpr *expr, MrAmqpField field, MrAmqpDraft *drafts)
{
  MrColumn column = evaluate (maker, expr);

  MR_EACH_ROW (row, maker->rows)
    drafts[row].fields[field] = as_text (maker, row, mr_column_get (&column, row)).text;
}

static void
draft_bodies (Maker *maker, const Params *params, MrAmqpDraft *drafts)
{
  MrArena *arena = mr_task_arena (maker->task);
  MrColumn column = evaluate (maker, params->body);
  MrValue *bodies = mr_arena_array (arena, MrValue, column.length);

  MR_EACH_ROW (row, maker->rows) {
    MrValue body = mr_column_get (&column, row);

    if (body.type != MR_TYPE_BYTES)
      body = as_text (maker, row, body);
    else if (params->body_type == BODY_STRING && !body.null && !mr_amqp_is_text (body.text, arena))
      refuse (maker, row, "the body is not UTF-8, so it cannot be sent as text");
    if (params->body_type != MR_UNSET)
      body.type = params->body_type == BODY_BYTES ? MR_TYPE_BYTES : MR_TYPE_STRING;
    bodies[row] = body;
    drafts[row].body = &bodies[row];
  }
}

static void
draft_maps (Maker *maker, const MrSchema *schema, const MrBatch *batch, MrAmqpDraft *drafts)
{
  MR_EACH_ROW (row, maker->rows) {
    MrAmqpEntry *entries = mr_arena_array (mr_task_arena (maker->task), MrAmqpEntry, schema->count);

    for (guint i = 0; i < schema->count; i++)
      entries[i] = (MrAmqpEntry){ mr_text_of (schema->fields[i]->name),
                                  as_jms (maker, row, mr_column_get (&batch->columns[i], row)) };
    drafts[row].map = (MrAmqpEntries){ entries, schema->count };
  }
}

static gboolean
is_listed (const GPtrArray *properties, MrText name)
{
  for (guint i = 0; i < properties->len; i++)
    if (mr_text_equal (name, mr_text_of (((const Property *) properties->pdata[i])->name)))
      return TRUE;
  return FALSE;
}

static void
draft_properties (Maker *maker, const Params *params, MrAmqpDraft *drafts)
{
  const GPtrArray *listed = params->properties;
  MrArena *arena = mr_task_arena (maker->task);
  MrColumn maps = evaluate (maker, params->copied), *columns = mr_arena_array (arena, MrColumn, listed->len);

  for (guint i = 0; i < listed->len; i++)
    columns[i] = evaluate (maker, ((const Property *) listed->pdata[i])->expr);
  MR_EACH_ROW (row, maker->rows) {
    guint n_pairs = 0, count = 0;
    const MrValue *pairs = NULL;

    if (params->copied && !mr_map_list_pairs (mr_column_get (&maps, row), arena, &pairs, &n_pairs))
      refuse (maker, row, "properties: it is not a map");

    MrAmqpEntry *entries = mr_arena_array (arena, MrAmqpEntry, n_pairs + listed->len);
    for (guint i = 0; i < n_pairs; i++) {
      MrValue name = as_text (maker, row, pairs[2 * i]);

      if (!name.null && !is_listed (listed, name.text))
        entries[count++] = (MrAmqpEntry){ name.text, as_jms (maker, row, pairs[2 * i + 1]) };
    }
    for (guint i = 0; i < listed->len; i++) {
      MrValue value = mr_column_get (&columns[i], row);

      if (!value.null)
        entries[count++] = (MrAmqpEntry){ mr_text_of (((const Property *) listed->pdata[i])->name),
                                          as_jms (maker, row, value) };
    }
    drafts[row].properties = (MrAmqpEntries){ entries, count };
  }
}

/* From drafts to the tape, in order */

static gboolean
record (State *state, MrAmqpDraft *draft, GError **error)
{
  char number[24], *digits = number + sizeof number;

  for (guint64 rest = ++state->count; rest; rest /= 10)
    *--digits = (char) ('0' + rest % 10);
  g_string_append_len (g_string_truncate (state->id, state->id_start), digits,
                       number + sizeof number - digits);
  if (!draft->fields[MR_AMQP_ID].size)
    draft->fields[MR_AMQP_ID] = (MrText){ state->id->str, state->id->len };
  mr_amqp_write (g_string_truncate (state->encoded, 0), draft);
  if (state->encoded->len > LARGEST_MESSAGE)
    return mr_fail (error, MR_ERROR_DATA, "message %" G_GUINT64_FORMAT " is larger than 1 GiB", state->count);
  mr_arena_reset (state->arena);

  MrText padded = mr_text_copy ((MrText){ state->encoded->str, state->encoded->len }, state->arena);
  return mr_tape_append (state->tape, &padded, 1, error);
}

static gboolean
record_all (void *data, guint32 first, guint32 end, GError **error)
{
  const Drafts *self = data;

  for (guint32 i = first; i < end; i++)
    if (!record (mr_step_state (self->step), &self->drafts[mr_rows_at (self->rows, i)], error))
      return FALSE;
  return TRUE;
}

static void
output_push (MrStep *step, MrTask *task, const MrBatch *batch)
{
  const Params *params = mr_step_params (step);
  MrArena *arena = mr_task_arena (task);
  guint32 first_fault = mr_task_faults (task)->count;
  Maker maker = { task, { .zone = mr_env_settings (mr_step_env (step))->zone }, batch->rows };
  MrAmqpDraft *drafts = mr_arena_array (arena, MrAmqpDraft, batch->length);
  MrAmqpDraft blank = { params->durable, params->priority, params->time_to_live,
                        .created = g_get_real_time () / 1000 };

  MR_EACH_ROW (row, maker.rows)
    drafts[row] = blank;
  if (params->body)
    draft_bodies (&maker, params, drafts);
  else
    draft_maps (&maker, mr_step_input (step), batch, drafts);
  for (MrAmqpField field = 0; field < MR_AMQP_N_FIELDS; field++)
    if (params->fields[field])
      draft_fields (&maker, params->fields[field], field, drafts);
  if (params->copied || params->properties->len)
    draft_properties (&maker, params, drafts);

  Drafts *made = mr_arena_array (arena, Drafts, 1);
  *made = (Drafts){ step, mr_faults_spare (mr_task_faults (task), first_fault, maker.rows, arena), drafts };
  mr_task_hand_over (task, made->rows, record_all, made);
  mr_task_emit (task, 0, mr_batch_select (batch, made->rows));
}

/* The subjob */

static gboolean
output_open (MrStep *step, GError **error)
{
  const Params *params = mr_step_params (step);
  State *state = mr_step_state (step);
  MrWorkspace *workspace = mr_step_workspace (step);
  MrLedgerKey key;
  g_autofree char *stem =
      mr_step_write_key (step, &key) ? g_strdup (mr_ledger_key_spell (&key).digits) : mr_unique_uuid ();

  state->arena = mr_arena_new ();
  state->encoded = g_string_new (NULL);
  state->id = g_string_append_c (g_string_new (stem), '-');
  state->id_start = state->id->len;
  if (params->time_to_live == 0 || params->time_to_live > G_MAXUINT32)
    return mr_fail (error, MR_ERROR_INVALID, "time-to-live: it must be from 1ms to 49d");
  /* The tape is read in the commit, which a stop does not interrupt. */
  workspace->cancel = NULL;
  state->tape = mr_tape_new (workspace, MIN (workspace->memory, TAPE_MEMORY), error);
  return state->tape
         && mr_sender_open (params->sender, &params->broker, params->broker.address, params->durable,
                            mr_step_run_cancel (step), error);
}

static gboolean
output_prepare (MrStep *step, GError **error)
{
  const State *state = mr_step_state (step);

  return mr_tape_finish (state->tape, error)
         && mr_sender_flush (((const Params *) mr_step_params (step))->sender, error);
}

static gboolean
send_tape (const State *state, MrSender *sender, GError **error)
{
  for (guint32 count = 1; count > 0;) {
    mr_arena_reset (state->arena);

    const MrText *messages = mr_tape_read (state->tape, TAPE_BATCH, state->arena, &count, error);
    if (!messages)
      return FALSE;
    for (guint32 i = 0; i < count; i++)
      if (!mr_sender_add (sender, messages[i], error))
        return FALSE;
  }
  return mr_sender_flush (sender, error);
}

static gboolean
output_commit (MrStep *step, GError **error)
{
  MrSender *sender = ((const Params *) mr_step_params (step))->sender;
  const State *state = mr_step_state (step);

  if (send_tape (state, sender, error))
    return TRUE;
  mr_step_warn (step,
                "the broker has confirmed the first %" G_GUINT64_FORMAT " of %" G_GUINT64_FORMAT
                " messages, and may have more",
                mr_sender_confirmed (sender), state->count);
  return FALSE;
}

static void
output_close (MrStep *step)
{
  State *state = mr_step_state (step);

  mr_tape_free (state->tape);
  mr_arena_free (state->arena);
  g_string_free (state->encoded, TRUE);
  g_string_free (state->id, TRUE);
}

static const MrParam property_params[] = {
  { .name = "name", MR_TEXT (Property, name), .required = TRUE, .early = TRUE, .doc = "Its name." },
  { .name = "value",
    MR_SOURCE (Property, source),
    .defaults_to_name = TRUE,
    .doc = "An expression; by default the column of that name. A null leaves the property out." },
  { .name = NULL },
};

#define FIELD(field) MR_EXPR (Params, fields[field], MR_TYPE_OBJECT)

static const MrParam output_params[] = {
  { MR_INCLUDE (Params, broker, mr_broker_params) },
  { .name = "body",
    MR_SOURCE (Params, body_source),
    .main = TRUE,
    .doc = "An expression; by default the only column, or the one that is called body." },
  { .name = "body-type",
    MR_CHOICE (Params, body_type, MR_CHOICES ("string", "bytes", "map")),
    .early = TRUE,
    .doc =
        "A text message, a bytes message, or a map of all the columns. By default bytes are sent as bytes, "
        "and all else as text." },
  { .name = "message-id",
    FIELD (MR_AMQP_ID),
    .doc = "An expression. By default each has an id of its own, which within a message's transaction is the "
           "same on a redelivery." },
  { .name = "correlation-id",
    FIELD (MR_AMQP_CORRELATION_ID),
    .doc = "An expression: what the message answers." },
  { .name = "reply-to", FIELD (MR_AMQP_REPLY_TO), .doc = "An expression: the address for answers." },
  { .name = "subject", FIELD (MR_AMQP_SUBJECT), .doc = "An expression: JMSType, or RabbitMQ's routing key." },
  { .name = "content-type", FIELD (MR_AMQP_CONTENT_TYPE), .doc = "An expression: the body's media type." },
  { .name = "group", FIELD (MR_AMQP_GROUP), .doc = "An expression: JMSXGroupID." },
  { .name = "property",
    MR_ELEMENTS (Params, properties, Property, property_params),
    .main = TRUE,
    .doc = "A property." },
  { .name = "properties",
    MR_EXPR (Params, copied, MR_TYPE_OBJECT),
    .doc = "An expression: a map of further properties, such as those of a message that was received." },
  { .name = "durable",
    MR_BOOLEAN (Params, durable),
    .fallback = "true",
    .doc = "Whether the messages outlast a restart of the broker, as their queue must too." },
  { .name = "priority",
    MR_INTEGER (Params, priority, 0, 255),
    .doc = "Their priority; brokers take none for 4." },
  { .name = "time-to-live",
    MR_DURATION (Params, time_to_live),
    .doc = "After how long the broker may drop one that nobody has taken." },
  { .name = NULL },
};

const MrComponent mr_message_output = {
  .name = "message-output",
  .summary = "Send a message for each row to an AMQP 1.0 broker, when the subjob commits.",
  .family = "messages",
  .outside_effects = TRUE,
  .inputs = MR_PORTS ({ .name = "from", .optional = TRUE }),
  .outputs = MR_PORTS ({ .name = "out", .doc = "The input rows." }),
  .params_size = sizeof (Params),
  .params = output_params,
  .state_size = sizeof (State),
  .bind = output_bind,
  .need = output_need,
  .open = output_open,
  .push = output_push,
  .prepare = output_prepare,
  .commit = output_commit,
  .close = output_close,
};
