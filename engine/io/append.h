/* Adds a staged file to the end of its target, so that all of it stays or none. Outside engine/io, use
 * mr_output_append().
 *
 * Preparing locks the target, and durably puts a journal beside it: the staged bytes and the old length. Only
 * then does it copy. Committing removes the journal. So whoever holds the lock and finds a journal knows of
 * an append that was not finished, and cuts it off, having made sure that it cuts nothing but those bytes.
 *
 * An append that must happen once has its key in the journal too, and is committed by adding that to the
 * ledger of the target's folder. A journal whose key the ledger holds is only removed. */
#pragma once

#include "engine/data/text.h"
#include "engine/io/once.h"

/* How new bytes join those that a file has. */
typedef struct {
  /* Gets the first `reach` bytes and as many of the last, up to 4 KiB, and may refuse them. It sets `lead` to
   * what must come before the new bytes, which it keeps alive. */
  gboolean (*fit) (void *data, MrText head, MrText tail, MrText *lead, GError **error);
  void *data;
  gsize reach;
} MrJoint;

typedef struct MrAppend MrAppend;

/* `staged` and `once` outlive the result. `cancel` ends any wait for the lock. */
MrAppend *mr_append_new (MrStaged *staged, MrOnce *once, const MrCancel *cancel);

/* Takes back what was prepared and not committed. */
void mr_append_free (MrAppend *append);

/* Cuts off what an earlier run left unfinished, tries the joint if there is a file, and keeps the joint. */
gboolean mr_append_look (MrAppend *append, MrJoint joint, GError **error);

/* Adds the `size` staged bytes, and keeps the lock. */
gboolean mr_append_prepare (MrAppend *append, guint64 size, GError **error);
gboolean mr_append_commit (MrAppend *append, GError **error);
