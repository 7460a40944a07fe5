/* The rows of a plan from XML files. Each batch goes through three calls: mr_xml_reader_next() in order,
 * mr_xml_reader_parse() on any thread, and mr_xml_reader_order() in order again. Only then are its rows
 * known; they may be none, or come from earlier chunks. */
#pragma once

#include "engine/io/fence.h"
#include "engine/io/workspace.h"
#include "formats/xml/picker.h"

typedef struct MrXmlReader MrXmlReader;
typedef struct MrXmlBatch MrXmlBatch;

typedef enum { MR_XML_NO_MATCH_FAILS, MR_XML_NO_MATCH_PASSES } MrXmlNoMatch;

typedef struct {
  char *file;           /* a path, a pattern or "-" */
  const MrFence *fence; /* or NULL */
  int compression;
  char *encoding; /* NULL for the document's own */
  gboolean ignore_dtd;
  int if_no_match;
  int replaces;        /* whether bytes that are no character become U+FFFD */
  int skips_malformed; /* whether such a file gives no row and a warning, where it would be an error */
  gint64 limit;        /* of rows, or MR_UNSET */
} MrXmlOptions;

/* Opens the first file. All the arguments outlive the reader. */
MrXmlReader *mr_xml_reader_open (const MrXmlOptions *options, const MrXmlPlan *plan, MrWorkspace *workspace,
                                 const MrCancel *cancel, GError **error);
void mr_xml_reader_close (MrXmlReader *reader);

/* A batch for at most `most` rows. NULL at the end, and for a fault in a file once all rows before it are
 * out. */
MrXmlBatch *mr_xml_reader_next (MrXmlReader *reader, guint32 most, MrArena *arena, GError **error);

void mr_xml_reader_parse (MrXmlReader *reader, MrXmlBatch *batch);

/* The rows are all of one file. */
const MrXmlRow *mr_xml_reader_order (MrXmlReader *reader, MrXmlBatch *batch, guint32 *count);

/* Bytes as stored: those read, and the total or 0. After mr_xml_reader_next(). */
void mr_xml_reader_progress (const MrXmlReader *reader, guint64 *done, guint64 *total);

/* At the end: warnings, such as of a loop that matched nothing. */
GStrv mr_xml_reader_warnings (MrXmlReader *reader);
