include formats/cobol/layout/Makefile.inc
include formats/cobol/framing/Makefile.inc
include formats/cobol/decode/Makefile.inc
include formats/cobol/encode/Makefile.inc
include formats/cobol/inspect/Makefile.inc
