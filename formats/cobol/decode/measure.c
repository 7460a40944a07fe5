/* Only the branches at the end of a record bear on its length, so only their rules are tried. Records come
 * one by one here, which expressions are not made for; so each rule remembers its answers by the bytes it
 * read. */
#include "formats/cobol/decode/measure.h"

#include "formats/cobol/layout/codec.h"

enum { MEMO_BITS = 10, KEY_BYTES = 16 };

typedef struct {
  guint64 key[KEY_BYTES / 8];
  enum { UNKNOWN, UNMET, MET } answer;
} Memo;

struct MrMeasurer {
  const MrRules *rules;
  const MrItem *length_field;
  gint64 adjustment;
  guint32 prefix, shortest, longest;
  gsize lookahead;      /* the bytes that may decide a record's type */
  const MrItem **tails; /* by 01 level or branch: the area with rules that it ends in, or NULL */
  Memo **memos;         /* by rule; NULL if it reads too much */
  MrCountMemo counts;
};

static const MrItem *
last_child (const MrItem *group)
{
  for (guint i = group->children->len; i > 0; i--)
    if (!((const MrItem *) group->children->pdata[i - 1])->renames)
      return group->children->pdata[i - 1];
  return NULL;
}

const MrItem *
mr_rules_tail (const MrRules *rules, const MrItem *item)
{
  do
    item = item->table ? NULL : last_child (item);
  while (item && !mr_area_of (item));
  return item && mr_rules_decide (rules, mr_area_of (item)) ? mr_area_of (item) : NULL;
}

static guint32
full_size (const MrItem *item)
{
  return item->size * item->most_entries;
}

/* With every count at its least. */
static guint32
least_size (const MrItem *item)
{
  guint32 size = item->size;

  for (guint i = 0; i < item->children->len; i++) {
    const MrItem *child = item->children->pdata[i];

    if (child->varies && !mr_area_of (child))
      size -= full_size (child) - least_size (child);
  }
  return size * (item->depending_on ? item->least_entries : item->most_entries);
}

static void
prepare_rule (MrMeasurer *measurer, const MrRule *rule)
{
  const GArray *bytes = rule->when ? mr_when_bytes (rule->when) : NULL;
  gsize whole = (gsize) measurer->prefix + measurer->longest;

  if (rule->position == MR_POSITION_LAST)
    measurer->lookahead = MAX (measurer->lookahead, 2 * whole);
  if (rule->when && !bytes)
    measurer->lookahead = MAX (measurer->lookahead, whole);
  for (guint i = 0; bytes && i < bytes->len; i++)
    measurer->lookahead = MAX (measurer->lookahead, (gsize) g_array_index (bytes, guint32, i) + 1);
  if (bytes && bytes->len <= KEY_BYTES)
    measurer->memos[rule->number] = g_new0 (Memo, 1 << MEMO_BITS);
}

static void
prepare_area (MrMeasurer *measurer, const MrItem *area)
{
  gboolean slide = mr_walker_lets_slide (mr_rules_walker (measurer->rules));

  for (MrPosition position = MR_POSITION_FIRST; position <= MR_POSITION_LAST; position++) {
    const GPtrArray *rules = mr_rules_at (measurer->rules, area, position);

    for (guint i = 0; i < rules->len; i++) {
      const MrRule *rule = rules->pdata[i];
      const MrItem *item = rule->item, *tail = mr_rules_tail (measurer->rules, item);
      gboolean prepared = measurer->tails[item->id] != NULL;

      prepare_rule (measurer, rule);
      measurer->tails[item->id] = tail;
      measurer->shortest = MIN (measurer->shortest, slide ? least_size (mr_record_of (item)) : G_MAXUINT32);
      if (!tail)
        measurer->shortest =
            MIN (measurer->shortest, item->offset + (slide ? least_size (item) : full_size (item)));
      else if (!prepared)
        prepare_area (measurer, tail);
    }
  }
}

