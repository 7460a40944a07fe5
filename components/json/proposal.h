/* The loop and the columns of a JSON file, from its start. */
#pragma once

#include "engine/run/proposal.h"
#include "formats/json/framer.h"
#include "formats/text/cell-reader.h"

/* `loop` is the step's own, or NULL. */
gboolean mr_json_propose (const MrJsonOptions *options, const char *loop, const MrCellSyntax *style,
                          MrProposal *proposal, GError **error);
