#include "core/array/text.h"
#include "core/formats/cut_short.h"
#include "core/formats/pytorch/contents.h"
#include "core/formats/pytorch/pickle.h"
#include "core/formats/pytorch/pytorch.h"
#include "core/work/job.h"

#include <unordered_map>

namespace tg::pytorch {
namespace {

constexpr std::string_view pickleName = "data.pkl";

/// Some hosts and browsers unpack whatever is a zip. What they leave has only numbered files in "data".
bool isUnpacked(const Store& folder, Job& job) {
    if (!folder.open(std::string(pickleName), job).bytes ||
        !(folder.open("version", job).bytes || folder.open(".data/version", job).bytes))
        return false;
    const std::vector<std::string> storages = folder.namesIn("data/", job);
    return !storages.empty() && std::ranges::all_of(storages, [](const std::string& name) {
        return name.starts_with('.') || name.find_first_not_of("0123456789") == name.npos;
    });
}

/// The folder, with its "/", that holds all of a zipped checkpoint. It is named after the saved file.
std::optional<std::string> archiveFolder(const Input& input, Job& job) {
    if (input.file.bytes || input.store->isRemote())
        return std::nullopt;
    if (input.store->kind() == "folder") {
        const Result<bool> unpacked = attempt([&] { return isUnpacked(*input.store, job); });
        return unpacked && *unpacked ? std::optional<std::string>("") : std::nullopt;
    }
    const std::vector<std::string> keys = input.store->keys(job);
    const auto pickle = std::ranges::find_if(
        keys, [](std::string_view key) { return key.substr(key.find('/') + 1) == pickleName; });
    if (pickle == keys.end())
        return std::nullopt;
    const std::string folder = pickle->substr(0, pickle->size() - pickleName.size());
    const auto isVersion = [&](std::string_view key) {
        return key.starts_with(folder) &&
               (key.substr(folder.size()) == "version" || key.substr(folder.size()) == ".data/version");
    };
    return std::ranges::any_of(keys, isVersion) ? std::optional(folder) : std::nullopt;
}

bool failsChecksum(const ByteSourcePtr& member, Job& job) {
    const auto outcome = attempt([&] { member ? member->verify(job) : void(); });
    if (!outcome && outcome.error().kind() != ErrorKind::Damaged)
        throw outcome.error();
    return !outcome;
}

/// torch.save can be told to leave every checksum at zero. Then even the smallest member fails.
Checksum verifyPickle(const Store& zip, const std::string& folder, const ByteSourcePtr& pickle, Job& job) {
    if (!failsChecksum(pickle, job))
        return Checksum::Compare;
    if (!failsChecksum(zip.open(folder + "version", job).bytes, job) &&
        !failsChecksum(zip.open(folder + ".data/version", job).bytes, job))
        within(pickleName, [&] { pickle->verify(job); });
    return Checksum::Ignore;
}

Encoding byteOrderOf(const Store& zip, const std::string& folder, Job& job) {
    const ByteSourcePtr record = zip.open(folder + "byteorder", job).bytes;
    const std::string order = record ? record->peek(0, 16, job) : "little";
    if (order != "little" && order != "big")
        fail(ErrorKind::Damaged, "the checkpoint is damaged: its byte order is {}", inQuotes(order));
    return order == "big" ? Encoding::BigEndian : Encoding::LittleEndian;
}

Listing listZip(const StorePtr& zip, const std::string& folder, Job& job) {
    const StoredFile file = zip->open(folder + std::string(pickleName), job);
    if (file.bytes->sizeBound() > limits::headerBytes)
        fail(ErrorKind::OverLimit, "the pickle's {} bytes are over the limit of 256 MiB",
             file.bytes->sizeBound());
    const Checksum checksum = verifyPickle(*zip, folder, file.bytes, job);
    HeaderCursor cursor(file.bytes, "the pickle", job);
    const Pickle pickle(cursor);

    std::unordered_map<std::string, ByteSourcePtr> members;
    for (std::string& key : zip->keys(job))
        members.try_emplace(std::move(key));
    const auto find = [&](const StorageReference& storage) {
        const auto member = members.find(fmt::format("{}data/{}", folder, storage.key));
        if (member == members.end())
            fail(ErrorKind::Damaged, "its storage {} is missing from the archive", inQuotes(storage.key));
        const auto open = [zip, key = member->first, needed = storage.bytes](Job& reading) {
            const ByteSourcePtr bytes = zip->open(key, reading).bytes;
            if (bytes->sizeBound() < needed)
                fail(ErrorKind::Damaged, "its storage {} should have {} bytes, but has only {}",
                     inQuotes(key), needed, bytes->sizeBound());
            return bytes;
        };
        if (!member->second)
            member->second = deferredSource(storage.bytes, file.bytes->hints(), checksum, open);
        return member->second;
    };
    return contentsOf(pickle.root(), {find, byteOrderOf(*zip, folder, job), {file.storage.codec}}, job);
}

/// A legacy file begins with a pickle of this number, which protocol 1 spells out.
bool isLegacy(std::string_view head) {
    return head.starts_with("L119547037146038801333356L\n") ||
           (head.starts_with('\x80') &&
            head.substr(0, 24).find("\x8a\x0a\x6c\xfc\x9c\x46\xf9\x20\x6a\xa8\x50\x19") != head.npos);
}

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

/// Pickles of the magic number, the version, the machine, the object and the order of the storages.
Listing listLegacy(const StoredFile& file, Job& job) {
    HeaderCursor cursor(file.bytes, "the pickle", job);
    const Pickle magic(cursor);
    if (const int64_t version = Pickle(cursor).root().number; version != 1001)
        fail(ErrorKind::Unsupported, "version {} of PyTorch's legacy format is not supported", version);
    const Pickle machine(cursor);
    const Pickle pickle(cursor);
    const Pickle order(cursor);

    std::unordered_map<std::string_view, StorageReference> described;
    for (const Value* reference : pickle.references()) {
        if (const auto storage = attempt([&] { return storageReference(*reference); }))
            described.try_emplace(storage->key, *storage);
    }
    std::unordered_map<std::string_view, ByteSourcePtr> placed;
    int64_t end = cursor.position();
    for (size_t i = 0; i < order.root().items.size(); ++i) {
        // Without the size of one, the places of those after it are unknown.
        const auto storage = described.extract(order.root().at(i).text);
        if (!storage)
            break;
        const int64_t offset = std::exchange(end, checkedAdd(checkedAdd(end, 8), storage.mapped().bytes));
        placed[storage.key()] = legacyStorage(file.bytes, offset, storage.mapped());
    }
    requireFileSize(*file.bytes, end);
    const auto find = [&](const StorageReference& storage) {
        if (!placed.contains(storage.key))
            fail(ErrorKind::Damaged, "its storage {} cannot be found in the file", inQuotes(storage.key));
        return placed[storage.key];
    };
    return contentsOf(pickle.root(), {.find = find, .storage = file.storage}, job);
}

bool recognises(const Input& input, Job& job) {
    return isLegacy(input.head) || archiveFolder(input, job);
}

SourcePtr open(const Input& input, Job& job) {
    const std::optional<std::string> folder = archiveFolder(input, job);
    Listing listing = folder ? listZip(input.store, *folder, job) : listLegacy(input.file, job);
    if (folder && input.store->kind() == "folder") { // torch.load cannot open it.
        for (Array& array : listing.arrays)
            array.origin.key.reset();
    }
    return listedSource(std::move(listing));
}

} // namespace
} // namespace tg::pytorch

const tg::Format tg::pytorchFormat{pytorch::recognises, pytorch::open};
