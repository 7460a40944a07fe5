/* A job as boxes and arrows, for reviews and manuals. One that has problems is drawn as far as it goes. */
#pragma once

#include "lib/catalog.h"

enum { MR_BOX_WIDTH = 176, MR_BOX_HEIGHT = 48 };

typedef struct {
  char *id, *component;
  int x, y;
} MrBox;

typedef enum { MR_ARROW_ROWS, MR_ARROW_REJECTS, MR_ARROW_TRIGGER } MrArrowKind;

typedef struct {
  guint from, to; /* numbers of boxes */
  MrArrowKind kind;
  char *label; /* may be empty */
} MrArrow;

typedef struct {
  char *name;
  GArray *boxes, *arrows;
} MrDiagram;

/* Takes over the job. The boxes are where its <layout> says, if that places them all. */
MrDiagram *mr_diagram_new (MrNode *job);
void mr_diagram_free (MrDiagram *diagram);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MrDiagram, mr_diagram_free)

static inline MrBox *
mr_diagram_box (const MrDiagram *diagram, guint number)
{
  return &g_array_index (diagram->boxes, MrBox, number);
}

/* arrange.c: rows flow from left to right, and each subjob is under the one before. */
void mr_diagram_arrange (MrDiagram *diagram);

char *mr_diagram_svg (const MrDiagram *diagram);
char *mr_diagram_mermaid (const MrDiagram *diagram);
