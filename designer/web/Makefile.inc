# A release has the page's sources, and their bundle, so that it needs no Node.
EXTRA_DIST += designer/web/.npmrc designer/web/.prettierignore designer/web/README.md \
	designer/web/build.js designer/web/eslint.config.js designer/web/package-lock.json designer/web/package.json \
	designer/web/src designer/web/tests designer/web/tsconfig.json
dist-hook: designer/server/bundle.h
	bundle=$$(sed -n 's/^#define MR_BUNDLE "\(.*\)".*/\1/p' designer/server/bundle.h) && test -n "$$bundle" \
		&& cp -R "$$bundle" $(distdir)/designer/web/dist

clean-local:
	rm -rf designer/page
