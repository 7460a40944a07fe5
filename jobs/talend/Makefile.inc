libmillrace_a_SOURCES += \
	jobs/talend/aggregate.c \
	jobs/talend/brokers.c jobs/talend/brokers.h \
	jobs/talend/changes.c \
	jobs/talend/checks.c \
	jobs/talend/code.c \
	jobs/talend/compliance.c jobs/talend/compliance.h \
	jobs/talend/context.c \
	jobs/talend/contexts.c \
	jobs/talend/databases.h \
	jobs/talend/control.c \
	jobs/talend/conversions.c jobs/talend/conversions.h \
	jobs/talend/excel.c \
	jobs/talend/extracts.c \
	jobs/talend/flat-inputs.c \
	jobs/talend/flat-outputs.c \
	jobs/talend/flex-loops.c \
	jobs/talend/ftp.c \
	jobs/talend/groups.c \
	jobs/talend/http.c \
	jobs/talend/implicit-load.c \
	jobs/talend/import.c \
	jobs/talend/item.c jobs/talend/item.h \
	jobs/talend/iteration.c \
	jobs/talend/java-text.c \
	jobs/talend/job-names.c \
	jobs/talend/joblets.c jobs/talend/joblets.h \
	jobs/talend/json.c \
	jobs/talend/json-paths.c jobs/talend/json-paths.h \
	jobs/talend/layout.c \
	jobs/talend/logs.c \
	jobs/talend/mainframe.c \
	jobs/talend/map.c \
	jobs/talend/mapping.c jobs/talend/mapping.h \
	jobs/talend/matching.c \
	jobs/talend/messages.c \
	jobs/talend/multi-schema.c \
	jobs/talend/network.c jobs/talend/network.h \
	jobs/talend/order.c jobs/talend/order.h \
	jobs/talend/passwords.c jobs/talend/passwords.h \
	jobs/talend/project.c jobs/talend/project.h \
	jobs/talend/routines.c \
	jobs/talend/rows.c \
	jobs/talend/schemas.c \
	jobs/talend/secrets.c jobs/talend/secrets.h \
	jobs/talend/settings.c \
	jobs/talend/sources.c \
	jobs/talend/steps.c \
	jobs/talend/stores.c \
	jobs/talend/subjobs.c jobs/talend/subjobs.h \
	jobs/talend/system.c \
	jobs/talend/talend.h \
	jobs/talend/translate.h \
	jobs/talend/triggers.c \
	jobs/talend/unite.c jobs/talend/unite.h \
	jobs/talend/waiting.c \
	jobs/talend/xml-inputs.c \
	jobs/talend/xml-map.c \
	jobs/talend/xml-outputs.c \
	jobs/talend/xml-tree.c jobs/talend/xml-tree.h
libmillrace_a_SOURCES += jobs/talend/extraction.c jobs/talend/extraction.h
include jobs/talend/database/Makefile.inc
