#include "formats/cobol/decode/family.h"

#include "engine/data/error.h"

enum { FIRST_LOOK = 16, LONGEST_LOOK = 1024 };

typedef struct Member Member;
struct Member {
  const MrItem *item;
  guint number;
  const Member *parent;
  gboolean nested; /* in its parent */
  gboolean hosts;  /* something is nested in it */
};

struct MrFamilies {
  const MrRules *rules;
  GPtrArray *members;
  const Member **by_type; /* or NULL; also for the numbers that stand for no type */
};

struct MrFamilyState {
  gboolean blind; /* a record of no known type has come since the last head, and may have been a parent */
  gint64 head;    /* the key of the last record that hosts others and is not nested itself */
  gint64 last[];  /* by member: the key of its last record, or 0 */
};

MrFamilies *
mr_families_new (void)
{
  MrFamilies *families = g_new0 (MrFamilies, 1);

  families->members = g_ptr_array_new_with_free_func (g_free);
  return families;
}

void
mr_families_free (MrFamilies *families)
{
  g_ptr_array_unref (families->members);
  g_free (families->by_type);
  g_free (families);
}

static Member *
find (const MrFamilies *families, const MrItem *item)
{
  for (guint i = 0; i < families->members->len; i++) {
    Member *member = families->members->pdata[i];

    if (mr_is_within (item, member->item) || mr_is_within (member->item, item))
      return member;
  }
  return NULL;
}

static Member *
enrol (MrFamilies *families, const MrItem *item, GError **error)
{
  Member *member = find (families, item);

  if (member && member->item != item) {
    mr_fail (error, MR_ERROR_INVALID, "%s and %s are the same records, so only one can be a parent or child",
             member->item->name, item->name);
    return NULL;
  }
  if (!member) {
    member = g_memdup2 (&(Member){ .item = item, .number = families->members->len }, sizeof *member);
    g_ptr_array_add (families->members, member);
  }
  return member;
}

gboolean
mr_families_add (MrFamilies *families, const MrItem *child_item, const MrItem *parent_item, gboolean nested,
                 GError **error)
{
  Member *parent = enrol (families, parent_item, error),
         *child = parent ? enrol (families, child_item, error) : NULL;

  if (!child)
    return FALSE;
  if (child->parent && child->parent != parent)
    return mr_fail (error, MR_ERROR_INVALID, "%s has the parent %s already", child_item->name,
                    child->parent->item->name);
  for (const Member *ancestor = parent; ancestor; ancestor = ancestor->parent)
    if (ancestor == child)
      return mr_fail (error, MR_ERROR_INVALID, "%s would be its own ancestor", child_item->name);
  child->parent = parent;
  child->nested = nested;
  parent->hosts |= nested;
  return TRUE;
}

void
mr_families_finish (MrFamilies *families, const MrRules *rules)
{
  const GPtrArray *types = mr_rules_types (rules);

  families->rules = rules;
  families->by_type = g_new0 (const Member *, types->len + MR_N_NON_TYPES);
  for (guint i = 0; i < types->len; i++)
    families->by_type[i] = find (families, types->pdata[i]);
}

gboolean
mr_families_have (const MrFamilies *families, gboolean nested)
{
  for (guint i = 0; i < families->members->len; i++) {
    const Member *member = families->members->pdata[i];

    if (member->parent && member->nested == nested)
      return TRUE;
  }
  return FALSE;
}

gboolean
mr_families_is_child (const MrFamilies *families, const MrItem *type)
{
  for (guint i = 0; i < families->members->len; i++) {
    const Member *member = families->members->pdata[i];

    if (member->parent && (mr_is_within (type, member->item) || mr_is_within (member->item, type)))
      return TRUE;
  }
  return FALSE;
}

const MrItem *
mr_families_host (const MrFamilies *families, const MrItem *type)
{
  const Member *member = find (families, type);

  return member && member->item == type && member->nested ? member->parent->item : NULL;
}

GPtrArray *
mr_families_members (const MrFamilies *families)
{
  GPtrArray *items = g_ptr_array_new ();

  for (guint i = 0; i < families->members->len; i++)
    g_ptr_array_add (items, (gpointer) ((const Member *) families->members->pdata[i])->item);
  return items;
}

static gsize
state_size (const MrFamilies *families)
{
  return sizeof (MrFamilyState) + families->members->len * sizeof (gint64);
}

