#include "jobs/talend/order.h"

#include "jobs/talend/databases.h"

static const char cannot_start[] =
    "tAdvancedFileOutputXML tAggregateRow tAggregateSortedRow tBufferOutput tContextLoad tConvertType "
    "tDenormalize tDenormalizeSortedRow tExtractDelimitedFields tExtractEBCDICFields tExtractJSONFields "
    "tExtractPositionalFields tExtractRegexFields tExtractXMLField tFileOutputDelimited tFileOutputEBCDIC "
    "tFileOutputExcel tFileOutputJSON tFileOutputPositional tFileOutputRaw tFileOutputXML tFilterColumns "
    "tFilterRow tFlowMeter tFlowToIterate tHashOutput tIterateToFlow tJavaRow tJoin tLogRow tMap tNormalize "
    "tPivotToColumnsDelimited tReplace tReplicate tSampleRow tSchemaComplianceCheck tSortRow tSplitRow "
    "tAddCRCRow tDummyRow tExternalSortRow tFileOutputProperties tFuzzyMatch tIntervalMatch tReplaceList "
    "tUnpivotRow "
    "tDBOutput tDBOutputBulk tDBOutputBulkExec tDBSCD tParseRecordSet tUniqRow tUnite tWriteJSONField "
    "tWriteXMLField tXMLMap";

static gboolean
stays_in_subjob (const MrTalendLink *link)
{
  return mr_talend_carries_rows (link) || link->style == MR_LINK_ITERATE;
}

/* Whether the step feeds a lookup, and so belongs to the subjob of the step that reads it. */
static gboolean
serves_lookup (const MrTalendStep *step, guint hops)
{
  for (guint i = 0; i < step->outputs->len && hops; i++) {
    const MrTalendLink *link = step->outputs->pdata[i];

    if (stays_in_subjob (link))
      return link->style == MR_LINK_LOOKUP || serves_lookup (link->target, hops - 1);
  }
  return FALSE;
}

static gboolean
starts_subjob (const MrTalendItem *item, const MrTalendStep *step)
{
  for (guint i = 0; i < step->inputs->len; i++)
    if (stays_in_subjob (step->inputs->pdata[i]))
      return FALSE;
  return !serves_lookup (step, item->steps->len);
}

static void
mark_live (MrTalendStep *step, GHashTable *live)
{
  if (!g_hash_table_add (live, step))
    return;
  for (guint i = 0; i < step->inputs->len; i++)
    if (stays_in_subjob (step->inputs->pdata[i]))
      mark_live (((MrTalendLink *) step->inputs->pdata[i])->source, live);
  for (guint i = 0; i < step->outputs->len; i++)
    if (((MrTalendLink *) step->outputs->pdata[i])->style != MR_LINK_LOOKUP)
      mark_live (((MrTalendLink *) step->outputs->pdata[i])->target, live);
}

void
mr_talend_drop_strays (MrTalendItem *item)
{
  g_autoptr (GHashTable) live = g_hash_table_new (NULL, NULL);

  for (guint i = 0; i < item->steps->len; i++) {
    MrTalendStep *step = item->steps->pdata[i];

    if (step->inputs->len == 0 && starts_subjob (item, step)
        && !mr_talend_mentions (cannot_start, mr_talend_generic_kind (step->kind, item->arena)))
      mark_live (step, live);
  }
  for (guint i = item->links->len; i-- > 0;) {
    MrTalendLink *link = item->links->pdata[i];

    if (g_hash_table_contains (live, link->source) && g_hash_table_contains (live, link->target))
      continue;
    g_ptr_array_remove (link->source->outputs, link);
    g_ptr_array_remove (link->target->inputs, link);
    g_ptr_array_remove_index (item->links, i);
  }
  for (guint i = 0; i < item->steps->len;) {
    const MrTalendStep *step = item->steps->pdata[i];

    if (g_hash_table_contains (live, step)) {
      i++;
      continue;
    }
    mr_talend_note (item->settings, "%s is left out, since nothing leads to it", step->id);
    g_ptr_array_remove_index (item->steps, i);
  }
}

typedef struct {
  GPtrArray *order;
  GHashTable *placed, *visited;
} Walk;

/* The steps that lead to this one come first. */
static void
place (const Walk *walk, MrTalendStep *step)
{
  if (!g_hash_table_add (walk->placed, step))
    return;
  for (guint i = 0; i < step->inputs->len; i++)
    if (stays_in_subjob (step->inputs->pdata[i]))
      place (walk, ((MrTalendLink *) step->inputs->pdata[i])->source);
  g_ptr_array_add (walk->order, step);
}

static void
descend (const Walk *walk, MrTalendStep *step)
{
  if (!g_hash_table_add (walk->visited, step))
    return;
  place (walk, step);
  for (guint i = 0; i < step->outputs->len; i++) {
    const MrTalendLink *link = step->outputs->pdata[i];

    if (stays_in_subjob (link) && link->style != MR_LINK_LOOKUP)
      descend (walk, link->target);
  }
}

/* Whether it is a subjob that runs in its turn, and leads to a step that needs the connection. */
static gboolean
needs_connection (const MrTalendItem *item, MrTalendStep *first, const MrTalendStep *connection)
{
  g_autoptr (GHashTable) reached = g_hash_table_new (NULL, NULL);
  GHashTableIter each;

  if (first->inputs->len || !starts_subjob (item, first) || g_str_has_suffix (first->kind, "Catcher")
      || mr_talend_mentions ("tPrejob tPostjob", first->kind))
    return FALSE;
  mark_live (first, reached);
  g_hash_table_iter_init (&each, reached);
  for (gpointer step; g_hash_table_iter_next (&each, &step, NULL);) {
    const MrNode *element = ((const MrTalendStep *) step)->element;

    if (g_str_equal (mr_talend_value (element, "USE_EXISTING_CONNECTION"), "true")
        && g_str_equal (mr_talend_value (element, "CONNECTION"), connection->id))
      return TRUE;
  }
  return FALSE;
}

/* A connection that nothing triggers opens before the first subjob that would fail without it. */
static void
connect_in_time (const MrTalendItem *item)
{
  for (guint i = 0; i < item->steps->len; i++) {
    const MrTalendStep *step = item->steps->pdata[i];

    for (guint k = 0; k < i && step->inputs->len == 0 && g_str_has_suffix (step->kind, "Connection"); k++)
      if (needs_connection (item, item->steps->pdata[k], step)) {
        g_ptr_array_insert (item->steps, (gint) k, g_ptr_array_steal_index (item->steps, i));
        break;
      }
  }
}

GPtrArray *
mr_talend_order_steps (const MrTalendItem *item)
{
  g_autoptr (GHashTable) placed = g_hash_table_new (NULL, NULL), visited = g_hash_table_new (NULL, NULL);
  const Walk walk = { g_ptr_array_new (), placed, visited };

  connect_in_time (item);
  for (guint i = 0; i < item->steps->len; i++)
    if (starts_subjob (item, item->steps->pdata[i]))
      descend (&walk, item->steps->pdata[i]);
  for (guint i = 0; i < item->steps->len; i++)
    descend (&walk, item->steps->pdata[i]);
  return walk.order;
}
