# The judge of `ctas repack`. The test suite runs it on the corpus and on a few seeds.
#
# make repack-check  [REPACK_SEEDS=A:B]  all kernels and many seeds, on the emulator
# make repack-bundle [REPACK_SEEDS=A:B]  a folder for a GPU host, where its run.sh checks and times

REPACK_SEEDS ?= 0:300

$(BUILD)/repack_judge: $(call objects,$(wildcard tests/repack/*.cpp) $(GPU_SOURCES)) \
                       $(EMULATOR_OBJECTS) $(BUILD)/libctas.a
	$(CXX) $(CXXFLAGS) $(LDFLAGS) -rdynamic $^ $(LDLIBS) -o $@
$(BUILD)/ctas_tests: | $(BUILD)/repack_judge

.PHONY: repack-check repack-bundle
repack-bundle: $(BUILD)/ctas $(BUILD)/libctas_repack.so $(BUILD)/repack_judge
	rm -rf $(BUILD)/repack-bundle
	tests/repack/prepare.sh $(BUILD) $(BUILD)/repack-bundle $(REPACK_SEEDS) tests/repack/corpus/*.cu
	FACTORS=4 tests/repack/prepare.sh $(BUILD) $(BUILD)/repack-bundle 0:0 tests/repack/awkward/*.cu
	strip $(BUILD)/repack_judge -o $(BUILD)/repack-bundle/repack_judge
	cp tests/repack/run.sh $(BUILD)/repack-bundle

repack-check: repack-bundle
	$(BUILD)/repack_judge emulate $(BUILD)/repack-bundle/cases/* >$(BUILD)/repack-check.csv
