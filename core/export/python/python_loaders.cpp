#include "core/export/python/python_loaders.h"

#include "core/formats/numpy/npy.h"
#include "core/formats/vineyard/client/address.h"
#include "core/formats/support/python_file.h"
#include "core/work/job.h"

#include <QRegularExpression>

#include <map>

#include <algorithm>

namespace tg {
namespace {

using Need = PythonFile::Need;

/// Beyond this many values, a sparse array is not made dense.
constexpr int64_t mostDenseValues = 256 * MiB;

/// Whether torch.load takes the file with weights_only=True, going by the classes that its pickle names.
/// A wrong yes is harmless, as torch then refuses the file.
bool holdsOnlyWeights(const ByteSourcePtr& file, Job& job) {
    if (!looksLikeZip(file->peek(0, 4, job))) // Newer versions refuse the legacy format.
        return false;
    const StorePtr zip = zipStore(file, job);
    std::string pickle;
    for (const std::string& key : zip->keys(job)) {
        if (key.substr(key.find('/') + 1) == "data.pkl")
            pickle = zip->open(key, job).bytes->peek(0, 16 * MiB, job);
    }
    static const QRegularExpression global(uR"(c[A-Za-z_][\w.]*\n\w+\n[qr])"_qs);
    static const QRegularExpression allowed(
        uR"(c(torch(\._utils|\._tensor|\.storage|\.serialization)?\n\w+|collections\nOrderedDict|)"
        uR"(__builtin__\n(set|complex|bytearray)|_codecs\nencode)\n)"_qs);
    for (const auto& match : global.globalMatch(QString::fromLatin1(pickle.data(), std::ssize(pickle)))) {
        if (!match.captured().contains(allowed))
            return false;
    }
    return pickle.starts_with("\x80\x02");
}

/// Indexes by each part of "records/inner/field" after the first.
std::string fieldsIn(const std::string& path) {
    std::string indices;
    for (const QString& field : QString::fromStdString(path).split(u'/').sliced(1))
        indices += "[" + pythonString(field.toStdString()) + "]";
    return indices;
}

/// Each member that is named after a format adds its lines, or says that its library will not do.
class Loader {
public:
    Loader(const SnippetRequest& request, Job& job)
        : m_request(request), m_array(*request.array), m_key(m_array.origin.key.value_or(m_array.name)),
          m_job(job) {}

    PythonScript script;

    bool npy() {
        const PythonFile file = locate();
        script.import("numpy as np");
        const std::string fields = fieldsIn(m_key);
        if (const std::string_view suffix = ".npy";
            !m_array.origin.files.empty() && m_array.origin.files.back().ends_with(suffix)) {
            if (const auto zip = file.openZip(script)) {
                const std::string name = zip->second.substr(0, zip->second.size() - suffix.size());
                return finish(fmt::format("np.load({})[{}]{}", zip->first,
                                          pythonString(name.ends_with(suffix) ? zip->second : name), fields));
            }
        }
        const std::string opened = file.open(script, Need::Stream);
        return finish(file.isLocalPath() ? fmt::format(R"(np.load(path, mmap_mode="r"){})", fields)
                                         : fmt::format("np.lib.format.read_array({}){}", opened, fields));
    }

    bool idx() {
        const PythonFile file = locate();
        const std::string opened = file.open(script, Need::Stream);
        script.import("numpy as np");
        return finish(
            fmt::format(R"({}, ">{}", count={}, offset={}).reshape({}))",
                        file.isLocalPath() ? "np.fromfile(path" : "np.frombuffer(" + opened + ".read()",
                        numpyTypeCode(m_array.dtype), elementCount(m_array.shape),
                        4 + 4 * m_array.shape.size(), formatShape(m_array.shape)));
    }

    bool scipy() {
        const bool isMatrix = m_array.shape.size() == 2;
        const bool staysSparse =
            elementCount(m_request.shape || !isMatrix ? m_array.shape : shapeOf(m_request.slice.box)) >
            mostDenseValues;
        if (staysSparse && (m_request.shape || m_request.reduction || !isMatrix))
            return false;
        script.import("scipy.sparse");
        script.add(fmt::format("stored = scipy.sparse.load_npz({})", locate().open(script, Need::Seeking)));
        if (staysSparse) {
            const Slice matrix = Slice::of(m_request.slice.box);
            script.add(fmt::format("array = stored.tocsr(){}  # Left sparse, as it is large.",
                                   splitIndex(matrix, m_array.shape, {0}).rest));
            return true;
        }
        return finish(isMatrix ? "stored.tocsr()" : "stored",
                      {.axes = isMatrix ? 2U : 0U, .takesIntegers = false}, ".toarray()");
    }

