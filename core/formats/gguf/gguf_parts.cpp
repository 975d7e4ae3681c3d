#include "core/formats/gguf/gguf_parts.h"

#include "core/formats/collection/collection.h"
#include "core/text/text.h"
#include "core/work/job.h"

#include <QRegularExpression>

#include <set>
#include <utility>

namespace tg {
namespace {

/// llama.cpp stores these as uint16. It is 0 if there is none.
int numberIn(const Attributes& metadata, std::string_view key) {
    const int64_t number = metadata.find(key).value_or(0).integer().value_or(0);
    return std::in_range<uint16_t>(number) ? static_cast<int>(number) : 0;
}

/// Which part of how many a file says that it is. They count from 1.
std::pair<int, int> partOf(const Listing& file) {
    return {numberIn(file.attributes, "split.no") + 1, numberIn(file.attributes, "split.count")};
}

std::string markOf(int number, int count) {
    return fmt::format("-{:05}-of-{:05}", number, count);
}

/// The files of a split model, which llama.cpp finds by name.
struct SplitName {
    std::string before;
    std::string after;
    int count = 0;

    std::string keyOf(int number) const { return before + markOf(number, count) + after; }
    auto operator<=>(const SplitName&) const = default;
};

/// A part that does not open has only a problem, and no format.
Listing listPart(const Input& input, const SplitName& name, int number, Job& job) {
    const std::string key = name.keyOf(number);
    Result<Listing> part = attempt([&] {
        const StoredFile file = input.store->open(key, job);
        if (!file.bytes)
            fail(ErrorKind::Damaged, "part {} of the model's {} is missing", number, name.count);
        return listingOf(*openStoredFile(file, nullptr, key, input.depth + 1, job), job);
    });
    job.checkCancelled();
    if (!part)
        return {.problems = {part.error().within(printable(key))}};
    part->warnings.clear(); // That it is only a part.
    for (Error& problem : part->problems)
        problem = problem.within(printable(key));
    for (Array& array : part->arrays) {
        array.header.emplace_back("file", key);
        array.origin.files.insert(array.origin.files.begin(), key);
    }
    return std::move(*part);
}

/// Lists those of `parts` that are not yet known.
void listParts(std::vector<Listing>& parts, const Input& input, const SplitName& name, Job& job) {
    const auto listOne = [&](int64_t i) {
        if (parts[i].format.empty())
            parts[i] = listPart(input, name, static_cast<int>(i) + 1, job);
    };
    job.forEach(name.count, listOne, input.store->isRemote() ? Workload::Waiting : Workload::Decoding);
}

/// Only the first part has the model's metadata.
Listing joinedParts(std::vector<Listing> parts, const SplitName& name) {
    Listing model{.format = "gguf"};
    for (int number = 1; number <= name.count; ++number) {
        Listing& part = parts[number - 1];
        if (!part.format.empty() && partOf(part) != std::pair(number, name.count))
            model.problems.push_back(
                Error(ErrorKind::Damaged,
                      fmt::format("it is not part {} of the model's {}", number, name.count))
                    .within(printable(name.keyOf(number))));
        if (!model.attributes.empty())
            part.attributes = {};
        append(model, std::move(part));
    }
    return model;
}

std::set<SplitName> splitNamesAmong(const std::vector<std::string>& keys) {
    static const QRegularExpression ending(QStringLiteral(R"(-\d{5}-of-(\d{5})(\.gguf(?:\.\w+)?)\z)"));
    std::set<SplitName> names;
    for (const std::string& key : keys) {
        if (key.find(".gguf") == key.npos || key[key.rfind('/') + 1] == '.')
            continue;
        // Latin-1 keeps each byte's position.
        const QRegularExpressionMatch match = ending.match(QString::fromLatin1(key));
        if (const int count = match.captured(1).toInt(); count > 1)
            names.insert({key.substr(0, match.capturedStart()), key.substr(match.capturedStart(2)), count});
    }
    return names;
}

} // namespace

void addOtherGgufParts(Listing& listing, const Input& input, Job& job) {
    const auto [own, count] = partOf(listing);
    if (count < 2)
        return;
    const std::string which = fmt::format("it is part {} of a model's {}", own, count);
    const std::string mark = markOf(own, count);
    const size_t at = input.key.rfind(mark);
    if (input.depth > 0) {
        listing.warnings.emplace_back(ErrorKind::Unsupported, which + ", and is listed by itself");
    } else if (!input.store || at == std::string::npos || own > count) {
        listing.problems.emplace_back(ErrorKind::Unsupported,
                                      which + ", and its name does not lead to the others");
    } else {
        const SplitName name{input.key.substr(0, at), input.key.substr(at + mark.size()), count};
        std::vector<Listing> parts(count);
        parts[own - 1] = std::move(listing);
        listParts(parts, input, name, job);
        listing = joinedParts(std::move(parts), name);
    }
}

std::vector<SplitGguf> listSplitGgufs(const Input& input, std::vector<std::string>& keys, Job& job) {
    std::vector<SplitGguf> models;
    std::set<std::string> taken;
    int64_t files = 0;
    for (const SplitName& name : splitNamesAmong(keys)) {
        if ((files += name.count) > limits::parts)
            fail(ErrorKind::OverLimit, "its GGUF files name more than the limit of {} parts",
                 formatCount(limits::parts));
        std::vector<Listing> parts(name.count);
        listParts(parts, input, name, job);
        if (std::ranges::none_of(parts,
                                 [&](const Listing& part) { return partOf(part).second == name.count; }))
            continue;
        for (int number = 1; number <= name.count; ++number)
            taken.insert(name.keyOf(number));
        models.push_back({name.before, joinedParts(std::move(parts), name)});
    }
    std::erase_if(keys, [&](const std::string& key) { return taken.contains(key); });
    return models;
}

} // namespace tg
