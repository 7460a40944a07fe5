#include "components/nested/sample-tree.h"

#include "components/files/sample-table.h"

enum { MOST_LOOPS = 50, MOST_COLUMNS = 5000 };

MrSampleNode *
mr_sample_tree_new (void)
{
  MrSampleNode *node = g_new (MrSampleNode, 1);

  *node = (MrSampleNode){ .children = g_ptr_array_new_with_free_func ((GDestroyNotify) mr_sample_tree_free),
                          .by_name = g_hash_table_new (g_str_hash, g_str_equal),
                          .values = g_array_new (FALSE, FALSE, sizeof (MrText)) };
  return node;
}

void
mr_sample_tree_free (MrSampleNode *node)
{
  g_hash_table_unref (node->by_name);
  g_ptr_array_unref (node->children);
  g_array_unref (node->values);
  g_free (node->name);
  g_free (node);
}

MrSampleNode *
mr_sample_child (MrSampleNode *parent, MrText name)
{
  g_autofree char *key = g_utf8_make_valid (name.data, (gssize) name.size);
  MrSampleNode *child = g_hash_table_lookup (parent->by_name, key);

  if (!child) {
    child = mr_sample_tree_new ();
    child->name = g_steal_pointer (&key);
    child->parent = parent;
    g_ptr_array_add (parent->children, child);
    g_hash_table_insert (parent->by_name, child->name, child);
  }
  return child;
}

void
mr_sample_add_value (MrSampleNode *node, MrText value)
{
  if (node->values->len < MR_SAMPLE_ROWS)
    g_array_append_val (node->values, value);
}

typedef struct {
  const MrPathSpelling *spelling;
  const MrCellSyntax *style;
  MrProposal *proposal;
  GHashTable *names;
} Proposer;

/* The way down from `top`. */
static GString *
spell (const Proposer *self, const char *start, const MrSampleNode *top, const MrSampleNode *node,
       gboolean in_loop)
{
  GString *path = node == top ? g_string_new (start) : spell (self, start, top, node->parent, in_loop);

  if (node != top)
    self->spelling->append (path, node, in_loop);
  return path;
}

static const char *
local_name (const MrSampleNode *node)
{
  return !node->name ? "" : strchr (node->name, ':') ? strrchr (node->name, ':') + 1 : node->name;
}

/* Where it is taken, the name of the node above tells it apart. */
static char *
name_column (const Proposer *self, const MrSampleNode *node)
{
  g_autofree char *own = mr_propose_name (local_name (node), NULL);
  gboolean is_taken = g_hash_table_contains (self->names, own) && node->parent;
  g_autofree char *wanted = g_strconcat (is_taken ? local_name (node->parent) : "", " ", own, NULL);

  return mr_propose_name (wanted, self->names);
}

static void
add_column (Proposer *self, const MrSampleNode *node, const char *query, gboolean is_list)
{
  if (self->proposal->columns->len == MOST_COLUMNS)
    return;

  char *name = name_column (self, node);
  MrProposedColumn *column = mr_propose_from_cells (self->proposal, name, (const MrText *) node->values->data,
                                                    is_list ? 0 : node->values->len, self->style, FALSE);

  g_hash_table_add (self->names, name);
  if (strcmp (query, name) != 0)
    mr_node_set_literal (column->element, "query", query);
  if (is_list)
    column->doubt =
        g_strdup ("It is a list, and is read as one text. Loop over it to get a row for each entry.");
}

/* The values that there is one of for each `top`, apart from those under `beside`. */
static void
add_columns (Proposer *self, const char *start, const MrSampleNode *top, const MrSampleNode *node,
             const MrSampleNode *beside)
{
  for (guint i = 0; i < node->children->len; i++) {
    const MrSampleNode *child = node->children->pdata[i];

    if (child == beside || (child->repeats && (beside || !self->spelling->has_lists)))
      continue;

    g_autoptr (GString) query = spell (self, start, top, child, FALSE);
    if (child->repeats || child->values->len || !child->children->len)
      add_column (self, child, query->str, child->repeats);
    if (!child->repeats)
      add_columns (self, start, top, child, beside);
  }
}

static gboolean
is_in_repeat (const MrSampleNode *node)
{
  return node && (node->repeats || is_in_repeat (node->parent));
}

