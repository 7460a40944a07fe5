/* Where Talend's subjobs and Millrace's differ.
 *
 * A Talend subjob takes in all that its iterate links lead to, loads its lookups before it begins, and runs
 * what follows a tUnite once however often the inputs are iterated. In Millrace each turn is a subjob of its
 * own. So rows that leave a turn, and lookups that must not be read in one, are *staged*: they go into a
 * store, and a `start` trigger has that filled before the step that reads it opens. */
#pragma once

#include "jobs/talend/translate.h"

/* For a row link whose source is translated and whose target is not: puts in what it must pass through. */
void mr_talend_prepare_link (MrTalendLink *link);

/* Adds the `start` triggers of the staged links. */
void mr_talend_trigger_stages (MrTalendImport *import);

/* The step whose Millrace subjob runs everything upstream of this one, and so ends after all its turns. */
MrTalendStep *mr_talend_top (MrTalendStep *step);

/* The step whose Millrace subjob begins and ends with the whole Talend subjob that this one is in. */
MrTalendStep *mr_talend_head (MrTalendStep *step);

/* Of MrTalendStep: those that are joined to this one by iterate links and rows, but for lookups. */
GPtrArray *mr_talend_members (MrTalendStep *step);

/* The id of the Millrace step that begins what a Talend step does, and of one that ends it. */
const char *mr_talend_first_id (MrTalendStep *step);
const char *mr_talend_last_id (MrTalendStep *step);

MrNode *mr_talend_add_trigger (MrTalendStep *step, const char *from, const char *on, const char *to);

/* implicit-load.c: turns the implicit context load into nodes of the tree. */
void mr_talend_expand_implicit_load (MrNode *process);

/* flex-loops.c: turns a loop around a source into an iteration, in the tree. */
void mr_talend_expand_flex_loops (MrNode *process);

/* logs.c: turns the catchers that a job's settings switch on into nodes of the .item file's tree. */
void mr_talend_expand_catchers (MrNode *process);

/* logs.c: the rest of what concerns catchers, once the steps are translated. */
void mr_talend_translate_statistics (MrTalendImport *import);

/* logs.c: puts a meter on a link that is monitored. */
void mr_talend_monitor_link (MrTalendLink *link);
