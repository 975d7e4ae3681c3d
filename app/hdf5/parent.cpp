#include "app/hdf5/parent.h"

#include "app/hdf5/confinement.h"
#include "app/hdf5/driver.h"
#include "core/base/limits.h"
#include "core/os/child_process.h"

#include <algorithm>
#include <list>

namespace tg::hdf5 {
namespace {

const Channel channel(os::parentSocket);

/// The file of the request under way, and its descriptor if it is local.
std::string requestedFile;
os::Descriptor descriptor;
/// Set inside `extentReadBy`.
wire::Extent* watchedRead = nullptr;

wire::Answer ask(const wire::Reply& question, bool mayBeMissing = false) {
    wire::Answer answer;
    channel.send(question);
    channel.receive(answer);
    if (answer.has_refusal() && !(mayBeMissing && answer.missing()))
        throw unpack(answer.refusal());
    return answer;
}

struct ParentsFile final : Medium {
    void read(int64_t offset, std::span<char> out, bool isRaw) override {
        if (offset < 0 || out.size() > static_cast<uint64_t>(size) || std::ssize(out) > size - offset)
            fail(ErrorKind::Damaged, "it is damaged: it points beyond the end of the file");
        if (isRaw && watchedRead) {
            watchedRead->set_offset(offset);
            watchedRead->set_size(std::ssize(out));
            return;
        }
        if (isRaw)
            noteProgress();
        while (!out.empty()) {
            const int64_t count = readSome(offset, out.first(std::min<size_t>(out.size(), 4 * MiB)));
            out = out.subspan(count);
            offset += count;
        }
    }

    int64_t readSome(int64_t offset, std::span<char> out) const {
        if (descriptor && name == requestedFile) {
            if (const int64_t count = os::readAt(descriptor.number(), offset, std::as_writable_bytes(out));
                count > 0)
                return count;
        }
        // If the descriptor failed, the parent will find out why.
        wire::Reply question;
        question.mutable_wanted_bytes()->set_file(name);
        question.mutable_wanted_bytes()->set_offset(offset);
        question.mutable_wanted_bytes()->set_size(std::ssize(out));
        return static_cast<int64_t>(ask(question).data().copy(out.data(), out.size()));
    }
};

std::shared_ptr<Medium> openParentsFile(const std::string& name) {
    noteProgress();
    wire::Reply question;
    question.set_wanted_file(name);
    const wire::Answer answer = ask(question);
    takeCause(); // libhdf5 looks in several places, and earlier refusals no longer matter.
    auto file = std::make_shared<ParentsFile>();
    file->name = answer.file().file();
    file->size = answer.file().size();
    return file;
}

hid_t recentFile(const std::string& name) {
    constexpr size_t mostKept = 8;
    static std::list<std::pair<std::string, Handle>> newestFirst;
    const auto found = std::ranges::find(newestFirst, name, &std::pair<std::string, Handle>::first);
    if (found != newestFirst.end())
        newestFirst.splice(newestFirst.begin(), newestFirst, found);
    else
        newestFirst.emplace_front(name, openFile(name));
    if (newestFirst.size() > mostKept)
        newestFirst.pop_back();
    return newestFirst.front().second;
}

wire::ObjectAddress openPlace;
Handle openObject;

} // namespace

wire::Request receiveRequest() {
    descriptor = os::Descriptor();
    wire::Request request;
    descriptor = channel.receive(request);
    requestedFile = request.place().file();
    return request;
}

void sendReply(const wire::Reply& reply) {
    channel.send(reply);
}

bool hasFile(const std::string& name) {
    wire::Reply question;
    question.set_wanted_file(name);
    return !ask(question, true).missing();
}

Handle openFile(const std::string& name) {
    const Handle access = accessThrough(openParentsFile);
    constexpr size_t cacheSlots = 521;
    checked(H5Pset_cache(access, 0, cacheSlots, 64 * MiB, 1));
    return Handle(H5Fopen(name.c_str(), H5F_ACC_RDONLY, access));
}

hid_t linkAccess() {
    static const hid_t access = [] {
        const auto beforeLink = [](const char*, const char*, const char* file, const char*, unsigned*, hid_t,
                                   void*) {
            const Result<bool> outcome = attempt([&] { return file[0] == '/' && hasFile(file); });
            if (!outcome)
                noteCause(outcome.error());
            return herr_t{outcome ? 0 : -1};
        };
        // A dataset's access properties serve as those of any link too.
        const hid_t made = checked(H5Pcreate(H5P_DATASET_ACCESS));
        checked(H5Pset_elink_cb(made, beforeLink, nullptr));
        return made;
    }();
    return access;
}

hid_t objectAt(const wire::ObjectAddress& place) {
    if (place.file() != openPlace.file() || place.address() != openPlace.address()) {
        closeObject();
        const hid_t file = recentFile(place.file());
        openObject = Handle(place.address() == 0 ? H5Oopen(file, "/", H5P_DEFAULT)
                                                 : H5Oopen_by_addr(file, place.address()));
        openPlace = place;
    }
    return openObject;
}

void closeObject() {
    openPlace.Clear();
    openObject = {};
}

void haveChecked(wire::ChunkCheck check) {
    wire::Reply question;
    *question.mutable_wanted_check() = std::move(check);
    ask(question);
}

wire::Extent extentReadBy(const std::function<void()>& read) {
    wire::Extent extent;
    watchedRead = &extent;
    const auto outcome = capture(read);
    watchedRead = nullptr;
    if (!outcome)
        throw outcome.error();
    return extent;
}

} // namespace tg::hdf5
