/* Picks rows by their number. Only the counting is ordered, and both outputs are selections over the input.
 */
#include "engine/run/component.h"

typedef struct {
  char *rows, *share;
  gint64 every, seed;
  int skips_odd;
} SampleParams;

typedef struct {
  guint64 first, last;
} Range;

typedef struct {
  GArray *ranges; /* of Range: ascending and apart */
  double share;
  guint64 seen;
} SampleState;

enum { PORT_OUT, PORT_ELSE };

static gboolean
read_bound (char *text, guint64 *bound)
{
  return !*g_strstrip (text) || g_ascii_string_to_unsigned (text, 10, 1, G_MAXINT64, bound, NULL);
}

static gboolean
read_range (const char *text, Range *range)
{
  g_auto (GStrv) bounds = g_strsplit (text, "..", 2);

  *range = (Range){ 1, G_MAXINT64 };
  return bounds[0] && read_bound (bounds[0], &range->first)
         && read_bound (bounds[1] ? bounds[1] : bounds[0], &range->last) && range->first <= range->last;
}

static int
compare_ranges (gconstpointer a, gconstpointer b)
{
  guint64 x = ((const Range *) a)->first, y = ((const Range *) b)->first;

  return (x > y) - (x < y);
}

static GArray *
merge_ranges (GArray *ranges)
{
  Range *all = &g_array_index (ranges, Range, 0), *last = all;

  g_array_sort (ranges, compare_ranges);
  for (guint i = 1; i < ranges->len; i++)
    if (all[i].first <= last->last)
      last->last = MAX (last->last, all[i].last);
    else
      *++last = all[i];
  return g_array_set_size (ranges, last + 1 - all);
}

static GArray *
read_ranges (const char *text, GError **error)
{
  g_auto (GStrv) parts = g_strsplit (text, ",", -1);
  g_autoptr (GArray) ranges = g_array_new (FALSE, FALSE, sizeof (Range));
  char **part = parts;

  for (Range range; *part && read_range (g_strstrip (*part), &range); part++)
    g_array_append_val (ranges, range);
  if (!*part && ranges->len)
    return merge_ranges (g_steal_pointer (&ranges));
  g_set_error (error, MR_ERROR, MR_ERROR_INVALID,
               "rows: \"%s\" is neither a number from 1 nor a rising range such as 1..10 or 100..",
               *part ? *part : "");
  return NULL;
}

/* Only the parts that are N or N..M and nothing else. */
static GArray *
read_plain_ranges (const char *text)
{
  g_auto (GStrv) parts = g_strsplit (text, ",", -1);
  GArray *ranges = g_array_new (FALSE, FALSE, sizeof (Range));

  for (char **part = parts; *part; part++) {
    const char *dots = strstr (*part, "..");
    Range range = { g_ascii_strtoull (*part, NULL, 10),
                    g_ascii_strtoull (dots ? dots + 2 : *part, NULL, 10) };

    range.first = MAX (range.first, 1);
    if (g_regex_match_simple ("^\\d{1,18}(\\.\\.\\d{1,18})?$", *part, G_REGEX_DOLLAR_ENDONLY, 0)
        && range.first <= range.last)
      g_array_append_val (ranges, range);
  }
  return ranges->len ? merge_ranges (ranges) : ranges;
}

static gboolean
read_params (const SampleParams *params, SampleState *state, GError **error)
{
  state->ranges = params->skips_odd ? read_plain_ranges (params->rows) : read_ranges (params->rows, error);
  return state->ranges
         && (mr_read_share (params->share, &state->share)
             || mr_fail (error, MR_ERROR_INVALID, "share: \"%s\" is not a share from 0%% to 100%%",
                         params->share));
}

static void
count_rows (MrStep *step, MrTask *task, const MrBatch *batch)
{
  SampleState *state = mr_step_state (step);
  guint64 *first = mr_arena_array (mr_task_arena (task), guint64, 1);

  *first = state->seen + 1;
  *mr_task_slot (task) = first;
  state->seen += batch->rows.count;
}

