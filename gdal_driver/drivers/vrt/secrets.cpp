#include "gdal_driver/drivers/vrt/secrets.hpp"

#include <cpl_error.h>

#include <algorithm>
#include <map>
#include <mutex>
#include <random>

#include "core/base/error.hpp"
#include "core/stores/url.hpp"
#include "gdal_driver/host/caller.hpp"
#include "gdal_driver/host/settings.hpp"

namespace cesium_terrain {
namespace {

/// Marks the ticket of a name that has lost a query.
constexpr std::string_view query_mark = "query-";

/// What was taken out of a request.
struct Secrets {
    std::map<std::string, std::string> addresses;  ///< Each as it is shown, and whole.
    std::vector<std::string> options;

    bool empty() const { return addresses.empty() && options.empty(); }
    bool operator==(const Secrets&) const = default;
};

/// The secrets that this process has withheld, filed under the name that they belong to, so that
/// no VRT can send them anywhere else.
class SecretStore {
public:
    static SecretStore& instance() {
        static SecretStore store;
        return store;
    }

    std::string deposit(const std::string& name, const Secrets& secrets) {
        const std::lock_guard lock(mutex_);
        std::vector<Deposit>& own = deposits_[name];
        const auto same =
            std::ranges::find_if(own, [&](const Deposit& d) { return d.secrets == secrets; });
        if (same != own.end()) {
            std::rotate(same, same + 1, own.end());
        } else {
            const auto whole = secrets.addresses.find(name);
            const bool had_query =
                whole != secrets.addresses.end() && whole->second.find('?') != std::string::npos;
            std::random_device random;
            own.push_back(
                {concat(had_query ? query_mark : "", std::hex, random(), random()), secrets});
        }
        return own.back().ticket;
    }

    /// Without a ticket, the latest for that name.
    std::optional<Secrets> find(const std::string& name, const std::optional<std::string>& ticket) {
        const std::lock_guard lock(mutex_);
        std::optional<Secrets> found;
        if (const auto own = deposits_.find(name); own != deposits_.end()) {
            for (const Deposit& deposit : own->second) {
                if (!ticket || deposit.ticket == *ticket) {
                    found = deposit.secrets;
                }
            }
        }
        return found;
    }

private:
    struct Deposit {
        std::string ticket;
        Secrets secrets;
    };

    std::mutex mutex_;
    std::map<std::string, std::vector<Deposit>> deposits_;
};

/// A name without its URL's secrets, which go into `secrets`. What follows a quoted URL stays.
std::string shown(const std::string& name, Secrets& secrets) {
    const bool is_quoted = name.find('"') < name.find("://");
    const std::size_t end = is_quoted ? name.rfind('"') : name.size();
    std::string clean = without_secrets(name.substr(0, end)) + name.substr(end);
    if (clean != name) {
        secrets.addresses[clean] = name;
    }
    return clean;
}

bool is_secret(std::string_view option) {
    const std::string name = option_name(option);
    return name == "token" || name == "header";
}

/// The option with `change` applied to each of its values. Those that become empty are left out.
template <class Change>
std::string with_values(const std::string& option, Change change) {
    const std::string given = option_value(option);
    std::vector<std::string> values;
    bool has_changed = false;
    for (const std::string_view value : split(given, "|")) {
        values.push_back(change(std::string(value)));
        has_changed = has_changed || values.back() != value;
    }
    std::erase(values, "");
    return has_changed ? option.substr(0, option.size() - given.size()) + join(values, "|")
                       : option;
}

OpenRequest split_off(const OpenRequest& request, Secrets& secrets) {
    OpenRequest clean{shown(request.name, secrets)};
    for (const std::string& option : request.options) {
        if (is_secret(option)) {
            secrets.options.push_back(option);
            continue;
        }
        const std::string kept = with_values(option, [&](const std::string& value) {
            if (option_name(option) == "terrain_option" && is_secret(value)) {
                secrets.options.push_back("TERRAIN_OPTION=" + value);
                return std::string();
            }
            return shown(value, secrets);
        });
        if (kept == option || !option_value(kept).empty()) {
            clean.options.push_back(kept);
        }
    }
    return clean;
}

/// A query may choose the data as well as unlock it, so going on without one is not done silently.
void warn_of_lost_query(const std::string& name) {
    const std::size_t begin = std::min(lower_case(name).find("http"), name.size());
    const std::string url = name.substr(begin, name.find('"', begin) - begin);
    if (!setting_for(url, "CESIUM_TERRAIN_QUERY")) {
        CPLError(CE_Warning, CPLE_AppDefined,
                 "%s: the VRT was written without this URL's query; if the server needs it, set "
                 "CESIUM_TERRAIN_QUERY",
                 url.c_str());
    }
}

}  // namespace

OpenRequest withhold_secrets(const OpenRequest& request) {
    Secrets secrets;
    OpenRequest clean = split_off(request, secrets);
    if (secrets.empty()) {
        return request;
    }
    if (is_called_by_buildvrt()) {
        throw Error(clean.name,
                    ": gdalbuildvrt would write the token, header, query or password into the VRT; "
                    "give it as the setting CESIUM_TERRAIN_TOKEN, GDAL_HTTP_HEADERS, "
                    "CESIUM_TERRAIN_QUERY or GDAL_HTTP_USERPWD");
    }
    clean.options.push_back("@WITHHELD=" + SecretStore::instance().deposit(clean.name, secrets));
    return clean;
}

RestoredRequest restore_secrets(OpenRequest request) {
    std::optional<std::string> ticket;
    std::erase_if(request.options, [&](const std::string& option) {
        const bool is_ticket = option_name(option) == "withheld";
        ticket = is_ticket ? option_value(option) : ticket;
        return is_ticket;
    });
    // A VRT that gdalbuildvrt makes from open datasets keeps their names, but not their tickets.
    Secrets own;
    split_off(request, own);
    if (!own.empty() || (!ticket && !is_opened_by_vrt())) {
        return {std::move(request)};
    }
    const auto secrets = SecretStore::instance().find(request.name, ticket);
    if (!secrets) {
        if (ticket && ticket->starts_with(query_mark)) {
            warn_of_lost_query(request.name);
        }
        return {std::move(request), ticket.has_value()};
    }
    const auto whole = [&](const std::string& address) {
        return secrets->addresses.contains(address) ? secrets->addresses.at(address) : address;
    };
    request.name = whole(request.name);
    for (std::string& option : request.options) {
        option = with_values(option, whole);
    }
    request.options.insert(request.options.end(), secrets->options.begin(), secrets->options.end());
    return {std::move(request)};
}

}  // namespace cesium_terrain
