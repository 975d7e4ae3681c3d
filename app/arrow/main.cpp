// Runs Apache Arrow for Tensorglass, which starts this program with a socket as its standard input.
#include "app/arrow/kept.h"
#include "app/arrow/leaves.h"
#include "app/arrow/parquet_output.h"
#include "core/os/this_process.h"

#include <csignal>
#include <cstdlib>
#include <list>

namespace tg::columnar {
namespace {

TableFile& fileOf(const Request& request) {
    constexpr size_t mostKept = 8;
    static std::list<std::pair<uint64_t, std::unique_ptr<TableFile>>> newestFirst;
    const auto found =
        std::ranges::find(newestFirst, request.file, [](const auto& open) { return open.first; });
    if (found != newestFirst.end())
        newestFirst.splice(newestFirst.begin(), newestFirst, found);
    else if (request.container == Container::Parquet)
        newestFirst.emplace_front(request.file, openParquet(request.fileSize));
    else
        newestFirst.emplace_front(request.file,
                                  openIpc(request.fileSize, request.container == Container::IpcStream));
    if (newestFirst.size() > mostKept)
        newestFirst.pop_back();
    return *newestFirst.front().second;
}

std::string answerTo(Task task, const Request& request) {
    TableFile& file = fileOf(request);
    if (task == Task::Describe)
        return packed(Reply::Answer, file.describe());
    if (task == Task::Compare)
        return packed(Reply::Answer, file.compare(request));
    const Run run = task == Task::Read ? file.read(request) : file.dictionary(request);
    trimKept(request.bytesKept);
    return packed(Reply::Answer, run);
}

std::string perform(Unpacker request) {
    static std::optional<ParquetOutput> output;
    switch (const auto task = request.take<Task>()) {
    case Task::Create:
        output.emplace(request.take<Description>());
        break;
    case Task::Append:
        output.value().append(request.take<std::vector<RunView>>());
        break;
    case Task::Finish:
        output.value().finish();
        break;
    default:
        return answerTo(task, request.take<Request>());
    }
    return packed(Reply::Answer);
}

/// Parquet throws where Arrow gives a status.
Error currentFailure() {
    try {
        throw;
    } catch (const parquet::ParquetStatusException& exception) {
        return errorOf(exception.status());
    } catch (const parquet::ParquetException& exception) {
        return errorOf(arrow::Status::Invalid(exception.what()));
    } catch (const std::bad_alloc&) {
        return errorOf(arrow::Status::OutOfMemory(""));
    } catch (const std::length_error&) {
        return errorOf(arrow::Status::OutOfMemory(""));
    } catch (const std::exception&) {
        return currentError();
    }
}

[[noreturn]] void serve() {
    while (true) {
        const std::string request = receiveRequest();
        try {
            sendReply(perform(Unpacker(request)));
        } catch (const std::exception&) {
            const Error error = currentFailure();
            sendReply(packed(Reply::Failure, error.kind(), error.message()));
        }
    }
}

} // namespace
} // namespace tg::columnar

int main() {
    std::signal(SIGSEGV, SIG_DFL); // A sanitizer would turn the crash that the parent looks for into an exit.
    tg::os::configureProcess();
    tg::os::forbidCoreDump();
#ifndef TENSORGLASS_SANITIZED         // A sanitizer's shadow memory counts.
    tg::os::limitMemory(8 * tg::GiB); // A page of 2 GiB is held as stored, decompressed, and as values.
#endif
    try {
        tg::columnar::serve();
    } catch (const tg::os::BrokenChannel&) {
        std::_Exit(EXIT_SUCCESS); // Closing a file would write to the parent, which has gone.
    }
}
