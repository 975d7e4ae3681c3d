#include "core/analysis/diff/name_pairs.h"

#include "core/engine/cells.h"
#include "core/formats/support/lone_array.h"

#include <algorithm>
#include <map>
#include <unordered_map>

namespace tg {
namespace {

/// Visits the name with nothing dropped, and then with each prefix that ends in a separator.
void forEachCut(const std::string& name,
                const std::function<void(std::string prefix, std::string rest)>& visit) {
    constexpr size_t longestPrefix = 128;
    const std::string_view head = std::string_view(name).substr(0, longestPrefix);
    visit({}, name);
    for (size_t start = 0; start < head.size(); ++start) {
        if (start > 0 && head[start - 1] != '/')
            continue;
        for (size_t end = start; (end = head.find_first_of("./_", end)) != std::string::npos; ++end)
            visit(name.substr(start, end + 1 - start), name.substr(0, start) + name.substr(end + 1));
    }
}

/// Where one name's cut falls, and the shape of its array.
struct Cut {
    std::string prefix;
    const Shape* shape;
};

} // namespace

std::string withoutPrefixes(std::string_view name, const std::vector<std::string>& prefixes) {
    std::string kept;
    while (!name.empty()) {
        size_t longest = 0;
        for (const std::string& prefix : prefixes)
            longest = std::max(longest, name.starts_with(prefix) && name != prefix ? prefix.size() : 0);
        const size_t length = longest > 0 ? longest : std::min(name.find('/'), name.size() - 1) + 1;
        kept += name.substr(0, longest > 0 ? 0 : length);
        name.remove_prefix(length);
    }
    return kept;
}

std::vector<ArrayPair> pairByName(const std::vector<ArrayPtr>& a, const std::vector<ArrayPtr>& b,
                                  const std::vector<std::string>& prefixes) {
    std::vector<ArrayPair> pairs(a.size());
    std::ranges::transform(a, pairs.begin(), [](const ArrayPtr& array) {
        return ArrayPair{array->name, array, nullptr};
    });
    std::vector<ArrayPtr> left = b;
    for (const std::vector<std::string>& ignored : {{}, prefixes}) {
        std::unordered_map<std::string, ArrayPtr*> byName;
        for (ArrayPtr& array : left)
            byName.try_emplace(withoutPrefixes(array->name, ignored), &array);
        for (ArrayPair& pair : pairs) {
            if (auto match = pair.b ? decltype(byName)::node_type()
                                    : byName.extract(withoutPrefixes(pair.name, ignored)))
                pair = {match.key(), pair.a, std::exchange(*match.mapped(), nullptr)};
        }
        std::erase(left, nullptr);
    }
    for (const ArrayPtr& array : left)
        pairs.push_back({array->name, nullptr, array});
    return pairs;
}

std::vector<ArrayPtr> comparedArrays(const Source& source, const Source& other, Job& job) {
    const auto derivedNamed = [&](const Source& side, std::string_view name) -> ArrayPtr {
        const std::vector<ArrayPtr> derived = side.derivedArrays(job);
        const auto found = std::ranges::find(derived, name, &Array::name);
        return found != derived.end() ? *found : nullptr;
    };
    const auto isLoneArray = [&](const Source& side) {
        const ArrayPtr array = side.find(std::string(unnamedArray), job);
        return array && !array->isDerived && side.totalsOf("", job).arrays == 1;
    };
    if (const ArrayPtr matrix = derivedNamed(source, unnamedArray); matrix && isLoneArray(other))
        return {matrix};
    std::vector<ArrayPtr> arrays = source.allArrays(job);
    if (const ArrayPtr seen = derivedNamed(source, "picture"))
        arrays.push_back(seen);
    return arrays;
}

std::vector<ArrayPair> pairColumns(const ArrayPair& pair) {
    if (!pair.a || !pair.b || (!pair.a->table() && !pair.b->table()))
        return {pair};
    if (!pair.a->table() || !pair.b->table())
        return {{pair.name, pair.a->table() ? cellText(pair.a) : pair.a,
                 pair.b->table() ? cellText(pair.b) : pair.b}};
    std::vector<ArrayPair> pairs;
    std::map<std::string_view, size_t> unpaired;
    for (const auto& [name, values] : pair.a->table()->columns) {
        unpaired.try_emplace(name, pairs.size());
        pairs.push_back({values->name, values, nullptr});
    }
    for (const auto& [name, values] : pair.b->table()->columns) {
        if (const auto found = unpaired.extract(name))
            pairs[found.mapped()].b = values;
        else
            pairs.push_back({values->name, nullptr, values});
    }
    return pairs;
}

ArrayPtr counterpartIn(const Source& source, const std::string& name,
                       const std::vector<std::string>& prefixes, Job& job) {
    if (ArrayPtr array = source.find(name, job))
        return array;
    const std::vector<ArrayPtr> arrays = source.allArrays(job);
    for (const ArrayPtr& array : arrays) {
        if (withoutPrefixes(array->name, prefixes) == withoutPrefixes(name, prefixes))
            return array;
    }
    return arrays.size() == 1 && arrays[0]->name == unnamedArray ? arrays[0] : source.require(name, job);
}

PrefixSuggestion suggestPrefixes(const std::vector<ArrayPair>& pairs,
                                 const std::vector<std::string>& prefixes) {
    std::vector<ArrayPtr> onlyA;
    std::vector<ArrayPtr> onlyB;
    for (const ArrayPair& pair : pairs) {
        if (!pair.a || !pair.b)
            (pair.a ? onlyA : onlyB).push_back(pair.a ? pair.a : pair.b);
    }
    // A sample of A's names is enough to find a prefix that many share.
    std::unordered_map<std::string, Cut> cutBefore;
    for (size_t i = 0; i < onlyA.size(); i += onlyA.size() / 500 + 1)
        forEachCut(withoutPrefixes(onlyA[i]->name, prefixes), [&](std::string prefix, std::string rest) {
            const auto [known, isNew] = cutBefore.try_emplace(std::move(rest), Cut{prefix, &onlyA[i]->shape});
            if (!isNew && prefix.size() < known->second.prefix.size())
                known->second = {std::move(prefix), &onlyA[i]->shape};
        });
    std::map<std::pair<std::string, std::string>, int64_t> votes;
    for (const ArrayPtr& array : onlyB)
        forEachCut(withoutPrefixes(array->name, prefixes), [&](std::string prefix, const std::string& rest) {
            if (const auto found = cutBefore.find(rest);
                found != cutBefore.end() && *found->second.shape == array->shape)
                ++votes[{found->second.prefix, std::move(prefix)}];
        });
    if (votes.empty())
        return {};
    const auto& [best, count] = *std::ranges::max_element(votes, {}, [](const auto& vote) {
        return std::pair(vote.second, -std::ssize(vote.first.first) - std::ssize(vote.first.second));
    });

    PrefixSuggestion suggestion{{best.first, best.second}};
    std::erase(suggestion.prefixes, "");
    std::vector<std::string> all = prefixes;
    all.insert(all.end(), suggestion.prefixes.begin(), suggestion.prefixes.end());
    int64_t alike = 0;
    for (const ArrayPair& pair : pairByName(onlyA, onlyB, all)) {
        suggestion.gain += pair.a && pair.b ? 1 : 0;
        alike += pair.a && pair.b && pair.a->shape == pair.b->shape ? 1 : 0;
    }
    // Any two names that end in "weight" have prefixes that would pair them. The smaller side stands for
    // the model, as the other may hold an optimiser too. Only its head may have been given another shape.
    const int64_t modelSize = std::ssize(pairs) - std::max(std::ssize(onlyA), std::ssize(onlyB));
    const bool isPlausible = alike >= std::ssize(suggestion.prefixes) && 2 * alike > modelSize &&
                             10 * alike >= 9 * suggestion.gain;
    return isPlausible ? suggestion : PrefixSuggestion{};
}

} // namespace tg
