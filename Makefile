# Every target installs what it needs, and says so first. Faults run only inside the lab VM, or in a JVM that a test starts.
.PHONY: demo console-demo console-picture shell test test-all test-unit test-deploy test-console test-node test-cluster test-zones test-tutorial soak fuzz bench lint generate fixture dist

# `make test-node T=watchdog::` runs the tests whose names contain T.
T ?=
KILLS ?= 5000
WORKER_KILLS ?= 500

demo:
	@tests/lab/run 'lab demo'

console-demo:
	@tests/console/control-plane tests/console/demo

# Takes the README's picture anew.
console-picture:
	@tests/console/control-plane tests/console/run picture

shell:
	@tests/lab/run --tty 'lab shell'

# What CI runs. A cold run, with lint, must stay within 40 minutes on two cores.
test: test-unit test-deploy test-console test-node
	@$(MAKE) --no-print-directory test-cluster T="experiments::a_delay_to_a_databases_service ci::a_service_that_survives console::"

test-all: test-unit test-deploy test-console
	@tests/lab/test-node --all
	@$(MAKE) --no-print-directory test-cluster test-zones test-tutorial

test-unit:
	@tests/lab/test-unit $(T)

test-deploy:
	@tests/deploy/run

test-console:
	@tests/console/control-plane tests/console/run screens $(if $(T),--grep '$(T)')

test-node:
	@tests/lab/test-node $(T)

test-cluster:
	@tests/lab/cluster cluster-tests --test-threads 1 --color never --skip zones:: --skip tutorial:: $(T)

test-zones:
	@LAB_COUNT=2 tests/lab/cluster cluster-tests --test-threads 1 --color never zones::$(T)

test-tutorial:
	@LAB_COUNT=2 tests/lab/cluster cluster-tests --color never tutorial::

soak:
	@tests/lab/soak $(KILLS) $(WORKER_KILLS)

fuzz:
	@fuzz/run $(T)

bench:
	@tests/lab/bench $(T)

lint:
	@scripts/install-packages shellcheck lua-check clang-format clang-tidy g++
	cargo fmt --all --check
	scripts/cargo-static clippy --locked --profile lab --workspace --all-targets --all-features -- --deny warnings
	clang-format --dry-run --Werror $$(git ls-files '*.c' '*.cc' '*.h')
	clang-tidy --quiet $$(git ls-files '*.bpf.c') -- -target bpfel -Wall -Wextra -I/usr/include/$$(uname -m)-linux-gnu
	clang-tidy --quiet tests/lab/resolve.c tests/lab/programs/*.c -- -Wall -Wextra
	clang-tidy --quiet --header-filter=programs/ tests/lab/programs/*.cc -- -std=c++17 -Wall -Wextra
	scripts/lint-java
	PATH=$$(scripts/browser-tools) && tsc && biome ci --error-on-warnings
	cd tests/cloud && PATH=$$(./prepare):$$PATH && ruff format --check --quiet . && ruff check --quiet . && mypy emulator
	shellcheck $$(git grep -lE '^#(!.*/(env )?bash$$| shellcheck shell=bash)')
	luacheck --quiet --std lua51 --read-globals obj -- $$(git ls-files '*.lua')
	"$$(scripts/tools)/lua-language-server" --check . --configpath $(CURDIR)/tests/deploy/luarc.json \
		--logpath $(CURDIR)/target/lua-check --metapath $(CURDIR)/target/lua-check
	cd proto && "$$(../scripts/tools)/buf" lint
	"$$(scripts/tools)/helm" lint --quiet --strict deploy/chart
	scripts/generate --check

generate:
	@scripts/generate

# For a release that adds a fault or a journal format. The earlier fixtures stay as they are.
fixture:
	@test -n "$(NAME)" || { echo "error: give NAME, such as the release's version" >&2; exit 2; }
	tests/lab/run 'lab fixture' | base64 --decode >tests/fixtures/journal-$(NAME).db

dist:
	@scripts/dist
