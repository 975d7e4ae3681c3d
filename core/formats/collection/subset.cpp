#include "core/formats/collection/collection.h"
#include "core/io/stores/key_index.h"

namespace tg {
namespace {

/// Some of another store's files, under the same keys.
class Subset final : public Store {
public:
    Subset(StorePtr all, std::vector<std::string> keys)
        : m_all(std::move(all)), m_keys(std::move(keys)), m_index(m_keys) {}

    const Store& whole() const override { return m_all->whole(); }
    StoreKind kind() const override { return m_all->kind(); }
    bool isRemote() const override { return m_all->isRemote(); }
    std::optional<std::string> versionOf(const std::string& key, Job& job) const override {
        return m_index.contains(key) ? m_all->versionOf(key, job) : std::nullopt;
    }
    std::optional<std::string> pathOnDisk(const std::string& key) const override {
        return m_all->pathOnDisk(key);
    }
    std::vector<std::string> keys(Job&) const override { return m_keys; }
    std::vector<std::string> namesIn(const std::string& folder, Job&) const override {
        return m_index.namesIn(folder);
    }
    StoredFile open(const std::string& key, Job& job) const override {
        return m_index.contains(key) ? m_all->open(key, job) : StoredFile{};
    }
    std::optional<Bytes> readWhole(const std::string& key, int64_t mostBytes, Job& job) const override {
        return m_index.contains(key) ? m_all->readWhole(key, mostBytes, job) : std::nullopt;
    }

private:
    StorePtr m_all;
    std::vector<std::string> m_keys;
    KeyIndex m_index;
};

} // namespace

StorePtr subsetOf(StorePtr store, std::vector<std::string> keys) {
    return std::make_shared<Subset>(std::move(store), std::move(keys));
}

} // namespace tg
