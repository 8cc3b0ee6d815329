# `make lint`: the linters on all code, and the compiler's strict warnings as errors on the source.

code = $(sort $(shell find cmodel driver kernels tb tests docs -type f \( $(1) \)))
FORMATTED = $(call code,-name '*.[ch]' -o -name '*.cpp' -o -name '*.cu' -o -name '*.cuh')
TIDIED = $(call code,-name '*.c' -o -name '*.cpp' -not -path 'tb/*')
SCRIPTS = .ci/run .ci/install $(call code,-name '*.sh')

.PHONY: lint lint-all lint-format lint-shell format
lint:
	@.ci/install lint
	+@$(SUBMAKE) lint-all

lint-all: lint-format lint-shell lint-contract lint-rtl $(TIDIED:%=$(BUILD)/lint/%.ok)

lint-format:
	@clang-format --dry-run -Werror $(FORMATTED)

format:
	@clang-format -i $(FORMATTED)

lint-shell:
	shellcheck $(SCRIPTS)

# A file is linted again when it, or a header that it includes, has changed.
$(BUILD)/lint/%.c.ok: %.c .clang-tidy
	@mkdir -p $(@D)
	@echo "lint $<"
	@$(CC) -std=c11 $(WARNINGS) -Werror $(PUBLIC) $(INCLUDES) -fsyntax-only -MMD -MP -MT $@ -MF $@.d $<
	@clang-tidy --quiet $< -- -std=c11 $(PUBLIC) $(INCLUDES) 2>$@.log || { cat $@.log; exit 1; }
	@touch $@

$(BUILD)/lint/%.cpp.ok: %.cpp .clang-tidy
	@mkdir -p $(@D)
	@echo "lint $<"
	@$(CXX) $(TEST_FLAGS) -MM -MP -MT $@ -MF $@.d $<
	@clang-tidy --quiet $< -- $(TEST_FLAGS) 2>$@.log || { cat $@.log; exit 1; }
	@touch $@
