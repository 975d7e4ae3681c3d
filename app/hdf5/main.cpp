// Runs libhdf5 for Tensorglass, which starts this program with a socket as its standard input.
#include "app/hdf5/confinement.h"
#include "app/hdf5/filters.h"
#include "app/hdf5/parent.h"
#include "app/hdf5/tasks.h"

#include <cstdlib>

#include <csignal>

namespace tg::hdf5 {
namespace {

wire::Reply perform(const wire::Request& request) {
    const Confinement confinement;
    takeCause();
    switch (request.task()) {
    case wire::Request::LIST:
        return listLinks(request);
    case wire::Request::DESCRIBE:
        return describeLinks(request);
    case wire::Request::NAME_FILES:
        return nameFiles(request);
    case wire::Request::LOCATE:
        return locateChunks(request);
    case wire::Request::READ:
        return readValues(request);
    case wire::Request::LIST_CHUNKS:
        return listChunks(request);
    case wire::Request::SURVEY:
        return surveyChunks(request);
    case wire::Request::FIND_NETCDF:
        return findNetcdf(request);
    case wire::Request::MEASURE_USERS:
        return measureUsers(request);
    case wire::Request::LAY_OUT:
        return layOutFile(request);
    default:
        fail(ErrorKind::Internal, "the HDF5 helper is of another version than the program");
    }
}

[[noreturn]] void serve() {
    startLibrary();
    registerFilters();
    while (true) {
        const wire::Request request = receiveRequest();
        if (const auto outcome = capture([&] { sendReply(perform(request)); }); !outcome) {
            wire::Reply reply;
            pack(outcome.error(), reply.mutable_failure());
            sendReply(reply);
        }
    }
}

} // namespace
} // namespace tg::hdf5

int main() {
    std::signal(SIGSEGV, SIG_DFL); // A sanitizer would turn the crash that the parent looks for into an exit.
    try {
        tg::hdf5::serve();
    } catch (const tg::hdf5::BrokenChannel&) {
        std::_Exit(EXIT_SUCCESS); // Closing files would ask the parent, which has gone.
    }
}
