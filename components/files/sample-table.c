#include "components/files/sample-table.h"

/* A wide file gets fewer rows. */
enum { MOST_CELLS = 1 << 17, FEWEST_ROWS = 20 };

struct MrSampleTable {
  const MrSchema *schema;
  const MrCellSyntax *style;
  gboolean likes_comma;
  MrArena *arena;
  guint32 most, seen, count, bad;
  gsize size;
  MrText *cells;      /* `most` for each column */
  const char *reason; /* of the first bad row */
};

MrSampleTable *
mr_sample_table_new (const MrSchema *schema, const MrCellSyntax *style, gboolean likes_comma)
{
  MrSampleTable *self = g_new (MrSampleTable, 1);

  *self = (MrSampleTable){ schema, style, likes_comma, mr_arena_new (),
                           .most = CLAMP (MOST_CELLS / MAX (schema->count, 1), FEWEST_ROWS, MR_SAMPLE_ROWS) };
  self->cells = mr_arena_array (self->arena, MrText, (gsize) self->most * schema->count);
  return self;
}

void
mr_sample_table_free (MrSampleTable *self)
{
  mr_arena_free (self->arena);
  g_free (self);
}

MrArena *
mr_sample_table_arena (const MrSampleTable *self)
{
  return self->arena;
}

const gboolean *
mr_sample_table_needed (const MrSampleTable *self)
{
  gboolean *needed = mr_arena_array (self->arena, gboolean, self->schema->count);

  for (guint i = 0; i < self->schema->count; i++)
    needed[i] = TRUE;
  return needed;
}

guint32
mr_sample_table_room (const MrSampleTable *self)
{
  return self->size > MR_SAMPLE_BYTES ? 0 : self->most - self->seen;
}

static MrText *
cells_of (const MrSampleTable *self, guint column)
{
  return self->cells + (gsize) column * self->most;
}

void
mr_sample_table_add (MrSampleTable *self, const MrColumn *columns, guint32 count, MrRows rows,
                     const MrFaults *faults)
{
  MR_EACH_ROW (row, rows) {
    for (guint i = 0; i < self->schema->count; i++) {
      MrValue value = mr_column_get (&columns[i], row);

      cells_of (self, i)[self->count] = value.null ? mr_text_empty : value.text;
      self->size += cells_of (self, i)[self->count].size;
    }
    self->count++;
  }
  self->seen += count;
  self->bad += faults->count;
  if (faults->count && !self->reason)
    self->reason = faults->items[0].reason;
}

/* The reader numbers a heading that comes again, as 7 and 7_2. */
static MrText
as_written (const char *heading)
{
  const char *mark = strrchr (heading, '_');
  gboolean is_numbered = mark && mark[1] && !mark[1 + strspn (mark + 1, G_CSET_DIGITS)];

  return is_numbered ? (MrText){ heading, mark - heading } : mr_text_of (heading);
}

gboolean
mr_sample_table_lacks_header (const MrSampleTable *self)
{
  gboolean has_type = FALSE;

  for (guint i = 0; i < self->schema->count; i++) {
    const char *name = self->schema->fields[i]->name;
    MrGuess guess =
        mr_guess_column (name, cells_of (self, i), self->count, self->style, self->likes_comma, self->arena);
    g_autoptr (MrField) field = guess.field;

    if (field->type != MR_TYPE_STRING && !mr_guess_fits (&guess, as_written (name), self->arena))
      return FALSE;
    has_type |= field->type != MR_TYPE_STRING;
  }
  return has_type;
}

void
mr_sample_table_propose (const MrSampleTable *self, MrProposal *proposal)
{
  g_autoptr (GHashTable) names = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);

  for (guint i = 0; i < self->schema->count; i++) {
    const char *heading = self->schema->fields[i]->name;
    char *name = mr_propose_name (heading, names);
    MrProposedColumn *column = mr_propose_from_cells (proposal, name, cells_of (self, i), self->count,
                                                      self->style, self->likes_comma);

    g_hash_table_add (names, name);
    if (strcmp (name, heading) != 0)
      mr_node_set_literal (column->element, "heading", heading);
  }
  proposal->choice = "header";
  g_ptr_array_add (proposal->values, g_strdup ("true"));
  g_ptr_array_add (proposal->values, g_strdup ("false"));
  proposal->rows = self->count;
  if (self->bad)
    proposal->doubt = g_strdup_printf ("Some records could not be read: %s", self->reason);
}

static void
set_if_new (MrNode *element, const char *name, const char *guessed, const char *given)
{
  if (g_strcmp0 (guessed, given) != 0)
    mr_node_set_literal (element, name, guessed);
}

MrProposedColumn *
mr_propose_from_cells (MrProposal *proposal, const char *name, const MrText *cells, guint32 count,
                       const MrCellSyntax *style, gboolean likes_comma)
{
  g_autoptr (MrArena) arena = mr_arena_new ();
  MrGuess guess = mr_guess_column (name, cells, count, style, likes_comma, arena);
  g_autoptr (MrField) field = guess.field;
  MrProposedColumn *column = mr_proposal_add (proposal, field);

  set_if_new (column->element, "decimal-separator", guess.style.decimal_separator, style->decimal_separator);
  set_if_new (column->element, "thousands-separator", guess.style.thousands_separator,
              style->thousands_separator);
  set_if_new (column->element, "null", guess.style.null_text, style->null_text);
  column->doubt = g_strdup (guess.doubt);
  for (guint32 i = 0; i < count; i++)
    mr_proposed_column_show (column, cells[i]);
  return column;
}

char *
mr_propose_name (const char *wanted, GHashTable *taken)
{
  g_autoptr (GRegex) marks = g_regex_new ("[^\\pL\\pN_]+", 0, 0, NULL);
  g_autofree char *valid = g_utf8_make_valid (wanted, -1);
  g_autofree char *spaced = g_regex_replace_literal (marks, valid, -1, 0, " ", 0, NULL);
  GString *name = g_string_new (*g_strstrip (spaced) ? g_strdelimit (spaced, " ", '_') : "value");

  if (g_ascii_isdigit (*name->str))
    g_string_prepend_c (name, '_');
  for (gsize size = name->len, n = 2; taken && g_hash_table_contains (taken, name->str); n++)
    g_string_append_printf (g_string_truncate (name, size), "_%zu", n);
  return g_string_free (name, FALSE);
}
