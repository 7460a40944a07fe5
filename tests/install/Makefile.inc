script_tests += tests/install/test-completion.sh tests/install/test-make-install.sh tests/install/test-manual.sh
script_tests += tests/install/test-shells.py
EXTRA_DIST += tests/install/fresh-root.sh tests/install/from-source.sh tests/install/installed.sh \
	tests/install/release.sh tests/install/root.sh tests/install/support.sh

installcheck-local:
	MILLRACE='$(DESTDIR)$(bindir)/millrace' bash $(srcdir)/tests/install/installed.sh

# Each builds the whole program, so none is part of `make check`. docs/installing.md says what they need.
install_environment = MILLRACE='$(abs_builddir)/millrace' TARBALL='$(abs_builddir)/$(distdir).tar.gz'
.PHONY: check-release check-from-source check-fresh-root
check-release: all dist
	$(install_environment) bash $(srcdir)/tests/install/release.sh

check-from-source: dist
	$(install_environment) bash $(srcdir)/tests/install/from-source.sh

check-fresh-root: deb
	$(install_environment) bash $(srcdir)/tests/install/fresh-root.sh
