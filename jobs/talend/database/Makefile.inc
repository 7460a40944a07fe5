libmillrace_a_SOURCES += \
	jobs/talend/database/bulk.c \
	jobs/talend/database/calls.c \
	jobs/talend/database/database.h \
	jobs/talend/database/dimensions.c \
	jobs/talend/database/login.c \
	jobs/talend/database/output.c \
	jobs/talend/database/products.c \
	jobs/talend/database/properties.c \
	jobs/talend/database/queries.c \
	jobs/talend/database/rows.c \
	jobs/talend/database/settings.c
