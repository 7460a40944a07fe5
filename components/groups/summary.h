/* A step that gives one row for each group of its input: what aggregate, denormalize and pivot share.
 *
 * Its parameters start with an MrSummary, and MR_SUMMARY_MEMBERS completes its component. In bind, set the
 * keys, add the output's columns in their order, and end. */
#pragma once

#include "components/groups/grouping.h"
#include "components/groups/measure.h"
#include "engine/run/exchange.h"
#include "engine/store/sieve.h"

/* For each of `rows` in turn, the one measure that takes its value, by the order of adding, or MR_NO_ROW. */
typedef const guint32 *(*MrRouteFunc) (MrStep *inlet, MrTask *task, const MrColumn *columns, MrRows rows);

typedef struct {
  char *by;
  MrRouteFunc route; /* NULL if every measure takes every row */

  MrGroupPlan plan;
  GPtrArray *measures; /* of MrMeasure */
  MrSchema *output;
  GArray *sources;               /* where each column of the output stems from */
  MrSchema *rows;                /* the plan's */
  gboolean *needed;              /* of the input */
  const MrPacker *travel_packer; /* in a cluster's task */
} MrSummary;

typedef struct {
  MrGrouping *grouping;
  MrSieve *repeats; /* of measure, key and value; NULL if no measure leaves any out */
  guint64 n_rows, n_given;
} MrSummaryState;

/* `if-empty` and those of the order; and for an MrSummary, those and `by`. */
extern const MrParam mr_group_plan_params[];
extern const MrParam mr_summary_params[];

/* Takes over `keys`. */
void mr_summary_begin (MrStep *step, MrKeys *keys);

/* Begins with the keys of `by`, and adds their columns. */
gboolean mr_summary_begin_by (MrStep *step, GError **error);

void mr_summary_add_key (MrStep *step, guint part);

/* An error points at the measure's element. */
gboolean mr_summary_add_measure (MrStep *step, MrMeasure *measure, GError **error);

gboolean mr_summary_end (MrStep *step, GError **error);

static inline const MrMeasure *
mr_summary_measure (const MrSummary *summary, guint i)
{
  return summary->measures->pdata[i];
}

/* Whether a measure leaves out repeats; with `in_order`, one whose result depends on the order of the rest.
 */
gboolean mr_summary_has_distinct (const MrSummary *summary, gboolean in_order);

void mr_summary_add_stages (MrStep *inlet);
extern const MrExchange mr_summary_exchange;

void mr_summary_need (MrStep *step);
gboolean mr_summary_open (MrStep *step, GError **error);
gboolean mr_summary_collected (MrStep *inlet, GError **error);
gboolean mr_summary_frame (MrStep *step, MrTask *task, guint32 most, MrOrigin *origin, GError **error);
void mr_summary_push (MrStep *step, MrTask *task, const MrBatch *batch);
void mr_summary_close (MrStep *step);

#define MR_SUMMARY_MEMBERS                                                                                   \
  .family = "rows", .inputs = MR_PORTS ({ .name = "from", .collected = TRUE }),                              \
  .outputs = MR_PORTS ({ .name = "out", .doc = "A row for each group." }),                                   \
  .state_size = sizeof (MrSummaryState), .need = mr_summary_need, .open = mr_summary_open,                   \
  .collected = mr_summary_collected, .frame = mr_summary_frame, .push = mr_summary_push,                     \
  .close = mr_summary_close, .exchange = &mr_summary_exchange
