# `make fuzz` gives each of READERS (default: all) FUZZ_SECONDS of CPU time under ASan and UBSan.
# `make fuzz-slice` is the short, repeatable part of it for CI.

FUZZ_CC ?= clang
FUZZ_SECONDS ?= 600
FUZZ_SOURCES = $(LIB_SOURCES) $(wildcard tests/fuzz/*.c driver/calibrate/*.c) driver/scratch/save.c \
               $(addprefix driver/plan/,counters.c intensity.c memory.c steady.c) \
               $(addprefix driver/sweep/,journal.c merge.c sheet.c stamp.c) \
               $(addprefix driver/verify/,design.c script.c script_read.c)
FUZZ_FLAGS := -O1 -gline-tables-only -fno-sanitize-recover=all -fsanitize=fuzzer-no-link,address,undefined
FUZZER := $(BUILD)/fuzz/ctas_fuzz

$(BUILD)/tests/fuzz/%.o $(BUILD)/lint/tests/fuzz/%: INCLUDES := -Idriver -Icmodel

# For the second make, whose BUILD is the first one's $(BUILD)/fuzz. What no reader calls is
# left unresolved, which spares building it; a call of it would crash.
$(BUILD)/ctas_fuzz: $(call objects,$(FUZZ_SOURCES))
	$(CC) $(CFLAGS) -fsanitize=fuzzer -no-pie -Wl,--unresolved-symbols=ignore-in-object-files \
	    -Wl,--wrap=verify_script_add,--wrap=fit_solve,--wrap=fsync $^ $(LDLIBS) -o $@

.PHONY: fuzzer fuzz fuzz-slice
fuzzer:
	@.ci/install fuzz
	+@$(SUBMAKE) $(FUZZER) BUILD=$(BUILD)/fuzz CC='$(FUZZ_CC)' CFLAGS='$(FUZZ_FLAGS)' WARNINGS=

fuzz: fuzzer
	@tests/fuzz/run.sh $(FUZZER) $(FUZZ_SECONDS) $(READERS)

fuzz-slice: fuzzer
	@! RUNS=200000 tests/fuzz/run.sh $(FUZZER) slice planted 2>$(BUILD)/fuzz/planted.txt
	@grep -q 'stack-buffer-overflow.*count_row' $(BUILD)/fuzz/planted.log
	@tests/fuzz/run.sh $(FUZZER) slice $(READERS)
