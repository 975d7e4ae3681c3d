#include "core/formats/gguf/gguf_header.h"

#include "core/formats/collection/collection.h"
#include "core/text/text.h"
#include "core/work/job.h"

#include <utility>

namespace tg {
namespace {

/// llama.cpp stores these as uint16. It is 0 if there is none.
int numberIn(const Attributes& metadata, std::string_view key) {
    const int64_t number = metadata.find(key).value_or(0).integer().value_or(0);
    return std::in_range<uint16_t>(number) ? static_cast<int>(number) : 0;
}

/// The files of a split model, which llama.cpp finds by name. They count from 1.
class Parts {
public:
    Parts(const Input& input, int own, int count)
        : m_input(input), m_count(count), m_at(input.key.rfind(markOf(own))) {}

    bool areKnown() const { return m_input.store && m_at != std::string::npos; }

    std::string keyOf(int number) const {
        const std::string mark = markOf(number);
        return std::string(m_input.key).replace(m_at, mark.size(), mark);
    }

    Error lackOf(int number) const {
        return {ErrorKind::Damaged, fmt::format("part {} of the model's {} is missing: {}", number, m_count,
                                                inQuotes(keyOf(number)))};
    }

    bool lack(int number, Job& job) const {
        const auto file = attempt([&] { return m_input.store->open(keyOf(number), job).bytes; });
        return file && !*file;
    }

    Listing list(int number, Job& job) const {
        const std::string key = keyOf(number);
        Result<Listing> part = attempt([&] {
            const StoredFile file = m_input.store->open(key, job);
            if (!file.bytes)
                return Listing{.problems = {lackOf(number)}};
            return listingOf(*openStoredFile(file, nullptr, key, m_input.depth + 1, job), job);
        });
        job.checkCancelled();
        if (!part)
            return {.problems = {part.error().within(printable(key))}};
        for (Array& array : part->arrays) {
            array.header.emplace_back("file", key);
            array.origin.files.insert(array.origin.files.begin(), key);
        }
        return {.arrays = std::move(part->arrays), .problems = std::move(part->problems)};
    }

private:
    std::string markOf(int number) const { return fmt::format("-{:05}-of-{:05}", number, m_count); }

    const Input& m_input;
    int m_count;
    size_t m_at;
};

} // namespace

void addOtherGgufParts(Listing& listing, const Input& input, Job& job) {
    const int count = numberIn(listing.attributes, "split.count");
    const int own = numberIn(listing.attributes, "split.no") + 1;
    if (count < 2)
        return;
    const Parts parts(input, own, count);
    const std::string which = fmt::format("it is part {} of a model's {}", own, count);
    if (input.depth > 0 && parts.areKnown()) {
        // Each run of missing parts is reported once.
        if (own < count && parts.lack(own + 1, job))
            listing.problems.push_back(parts.lackOf(own + 1));
        int before = own - 1;
        while (before > 0 && parts.lack(before, job))
            --before;
        if (own > 1 && before == 0)
            listing.problems.push_back(parts.lackOf(1));
    } else if (own > 1 || input.depth > 0) {
        listing.warnings.emplace_back(ErrorKind::Unsupported, which + "; open the first to see them all");
    } else if (!parts.areKnown()) {
        listing.problems.emplace_back(ErrorKind::Unsupported,
                                      which + ", and its name does not lead to the others");
    } else {
        for (int number = 2; number <= count; ++number)
            append(listing, parts.list(number, job));
    }
}

} // namespace tg
