#include "core/formats/distcp/metadata.h"

#include "core/formats/pickle/pickle.h"
#include "core/source/text_budget.h"
#include "core/work/job.h"

#include <map>

namespace tg::distcp {
namespace {

using pickle::Value;
using Kind = Value::Kind;

const Value& fieldOf(const Value& object, std::string_view name) {
    const Value& state = object.at(Value::State);
    return (state.is(Kind::Tuple) ? state.at(1) : state).member(name); // A tuple has __slots__ second.
}

class MetadataReader {
public:
    MetadataReader(const Value& root, Job& job)
        : m_job(job), m_tensors(fieldOf(root, "state_dict_metadata")) {
        const Value& extents = fieldOf(root, "storage_data");
        if (!m_tensors.is(Kind::Dict))
            fail(ErrorKind::Damaged, "it describes no state dict");
        if (!extents.is(Kind::Dict))
            fail(ErrorKind::Unsupported, "it does not place its tensors in files");
        for (size_t i = 0; i + 1 < extents.items.size(); i += 2) {
            const Value& origin = fieldOf(extents.at(i), "offset");
            const std::string_view name = fieldOf(extents.at(i), "fqn").text;
            const Index index = origin.is(Kind::None) ? Index() : origin.asShape("offset");
            spend(name, index);
            m_extents[{name, index}] = &extents.at(i + 1);
        }
    }

    std::vector<Item> read() {
        std::vector<Item> items;
        for (size_t i = 0; i + 1 < m_tensors.items.size(); i += 2) {
            spend(m_tensors.at(i).text, {});
            Item& item = items.emplace_back(Item{std::string(m_tensors.at(i).text)});
            const auto outcome = attempt([&] { describe(item, m_tensors.at(i + 1)); });
            if (!outcome && !outcome.error().isDamage())
                throw outcome.error();
            if (!outcome)
                item.problem = outcome.error();
        }
        return items;
    }

private:
    /// Any number of entries may share one long name, or one long list of shards.
    void spend(std::string_view name, const Index& index) {
        m_job.checkCancelled();
        m_text.spend(name.size() + sizeof(Shard) + 16 * index.size());
    }

    void describe(Item& item, const Value& description) {
        if (description.called().ends_with(".BytesStorageMetadata"))
            return addShard(item, {}, {});
        // Its state was a dict until PyTorch 2.2.
        const Value& properties = fieldOf(description, "properties").at(Value::State);
        const Value& dtype = properties.is(Kind::Dict) ? properties.member("dtype") : properties.at(0);
        if (!dtype.is(Kind::Global) || !dtype.text.starts_with("torch.") || dtype.text.ends_with('.'))
            fail(ErrorKind::Damaged, "its description is damaged: it has no dtype");
        item.dtype = dtype.text.substr(dtype.text.rfind('.') + 1, 100);
        item.shape = fieldOf(description, "size").asShape("shape");
        const Value& chunks = fieldOf(description, "chunks");
        for (size_t i = 0; i < chunks.items.size(); ++i)
            addShard(item, fieldOf(chunks.at(i), "offsets").asShape("shard's offset"),
                     fieldOf(chunks.at(i), "sizes").asShape("shard's shape"));
    }

    void addShard(Item& item, Index origin, Shape shape) {
        spend(item.name, origin);
        if (origin.size() != item.shape.size() || shape.size() != item.shape.size())
            fail(ErrorKind::Damaged, "its description is damaged: a shard has another rank");
        const auto found = m_extents.find({item.name, origin});
        item.shards.push_back({std::move(origin), std::move(shape)});
        if (found == m_extents.end())
            return;
        const Value& place = *found->second;
        const std::string_view file = fieldOf(place, "relative_path").text;
        m_text.spend(file.size());
        Extent extent{std::string(file), item.name, item.shards.back().origin,
                      fieldOf(place, "offset").asCount("offset"), fieldOf(place, "length").asCount("length")};
        const Value& transforms = fieldOf(place, "transform_descriptors");
        for (size_t i = 0; i < transforms.items.size(); ++i)
            spend(extent.transforms.emplace_back(transforms.at(i).text.substr(0, 100)), {});
        item.shards.back().extent = std::move(extent);
    }

    Job& m_job;
    const Value& m_tensors;
    std::map<std::pair<std::string_view, Index>, const Value*> m_extents;
    TextBudget m_text{"its names and shards"};
};

} // namespace

bool looksLikeMetadata(std::string_view head) {
    // The module was first torch.distributed._shard.checkpoint.metadata.
    const std::string_view start = head.substr(0, 80);
    return pickle::isBinaryPickle(head) && start.find("torch.distributed.") != start.npos &&
           start.find("checkpoint.metadata") != start.npos;
}

std::vector<Item> readMetadata(const ByteSourcePtr& file, Job& job) {
    pickle::Stream cursor(file, job);
    const pickle::Pickle pickle(cursor);
    file->verify(job);
    return MetadataReader(pickle.root(), job).read();
}

} // namespace tg::distcp
