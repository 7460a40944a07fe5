/* One parameter of one element: from its text in the job to its member of a struct. */
#pragma once

#include "engine/run/plan.h"
#include "engine/run/template.h"

typedef struct {
  MrRun *run;
  const MrNode *node;
  const MrParam *param;
  void *target, *member; /* the struct, and the parameter's place in it */
  const char *text;      /* as written */
  guint line;
  gboolean from_command_line;
  MrExpr *template;   /* if the text has `${...}` */
  MrTemplate *pieces; /* evaluated in its place, if values must be escaped */
  MrTemplate *parts;  /* of a path */
  gboolean waits;     /* the template is compiled at bind, since it may read rows */
  char *string;       /* the member's value, if that is a string */

  /* Of one that is early and has `${...}`. */
  const MrStep *step;
  char *shape; /* the evaluated text that the step is bound with, once that is known */
  gboolean awaits_contexts;
} MrSetting;

void mr_setting_free (MrSetting *setting);

/* Gives the member the value that it has when the parameter is left out. */
void mr_setting_reset (MrSetting *setting);

/* Compiles the text if it has `${...}` and the parameter's kind evaluates that. `step` is NULL, or the one
 * whose turns, and input row if it fills by row, it may read. */
gboolean mr_setting_compile (MrSetting *setting, const MrStep *step, GError **error);

/* Whether the kind can be assigned only once the step's input is known. */
gboolean mr_setting_needs_input (const MrSetting *setting);

/* The text with `${...}` evaluated for a row of `frame`, or with NULL for none. */
char *mr_setting_evaluate (const MrSetting *setting, const MrFrame *frame, guint32 row, GError **error);

/* A path of the setting's, mapped and resolved. */
char *mr_setting_resolve (const MrSetting *setting, const char *path);

/* Checks and stores the evaluated text. */
gboolean mr_setting_store (MrSetting *setting, MrStep *step, const char *text, GError **error);

/* Evaluates, checks and stores. `step` matters only to the kinds that need its input. */
gboolean mr_setting_assign (MrSetting *setting, MrStep *step, GError **error);
