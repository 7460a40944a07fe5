libmillrace_a_SOURCES += \
	engine/expr/env.c engine/expr/env.h \
	engine/expr/expr.h
