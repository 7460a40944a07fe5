/* The components of message brokers. Talend speaks each broker's own protocol, and Millrace AMQP 1.0.
 *
 * There is no session to commit: what is sent goes with its subjob's commit, and what is received is
 * acknowledged once its rows are committed. A job is refused where that is not what it asks for. */
#include "jobs/talend/brokers.h"
#include "jobs/talend/mapping.h"
#include "jobs/talend/subjobs.h"

/* A document travels as a serialized Java object. */
static const MrTalendColumn *
jms_content (MrTalendStep *step, const MrTalendSchema *schema)
{
  const MrTalendColumn *column = mr_talend_chooses (step, "PROCESSING_MODE", "CONTENT")
                                     ? mr_talend_needed_column (step, schema, "messageContent")
                                     : NULL;

  if (column && mr_talend_is (column, "Document"))
    mr_talend_problem (step, "a Document as the content is not supported: make it a String");
  return column;
}

static void
refuse_message_ids (MrTalendStep *step)
{
  if (mr_talend_flag (step, "IS_USE_MESSAGE_ID", FALSE)
      && !mr_talend_chooses (step, "MESSAGE_BODY_TYPE", "Map"))
    mr_talend_problem (step, "IS_USE_MESSAGE_ID is not supported");
}

static MrTalendTable
table_if (MrTalendStep *step, const char *box, const char *name, gboolean applies)
{
  return mr_talend_flag (step, box, FALSE) && applies ? mr_talend_table (step, name) : (MrTalendTable){ 0 };
}

/* Receiving */

/* Talend opens such a file once, and here each message commits alone. */
static void
replace_once (MrTalendStep *source, MrTalendStep *writer)
{
  MrNode *box = mr_talend_parameter (writer->element, "APPEND");

  if (mr_talend_flag (writer, "APPEND", FALSE) || mr_talend_flag (writer, "USESTREAM", FALSE) || !box)
    return;
  mr_node_set (box, "value", "true");

  MrNode *node = mr_talend_add_helper (writer, "file-delete", "anew", NULL);
  mr_talend_set_path (writer, node, "file", "FILENAME");
  mr_talend_set (node, "if-missing", "pass", NULL);
  mr_talend_add_trigger (source, source->id, "start", mr_node_get (node, "id"));
}

static gboolean
spans_rows (MrTalendStep *step)
{
  return mr_talend_mentions (
             "tJavaFlex tMemorizeRows tUniqRow tSampleRow tAggregateSortedRow tDenormalizeSortedRow",
             step->kind)
         || (g_str_equal (step->kind, "tHashOutput") && !mr_talend_flag (step, "APPEND", TRUE));
}

/* Goes over the steps that the source's rows reach. */
static void
adapt_followers (MrTalendStep *source)
{
  g_autoptr (GPtrArray) reached = g_ptr_array_new ();

  g_ptr_array_add (reached, source);
  for (guint i = 0; i < reached->len; i++) {
    MrTalendStep *step = reached->pdata[i];

    if (spans_rows (step))
      mr_talend_problem (source, "each message is a transaction, so %s would start anew for each", step->id);
    if (mr_talend_mentions ("tFileOutputDelimited tFileOutputPositional", step->kind))
      replace_once (source, step);
    for (guint j = 0; j < step->outputs->len; j++) {
      MrTalendLink *link = step->outputs->pdata[j];

      if (mr_talend_carries_rows (link) && !g_ptr_array_find (reached, link->target, NULL))
        g_ptr_array_add (reached, link->target);
    }
  }
}

/* A number that is not above zero means no limit. */
static void
set_limit (MrTalendStep *step, MrNode *node, const char *attribute, const char *name, const char *fallback)
{
  const char *java = mr_talend_java_or (step, name, fallback);
  gint64 number = 0;

  if (!g_ascii_string_to_signed (java, 10, G_MININT, G_MAXINT, &number, NULL))
    mr_talend_set (node, attribute,
                   mr_talend_printf (step, "${(%s) > 0 ? (%s) : Integer.MAX_VALUE}", java, java), NULL);
  else if (number > 0)
    mr_talend_set (node, attribute, java, NULL);
}

