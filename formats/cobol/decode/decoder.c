/* A recursion over the shape, in which each branch and each table has a site of its own. Values are not read
 * at once but queued, so that all those of one site can be read a tile at a time. */
#include "formats/cobol/decode/decoder.h"

#include "formats/cobol/decode/length.h"

/* The shape, in one array of just what a batch needs. Children follow their parent. */
typedef struct {
  MrShapeKind kind;
  guint32 size; /* nodes in it, itself included */
  guint32 n_columns;
  guint32 place;
  union {
    guint32 cells;     /* of a value */
    guint32 n_members; /* of a struct */
  };
  gboolean varies; /* its children are placed by the trail */
  const MrItem *item;
} Node;

struct MrDecoder {
  const MrRules *rules;
  MrShape *shape;
  MrLengthCheck length;
  GArray *nodes;
  GArray *cells; /* of MrItemCells */
};

#define EACH_CHILD(child, node)                                                                              \
  for (const Node *child = (node) + 1; child < (node) + (node)->size; child += child->size)

static gboolean
compile (MrDecoder *decoder, const MrShape *shape, GError **error)
{
  guint number = decoder->nodes->len;
  Node node = {
    .kind = shape->kind, .n_columns = shape->fields->count, .place = shape->place, .item = shape->item
  };

  node.varies = shape->opens && mr_walker_entries_vary (mr_rules_walker (decoder->rules), shape->item);
  if (shape->kind == MR_SHAPE_STRUCT)
    node.n_members = shape->fields->fields[0]->members->count;
  if (shape->kind == MR_SHAPE_VALUE) {
    node.cells = decoder->cells->len;
    g_array_set_size (decoder->cells, node.cells + 1);
    if (!mr_cells_plan (&g_array_index (decoder->cells, MrItemCells, node.cells), shape->item,
                        shape->converts ? shape->fields->fields[0] : NULL, mr_simd_level (), error))
      return FALSE;
  }
  g_array_append_val (decoder->nodes, node);
  for (guint i = 0; i < shape->children->len; i++)
    if (!compile (decoder, shape->children->pdata[i], error))
      return FALSE;
  g_array_index (decoder->nodes, Node, number).size = decoder->nodes->len - number;
  return TRUE;
}

MrDecoder *
mr_decoder_new (const MrRules *rules, const MrItem *type, const MrShapeOptions *options, gboolean any_surplus,
                GError **error)
{
  MrDecoder *decoder = g_new (MrDecoder, 1);

  *decoder = (MrDecoder){ rules, mr_shape_new (rules, type, options),
                          mr_length_check_new (mr_rules_walker (rules), mr_record_of (type), any_surplus),
                          g_array_new (FALSE, FALSE, sizeof (Node)),
                          g_array_new (FALSE, TRUE, sizeof (MrItemCells)) };
  g_array_set_clear_func (decoder->cells, (GDestroyNotify) mr_cells_clear);
  if (compile (decoder, decoder->shape, error))
    return decoder;
  mr_decoder_free (decoder);
  return NULL;
}

void
mr_decoder_free (MrDecoder *decoder)
{
  g_array_unref (decoder->cells);
  g_array_unref (decoder->nodes);
  mr_shape_free (decoder->shape);
  g_free (decoder);
}

const MrShape *
mr_decoder_shape (const MrDecoder *decoder)
{
  return decoder->shape;
}

/* The entries of a counted table are in the record, and so bounded by it, unless they can be all padding or
 * have no size. */
static guint64
weigh (const Node *node, MrEnding ending)
{
  guint64 weight = 0;

  /* Padding is not in the record either, and takes room like any value. */
  if (node->kind == MR_SHAPE_VALUE)
    return 1 + (ending == MR_ENDS_PADDED ? node->item->size / sizeof (MrText) : 0);
  EACH_CHILD (child, node)
    weight += weigh (child, ending);
  if (node->kind != MR_SHAPE_TABLE)
    return weight;

  gboolean bounded = node->item->depending_on && ending != MR_ENDS_PADDED && !node[1].varies;
  return 1 + MAX (weight, 1) * (bounded ? 1 : node->item->most_entries);
}

