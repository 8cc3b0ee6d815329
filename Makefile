# `make` builds build/ctas and every optional part whose tools are present. It installs nothing.

BUILD ?= build
CFLAGS ?= -O2 -g
CXXFLAGS ?= -O1

WARNINGS := -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wstrict-prototypes \
            -Wmissing-prototypes -Wformat=2 -Wundef -Wvla $(WERROR)
PUBLIC := -D_XOPEN_SOURCE=700 -Icmodel/include
# Static, so that the command runs on a GPU host that has neither library.
LDLIBS := -l:libyajl_s.a -l:libz.a -lm -ldl

LIB_SOURCES := $(wildcard $(addprefix cmodel/,$(addsuffix /*.c,base check core gpu io sim)))
CLI_SOURCES := $(wildcard driver/cli/*.c)
GPU_SOURCES := $(wildcard driver/gpu/*.c)
objects = $(patsubst %,$(BUILD)/%.o,$(basename $(1)))

.PHONY: all clean
.DELETE_ON_ERROR:
all: $(BUILD)/ctas

$(BUILD)/cmodel/%.o: INCLUDES := -Icmodel
$(BUILD)/driver/%.o: INCLUDES := -Idriver
$(BUILD)/%.o: %.c
	@mkdir -p $(@D)
	$(CC) -std=c11 $(WARNINGS) $(PUBLIC) $(INCLUDES) $(CFLAGS) -MMD -MP -c $< -o $@

$(BUILD)/libctas.a: $(call objects,$(LIB_SOURCES))
	rm -f $@ && $(AR) rcs $@ $^

$(BUILD)/ctas: $(call objects,$(CLI_SOURCES) $(GPU_SOURCES)) $(BUILD)/libctas.a
	$(CC) $(CFLAGS) $(LDFLAGS) $^ $(LDLIBS) -o $@

clean:
	rm -rf $(BUILD)

include $(wildcard cmodel/contract/build.mk tb/*/build.mk kernels/build.mk) tests/build.mk
-include $(shell find $(BUILD) -name '*.d' -not -path '*/verilated/*' 2>/dev/null)
