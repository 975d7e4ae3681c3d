#include "core/formats/hdf5/node.h"

#include "core/formats/hdf5/arrays.h"
#include "core/text/text.h"
#include "core/work/job.h"

namespace tg::hdf5 {
namespace {

/// Headers lie all over a file, and libhdf5 would wait for each in turn. A remote source keeps what it
/// fetches.
void fetchSideBySide(const ByteSource& file, const std::vector<int64_t>& addresses, Job& job) {
    if (file.hints().remote && !file.hints().sequential)
        job.forEach(
            std::ssize(addresses), [&](int64_t i) { file.peek(addresses[i], KiB, job); }, Workload::Waiting);
}

} // namespace

std::unique_ptr<Node> Node::root(const FilesPtr& files, Job& job) {
    auto node = std::make_unique<Node>();
    node->m_files = files;
    node->m_place.set_file(files->root().name);
    const wire::Object object = node->describe({"."}, job).at(0);
    if (object.has_failure())
        throw printableError(object.failure());
    if (!object.group())
        fail(ErrorKind::Damaged, "it is damaged: its root is not a group");
    if (!isNetcdf(*files, object, job))
        node->m_plain = std::make_shared<const PlainDatasets>(files);
    node->become(object, job);
    return node;
}

std::vector<wire::Object> Node::describe(const std::vector<std::string>& names, Job& job) const {
    wire::Request request = requestTo(wire::Request::DESCRIBE, m_place);
    request.mutable_names()->Add(names.begin(), names.end());
    auto reply = attempt([&] { return m_files->ask(request, job); });
    if (reply)
        return {std::move_iterator(reply->mutable_objects()->begin()),
                std::move_iterator(reply->mutable_objects()->end())};
    const Error error = reply.error();
    if (!error.isDamage())
        throw error;

    // libhdf5 has crashed or got stuck. Narrow that down to one object, and then to its attributes.
    std::vector<wire::Object> objects;
    if (names.size() > 1) {
        for (const std::string& one : names)
            objects.push_back(describe({one}, job).at(0));
        return objects;
    }
    request.set_without_attributes(true);
    reply = attempt([&] { return m_files->ask(request, job); });
    if (!reply && !reply.error().isDamage())
        throw reply.error();
    wire::Object& object = objects.emplace_back(reply ? reply->objects().at(0) : wire::Object());
    if (reply) {
        wire::Fact& note = *object.add_attributes();
        note.set_name("attributes");
        note.set_text("cannot be read: " + error.message());
        pack(error, object.add_long_attributes()->mutable_failure());
        pack(error, object.mutable_attributes_failure());
    } else {
        pack(error, object.mutable_failure());
    }
    return objects;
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
    if (object.has_dataset()) {
        array = array ? array : m_plain->arrayOf(object, std::move(like), job);
        attributes = array->attributes;
    } else if (!m_isGroup) {
        label += " (a type)";
    } else if (!object.target().empty()) {
        label += " → " + object.target();
    }
}

std::unique_ptr<Node> Node::newChild(const std::string& link, const wire::Object& object, Job& job,
                                     ArrayPtr variable) const {
    auto node = std::make_unique<Node>();
    node->name = m_parent ? name + "/" + link : link;
    node->label = link;
    node->m_files = m_files;
    node->array = std::move(variable);
    node->m_plain = m_plain;
    node->m_parent = this;
    node->become(object, job);
    int depth = 0;
    for (const Node* above = this; above && node->m_isGroup; above = above->m_parent, ++depth) {
        if (above->identity == node->identity) {
            node->m_isLoop = true;
            node->label = link + " → /" + above->name;
        }
    }
    if (depth > limits::nesting) {
        wire::Object tooDeep;
        pack({ErrorKind::OverLimit, fmt::format("groups are nested beyond the limit of {}", limits::nesting)},
             tooDeep.mutable_failure());
        node->identity = {}; // So that what lies below it has the same answer.
        node->become(tooDeep, job);
    }
    return node;
}

const Node* Node::known(const std::string& link) const {
    const std::scoped_lock lock(m_mutex);
    const auto found = m_children.find(link);
    return found != m_children.end() ? found->second.get() : nullptr;
}

const Node* Node::adopt(const std::string& link, const wire::Object& object, Job& job) const {
    std::unique_ptr<Node> node = newChild(link, object, job);
    const std::scoped_lock lock(m_mutex);
    return m_children.try_emplace(link, std::move(node)).first->second.get();
}

std::vector<Link> Node::storedLinks(Job& job) const {
    std::vector<Link> links;
    if (m_isGroup) {
        wire::Reply reply = m_files->ask(requestTo(wire::Request::LIST, m_place), job);
        for (int i = 0; i < reply.names_size(); ++i)
            links.push_back({std::move(*reply.mutable_names(i)), reply.offsets().at(i)});
    }
    return links;
}

void Node::readNetcdfMembers(Job& job) const {
    std::unique_lock lock(m_mutex);
    if (m_scope)
        return;
    lock.unlock();
    constexpr size_t batch = 256;
    const std::vector<Link> stored = storedLinks(job);
    std::vector<NetcdfMember> members;
    for (size_t first = 0; first < stored.size(); first += batch) {
        const std::span some = std::span(stored).subspan(first, std::min(batch, stored.size() - first));
        std::vector<wire::Object> objects = describeLinks(some, job);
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
        children.emplace(member.name, newChild(member.name, member.object, job, member.variable));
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
    std::vector<Link> links = m_isLoop ? std::vector<Link>() : storedLinks(job);
    // They mostly come in alphabetical order, whose long runs suit a merge sort.
    std::ranges::stable_sort(links, naturallyBefore, &Link::name);
    lock.lock();
    if (!m_links)
        m_links = std::move(links);
    return *m_links;
}

std::vector<wire::Object> Node::describeLinks(std::span<const Link> links, Job& job) const {
    std::vector<std::string> names;
    std::vector<int64_t> addresses;
    for (const Link& link : links) {
        names.push_back(link.name);
        addresses.push_back(link.address);
    }
    fetchSideBySide(*identity.first->bytes, addresses, job);
    return describe(names, job);
}

std::vector<const Node*> Node::children(std::span<const Link> links, Job& job) const {
    std::vector<Link> unknown;
    std::ranges::copy_if(links, std::back_inserter(unknown),
                         [&](const Link& link) { return !known(link.name); });
    if (!unknown.empty()) {
        const std::vector<wire::Object> objects = describeLinks(unknown, job);
        for (size_t i = 0; i < unknown.size(); ++i)
            adopt(unknown[i].name, objects.at(i), job);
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
    const wire::Object object = describe({link}, job).at(0);
    return object.missing() ? nullptr : adopt(link, object, job);
}

} // namespace tg::hdf5
