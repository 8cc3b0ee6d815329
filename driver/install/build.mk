# The libraries that users link, the man page, `make install`, `make uninstall` and `make dist`.

VERSION := $(shell sed -n 's/^.define CTAS_VERSION "\(.*\)"/\1/p' cmodel/include/ctas/version.h)
PREFIX ?= /usr/local
OBJCOPY ?= objcopy

PUBLIC_HEADERS := $(wildcard $(addsuffix /include/ctas/*,cmodel kernels driver))
EXPOSED_SOURCES := $(LIB_SOURCES) $(wildcard driver/plan/*.c driver/runtime/*.c)
# Structs may grow, so a program must not load another minor release than it was built for.
SONAME := libctas.so.$(basename $(VERSION))

# The same objects go into the command and into libctas.so.
$(call objects,$(LIB_SOURCES) $(GPU_SOURCES)): PIC := -fPIC -fno-semantic-interposition
$(call objects,$(LIB_SOURCES) $(GPU_SOURCES)): driver/install/build.mk

# Every name in the public headers, once the comments are gone. throttle.h is private, and inline.
$(BUILD)/lib/public.txt: $(filter-out %/throttle.h,$(filter %.h,$(PUBLIC_HEADERS)))
	@mkdir -p $(@D)
	@printf '#include "%s"\n' $^ | $(CC) $(PUBLIC) -E -P -x c - -o $@.i
	@grep -o '\bctas_[a-z0-9_]*' $@.i | sort -u >$@

# An archive, so that the linker takes from the rest of the driver only what the library calls.
$(BUILD)/lib/driver.a: $(call objects,$(filter-out $(EXPOSED_SOURCES),$(GPU_SOURCES)))
	@mkdir -p $(@D)
	@rm -f $@ && $(AR) rcs $@ $^

# One object, in which every other name is local and so cannot clash with a user's.
$(BUILD)/lib/ctas.o: $(call objects,$(EXPOSED_SOURCES)) $(BUILD)/lib/driver.a $(BUILD)/lib/public.txt
	@$(LD) -r $(filter-out %.txt,$^) -o $@
	$(OBJCOPY) --keep-global-symbols=$(filter %.txt,$^) $@

$(BUILD)/lib/libctas.a: $(BUILD)/lib/ctas.o
	rm -f $@ && $(AR) rcs $@ $<

$(BUILD)/lib/libctas.so: $(BUILD)/lib/ctas.o
	$(CC) $(CFLAGS) $(LDFLAGS) -shared -Wl,-soname,$(SONAME) $< -lyajl -lz -lm -ldl -lpthread -o $@
	@ln -sf libctas.so $(@D)/$(SONAME)

# The parts that the command loads at run time: whatever else `all` names, and every libctas_*.so.
all: $(BUILD)/lib/libctas.a $(BUILD)/lib/libctas.so
	$(eval BUILT := $(filter $(BUILD)/%,$^) $(shell find $(BUILD)/ -maxdepth 1 -name 'libctas_*.so' 2>/dev/null))
PARTS = $(filter-out ctas lib/%,$(sort $(BUILT:$(BUILD)/%=%)))

$(BUILD)/ctas.1: $(BUILD)/ctas driver/install/helps.sh driver/install/man.awk
	@driver/install/helps.sh $< >$@.txt
	awk -v version=$(VERSION) -f driver/install/man.awk $@.txt >$@

.PHONY: install uninstall dist test-install test-dist
install uninstall: export PREFIX := $(PREFIX)
install uninstall: export DESTDIR := $(DESTDIR)
install: all $(BUILD)/ctas.1
	@BUILD='$(BUILD)' VERSION=$(VERSION) SONAME=$(SONAME) PARTS='$(PARTS)' \
	    HEADERS='$(PUBLIC_HEADERS)' driver/install/install.sh install

uninstall:
	@driver/install/install.sh uninstall

dist:
	@driver/install/dist.sh $(BUILD)/ctas-$(VERSION).tar.gz

test-install: all $(BUILD)/ctas.1
	+@CC='$(CC)' CXX='$(CXX)' MAKE='$(MAKE) --no-print-directory' tests/install/check.sh

# It builds everything twice from nothing, which takes minutes.
test-dist:
	+@CC='$(CC)' CXX='$(CXX)' MAKE='$(MAKE)' tests/install/from_scratch.sh
