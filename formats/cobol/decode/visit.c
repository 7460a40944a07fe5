#include "formats/cobol/decode/visit.h"

typedef struct {
  const MrRules *rules;
  MrItemVisitor visitor;
  gpointer data;
  GArray *subscripts;
  MrBranches branches;
  gboolean passed_over;
} Tour;

static void visit_item (const Tour *tour, const MrItem *item, const MrSite *site);

static void
visit_passed_over (Tour tour, const MrItem *branch, const MrSite *site)
{
  tour.passed_over = TRUE;
  visit_item (&tour, branch, mr_site_try (site));
}

/* An item that is no table, or one entry. Every site here has one row. */
static void
visit_entry (const Tour *tour, const MrItem *item, const MrSite *site)
{
  const MrSite *place = mr_walker_entries_vary (site->pass->walker, item) ? mr_site_enter (site) : site;
  const MrRule *chosen = NULL;

  tour->visitor (&(MrVisited){ item, mr_site_byte (site, 0, item->offset),
                               (const guint32 *) tour->subscripts->data, tour->subscripts->len, site->trying,
                               tour->passed_over },
                 tour->data);
  for (guint i = 0; i < item->children->len; i++) {
    const MrItem *child = item->children->pdata[i], *area = mr_area_of (child);
    gboolean ruled = area && mr_rules_decide (tour->rules, area);

    if (ruled && child == area)
      chosen = mr_rules_choose (tour->rules, area, place)[0];
    if (child->renames)
      visit_item (tour, child, mr_site_reach (site, child));
    else if (!ruled || (chosen && chosen->item == child))
      visit_item (tour, child, area && !ruled ? mr_site_try (place) : place);
    else if (tour->branches == MR_BRANCHES_ALL)
      visit_passed_over (*tour, child, place);
    if (child->varies)
      place = mr_site_pass (place, child);
  }
}

static void
visit_item (const Tour *tour, const MrItem *item, const MrSite *site)
{
  if (!item->table) {
    visit_entry (tour, item, site);
    return;
  }

  guint32 offsets[2];
  const MrSite *entries = mr_site_entries (site, item, offsets);
  for (guint32 entry = 0; entry < entries->count; entry++) {
    g_array_append_vals (tour->subscripts, &(guint32){ entry + 1 }, 1);
    visit_entry (tour, item, mr_site_pick (entries, (MrRows){ &entry, 1 }));
    g_array_set_size (tour->subscripts, tour->subscripts->len - 1);
  }
}

const MrItem *
mr_reading_visit (MrReading *reading, guint32 record, MrBranches branches, MrItemVisitor visitor,
                  gpointer data)
{
  const GPtrArray *types = mr_rules_types (reading->rules), *records = mr_rules_records (reading->rules);
  g_autoptr (GArray) subscripts = g_array_new (FALSE, FALSE, sizeof (guint32));
  const MrItem *type = mr_reading_type (reading, record);
  gboolean is_untyped = reading->types[record] == types->len + MR_UNTYPED;

  if (!type && !(branches == MR_BRANCHES_ALL && records->len == 1 && is_untyped))
    return NULL;

  const MrItem *top = type ? mr_record_of (type) : records->pdata[0];
  visit_entry (&(Tour){ reading->rules, visitor, data, subscripts, .branches = branches }, top,
               mr_site_new (reading->pass, top, (MrRows){ &record, 1 }));
  return type;
}
