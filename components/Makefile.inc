include components/changes/Makefile.inc
include components/control/Makefile.inc
include components/files/Makefile.inc
include components/groups/Makefile.inc
include components/mainframe/Makefile.inc
include components/rows/Makefile.inc
