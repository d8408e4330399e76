// The plans that a block keeps for its most recent input shapes, and for those that were reserved.
#pragma once

#include "onnxlite/exec/live_plan.hpp"

namespace onnxlite::detail {

class PlanCache {
public:
    /// With reserved memory one plan takes every key that has none of its own, so that it is soon warm.
    explicit PlanCache(bool is_reserved) : most_passing_(is_reserved ? 1 : most_plans) {}

    bool is_reserved() const { return most_passing_ == 1; }
    bool is_empty() const { return clock_ == 0; }

    /// Null if the key is new.
    LivePlan* find(const Vector<int64_t>& key) {
        if (latest_ != nullptr && holds(*latest_, key)) {
            return latest_;
        }
        const uint64_t hash = hash_of(key);
        for (int i = 0; i < plans_.size(); ++i) {
            if (hashes_[i] == hash && holds(plans_[i], key)) {
                return &plans_[i];
            }
        }
        return nullptr;
    }

    /// A plan to make for a new key. Unless it is to be kept for good, it takes over the memory of the oldest.
    ONNXLITE_COLD LivePlan& claim(const Vector<int64_t>& key, bool is_kept) {
        LivePlan* oldest = nullptr;
        int passing = 0;
        for (int i = 0; i < plans_.size() && !is_kept; ++i) {
            LivePlan& plan = plans_[i];
            passing += plan.is_kept ? 0 : 1;
            oldest = !plan.is_kept && (oldest == nullptr || plan.last_use < oldest->last_use) ? &plan : oldest;
        }
        if (oldest == nullptr || (oldest->last_use != 0 && passing < most_passing_)) {
            hashes_.resize(static_cast<size_t>(plans_.size()) + 1);
            const int index = plans_.add();
            oldest = &plans_[index];
            oldest->place = index;
            oldest->is_kept = is_kept;
        }
        give_key(*oldest, key);
        return *oldest;
    }

    /// Gives a plan to a new key, to be revised. Shapes that come again and again deserve plans of their own, so it
    /// refuses a plan that is in steady use, and a key that has lately lost its plan in this way.
    bool claim_for_revision(LivePlan& plan, const Vector<int64_t>& key) {
        constexpr uint64_t steady_uses = 3;
        if (plan.uses >= steady_uses || std::count(std::begin(lost_), std::end(lost_), hash_of(key)) > 0) {
            return false;
        }
        lost_[revisions_++ % most_plans] = hashes_[plan.place];
        give_key(plan, key);
        return true;
    }

    void mark_used(LivePlan& plan) {
        plan.last_use = ++clock_;
        ++plan.uses;
        latest_ = &plan;
    }

    void clear() {
        plans_.clear();
        hashes_.clear();
        latest_ = nullptr;
        clock_ = 0;
    }

private:
    static constexpr int most_plans = 8;

    static bool holds(const LivePlan& plan, const Vector<int64_t>& key) {
        return plan.last_use != 0 && std::equal(key.begin(), key.end(), plan.key.begin(), plan.key.end());
    }

    /// Never 0, which stands for no key.
    static uint64_t hash_of(const Vector<int64_t>& key) {
        uint64_t hash = 0;
        for (const int64_t number : key) {
            hash = (hash + static_cast<uint64_t>(number)) * uint64_t{0x9e3779b97f4a7c15};
        }
        return hash != 0 ? hash : 1;
    }

    void give_key(LivePlan& plan, const Vector<int64_t>& key) {
        plan.last_use = 0;
        plan.uses = 0;
        plan.key = key;
        hashes_[plan.place] = hash_of(key);
    }

    int most_passing_;
    StableVector<LivePlan> plans_;
    Vector<uint64_t> hashes_;  // Of their keys.
    LivePlan* latest_ = nullptr;
    uint64_t clock_ = 0;
    uint64_t lost_[most_plans] = {};  // Hashes too.
    uint64_t revisions_ = 0;
};

}  // namespace onnxlite::detail
