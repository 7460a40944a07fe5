/* Takes messages from a queue, each as a transaction. */
#include "components/common/values.h"
#include "components/messages/sender.h"
#include "engine/expr/collections/text-map.h"
#include "engine/run/endless.h"
#include "formats/amqp/writer.h"

/* Brokers keep properties in headers of limited size. */
enum { LONGEST_REASON = 4000 };

enum { MOST_ENTRIES = 10000, LARGEST_MESSAGE = 1 << 28 };

typedef enum { BODY_STRING, BODY_BYTES, BODY_MAP } BodyType;

typedef struct {
  MrEndlessParams endless;
  MrBrokerParams broker;
  char *selector, *failed;
  BodyType body_type;
  gint64 prefetch, largest;

  guint losses; /* the tally */
} Params;

enum {
  BODY,
  ID,
  PROPERTIES,
  CORRELATION_ID,
  REPLY_TO,
  SUBJECT,
  CONTENT_TYPE,
  GROUP,
  CREATED,
  PRIORITY,
  N_COLUMNS
};

typedef struct {
  MrBroker *broker;
  MrSender *aside;
  const MrCancel *stop;

  /* The current message */
  MrArena *arena;
  MrAmqpDelivery delivery;
  MrAmqpMessage message;
  MrValue row[N_COLUMNS];
} State;

static void
list_columns (const Params *params, MrNamedType columns[N_COLUMNS])
{
  static const MrType body_types[] = { MR_TYPE_STRING, MR_TYPE_BYTES, MR_TYPE_OBJECT };
  const MrNamedType all[N_COLUMNS] = {
    [BODY] = { "body", body_types[params->body_type] },
    [ID] = { "id", MR_TYPE_STRING },
    [PROPERTIES] = { "properties", MR_TYPE_OBJECT },
    [CORRELATION_ID] = { "correlation_id", MR_TYPE_STRING },
    [REPLY_TO] = { "reply_to", MR_TYPE_STRING },
    [SUBJECT] = { "subject", MR_TYPE_STRING },
    [CONTENT_TYPE] = { "content_type", MR_TYPE_STRING },
    [GROUP] = { "group", MR_TYPE_STRING },
    [CREATED] = { "created", MR_TYPE_TIMESTAMP },
    [PRIORITY] = { "priority", MR_TYPE_INT },
  };

  memcpy (columns, all, sizeof all);
}

static gboolean
check_failed (const char *address, const char *failed, GError **error)
{
  return g_strcmp0 (address, failed) != 0
         || mr_fail (error, MR_ERROR_INVALID, "failed: it must be another address than that of the messages");
}

static gboolean
input_bind (MrStep *step, GError **error)
{
  Params *params = mr_step_params (step);
  g_autoptr (MrSchema) schema = mr_schema_new ();
  MrNamedType columns[N_COLUMNS];

  list_columns (params, columns);
  for (guint i = 0; i < N_COLUMNS; i++) {
    MrField *field = mr_schema_add (schema, mr_field_new (columns[i].name, columns[i].type));

    if (field->type == MR_TYPE_OBJECT)
      mr_text_map_declare (field);
  }
  mr_step_set_schema (step, 0, schema);
  params->losses = mr_step_add_tally (step, "lost connections");
  return check_failed (mr_step_written (step, "address"), mr_step_written (step, "failed"), error)
         && mr_broker_check (step, &params->broker, error);
}

static guint
prefetch_of (const Params *params)
{
  /* A message that is fetched and given back counts as a failed delivery with some brokers. */
  return (guint) (params->endless.most_items == MR_UNSET
                      ? params->prefetch
                      : MIN (params->prefetch, params->endless.most_items));
}

