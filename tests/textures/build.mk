# `make test-textures`: the texture pool under ThreadSanitizer, as it is and with two planted faults.

TSAN := $(BUILD)/tsan
TSAN_PARTS := tests/textures/threads.c driver/runtime/texture_spec.c cmodel/base/error.c
$(BUILD)/lint/tests/textures/%: INCLUDES := -Idriver

# Each is an edit of the pool's source: one call takes no lock, or nobody waits for a reader.
$(TSAN)/race: PLANT := /^ctas_texture_counts ctas_textures_counts/,/^}/{/pthread_mutex/d}
$(TSAN)/haste: PLANT := s/pool->cuda.event_synchronize(.*)/0/

$(TSAN)/pool $(TSAN)/race $(TSAN)/haste: driver/runtime/textures.c $(TSAN_PARTS) driver/include/ctas/textures.h
	@mkdir -p $(@D)
	sed '$(PLANT)' $< >$@.c
	$(CC) -std=c11 -O1 -g -fsanitize=thread $(PUBLIC) -Idriver $@.c $(TSAN_PARTS) -pthread -o $@

# ThreadSanitizer cannot start where the kernel randomises many address bits.
UNRANDOMISED = $(shell setarch -R true 2>/dev/null && echo setarch -R)

.PHONY: test-textures
test-textures: $(TSAN)/pool $(TSAN)/race $(TSAN)/haste
	$(UNRANDOMISED) $(TSAN)/pool
	TSAN_OPTIONS=halt_on_error=1 $(UNRANDOMISED) $(TSAN)/race 2>&1 | grep -q 'Sanitizer: data race'
	$(UNRANDOMISED) $(TSAN)/haste 2>&1 | grep -q 'destroyed while a kernel could read it'
	@echo "textures: passed, and both planted faults were found"