/* The first range that does not end before `number`. */
static guint
find_range (const GArray *ranges, guint64 number)
{
  guint low = 0, high = ranges->len;

  while (low < high) {
    guint middle = low + (high - low) / 2;

    if (g_array_index (ranges, Range, middle).last < number)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

static void
pick_rows (MrStep *step, MrTask *task, const MrBatch *batch)
{
  const SampleParams *params = mr_step_params (step);
  const SampleState *state = mr_step_state (step);
  const guint64 first = *(guint64 *) *mr_task_slot (task), last = first + batch->rows.count - 1,
                every = params->every;
  /* With the dice of generate-rows, a sample of its rows would be those with the lowest random values. */
  const guint64 seed = ~(guint64) params->seed;
  guint32 *index = mr_arena_array (mr_task_arena (task), guint32, batch->rows.count), count = 0;

  for (guint i = find_range (state->ranges, first);
       i < state->ranges->len && g_array_index (state->ranges, Range, i).first <= last; i++) {
    Range range = g_array_index (state->ranges, Range, i);

    for (guint64 number = (MAX (range.first, first) + every - 1) / every * every;
         number <= MIN (range.last, last); number += every) {
      index[count] = mr_rows_at (batch->rows, number - first);
      count += state->share == 1 || mr_dice_roll (&(MrDice){ mr_dice_for_row (seed, number) }) < state->share;
    }
  }

  MrRows picked = { index, count }, others = mr_rows_except (batch->rows, picked, mr_task_arena (task));
  mr_task_emit (task, PORT_OUT, mr_batch_select (batch, picked));
  if (mr_step_connected (step, PORT_ELSE))
    mr_task_emit (task, PORT_ELSE, mr_batch_select (batch, others));
  else
    mr_task_filter (task, others);
}

static gboolean
sample_bind (MrStep *step, GError **error)
{
  SampleState trial = { 0 };
  gboolean good = read_params (mr_step_params (step), &trial, error);

  g_clear_pointer (&trial.ranges, g_array_unref);
  mr_step_add_stage (step, MR_STAGE_ORDERED, count_rows);
  mr_step_add_stage (step, MR_STAGE_PARALLEL, pick_rows);
  return good;
}

static void
sample_need (MrStep *step)
{
  mr_step_need_for (step, PORT_OUT);
  mr_step_need_for (step, PORT_ELSE);
}

static gboolean
sample_open (MrStep *step, GError **error)
{
  return read_params (mr_step_params (step), mr_step_state (step), error);
}

static void
sample_close (MrStep *step)
{
  SampleState *state = mr_step_state (step);

  g_clear_pointer (&state->ranges, g_array_unref);
}

static const MrParam sample_params[] = {
  { .name = "rows",
    MR_TEXT (SampleParams, rows),
    .fallback = "1..",
    .main = TRUE,
    .doc = "The numbers of the rows to pick, from 1, as in 1..10, 15, 100.. for ten rows, one more, and all "
           "from the hundredth." },
  { .name = "odd-ranges",
    MR_CHOICE (SampleParams, skips_odd, MR_CHOICES ("fail", "skip")),
    .fallback = "fail",
    .doc =
        "With skip, a part of `rows` picks nothing unless it is just N or a rising N..M, with no spaces." },
  { .name = "every",
    MR_INTEGER (SampleParams, every, 1, G_MAXINT64),
    .fallback = "1",
    .main = TRUE,
    .doc = "Of those, picks the rows whose number is a multiple of this." },
  { .name = "share",
    MR_TEXT (SampleParams, share),
    .fallback = "100%",
    .main = TRUE,
    .doc = "Of those, picks each row with this chance." },
  { .name = "seed",
    MR_INTEGER (SampleParams, seed, 0, G_MAXINT64),
    .fallback = "0",
    .doc = "The same seed picks the same row numbers for a share." },
  { .name = NULL },
};

static const MrPort sample_outputs[] = {
  [PORT_OUT] = { .name = "out", .doc = "The rows that were picked, in their order." },
  [PORT_ELSE] = { .name = "else", .doc = "The rest." },
  { .name = NULL },
};

const MrComponent mr_sample = {
  .name = "sample",
  .summary = "Pick rows by their numbers, at intervals or by chance.",
  .family = "rows",
  .inputs = MR_PORTS ({ .name = "from" }),
  .outputs = sample_outputs,
  .params_size = sizeof (SampleParams),
  .params = sample_params,
  .state_size = sizeof (SampleState),
  .bind = sample_bind,
  .need = sample_need,
  .open = sample_open,
  .close = sample_close,
};
