/* What `command` and `command-input` share: which program runs, and where its lines go. */
#pragma once

#include "components/system/process.h"
#include "engine/run/component.h"

typedef enum { MR_TO_CONSOLE, MR_TO_GLOBAL, MR_TO_BOTH, MR_TO_NOWHERE, MR_TO_ROWS } MrDestination;

#define MR_DESTINATIONS "console", "global", "both", "nowhere"

/* What is published when the program ends. */
#define MR_INVOCATION_KEYS "Integer EXIT_VALUE", "String OUTPUT", "String ERROROUTPUT"

typedef struct {
  char *line, *shell, *folder;
  GPtrArray *arguments, *variables;
  int on_failure;

  int destinations[MR_N_STREAMS]; /* of MrDestination, which the component declares */
} MrInvocationParams;

extern const MrParam mr_invocation_params[];

typedef struct {
  MrProcess *process;
  char *program;
  GString *kept[MR_N_STREAMS]; /* NULL until there is a line */
} MrInvocation;

/* For a step whose parameters are an MrInvocationParams. */
gboolean mr_invocation_bind (MrStep *step, GError **error);

gboolean mr_invocation_start (MrInvocation *invocation, MrStep *step, GError **error);

/* Lets the program run until it has a line for a row, to be freed. At its end that is NULL. */
gboolean mr_invocation_next (MrInvocation *invocation, MrStep *step, char **row, GError **error);

void mr_invocation_clear (MrInvocation *invocation);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (MrInvocation, mr_invocation_clear)
