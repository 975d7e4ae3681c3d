#include "core/io/filtered_store.h"

namespace tg {
namespace {

class FilteredStore final : public Store {
public:
    FilteredStore(StorePtr all, std::function<bool(const std::string&)> isTaken)
        : m_all(std::move(all)), m_isTaken(std::move(isTaken)) {}

    std::string kind() const override { return m_all->kind(); }
    StoredFile open(const std::string& key, Job& job) const override { return m_all->open(key, job); }

    std::vector<std::string> keys(Job& job) const override {
        std::vector<std::string> keys = m_all->keys(job);
        std::erase_if(keys, m_isTaken);
        return keys;
    }

    std::vector<std::string> namesIn(const std::string& folder, Job& job) const override {
        return m_all->namesIn(folder, job);
    }

private:
    StorePtr m_all;
    std::function<bool(const std::string&)> m_isTaken;
};

} // namespace

StorePtr storeWithout(StorePtr all, std::function<bool(const std::string&)> isTaken) {
    return std::make_shared<FilteredStore>(std::move(all), std::move(isTaken));
}

} // namespace tg
