# make           builds build/ctas and every optional part whose tools are present
# make demo      a tour: lockstep, the mechanisms, and the model against a real GPU
# make test      the test suite; `make sanitize` runs it under ASan and UBSan
# make lint      the linters; `make format` mends the formatting
# make install   the command, libraries, headers and RTL, under PREFIX; `make uninstall` undoes it
# make dist      the source tarball
# make bench     measures the speed, memory and accuracy targets
#
# Plain `make` installs nothing. The others install missing packages with apt, and say so first.

BUILD ?= build
CFLAGS ?= -O2 -g
CXXFLAGS ?= -O1

WARNINGS := -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wstrict-prototypes \
            -Wmissing-prototypes -Wformat=2 -Wundef -Wvla $(WERROR)
PUBLIC := -D_XOPEN_SOURCE=700 -Icmodel/include -Ikernels/include -Idriver/include
# Static, so that the command runs on a GPU host that has neither library.
LDLIBS := -l:libyajl_s.a -l:libz.a -lm -ldl

LIB_SOURCES := $(wildcard $(addprefix cmodel/,$(addsuffix /*.c,base check core gang gpu io sim warp)))
CLI_SOURCES := $(wildcard driver/cli/*.c driver/verify/*.c driver/workers/*.c)
CLI_SOURCES += $(wildcard driver/plugin/*.c driver/sweep/*.c driver/study/*.c driver/view/*.c)
GPU_SOURCES := $(wildcard driver/gpu/*.c driver/capture/*.c driver/calibrate/*.c driver/scratch/*.c)
GPU_SOURCES += $(wildcard driver/plan/*.c driver/runtime/*.c driver/bench/*.c driver/tune/*.c)
objects = $(patsubst %,$(BUILD)/%.o,$(basename $(1)))
# A recipe: the bytes of a file, as the initializer of a C array.
bytes_as_c = mkdir -p $(@D) && od -An -v -tu1 $< | sed 's/[0-9][0-9]*/&,/g' >$@

# A second make sees the tools that were just installed. It uses every core unless -j was given.
SUBMAKE = $(MAKE) --no-print-directory -s $(if $(filter -j%,$(MAKEFLAGS)),,-j$(shell nproc))

.PHONY: all demo clean
.DELETE_ON_ERROR:
all: $(BUILD)/ctas

$(BUILD)/cmodel/%.o $(BUILD)/lint/cmodel/%: INCLUDES := -Icmodel
$(BUILD)/driver/%.o $(BUILD)/lint/driver/%: INCLUDES := -Idriver
# The fit and the planner run the simulator's own contention model, which is no public interface.
$(BUILD)/driver/calibrate/%.o $(BUILD)/lint/driver/calibrate/%: INCLUDES := -Idriver -Icmodel
$(BUILD)/driver/plan/%.o $(BUILD)/lint/driver/plan/%: INCLUDES := -Idriver -Icmodel
$(BUILD)/driver/capture/topology.o $(BUILD)/lint/driver/capture/topology.%: INCLUDES := -Idriver -Icmodel
# The regression and its commands use the stimulus, which is none either.
$(foreach in,$(BUILD) $(BUILD)/lint,$(addprefix $(in)/driver/,verify/% cli/verify% cli/replay%)): \
    INCLUDES := -Idriver -Icmodel
# The library's helpers for text and for saving files serve these too.
$(foreach in,$(BUILD) $(BUILD)/lint,$(addprefix $(in)/driver/,cli/cli.% cli/commands.% cli/print.% capture/folder.% scratch/save.%)): \
    INCLUDES := -Idriver -Icmodel
# These choose a trace's device, and edit, fold and write workloads, which the public headers cannot.
WORKLOAD_EDITORS := cli/cli.% cli/convert.% cli/gpu.% cli/report_% cli/what_if.%
$(foreach in,$(BUILD) $(BUILD)/lint,$(addprefix $(in)/driver/,$(WORKLOAD_EDITORS))): \
    INCLUDES := -Idriver -Icmodel
# The tuner fills buffers from the same hash as the simulator.
$(BUILD)/driver/tune/data.o $(BUILD)/lint/driver/tune/data.%: INCLUDES := -Idriver -Icmodel
$(BUILD)/%.o: %.c
	@mkdir -p $(@D)
	$(CC) -std=c11 $(WARNINGS) $(PUBLIC) $(INCLUDES) $(PIC) $(CFLAGS) -MMD -MP -c $< -o $@

$(BUILD)/libctas.a: $(call objects,$(LIB_SOURCES))
	rm -f $@ && $(AR) rcs $@ $^

$(BUILD)/ctas: $(call objects,$(CLI_SOURCES) $(GPU_SOURCES)) $(BUILD)/libctas.a
	$(CC) $(CFLAGS) $(LDFLAGS) $^ $(LDLIBS) -o $@

demo:
	@.ci/install demo
	@echo "Building the simulator and the RTL..." >&2
	+@$(SUBMAKE) $(BUILD)/ctas $(BUILD)/libctas_rtl.so
	@docs/examples/demo.sh $(BUILD)/ctas

clean:
	rm -rf $(BUILD)

# The other flows around the RTL build on the first.
include tb/verilator/build.mk
include $(filter-out tb/verilator/%,$(wildcard cmodel/*/build.mk tb/*/build.mk kernels/build.mk))
include driver/repack/build.mk driver/plugin/build.mk driver/sweep/build.mk driver/study/build.mk
include tests/build.mk tests/emulator/build.mk tests/repack/build.mk tests/planted/build.mk tests/lint.mk tests/bench/build.mk
include tb/dpi/library.mk driver/install/build.mk tests/textures/build.mk
include driver/view/build.mk
include kernels/coalescing/build.mk tests/fuzz/build.mk tests/command/build.mk
-include $(shell find $(BUILD) -name '*.d' -not -path '*/verilated/*' 2>/dev/null)
