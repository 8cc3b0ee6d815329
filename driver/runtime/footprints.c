#include "runtime/footprints.h"

static uint32_t group_of(const ctas_footprint *part) {
    return part->group == 0 ? 1 : part->group;
}

/* offset + strides * stride + more, saturating. */
static size_t position(const ctas_footprint *part, size_t strides, size_t more) {
    size_t byte = 0;
    const bool overflows = __builtin_mul_overflow(strides, part->stride, &byte) ||
                           __builtin_add_overflow(byte, part->offset, &byte) ||
                           __builtin_add_overflow(byte, more, &byte);
    return overflows ? SIZE_MAX : byte;
}

byte_range footprint_bytes(const ctas_footprint *part, uint32_t first, uint32_t end) {
    const size_t size = part->buffer->size;
    if (part->stride == 0) return (byte_range){0, size};
    const size_t begin = position(part, first / group_of(part), 0);
    const size_t past = position(part, (end - 1) / group_of(part) + 1, part->halo_after);
    return (byte_range){begin > part->halo_before ? begin - part->halo_before : 0,
                        past < size ? past : size};
}

bool footprint_travels(const ctas_footprint *part, buffer_side to) {
    if (to == ON_DEVICE) return part->access != CTAS_OVERWRITE;
    return part->access != CTAS_READ && !part->stays_on_device;
}

static bool has_halo(const ctas_footprint *part) {
    return part->halo_before != 0 || part->halo_after != 0;
}

static ctas_status check_alone(const ctas_footprint *part, ctas_error *error) {
    if (part->buffer == NULL) return ctas_fail(error, CTAS_BAD_INPUT, "it has no buffer");
    if (part->stride == 0 && (part->offset != 0 || part->group != 0 || has_halo(part)))
        return ctas_fail(error, CTAS_BAD_INPUT, "an offset, a group or a halo needs a stride");
    if (has_halo(part) && part->access != CTAS_READ)
        return ctas_fail(error, CTAS_BAD_INPUT,
                         "a halo needs CTAS_READ, or blocks would read what others write");
    byte_range unused;
    return buffer_range(part->buffer, part->access, part->offset, 0, &unused, error);
}

static ctas_status check_against_earlier(footprint_list *list, size_t index, ctas_error *error) {
    const ctas_footprint *part = &list->items[index];
    const byte_range mine = footprint_bytes(part, 0, list->blocks);
    for (size_t i = 0; i < index; i++) {
        const ctas_footprint *earlier = &list->items[i];
        const byte_range its = footprint_bytes(earlier, 0, list->blocks);
        if (earlier->buffer != part->buffer || its.end <= mine.begin || mine.end <= its.begin)
            continue;
        if (part->access != CTAS_READ || earlier->access != CTAS_READ)
            return ctas_fail(error, CTAS_BAD_INPUT,
                             "it overlaps footprint %zu, and one of them writes; bytes that are "
                             "read and written take one footprint, with CTAS_UPDATE",
                             i);
        list->overlap = true;
    }
    return CTAS_OK;
}

/* The least common multiple, or `most` if that is less. */
static uint32_t common_multiple(uint32_t a, uint32_t b, uint32_t most) {
    uint32_t divisor = a;
    for (uint32_t rest = b; rest != 0;) {
        const uint32_t next = divisor % rest;
        divisor = rest;
        rest = next;
    }
    const uint64_t multiple = (uint64_t)(a / divisor) * b;
    return multiple < most ? (uint32_t)multiple : most;
}

ctas_status footprints_open(footprint_list *list, const ctas_footprint *items, size_t count,
                            const uint32_t grid[3], ctas_error *error) {
    const double blocks = 1.0 * grid[0] * grid[1] * grid[2];
    if (blocks < 1 || blocks > CTAS_MOST_BLOCKS)
        return ctas_fail(error, CTAS_BAD_INPUT, "the grid must have from 1 to %d blocks, not %.0f",
                         CTAS_MOST_BLOCKS, blocks);
    *list = (footprint_list){items, count, (uint32_t)blocks, .grain = 1};
    for (size_t i = 0; i < count; i++) {
        ctas_status status = check_alone(&items[i], error);
        if (status == CTAS_OK) status = check_against_earlier(list, i, error);
        if (status != CTAS_OK)
            return ctas_fail(error, status, "footprint %zu: %s", i, error->message);
        list->grain = common_multiple(list->grain, group_of(&items[i]), list->blocks);
    }
    return CTAS_OK;
}
