#include "core/formats/pytorch/legacy.h"

#include "core/formats/collection/collection.h"
#include "core/formats/pickle/contents.h"
#include "core/formats/pytorch/embedded.h"
#include "core/formats/support/cut_short.h"
#include "core/text/text.h"
#include "core/work/job.h"

#include <unordered_map>

namespace tg::pytorch {
namespace {

using pickle::Pickle;

/// Each storage is its count of items and then the items, which are little-endian on any machine.
ByteSourcePtr legacyStorage(const ByteSourcePtr& file, int64_t offset, const StorageReference& storage) {
    const auto open = [=, bytes = storage.bytes, count = storage.bytes / storage.type->bytes](Job& job) {
        int64_t stated = 0;
        file->read(offset, {reinterpret_cast<uint8_t*>(&stated), sizeof(stated)}, job);
        if (stated != count)
            fail(ErrorKind::Damaged, "its storage at offset {} should have {} items, but claims {}", offset,
                 count, stated);
        return rangeOf(file, offset + 8, bytes);
    };
    return deferredSource(storage.bytes, file->hints(), Checksum::Compare, open);
}

struct Save {
    Listing listing;
    /// Unknown if the size of a storage is.
    std::optional<int64_t> size;
};

/// Pickles of the magic number, the version, the machine, the object and the order of the storages.
Save listSave(const StoredFile& file, int depth, Job& job) {
    pickle::Stream cursor(file.bytes, job);
    const Pickle magic(cursor);
    if (const int64_t version = Pickle(cursor).root().number; version != 1001)
        fail(ErrorKind::Unsupported, "version {} of PyTorch's legacy format is not supported", version);
    const Pickle machine(cursor);
    const Pickle pickle(cursor);
    const Pickle order(cursor);

    std::unordered_map<std::string, StorageReference> described;
    for (const Value* reference : pickle.references()) {
        if (const auto storage = attempt([&] { return storageReference(*reference); }))
            described.try_emplace(storage->key, *storage);
    }
    std::unordered_map<std::string, ByteSourcePtr> placed;
    int64_t end = cursor.position();
    for (size_t i = 0; i < order.root().items.size(); ++i) {
        // Without the size of one, the places of those after it are unknown.
        const auto storage = described.extract(std::string(order.root().at(i).text));
        if (!storage)
            break;
        const int64_t offset = std::exchange(end, checkedAdd(checkedAdd(end, 8), storage.mapped().bytes));
        placed[storage.key()] = legacyStorage(file.bytes, offset, storage.mapped());
    }
    requireFileSize(*file.bytes, end);
    const bool isAllPlaced = placed.size() == order.root().items.size();
    const auto find = [&](const StorageReference& storage) {
        if (!placed.contains(storage.key))
            fail(ErrorKind::Damaged, "its storage {} cannot be found in the file", inQuotes(storage.key));
        return placed[storage.key];
    };
    Save save{contentsOf(pickle, {.find = find, .storage = file.storage, .depth = depth}, job)};
    if (isAllPlaced)
        save.size = end;
    else
        save.listing.problems.emplace_back(
            ErrorKind::Damaged,
            fmt::format("no tensor describes the storage at offset {}, so nothing is read from there on",
                        end));
    return save;
}

} // namespace

/// A legacy file begins with a pickle of this number, which protocol 1 spells out.
bool isLegacy(std::string_view head) {
    return head.starts_with("L119547037146038801333356L\n") ||
           (head.starts_with('\x80') &&
            head.substr(0, 24).find("\x8a\x0a\x6c\xfc\x9c\x46\xf9\x20\x6a\xa8\x50\x19") != head.npos);
}

StorageReference loneStorage(const ByteSourcePtr& file, Job& job) {
    if (!isLegacy(file->peek(0, 32, job)))
        fail(ErrorKind::Damaged, "its storage is not one that PyTorch saved");
    pickle::Stream stream(file, job);
    Pickle parts(stream);
    for (int more = 0; more < 4; ++more)
        parts.readNext();
    StorageReference storage = storageReference(*parts.roots()[3]);
    file->require(stream.position() + 8, storage.bytes, "its storage");
    storage.own = legacyStorage(file, stream.position(), storage);
    return storage;
}

Listing listLegacy(const Input& input, Job& job) {
    const ByteSourcePtr& file = input.file.bytes;
    auto [listing, end] = listSave(input.file, input.depth, job);
    // In a compressed file this inflates everything, as nothing else tells whether more follows.
    for (int number = 2; end && *end < file->sizeBound(); ++number) {
        const int64_t offset = *end;
        Result<Save> next = attempt([&] {
            const int64_t rest = file->size(job) - offset;
            if (rest <= 0)
                return Save();
            if (!isLegacy(file->peek(offset, 32, job)))
                fail(ErrorKind::Damaged, "{} after the end of the checkpoint cannot be read",
                     formatCount(rest, "byte"));
            return within(fmt::format("save #{}", number), [&] {
                return listSave({rangeOf(file, offset, rest), input.file.storage}, input.depth, job);
            });
        });
        job.checkCancelled();
        if (!next) {
            listing.problems.push_back(next.error());
            break;
        }
        dropRecipes(next->listing);
        append(listing, named(std::move(next->listing), fmt::format("#{}", number)));
        end = next->size ? std::optional(offset + *next->size) : std::nullopt;
    }
    return std::move(listing);
}

} // namespace tg::pytorch
