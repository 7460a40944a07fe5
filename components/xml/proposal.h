/* The loop and the columns of an XML file, from its start. */
#pragma once

#include "engine/run/proposal.h"
#include "formats/text/cell-reader.h"
#include "formats/xml/reader.h"

/* `loop` is the step's own, or NULL. */
gboolean mr_xml_propose (const MrXmlOptions *options, const char *loop, const MrCellSyntax *style,
                         MrProposal *proposal, GError **error);
