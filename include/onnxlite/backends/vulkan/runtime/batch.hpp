// Batch: the commands that wait for the next submission, with their parameters and the memory that they stage.
#pragma once

#include <cstring>

#include "onnxlite/backends/vulkan/runtime/buffer.hpp"
#include "onnxlite/backends/vulkan/runtime/submitter.hpp"
#include "onnxlite/ops/api/node_context.hpp"

namespace onnxlite::detail::gpu {

struct BoundSpan {
    Span span;
    bool is_written = false;
};

/// Parameters lie in a buffer that each submission fills first, and not in the command buffer. So they have no limit of
/// 128 bytes, and a run that changes only them needs no new recording.
class Batch {
public:
    Batch(std::shared_ptr<Gpu> gpu, bool is_timed, Error& error)
        : gpu_(std::move(gpu)), error_(error), submitter_(*gpu_, is_timed) {}

    /// Null after a failure.
    BufferPointer allocate(int64_t bytes, const char* purpose, Memory memory = Memory::Device) const {
        return GpuBuffer::make(gpu_, bytes, memory, purpose, error_);
    }

    /// Keeps a buffer that waiting commands may use until they have run. If nothing waits, it is freed at once, so that
    /// the one that replaces it can have its memory.
    void retire(BufferPointer buffer) {
        if (buffer != nullptr && (!commands_.list.empty() || staged_in_all_ > 0)) {
            retired_.push_back(std::move(buffer));
        }
    }

    /// Memory that both sides reach, until `clear`. It has no buffer after a failure.
    Span stage(int64_t bytes) {
        if (staging_ == nullptr || staged_ + padded(bytes) > staging_->bytes()) {
            // Room for all of this batch, so that the next one like it allocates nothing.
            constexpr int64_t least = 1 << 16;
            const int64_t all = staged_in_all_ + padded(bytes);
            const int64_t roomy = std::min(std::max(all + all / 4, least), gpu_->facts().max_allocation_bytes);
            BufferPointer larger = allocate(std::max(roomy, bytes), "copies", Memory::Staging);
            if (larger == nullptr) {
                return {};
            }
            retire(std::exchange(staging_, std::move(larger)));
            staged_ = 0;
        }
        staged_in_all_ += padded(bytes);
        return {staging_.get(), std::exchange(staged_, staged_ + padded(bytes)), bytes};
    }

    int64_t staged_bytes() const { return staged_in_all_; }

    /// A word that a shader sets if it meets a value that it cannot work on. `run` then fails with the message.
    Span stage_fault(const Node& node, const char* message) {
        const Span word = stage(sizeof(uint32_t));
        if (word.buffer != nullptr) {
            std::memset(word.data(), 0, sizeof(uint32_t));
            faults_.push_back({word, &node, message});
        }
        return word;
    }

    /// A list that travels with the parameters, for dispatches of this batch to read as a storage buffer.
    template <class Item>
    Span add_table(const std::vector<Item>& items) {
        return items.empty() ? Span() : add_parameters(std::as_bytes(std::span(items)));
    }

    /// The time of the commands that follow is due to this step, or to none if it is -1.
    void set_step(int step) { step_ = step; }

    /// Copies `from.bytes`, and the padding after them.
    void copy(const Span& from, const Span& to) {
        if (from.bytes > 0) {
            add({}, {access_of({from, false}), access_of({{to.buffer, to.offset, from.bytes}, true})});
        }
    }

    bool dispatch(const Pipeline& pipeline, const Triple& groups, std::span<const std::byte> parameters,
                  std::span<const BoundSpan> bindings) {
        if (!check_limits(groups, bindings) || (stand_ins_ == nullptr && !make_stand_ins())) {
            return false;
        }
        add({&pipeline, groups}, {access_of({add_parameters(parameters)})});
        for (BoundSpan binding : bindings) {
            if (binding.span.bytes == 0) {
                binding.span = {stand_ins_.get(), binding.is_written ? device_alignment : 0, device_alignment};
            }
            commands_.accesses.push_back(access_of(binding));
            ++commands_.list.back().accesses;
        }
        return true;
    }

    /// Submits the commands and waits for them. What they have staged can then be read, until `clear`.
    bool run() {
        if (commands_.list.empty()) {
            return true;
        }
        if ((!parameters_.empty() && !send_parameters()) || !submitter_.run(commands_, seconds_, error_)) {
            return false;
        }
        for (const Fault& fault : faults_) {
            if (*reinterpret_cast<const uint32_t*>(fault.word.data()) != 0) {
                fail(error_, ErrorCode::RunFailed, fault.message);
                return blame(error_, *fault.node);
            }
        }
        return true;
    }

