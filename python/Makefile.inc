# The Python package. pip builds it through python/backend; with MILLRACE_BUILD set it uses a build folder.
noinst_PROGRAMS = python/glue.so
python_glue_so_SOURCES = python/glue.c
python_glue_so_LDFLAGS = -shared -pthread
python_glue_so_LDADD = libmillrace.so.0 $(CORE_LIBS)
