#pragma once

#include "ui/state/open_sources.h"
#include "ui/state/samples/sample_content.h"

namespace tg::ui {

/// What decides a map's vectors. Their arrays are made anew whenever labels or joins change, so they cannot
/// stand for it. It keeps no file open.
struct MapSubject {
    struct Part {
        Location location;
        std::weak_ptr<const Source> source;
        bool operator==(const Part& other) const {
            return !source.owner_before(other.source) && !other.source.owner_before(source);
        }
    };

    /// That of the samples, and any that the vectors are joined from.
    std::vector<Part> sources;
    /// The arrays' names and shapes, and the keys by which they are joined.
    std::vector<std::string> facts;

    bool operator==(const MapSubject&) const = default;
};

struct MapKey {
    MapSubject subject;
    /// Without one, the vectors are their own map.
    std::optional<MapMethod> method;
    uint64_t seed = 0;
    bool operator==(const MapKey&) const = default;
};

/// How the map that a user has chosen is made.
struct MapPlan {
    MapKey key;
    /// One that has vectors, or else several numeric ones.
    std::vector<SampleTable::Column> columns;
    bool canBeItsOwnMap = false;
    /// If set, it is not read until the user has agreed to this, with a button that states `size`.
    QString warning;
    QString size;

    /// "embedding", or "4 numeric columns, standardised: …".
    QString title(const std::vector<std::string>& emptyColumns) const;
};

/// It reads nothing. Throws if there is nothing to map.
MapPlan planMap(const SampleContent& content, const MapChoice& choice, const OpenSources& sources);

} // namespace tg::ui
