# Each target installs the Debian packages that it needs, if their programs are missing.
# Rust 1.95 or later must be installed already.

STRATA := $(CURDIR)/target/release/strata
NAME = strata-$(shell $(STRATA) --version | cut -d' ' -f2)-$(shell uname -m)-linux
DUCKDB = $(shell ldd $(STRATA) | sed -n 's/.*libduckdb.so => \(.*\) .0x.*/\1/p')
SUDO := $(if $(filter 0,$(shell id -u)),,sudo)
# Debian's Python and its modules. `-s` keeps out any that pip has installed for the user.
PYTHON := /usr/bin/python3 -s
MODULES := /usr/lib/python3/dist-packages

# Pairs of PROGRAM:PACKAGE, where a program is a name on PATH or a file. npm fetches DuckDB's library.
BUILD_NEEDS := cc:build-essential npm:npm
RUN_NEEDS := tesseract:tesseract-ocr
TEST_NEEDS := redis-server:redis-server tmux:tmux openssl:openssl
BENCH_NEEDS := /usr/bin/time:time taskset:util-linux
PICTURE_NEEDS := $(MODULES)/PIL:python3-pil $(MODULES)/pyte:python3-pyte \
	/usr/share/fonts/truetype/dejavu/DejaVuSansMono.ttf:fonts-dejavu-core
LINT_NEEDS := $(MODULES)/flake8:python3-flake8 $(MODULES)/mypy:python3-mypy $(MODULES)/PIL-stubs:python3-typeshed

define install_missing
@missing=; for need in $(1); do \
	command -v "$${need%%:*}" >/dev/null || test -e "$${need%%:*}" || missing="$$missing $${need##*:}"; \
done; \
if [ -n "$$missing" ]; then \
	command -v apt-get >/dev/null || { echo "Please install:$$missing" >&2; exit 1; }; \
	$(SUDO) apt-get update -qq && \
	$(SUDO) env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $$missing; \
fi
endef

.PHONY: demo build test bench screenshots dist

demo: build
	$(STRATA) demo

build:
	$(call install_missing,$(BUILD_NEEDS) $(RUN_NEEDS))
	cargo build --release --locked

test:
	$(call install_missing,$(BUILD_NEEDS) $(RUN_NEEDS) $(TEST_NEEDS) $(LINT_NEEDS))
	cd screenshots && $(PYTHON) -m flake8
	cd screenshots && $(PYTHON) -m mypy
	cargo fmt --all --check
	cargo check --workspace --all-targets --locked
	cargo clippy --workspace --all-targets --locked -- -D warnings
	cargo test --workspace --locked

# ONLY="csv scale" picks benchmarks. The driver needs no optimising; the program that it times does.
bench: build
	$(call install_missing,$(TEST_NEEDS) $(BENCH_NEEDS))
	STRATA=$(STRATA) cargo bench --profile dev --locked --bench bench -- $(ONLY)
	$(if $(ONLY),,cargo test --release --locked --lib frame_time -- --ignored --nocapture)

screenshots: build
	$(call install_missing,$(TEST_NEEDS) $(PICTURE_NEEDS))
	$(PYTHON) screenshots/capture.py $(STRATA)

# An archive that runs wherever it is unpacked: the binary looks for DuckDB in ../lib first.
dist: build
	rm -rf dist/$(NAME)
	install -D $(STRATA) dist/$(NAME)/bin/strata
	install -D -m 644 "$(DUCKDB)" dist/$(NAME)/lib/libduckdb.so
	$(STRATA) man --out dist/$(NAME)/share/man/man1
	$(STRATA) completions bash | install -D -m 644 /dev/stdin dist/$(NAME)/share/bash-completion/completions/strata
	$(STRATA) completions zsh | install -D -m 644 /dev/stdin dist/$(NAME)/share/zsh/site-functions/_strata
	$(STRATA) completions fish | install -D -m 644 /dev/stdin dist/$(NAME)/share/fish/vendor_completions.d/strata.fish
	mkdir -p dist/$(NAME)/share/doc/strata
	cp -r README.md LICENSE-* docs dist/$(NAME)/share/doc/strata
	cp "$$(dirname "$(DUCKDB)")/LICENSE" dist/$(NAME)/share/doc/strata/LICENSE-DuckDB
	tar -C dist -czf dist/$(NAME).tar.gz $(NAME)
