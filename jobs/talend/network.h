/* What the translators of HTTP, FTP and mail share: tables of headers, proxies and certificates. */
#pragma once

#include "jobs/talend/mapping.h"
#include "jobs/talend/secrets.h"

/* The Java of a setting that is a URL: without its secrets, and with no value that ends its part of it. */
const char *mr_talend_url (MrTalendStep *step, const char *setting);

/* Adds an element with a name and a value for each row of a table. */
void mr_talend_add_pairs (MrTalendStep *step, const char *element, const char *table, const char *name_cell,
                          const char *value_cell);

/* As mr_talend_template(), with a null as empty text. */
const char *mr_talend_lenient_template (MrTalendStep *step, const char *java);

/* For a setting whose string literals may span lines: the Java with `joint` for each line break in one. */
const char *mr_talend_join_lines (MrTalendStep *step, const char *java, const char *joint);

/* As mr_talend_secret(), for one that may as well be left out. */
const char *mr_talend_optional_secret (MrTalendStep *step, const char *name, const char *host);

/* Sets the proxy of the step's node from PROXY_HOST and its like in `source`. */
void mr_talend_set_proxy (MrTalendStep *step, MrTalendStep *source, const char *scheme);

/* Gives the step's node what the job's tSetProxy and tSetKeystore say, unless it has its own. */
void mr_talend_set_route (MrTalendStep *step);

extern const MrTalendTranslator mr_talend_network[], mr_talend_http[], mr_talend_ftp[];
