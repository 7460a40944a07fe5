# What is installed beside the program. The manual's options and the schema come from the program itself.

EXTRA_DIST += packaging/list-files.sh packaging/millrace.1.in $(call files_in,debian)
nobase_dist_doc_DATA = CHANGELOG.md CONTRIBUTING.md LICENSE README.md $(call files_in,docs examples)

nodist_man1_MANS = millrace.1
nodist_pkgdata_DATA = millrace.xsd
CLEANFILES += millrace.1 millrace.1.commands millrace.xsd

millrace.1: packaging/millrace.1.in millrace$(EXEEXT)
	$(AM_V_GEN)./millrace$(EXEEXT) --manual >$@.commands \
		&& sed -e 's|@''VERSION@|$(VERSION)|; s|@''docdir@|$(docdir)|' \
			-e 's|@''pkglibdir@|$(pkglibdir)|; s|@''pkgdatadir@|$(pkgdatadir)|' \
			-e '/^@''COMMANDS@$$/ { r $@.commands' -e 'd; }' $(srcdir)/packaging/millrace.1.in >$@

millrace.xsd: millrace$(EXEEXT)
	$(AM_V_GEN)./millrace$(EXEEXT) xsd >$@

bashdir = $(datadir)/bash-completion/completions
zshdir = $(datadir)/zsh/site-functions
fishdir = $(datadir)/fish/vendor_completions.d
dist_bash_DATA = packaging/millrace.bash
dist_zsh_DATA = packaging/_millrace
dist_fish_DATA = packaging/millrace.fish

# The folders that are Millrace's alone.
uninstall-hook:
	for folder in '$(DESTDIR)$(pkglibdir)' '$(DESTDIR)$(pkgdatadir)' '$(DESTDIR)$(docdir)'; do \
		case $$folder in */$(PACKAGE)) test ! -d "$$folder" || find "$$folder" -type d -empty -delete ;; esac; \
	done

# Debian's packages are made from the tarball, which has the designer's page.
DEB_FOLDER = deb
.PHONY: deb clean-deb
deb: dist
	$(MKDIR_P) '$(DEB_FOLDER)' && cd '$(DEB_FOLDER)' && rm -rf $(distdir) *$(PACKAGE)*.deb
	tar -xf $(distdir).tar.gz -C '$(DEB_FOLDER)'
	cd '$(DEB_FOLDER)/$(distdir)' && env -u MAKEFLAGS -u MAKELEVEL dpkg-buildpackage --build=binary --no-sign
	rm -rf '$(DEB_FOLDER)/$(distdir)'

clean-local: clean-deb
clean-deb:
	rm -rf deb
