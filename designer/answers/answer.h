/* The engine's answer to one of the page's questions.
 *
 * A file in `answer_sources` defines one: check.c has MR_ANSWER (check), which serves `POST /api/check`. It
 * runs in a process of its own, in the folder that is served, and gets SIGTERM once the page no longer waits.
 * What it prints on standard output goes nowhere. To try one:
 *
 *   echo '{"path": "job.xml"}' | millrace design --answer check FOLDER
 *
 * An answer starts as an empty object, to which the calls below add members. In a list, `key` is NULL. */
#pragma once

#include "designer/answers/question.h"

typedef struct MrAnswer MrAnswer;

/* After FALSE what has not been sent is dropped, and the page gets the error. */
#define MR_ANSWER(name)                                                                                      \
  gboolean mr_answer_##name (const MrQuestion *question, MrAnswer *answer, GError **error);                  \
  gboolean mr_answer_##name (const MrQuestion *question, MrAnswer *answer, GError **error)

/* NULL text is null. Bytes that are not UTF-8 become U+FFFD. */
void mr_say_text (MrAnswer *answer, const char *key, const char *text);
void mr_say_number (MrAnswer *answer, const char *key, gint64 number);
void mr_say_flag (MrAnswer *answer, const char *key, gboolean flag);

/* A value that is JSON already. Its line ends are dropped. */
void mr_say_json (MrAnswer *answer, const char *key, MrText json);

/* Each lasts until its mr_say_end(). */
void mr_say_object (MrAnswer *answer, const char *key);
void mr_say_list (MrAnswer *answer, const char *key);
void mr_say_end (MrAnswer *answer);

/* A list of strings. */
void mr_say_texts (MrAnswer *answer, const char *key, const GPtrArray *texts);

/* For an answer of several lines: sends the object so far, and starts the next. FALSE if nobody listens. */
gboolean mr_say_line (MrAnswer *answer);

/* From here on SIGTERM sets that token, and no longer ends the process. */
MrCancel *mr_answer_cancel (const MrAnswer *answer);

/* Answers the question on standard input, and gives the exit code. */
int mr_answering_run (const char *name, MrCancel *(*catch_signals) (void) );
