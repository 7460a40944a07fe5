/* A diagram as SVG, which needs no script and no font of its own. */
#include "designer/diagram/diagram.h"

#include <math.h>

enum { MARGIN = 24, LONGEST_TEXT = 24, HALF_LETTER = 3, LINE = 16 };

typedef struct {
  int x, y;
} Point;

typedef struct {
  Point middle;
  int half; /* of its width */
} Label;

typedef struct {
  GString *shapes, *labels;
  Point least, most;
  GArray *taken; /* of Label */
} Drawing;

static const struct {
  const char *name, *colour, *dashes;
} looks[] = {
  [MR_ARROW_ROWS] = { "rows", "#6e7887", "none" },
  [MR_ARROW_REJECTS] = { "rejects", "#c62a35", "none" },
  [MR_ARROW_TRIGGER] = { "trigger", "#0b6bcb", "5 4" },
};

static void
include (Drawing *drawing, int x, int y)
{
  drawing->least = (Point){ MIN (drawing->least.x, x), MIN (drawing->least.y, y) };
  drawing->most = (Point){ MAX (drawing->most.x, x), MAX (drawing->most.y, y) };
}

static void
append_text (GString *svg, Point at, const char *attributes, const char *text)
{
  g_autofree char *cut = g_utf8_substring (text, 0, MIN (g_utf8_strlen (text, -1), LONGEST_TEXT));
  g_autofree char *escaped = g_markup_escape_text (cut, -1);

  g_string_append_printf (svg, "<text x=\"%d\" y=\"%d\" %s>%s%s</text>\n", at.x, at.y, attributes, escaped,
                          strlen (cut) < strlen (text) ? "…" : "");
}

static void
draw_box (Drawing *drawing, const MrBox *box)
{
  g_autofree char *start = g_markup_printf_escaped ("<g><title>%s</title>", box->id);

  g_string_append_printf (
      drawing->shapes,
      "%s<rect x=\"%d\" y=\"%d\" width=\"%d\" height=\"%d\" rx=\"8\" fill=\"#fff\" stroke=\"#c3c9d2\"/>\n",
      start, box->x, box->y, MR_BOX_WIDTH, MR_BOX_HEIGHT);
  append_text (drawing->shapes, (Point){ box->x + 10, box->y + 21 },
               "font-size=\"12\" font-weight=\"bold\" fill=\"#1b2330\"", box->id);
  append_text (drawing->shapes, (Point){ box->x + 10, box->y + 37 }, "fill=\"#566070\"", box->component);
  g_string_append (drawing->shapes, "</g>\n");
  include (drawing, box->x, box->y);
  include (drawing, box->x + MR_BOX_WIDTH, box->y + MR_BOX_HEIGHT);
}

/* The four points of a curve. A trigger keeps to the left of a column, so that it passes the boxes between.
 */
static void
route (const MrBox *from, const MrBox *to, MrArrowKind kind, Point curve[4])
{
  int middle = MR_BOX_HEIGHT / 2, down = to->y - from->y;

  if (kind == MR_ARROW_TRIGGER && ABS (to->x - from->x) < MR_BOX_WIDTH / 2) {
    int reach = 32 + (int) (4 * sqrt (ABS (down)));

    curve[0] = (Point){ from->x, from->y + middle + 8 };
    curve[3] = (Point){ to->x, to->y + middle - 8 };
    curve[1] = (Point){ from->x - reach, curve[0].y };
    curve[2] = (Point){ to->x - reach, curve[3].y };
  } else if (kind == MR_ARROW_TRIGGER && down > MR_BOX_HEIGHT) {
    curve[0] = (Point){ from->x + MR_BOX_WIDTH / 2, from->y + MR_BOX_HEIGHT };
    curve[3] = (Point){ to->x + MR_BOX_WIDTH / 2, to->y };
    curve[1] = (Point){ curve[0].x, (curve[0].y + curve[3].y) / 2 + 12 };
    curve[2] = (Point){ curve[3].x, (curve[0].y + curve[3].y) / 2 - 12 };
  } else {
    curve[0] = (Point){ from->x + MR_BOX_WIDTH, from->y + middle };
    curve[3] = (Point){ to->x, to->y + middle };

    int reach = MAX ((curve[3].x - curve[0].x) / 2, 32);
    curve[1] = (Point){ curve[0].x + reach, curve[0].y };
    curve[2] = (Point){ curve[3].x - reach, curve[3].y };
  }
}

static Point
point_on (const Point p[4], double t)
{
  double s = 1 - t, weights[] = { s * s * s, 3 * s * s * t, 3 * s * t * t, t * t * t }, x = 0, y = 0;

  for (int i = 0; i < 4; i++) {
    x += weights[i] * p[i].x;
    y += weights[i] * p[i].y;
  }
  return (Point){ (int) lround (x), (int) lround (y) };
}

