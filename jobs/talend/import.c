/* Gives each step to its translator, in the order in which Talend's rows meet them. */
#include "jobs/talend/databases.h"
#include "jobs/talend/joblets.h"
#include "jobs/talend/mapping.h"
#include "jobs/talend/network.h"
#include "jobs/talend/order.h"
#include "jobs/talend/passwords.h"
#include "jobs/talend/secrets.h"
#include "jobs/talend/subjobs.h"
#include "jobs/talend/talend.h"
#include "jobs/talend/translate.h"

static const MrTalendTranslator *const families[] = {
  mr_talend_mainframe,    mr_talend_flat_inputs, mr_talend_flat_outputs,   mr_talend_xml_inputs,
  mr_talend_xml_outputs,  mr_talend_waiting,     mr_talend_xml_map,        mr_talend_json,
  mr_talend_excel,        mr_talend_map,         mr_talend_rows,           mr_talend_groups,
  mr_talend_sources,      mr_talend_aggregates,  mr_talend_checks,         mr_talend_matching,
  mr_talend_multi_schema, mr_talend_changes,     mr_talend_extracts,       mr_talend_code,
  mr_talend_control,      mr_talend_iteration,   mr_talend_stores,         mr_talend_logs,
  mr_talend_context,      mr_talend_system,      mr_talend_network,        mr_talend_http,
  mr_talend_ftp,          mr_talend_messages,    mr_talend_db_connections, mr_talend_db_queries,
  mr_talend_db_outputs,   mr_talend_db_calls,    mr_talend_db_bulk,        mr_talend_db_dimensions,
};

/* The editor's own, and those that the triggers' translator reads of every step. */
static const char common_boxes[] = "ACTIVATE DUMMY END_OF_FLOW INFORMATION START STARTABLE SUBTREE_START "
                                   "TSTATCATCHER_STATS UPDATE_COMPONENTS";

static const MrTalendTranslator *
find_translator (const char *kind)
{
  for (gsize i = 0; i < G_N_ELEMENTS (families); i++)
    for (const MrTalendTranslator *translator = families[i]; translator->kind; translator++)
      if (strcmp (translator->kind, kind) == 0)
        return translator;
  return NULL;
}

static void
refuse_unread_boxes (MrTalendStep *step, const MrTalendTranslator *translator)
{
  MR_EACH_CHILD (setting, step->element, "elementParameter") {
    const char *name = mr_talend_attribute (setting, "name"), *field = mr_talend_attribute (setting, "field");

    if ((strcmp (field, "CHECK") == 0 || strcmp (field, "RADIO") == 0) && mr_talend_has (setting, "value")
        && !g_hash_table_contains (step->read, name) && !mr_talend_mentions (common_boxes, name)
        && !mr_talend_mentions (translator->ignores ? translator->ignores : "", name))
      mr_talend_problem (step, "%s: the option %s is not supported", step->kind, name);
  }
}

static void
route_the_rest (MrTalendStep *step)
{
  const MrTalendLink *rejects = mr_talend_output (step, "REJECT"), *input = mr_talend_input (step);

  if (rejects && !rejects->from && step->node)
    mr_talend_route_rejects (step, mr_talend_printf (step, "%s.reject", step->id),
                             input ? input->schema : NULL, NULL, NULL);
  for (guint i = 0; i < step->outputs->len; i++) {
    MrTalendLink *link = step->outputs->pdata[i];

    link->from = link->from ? link->from : step->id;
  }
}

static void
translate (MrTalendStep *step)
{
  for (guint i = 0; i < step->inputs->len; i++) {
    MrTalendLink *link = step->inputs->pdata[i];

    /* Only in a circle, which the engine refuses. */
    if (mr_talend_carries_rows (link) && !link->from)
      link->from = link->source->id;
    if (mr_talend_carries_rows (link))
      mr_talend_prepare_link (link);
  }

  const MrTalendTranslator *translator =
      find_translator (mr_talend_generic_kind (step->kind, step->import->arena));
  if (translator) {
    translator->translate (step);
    refuse_unread_boxes (step, translator);
  } else {
    mr_talend_problem (step, "the component %s is not supported", step->kind);
  }
  route_the_rest (step);
  mr_talend_compute_defaults (step);
}

/* Links, and the steps that translators add, refer to a component by its name. */
static gboolean
check_steps (const MrTalendItem *item)
{
  enum { MOST_COMPONENTS = 5000 };
  const MrTalendStep *nameless = mr_talend_find_step (item, "");

  if (item->steps->len > MOST_COMPONENTS)
    mr_talend_problem (item->settings, "the job has %u components, and the limit is %d", item->steps->len,
                       MOST_COMPONENTS);
  else if (nameless)
    mr_talend_problem (item->settings, "the %s on line %u has no UNIQUE_NAME",
                       *nameless->kind ? nameless->kind : "component", nameless->element->line);
  return item->steps->len <= MOST_COMPONENTS && !nameless;
}

static void
translate_steps (MrTalendItem *item)
{
  if (!check_steps (item)) {
    g_ptr_array_set_size (item->links, 0);
    g_ptr_array_set_size (item->steps, 0);
  }
  mr_talend_drop_strays (item);

  g_autoptr (GPtrArray) steps = mr_talend_order_steps (item);
  for (guint i = 0; i < steps->len; i++)
    translate (steps->pdata[i]);
}

/* Tidying */

/* These name a step, an output or a column, and hold no code. */
static gboolean
is_label (const char *attribute, gboolean of_step)
{
  return g_str_equal (attribute, "from") || g_str_equal (attribute, of_step ? "as" : "name");
}