    /// Drops the commands, whether they have run or not.
    void clear() {
        commands_.list.clear();
        commands_.accesses.clear();
        parameters_.clear();
        faults_.clear();
        retired_.clear();
        staged_ = 0;
        staged_in_all_ = 0;
    }

    bool flush() {
        const bool has_run = run();
        clear();
        return has_run;
    }

    void release_memory() {
        clear();
        submitter_.release_memory();
        staging_ = parameter_buffer_ = stand_ins_ = nullptr;
    }

    /// For each step, if the batch is timed. Submissions add to them.
    const std::vector<double>& seconds() const { return seconds_; }
    void forget_seconds() { seconds_.clear(); }

private:
    struct Fault {
        Span word;
        const Node* node;
        const char* message;
    };

    /// With the padding, a shader may load whole vectors at the end, and lengths that grow seldom change a command.
    static Access access_of(const BoundSpan& bound) {
        const Span& span = bound.span;
        if (span.buffer == nullptr) {
            return {.offset = span.offset, .bytes = span.bytes};
        }
        return {span.buffer->id(), span.buffer->handle(), span.offset, padded(span.bytes), bound.is_written};
    }

    /// The span has no buffer, and its accesses get theirs when the parameters are sent.
    Span add_parameters(std::span<const std::byte> bytes) {
        const Span place{nullptr, std::ssize(parameters_), padded(std::max<int64_t>(std::ssize(bytes), 1))};
        parameters_.insert(parameters_.end(), bytes.begin(), bytes.end());
        parameters_.resize(static_cast<size_t>(place.offset + place.bytes));
        return place;
    }

    void add(Command command, std::initializer_list<Access> accesses) {
        command.first_access = commands_.accesses.size();
        command.accesses = accesses.size();
        command.step = step_;
        commands_.accesses.insert(commands_.accesses.end(), accesses);
        commands_.list.push_back(command);
    }

    bool check_limits(const Triple& groups, std::span<const BoundSpan> bindings) const {
        const Facts& facts = gpu_->facts();
        for (const BoundSpan& binding : bindings) {
            if (padded(binding.span.bytes) > facts.max_binding_bytes) {
                return fail(error_, ErrorCode::LimitExceeded, "it needs a tensor of ", binding.span.bytes,
                            " bytes, and the device's limit is ", facts.max_binding_bytes);
            }
        }
        return std::equal(groups.begin(), groups.end(), facts.max_groups.begin(), std::less_equal()) ||
               fail(error_, ErrorCode::LimitExceeded, "it needs ", groups[0], " by ", groups[1], " by ", groups[2],
                    " workgroups, which is more than the device allows");
    }

    /// Vulkan cannot bind nothing, so absent and empty operands get one place to read and another to write.
    bool make_stand_ins() {
        stand_ins_ = allocate(2 * device_alignment, "empty operands");
        return stand_ins_ != nullptr;
    }

    /// Puts a copy of the parameters in front of all commands.
    bool send_parameters() {
        const int64_t bytes = std::ssize(parameters_);
        if (parameter_buffer_ == nullptr || parameter_buffer_->bytes() < bytes) {
            parameter_buffer_ = allocate(2 * bytes, "parameters");
        }
        const Span staged = parameter_buffer_ != nullptr ? stage(bytes) : Span();
        if (staged.buffer == nullptr) {
            return false;
        }
        std::memcpy(staged.data(), parameters_.data(), parameters_.size());
        for (Access& access : commands_.accesses) {
            if (access.buffer_id == 0) {
                access = access_of({{parameter_buffer_.get(), access.offset, access.bytes}});
            }
        }
        copy(staged, {parameter_buffer_.get()});
        commands_.list.back().step = -1;
        std::rotate(commands_.list.begin(), commands_.list.end() - 1, commands_.list.end());
        return true;
    }

    std::shared_ptr<Gpu> gpu_;
    Error& error_;
    Commands commands_;
    int step_ = -1;
    std::vector<std::byte> parameters_;
    std::vector<Fault> faults_;
    std::vector<double> seconds_;
    BufferPointer parameter_buffer_;
    BufferPointer stand_ins_;
    BufferPointer staging_;
    int64_t staged_ = 0;         // Of `staging_`,
    int64_t staged_in_all_ = 0;  // and with that of the buffers that it has replaced.
    std::vector<BufferPointer> retired_;
    Submitter submitter_;
};

}  // namespace onnxlite::detail::gpu