guint64
mr_decoder_weight (const MrDecoder *decoder, MrEnding ending)
{
  return MAX (weigh (&g_array_index (decoder->nodes, Node, 0), ending), 1);
}

/* Running */

typedef struct {
  const MrItemCells *cells;
  MrColumn *column;
} Job;

typedef struct {
  const MrDecoder *decoder;
  MrArena *arena;
  const MrSite *site; /* of the jobs */
  Job *jobs;
  guint n_jobs;
} Work;

/* Where the columns of a node go, and for each whether it is needed. */
typedef struct {
  MrColumn *columns;
  const gboolean *needed;
  gsize step; /* 0 if the first answer is for them all */
} Target;

static Target
target_after (Target target, const Node *node)
{
  return (Target){ target.columns + node->n_columns, target.needed + target.step * node->n_columns,
                   target.step };
}

/* The place among the children of a group. */
typedef struct {
  const MrSite *site;
  const GPtrArray *siblings; /* NULL if nothing among them varies */
  guint place;
} Cursor;

static const MrSite *
cursor_seek (Cursor *cursor, guint place)
{
  for (; cursor->siblings && cursor->place < place; cursor->place++) {
    const MrItem *item = cursor->siblings->pdata[cursor->place];

    if (item->varies)
      cursor->site = mr_site_pass (cursor->site, item);
  }
  return cursor->site;
}

static void
flush (Work *work)
{
  const Job *end = work->jobs + work->n_jobs;

  for (guint32 first = 0; work->n_jobs && first < work->site->count; first += MR_TILE)
    for (const Job *job = work->jobs; job < end; job++)
      mr_cells_read (job->cells, work->site, first, job->column);
  for (const Job *job = work->jobs; job < end; job++)
    mr_cells_finish (job->cells, work->site, job->column);
  work->n_jobs = 0;
}

static void
decode_value (Work *work, const Node *node, const MrSite *site, Target target)
{
  const MrItemCells *cells = &g_array_index (work->decoder->cells, MrItemCells, node->cells);

  if (!*target.needed && cells->never_bad && cells->end <= site->room) {
    *target.columns = (MrColumn){ 0 };
    return;
  }
  if (site != work->site)
    flush (work);
  *target.columns = mr_cells_start (cells, site);
  work->site = site;
  work->jobs[work->n_jobs++] = (Job){ cells, target.columns };
}

static void decode (Work *work, const Node *node, const MrSite *site, Target target);

/* Every branch is tried. A row is bad only if it fits none, and then for what is wrong in the first. */
static void
decode_branches (Work *work, const Node *area, Cursor *cursor, Target target)
{
  const MrVerdicts **verdicts = mr_arena_array (work->arena, const MrVerdicts *, area->size);
  guint count = 0;

  EACH_CHILD (branch, area) {
    const MrSite *trial = mr_site_try (cursor_seek (cursor, branch->place));

    verdicts[count++] = trial->verdicts;
    decode (work, branch, trial, target);
    target = target_after (target, branch);
  }
  flush (work);
  for (guint i = 0; i < count; i++)
    if (!verdicts[i]->troubles)
      return;
  for (guint32 row = 0; row < cursor->site->count; row++) {
    guint misfits = 0;

    while (misfits < count && mr_verdicts_get (verdicts[misfits], row))
      misfits++;
    if (misfits == count) {
      MrTrouble trouble = verdicts[0]->troubles[row];

      trouble.area = area->item;
      mr_site_blame (cursor->site, row, trouble);
    }
  }
}

