/* Studio's positions as a <layout>. Its steps are small icons, so they are moved apart to make room. */
#include "jobs/talend/item.h"
#include "jobs/talend/talend.h"

#include <math.h>

/* What a step of the designer takes up with the space around it, and within what Studio's are in one line. */
enum { ROOM_X = 224, ROOM_Y = 96, LINE = 48, GRID = 8, MOST_STRETCH = 3, FARTHEST = 1000 * 1000 };

typedef struct {
  const char *id;
  double x, y;
} Place;

static double
coordinate (const MrNode *node, const char *name)
{
  gint64 value = g_ascii_strtoll (mr_talend_attribute (node, name), NULL, 10);

  return (double) CLAMP (value, -FARTHEST, FARTHEST);
}

/* Of the steps that the job still has, or has a <todo> for. */
static GArray *
find_places (const MrNode *job, const MrNode *root)
{
  g_autoptr (GHashTable) ids = g_hash_table_new (g_str_hash, g_str_equal);
  GArray *places = g_array_new (FALSE, FALSE, sizeof (Place));

  for (guint i = 0; i < job->children->len; i++) {
    const MrNode *node = job->children->pdata[i];

    g_hash_table_add (ids,
                      (char *) mr_talend_attribute (node, g_str_equal (node->name, "todo") ? "step" : "id"));
  }
  MR_EACH_CHILD (node, root, "node") {
    Place place = { mr_talend_value (node, "UNIQUE_NAME"), coordinate (node, "posX"),
                    coordinate (node, "posY") };

    if (*place.id && mr_node_get (node, "posX") && g_hash_table_remove (ids, place.id))
      g_array_append_val (places, place);
  }
  return places;
}

/* The least factors that keep the steps of a line, and then the lines, clear of each other. */
static Place
find_stretch (const GArray *places)
{
  const Place *all = (const Place *) places->data;
  Place stretch = { .x = 1, .y = 1 };

  for (guint i = 0; i < places->len; i++)
    for (guint k = 0; k < i; k++)
      if (fabs (all[i].y - all[k].y) < LINE)
        stretch.x = MAX (stretch.x, ROOM_X / MAX (fabs (all[i].x - all[k].x), 1));
  stretch.x = MIN (stretch.x, MOST_STRETCH);
  for (guint i = 0; i < places->len; i++)
    for (guint k = 0; k < i; k++)
      if (fabs (all[i].y - all[k].y) >= LINE && fabs (all[i].x - all[k].x) * stretch.x < ROOM_X)
        stretch.y = MAX (stretch.y, ROOM_Y / fabs (all[i].y - all[k].y));
  return stretch;
}

static void
set_coordinate (MrNode *node, const char *name, double value)
{
  g_autofree char *text = g_strdup_printf ("%ld", lround (value / GRID) * GRID);

  mr_node_set (node, name, text);
}

void
mr_talend_add_layout (MrNode *job, const MrNode *root)
{
  g_autoptr (GArray) places = find_places (job, root);
  Place stretch = find_stretch (places);
  MrNode *layout = places->len ? mr_node_add (job, "layout") : NULL;

  for (guint i = 0; i < places->len; i++) {
    const Place *place = &g_array_index (places, Place, i);
    MrNode *at = mr_node_add (layout, "at");

    mr_node_set_literal (at, "step", place->id);
    set_coordinate (at, "x", place->x * stretch.x);
    set_coordinate (at, "y", place->y * stretch.y);
  }
}
