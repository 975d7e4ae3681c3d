#include "core/formats/hdf5/links.h"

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

std::vector<Link> storedLinks(const Files& files, const wire::ObjectAddress& group, Job& job) {
    wire::Reply reply = files.ask(requestTo(wire::Request::LIST, group), job);
    std::vector<Link> links;
    for (int i = 0; i < reply.names_size(); ++i)
        links.push_back({std::move(*reply.mutable_names(i)), reply.offsets().at(i)});
    return links;
}

std::vector<wire::Object> describeLinks(const Files& files, const wire::ObjectAddress& group,
                                        std::span<const Link> links, Job& job) {
    wire::Request request = requestTo(wire::Request::DESCRIBE, group);
    std::vector<int64_t> addresses;
    for (const Link& link : links) {
        request.add_names(link.name);
        // libhdf5 has two marks for a reference to nothing, of which 0 is taken.
        request.add_references(!link.isReference ? 0 : link.address == 0 ? UINT64_MAX : link.address);
        if (link.address > 0)
            addresses.push_back(link.address);
    }
    if (addresses.size() > 1)
        fetchSideBySide(*files.named(group.file(), job).bytes, addresses, job);
    auto reply = attempt([&] { return files.ask(request, job); });
    if (reply)
        return {std::move_iterator(reply->mutable_objects()->begin()),
                std::move_iterator(reply->mutable_objects()->end())};
    const Error error = reply.error();
    if (!error.isDamage())
        throw error;

    // libhdf5 has crashed or got stuck. Narrow that down to one object, and then to its attributes.
    std::vector<wire::Object> objects;
    if (links.size() > 1) {
        for (const Link& one : links)
            objects.push_back(describeLink(files, group, one, job));
        return objects;
    }
    request.set_without_attributes(true);
    reply = attempt([&] { return files.ask(request, job); });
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

wire::Object describeLink(const Files& files, const wire::ObjectAddress& group, const Link& link, Job& job) {
    return describeLinks(files, group, std::span(&link, 1), job).at(0);
}

} // namespace tg::hdf5
