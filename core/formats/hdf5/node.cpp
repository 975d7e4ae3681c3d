#include "core/formats/hdf5/node.h"

#include "core/formats/hdf5/arrays.h"
#include "core/formats/hdf5/stored_pictures.h"
#include "core/text/text.h"
#include "core/work/job.h"

namespace tg::hdf5 {

std::unique_ptr<Node> Node::root(const FilesPtr& files, bool isMatlab, Job& job) {
    auto node = std::make_unique<Node>();
    node->m_files = files;
    node->m_place.set_file(files->root().name);
    const wire::Object object = describeLink(*files, node->m_place, {"."}, job);
    if (object.has_failure())
        throw printableError(object.failure());
    if (!object.group())
        fail(ErrorKind::Damaged, "it is damaged: its root is not a group");
    if (isMatlab || !isNetcdf(*files, object, job))
        node->m_plain = std::make_shared<const PlainDatasets>(files);
    if (isMatlab)
        node->m_matlab = std::make_shared<const MatlabValues>(files, node->m_plain);
    node->become(object, job);
    return node;
}

void Node::become(const wire::Object& object, Job& job) {
    attributes = m_plain ? toAttributes(object.attributes()) : netcdfAttributesOfGroup(object);
    m_isGroup = object.group();
    m_place = object.place();
    longAttributes.clear();
    Array like{.name = name, .attributes = attributes};
    if (!object.target().empty())
        like.header.emplace_back("link to", object.target());
    if (object.has_failure()) {
        m_isGroup = false;
        like.layout =
            Unreadable{printableError(object.failure()), object.target().empty() ? "unknown" : "link"};
        array = std::make_shared<const Array>(std::move(like));
        return;
    }
    identity = {&m_files->named(m_place.file(), job), m_place.address()};
    isAlias = !object.target().empty() && identity.first == &m_files->root();
    for (const wire::Object& attribute : object.long_attributes()) {
        if (m_matlab && isMatlabBookkeeping(attribute.place().attribute()))
            continue;
        Array values{.name = name + "@" + attribute.place().attribute()};
        if (attribute.has_failure())
            values.layout = Unreadable{printableError(attribute.failure()), "attribute"};
        const ArrayPtr made = attribute.has_failure()
                                  ? std::make_shared<const Array>(std::move(values))
                                  : arrayOfDataset(m_files, attribute, std::move(values), job);
        if (const Table* table = made->table())
            std::ranges::transform(table->columns, std::back_inserter(longAttributes),
                                   &Table::Column::values);
        else
            longAttributes.push_back(made);
    }
    if (m_matlab && m_parent && (m_isGroup || object.has_dataset())) {
        MatlabValue value = m_matlab->valueOf(object, std::move(like), m_isBehindReference, job);
        array = std::move(value.array);
        attributes = array ? array->attributes : value.attributes;
        m_isGroup = !array;
        m_findLinks = std::move(value.findLinks);
    } else if (object.has_dataset()) {
        array = array ? array
                      : withPictures(m_plain->arrayOf(object, std::move(like), job), object.dataset(), job);
        attributes = array->attributes;
    } else if (!m_isGroup) {
        label += " (a type)";
    } else if (!object.target().empty()) {
        label += " → " + object.target();
    }
}

std::unique_ptr<Node> Node::newChild(const Link& link, const wire::Object& object, Job& job,
                                     ArrayPtr variable) const {
    auto node = std::make_unique<Node>();
    node->name = m_parent ? name + "/" + link.name : link.name;
    node->label = link.name;
    node->m_files = m_files;
    node->array = std::move(variable);
    node->m_plain = m_plain;
    node->m_matlab = m_matlab;
    node->m_parent = this;
    node->m_isBehindReference = m_isBehindReference || link.isReference;
    if (link.fields) {
        node->m_place = m_place;
        node->m_findLinks = [fields = link.fields](Job&) { return *fields; };
        // It is no object of the file, so it takes an address that none can have.
        static std::atomic<uint64_t> unused = UINT64_MAX;
        node->identity = {identity.first, --unused};
        return node;
    }
    node->become(object, job);
    int depth = 0;
    for (const Node* above = this; above && node->m_isGroup; above = above->m_parent, ++depth) {
        if (above->identity == node->identity) {
            node->m_isLoop = true;
            node->label = link.name + " → /" + above->name;
        }
    }
    wire::Object refused;
    if (node->m_isLoop && link.isReference)
        pack({ErrorKind::Damaged, "it is damaged: it refers to a cell or struct that contains it"},
             refused.mutable_failure());
    else if (depth > limits::nesting)
        pack({ErrorKind::OverLimit, fmt::format("groups are nested beyond the limit of {}", limits::nesting)},
             refused.mutable_failure());
    if (refused.has_failure()) {
        node->identity = {}; // So that what lies below it has the same answer.
        node->become(refused, job);
    }
    return node;
}

const Node* Node::known(const std::string& link) const {
    const std::scoped_lock lock(m_mutex);
    const auto found = m_children.find(link);
    return found != m_children.end() ? found->second.get() : nullptr;
}

const Node* Node::adopt(const Link& link, const wire::Object& object, Job& job) const {
    std::unique_ptr<Node> node = newChild(link, object, job);
    const std::scoped_lock lock(m_mutex);
    return m_children.try_emplace(link.name, std::move(node)).first->second.get();
}

std::vector<Link> Node::findLinks(Job& job) const {
    if (!m_isGroup)
        return {};
    std::vector<Link> links = m_findLinks ? m_findLinks(job) : storedLinks(*m_files, m_place, job);
    if (m_matlab && !m_parent)
        std::erase_if(links, [](const Link& link) { return isMatlabInternalGroup(link.name); });
    return links;
}

void Node::readNetcdfMembers(Job& job) const {
    std::unique_lock lock(m_mutex);
    if (m_scope)
        return;
    lock.unlock();
    constexpr size_t batch = 256;
    const std::vector<Link> stored = findLinks(job);
    std::vector<NetcdfMember> members;
    for (size_t first = 0; first < stored.size(); first += batch) {
        const std::span some = std::span(stored).subspan(first, std::min(batch, stored.size() - first));
        std::vector<wire::Object> objects = describeLinks(*m_files, m_place, some, job);
        for (size_t i = 0; i < some.size(); ++i)
            members.push_back({some[i].name, std::move(objects.at(i))});
    }
    // The parent's scope was set before this node could be reached, and stays.
    auto scope = readNetcdfGroup(m_files, name, members, m_parent ? m_parent->m_scope : nullptr, job);
    std::vector<Link> links;
    decltype(m_children) children;
    for (const NetcdfMember& member : members) {
        if (!m_isLoop)
            links.push_back({member.name});
        children.emplace(member.name, newChild({member.name}, member.object, job, member.variable));
    }
    std::ranges::stable_sort(links, naturallyBefore, &Link::name);
    lock.lock();
    if (m_scope)
        return;
    m_scope = std::move(scope);
    m_links = std::move(links);
    m_children = std::move(children);
}

const std::vector<Link>& Node::links(Job& job) const {
    if (!m_plain)
        readNetcdfMembers(job);
    std::unique_lock lock(m_mutex);
    if (m_links)
        return *m_links;
    lock.unlock();
    std::vector<Link> links = m_isLoop ? std::vector<Link>() : findLinks(job);
    // They mostly come in alphabetical order, whose long runs suit a merge sort.
    std::ranges::stable_sort(links, naturallyBefore, &Link::name);
    lock.lock();
    if (!m_links)
        m_links = std::move(links);
    return *m_links;
}

std::vector<const Node*> Node::children(std::span<const Link> links, Job& job) const {
    std::vector<Link> unknown;
    for (const Link& link : links) {
        if (known(link.name))
            continue;
        if (link.fields)
            adopt(link, {}, job);
        else
            unknown.push_back(link);
    }
    if (!unknown.empty()) {
        const std::vector<wire::Object> objects = describeLinks(*m_files, m_place, unknown, job);
        for (size_t i = 0; i < unknown.size(); ++i)
            adopt(unknown[i], objects.at(i), job);
    }
    std::vector<const Node*> nodes;
    for (const Link& link : links)
        nodes.push_back(known(link.name));
    return nodes;
}

const Node* Node::child(const std::string& link, Job& job) const {
    if (!m_plain)
        readNetcdfMembers(job);
    if (const Node* node = known(link); node || !m_plain)
        return node;
    if (!m_isGroup || link == "." || link.find('\0') != std::string::npos)
        return nullptr;
    if (m_findLinks) {
        const auto alike = std::ranges::equal_range(links(job), link, naturallyBefore, &Link::name);
        const auto found = std::ranges::find(alike, link, &Link::name);
        return found != alike.end() ? children(std::span(&*found, 1), job).at(0) : nullptr;
    }
    const wire::Object object = describeLink(*m_files, m_place, {link}, job);
    return object.missing() ? nullptr : adopt({link}, object, job);
}

} // namespace tg::hdf5