MrMeasurer *
mr_measurer_new (const MrRules *rules, const MrItem *length_field, gint64 adjustment)
{
  const GPtrArray *records = mr_rules_records (rules);
  MrMeasurer *measurer = g_new (MrMeasurer, 1);

  *measurer = (MrMeasurer){ rules,
                            length_field,
                            adjustment,
                            mr_rules_prefix (rules),
                            .shortest = G_MAXUINT32,
                            .tails = g_new0 (const MrItem *, mr_rules_layout (rules)->n_items),
                            .memos = g_new0 (Memo *, mr_rules_count (rules)) };
  for (guint i = 0; i < records->len; i++)
    measurer->longest = MAX (measurer->longest, ((const MrItem *) records->pdata[i])->size);
  prepare_area (measurer, NULL);
  return measurer;
}

void
mr_measurer_free (MrMeasurer *measurer)
{
  for (guint i = 0; i < mr_rules_count (measurer->rules); i++)
    g_free (measurer->memos[i]);
  g_free (measurer->memos);
  g_free (measurer->tails);
  g_free (measurer);
}

guint32
mr_measurer_shortest (const MrMeasurer *measurer)
{
  return measurer->shortest;
}

guint32
mr_measurer_longest (const MrMeasurer *measurer)
{
  return measurer->longest;
}

/* One record. */
typedef struct {
  MrMeasurer *measurer;
  MrText bytes; /* from its start on */
  MrPosition position;
  MrArena *arena;
  const char **reason;
} Question;

/* The rules see as many bytes whatever the framer happens to hold. */
static MrSite *
site_of (const Question *question)
{
  MrText *record = mr_arena_array (question->arena, MrText, 1);
  MrPass *pass = mr_rules_pass (question->measurer->rules, record, 1, question->arena);

  *record = (MrText){ question->bytes.data, MIN (question->bytes.size, question->measurer->lookahead) };
  pass->starts_file = question->position == MR_POSITION_FIRST;
  pass->ends_file = question->position == MR_POSITION_LAST;
  return mr_site_new (pass, NULL, mr_rows_all (1));
}

static gboolean
evaluate (const Question *question, const MrWhen *when)
{
  MrArenaMark mark = mr_arena_mark (question->arena);
  gboolean met = mr_when_test (when, site_of (question), mr_rows_all (1), NULL).count > 0;

  mr_arena_rewind (question->arena, mark);
  return met;
}

static gboolean
meets (const Question *question, const MrRule *rule)
{
  Memo *memos = question->measurer->memos[rule->number];

  if (!rule->when)
    return TRUE;
  if (!memos || question->bytes.size < question->measurer->lookahead)
    return evaluate (question, rule->when);

  const GArray *offsets = mr_when_bytes (rule->when);
  guint64 low = 0, high = 0;
  for (guint i = 0; i < offsets->len; i++) {
    high = high << 8 | low >> 56;
    low = low << 8 | (guint8) question->bytes.data[g_array_index (offsets, guint32, i)];
  }

  Memo *memo = &memos[(low ^ high * 31) * G_GUINT64_CONSTANT (0x9E3779B97F4A7C15) >> (64 - MEMO_BITS)];
  if (memo->answer == UNKNOWN || memo->key[0] != low || memo->key[1] != high)
    *memo = (Memo){ { low, high }, evaluate (question, rule->when) ? MET : UNMET };
  return memo->answer == MET;
}

static const MrItem *
choose (const Question *question, const MrItem *area)
{
  const MrRules *rules = question->measurer->rules;
  const GPtrArray *tried = mr_rules_at (rules, area, question->position);

  if (tried->len == 0)
    tried = mr_rules_at (rules, area, MR_POSITION_MIDDLE);
  for (guint i = 0; i < tried->len; i++)
    if (meets (question, tried->pdata[i]))
      return ((const MrRule *) tried->pdata[i])->item;

  const MrSite *site = site_of (question);
  mr_rules_choose (rules, area, site);
  *question->reason = mr_verdicts_get (&site->pass->verdicts, 0)->reason;
  return NULL;
}

