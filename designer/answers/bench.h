/* What the parts of the answer `records` share: the step and file that are asked about, and a place in that
 * file.
 *
 * Each question has a process of its own, so the page keeps the marks that lead back to a place. Every line
 * of an answer may bring new `marks`, and the page sends them all for as long as the step stays as it is.
 *
 * Where the framing is damaged, or the step has problems, the rest of the file counts as one more record. */
#pragma once

#include "components/mainframe/inspection.h"
#include "designer/answers/answer.h"

typedef struct {
  const MrQuestion *question;
  MrAnswer *answer;
  MrNode *job; /* of the one step */
  MrRunOptions options;
  MrInspection *inspection;
  char *path; /* NULL if the step names no file yet */
  MrCompression compression;
  char *stamp; /* of the file as it is now. A mark that has another is passed over */

  /* These are NULL without a file, or if the step has problems. */
  const MrPatient *patient;
  MrRecordCursor *cursor;
  gboolean unframed; /* no record format fits, so the file is cut to the copybook's length */
  guint64 records;   /* up to the end of the last batch */
  guint64 end;       /* in the file, of the last of those */

  /* The rest is the bench's own. */
  MrRecordSource source;
  MrFraming fixed;
  GArray *marks;
  guint n_marks_said;
  MrFramerMark candidate;
  gint64 reported; /* when */
} MrBench;

MrBench *mr_bench_new (const MrQuestion *question, MrAnswer *answer, GError **error);
void mr_bench_free (MrBench *bench);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MrBench, mr_bench_free)

/* Starts anew, so that the next batch comes not long before a record, or has it. */
void mr_bench_approach (MrBench *bench, guint64 record);

/* FALSE if there is no further batch. At the end of the file the last one stays. */
gboolean mr_bench_next (MrBench *bench);

/* Goes to the batch that has a record, or as far as the file does, and reports its progress. */
void mr_bench_reach (MrBench *bench, guint64 record);

/* Now and then, sends what has been said as a line with `progress`. Nothing may be open in the answer. */
gboolean mr_bench_is_report_due (const MrBench *bench);
void mr_bench_report (MrBench *bench);

/* For the last line: the new marks, and the `total` of records if the end has been seen. */
void mr_bench_conclude (MrBench *bench);

/* The parts. Each is described where it is defined. */
gboolean mr_bench_say_page (MrBench *bench, GError **error);
gboolean mr_bench_say_record (MrBench *bench, GError **error);
gboolean mr_bench_say_bad (MrBench *bench, GError **error);
gboolean mr_bench_say_count (MrBench *bench, GError **error);
