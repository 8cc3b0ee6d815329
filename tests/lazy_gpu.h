// Streams that do their work as late as CUDA allows, or at random before that. The stand-in driver
// does it at once, and so cannot show a missing wait.
#pragma once

extern "C" {
#include "gpu/cuda_calls.h"
}

#include <gtest/gtest.h>

#include <cstring>
#include <deque>
#include <functional>
#include <map>
#include <random>

class LazyGpu {
  public:
    bool ignores_waits = false; // a planted fault
    int host_waits = 0;

    explicit LazyGpu(unsigned seed, bool ever_early = true) : random(seed), early(ever_early) {
        self = this;
    }

    void enqueue(cuda_stream handle, std::function<void()> work) {
        Stream &stream = find(handle);
        stream.work.push_back(std::move(work));
        if (!early || random() % 4 != 0) return;
        Stream &lucky = streams[random() % streams.size()];
        finish({&lucky, lucky.done + random() % (lucky.work.size() + 1)});
    }

    // Its work goes on, and the handle may come back as another stream.
    void destroy(cuda_stream handle) {
        live.erase(handle);
    }

    void finish_all() {
        for (Stream &stream : streams) finish(end_of(stream));
    }

    void take_over(cuda_calls &cuda) {
        cuda.copy_to_device_async = [](cuda_address to, const void *from, size_t n,
                                       cuda_stream in) { return copy(at(to), from, n, in); };
        cuda.copy_to_host_async = [](void *to, cuda_address from, size_t n, cuda_stream in) {
            return copy(to, at(from), n, in);
        };
        cuda.event_record = [](cuda_event event, cuda_stream in) {
            self->events[event] = end_of(self->find(in));
            return 0;
        };
        cuda.stream_wait = [](cuda_stream in, cuda_event event, unsigned) {
            if (!self->ignores_waits)
                self->enqueue(in, [mark = self->events.at(event)] { finish(mark); });
            return 0;
        };
        cuda.event_query = [](cuda_event event) {
            const Mark mark = self->events.at(event);
            return mark.stream->done >= mark.count ? 0 : int{CUDA_NOT_READY};
        };
        cuda.event_synchronize = [](cuda_event event) { return wait(self->events.at(event)); };
        cuda.stream_synchronize = [](cuda_stream in) { return wait(end_of(self->find(in))); };
        cuda.synchronize = [] {
            self->finish_all();
            return 0;
        };
    }

  private:
    struct Stream {
        std::deque<std::function<void()>> work;
        size_t done = 0;
    };
    struct Mark {
        Stream *stream;
        size_t count;
    };

    static void *at(cuda_address address) {
        return reinterpret_cast<void *>(address); // NOLINT(performance-no-int-to-ptr)
    }
    static Mark end_of(Stream &stream) {
        return {&stream, stream.done + stream.work.size()};
    }
    static void finish(Mark mark) {
        for (Stream &stream = *mark.stream; stream.done < mark.count; stream.done++) {
            stream.work.front()();
            stream.work.pop_front();
        }
    }
    static cuda_result wait(Mark mark) {
        self->host_waits++;
        finish(mark);
        return 0;
    }
    static cuda_result copy(void *to, const void *from, size_t bytes, cuda_stream stream) {
        self->enqueue(stream, [=] { std::memcpy(to, from, bytes); });
        return 0;
    }
    Stream &find(cuda_stream handle) {
        Stream *&stream = live[handle];
        if (stream == nullptr) stream = &streams.emplace_back();
        return *stream;
    }

    static inline LazyGpu *self; // the table of calls has no room for it
    std::minstd_rand random;
    bool early;
    std::deque<Stream> streams;
    std::map<cuda_stream, Stream *> live;
    std::map<cuda_event, Mark> events;
};
