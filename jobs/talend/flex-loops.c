/* A tJavaFlex with an input, whose start opens a loop that its end closes.
 *
 * In Talend a start lies before that of the steps upstream, so the loop reads the source anew in each round,
 * while the steps that follow begin and end once. That is an iteration whose rows a tUnite gathers, and here
 * the .item file's tree is rewritten to say so. */
#include "engine/expr/code.h"
#include "jobs/talend/subjobs.h"

static gboolean
is_active (const MrNode *element)
{
  return !g_str_equal (mr_talend_value (element, "ACTIVATE"), "false");
}

static MrLinkStyle
style_of (const MrNode *link)
{
  return (MrLinkStyle) g_ascii_strtoll (mr_talend_attribute (link, "lineStyle"), NULL, 10);
}

static gboolean
ends_at (const MrNode *link, const char *end, const char *id)
{
  return g_str_equal (mr_talend_attribute (link, end), id);
}

/* The active links of that style which have the step at that `end`. Sets `last` to one of them. */
static guint
count_links (const MrNode *process, const char *end, const char *id, MrLinkStyle style, const MrNode **last)
{
  guint count = 0;

  MR_EACH_CHILD (link, process, "connection")
    if (ends_at (link, end, id) && style_of (link) == style && is_active (link)) {
      *last = link;
      count++;
    }
  return count;
}

/* The first step of the line that leads to this one. NULL if there is none, or it forks or merges. */
static const char *
find_source (const MrNode *process, const char *id)
{
  const char *source = NULL;
  const MrNode *link, *other;

  for (guint hops = process->children->len; hops && count_links (process, "target", id, MR_LINK_MAIN, &link);
       hops--) {
    id = source = mr_talend_attribute (link, "source");
    if (count_links (process, "source", id, MR_LINK_MAIN, &other) > 1
        || count_links (process, "target", id, MR_LINK_MERGE, &other)
        || count_links (process, "target", id, MR_LINK_ITERATE, &other))
      return NULL;
  }
  return source;
}

/* The loop takes the source's place among the subjobs, and its triggers. */
static void
add_loop (MrNode *process, const MrNode *flex, const char *source, const char *id)
{
  MrNode *loop = mr_talend_add_node (process, flex->line, "tJavaFlex", id);

  for (const char *const *part = (const char *const[]){ "CODE_START", "CODE_END", NULL }; *part; part++) {
    mr_talend_add_parameter (loop, *part, mr_talend_value (flex, *part));
    g_ptr_array_remove (flex->children, mr_talend_parameter (flex, *part));
  }
  mr_talend_add_parameter (loop, "IMPORT", mr_talend_value (flex, "IMPORT"));
  for (guint i = 0; i < process->children->len; i++)
    if (g_str_equal (mr_talend_value (process->children->pdata[i], "UNIQUE_NAME"), source)) {
      g_ptr_array_insert (process->children, (int) i,
                          g_ptr_array_steal_index (process->children, process->children->len - 1));
      break;
    }
  MR_EACH_CHILD (link, process, "connection") {
    if (ends_at (link, "target", source) && style_of (link) != MR_LINK_LOOKUP)
      mr_node_set ((MrNode *) link, "target", id);
    if (ends_at (link, "source", source)
        && (style_of (link) == MR_LINK_SUBJOB_OK || style_of (link) == MR_LINK_SUBJOB_ERROR))
      mr_node_set ((MrNode *) link, "source", id);
  }
  mr_talend_add_connection (process, "ITERATE", MR_LINK_ITERATE, "rounds", id, source);
}

/* What follows the step, by rows or once it has ended, now follows a tUnite. */
static void
add_gatherer (MrNode *process, const MrNode *flex, const char *flex_id, const char *id)
{
  MrNode *unite = mr_talend_add_node (process, flex->line, "tUnite", id);
  const MrNode *rows = NULL;

  MR_EACH_CHILD (schema, flex, "metadata")
    g_ptr_array_add (unite->children, mr_node_copy (schema));
  count_links (process, "source", flex_id, MR_LINK_MAIN, &rows);
  MR_EACH_CHILD (link, process, "connection")
    if (ends_at (link, "source", flex_id) && style_of (link) != MR_LINK_ITERATE
        && style_of (link) != MR_LINK_COMPONENT_ERROR)
      mr_node_set ((MrNode *) link, "source", id);
  mr_talend_add_connection (process, "FLOW", MR_LINK_MERGE,
                            rows ? mr_talend_attribute (rows, "label") : "rows", flex_id, id);
}

static gboolean
opens_loop (const MrNode *node)
{
  return g_str_equal (mr_talend_attribute (node, "componentName"), "tJavaFlex") && is_active (node)
         && !mr_code_is_balanced (mr_talend_value (node, "CODE_START"))
         && mr_code_is_balanced (mr_talend_value (node, "CODE_MAIN"));
}

void
mr_talend_expand_flex_loops (MrNode *process)
{
  g_autoptr (GPtrArray) flexes = g_ptr_array_new ();

  MR_EACH_CHILD (node, process, "node")
    if (opens_loop (node))
      g_ptr_array_add (flexes, (gpointer) node);
  for (guint i = 0; i < flexes->len; i++) {
    const char *id = mr_talend_value (flexes->pdata[i], "UNIQUE_NAME");
    g_autofree char *source = g_strdup (find_source (process, id)), *loop = g_strconcat (id, "_loop", NULL),
                    *gatherer = g_strconcat (id, "_all", NULL);

    if (!source)
      continue;
    add_loop (process, flexes->pdata[i], source, loop);
    add_gatherer (process, flexes->pdata[i], id, gatherer);
  }
}