/* A shared area keeps its size, so a count in one matters only in the branch that ends the record. */
static gboolean
bears_on_length (const MrItem *table, const MrItem *last)
{
  for (; table; table = table->parent)
    if (mr_area_of (table) && !mr_is_within (last, table))
      return FALSE;
  return TRUE;
}

/* Where `last` ends in a record that varies. */
static gsize
walk_to_end (const Question *question, const MrItem *record, const MrItem *last)
{
  const MrWalker *walker = mr_rules_walker (question->measurer->rules);
  guint32 prefix = question->measurer->prefix;
  MrText body = { question->bytes.data + prefix, question->bytes.size - prefix };
  MrArenaMark mark = mr_arena_mark (question->arena);
  MrTrail trail = { .memo = &question->measurer->counts };
  guint32 span = mr_walk (walker, record, body, &trail, question->arena);

  for (const MrItemSpan *table = trail.spans; table < trail.spans + trail.count; table++) {
    if (table->state == MR_COUNT_GOOD || !bears_on_length (table->item, last))
      continue;
    if (table->state == MR_COUNT_CUT)
      return (gsize) prefix + table->counter + table->item->depending_on->size;
    *question->reason =
        mr_explain_count (table->item, (const guint8 *) body.data + table->counter, question->arena);
    return 0;
  }

  gsize end = (gsize) prefix + mr_walker_locate (walker, last, &trail, &span) + full_size (last);
  end += last->varies ? trail.spans[span].growth : 0;
  mr_arena_rewind (question->arena, mark);
  return end;
}

static gsize
by_type (const Question *question)
{
  const MrItem *record = choose (question, NULL), *last = record;

  while (last && question->measurer->tails[last->id])
    last = choose (question, question->measurer->tails[last->id]);
  if (!last)
    return 0;
  if (record->varies)
    return walk_to_end (question, record, last);
  return (gsize) question->measurer->prefix + last->offset + full_size (last);
}

static gsize
by_length_field (const Question *question)
{
  const MrMeasurer *measurer = question->measurer;
  const MrItem *field = measurer->length_field;
  const guint8 *cell = (const guint8 *) question->bytes.data + measurer->prefix + field->offset;
  gint64 field_end = (gint64) field->offset + field->size;
  MrValue value;

  if (question->bytes.size < (gsize) (measurer->prefix + field_end))
    return measurer->prefix + field_end;

  MrCellState state = mr_cell_decode (field, cell, question->arena, &value);
  if (state != MR_CELL_BAD && !value.null && value.integer >= field_end - measurer->adjustment)
    return measurer->prefix + MIN (value.integer, G_MAXINT32) + measurer->adjustment;
  if (state == MR_CELL_BAD)
    *question->reason = mr_cell_explain (field, cell, question->arena);
  else if (value.null)
    *question->reason = mr_arena_printf (question->arena, "%s was never set", field->name);
  else
    *question->reason =
        mr_arena_printf (question->arena, "%s is %" G_GINT64_FORMAT ", too little to hold %s itself",
                         field->name, value.integer, field->name);
  return 0;
}

gsize
mr_measure (MrMeasurer *measurer, MrText bytes, gboolean starts_file, gboolean ends_file, MrArena *arena,
            const char **reason)
{
  Question question = { measurer, bytes, MR_POSITION_LAST, arena, reason };
  gsize least = MAX (ends_file ? 0 : measurer->lookahead, measurer->prefix);

  if (measurer->length_field)
    return by_length_field (&question);
  if (bytes.size < least)
    return least;

  /* A record is the last if, taken as such, it leaves no room for another. */
  if (ends_file && !starts_file && bytes.size < measurer->lookahead) {
    gsize length = by_type (&question);

    if (length && length <= bytes.size && bytes.size - length < (gsize) measurer->prefix + measurer->shortest)
      return length;
  }
  question.position = starts_file ? MR_POSITION_FIRST : MR_POSITION_MIDDLE;
  return by_type (&question);
}
