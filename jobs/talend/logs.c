/* The catchers and the meter, and the job settings that stand for catchers. */
#include "jobs/talend/databases.h"
#include "jobs/talend/mapping.h"
#include "jobs/talend/subjobs.h"

#define WHO                                                                                                  \
  "moment:Date pid father_pid root_pid system_pid:Long project job job_repository_id job_version context "   \
  "origin "

typedef struct {
  const char *kind;
  const char *columns; /* NAME or NAME:TYPE */
  const char *flag, *file_name, *table, *stem, *suffix;
} Catcher;

enum { LOGS, STATISTICS, METERS };

static const Catcher catchers[] = {
  [LOGS] = { "tLogCatcher",
             "moment:Date pid root_pid father_pid project job context priority:Integer type origin message "
             "code:Integer",
             "ON_LOGCATCHER_FLAG", "FILENAME_LOGS", "TABLE_LOGS", "talendLogs", "LOGS" },
  [STATISTICS] = { "tStatCatcher", WHO "message_type message duration:Long", "ON_STATCATCHER_FLAG",
                   "FILENAME_STATS", "TABLE_STATS", "talendStats", "STATS" },
  [METERS] = { "tFlowMeterCatcher", WHO "label count:Integer reference:Integer thresholds",
               "ON_METERCATCHER_FLAG", "FILENAME_METTER", "TABLE_METER", "talendMeter", "METTER" },
};

static MrTalendSchema
schema_of (const Catcher *catcher, MrArena *arena)
{
  g_auto (GStrv) specs = g_strsplit (catcher->columns, " ", -1);
  MrTalendSchema schema = { 0 };

  for (char **spec = specs; *spec; spec++) {
    char *name = mr_arena_printf (arena, "%s", *spec), *colon = strchr (name, ':');

    if (colon)
      *colon = '\0';
    mr_arena_append (arena, schema.columns, schema.count,
                     ((MrTalendColumn){ .name = name,
                                        .type = colon ? colon + 1 : "String",
                                        .nullable = TRUE,
                                        .length = MR_UNSET,
                                        .precision = MR_UNSET }));
  }
  return schema;
}

/* A link may have more columns than a catcher fills. */
static MrNode *
add_catcher (MrTalendStep *step, const char *component, const Catcher *catcher)
{
  MrNode *node = mr_talend_add (step, component);
  MrTalendSchema schema = schema_of (catcher, step->import->arena);

  mr_talend_route_by_name (step, "FLOW", step->id, &schema);
  return node;
}

static void
translate_log_catcher (MrTalendStep *step)
{
  MrNode *node = add_catcher (step, "catch-log", &catchers[LOGS]);

  mr_talend_set (node, "warnings", mr_talend_flag (step, "CATCH_TWARN", TRUE) ? "tWarn" : "", NULL);
  mr_talend_set (node, "deaths", mr_talend_flag (step, "CATCH_TDIE", TRUE) ? "tDie" : "", NULL);
  mr_talend_set (node, "failures",
                 mr_talend_flag (step, "CATCH_JAVA_EXCEPTION", TRUE) ? "Java Exception" : "", NULL);
}

static void
translate_stat_catcher (MrTalendStep *step)
{
  add_catcher (step, "catch-statistics", &catchers[STATISTICS]);
}

static void
translate_meter_catcher (MrTalendStep *step)
{
  add_catcher (step, "catch-counts", &catchers[METERS]);
}

static gboolean
has_catcher (const MrTalendItem *item, const Catcher *catcher)
{
  for (guint i = 0; i < item->steps->len; i++)
    if (strcmp (((const MrTalendStep *) item->steps->pdata[i])->kind, catcher->kind) == 0)
      return TRUE;
  return FALSE;
}

/* The step that counts the rows of the link of that name. */
static const char *
counter_of (MrTalendStep *step, const char *name)
{
  const GPtrArray *links = step->import->item->links;

  for (guint i = 0; i < links->len; i++)
    if (strcmp (((const MrTalendLink *) links->pdata[i])->name, name) == 0)
      return ((const MrTalendLink *) links->pdata[i])->target->id;
  return NULL;
}

static const char *
spell_thresholds (MrTalendStep *step)
{
  MrTalendTable table = mr_talend_table (step, "THRESHLODS");
  const char *text = NULL;

  for (guint i = 0; i < table.count; i++) {
    char *color =
        g_strdelimit ((char *) mr_talend_printf (step, "%s", mr_talend_cell (table, i, "COLOR")), ";", '|');

    mr_talend_append (step, &text, "#",
                      mr_talend_printf (step, "%s|%s|%s|%s", mr_talend_cell (table, i, "LABEL"),
                                        mr_talend_cell (table, i, "BOTTOM"), mr_talend_cell (table, i, "TOP"),
                                        color));
  }
  return text;
}

/* `settings` is a tFlowMeter, or stands for a link that has the same ones. */
static void
set_meter (MrTalendStep *settings, MrNode *node, const MrTalendLink *link)
{
  mr_talend_set (node, "label",
                 mr_talend_flag (settings, "USEROWLABEL", TRUE)
                     ? link->name
                     : mr_talend_text (settings, "METTERLABEL", "\"\""),
                 NULL);
  if (strcmp (mr_talend_get (settings, "ABSOLUTE", ""), "Relative") == 0)
    mr_talend_set (node, "reference", counter_of (settings, mr_talend_get (settings, "CONNECTIONS", "")),
                   NULL);
  mr_talend_set (node, "thresholds", spell_thresholds (settings), NULL);
}

static void
translate_meter (MrTalendStep *step)
{
  const MrTalendLink *input = mr_talend_needed_input (step);

  if (!input)
    return;
  set_meter (step, mr_talend_add (step, "meter"), input);
  mr_talend_route_by_name (step, "FLOW", step->id, input->schema);
}

