#include "core/formats/gguf/gguf_parts.h"

#include "core/formats/collection/collection.h"
#include "core/text/text.h"
#include "core/work/job.h"

#include <QRegularExpression>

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

/// A part that does not open has only a problem, and no format.
Listing listPart(const Input& input, const SplitGgufName& name, int number, Job& job) {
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
void listParts(std::vector<Listing>& parts, const Input& input, const SplitGgufName& name, Job& job) {
    const auto listOne = [&](int64_t i) {
        if (parts[i].format.empty())
            parts[i] = listPart(input, name, static_cast<int>(i) + 1, job);
    };
    job.forEach(name.count, listOne, input.store->isRemote() ? Workload::Waiting : Workload::Decoding);
}

/// Only the first part has the model's metadata.
Listing joinedParts(std::vector<Listing> parts, const SplitGgufName& name) {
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
        const SplitGgufName name{input.key.substr(0, at), input.key.substr(at + mark.size()), count};
        std::vector<Listing> parts(count);
        parts[own - 1] = std::move(listing);
        listParts(parts, input, name, job);
        listing = joinedParts(std::move(parts), name);
    }
}

std::string SplitGgufName::keyOf(int number) const {
    return stem + markOf(number, count) + extension;
}

std::set<SplitGgufName> splitGgufsAmong(const std::vector<std::string>& keys) {
    static const QRegularExpression ending(QStringLiteral(R"(-\d{5}-of-(\d{5})(\.gguf(?:\.\w+)?)\z)"));
    std::set<SplitGgufName> names;
    int64_t files = 0;
    for (const std::string& key : keys) {
        if (key.find(".gguf") == key.npos || key[key.rfind('/') + 1] == '.')
            continue;
        // Latin-1 keeps each byte's position.
        const QRegularExpressionMatch match = ending.match(QString::fromLatin1(key));
        const int count = match.captured(1).toInt();
        if (count > 1 &&
            names.insert({key.substr(0, match.capturedStart()), key.substr(match.capturedStart(2)), count})
                .second)
            files += count;
    }
    if (files > limits::parts)
        fail(ErrorKind::OverLimit, "its GGUF files name more than the limit of {} parts",
             formatCount(limits::parts));
    return names;
}

std::optional<Listing> listSplitGguf(const Input& input, const SplitGgufName& name, Job& job) {
    std::vector<Listing> parts(name.count);
    listParts(parts, input, name, job);
    if (std::ranges::none_of(parts, [&](const Listing& part) { return partOf(part).second == name.count; }))
        return std::nullopt;
    return joinedParts(std::move(parts), name);
}

} // namespace tg
