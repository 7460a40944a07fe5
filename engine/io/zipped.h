/* A ZIP file in place of a plain one, through the archive driver. For input.c and output.c. */
#pragma once

#include "engine/io/archive.h"
#include "engine/io/fence.h"

typedef struct MrUnzipper MrUnzipper;

/* Stands at the first of its files. Folders are passed over. */
MrUnzipper *mr_unzipper_open (const MrFence *fence, const char *path, const MrCancel *cancel, GError **error);
void mr_unzipper_close (MrUnzipper *self);

/* As mr_input_read(), up to the end of the current file. */
gssize mr_unzipper_read (MrUnzipper *self, void *buffer, gsize size, GError **error);

/* At that end: whether another follows; and to go on to it. */
gboolean mr_unzipper_has_more (const MrUnzipper *self);
void mr_unzipper_go_on (MrUnzipper *self);

typedef struct MrZipper MrZipper;

/* An archive of the one file `entry`, whose bytes go to `put`. `name` is for messages. */
MrZipper *mr_zipper_new (const char *name, const char *entry, MrBytesFunc put, void *data, GError **error);
void mr_zipper_free (MrZipper *self);
gboolean mr_zipper_write (MrZipper *self, MrText bytes, GError **error);
gboolean mr_zipper_finish (MrZipper *self, GError **error);