void
mr_talend_monitor_link (MrTalendLink *link)
{
  MrTalendStep settings = *link->target;

  if (strcmp (mr_talend_value (link->element, "MONITOR_CONNECTION"), "true") != 0
      || !has_catcher (settings.import->item, &catchers[METERS]))
    return;
  settings.element = link->element;
  settings.id = "vFlowMeter";

  MrNode *node = mr_talend_add_helper (&settings, "meter", link->name, link->from);
  set_meter (&settings, node, link);
  link->from = mr_node_get (node, "id");
}

static gboolean
is_on (const MrNode *settings, const char *name)
{
  return strcmp (mr_talend_value (settings, name), "true") == 0;
}

void
mr_talend_translate_statistics (MrTalendImport *import)
{
  const MrTalendItem *item = import->item;
  gboolean is_caught = has_catcher (item, &catchers[STATISTICS]);

  for (guint i = 0; i < item->steps->len && is_caught; i++) {
    MrTalendStep *step = item->steps->pdata[i];

    if (step->node && is_on (step->element, "TSTATCATCHER_STATS"))
      mr_talend_set (step->node, "statistics", "true", NULL);
  }
}

/* The settings */

static MrNode *
add_node (MrNode *process, const Catcher *catcher, const char *kind, const char *suffix)
{
  g_autoptr (MrArena) arena = mr_arena_new ();
  MrTalendSchema schema = schema_of (catcher, arena);
  MrNode *node = mr_talend_add_node (process, mr_talend_child (process, "parameters")->line, kind,
                                     mr_arena_printf (arena, "%s_%s", catcher->stem, suffix));

  for (guint i = 0; i < schema.count; i++) {
    MrNode *column = mr_talend_add_flow_column (node, schema.columns[i].name, schema.columns[i].type);

    if (mr_talend_is (&schema.columns[i], "Date"))
      mr_node_set (column, "pattern", "\"yyyy-MM-dd HH:mm:ss\"");
  }
  return node;
}

static MrNode *
add_writer (MrNode *process, const Catcher *catcher, const MrNode *source, const char *kind,
            const char *suffix)
{
  MrNode *node = add_node (process, catcher, kind, suffix);

  mr_talend_add_connection (process, "FLOW", MR_LINK_MAIN, "Main", mr_talend_value (source, "UNIQUE_NAME"),
                            mr_talend_value (node, "UNIQUE_NAME"));
  return node;
}

static void
add_file (MrNode *process, const Catcher *catcher, const MrNode *source, const MrNode *settings)
{
  MrNode *node = add_writer (process, catcher, source, "tFileOutputDelimited", "FILE");
  g_autofree char *path = g_strdup_printf ("%s + \"/\" + %s", mr_talend_value (settings, "FILE_PATH"),
                                           mr_talend_value (settings, catcher->file_name));
  const char *encoding = mr_talend_value (settings, "ENCODING");
  g_autofree char *quoted =
      *encoding == '"' || !*encoding ? g_strdup (encoding) : g_strdup_printf ("\"%s\"", encoding);

  mr_talend_add_parameter (node, "FILENAME", path);
  mr_talend_add_parameter (node, "APPEND", "true");
  mr_talend_add_parameter (node, "ENCODING", quoted);
}

static void
add_table (MrNode *process, const Catcher *catcher, const MrNode *source, const MrNode *settings)
{
  MrNode *node = add_writer (process, catcher, source, "tDBOutput", "DB");

  mr_talend_copy_database (node, settings, "", "Output");
  mr_talend_add_parameter (node, "TABLE", mr_talend_value (settings, catcher->table));
  mr_talend_add_parameter (node, "TABLE_ACTION", "CREATE_IF_NOT_EXISTS");
}

void
mr_talend_expand_catchers (MrNode *process)
{
  const MrNode *settings = mr_talend_child (process, "parameters");

  if (!settings
      || (!is_on (settings, "ON_FILES_FLAG") && !is_on (settings, "ON_CONSOLE_FLAG")
          && !is_on (settings, "ON_DATABASE_FLAG")))
    return;
  for (const Catcher *catcher = catchers; catcher < catchers + G_N_ELEMENTS (catchers); catcher++) {
    if (!is_on (settings, catcher->flag))
      continue;

    MrNode *source = add_node (process, catcher, catcher->kind, catcher->suffix);
    mr_talend_add_parameter (source, "CATCH_JAVA_EXCEPTION",
                             mr_talend_value (settings, "CATCH_RUNTIME_ERRORS"));
    mr_talend_add_parameter (source, "CATCH_TDIE", mr_talend_value (settings, "CATCH_USER_ERRORS"));
    mr_talend_add_parameter (source, "CATCH_TWARN", mr_talend_value (settings, "CATCH_USER_WARNING"));
    if (is_on (settings, "ON_FILES_FLAG"))
      add_file (process, catcher, source, settings);
    if (is_on (settings, "ON_DATABASE_FLAG"))
      add_table (process, catcher, source, settings);
    if (is_on (settings, "ON_CONSOLE_FLAG"))
      add_writer (process, catcher, source, "tLogRow", "CONSOLE");
  }
}

const MrTalendTranslator mr_talend_logs[] = {
  { "tLogCatcher", translate_log_catcher, .becomes = "catch-log", .ignores = "CATCH_TACTIONFAILURE" },
  { "tStatCatcher", translate_stat_catcher, .becomes = "catch-statistics" },
  { "tFlowMeterCatcher", translate_meter_catcher, .becomes = "catch-counts" },
  { "tFlowMeter", translate_meter, .becomes = "meter" },
  { .kind = NULL },
};
