# The DPI-C library, and its plain SystemVerilog testbench under Verilator.

DPI := $(BUILD)/dpi
DPI_INCLUDES := -Icmodel -Itb/dpi
DPI_C := tb/dpi/ctas_dpi.c tb/dpi/packed.c cmodel/base/error.c \
         $(wildcard cmodel/core/*.c cmodel/check/checker*.c cmodel/check/stimulus*.c)
DPI_PACKAGES := rtl/ctas_pkg.sv tb/dpi/ctas_dpi_pkg.sv
DPI_FILES := $(wildcard tb/dpi/*.sv tb/dpi/*.svh) tb/dpi/build.mk rtl/ctas_pkg.sv

# Not CFLAGS: a simulator cannot load a sanitized library.
$(BUILD)/lint/tb/dpi/%: INCLUDES := $(DPI_INCLUDES)
$(DPI)/%.o: %.c
	@mkdir -p $(@D)
	$(CC) -std=c11 $(WARNINGS) $(PUBLIC) $(DPI_INCLUDES) -O1 -fPIC -fvisibility=hidden -MMD -MP -c $< -o $@

$(BUILD)/libctas_dpi.so: $(DPI_C:%.c=$(DPI)/%.o)
	$(CC) -shared -Wl,--no-undefined $^ -o $@

.PHONY: dpi test-dpi
dpi: $(BUILD)/libctas_dpi.so

# Builds the bench $@ around the adapter and design in $(1). An adapter uses few of its inputs.
dpi_bench = $(VERILATOR) --binary --timing --assert -Wall -Wno-UNUSEDSIGNAL -Irtl -y tb/dpi \
            --top-module ctas_dpi_tb --Mdir $(@D) -o $(@F) $(DPI_PACKAGES) $(1) tb/dpi/ctas_dpi_tb.sv \
            -LDFLAGS '$(abspath $(BUILD)/libctas_dpi.so)' \
            -MAKEFLAGS '-s OPT_FAST=-O0 OPT_GLOBAL=-O0 VM_PARALLEL_BUILDS=0' >$(@D).log

$(DPI)/rtl/bench: $(DPI_FILES) $(wildcard rtl/*) $(BUILD)/libctas_dpi.so
	$(call dpi_bench,$(filter-out $(DPI_PACKAGES),$(RTL_SOURCES)))

test-dpi: $(DPI)/rtl/bench
	@$< +lockstep | grep '^passed: [1-9]'
	@tb/must_fail.sh 'outputs: model' $< +lockstep +plant=1000
	@tb/must_fail.sh 'slot: kernel .* still holds a CTA' $< +plant=0

OWN_EXAMPLE := $(wildcard docs/examples/own_dispatcher/*.sv)
$(DPI)/example/bench: $(DPI_FILES) $(OWN_EXAMPLE) $(BUILD)/libctas_dpi.so
	$(call dpi_bench,$(OWN_EXAMPLE))