static gboolean
input_open (MrStep *step, GError **error)
{
  const Params *params = mr_step_params (step);
  State *state = mr_step_state (step);
  MrAmqpLink link = { params->broker.address, .topic = params->broker.topic, .selector = params->selector,
                      .prefetch = prefetch_of (params), .largest = (gsize) params->largest };

  state->arena = mr_arena_new ();
  state->aside = mr_sender_new (step);
  return check_failed (params->broker.address, params->failed, error)
         && (state->broker = mr_broker_new (step, &params->broker, &link, G_MAXINT64, error));
}

/* From a message to its row */

static MrValue
value_of (MrType type, MrText text)
{
  return (MrValue){ .type = type, .null = !text.data, .text = text };
}

static MrValue
map_of (MrStep *step, MrAmqpAtom entries, MrArena *arena)
{
  MrValue map = mr_text_map_new (mr_step_env (step), arena);

  for (MrAmqpAtom name, value; mr_amqp_atom_next (&entries, &name) && mr_amqp_atom_next (&entries, &value);)
    mr_text_map_put (mr_step_env (step), map, mr_amqp_atom_text (&name, arena),
                     mr_amqp_atom_text (&value, arena), arena);
  return map;
}

/* Gives NULL, or why not. */
static const char *
read_body (MrStep *step, MrValue *body)
{
  BodyType type = ((const Params *) mr_step_params (step))->body_type;
  const State *state = mr_step_state (step);
  MrAmqpAtom map;
  MrText bytes;

  if (type == BODY_MAP) {
    const char *reason = mr_amqp_body_map (&state->message, &map);

    if (!reason && map.count > 2 * MOST_ENTRIES)
      return "its body has more than 10,000 entries";
    *body = reason || mr_amqp_atom_is_null (&map) ? value_of (MR_TYPE_OBJECT, (MrText){ 0 })
                                                  : map_of (step, map, state->arena);
    return reason ? mr_arena_printf (state->arena, "%s, but body-type is \"map\"", reason) : NULL;
  }

  const char *reason = mr_amqp_body_bytes (&state->message, state->arena, &bytes);
  *body = value_of (type == BODY_BYTES ? MR_TYPE_BYTES : MR_TYPE_STRING, bytes);
  if (reason)
    return mr_arena_printf (state->arena, "%s. Text and bytes can be read, and a map with body-type=\"map\"",
                            reason);
  if (type == BODY_STRING && bytes.size && !mr_amqp_is_text (bytes, state->arena))
    return mr_arena_printf (state->arena, "its body, %s, is not UTF-8. body-type=\"bytes\" takes any bytes",
                            mr_text_show_bytes (bytes, 16, state->arena));
  return NULL;
}

static void
read_fields (MrStep *step)
{
  enum { USUAL_PRIORITY = 4 };
  static const MrAmqpField texts[] = {
    [REPLY_TO] = MR_AMQP_REPLY_TO,
    [SUBJECT] = MR_AMQP_SUBJECT,
    [CONTENT_TYPE] = MR_AMQP_CONTENT_TYPE,
    [GROUP] = MR_AMQP_GROUP,
  };
  State *state = mr_step_state (step);
  const MrAmqpAtom *fields = state->message.fields, *priority = &state->message.header[MR_AMQP_PRIORITY];
  MrValue *row = state->row;

  row[ID] = value_of (MR_TYPE_STRING, mr_amqp_id_text (&fields[MR_AMQP_ID], state->arena));
  row[CORRELATION_ID] =
      value_of (MR_TYPE_STRING, mr_amqp_id_text (&fields[MR_AMQP_CORRELATION_ID], state->arena));
  for (guint column = REPLY_TO; column <= GROUP; column++)
    row[column] = value_of (MR_TYPE_STRING, mr_amqp_atom_text (&fields[texts[column]], state->arena));
  row[CREATED] = mr_whole_value (MR_TYPE_TIMESTAMP, 0);
  row[CREATED].null =
      !mr_amqp_atom_time (&fields[MR_AMQP_CREATED], &row[CREATED].integer) || !row[CREATED].integer;
  row[PRIORITY] = mr_whole_value (
      MR_TYPE_INT, priority->code == MR_AMQP_UBYTE ? (gint64) mr_amqp_atom_bits (priority) : USUAL_PRIORITY);
}

