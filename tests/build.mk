# The GoogleTest suite: one program from every tests/*.cpp. FILTER='Credits.*' narrows a run.

TEST_SOURCES := $(wildcard tests/*.cpp)
CUDA_HOME ?= /usr/local/cuda
TEST_FLAGS = -std=c++17 -Wall -Wextra $(WERROR) $(PUBLIC) -Icmodel -Idriver \
             -isystem $(CUDA_HOME)/include
FILTER ?= *

$(BUILD)/tests/%.o: tests/%.cpp
	@mkdir -p $(@D)
	$(CXX) $(TEST_FLAGS) $(CXXFLAGS) -MMD -MP -c $< -o $@

$(BUILD)/ctas_tests: $(call objects,$(TEST_SOURCES) $(GPU_SOURCES)) $(BUILD)/libctas.a
	$(CXX) $(CXXFLAGS) $(LDFLAGS) $^ -lgtest_main -lgtest -pthread $(LDLIBS) -o $@

.PHONY: run-tests
run-tests: all $(BUILD)/ctas_tests
	tests/shards.sh $(BUILD)/ctas_tests --gtest_brief=1 --gtest_filter='$(FILTER)'

.PHONY: test sanitize
test:
	@.ci/install test
	@echo "Building the tests..." >&2
	+@$(SUBMAKE) run-tests test-icarus test-dpi test-dut test-systemc test-install test-textures

# The Verilated libraries are not sanitized, so both builds share them.
SANITIZE := -fsanitize=address,undefined -fno-sanitize-recover=all
# These score hundreds of recordings, which would take minutes and reach no further code.
LONG_SCORES := RepackJudge.TheCorpus*:Accuracy.KernelsAtANewSize*:RecordedPairs.PairsOfNew*:Calibrate.TheCaptureGives*
sanitize:
	@.ci/install test
	@echo "Building the tests with ASan and UBSan..." >&2
	@mkdir -p $(BUILD)/sanitize $(BUILD)/verilated
	@ln -sfn ../verilated $(BUILD)/sanitize/verilated
	+@$(SUBMAKE) run-tests BUILD=$(BUILD)/sanitize CFLAGS='-O1 -g $(SANITIZE)' CXXFLAGS='$(SANITIZE)' \
	    FILTER='-$(LONG_SCORES)'
