#include "core/formats/zarr/chunk_files.h"

#include "core/formats/support/foreign.h"
#include "core/io/cloud/listed_folder.h"
#include "core/text/text.h"
#include "core/work/job.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

namespace tg::zarr {
namespace {

Index numbersIn(std::string_view text) {
    Index numbers;
    for (size_t at = 0; (at = text.find_first_of("0123456789", at)) != std::string_view::npos;)
        at = std::from_chars(text.begin() + at, text.end(), numbers.emplace_back()).ptr - text.begin();
    return numbers;
}

/// A Git LFS pointer has about 130 bytes.
constexpr int64_t largestPointer = 256;

void refusePointer(const std::string& key, std::string_view contents) {
    if (std::ssize(contents) <= largestPointer && isLfsPointer(contents))
        fail(ErrorKind::Damaged, "{}: {}", inQuotes(key), describeForeignFile(contents));
}

} // namespace

ChunkFiles::ChunkFiles(StorePtr store, const Node& array)
    : m_store(std::move(store)), m_folder(array.folder), m_watch(m_store, array) {
    std::optional<Json> separator;
    if (array.version == 2) {
        separator = array.metadata.find("dimension_separator");
        // Before that field, it was the store's own affair whether chunks lay in folders.
        m_separators = array.metadata.at("shape").items().size() > 1 ? "./" : ".";
    } else {
        const auto [name, settings] = extensionOf(array.metadata.at("chunk_key_encoding"));
        if (name != "default" && name != "v2")
            fail(ErrorKind::Unsupported, "the chunk key encoding {} is not supported", inQuotes(name));
        m_hasPrefix = name == "default";
        separator = settings.find("separator");
        m_separators = m_hasPrefix ? "/" : ".";
    }
    if (!separator || separator->isNull())
        return;
    if (separator->text() != "." && separator->text() != "/")
        separator->failNot("a dot or a slash");
    m_separators = separator->text();
}

std::string ChunkFiles::keyOf(const Index& position, char separator) const {
    if (position.empty())
        return m_folder + (m_hasPrefix ? "c" : "0");
    const std::string_view between(&separator, 1);
    return fmt::format("{}{}{}", m_folder, m_hasPrefix ? std::string{'c', separator} : "",
                       fmt::join(position, between));
}

std::vector<std::string> ChunkFiles::keysOf(const Index& position) const {
    std::vector<std::string> keys;
    for (const char separator : m_separators)
        keys.push_back(keyOf(position, separator));
    return keys;
}

ByteSourcePtr ChunkFiles::open(const Index& position, Job& job) const {
    const std::vector<std::string> keys = keysOf(position);
    for (const std::string& key : keys) {
        if (ByteSourcePtr file = m_store->open(key, job).bytes) {
            m_watch.requireSameArray();
            if (file->sizeBound() <= largestPointer)
                refusePointer(key, file->peek(0, KiB, job));
            return file;
        }
    }
    m_watch.requireNeverWritten(keys, job);
    return nullptr;
}

std::optional<Bytes> ChunkFiles::read(const Index& position, Job& job) const {
    const std::vector<std::string> keys = keysOf(position);
    for (const std::string& key : keys) {
        if (std::optional<Bytes> bytes = m_store->readWhole(key, limits::chunkBytes, job)) {
            m_watch.requireSameArray();
            refusePointer(key, bytes->text());
            return bytes;
        }
    }
    m_watch.requireNeverWritten(keys, job);
    return std::nullopt;
}

void ChunkFiles::collect(const std::string& folder, size_t depth, const Shape& grid, Found& found,
                         Job& job) const {
    found.folders.push_back(folder);
    std::vector<std::string> names = m_store->namesIn(folder, job);
    if (depth < grid.size())
        std::ranges::move(m_store->linkedFoldersIn(folder, job), std::back_inserter(names));
    for (const std::string& name : names) {
        if (std::ssize(found.positions) > found.most)
            return;
        const std::string key = folder + name;
        if (name.ends_with('/')) {
            if (depth < grid.size())
                collect(key, depth + 1, grid, found, job);
            continue;
        }
        // Files that are left from a larger shape, and any others, do not count.
        Index position = grid.empty() ? Index() : numbersIn(std::string_view(key).substr(m_folder.size()));
        if (std::ranges::equal(position, grid, std::less()) && std::ranges::count(keysOf(position), key) > 0)
            found.positions.push_back(std::move(position));
    }
}

std::optional<ChunkFiles::Found> ChunkFiles::list(const Shape& grid, int64_t most, Job& job) const {
    if (!m_store->canList() || !cloud::listsQuickly(*m_store, m_folder, cloud::Depth::Tree, job))
        return std::nullopt;
    m_watch.requireSameArray();
    Found found{most};
    collect(m_folder, 0, grid, found, job);
    if (std::ssize(found.positions) > most)
        return std::nullopt;
    std::ranges::sort(found.positions);
    found.positions.erase(std::ranges::unique(found.positions).begin(), found.positions.end());
    return found;
}

std::optional<std::vector<Index>> ChunkFiles::everStored(const Shape& grid, int64_t most, Job& job) const {
    const Result<std::optional<Found>> found = attempt([&] {
        std::optional<Found> listed = list(grid, most, job);
        if (listed) {
            // Any key in a folder stands for all that are absent from it.
            std::ranges::for_each(listed->folders, [](std::string& folder) { folder += '0'; });
            m_watch.requireNeverWritten(listed->folders, job);
        }
        return listed;
    });
    // A look at each chunk then names the fault, if the chunks that are wanted have it.
    return found && *found ? std::optional((*found)->positions) : std::nullopt;
}

std::optional<std::vector<Index>> ChunkFiles::stored(const Shape& grid, Job& job) const {
    if (std::optional<Found> listed = list(grid, INT64_MAX, job))
        return std::move(listed->positions);
    std::vector<Index> found;
    constexpr int64_t mostProbes = 32;
    if (elementCount(grid) > mostProbes)
        return std::nullopt;
    for (int64_t number = 0; number < elementCount(grid); ++number) {
        if (const Index position = unravel(number, grid); open(position, job))
            found.push_back(position);
    }
    return found;
}

} // namespace tg::zarr
