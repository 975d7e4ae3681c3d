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
bool isSwmr = false;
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

wire::Extent extentOfFile(const std::string& name) {
    wire::Reply question;
    question.set_wanted_file(name);
    return ask(question).file();
}

struct ParentsFile final : Medium {
    void require(int64_t offset, size_t length) {
        const auto isInside = [&] {
            return offset >= 0 && offset <= size && length <= static_cast<uint64_t>(size - offset);
        };
        if (!isInside() && isSwmr) // It may have grown.
            size = extentOfFile(name).size();
        if (!isInside() && isSwmr)
            fail(ErrorKind::Truncated, "the file is truncated: it points beyond its {} bytes", size);
        if (!isInside())
            fail(ErrorKind::Damaged, "it is damaged: it points beyond the end of the file");
    }

    void read(int64_t offset, std::span<char> out, bool isRaw) override {
        require(offset, out.size());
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
    const wire::Extent whole = extentOfFile(name);
    takeCause(); // libhdf5 looks in several places, and earlier refusals no longer matter.
    auto file = std::make_shared<ParentsFile>();
    file->name = whole.file();
    file->size = whole.size();
    return file;
}

/// The files that are kept open.
std::list<std::pair<std::string, Handle>> newestFirst;

hid_t recentFile(const std::string& name) {
    constexpr size_t mostKept = 8;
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
    // What libhdf5 remembers of a growing file may be older than what another helper has told the program.
    if (isSwmr) {
        closeObject();
        newestFirst.clear();
    }
    descriptor = os::Descriptor();
    wire::Request request;
    descriptor = channel.receive(request);
    requestedFile = request.place().file();
    isSwmr = request.swmr();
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
    // A header that is being rewritten fails its checksum, and is read again. Each wait doubles the last, so
    // the default of 100 would never end on a damaged one.
    constexpr unsigned attempts = 27;
    if (isSwmr)
        checked(H5Pset_metadata_read_attempts(access, attempts));
    return Handle(H5Fopen(name.c_str(), H5F_ACC_RDONLY | (isSwmr ? H5F_ACC_SWMR_READ : 0), access));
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

std::string haveDecoded(wire::Decoding decoding) {
    wire::Reply question;
    *question.mutable_wanted_decoding() = std::move(decoding);
    return std::move(*ask(question).mutable_data());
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