MrColumn
mr_variant_new (MrColumn *members, guint n_members, MrRows rows, guint32 length, MrArena *arena)
{
  MrColumn variant = { .type = MR_TYPE_STRUCT, .length = length, .members = members, .n_members = n_members };

  if (rows.count == length)
    return variant;
  variant.member_rows = mr_arena_array0 (arena, guint32, length);
  variant.nulls = memset (mr_arena_alloc (arena, length), TRUE, length);
  MR_EACH_ROW (row, rows) {
    variant.member_rows[row] = row_i;
    variant.nulls[row] = FALSE;
  }
  return variant;
}

static void
decode_choice (Work *work, const Node *area, Cursor *cursor, Target target)
{
  guint32 count = cursor->site->count;
  const MrRule *const *chosen =
      mr_rules_choose (work->decoder->rules, area->item, cursor_seek (cursor, area->place));

  EACH_CHILD (branch, area) {
    MrRows rows = mr_rules_rows_of (chosen, count, branch->item, work->arena);
    MrColumn *column = target.columns;

    decode (work, branch, mr_site_pick (cursor_seek (cursor, branch->place), rows), target);
    *column = mr_variant_new (column->members, column->n_members, rows, count, work->arena);
    target = target_after (target, branch);
  }
}

static void
decode_run (Work *work, const Node *run, const MrSite *site, Target target)
{
  Cursor cursor = { run->varies ? mr_site_enter (site) : site, run->varies ? run->item->children : NULL, 0 };

  EACH_CHILD (child, run) {
    if (child->kind == MR_SHAPE_BRANCHES)
      decode_branches (work, child, &cursor, target);
    else if (child->kind == MR_SHAPE_CHOICE)
      decode_choice (work, child, &cursor, target);
    else if (G_UNLIKELY (run->varies) && child->item->renames)
      decode (work, child, mr_site_reach (site, child->item), target);
    else
      decode (work, child, cursor_seek (&cursor, child->place), target);
    target = target_after (target, child);
  }
}

static void
decode_struct (Work *work, const Node *node, const MrSite *site, Target target)
{
  MrColumn *members = mr_arena_array (work->arena, MrColumn, node->n_members);

  *target.columns =
      mr_variant_new (members, node->n_members, mr_rows_all (site->count), site->count, work->arena);
  decode_run (work, node, site, (Target){ members, target.needed, 0 });
}

static void
decode_table (Work *work, const Node *node, const MrSite *site, Target target)
{
  guint32 *offsets = mr_arena_array (work->arena, guint32, (gsize) site->count + 1);
  MrColumn *entries = mr_arena_array (work->arena, MrColumn, node->n_columns);

  for (guint i = 0; i < node->n_columns; i++)
    target.columns[i] = (MrColumn){
      .type = MR_TYPE_LIST, .length = site->count, .offsets = offsets, .members = &entries[i], .n_members = 1
    };
  decode (work, node + 1, mr_site_entries (site, node->item, offsets),
          (Target){ entries, target.needed, target.step });
}

static void
decode (Work *work, const Node *node, const MrSite *site, Target target)
{
  if (node->kind == MR_SHAPE_VALUE)
    decode_value (work, node, site, target);
  else if (node->kind == MR_SHAPE_STRUCT)
    decode_struct (work, node, site, target);
  else if (node->kind == MR_SHAPE_TABLE)
    decode_table (work, node, site, target);
  else
    decode_run (work, node, site, target);
}

void
mr_decoder_run (const MrDecoder *decoder, MrPass *pass, MrRows records, const gboolean *needed,
                MrColumn *columns)
{
  static const gboolean no = FALSE;
  const MrSite *site = mr_site_new (pass, decoder->shape->item, records);
  Work work = { decoder, pass->arena, site, .jobs = mr_arena_array (pass->arena, Job, decoder->cells->len) };

  mr_length_check (&decoder->length, site);
  decode_run (&work, &g_array_index (decoder->nodes, Node, 0), site,
              (Target){ columns, needed ? needed : &no, !!needed });
  flush (&work);
}