static gboolean
is_cut (const State *state)
{
  return state->delivery.size > state->delivery.bytes.size;
}

static gboolean
is_too_large (const MrStep *step)
{
  return ((const State *) mr_step_state (step))->delivery.size
         > (guint64) ((const Params *) mr_step_params (step))->largest;
}

static MrArrival
read_item (MrStep *step)
{
  State *state = mr_step_state (step);
  MrArena *arena = state->arena;
  MrArrival item = { mr_broker_origin (state->broker), .name = "a message without an id" };

  mr_amqp_message_read (state->delivery.bytes, &state->message);
  read_fields (step);
  item.id = mr_amqp_id_key (&state->message.fields[MR_AMQP_ID], arena);
  if (item.id.size)
    item.name = mr_arena_printf (arena, "the message %s", mr_text_show (state->row[ID].text, arena));
  if (is_too_large (step))
    item.defect = mr_arena_printf (arena, "it has %" G_GUINT64_FORMAT " bytes, which is more than max-size",
                                   state->delivery.size);
  else if (state->message.is_damaged)
    item.defect = "it is not a well-formed AMQP 1.0 message";
  else if (state->message.properties.count > 2 * MOST_ENTRIES)
    item.defect = "it has more than 10,000 properties";
  else
    item.defect = read_body (step, &state->row[BODY]);
  return item;
}

static void
input_push (MrStep *step, MrTask *task, const MrBatch *batch)
{
  const State *state = mr_step_state (step);
  MrNamedType columns[N_COLUMNS];
  MrValue row[N_COLUMNS];

  /* Code may change a map, so each attempt has its own. */
  memcpy (row, state->row, sizeof row);
  row[PROPERTIES] = map_of (step, state->message.properties, mr_task_arena (task));
  if (row[BODY].type == MR_TYPE_OBJECT)
    read_body (step, &row[BODY]);
  list_columns (mr_step_params (step), columns);
  mr_give_values (task, batch, columns, N_COLUMNS, row);
}

/* The engine's calls */

static gboolean
input_sets_aside (const MrStep *step)
{
  const char *failed = ((const Params *) mr_step_params (step))->failed;

  return failed && *failed;
}

static MrNext
input_next (MrStep *step, gint64 millis, const MrCancel *stop, MrArrival *item, GError **error)
{
  State *state = mr_step_state (step);
  MrBroker *broker = state->broker;
  GError *cause = NULL;

  state->stop = stop;
  mr_arena_reset (state->arena);
  switch (mr_broker_reach (broker, millis, stop, error)) {
  case MR_BROKER_READY:
    break;
  case MR_BROKER_NO_QUEUE:
    return MR_NEXT_IDLE;
  case MR_BROKER_ATTACHED:
  case MR_BROKER_AWAY:
    return MR_NEXT_BUSY;
  default:
    return MR_NEXT_FAILED;
  }
  if (!mr_broker_driver (broker)->receive (mr_broker_connection (broker), millis, stop, &state->delivery,
                                           &cause)) {
    if (cause->domain == MR_AMQP_ERROR)
      mr_endless_count (step, ((const Params *) mr_step_params (step))->losses);
    return mr_broker_lose (broker, cause, error) ? MR_NEXT_BUSY : MR_NEXT_FAILED;
  }
  if (!state->delivery.bytes.data)
    return MR_NEXT_IDLE;
  /* To be moved it must be whole, so it is fetched again, alone. */
  if (is_cut (state) && state->delivery.size <= LARGEST_MESSAGE && input_sets_aside (step)) {
    mr_broker_set_limits (broker, 1, LARGEST_MESSAGE);
    return MR_NEXT_BUSY;
  }
  *item = read_item (step);
  return MR_NEXT_ITEM;
}