static gboolean
uses_word (const MrNode *node, const char *word, gboolean is_step)
{
  if (node->text && mr_talend_mentions (node->text, word))
    return TRUE;
  for (guint i = 0; i < node->attributes->len; i++) {
    const MrAttribute *attribute = node->attributes->pdata[i];

    if (!is_label (attribute->name, is_step) && mr_talend_mentions (attribute->value, word))
      return TRUE;
  }
  for (guint i = 0; i < node->children->len; i++)
    if (uses_word (node->children->pdata[i], word, FALSE))
      return TRUE;
  return FALSE;
}

static gboolean
job_uses_word (const MrNode *job, const char *word)
{
  for (guint i = 0; i < job->children->len; i++)
    if (uses_word (job->children->pdata[i], word, TRUE))
      return TRUE;
  return FALSE;
}

static void
drop_unless (gboolean matters, MrNode *node, const char *attribute)
{
  if (!matters)
    g_ptr_array_remove (node->attributes, (gpointer) mr_node_attribute (node, attribute));
}

/* Later steps, and those in the turns of an iterate link, can read a row too. */
static void
drop_unused_row_name (const MrNode *job, MrNode *node)
{
  const char *name = mr_node_get (node, "as");

  drop_unless (!name || mr_talend_child (node, "lookup") || job_uses_word (job, name), node, "as");
}

static void
drop_idle_habits (MrNode *job)
{
  gboolean catches = FALSE, handles = FALSE;

  for (guint i = 0; i < job->children->len; i++) {
    const MrNode *node = job->children->pdata[i];

    catches |= g_str_has_prefix (node->name, "catch-");
    handles |= g_str_has_suffix (mr_talend_attribute (node, "on"), "error");
  }
  drop_unless (handles, job, "handled-errors");
  drop_unless (mr_talend_child (job, "die") || mr_talend_child (job, "run-job"), job, "die-code");
  drop_unless (catches || job_uses_word (job, "projectName"), job, "project");
  drop_unless (catches || job_uses_word (job, "jobVersion"), job, "version");
}

/* So that every message points into the .item file, at the step if at nothing nearer. */
static void
fill_in_lines (MrNode *node, guint line)
{
  node->line = node->line ? node->line : line;
  node->text_line = node->text_line ? node->text_line : node->line;
  for (guint i = 0; i < node->attributes->len; i++)
    ((MrAttribute *) node->attributes->pdata[i])->line = node->line;
  for (guint i = 0; i < node->children->len; i++)
    fill_in_lines (node->children->pdata[i], node->line);
}

static MrNode *
job_new (const MrNode *root)
{
  MrTalendEntry entry = mr_talend_entry_of (root->file);
  MrNode *job = mr_node_new ("job");

  job->file = g_ref_string_acquire (root->file);
  mr_node_set_literal (job, "name", entry.name);
  mr_node_set (job, "format", "1");
  mr_node_set (job, "time-zone", "local");
  mr_node_set (job, "overflow", "wrap");
  mr_node_set (job, "date-parsing", "lenient");
  mr_talend_entry_clear (&entry);
  return job;
}

gboolean
mr_talend_is_job (const MrNode *root)
{
  return strcmp (root->name, "ProcessType") == 0;
}

MrNode *
mr_talend_import (MrNode *root)
{
  g_autoptr (MrArena) arena = mr_arena_new ();
  g_autoptr (MrTalendProject) project = mr_talend_project_new (root->file);
  g_autoptr (GPtrArray) tables = g_ptr_array_new_with_free_func ((GDestroyNotify) g_hash_table_unref);
  MrTalendImport import = {
    .path = root->file, .project = project, .job = job_new (root), .arena = arena, .tables = tables
  };
  g_autoptr (GError) error = NULL;
  const char *type = mr_node_get (root, "jobType");

  mr_talend_inline_joblets (root, project, &error);
  mr_talend_expand_flex_loops (root);
  mr_talend_expand_catchers (root);
  mr_talend_expand_implicit_load (root);
  mr_talend_expand_properties (root);
  import.item = mr_talend_item_new (root, &import);
  if (error)
    mr_talend_problem (import.item->settings, "%s", error->message);
  if (type && *type && strcmp (type, "Standard") != 0)
    mr_talend_problem (import.item->settings, "jobs of the type %s are not supported", type);
  mr_talend_translate_contexts (&import);
  translate_steps (import.item);
  mr_talend_hide_in_code (&import);
  mr_talend_note_passwords (&import);
  mr_talend_translate_triggers (&import);
  mr_talend_translate_routines (&import);
  for (guint i = 0; i < import.job->children->len; i++)
    drop_unused_row_name (import.job, import.job->children->pdata[i]);
  drop_idle_habits (import.job);
  fill_in_lines (import.job, root->line);
  mr_talend_item_free (import.item);
  return import.job;
}

static int
compare_kinds (gconstpointer a, gconstpointer b)
{
  return strcmp (((const MrTalendTranslator *) a)->kind, ((const MrTalendTranslator *) b)->kind);
}

char *
mr_talend_list_translators (void)
{
  GString *table = g_string_new ("| Talend | Becomes | Not supported |\n|---|---|---|\n");
  g_autoptr (GList) all = NULL;

  for (gsize i = 0; i < G_N_ELEMENTS (families); i++)
    for (const MrTalendTranslator *translator = families[i]; translator->kind; translator++)
      all = g_list_insert_sorted (all, (gpointer) translator, compare_kinds);
  for (const GList *link = all; link; link = link->next) {
    const MrTalendTranslator *translator = link->data;
    g_auto (GStrv) names = g_strsplit (translator->becomes, " ", -1);
    g_autofree char *becomes = g_strjoinv ("`, `", names);

    g_string_append_printf (table, "| %s | `%s` | %s |\n", translator->kind, becomes,
                            translator->limits ? translator->limits : "");
  }
  return g_string_free (table, FALSE);
}
