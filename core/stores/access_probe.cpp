// S3 and CloudFront answer 403 for an absent key, and hosts of single-page sites answer with their
// page. An expired token gets the same replies, but gets them for every file.

#include "core/stores/access_probe.hpp"

#include <algorithm>

namespace cesium_terrain {
namespace {

bool can_be_read(const Fetch& fetch) {
    try {
        return fetch(Caching::bypassed).has_value();
    } catch (const RefusedReply&) {
        return false;
    }
}

}  // namespace

void AccessProbe::prepare(Fetch impossible, std::vector<Fetch> likely) {
    const std::lock_guard lock(check_mutex_);
    if (!impossible_) {
        impossible_ = std::move(impossible);
        likely_ = std::move(likely);
    }
}

void AccessProbe::confirm_absent(const RefusedReply& refused) {
    if (!means_absent(refused) || !still_has_access()) {
        throw refused;
    }
}

/// If it is, `known_` holds a file from then on.
bool AccessProbe::means_absent(const RefusedReply& refused) {
    const std::lock_guard lock(check_mutex_);
    if (absent_kind_ || !impossible_) {
        return absent_kind_ == refused.kind;
    }
    try {
        impossible_(Caching::bypassed);
    } catch (const RefusedReply& usual) {
        if (usual.kind != refused.kind) {
            return false;
        }
        // Without access, every file is refused, so the reply counts only if another is read now.
        std::vector<Fetch> files = likely_;
        if (const Fetch file = known()) {
            files = {file};
        }
        if (const auto file = std::ranges::find_if(files, can_be_read); file != files.end()) {
            note(*file, 0);
            absent_kind_ = usual.kind;
        }
    } catch (const Error&) {
        return false;  // The refused reply makes a better message than this error.
    }
    return absent_kind_.has_value();
}

bool AccessProbe::still_has_access() {
    const std::int64_t too_early = checks_begun_;
    const std::lock_guard lock(check_mutex_);
    if (const Fetch file = known(); file && last_good_check_ <= too_early) {
        const std::int64_t check = ++checks_begun_;
        if (!can_be_read(file)) {
            return false;
        }
        last_good_check_ = check;
    }
    return true;
}

Fetch AccessProbe::known() const {
    const std::lock_guard lock(known_mutex_);
    return known_;
}

void AccessProbe::note(const Fetch& fetch, int rank) {
    const std::lock_guard lock(known_mutex_);
    if (!known_ || rank > known_rank_) {
        known_ = fetch;
        known_rank_ = rank;
    }
}

}  // namespace cesium_terrain
