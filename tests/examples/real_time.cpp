// Runs a model as a real-time program would, and counts allocations and locks. real_time_test.py calls it in a folder
// with NAME.npy for each input, and reads results.npy. It needs glibc, and -Wl,--wrap=pthread_mutex_lock.
//
//     real_time frames MODEL INPUT OUTPUT:STATE...    the first axis of INPUT counts the frames
//     real_time lengths MODEL                         every input is [1, longest], and is cut to each length
#include <onnxlite/toolkit.hpp>

#include <pthread.h>

#include <cstdio>
#include <map>
#include <mutex>

namespace ol = onnxlite;

namespace {

size_t allocations = 0;
size_t locks = 0;

}  // namespace

// Every form of operator new ends in one of these.
extern "C" {

void* __libc_malloc(size_t size);
void* __libc_calloc(size_t count, size_t size);
void* __libc_realloc(void* old, size_t size);
void* __libc_memalign(size_t alignment, size_t size);
int __real_pthread_mutex_lock(pthread_mutex_t* mutex);

void* malloc(size_t size) noexcept {
    ++allocations;
    return __libc_malloc(size);
}

void* calloc(size_t count, size_t size) noexcept {
    ++allocations;
    return __libc_calloc(count, size);
}

void* realloc(void* old, size_t size) noexcept {
    ++allocations;
    return __libc_realloc(old, size);
}

void* memalign(size_t alignment, size_t size) noexcept {
    ++allocations;
    return __libc_memalign(alignment, size);
}

void* aligned_alloc(size_t alignment, size_t size) noexcept {
    return memalign(alignment, size);
}

int posix_memalign(void** result, size_t alignment, size_t size) noexcept {
    *result = memalign(alignment, size);
    return *result != nullptr ? 0 : ENOMEM;
}

int __wrap_pthread_mutex_lock(pthread_mutex_t* mutex) {
    ++locks;
    return __real_pthread_mutex_lock(mutex);
}
}

namespace {

/// The two lines on standard error mark the part of a trace that must hold no system call.
template <class Work>
void measure(const char* name, const Work& work) {
    std::fputs("begin\n", stderr);
    allocations = 0;
    locks = 0;
    work();
    const size_t counts[] = {allocations, locks};
    std::fputs("end\n", stderr);
    std::printf("%s: %zu allocations, %zu locks\n", name, counts[0], counts[1]);
}

/// Shows that the counters and the trace can see a fault.
void measure_a_bad_example() {
    measure("control", [] {
        std::mutex mutex;
        const std::lock_guard lock(mutex);
        const ol::Tensor tensor = ol::Tensor::zeros(ol::DataType::Float, {1}).value();
        std::fputs("a system call\n", stderr);
    });
}

ol::Tensor load_input(std::string_view name) {
    return ol::load_npy(std::string(name) + ".npy").value();
}

void run_frames(const ol::Model& model, const std::string& streamed, std::span<char*> ties) {
    ol::Options options;
    for (const std::string tie : ties) {
        const std::string input = tie.substr(tie.rfind(':') + 1);
        options.state.push_back({tie.substr(0, tie.rfind(':')), input, load_input(input).shape()});
    }
    ol::Executor executor{model, options};
    std::map<std::string_view, ol::Tensor> inputs;
    for (const ol::Port& port : executor.inputs()) {
        inputs[port.name] = load_input(port.name);
        if (port.name != streamed) {
            executor.bind_input(port.name, inputs[port.name]).value();
        }
    }
    const ol::Tensor& frames = inputs[streamed];
    const auto count = static_cast<size_t>(frames.shape()[0]);
    const ol::Shape shape = std::span(frames.shape()).subspan(1);
    const auto run = [&](size_t frame) {
        return executor.run({{streamed, {frames.as<float>().data() + frame * (frames.size() / count), shape}}}).value();
    };

    size_t width = 0;
    for (size_t frame = 0; frame < 3; ++frame) {
        width = run(frame)[0].size();
    }
    std::vector<float> results(count * width);
    measure("runs", [&] {
        executor.reset();
        for (size_t frame = 0; frame < count; ++frame) {
            const ol::Outputs outputs = run(frame);
            std::ranges::copy(outputs[0].as<float>(), &results[frame * width]);
        }
    });
    ol::save_npy("results.npy", {results, {count, width}}).value();
}

/// There is no warm-up. The result for each length is the output's last row.
void run_lengths(const ol::Model& model) {
    ol::Options options;
    std::vector<ol::Tensor> whole;
    std::vector<ol::NamedTensor> inputs;
    for (const ol::ValueInfoView input : model.graph().inputs()) {
        const ol::Shape& longest = whole.emplace_back(load_input(input.name())).shape();
        options.ranges.push_back({std::string(input.name()), {1, 1}, {1, longest[1] / 4}, longest});
        inputs.push_back({input.name(), {}});
    }
    ol::Executor executor{model, options};
    const size_t longest = whole[0].size();
    const auto width = static_cast<size_t>(executor.outputs()[0].shape->back());
    std::vector<float> results(longest * width);
    measure("runs", [&] {
        for (size_t turn = 0; turn < longest; ++turn) {
            const size_t length = turn % 2 == 0 ? 1 + turn / 2 : longest - turn / 2;  // Short and long by turns.
            for (size_t index = 0; index < inputs.size(); ++index) {
                inputs[index].value = {whole[index].type(), whole[index].data(), {1, length}};
            }
            const ol::Outputs outputs = executor.run(inputs).value();
            std::ranges::copy(outputs[0].as<float>().last(width), &results[(length - 1) * width]);
        }
    });
    ol::save_npy("results.npy", {results, {longest, width}}).value();

    const std::vector<int64_t> too_long(longest + 1);
    for (ol::NamedTensor& input : inputs) {
        input.value = {too_long, {1, too_long.size()}};
    }
    std::printf("beyond: %s\n", executor.run(inputs).error().what());
}

}  // namespace

int main(int argc, char** argv) {
    const std::span<char*> words(argv, static_cast<size_t>(argc));
    measure_a_bad_example();
    if (words.size() >= 4 && words[1] == std::string_view("frames")) {
        run_frames(ol::Model::open(words[2]).value(), words[3], words.subspan(4));
    } else if (words.size() == 3 && words[1] == std::string_view("lengths")) {
        run_lengths(ol::Model::open(words[2]).value());
    } else {
        return 2;
    }
    return 0;
}
