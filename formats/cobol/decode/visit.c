#include "formats/cobol/decode/visit.h"

typedef struct {
  const MrRules *rules;
  MrItemVisitor visitor;
  gpointer data;
  GArray *subscripts;
} Tour;

static void visit_item (const Tour *tour, const MrItem *item, const MrSite *site);

/* An item that is no table, or one entry. Every site here has one row. */
static void
visit_entry (const Tour *tour, const MrItem *item, const MrSite *site)
{
  const MrSite *place = mr_walker_entries_vary (site->pass->walker, item) ? mr_site_enter (site) : site;
  const MrRule *chosen = NULL;

  tour->visitor (&(MrVisited){ item, mr_site_byte (site, 0, item->offset),
                               (const guint32 *) tour->subscripts->data, tour->subscripts->len,
                               site->trying },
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
mr_reading_visit (MrReading *reading, guint32 record, MrItemVisitor visitor, gpointer data)
{
  const GPtrArray *types = mr_rules_types (reading->rules);
  g_autoptr (GArray) subscripts = g_array_new (FALSE, FALSE, sizeof (guint32));

  if (reading->types[record] >= types->len)
    return NULL;

  const MrItem *type = types->pdata[reading->types[record]], *top = mr_record_of (type);
  visit_entry (&(Tour){ reading->rules, visitor, data, subscripts }, top,
               mr_site_new (reading->pass, top, (MrRows){ &record, 1 }));
  return type;
}