MrFamilyState *
mr_family_state_new (const MrFamilies *families)
{
  return g_malloc0 (state_size (families));
}

static gboolean
is_head (const Member *member)
{
  return member && member->hosts && !member->nested;
}

/* Whether the last record of each type above the child still takes children. A new head ends all nesting in
 * the one before, so that a batch may end there. */
static gboolean
has_parent (const MrFamilyState *state, const Member *child)
{
  gboolean nested = TRUE;

  for (; child->parent; child = child->parent) {
    const Member *parent = child->parent;
    gint64 key = state->last[parent->number];

    nested &= child->nested;
    if (!key || (parent->parent && key < state->last[parent->parent->number])
        || (nested && is_head (parent) && key != state->head))
      return FALSE;
  }
  return TRUE;
}

void
mr_families_link (const MrFamilies *families, MrFamilyState *state, MrReading *reading)
{
  MrPass *pass = reading->pass;
  gint64 *parents = mr_arena_array0 (pass->arena, gint64, pass->count);
  guint32 untyped = mr_rules_types (families->rules)->len + MR_UNTYPED;

  if (pass->starts_file)
    memset (state, 0, state_size (families));
  for (guint32 record = 0; record < pass->count; record++) {
    const Member *member = families->by_type[reading->types[record]];
    gint64 key = (gint64) (reading->first_key + record);

    if (reading->types[record] == untyped) {
      memset (state, 0, state_size (families));
      state->blind = TRUE;
    }
    if (!member)
      continue;
    state->blind &= member->parent != NULL;
    if (is_head (member))
      state->head = key;
    if (member->parent && !has_parent (state, member)) {
      mr_pass_blame (
          pass, record,
          mr_trouble_said (NULL, 0,
                           mr_arena_printf (pass->arena, "this %s has no %s before it to belong to%s",
                                            member->item->name, member->parent->item->name,
                                            state->blind ? ", since a record of no known type" : "")));
      key = 0;
    } else if (member->parent) {
      parents[record] = state->last[member->parent->number];
    }
    state->last[member->number] = key;
  }
  reading->parents = parents;
}

void
mr_families_disown (const MrFamilies *families, MrReading *reading)
{
  MrPass *pass = reading->pass;

  for (guint32 record = 0; reading->parents && pass->verdicts.troubles && record < pass->count; record++) {
    const Member *member = families->by_type[reading->types[record]];

    if (!member || !member->nested || mr_reading_trouble (reading, record))
      continue;

    guint32 parent = (guint32) (reading->parents[record] - reading->first_key);
    if (mr_reading_trouble (reading, parent))
      mr_pass_blame (
          pass, record,
          mr_trouble_said (NULL, 0,
                           mr_arena_printf (pass->arena, "its parent, record %" G_GUINT64_FORMAT ", is bad",
                                            reading->first_number + parent)));
  }
}

gboolean
mr_families_are_apart (const MrFamilies *families)
{
  guint n_roots = 0;

  for (guint i = 0; i < families->members->len; i++)
    n_roots += !((const Member *) families->members->pdata[i])->parent;
  return n_roots <= 1 || !mr_families_have (families, FALSE);
}

guint32
mr_families_find_start (const MrFamilies *families, MrReading *reading, guint32 from)
{
  const guint32 *types = families->members->len ? mr_rules_sort (families->rules, reading->pass) : NULL;

  for (; types && from < reading->pass->count; from++)
    if (families->by_type[types[from]] && !families->by_type[types[from]]->parent)
      break;
  return from;
}

/* Nothing else can go on meanwhile, so it looks from the end, and at no more records than it must. */
guint32
mr_families_count_whole (const MrFamilies *families, const MrOrigin *records, const MrFraming *framing,
                         MrArena *arena)
{
  for (guint32 end = records->count, look = FIRST_LOOK; end > 0; look = MIN (2 * look, LONGEST_LOOK)) {
    MrArenaMark mark = mr_arena_mark (arena);
    guint32 start = end - MIN (look, end);
    MrOrigin part = {
      records->file, records->first + start, end - start, records->records + start, NULL, NULL
    };
    const guint32 *types =
        mr_rules_sort (families->rules, mr_reading_new (families->rules, &part, framing, FALSE, arena)->pass);

    for (; end > start; end--)
      if (is_head (families->by_type[types[end - 1 - start]]))
        return end - 1;
    mr_arena_rewind (arena, mark);
  }
  return records->count;
}