/* As JMS converts the text of a property or of a map's entry. NULL for a type that it has not. */
static const char *
from_text (MrTalendStep *step, const char *type, const char *text)
{
  if (g_str_equal (type, "Int"))
    type = "Integer";
  if (mr_talend_mentions ("Boolean Byte Short Integer Long Float Double", type))
    return mr_talend_printf (step, "%s.valueOf(%s)", type, text);
  if (g_str_equal (type, "Character"))
    return mr_talend_printf (step, "%s.charAt(0)", text);
  if (!mr_talend_mentions ("String Document", type))
    mr_talend_problem (step, "a value of the type %s cannot be taken from a message", type);
  return text;
}

static const char *
header_value (MrTalendStep *step, const char *header)
{
  static const char *const known[][2] = {
    { "JMSMessageID", "mom.id" },
    { "JMSCorrelationID", "mom.correlation_id" },
    { "JMSType", "mom.subject" },
    { "JMSPriority", "mom.priority" },
    { "JMSTimestamp", "mom.created == null ? 0L : mom.created.getTime()" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (known); i++)
    if (g_str_equal (header, known[i][0]))
      return known[i][1];
  mr_talend_problem (step, "the header %s is not supported", header);
  return NULL;
}

typedef struct {
  MrTalendStep *step;
  const MrTalendSchema *schema;
  const char **values;
} Row;

static Row
row_new (MrTalendStep *step)
{
  const MrTalendSchema *schema = mr_talend_schema (step);

  return (Row){ step, schema, mr_arena_array0 (step->import->arena, const char *, schema->count) };
}

static void
assign (Row row, const char *name, const char *java)
{
  const MrTalendColumn *column = mr_talend_needed_column (row.step, row.schema, name);

  if (column)
    row.values[column - row.schema->columns] = java;
}

static void
route (Row row)
{
  static const MrTalendSchema unknown = { 0 };
  MrTalendStep *step = row.step;

  if (mr_talend_output (step, "FLOW"))
    mr_talend_route (
        step, "FLOW",
        mr_talend_reshape (step, "row", step->id, (MrTalendRow){ "mom", &unknown }, row.schema, row.values));
  adapt_followers (step);
}

static void
read_body (Row row, MrNode *node, const char *address)
{
  MrTalendStep *step = row.step;
  const MrTalendColumn *message = mr_talend_column (row.schema, "message");

  if (mr_talend_chooses (step, "MESSAGE_BODY_TYPE", "Map")) {
    mr_talend_set (node, "body-type", "map", NULL);
    for (guint i = 0; i < row.schema->count; i++)
      row.values[i] = from_text (
          step, row.schema->columns[i].type,
          mr_talend_printf (step, "mom.body.get(%s)", mr_talend_quote (step, row.schema->columns[i].name)));
    return;
  }
  mr_talend_set (node, "body-type", message && mr_talend_is (message, "byte[]") ? "bytes" : NULL, NULL);
  assign (row, "message", "mom.body");
  if (mr_talend_column (row.schema, "from"))
    assign (row, "from", mr_talend_java_or (step, address, "\"\""));
}

static void
read_headers (Row row, gboolean is_jms)
{
  MrTalendStep *step = row.step;
  MrTalendTable headers = table_if (step, "GET_JMS_HEADER", "JMS_HEADERS", is_jms);
  MrTalendTable properties = table_if (step, "GET_JMS_PROPERTIES", "JMS_PROPERTIES", is_jms);

  for (guint i = 0; i < headers.count; i++)
    assign (row, mr_talend_cell (headers, i, "REFERENCE_COLUMN"),
            header_value (step, mr_talend_cell (headers, i, "JMS_HEADER_NAME")));
  for (guint i = 0; i < properties.count; i++)
    assign (row, mr_talend_cell (properties, i, "REFERENCE_COLUMN"),
            from_text (step, mr_talend_cell (properties, i, "JMS_PROPERTIES_TYPE"),
                       mr_talend_printf (step, "mom.properties.get(%s)",
                                         mr_talend_cell (properties, i, "JMS_PROPERTIES_NAME"))));
}

/* Those that are ticked but belong to the other kind of server count for nothing. */
static void
refuse_boxes (MrTalendStep *step, const char *boxes, gboolean apply)
{
  g_auto (GStrv) names = g_strsplit (boxes, " ", -1);

  for (char **name = names; *name; name++)
    if (mr_talend_flag (step, mr_talend_printf (step, "%s", *name), FALSE) && apply)
      mr_talend_problem (step, "the option %s is not supported", *name);
}

static void
translate_mom_input (MrTalendStep *step)
{
  MrTalendStep *session = mr_talend_mom_session (step);
  gboolean is_jms = !mr_talend_is_websphere (session), listens = mr_talend_flag (step, "KEEPLISTENING", TRUE);
  gboolean counts = mr_talend_flag (step, "USEMAX", FALSE) && is_jms;
  MrNode *node = mr_talend_add (step, "message-input");
  Row row = row_new (step);

  mr_talend_set_mom_broker (step, session, node, is_jms ? "FROM" : "QUEUE");
  refuse_boxes (step, "STARTSERVER", is_jms);
  refuse_boxes (step, "BROWSE ROLLBACK GET_MQMD_FIELDS USE_MQ_HEADER", !is_jms);
  refuse_message_ids (step);
  if (!listens && counts)
    mr_talend_set (node, "count", mr_talend_text (step, "MAXMSG", "1000"), NULL);
  else if (!listens && is_jms)
    set_limit (step, node, "idle-time", "TIMEOUT", "1");
  else if (!listens)
    mr_talend_set (node, "idle-time", "1s", NULL);
  read_body (row, node, is_jms ? "FROM" : "QUEUE");
  read_headers (row, is_jms);
  mr_talend_check_mom_endings (step, session);
  route (row);
}

static void
translate_jms_input (MrTalendStep *step)
{
  MrNode *node = mr_talend_add (step, "message-input");
  Row row = row_new (step);

  mr_talend_set_jms_broker (step, node, "FROM");
  mr_talend_set (node, "selector", mr_talend_text (step, "MSG_SELECTOR", "\"\""), "");
  set_limit (step, node, "idle-time", "TIMEOUT", "-1");
  set_limit (step, node, "count", "MAX_MSG", "-1");
  if (jms_content (step, row.schema))
    assign (row, "messageContent", "mom.body");
  route (row);
}

/* Sending */

static void
write_body (MrTalendStep *step, MrNode *node, const MrTalendLink *input)
{
  if (mr_talend_chooses (step, "MESSAGE_BODY_TYPE", "Map")) {
    mr_talend_set (node, "from", mr_talend_pick_columns (step, input->from), NULL);
    mr_talend_set (node, "body-type", "map", NULL);
    return;
  }

  const MrTalendColumn *message = mr_talend_needed_column (step, input->schema, "message");
  gboolean as_bytes = mr_talend_chooses (step, "MESSAGE_BODY_TYPE", "Bytes");
  if (!message)
    return;
  mr_talend_set (
      node, "body",
      mr_talend_printf (step, mr_talend_is (message, "byte[]") ? "%s.message" : "String.valueOf(%s.message)",
                        input->name),
      NULL);
  mr_talend_set (node, "body-type", as_bytes ? "bytes" : NULL, NULL);
}

/* A provider overwrites the id, the timestamp and the mark of redelivery. */
static void
write_header (MrTalendStep *step, MrNode *node, const char *header, const char *java)
{
  if (g_str_equal (header, "JMSCorrelationID") || g_str_equal (header, "JMSType"))
    mr_talend_set (node, g_str_equal (header, "JMSType") ? "subject" : "correlation-id",
                   mr_talend_expression (step, java), NULL);
  else if (g_str_equal (header, "JMSPriority"))
    mr_talend_set (node, "priority", mr_talend_template (step, java), NULL);
  else if (g_str_equal (header, "JMSExpiration"))
    mr_talend_set (node, "time-to-live", mr_talend_printf (step, "%sms", mr_talend_template (step, java)),
                   "0ms");
  else if (!mr_talend_mentions ("JMSMessageID JMSTimestamp JMSRedelivered", header))
    mr_talend_problem (step, "the header %s is not supported", header);
}

static void
write_headers (MrTalendStep *step, MrNode *node, gboolean is_jms)
{
  MrTalendTable headers = table_if (step, "SET_JMS_HEADER", "JMS_HEADERS", is_jms);
  MrTalendTable properties = table_if (step, "SET_JMS_PROPERTIES", "JMS_PROPERTIES", is_jms);

  for (guint i = 0; i < headers.count; i++)
    write_header (step, node, mr_talend_cell (headers, i, "JMS_HEADER_NAME"),
                  mr_talend_cell (headers, i, "JMS_HEADER_VALUE"));
  for (guint i = 0; i < properties.count; i++) {
    g_autofree char *type = g_ascii_strdown (mr_talend_cell (properties, i, "JMS_PROPERTIES_TYPE"), -1);
    const char *value = mr_talend_expression (step, mr_talend_cell (properties, i, "JMS_PROPERTIES_VALUE"));
    MrNode *property = mr_node_add (node, "property");

    mr_talend_set (property, "name",
                   mr_talend_template (step, mr_talend_cell (properties, i, "JMS_PROPERTIES_NAME")), NULL);
    mr_talend_set (property, "value",
                   value && mr_talend_mentions ("byte short int long float double", type)
                       ? mr_talend_printf (step, "(%s) (%s)", type, value)
                       : value,
                   NULL);
  }
}

static void
translate_mom_output (MrTalendStep *step)
{
  MrTalendStep *session = mr_talend_mom_session (step);
  const MrTalendLink *input = mr_talend_needed_input (step);
  gboolean is_jms = !mr_talend_is_websphere (session);
  MrNode *node = mr_talend_add (step, "message-output");

  mr_talend_set_mom_broker (step, session, node, is_jms ? "TO" : "QUEUE");
  refuse_boxes (step, "USE_FORMAT SET_MQMD_FIELDS USE_MQ_HEADER", !is_jms);
  refuse_message_ids (step);
  mr_talend_set (node, "durable",
                 is_jms && !mr_talend_chooses (step, "DELIVERY_MODE", "PERSISTENT") ? "false" : NULL, NULL);
  if (input)
    write_body (step, node, input);
  write_headers (step, node, is_jms);
  mr_talend_check_mom_endings (step, session);
  mr_talend_pass_on (step);
}

static void
translate_jms_output (MrTalendStep *step)
{
  const MrTalendLink *input = mr_talend_needed_input (step);
  MrNode *node = mr_talend_add (step, "message-output");

  mr_talend_set_jms_broker (step, node, "TO");
  mr_talend_set (node, "durable", mr_talend_chooses (step, "DELIVERY_MODE", "PERSISTENT") ? NULL : "false",
                 NULL);
  mr_talend_set (node, "body", input && jms_content (step, input->schema) ? "messageContent" : "\"\"", NULL);
  mr_talend_pass_on (step);
}

/* A connection, a commit or a rollback only hands on its rows and its triggers. */
static void
translate_nothing (MrTalendStep *step)
{
  if (mr_talend_input (step))
    mr_talend_set (mr_talend_add (step, "filter"), "condition", "true", NULL);
  else
    mr_talend_add (step, "branch");
}

/* Those that count are asked of the step that holds the session. */
#define SERVER_BOXES                                                                                         \
  "FAILOVER STATIC USE_SSL IS_TRANSACTED SET_MQ_SSL_CIPHER USE_IBM_MAPPING USE_SHARED_CONNECTION COMMIT "    \
  "USE_FIX_MQRFH2 USE_MQRFH2_MCD USE_MQRFH2_JMS USE_MQRFH2_USR"

const MrTalendTranslator mr_talend_messages[] = {
  { "tMomConnection", translate_nothing, .becomes = "branch", .ignores = SERVER_BOXES },
  { "tMomCommit", translate_nothing, .becomes = "branch",
    .limits = "one that does not follow the subjob of the messages directly", .ignores = "CLOSE" },
  { "tMomRollback", translate_nothing, .becomes = "branch",
    .limits = "one that is not for a failure of the subjob of the messages", .ignores = "CLOSE" },
  { "tMomInput", translate_mom_input, .becomes = "message-input map",
    .limits = "JBoss; lists of servers; browsing; MQMD and MQRFH2; steps after it that work across messages",
    .ignores = SERVER_BOXES },
  { "tMomOutput", translate_mom_output, .becomes = "message-output",
    .limits = "JBoss; lists of servers; MQMD and MQRFH2", .ignores = SERVER_BOXES },
  { "tJMSInput", translate_jms_input, .becomes = "message-input map",
    .limits =
        "raw messages; providers but ActiveMQ, Artemis and Qpid; steps after it that work across messages" },
  { "tJMSOutput", translate_jms_output, .becomes = "message-output",
    .limits = "raw messages; providers but ActiveMQ, Artemis and Qpid" },
  { .kind = NULL },
};
