// The one cache, for decoded tiles and for whatever else is costly to make again.
#pragma once

#include <cstddef>
#include <list>
#include <memory>
#include <mutex>
#include <unordered_map>

#include "core/base/cache_budget.hpp"

namespace cesium_terrain {

/// Whether a cache's capacity is for it alone, or for all caches of its type together.
enum class CacheBound { shared, own };

/// Immutable values, shared between threads and bounded in bytes; the least recently used go
/// first. `Value` has a `memory_bytes()`.
template <class Key, class Value, class Hash = std::hash<Key>>
class Cache final : CacheBudget::Member {
public:
    using Pointer = std::shared_ptr<const Value>;

    explicit Cache(std::size_t capacity_bytes, CacheBound bound = CacheBound::shared)
        : capacity_bytes_(capacity_bytes),
          budget_(bound == CacheBound::shared ? shared_budget() : own_budget_) {
        budget_.join(*this, capacity_bytes);
    }

    ~Cache() {
        budget_.leave(*this);
        budget_.remove(used_bytes_);
    }

    /// The value for `key`, from `load()` if need be. Threads that want the same key wait for one
    /// load. A null result is remembered; an exception is not.
    template <class Load>
    Pointer get(const Key& key, Load&& load) {
        if (Pointer ready = get_if_ready(key)) {
            return ready;
        }
        const std::shared_ptr<Slot> slot = find_or_add(key);
        const std::lock_guard loading(slot->mutex);
        if (!slot->loaded) {
            slot->value = load();
            slot->loaded = true;
            charge(*slot, slot->value ? slot->value->memory_bytes() : 0);
            shrink_to(capacity_bytes_);
            budget_.enforce();
        }
        return slot->value;
    }

    /// Null unless the value is there already.
    Pointer get_if_ready(const Key& key) {
        const std::lock_guard lock(mutex_);
        const auto found = index_.find(key);
        // A slot is charged after its value is set for good.
        if (found == index_.end() || (*found->second)->bytes == 0) {
            return nullptr;
        }
        newest_first_.splice(newest_first_.begin(), newest_first_, found->second);
        newest_first_.front()->last_use = budget_.now();
        return newest_first_.front()->value;
    }

    /// Whether the value is there, or on its way.
    bool contains(const Key& key) {
        const std::lock_guard lock(mutex_);
        return index_.contains(key);
    }

    /// Drops the least recently used values until at most `bytes` are held.
    void shrink_to(std::size_t bytes) {
        Slots dropped;  // Freed after the lock is released.
        const std::lock_guard lock(mutex_);
        drop_oldest(bytes, dropped);
    }

private:
    /// A slot, its list node and its index entry, roughly.
    static constexpr std::size_t slot_bytes = 256;

    struct Slot {
        Key key;
        std::mutex mutex;  ///< Guards the next two; the cache's mutex guards the rest.
        bool loaded = false;
        Pointer value;
        bool evicted = false;
        std::size_t bytes = 0;
        std::uint64_t last_use = 0;
    };
    using Slots = std::list<std::shared_ptr<Slot>>;

    /// It is never destroyed, because a dataset may be closed while the process exits.
    static CacheBudget& shared_budget() {
        static CacheBudget& budget = *new CacheBudget;
        return budget;
    }

    std::optional<std::uint64_t> oldest_use() override {
        const std::unique_lock lock(mutex_, std::try_to_lock);
        return lock && used_bytes_ > 0 ? std::optional(newest_first_.back()->last_use)
                                       : std::nullopt;
    }

    void give_up(std::size_t bytes) override {
        Slots dropped;
        if (const std::unique_lock lock(mutex_, std::try_to_lock); lock) {
            drop_oldest(used_bytes_ > bytes ? used_bytes_ - bytes : 0, dropped);
        }
    }

    /// Call it with the mutex held.
    void drop_oldest(std::size_t bytes_to_keep, Slots& dropped) {
        while (used_bytes_ > bytes_to_keep) {
            Slot& oldest = *newest_first_.back();
            oldest.evicted = true;
            used_bytes_ -= oldest.bytes;
            budget_.remove(oldest.bytes);
            index_.erase(oldest.key);
            dropped.splice(dropped.end(), newest_first_, std::prev(newest_first_.end()));
        }
    }

    std::shared_ptr<Slot> find_or_add(const Key& key) {
        const std::lock_guard lock(mutex_);
        if (const auto found = index_.find(key); found != index_.end()) {
            newest_first_.splice(newest_first_.begin(), newest_first_, found->second);
        } else {
            newest_first_.push_front(std::make_shared<Slot>());
            newest_first_.front()->key = key;
            index_.emplace(key, newest_first_.begin());
        }
        newest_first_.front()->last_use = budget_.now();
        return newest_first_.front();
    }

    void charge(Slot& slot, std::size_t value_bytes) {
        const std::lock_guard lock(mutex_);
        if (!slot.evicted) {
            slot.bytes = slot_bytes + value_bytes;
            used_bytes_ += slot.bytes;
            budget_.add(slot.bytes);
        }
    }

    const std::size_t capacity_bytes_;
    CacheBudget own_budget_;
    CacheBudget& budget_;
    std::mutex mutex_;
    std::size_t used_bytes_ = 0;
    Slots newest_first_;
    std::unordered_map<Key, typename Slots::iterator, Hash> index_;
};

}  // namespace cesium_terrain
