#include "tests/fuzz/targets/opening.h"

#include "core/formats/format.h"
#include "core/io/stores/key_index.h"
#include "tests/support/made.h"

#include <libdeflate.h>

namespace tg::fuzz {
namespace {

class MemoryStore final : public Store {
public:
    MemoryStore(StoreKind kind, const Bundle& bundle) : m_kind(kind) {
        for (const auto& [name, contents] : bundle.files) {
            if (!name.empty() && !name.ends_with('/') && m_files.try_emplace(name, fileOf(contents)).second)
                m_keys.push_back(name);
        }
    }

    StoreKind kind() const override { return m_kind; }
    std::vector<std::string> keys(Job&) const override { return m_keys; }
    StoredFile open(const std::string& key, Job&) const override {
        const auto found = m_files.find(key);
        return {found != m_files.end() ? found->second : nullptr, {}};
    }

private:
    StoreKind m_kind;
    std::vector<std::string> m_keys;
    std::map<std::string, ByteSourcePtr> m_files;
};

std::string rawDeflate(std::string_view plain) {
    constexpr size_t header = 10;
    constexpr size_t trailer = 8;
    const std::string gzip = test::gzipped(plain);
    return gzip.substr(header, gzip.size() - header - trailer);
}

std::string zipOf(const Bundle& bundle, bool deflates) {
    std::string members;
    std::string directory;
    for (const auto& [name, plain] : bundle.files) {
        const std::string stored = deflates ? rawDeflate(plain) : plain;
        const std::string facts = littleEndian(20, 4) + littleEndian(deflates ? 8 : 0, 6) +
                                  littleEndian(libdeflate_crc32(0, plain.data(), plain.size()), 4) +
                                  littleEndian(stored.size(), 4) + littleEndian(plain.size(), 4) +
                                  littleEndian(name.size(), 4);
        directory += fmt::format("PK\1\2{}{}{}{}{}", littleEndian(20, 2), facts, littleEndian(0, 10),
                                 littleEndian(members.size(), 4), name);
        members += fmt::format("PK\3\4{}{}{}", facts, name, stored);
    }
    const std::string count = littleEndian(bundle.files.size(), 2);
    return members + directory + "PK\5\6" + littleEndian(0, 4) + count + count +
           littleEndian(directory.size(), 4) + littleEndian(members.size(), 6);
}

} // namespace

SourcePtr openBundle(std::string_view input, Job& job) {
    const Bundle bundle = Bundle::parse(input);
    if (bundle.files.empty())
        return openStoredFile({fileOf(bundle.head), {}}, nullptr, {}, 0, job);
    if (bundle.head == inStoredZip || bundle.head == inDeflatedZip)
        return openStoredFile({fileOf(zipOf(bundle, bundle.head == inDeflatedZip)), {}}, nullptr, {}, 0, job);
    const StorePtr store =
        storeOf(bundle.head == inZipWithoutChecksums ? StoreKind::Zip : StoreKind::Folder, bundle);
    if (const StoredFile file = store->open(bundle.head, job); file.bytes)
        return openStoredFile(file, store, bundle.head, 0, job);
    return openInput({.store = store}, job);
}

StorePtr storeOf(StoreKind kind, const Bundle& bundle) {
    return std::make_shared<MemoryStore>(kind, bundle);
}

ByteSourcePtr fileOf(std::string_view bytes) {
    return std::make_shared<test::CountingSource>(Bytes::from(std::string(bytes)));
}

} // namespace tg::fuzz
