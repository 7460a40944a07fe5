libmillrace_a_SOURCES += \
	formats/cobol/framing/frame-writer.h \
	formats/cobol/framing/framer.h \
	formats/cobol/framing/framing.c formats/cobol/framing/framing.h \
	formats/cobol/framing/length-word.c formats/cobol/framing/length-word.h
