#include "core/formats/pytorch/archive.h"

#include "core/formats/collection/collection.h"
#include "core/formats/pytorch/embedded.h"
#include "core/formats/pytorch/tensors/tensors.h"
#include "core/formats/support/lone_array.h"
#include "core/text/json.h"
#include "core/text/text.h"
#include "core/work/job.h"

#include <set>

namespace tg::pytorch {
namespace {

constexpr std::string_view compiledFolder = "data/aotinductor/";

/// From the schema's ScalarType.
const TorchType& typeNumbered(int64_t number) {
    static const std::map<int64_t, std::string_view> names{{1, "uint8"},
                                                           {2, "int8"},
                                                           {3, "int16"},
                                                           {4, "int32"},
                                                           {5, "int64"},
                                                           {6, "float16"},
                                                           {7, "float32"},
                                                           {8, "float64"},
                                                           {9, "complex32"},
                                                           {10, "complex64"},
                                                           {11, "complex128"},
                                                           {12, "bool"},
                                                           {13, "bfloat16"},
                                                           {28, "uint16"},
                                                           {29, "float8_e4m3fn"},
                                                           {30, "float8_e5m2"},
                                                           {31, "float8_e4m3fnuz"},
                                                           {32, "float8_e5m2fnuz"},
                                                           {33, "float8_e8m0fnu"},
                                                           {34, "uint32"},
                                                           {35, "uint64"}};
    if (!names.contains(number))
        fail(ErrorKind::Unsupported, "torch.export's dtype number {} is not supported", number);
    return *torchType(names.at(number));
}

/// A size, which the schema wraps as it may also be a formula.
int64_t sizeIn(const Json& size) {
    return (size.isObject() ? size.at("as_int") : size).size();
}

struct View {
    Shape shape;
    Shape strides;
    int64_t offset = 0;

    View(const Json& lengths, const Json& steps, const Json& first) : offset(sizeIn(first)) {
        std::ranges::transform(lengths.list(), std::back_inserter(shape), sizeIn);
        std::ranges::transform(steps.list(), std::back_inserter(strides), sizeIn);
        validateShape(shape, 1);
    }
    explicit View(const Json& tensor)
        : View(tensor.at("sizes"), tensor.at("strides"), tensor.at("storage_offset")) {}

    /// How many items its storage must have.
    int64_t reach() const {
        if (elementCount(shape) == 0)
            return 0;
        int64_t items = checkedAdd(offset, 1);
        for (size_t axis = 0; axis < std::min(shape.size(), strides.size()); ++axis)
            items = checkedAdd(items, checkedMultiply(shape[axis] - 1, strides[axis]));
        return items;
    }
};

Listing lone(Array array) {
    array.name = unnamedArray;
    return {.arrays = {std::move(array)}};
}

class Programs {
public:
    Programs(Archive& archive, Job& job) : m_archive(archive), m_job(job) {}

    Listing listOld() {
        m_archive.passOver(oldExportMarker);
        Listing listing;
        // Their names once ended in ".json", though they were never that.
        const auto nameOf = [&](const std::string& stem) {
            return stem + (m_archive.has(stem + ".json") ? ".json" : ".pt");
        };
        append(listing, listDict(nameOf("serialized_state_dict")));
        if (const std::string name = nameOf("serialized_constants"); m_archive.has(name))
            append(listing, listDict(name));
        append(listing, listInputs("serialized_example_inputs.pt"));
        return listing;
    }

    Listing listProgram(const std::string& program) {
        m_archive.passOver("models/" + program + ".json");
        Listing listing;
        for (const std::string kind : {"weights", "constants"}) {
            const std::string folder = "data/" + kind + "/";
            const std::string config = fmt::format("{}{}_{}_config.json", folder, program, kind);
            if (const std::string dict = folder + program + ".pt"; m_archive.has(dict))
                append(listing, listDict(dict));
            else if (kind == "weights" || m_archive.has(config))
                append(listing, orProblem([&] { return listPayloads(config, folder); }));
        }
        append(listing, listInputs("data/sample_inputs/" + program + ".pt"));
        return listing;
    }

    /// AOTInductor builds the weights into a library, unless it is told to keep them in files.
    Listing listCompiled(const std::string& program) {
        const std::string config = fmt::format("{}{}/weights_config.json", compiledFolder, program);
        return orProblem([&] {
            Listing listing;
            if (m_archive.has(config)) {
                for (const Json& weight : readJson(config).items())
                    append(listing, entry(std::string(weight.key()),
                                          [&] { return lone(compiledWeight(weight.list())); }));
            }
            if (listing.arrays.empty())
                fail(ErrorKind::Unsupported,
                     "{} was compiled by AOTInductor, and weights that are built into it cannot be read",
                     inQuotes(program));
            return listing;
        });
    }

private:
    Listing orProblem(const std::function<Listing()>& list) {
        Result<Listing> listing = attempt(list);
        m_job.checkCancelled();
        return listing ? std::move(*listing) : Listing{.problems = {listing.error()}};
    }

    /// A fault spoils only this entry.
    Listing entry(const std::string& name, const std::function<Listing()>& list) {
        Result<Listing> listing = attempt(list);
        m_job.checkCancelled();
        return named(listing ? std::move(*listing) : lone({.layout = Unreadable{listing.error(), "unknown"}}),
                     name);
    }