    bool safetensors() {
        if (dtypeKind(m_array.dtype) == DTypeKind::Float && m_array.dtype >= DType::Float6E2M3FN)
            return false;
        script.import("from safetensors import safe_open");
        script.add(fmt::format(R"(tensors = safe_open({}, framework="{}"))",
                               locate().open(script, Need::Path), numpyHasType() ? "numpy" : "pt"));
        const LazyIndexing lazily{.takesSteps = false};
        const bool isPart = !index(lazily).lazy.empty() && elementCount(shapeOf(m_request.slice.box)) > 0;
        return finish(fmt::format("tensors.get_{}({})", isPart ? "slice" : "tensor", pythonString(m_key)),
                      isPart ? lazily : LazyIndexing{0}, numpyHasType() ? "" : ".float().numpy()");
    }

    bool pytorch() {
        const PythonFile file = locate();
        const bool isQuantised = !header("quantisation").empty();
        const bool isUsual = m_array.sparse()
                                 ? elementCount(m_array.shape) <= mostDenseValues
                                 : isQuantised || header("dtype") == "torch." + m_array.typeName();
        if (!m_array.origin.key || !isUsual || !holdsOnlyWeights(file.bytes(), m_job))
            return false;
        const bool canMap = m_array.storage.codec.empty();
        script.import("torch");
        script.add(fmt::format(R"(checkpoint = torch.load({}, map_location="cpu", weights_only=True{}))",
                               file.open(script, Need::Path), canMap ? ", mmap=True" : ""));
        return finish("checkpoint" + m_key + (isQuantised ? ".dequantize()" : "") +
                          (m_array.sparse() ? ".to_dense()" : ""),
                      {}, numpyHasType() ? ".numpy(force=True)" : ".float().numpy(force=True)");
    }

    bool gguf() {
        if (header("type") == "Q8_K" || header("type") == "Q8_1") // The library cannot dequantise these.
            return false;
        script.import("gguf");
        script.add(
            fmt::format("tensor = next(each for each in gguf.GGUFReader({}).tensors if each.name == {})",
                        locate().open(script, Need::Path), pythonString(m_key)));
        if (m_array.dtype != DType::BFloat16 && (m_array.dtype != DType::Float32 || header("type") == "F32"))
            return finish("tensor.data");
        // The last axis holds the bytes of whole blocks.
        const bool hasRows = m_array.shape.size() > 1 && elementCount(shapeOf(m_request.slice.box)) > 0;
        return finish("gguf.dequantize(tensor.data", {hasRows ? m_array.shape.size() - 1 : 0},
                      ", tensor.tensor_type)");
    }

    bool hdf5() {
        // h5py looks for other files from the working folder, and has no shape for a null dataspace.
        const bool isOdd = header("layout") == "external files" || header("layout") == "virtual" ||
                           m_array.shape == Shape{0};
        if (isOdd || !header("type").empty() || (!numpyHasType() && m_array.dtype != DType::String))
            return false;
        // In a read-only file, it cannot fill an absent chunk with strings of varying length.
        const bool mayHoldText = m_array.dtype == DType::String || !pathBelowKey().empty();
        const bool hasFill = std::ranges::count(m_array.header, "fill value", &Fields::value_type::first) > 0;
        if (mayHoldText && hasFill && header("layout") == "chunked")
            return false;
        script.import("h5py");
        script.import("numpy as np");
        const std::string& codec = m_array.storage.codec;
        if (QString::fromStdString(codec).contains(
                QRegularExpression(u"blosc|zstd|lz4"_qs, QRegularExpression::CaseInsensitiveOption)))
            script.import("hdf5plugin");
        script.add(fmt::format(R"(dataset = h5py.File({}, "r")[{}])", locate().open(script, Need::Seeking),
                               pythonString(m_key)));
        if (const std::string fields = fieldsIn(pathBelowKey()); !fields.empty())
            return finish("np.asarray(dataset[()])" + fields);
        return finish(m_array.dtype == DType::String
                          ? R"(np.asarray(dataset.asstr("utf-8", "surrogateescape"))"
                          : "np.asarray(dataset",
                      {}, ")", "[()]");
    }

