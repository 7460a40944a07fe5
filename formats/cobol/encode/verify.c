#include "formats/cobol/encode/verify.h"

#include "formats/cobol/decode/measure.h"

static void
misread (const MrWritten *written, guint32 record, const MrItem *meant, const MrItem *read)
{
  const char *reason = mr_arena_printf (
      written->arena, "the row is %s, but by the rules it would be read as %s", meant->name, read->name);

  mr_faults_add (written->faults, written->arena, (MrFault){ .row = record, .reason = reason });
}

static gboolean
is_troubled (const MrWritten *written, const MrPass *pass, guint32 record)
{
  const MrTrouble *trouble = mr_verdicts_get (&pass->verdicts, record);

  if (trouble)
    mr_faults_add (
        written->faults, written->arena,
        (MrFault){ .row = record,
                   .reason = mr_arena_printf (written->arena, "the record could not be read back: %s",
                                              mr_pass_explain (pass, record, trouble)) });
  return trouble != NULL;
}

MrPass *
mr_verify_types (const MrWritten *written)
{
  MrPass *pass = mr_rules_pass (written->rules, written->records, written->count, written->arena);
  const GPtrArray *types = mr_rules_types (written->rules);

  pass->starts_file = written->position == MR_POSITION_FIRST;
  pass->ends_file = written->position == MR_POSITION_LAST;

  const guint32 *numbers = mr_rules_sort (written->rules, pass);
  for (guint32 i = 0; (pass->matches || written->named) && i < written->count; i++) {
    const MrItem *meant = written->named ? written->named[i] : written->type;

    if (is_troubled (written, pass, i))
      continue;
    if (numbers[i] >= types->len)
      mr_faults_add (written->faults, written->arena,
                     (MrFault){ .row = i, .reason = "by the rules the record would be skipped" });
    else if (!mr_is_within (types->pdata[numbers[i]], meant))
      misread (written, i, meant, types->pdata[numbers[i]]);
  }
  return pass;
}

static MrRows
good_records (const MrWritten *written)
{
  return mr_faults_spare (written->faults, 0, mr_rows_all (written->count), written->arena);
}

/* Branches */

/* One place in one record: as it was given, and as it reads back. */
typedef struct {
  const MrColumn *given, *read;
  guint32 given_row, read_row;
} Pair;

typedef struct {
  const MrItem *meant, *read;
} Difference;

static gboolean differs (const MrPart *part, Pair pair, Difference *difference);

static gboolean
children_differ (const MrPart *part, Pair pair, Difference *difference)
{
  for (guint i = 0; i < part->children->len; i++)
    if (differs (mr_part_child (part, i), pair, difference))
      return TRUE;
  return FALSE;
}

static gboolean
struct_differs (const MrPart *part, Pair pair, Difference *difference)
{
  const MrColumn *given = &pair.given[part->column],
                 *read = part->read_column < 0 ? NULL : &pair.read[part->read_column];

  if (mr_column_is_null (given, pair.given_row) || (read && mr_column_is_null (read, pair.read_row)))
    return FALSE;
  return children_differ (
      part,
      (Pair){ given->members, read ? read->members : pair.read,
              given->member_rows ? given->member_rows[pair.given_row] : pair.given_row,
              read && read->member_rows ? read->member_rows[pair.read_row] : pair.read_row },
      difference);
}

/* An entry that is a FILLER has a list for each of its columns, and each is compared on its own. */
static gboolean
table_differs (const MrPart *part, Pair pair, Difference *difference)
{
  const MrColumn *given = &pair.given[part->column], *read = &pair.read[part->read_column];

  if (part->n_columns != 1)
    return FALSE;

  guint32 from = given->offsets[pair.given_row], end = given->offsets[pair.given_row + 1];
  for (guint32 entry = read->offsets[pair.read_row]; entry < read->offsets[pair.read_row + 1] && from < end;
       entry++)
    if (children_differ (part, (Pair){ given->members, read->members, from++, entry }, difference))
      return TRUE;
  return FALSE;
}

static gboolean
area_differs (const MrPart *area, Pair pair, Difference *difference)
{
  *difference = (Difference){ NULL, NULL };
  for (guint i = 0; area->ruled && i < area->children->len; i++) {
    const MrPart *branch = mr_part_child (area, i);
    gboolean given = mr_part_is_present (branch, pair.given, pair.given_row);
    gboolean read = !mr_column_is_null (&pair.read[branch->read_column], pair.read_row);

    if (given && read)
      return differs (branch, pair, difference);
    difference->meant = given ? branch->item : difference->meant;
    difference->read = read ? branch->item : difference->read;
  }
  if (!area->ruled)
    return children_differ (area, pair, difference);
  return difference->meant && difference->read;
}

static gboolean
differs (const MrPart *part, Pair pair, Difference *difference)
{
  if (!part->holds_ruled)
    return FALSE;
  if (part->kind == MR_PART_STRUCT)
    return struct_differs (part, pair, difference);
  if (part->kind == MR_PART_TABLE)
    return table_differs (part, pair, difference);
  return (part->kind == MR_PART_AREA ? area_differs : children_differ) (part, pair, difference);
}

void
mr_verify_branches (const MrWritten *written, MrPass *pass, const MrDecoder *decoder, const MrPlan *plan,
                    const MrColumn *columns, const guint32 *rows)
{
  MrColumn *read = mr_arena_array (written->arena, MrColumn, plan->shape->fields->count);
  MrRows good = good_records (written);
  Difference difference;

  if (good.count)
    mr_decoder_run (decoder, pass, good, NULL, read);
  MR_EACH_ROW (record, good)
    if (differs (plan->root, (Pair){ columns, read, rows[record], record_i }, &difference))
      misread (written, record, difference.meant, difference.read);
    else
      is_troubled (written, pass, record);
}

/* Lengths */

static void
shorten (const MrWritten *written, MrPass *pass, const MrItem *item, MrRows records)
{
  const MrItem *tail = mr_rules_tail (written->rules, item);

  if (!tail) {
    MR_EACH_ROW (record, records)
      written->records[record].size =
          pass->prefix + mr_walker_end (pass->walker, item, mr_pass_body (pass, record), written->arena);
    return;
  }

  const MrRule *const *chosen = mr_rules_choose (written->rules, tail, mr_site_new (pass, NULL, records));
  for (guint i = 0; i < tail->parent->children->len; i++) {
    const MrItem *branch = tail->parent->children->pdata[i];
    MrRows rows = mr_area_of (branch) == tail
                      ? mr_rules_rows_of (chosen, records.count, branch, written->arena)
                      : (MrRows){ 0 };

    if (rows.count)
      shorten (written, pass, branch,
               (MrRows){ records.index
                             ? mr_rows_compose (records.index, rows.index, rows.count, written->arena)
                             : rows.index,
                         rows.count });
  }
}

void
mr_verify_shorten (const MrWritten *written, MrPass *pass)
{
  const MrItem *record = mr_record_of (written->type);
  MrRows good = good_records (written);

  if (good.count && mr_rules_tail (written->rules, record))
    shorten (written, pass, record, good);
}
