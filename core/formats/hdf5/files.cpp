#include "core/formats/hdf5/files.h"

#include "core/formats/hdf5/growing_file.h"
#include "core/formats/hdf5/pipeline.h"
#include "core/formats/hdf5/superblock.h"
#include "core/io/bytes/held_descriptor.h"
#include "core/io/stores/remote_folder.h"
#include "core/text/text.h"
#include "core/work/chunk_cache.h"
#include "core/work/runtime.h"

#include <QScopedValueRollback>

#include <filesystem>

namespace tg::hdf5 {
namespace {

namespace fs = std::filesystem;

/// libhdf5 looks in several places for a file, and goes on only after this.
struct MissingFile : Error {
    using Error::Error;
};

/// libhdf5 reads a few bytes at a time, here and there, and in a compressed stream each seek is dear.
std::string readForLibrary(const File& file, int64_t offset, int64_t length, Job& job) {
    constexpr int64_t blockBytes = 64 * KiB;
    if (!file.bytes->hints().sequential || length >= blockBytes)
        return std::string(file.bytes->fetch(offset, length, job).text());
    // Whoever holds the cache's memory may be waiting for the helper, so this must not wait for them.
    const QScopedValueRollback exempt(reservationsHeld, reservationsHeld + 1);
    const auto read = [&] {
        return Block{.data = Bytes::from(file.bytes->peek(offset - offset % blockBytes, blockBytes, job))};
    };
    const Block block = job.runtime().cache().get({file.cacheOwner, offset / blockBytes}, 0, job, read);
    return std::string(block.data.text().substr(offset % blockBytes, length));
}

/// Empty if there is no such file.
fs::path withoutLinks(const fs::path& path) {
    std::error_code ignored;
    return fs::canonical(path, ignored);
}

/// The helper reads damaged files, so what it sends is checked too.
Block blockOf(const wire::Values& values) {
    const std::optional<DType> dtype = dtypeNamed(values.dtype());
    const Shape shape = toShape(values.shape());
    validateShape(shape, dtype ? dtypeSize(*dtype) : 1);
    if (dtype == DType::String && values.strings_size() == elementCount(shape))
        return Block::ofStrings(
            shape, std::vector<std::string_view>(values.strings().begin(), values.strings().end()));
    if (!dtype || dtype == DType::String ||
        std::ssize(values.numbers()) != elementCount(shape) * dtypeSize(*dtype))
        fail(ErrorKind::Damaged, "it is damaged: the values of an attribute do not fit their shape");
    Block block = Block::allocate(*dtype, shape);
    std::ranges::transform(values.numbers(), block.data.writable().begin(), [&](uint8_t byte) -> uint8_t {
        return dtype == DType::Bool && byte != 0 ? 1 : byte;
    });
    if (values.big_endian())
        swapByteOrder(*dtype, block.data.writable());
    return block;
}

} // namespace

Files::Files(const Input& input, Job& job)
    : m_store(input.store), m_folder(fmt::format("/tensorglass-{}/", m_client.number())) {
    const ByteSourcePtr growing = whileWrittenWithSwmr(input.file.bytes, job);
    const ByteSourcePtr bytes = growing ? growing : input.file.bytes;
    const FileState state = requireFinished(*bytes, job, true);
    m_statedSize = state.statedSize;
    m_isSwmr = state.isSwmr;
    const std::string name = fs::path(m_folder + (input.key.empty() ? "file" : input.key)).lexically_normal();
    m_root = &(m_files[name] = {name, bytes});
}

std::optional<std::string> Files::keyOfRealFolder(const std::string& real, Job& job) const {
    // A link on the way to the root is one that the user's folder has, and no file chose it.
    for (fs::path above = fs::path(m_root->name.substr(m_folder.size())).parent_path();;
         above = above.parent_path()) {
        const fs::path bound = realPathOf(*m_store, above / ".", job);
        const fs::path rest = fs::path(real).lexically_relative(bound);
        if (!bound.empty() && !rest.empty() && *rest.begin() != "..")
            return above / rest;
        if (!above.has_relative_path())
            return std::nullopt;
    }
}

bool Files::isAbsentFromDisk(const std::string& name) const {
    const std::optional<std::string> path = diskPathOf(name);
    return !path || withoutLinks(*path).empty();
}

std::string Files::keyOf(const std::string& name, Job& job) const {
    const bool isOurs = name.starts_with(m_folder);
    const fs::path given = isOurs ? name.substr(m_folder.size()) : name;
    fs::path key = isOurs ? given.lexically_normal() : fs::path();
    // Only the disk knows where an absolute name leads, or ".." after a link.
    const bool needsDisk = isOurs ? std::ranges::count(given, "..") > 0 : given.is_absolute();
    if (const std::optional<std::string> path = needsDisk ? diskPathOf(name) : std::nullopt) {
        if (const fs::path real = withoutLinks(fs::path(*path).parent_path()); !real.empty()) {
            const std::optional<std::string> folder = keyOfRealFolder(real, job);
            key = folder ? (*folder / given.filename()).lexically_normal() : fs::path();
        }
    }
    if (key.empty() || key.is_absolute() || *key.begin() == "..")
        fail(ErrorKind::Unsupported, "it needs the file {}, which lies outside the source's folder",
             inQuotes(given.string()));
    return key;
}

ByteSourcePtr Files::open(const std::string& name, Job& job) const {
    const std::string key = keyOf(name, job);
    if (m_store && isLinkedOutside(*m_store, key, job) &&
        !keyOfRealFolder(realPathOf(*m_store, key, job).parent_path(), job))
        fail(ErrorKind::Unsupported, "it needs the file {}, which is a link to outside the source's folder",
             inQuotes(key));
    const ByteSourcePtr bytes =
        m_store ? within("the file " + inQuotes(key), [&] { return m_store->open(key, job).bytes; })
                : nullptr;
    if (!bytes)
        throw MissingFile(ErrorKind::Damaged,
                          fmt::format("it needs the file {}, which is missing", inQuotes(key)));
    return bytes;
}

const File& Files::named(const std::string& name, Job& job) const {
    if (name == m_root->name)
        return *m_root;
    const std::string key = keyOf(name, job);
    std::unique_lock lock(m_mutex);
    if (const auto found = m_files.find(m_folder + key); found != m_files.end())
        return found->second;
    lock.unlock();
    const ByteSourcePtr bytes = open(name, job);
    const ByteSourcePtr growing = m_isSwmr ? whileWrittenWithSwmr(bytes, job) : nullptr;
    const File file{m_folder + key, growing ? growing : bytes};
    within("the file " + inQuotes(key), [&] { requireFinished(*file.bytes, job, m_isSwmr); });
    lock.lock();
    return m_files.try_emplace(file.name, file).first->second;
}

ByteSourcePtr Files::neighbour(const File& beside, const std::string& name, Job& job) const {
    return open(fs::path(beside.name).parent_path() / name, job);
}

std::optional<std::string> Files::diskPathOf(const std::string& name) const {
    const std::optional<std::string> folder = m_store ? m_store->pathOnDisk(".") : std::nullopt;
    if (!folder)
        return std::nullopt;
    return name.starts_with(m_folder) ? *folder + "/" + name.substr(m_folder.size()) : name;
}

wire::Answer Files::answer(const wire::Reply& question, Job& job) const {
    wire::Answer answer;
    if (question.has_wanted_bytes()) {
        const wire::Extent& wanted = question.wanted_bytes();
        answer.set_data(readForLibrary(named(wanted.file(), job), wanted.offset(), wanted.size(), job));
        return answer;
    }
    try {
        if (question.has_wanted_check()) {
            const wire::ChunkCheck& check = question.wanted_check();
            const wire::StoredChunk& stored = check.stored();
            checkChunk(named(check.file(), job).bytes->fetch(stored.offset(), stored.size(), job),
                       check.filters(), stored.skipped_filters(), check.size());
        } else if (question.has_wanted_decoding()) {
            const wire::Decoding& wanted = question.wanted_decoding();
            answer.set_data(std::string(undoFilter(Bytes::from(wanted.data()), wanted.filter()).text()));
        } else {
            const File& file = named(question.wanted_file(), job);
            answer.mutable_file()->set_file(file.name);
            answer.mutable_file()->set_size(file.bytes->size(job));
        }
    } catch (const MissingFile& missing) {
        pack(missing, answer.mutable_refusal());
        answer.set_missing(true);
    } catch (const Error& error) {
        if (error.isInterruption())
            throw;
        pack(error, answer.mutable_refusal());
        const std::string& name = question.wanted_file();
        answer.set_missing(name.starts_with('/') && !name.starts_with(m_folder) && isAbsentFromDisk(name));
    }
    return answer;
}

wire::Reply Files::ask(wire::Request request, Job& job) const {
    const File& file = named(request.place().file(), job);
    request.mutable_place()->set_file(file.name);
    request.set_swmr(m_isSwmr);
    const HeldDescriptor held(*file.bytes);
    const HelperRequest call{std::move(request), held.number(),
                             [&](const wire::Reply& question) { return answer(question, job); }};
    auto reply = capture([&] { return m_client.run(call, job); });
    // The helper has read behind the source's back. Reading nothing throws if the file has changed.
    if (call.descriptor)
        file.bytes->readSome(0, {}, job);
    if (!reply)
        throw reply.error();
    return std::move(*reply);
}

wire::Request requestTo(wire::Request::Task task, const wire::ObjectAddress& place) {
    wire::Request request;
    request.set_task(task);
    *request.mutable_place() = place;
    return request;
}

Attributes toAttributes(const google::protobuf::RepeatedPtrField<wire::Fact>& facts) {
    Attributes attributes;
    for (const wire::Fact& fact : facts) {
        if (!fact.has_values())
            attributes.emplace_back(fact.name(), fact.text());
        else if (const Result<Block> values = attempt([&] { return blockOf(fact.values()); }))
            attributes.emplace_back(fact.name(), *values);
        else
            attributes.emplace_back(fact.name(), "cannot be read: " + values.error().message());
    }
    return attributes;
}

} // namespace tg::hdf5
