# A file named in component_sources defines one component: sort.c has mr_sort.
component_sources =
libmillrace_a_SOURCES += $(component_sources)

include components/arrow/Makefile.inc
include components/changes/Makefile.inc
include components/code/Makefile.inc
include components/common/Makefile.inc
include components/context/Makefile.inc
include components/control/Makefile.inc
include components/database/Makefile.inc
include components/excel/Makefile.inc
include components/files/Makefile.inc
include components/groups/Makefile.inc
include components/json/Makefile.inc
include components/mainframe/Makefile.inc
include components/messages/Makefile.inc
include components/nested/Makefile.inc
include components/network/Makefile.inc
include components/parquet/Makefile.inc
include components/rows/Makefile.inc
include components/system/Makefile.inc
include components/xml/Makefile.inc