static gboolean
is_free (const Drawing *drawing, Label label)
{
  for (guint i = 0; i < drawing->taken->len; i++) {
    const Label *other = &g_array_index (drawing->taken, Label, i);

    if (ABS (other->middle.x - label.middle.x) < other->half + label.half
        && ABS (other->middle.y - label.middle.y) < LINE)
      return FALSE;
  }
  return TRUE;
}

/* Sloping links cross at their middles, so their labels go nearer to an end. */
static Point
place_label (const Drawing *drawing, const Point curve[4], gboolean may_centre, int half)
{
  static const double shares[] = { 0.5, 0.68, 0.32, 0.8, 0.2, 0.5 };
  Label label = { .half = half };

  for (gsize i = !may_centre; i < G_N_ELEMENTS (shares); i++) {
    label.middle = point_on (curve, shares[i]);
    if (is_free (drawing, label))
      break;
  }
  return label.middle;
}

static void
draw_arrow (Drawing *drawing, const MrDiagram *diagram, const MrArrow *arrow)
{
  Point p[4];

  route (mr_diagram_box (diagram, arrow->from), mr_diagram_box (diagram, arrow->to), arrow->kind, p);
  g_string_append_printf (
      drawing->shapes,
      "<path d=\"M%d %dC%d %d %d %d %d %d\" fill=\"none\" stroke=\"%s\" stroke-width=\"1.5\" "
      "stroke-dasharray=\"%s\" marker-end=\"url(#%s)\"/>\n",
      p[0].x, p[0].y, p[1].x, p[1].y, p[2].x, p[2].y, p[3].x, p[3].y, looks[arrow->kind].colour,
      looks[arrow->kind].dashes, looks[arrow->kind].name);

  int half = HALF_LETTER * (int) MIN (g_utf8_strlen (arrow->label, -1), LONGEST_TEXT) + 4;
  Point middle = place_label (drawing, p, arrow->kind == MR_ARROW_TRIGGER || p[0].y == p[3].y, half);
  g_autofree char *style = g_strdup_printf ("text-anchor=\"middle\" fill=\"%s\"", looks[arrow->kind].colour);

  include (drawing, middle.x - half, middle.y);
  include (drawing, middle.x + half, middle.y);
  if (!*arrow->label)
    return;
  g_array_append_val (drawing->taken, ((Label){ middle, half }));
  g_string_append_printf (drawing->labels,
                          "<rect x=\"%d\" y=\"%d\" width=\"%d\" height=\"16\" fill=\"#f4f5f7\"/>",
                          middle.x - half, middle.y - 8, 2 * half);
  append_text (drawing->labels, (Point){ middle.x, middle.y + 4 }, style, arrow->label);
}

char *
mr_diagram_svg (const MrDiagram *diagram)
{
  g_autoptr (GString) shapes = g_string_new (NULL), labels = g_string_new (NULL);
  Point first = diagram->boxes->len
                    ? (Point){ mr_diagram_box (diagram, 0)->x, mr_diagram_box (diagram, 0)->y }
                    : (Point){ 0 };
  g_autoptr (GArray) taken = g_array_new (FALSE, FALSE, sizeof (Label));
  Drawing drawing = { shapes, labels, first, first, taken };

  for (guint i = 0; i < diagram->arrows->len; i++)
    draw_arrow (&drawing, diagram, &g_array_index (diagram->arrows, MrArrow, i));
  for (guint i = 0; i < diagram->boxes->len; i++)
    draw_box (&drawing, mr_diagram_box (diagram, i));

  int x = drawing.least.x - MARGIN, y = drawing.least.y - MARGIN;
  int width = drawing.most.x + MARGIN - x, height = drawing.most.y + MARGIN - y;
  g_autofree char *name = g_markup_escape_text (diagram->name, -1);
  GString *svg = g_string_new (NULL);

  g_string_printf (
      svg,
      "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" viewBox=\"%d %d %d %d\" "
      "font-family=\"sans-serif\" font-size=\"11\" role=\"img\">\n<title>%s</title>\n"
      "<rect x=\"%d\" y=\"%d\" width=\"%d\" height=\"%d\" fill=\"#f4f5f7\"/>\n",
      width, height, x, y, width, height, name, x, y, width, height);
  for (gsize i = 0; i < G_N_ELEMENTS (looks); i++)
    g_string_append_printf (
        svg,
        "<marker id=\"%s\" markerWidth=\"6\" markerHeight=\"6\" refX=\"6\" refY=\"3\" orient=\"auto\">"
        "<path d=\"M0 0L6 3L0 6z\" fill=\"%s\"/></marker>\n",
        looks[i].name, looks[i].colour);
  g_string_append_printf (svg, "%s%s</svg>\n", shapes->str, labels->str);
  return g_string_free (svg, FALSE);
}
