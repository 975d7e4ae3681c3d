#include "core/formats/zarr/describe.h"
#include "core/formats/zarr/variables.h"

#include <mutex>

namespace tg::zarr {
namespace {

class UnlistedGroup final : public Source {
public:
    UnlistedGroup(Node group, StoreContext context)
        : m_group(std::move(group)), m_context(std::move(context)) {}

    std::string format() const override { return "zarr"; }
    Attributes attributes() const override { return m_group.attributes; }
    Page children(const std::string&, int64_t, int64_t, Job&) const override { failUnlisted(); }
    void forEachArray(Job&, const std::function<bool(const ArrayPtr&)>&) const override { failUnlisted(); }

    ArrayPtr find(const std::string& name, Job& job) const override {
        if (!isPlainPath(name))
            return nullptr;
        // The end of the name may be the path of a field.
        for (size_t end = name.size(); end != std::string::npos; end = name.rfind('/', end - 1)) {
            if (const SourcePtr array = arrayAt(name.substr(0, end), job))
                return array->find(name, job);
        }
        return nullptr;
    }

private:
    [[noreturn]] static void failUnlisted() {
        fail(ErrorKind::Unsupported,
             "this Zarr group is on a server and has no consolidated metadata, so its arrays "
             "cannot be listed; give the exact name of one, or its URL");
    }

    SourcePtr arrayAt(const std::string& path, Job& job) const {
        if (const std::scoped_lock lock(m_mutex); m_found.contains(path))
            return m_found[path];
        const std::optional<Node> node = readNode(*m_context.store, m_group.folder + path + "/", job);
        if (!node || node->isGroup)
            return nullptr;
        if (node->problem)
            throw *node->problem;
        Listing listing;
        Variables variables;
        listArray(listing, *node, path, {.key = path}, m_context);
        variables.addLast(*node, listing);
        for (const Axis& axis : std::vector(listing.arrays.back().axes)) {
            const std::string name = folderOf(path) + axis.name;
            const auto coordinates = attempt([&] {
                return name != path && isPlainPath(name)
                           ? readNode(*m_context.store, m_group.folder + name + "/", job)
                           : std::nullopt;
            });
            if (!coordinates || !*coordinates || (*coordinates)->isGroup)
                continue;
            listArray(listing, **coordinates, name, {.key = name}, m_context);
            variables.addLast(**coordinates, listing);
        }
        variables.decode(listing, job);
        const std::scoped_lock lock(m_mutex);
        return m_found.try_emplace(path, listedSource(std::move(listing))).first->second;
    }

    Node m_group;
    StoreContext m_context;
    mutable std::mutex m_mutex;
    mutable std::map<std::string, SourcePtr> m_found;
};

} // namespace

SourcePtr unlistedGroup(Node group, StoreContext context) {
    return std::make_shared<UnlistedGroup>(std::move(group), std::move(context));
}

} // namespace tg::zarr
