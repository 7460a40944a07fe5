/* What all steps that talk to a server through libcurl share: the parameters of an MrRoute, and a connection
 * that lasts through the turns of an iteration. */
#pragma once

#include "components/common/login.h"
#include "engine/io/client.h"
#include "engine/run/component.h"

extern const MrParam mr_route_params[];

/* A row's values stay text in these; see MrInserter. */
gboolean mr_insert_in_json (GString *text, const char *value, GError **error);
gboolean mr_insert_in_markup (GString *text, const char *value, GError **error);

/* A child element with a name and a value. */
typedef struct {
  const MrNode *node;
  char *name, *value;
} MrNamedText;

extern const MrParam mr_named_text_params[];

/* Fails unless the name can be that of a header, in HTTP or in mail. */
gboolean mr_check_header_name (const char *name, GError **error);

/* In bind: fails without the driver, or if what is known of `url` is wrong. */
gboolean mr_route_bind (MrStep *step, const char *url, MrAddressCheck check, GError **error);

typedef struct {
  void *thing;
  GDestroyNotify free;
} MrKept;

/* In open, if `kept` is empty: fills it, and has it emptied once the step's last turn has ended. */
void mr_keep_for_turns (MrStep *step, MrKept *kept, void *thing, GDestroyNotify free);

/* In a stage: makes the row bad, unless the error is a stop. Takes over the error. */
void mr_refuse_row (MrTask *task, guint32 row, GError *error);