    bool zarr() {
        // Raw items have one more axis here, for their bytes.
        const std::string type = header("dtype") + header("data_type");
        const bool isRaw = m_array.dtype == DType::UInt8 && type != "uint8" && !type.ends_with("u1");
        if (isRaw || !header("field offset").empty() || (!numpyHasType() && m_array.dtype != DType::String))
            return false;
        const PythonFile file = locate();
        const bool isZip = file.bytes() && looksLikeZip(file.bytes()->peek(0, 4, m_job));
        if (file.bytes() && !isZip)
            return false;
        script.import("zarr");
        script.import("numpy as np");
        const std::string store = file.open(script, Need::Path);
        script.add(fmt::format(R"(stored = zarr.open_array({}, path={}, mode="r"))",
                               isZip ? "zarr.storage.ZipStore(" + store + ")" : store, pythonString(m_key)));
        return finish("np.asarray(stored", {}, ")", "[...]");
    }

    bool vineyard() {
        // The Python client gives a GlobalTensor as a list, and reaches only one instance.
        if (!m_array.storage.chunks.empty() || !numpyHasType())
            return false;
        const auto address = vineyard::Address::parse(m_request.location);
        script.import("vineyard");
        script.add(fmt::format("client = vineyard.connect({})",
                               address.isIpc()
                                   ? pythonString(address.path)
                                   : fmt::format("{}, {}", pythonString(address.host), address.port)));
        return finish(fmt::format(m_array.name == header("id")
                                      ? fmt::runtime("client.get(vineyard.ObjectID({}), fetch=True)")
                                      : fmt::runtime("client.get(name={}, fetch=True)"),
                                  pythonString(m_array.name)));
    }

private:
    bool numpyHasType() const { return !numpyTypeCode(m_array.dtype).empty(); }

    std::string header(std::string_view name) const {
        const auto found = std::ranges::find(m_array.header, name, &Fields::value_type::first);
        return found != m_array.header.end() ? found->second : "";
    }

    /// What the array's name has after its files and its key, from the slash on.
    std::string pathBelowKey() const {
        std::string_view name = m_array.name;
        for (const std::string& file : m_array.origin.files)
            name.remove_prefix(name.starts_with(file) ? file.size() + (name.starts_with(file + "/") ? 1 : 0)
                                                      : name.size());
        // A file's only array has no name of its own in a folder.
        return name.starts_with(m_key) ? std::string(name.substr(m_key.size()))
               : name.empty()          ? ""
                                       : "/" + std::string(name);
    }

    PythonFile locate() const { return {m_request.location, m_array.origin.files, m_job}; }

    SplitIndex index(LazyIndexing library) const {
        if (!m_request.shape)
            return splitIndex(m_request.slice, m_array.shape, library);
        return {"", fmt::format(".reshape({}){}", formatShape(*m_request.shape),
                                splitIndex(m_request.slice, *m_request.shape, {0}).rest)};
    }

    /// `toNumpy` follows the library's own indexing, for which `everything` stands if there is none.
    bool finish(const std::string& stored, LazyIndexing library = {0}, std::string_view toNumpy = {},
                std::string_view everything = {}) {
        const auto [lazy, rest] = index(library);
        script.add(fmt::format("array = {}{}{}{}", stored, lazy.empty() ? everything : lazy, toNumpy, rest));
        return true;
    }

    const SnippetRequest& m_request;
    const Array& m_array;
    std::string m_key;
    Job& m_job;
};

} // namespace

std::optional<PythonScript> loadWithLibrary(const SnippetRequest& request, Job& job) {
    static const std::map<std::string, bool (Loader::*)()> loaders{
        {"npy", &Loader::npy},          {"idx", &Loader::idx},
        {"scipy", &Loader::scipy},      {"safetensors", &Loader::safetensors},
        {"pytorch", &Loader::pytorch},  {"gguf", &Loader::gguf},
        {"hdf5", &Loader::hdf5},        {"zarr", &Loader::zarr},
        {"vineyard", &Loader::vineyard}};
    const Array& array = *request.array;
    const auto found =
        loaders.find(array.origin.format.empty() ? request.source->format() : array.origin.format);
    Loader loader(request, job);
    // A table of records is text of our own making.
    if (found == loaders.end() || !array.fields.empty() || !(loader.*found->second)())
        return std::nullopt;
    return loader.script;
}

} // namespace tg
