#include "engine/data/error.h"
#include "formats/cobol/encode/match-private.h"
#include "formats/cobol/layout/names.h"

#define SOURCE_NOTE "match-source"
#define RECORD_NOTE "match-record"

void
mr_match_mark_record (MrField *field)
{
  mr_field_set_note (field, RECORD_NOTE, "");
}

MrMatchSource
mr_match_source (const MrField *field)
{
  const char *note = mr_field_note (field, SOURCE_NOTE);

  return !note ? MR_MATCH_GIVEN : *note ? MR_MATCH_GATHERED : MR_MATCH_NONE;
}

static void
link_init (MrLink *link, const MrField *wanted, MrArena *arena)
{
  *link = (MrLink){ wanted, MR_MATCH_NONE, mr_field_note (wanted, RECORD_NOTE) != NULL,
                    .n_members = wanted->members ? wanted->members->count : 0 };
  link->members = mr_arena_array (arena, MrLink, link->n_members);
  for (guint i = 0; i < link->n_members; i++)
    link_init (&link->members[i], wanted->members->fields[i], arena);
}

/* Given columns, by name */

typedef struct {
  const MrSchema *schema;
  GHashTable *numbers; /* from 1, by folded name */
  gboolean *used;
} Offer;

static Offer
offer_new (const MrSchema *schema)
{
  Offer offer = { schema, g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL),
                  g_new0 (gboolean, schema->count + 1) };

  for (guint i = schema->count; i > 0; i--)
    g_hash_table_insert (offer.numbers, mr_name_fold (schema->fields[i - 1]->name), GUINT_TO_POINTER (i));
  return offer;
}

static void
offer_clear (Offer *offer)
{
  g_hash_table_unref (offer->numbers);
  g_free (offer->used);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Offer, offer_clear)

/* Marks the columns at hand that the members of a link take. */
static void
mark_used (const MrLink *link, gboolean *used)
{
  for (guint n = 0; n < link->n_members; n++) {
    const MrLink *member = &link->members[n];

    for (guint i = 0; member->source != MR_MATCH_NONE && i < member->n_columns; i++)
      used[member->columns[i]] = TRUE;
    if (member->source == MR_MATCH_GATHERED)
      mark_used (member, used);
  }
}

static void
list_unused (MrColumnMatch *match, const MrLink *link, Offer *offer)
{
  mark_used (link, offer->used);
  for (guint i = 0; i < offer->schema->count; i++)
    if (!offer->used[i])
      g_ptr_array_add (match->unused, offer->schema->fields[i]->name);
}

static int
offer_find (const Offer *offer, const char *name)
{
  g_autofree char *folded = mr_name_fold (name);

  return (int) GPOINTER_TO_UINT (g_hash_table_lookup (offer->numbers, folded)) - 1;
}

/* Linking nested columns. Each function gives NULL, or the name of what is missing. */

static const char *link_members (MrColumnMatch *match, MrLink *link, Offer *offer);

static gboolean
nest_alike (const MrField *a, const MrField *b)
{
  return a->members || b->members ? a->type == b->type : TRUE;
}

static const char *
link_given (MrColumnMatch *match, MrLink *link, const MrField *given)
{
  if (!nest_alike (link->wanted, given))
    return link->wanted->name;
  link->source = MR_MATCH_GIVEN;
  link->given = given;
  if (given->type == MR_TYPE_LIST) {
    mr_arena_append (match->arena, link->members->columns, link->members->n_columns, 0);
    return link_given (match, link->members, given->members->fields[0]);
  }
  if (given->type != MR_TYPE_STRUCT)
    return NULL;

  g_auto (Offer) offer = offer_new (given->members);
  const char *missing = link_members (match, link, &offer);
  list_unused (match, link, &offer);
  return missing;
}

static gboolean
has_any_column (const MrLink *link)
{
  for (guint i = 0; i < link->n_members; i++)
    if (link->members[i].source != MR_MATCH_NONE)
      return TRUE;
  return FALSE;
}

/* Names may repeat among spliced structs, so a column at the same place comes first. */
static const char *
link_nested (MrColumnMatch *match, MrLink *link, guint place, Offer *offer)
{
  const MrField *wanted = link->wanted;
  MrField *const *given = offer->schema->fields;
  int found = place < offer->schema->count && strcmp (given[place]->name, wanted->name) == 0
                  ? (int) place
                  : offer_find (offer, wanted->name);

  if (found >= 0 && (!wanted->spliced || given[found]->spliced)) {
    mr_arena_append (match->arena, link->columns, link->n_columns, found);
    return link_given (match, link, given[found]);
  }
  if (!wanted->spliced)
    return wanted->variant ? NULL : wanted->name;

  const char *missing = link_members (match, link, offer);
  if (!missing && (has_any_column (link) || !wanted->variant))
    link->source = MR_MATCH_GATHERED;
  return wanted->variant ? NULL : missing;
}

static const char *
link_members (MrColumnMatch *match, MrLink *link, Offer *offer)
{
  const char *missing = NULL;

  for (guint i = 0; !missing && i < link->n_members; i++)
    missing = link_nested (match, &link->members[i], i, offer);
  return missing;
}

/* Linking flat columns */

typedef struct {
  MrColumnMatch *match;
  const Offer *offer;
  const MrFlattener *names; /* of the wanted columns */
  guint n_leaves;
} FlatLinker;