static gboolean
input_acknowledge (MrStep *step, GError **error)
{
  MrBroker *broker = ((const State *) mr_step_state (step))->broker;

  mr_broker_driver (broker)->accept (mr_broker_connection (broker));
  mr_broker_note_progress (broker);
  return TRUE;
}

static gboolean
input_set_aside (MrStep *step, const char *reason, GError **error)
{
  const Params *params = mr_step_params (step);
  const State *state = mr_step_state (step);
  g_autofree char *brief = g_utf8_make_valid (reason, (gssize) MIN (strlen (reason), LONGEST_REASON));
  MrAmqpEntry why[] = { { mr_text_of ("FailureReason"), mr_text_value (brief) },
                        { mr_text_of ("FailureAddress"), mr_text_value (params->broker.address) } };
  g_autoptr (GString) copy = g_string_new (NULL);
  MrBrokerParams queue = params->broker;

  if (is_cut (state))
    return mr_fail (error, MR_ERROR_DATA,
                    "a message beyond 256 MiB cannot be set aside, and stays on its queue");
  queue.topic = FALSE;
  mr_amqp_write_copy (copy, &state->message, (MrAmqpEntries){ why, G_N_ELEMENTS (why) });
  if (!mr_sender_open (state->aside, &queue, params->failed, TRUE, state->stop, error)
      || !mr_sender_add (state->aside, (MrText){ copy->str, copy->len }, error)
      || !mr_sender_flush (state->aside, error) || !input_acknowledge (step, error))
    return FALSE;
  if (is_too_large (step))
    mr_broker_set_limits (state->broker, prefetch_of (params), (gsize) params->largest);
  return TRUE;
}

static void
input_close (MrStep *step)
{
  State *state = mr_step_state (step);

  g_clear_pointer (&state->broker, mr_broker_free);
  mr_sender_free (state->aside);
  mr_arena_free (state->arena);
}

static const MrEndlessKind input_kind = {
  .foreign = TRUE,
  .next = input_next,
  .acknowledge = input_acknowledge,
  .sets_aside = input_sets_aside,
  .set_aside = input_set_aside,
};

static const MrParam input_params[] = {
  { MR_INCLUDE (Params, broker, mr_broker_params) },
  { .name = "body-type",
    MR_CHOICE (Params, body_type, MR_CHOICES ("string", "bytes", "map")),
    .fallback = "string",
    .early = TRUE,
    .doc = "The type of the column body. Either of the first two takes both text and bytes messages." },
  { .name = "selector",
    MR_TEXT (Params, selector),
    .doc = "A JMS selector, such as Region = 'north'. A broker that has none is an error." },
  { .name = "failed",
    MR_TEXT (Params, failed),
    .doc =
        "The address of a queue to which a message that fails is moved, with the reason. Without it, such a "
        "message ends the job and stays where it is." },
  { MR_INCLUDE (Params, endless, mr_endless_params) },
  { .name = "prefetch",
    MR_INTEGER (Params, prefetch, 1, 10000),
    .fallback = "16",
    .doc = "The most messages that it holds at once, and so keeps from other receivers." },
  { .name = "max-size",
    MR_INTEGER (Params, largest, 1, LARGEST_MESSAGE),
    .fallback = "16777216",
    .doc = "The most bytes in a message. A larger one fails." },
  { .name = NULL },
};

const MrComponent mr_message_input = {
  .name = "message-input",
  .summary = "Take messages from an AMQP 1.0 queue, each as a transaction.",
  .family = "messages",
  .outside_effects = TRUE,
  .outputs =
      MR_PORTS ({ .name = "out",
                  .doc = "A row for each: its body, id, properties, correlation_id, reply_to, subject, "
                         "content_type, group, created and priority." }),
  .params_size = sizeof (Params),
  .params = input_params,
  .state_size = sizeof (State),
  MR_ENDLESS (&input_kind),
  .bind = input_bind,
  .open = input_open,
  .push = input_push,
  .close = input_close,
};