    Json readJson(const std::string& name) {
        const ByteSourcePtr file = m_archive.takeHeader(name).bytes;
        return Json::parse(file->fetch(0, file->size(m_job), m_job).text(), inQuotes(name));
    }

    const Listing& listSaved(const std::string& name) {
        if (!m_saved.contains(name)) {
            std::optional<Listing> listing = m_archive.listFile(name);
            if (!listing)
                fail(ErrorKind::Damaged, "{} is not what torch.save writes", inQuotes(name));
            m_saved[name] = std::move(*listing);
        }
        return m_saved[name];
    }

    Listing listDict(const std::string& name) {
        Listing listing = orProblem([&] { return listSaved(name); });
        // An empty dict, as of a program without weights, is not worth showing.
        if (const AttributeValue* root = listing.attributes.unnamed(); root && root->json())
            listing.attributes = {};
        return listing;
    }

    Listing listInputs(const std::string& name) {
        return m_archive.has(name) ? entry("sample_inputs", [&] { return listSaved(name); }) : Listing();
    }

    Listing listPayloads(const std::string& config, const std::string& folder) {
        const Json document = readJson(config);
        const Json::Items payloads = document.at("config").items();
        // Nothing states the size of a storage, short of a read for each. It must hold all its views.
        std::map<std::string_view, int64_t> sizes;
        for (const Json& payload : payloads) {
            const auto needed = attempt([&] {
                const Json tensor = payload.at("tensor_meta");
                return checkedMultiply(View(tensor).reach(),
                                       typeNumbered(tensor.at("dtype").integer()).bytes);
            });
            int64_t& size = sizes[payload.textAt("path_name")];
            size = std::max(size, needed ? *needed : 0);
        }
        const Storages storages = m_archive.storagesIn({folder});
        Listing listing;
        for (const Json& payload : payloads) {
            const std::string path(payload.textAt("path_name"));
            m_archive.passOver(folder + path);
            append(listing, entry(std::string(payload.key()), [&] {
                       return payload.boolAt("use_pickle") == true
                                  ? listSaved(folder + path)
                                  : lone(rawTensor(payload.at("tensor_meta"), path, sizes[path], storages));
                   }));
        }
        return listing;
    }

    static Array rawTensor(const Json& tensor, const std::string& path, int64_t size,
                           const Storages& storages) {
        if (constexpr int64_t strided = 7; tensor.at("layout").integer() != strided)
            fail(ErrorKind::Unsupported, "an exported tensor that is not strided is not supported");
        const View view(tensor);
        const StorageReference storage{path, &typeNumbered(tensor.at("dtype").integer()), size,
                                       std::string(tensor.at("device").textAt("type")), 0};
        return viewArray(storage, view.shape, view.strides, view.offset, storages);
    }

    /// A file, and the shape, strides and offset of a view of the tensor that is saved there.
    Array compiledWeight(const Json::Items& parts) {
        if (parts.size() != 4)
            fail(ErrorKind::Damaged, "its description is damaged: it does not have four parts");
        const std::string file(parts[0].text());
        const std::vector<Array>& saved = listSaved("data/weights/" + file).arrays;
        if (saved.size() == 1 && saved[0].problem())
            return saved[0];
        const auto* whole = saved.size() == 1 ? std::get_if<Strided>(&saved[0].layout) : nullptr;
        const TorchType* type = whole ? torchType(dtypeName(saved[0].dtype)) : nullptr;
        if (!type)
            fail(ErrorKind::Unsupported, "{} does not hold one plain tensor", inQuotes(file));
        const View view(parts[1], parts[2], parts[3]);
        return viewArray({file, type, whole->source->sizeBound(), "cpu", 0}, view.shape, view.strides,
                         view.offset,
                         {[&](const StorageReference&) { return whole->source; }, whole->encoding});
    }

    Archive& m_archive;
    Job& m_job;
    std::map<std::string, Listing> m_saved;
};

} // namespace

Listing listExported(Archive& archive, Job& job) {
    Programs programs(archive, job);
    if (archive.has(oldExportMarker))
        return programs.listOld();
    constexpr std::string_view models = "models/";
    constexpr std::string_view json = ".json";
    std::map<std::string, Listing> parts;
    std::set<std::string> compiled;
    for (const std::string& name : archive.namesLeft()) {
        if (name.starts_with(models) && name.ends_with(json)) {
            const std::string program = name.substr(models.size(), name.size() - models.size() - json.size());
            parts[program] = programs.listProgram(program);
        } else if (name.starts_with(compiledFolder)) {
            const std::string below = name.substr(compiledFolder.size());
            compiled.insert(below.substr(0, below.find('/')));
            archive.passOver(name);
        }
    }
    for (const std::string& program : compiled)
        parts[parts.contains(program) ? "aotinductor/" + program : program] = programs.listCompiled(program);
    Listing listing;
    for (auto& [program, part] : parts)
        append(listing, parts.size() > 1 ? prefixed(std::move(part), program + "/") : std::move(part));
    return listing;
}

} // namespace tg::pytorch