static void
find_flat (FlatLinker *linker, MrLink *link)
{
  if (link->wanted->members) {
    for (guint32 entry = 0; entry < (link->wanted->type == MR_TYPE_LIST ? link->wanted->max_entries : 1);
         entry++)
      for (guint i = 0; i < link->n_members; i++)
        find_flat (linker, &link->members[i]);
    return;
  }

  const char *name = mr_flattener_leaf (linker->names, linker->n_leaves++)->name;
  int found = offer_find (linker->offer, name);
  if (found >= 0) {
    mr_arena_append (linker->match->arena, link->columns, link->n_columns, found);
    link->given = link->given ? link->given : linker->offer->schema->fields[found];
  } else if (!link->missing) {
    link->missing = mr_arena_printf (linker->match->arena, "%s", name);
  }
}

/* Whether a leaf under the link has a column, other than those marked in `except`. */
static gboolean
finds_any (const MrLink *link, const gboolean *except)
{
  for (guint i = 0; i < link->n_columns; i++)
    if (!except[link->columns[i]])
      return TRUE;
  for (guint i = 0; i < link->n_members; i++)
    if (finds_any (&link->members[i], except))
      return TRUE;
  return FALSE;
}

/* Says which links have a source, and leaves in `missing` what each lacks. */
static void
settle_flat (MrLink *link, const Offer *offer)
{
  if (link->wanted->variant && !finds_any (link, offer->used)) {
    link->missing = NULL;
    return;
  }
  for (guint i = 0; i < link->n_members; i++) {
    settle_flat (&link->members[i], offer);
    if (!link->missing && !link->members[i].is_record)
      link->missing = link->members[i].missing;
  }
  if (!link->missing)
    link->source = link->wanted->members ? MR_MATCH_GATHERED : MR_MATCH_GIVEN;
}

static const char *
link_flat (MrColumnMatch *match, const MrFlattener *names)
{
  g_auto (Offer) offer = offer_new (mr_flattener_schema (match->flattener));
  MrLink *root = &match->root;

  find_flat (&(FlatLinker){ match, &offer, names, 0 }, root);
  settle_flat (root, &offer);
  list_unused (match, root, &offer);
  match->in_record = mr_arena_array0 (match->arena, gboolean, offer.schema->count);
  /* A type of record may lack columns if those that it has are just the ones that it shares with others. */
  for (guint i = 0; i < root->n_members; i++) {
    const MrLink *member = &root->members[i];

    if (member->is_record && !member->missing)
      mark_used (member, match->in_record);
    else if (!root->missing && finds_any (member, offer.used))
      root->missing = member->missing;
  }
  return root->missing;
}

/* Matches */

static MrField *
describe (const MrLink *link)
{
  if (!link->wanted->members && link->given && link->source == MR_MATCH_GIVEN)
    return mr_field_copy (link->given, link->given->name);

  MrField *field = mr_field_new (link->wanted->name, link->wanted->type);
  if (link->source != MR_MATCH_GIVEN)
    mr_field_set_note (field, SOURCE_NOTE, link->source == MR_MATCH_GATHERED ? "gathered" : "");
  for (guint i = 0; i < link->n_members; i++)
    mr_schema_add (field->members, describe (&link->members[i]));
  return field;
}

static MrField *
row_of (const MrSchema *schema)
{
  MrField *row = mr_field_new ("", MR_TYPE_STRUCT);

  for (guint i = 0; i < schema->count; i++)
    mr_schema_add (row->members, mr_field_ref (schema->fields[i]));
  return row;
}

/* Sets `*missing` if it cannot be used. */
static MrColumnMatch *
try_match (const MrSchema *wanted, const MrSchema *given, gboolean flat, const char **missing)
{
  MrColumnMatch *match = g_new (MrColumnMatch, 1);

  *match = (MrColumnMatch){ mr_arena_new (), row_of (wanted), .n_given = given->count,
                            .unused = g_ptr_array_new () };
  link_init (&match->root, match->row, match->arena);
  if (flat) {
    g_autoptr (MrFlattener) names = mr_flattener_new (wanted, NULL);

    match->flattener = mr_flattener_new (given, NULL);
    *missing = names && match->flattener ? link_flat (match, names) : "";
  } else {
    g_autoptr (MrField) row = row_of (given);

    *missing = link_given (match, &match->root, row);
  }
  match->matched = describe (&match->root);
  return match;
}

MrColumnMatch *
mr_match_new (const MrSchema *wanted, const MrSchema *given, GError **error)
{
  const char *missing, *missing_flat;
  g_autoptr (MrColumnMatch) nested = try_match (wanted, given, FALSE, &missing);
  gboolean given_flat = TRUE;

  for (guint i = 0; i < given->count; i++)
    given_flat &= !given->fields[i]->members;
  if (!given_flat && !missing && nested->unused->len == 0)
    return g_steal_pointer (&nested);

  g_autoptr (MrColumnMatch) flat = try_match (wanted, given, TRUE, &missing_flat);
  if (!missing_flat)
    return g_steal_pointer (&flat);
  if (!missing && (!given_flat || !*missing_flat))
    return g_steal_pointer (&nested);

  const char *name = *missing_flat ? missing_flat : missing;
  g_autofree char *suggestion =
      *missing_flat ? mr_schema_suggest (mr_flattener_schema (flat->flattener), name) : g_strdup ("");
  mr_fail (error, MR_ERROR_INVALID, "the input has no column for %s. Add one with a map; it may be null.%s",
           name, suggestion);
  return NULL;
}

void
mr_match_free (MrColumnMatch *match)
{
  mr_field_unref (match->matched);
  g_ptr_array_unref (match->unused);
  g_clear_pointer (&match->flattener, mr_flattener_free);
  mr_field_unref (match->row);
  mr_arena_free (match->arena);
  g_free (match);
}

const MrSchema *
mr_match_schema (const MrColumnMatch *match)
{
  return match->matched->members;
}

const GPtrArray *
mr_match_unused (const MrColumnMatch *match)
{
  return match->unused;
}