/* The likeliest first: records before plain values, the outer before the inner, and the many before the few.
 */
static GPtrArray *
list_loops (const MrSampleNode *root, gboolean has_rows_at_root)
{
  g_autoptr (GPtrArray) all = g_ptr_array_new (), plain = g_ptr_array_new ();
  GPtrArray *loops = g_ptr_array_new ();
  const MrSampleNode *single = root;

  g_ptr_array_add (all, (gpointer) root);
  for (guint i = 0; i < all->len; i++) {
    MrSampleNode *node = all->pdata[i];
    const MrSampleNode *best = loops->len ? loops->pdata[0] : NULL;
    gboolean is_better = best && node->count > best->count && !is_in_repeat (node->parent);

    g_ptr_array_extend (all, node->children, NULL, NULL);
    if (node->repeats && loops->len + plain->len < MOST_LOOPS)
      g_ptr_array_insert (node->children->len ? loops : plain, node->children->len && is_better ? 0 : -1,
                          node);
  }
  /* A file of one record has it inside its wrappers. */
  while (!has_rows_at_root && single->children->len == 1
         && (single == root || ((const MrSampleNode *) single->children->pdata[0])->children->len))
    single = single->children->pdata[0];
  if (!is_in_repeat (single))
    g_ptr_array_insert (plain, single->children->len == 1 ? -1 : 0, (gpointer) single);
  g_ptr_array_extend (loops, plain, NULL, NULL);
  return loops;
}

/* A loop may be written without its start or its marks for lists. */
static gboolean
same_loops (const char *written, const char *spelled)
{
  g_autoptr (GString) a = g_string_new (written + strspn (written, "$./")), b = g_string_new (spelled);

  g_string_replace (a, "[*]", "", 0);
  g_string_replace (b, "[*]", "", 0);

  const char *tail = a->str + strspn (a->str, ".");
  if (g_str_has_prefix (written, "//") || g_str_has_prefix (written, "$.."))
    return g_str_has_suffix (b->str, tail);
  return strcmp (b->str + strspn (b->str, "$./"), tail) == 0;
}

static const MrSampleNode *
choose_loop (const Proposer *self, const MrSampleNode *root, const char *written)
{
  g_autoptr (GPtrArray) loops = list_loops (root, self->spelling->has_rows_at_root);
  MrProposal *proposal = self->proposal;
  guint chosen = 0;
  gboolean is_found = FALSE;

  for (guint i = 0; i < loops->len; i++) {
    char *loop = g_string_free (spell (self, self->spelling->root, root, loops->pdata[i], TRUE), FALSE);

    if (written && !is_found && (is_found = same_loops (written, loop))) {
      chosen = i;
      g_free (loop);
      loop = g_strdup (written);
    }
    g_ptr_array_add (proposal->values, loop);
  }
  proposal->choice = "loop";
  if (written && !is_found)
    proposal->doubt = g_strdup_printf (
        "The step's loop, %s, is none of those that the sample has, and would be replaced.", written);
  if (!is_found && (written || loops->pdata[chosen] != root))
    mr_node_set_literal (proposal->settings, "loop", proposal->values->pdata[chosen]);
  return loops->pdata[chosen];
}

gboolean
mr_sample_tree_propose (const MrSampleNode *root, const MrPathSpelling *spelling, const char *loop,
                        const MrCellSyntax *style, MrProposal *proposal, GError **error)
{
  g_autoptr (GHashTable) names = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr (GString) up = g_string_new (NULL);
  Proposer self = { spelling, style, proposal, names };

  if (!root->children->len && !root->values->len)
    return mr_fail (error, MR_ERROR_DATA, "the file has no values");

  const MrSampleNode *rows = choose_loop (&self, root, loop);
  proposal->rows = rows->count;
  if (rows->values->len)
    add_column (&self, rows, spelling->self, FALSE);
  add_columns (&self, "", rows, rows, NULL);
  /* The lines of an order need the order's values too. */
  for (const MrSampleNode *inner = rows; is_in_repeat (inner->parent); inner = inner->parent)
    add_columns (&self, g_string_append (up, "../")->str, inner->parent, inner->parent, inner);
  return TRUE;
}
