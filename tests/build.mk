# The GoogleTest suite: one program from every tests/*.cpp. FILTER='Credits.*' narrows a run.

TEST_SOURCES := $(wildcard tests/*.cpp)
CUDA_HOME ?= /usr/local/cuda
TEST_FLAGS = -std=c++17 -Wall -Wextra $(WERROR) $(PUBLIC) -Icmodel -Idriver \
             -isystem $(CUDA_HOME)/include
FILTER ?= *

$(BUILD)/tests/%.o: tests/%.cpp
	@mkdir -p $(@D)
	$(CXX) $(TEST_FLAGS) $(CXXFLAGS) -MMD -MP -c $< -o $@

# Most tests spend their time in the library, and compile twice as fast unoptimised. `make sanitize`
# takes those from the plain build. The others hold models or device code of their own.
COMPUTING_TESTS := $(addprefix tests/,$(addsuffix _test.cpp,checker coalesce core_twin emulator))
LIGHT_TESTS := $(filter-out $(COMPUTING_TESTS),$(TEST_SOURCES))
$(call objects,$(LIGHT_TESTS)): CXXFLAGS += -O0
PLAIN_BUILD ?= $(BUILD)

$(BUILD)/ctas_tests: $(LIGHT_TESTS:%.cpp=$(PLAIN_BUILD)/%.o) \
                     $(call objects,$(COMPUTING_TESTS) $(GPU_SOURCES)) $(BUILD)/libctas.a
	$(CXX) $(CXXFLAGS) $(LDFLAGS) $^ -lgtest_main -lgtest -pthread $(LDLIBS) -o $@

.PHONY: run-tests
run-tests: all $(BUILD)/ctas_tests
	tests/shards.sh $(BUILD)/ctas_tests --gtest_brief=1 --gtest_filter='$(FILTER)'

.PHONY: test sanitize
test:
	@.ci/install test
	@echo "Building the tests..." >&2
	+@$(SUBMAKE) run-tests test-icarus test-dpi test-dut test-systemc test-install test-textures

# The Verilated libraries and the CUDA kernels are not sanitized, so both builds share them.
SANITIZE := -fsanitize=address,undefined -fno-sanitize-recover=all
# These score hundreds of recordings, which would take minutes and reach no further code.
LONG_SCORES := RepackJudge.TheCorpus*:Accuracy.KernelsAtANewSize*:RecordedPairs.PairsOfNew*:Calibrate.TheCaptureGives*
sanitize:
	@.ci/install test
	@echo "Building the tests with ASan and UBSan..." >&2
	+@$(SUBMAKE) all $(call objects,$(LIGHT_TESTS))
	@mkdir -p $(BUILD)/sanitize $(BUILD)/verilated $(BUILD)/kernels
	@ln -sfn ../verilated $(BUILD)/sanitize/verilated
	@ln -sfn ../kernels $(BUILD)/sanitize/kernels
	+@$(SUBMAKE) run-tests BUILD=$(BUILD)/sanitize CFLAGS='-O1 -g $(SANITIZE)' CXXFLAGS='$(SANITIZE)' \
	    PLAIN_BUILD=$(BUILD) FILTER='-$(LONG_SCORES)'
