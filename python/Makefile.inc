# The Python package. pip builds it through python/backend; with MILLRACE_BUILD set it uses a build folder.
noinst_PROGRAMS = python/glue.so
python_glue_so_SOURCES = python/glue.c
python_glue_so_LDFLAGS = -shared -pthread
python_glue_so_LDADD = libmillrace.so.0 $(CORE_LIBS)

EXTRA_DIST += pyproject.toml $(call files_in,python/backend python/millrace) python/pyproject.toml python/pyspark_millrace.py

# What a wheel holds. The program and its designer are left out.
.PHONY: python-native
python-native: $(filter-out designer/%,$(BUILT_SOURCES))
	$(MAKE) $(AM_MAKEFLAGS) python/glue.so $(filter-out %/web-server.so,$(driverexec_PROGRAMS))
