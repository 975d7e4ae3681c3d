#include "core/formats/pytorch/archive.h"

#include "core/formats/pickle/contents.h"
#include "core/formats/pytorch/embedded.h"
#include "core/text/text.h"
#include "core/work/job.h"

namespace tg::pytorch {
namespace {

bool failsChecksum(const ByteSourcePtr& member, Job& job) {
    const auto outcome = attempt([&] { member ? member->verify(job) : void(); });
    if (!outcome && outcome.error().kind() != ErrorKind::Damaged)
        throw outcome.error();
    return !outcome;
}

} // namespace

Archive::Archive(const Input& input, std::string folder, const std::vector<std::string>& keys, Job& job)
    : m_store(input.store), m_folder(std::move(folder)), m_depth(input.depth), m_job(job) {
    m_members.reserve(keys.size());
    for (const std::string& key : keys)
        m_members.try_emplace(m_names.emplace_back(key.substr(m_folder.size())));
    const ByteSourcePtr record = take("byteorder").bytes;
    const std::string order = record ? record->peek(0, 16, job) : "little";
    if (order != "little" && order != "big")
        fail(ErrorKind::Damaged, "the checkpoint is damaged: its byte order is {}", inQuotes(order));
    m_encoding = order == "big" ? Encoding::BigEndian : Encoding::LittleEndian;
    for (const char* name : {"version", ".data/", ".data/version", ".data/serialization_id",
                             ".format_version", ".storage_alignment", "archive_format", "archive_version"})
        passOver(name);
}

std::vector<std::string> Archive::namesLeft() const {
    std::vector<std::string> names;
    for (const std::string& name : m_names) {
        if (!m_members.at(name).isTaken)
            names.push_back(name);
    }
    return names;
}

void Archive::passOver(const std::string& name) {
    if (const auto member = m_members.find(name); member != m_members.end())
        member->second.isTaken = true;
}

StoredFile Archive::peekAt(const std::string& name) const {
    return has(name) ? m_store->open(m_folder + name, m_job) : StoredFile();
}

StoredFile Archive::take(const std::string& name) {
    passOver(name);
    return peekAt(name);
}

StoredFile Archive::takeHeader(const std::string& name) {
    StoredFile file = take(name);
    if (!file.bytes)
        fail(ErrorKind::Damaged, "{} is missing from the archive", inQuotes(name));
    if (file.bytes->sizeBound() > limits::headerBytes)
        fail(ErrorKind::OverLimit, "the {} bytes of {} are over the limit of 256 MiB",
             file.bytes->sizeBound(), inQuotes(name));
    m_hints = file.bytes->hints();
    m_codec = file.storage.codec;
    // torch.save can be told to leave every checksum at zero. Then even the smallest member fails.
    if (failsChecksum(file.bytes, m_job)) {
        if (!failsChecksum(peekAt("version").bytes, m_job) &&
            !failsChecksum(peekAt(".data/version").bytes, m_job))
            within(printable(name), [&] { file.bytes->verify(m_job); });
        m_checksum = Checksum::Ignore;
    }
    return file;
}

Archive::Members::iterator Archive::memberOf(const std::string& key,
                                             const std::vector<std::string>& folders) {
    for (const std::string& folder : folders) {
        for (const char* suffix : {"", ".storage"}) {
            if (const auto member = m_members.find(folder + key + suffix); member != m_members.end()) {
                member->second.isTaken = true;
                return member;
            }
        }
    }
    return m_members.end();
}

Storages Archive::storagesIn(const std::vector<std::string>& folders) {
    const auto find = [this, folders](const StorageReference& storage) {
        const auto member = memberOf(storage.key, folders);
        if (member == m_members.end())
            fail(ErrorKind::Damaged, "its storage {} is missing from the archive", inQuotes(storage.key));
        const auto open = [store = m_store, key = m_folder + member->first,
                           needed = storage.bytes](Job& job) {
            const ByteSourcePtr bytes = store->open(key, job).bytes;
            if (const int64_t size = bytes ? bytes->sizeBound() : 0; !bytes || size < needed)
                fail(ErrorKind::Damaged, "its storage {} should have {} bytes, but has only {}",
                     inQuotes(key), needed, size);
            return bytes;
        };
        if (!member->second.storage)
            member->second.storage = deferredSource(storage.bytes, m_hints, m_checksum, open);
        return member->second.storage;
    };
    return {find, m_encoding, {m_codec}, m_depth};
}

Listing Archive::listPickle(const std::string& name, const std::vector<std::string>& folders) {
    pickle::Stream cursor(takeHeader(name).bytes, m_job);
    const pickle::Pickle pickle(cursor);
    Listing listing = contentsOf(pickle, storagesIn(folders), m_job);
    // An array that cannot be read never asks for its storages, yet it stands for them.
    if (std::ranges::any_of(listing.arrays, &Array::problem)) {
        for (const Value* reference : pickle.references()) {
            if (const auto storage = attempt([&] { return storageReference(*reference); }))
                memberOf(storage->key, folders);
        }
    }
    return listing;
}

std::optional<Listing> Archive::listFile(const std::string& name) {
    const ByteSourcePtr bytes = take(name).bytes;
    if (!bytes)
        fail(ErrorKind::Damaged, "{} is missing from the archive", inQuotes(name));
    return bytes->sizeBound() == 0 ? Listing() : listEmbedded(bytes, m_depth, m_job);
}

} // namespace tg::pytorch
