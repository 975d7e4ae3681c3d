#pragma once

#include "core/formats/vineyard/client/connection.h"

#include <map>

namespace tg::vineyard {

/// The names and objects of a store at one moment.
struct Catalogue {
    std::map<std::string, ObjectId> names; ///< Each leads to one of `objects`.
    std::map<ObjectId, Json> objects;      ///< Oldest first, since an id begins with a time.
    /// What we call the other objects that are listed.
    std::map<std::string, ObjectId> givenNames;
    size_t fingerprint = 0;
    int64_t replyBytes = 0;

    /// Gives nothing, and parses nothing, if the store is still as `known` has it.
    static std::optional<Catalogue> fetch(Connection& connection, const Catalogue* known, const Job& job);

    /// The object that a name or an id stands for, or null.
    const Json* find(const std::string& name) const;
};

} // namespace tg::vineyard
