/* What the files of Talend's routines share. */
#pragma once

#include "engine/expr/library/values.h"

/* For a date that is given no pattern. */
#define MR_TALEND_PATTERN "dd-MM-yyyy"

/* That of a new SimpleDateFormat in Java. */
MrSpelling mr_talend_spelling (MrCall *call, MrText pattern);

/* Argument 0 as ParserUtils.parseTo_Date() reads it. */
MrValue mr_talend_parse_field (MrCall *call, MrText pattern, gboolean is_lenient);
