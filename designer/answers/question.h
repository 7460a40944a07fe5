/* What the page asks: the members of a JSON object. All that it gives lives as long as the question. */
#pragma once

#include "lib/catalog.h"

typedef struct MrQuestion MrQuestion;

/* Beyond those of MR_ERROR. Each is the exit code of the process that answers. */
#define MR_REFUSAL (g_quark_from_static_string ("mr-refusal"))
typedef enum { MR_REFUSAL_OUTSIDE = 3, MR_REFUSAL_MISSING, MR_REFUSAL_CHANGED } MrRefusal;

MrQuestion *mr_question_parse (MrText json, GError **error);
void mr_question_free (MrQuestion *question);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MrQuestion, mr_question_free)

/* A member that is absent or null gives the fallback. A string gives what it holds, and any other value its
 * JSON. */
const char *mr_question_text (const MrQuestion *question, const char *name, const char *fallback);
gint64 mr_question_number (const MrQuestion *question, const char *name, gint64 fallback);
gboolean mr_question_flag (const MrQuestion *question, const char *name);

/* An error if it is absent. */
const char *mr_question_need (const MrQuestion *question, const char *name, GError **error);

/* The entries of an array, or the members of an object as NAME=VALUE. It ends in NULL, and may be empty. */
const char *const *mr_question_list (const MrQuestion *question, const char *name);

/* A path, which must lead into the folder that is being served. That is the working folder. */
const char *mr_question_path (const MrQuestion *question, const char *name, GError **error);
gboolean mr_path_is_served (const char *path, GError **error);

/* The job at `path`, as `text` has it if that is given. The caller owns it. */
MrNode *mr_question_job (const MrQuestion *question, GError **error);

/* With `contexts` and `contextSet`, and a log of errors only. */
MrRunOptions mr_question_options (const MrQuestion *question);

/* The element that a member, which is a list of the numbers of children, leads to. */
MrNode *mr_question_element (const MrQuestion *question, const char *name, MrNode *root, GError **error);
