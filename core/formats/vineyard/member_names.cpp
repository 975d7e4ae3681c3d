#include "core/formats/vineyard/member_names.h"

#include "core/formats/vineyard/item_type.h"
#include "core/formats/vineyard/partitions.h"
#include "core/source/text_budget.h"

#include <deque>
#include <set>

namespace tg::vineyard {
namespace {

/// The clients spell a list's items "__elements_-0" and "partitions_-0", and other members "index_". A
/// DataFrame keeps the name of its column "__values_-value-0" as JSON in "__values_-key-0".
std::string memberLabel(std::string_view key, const std::map<std::string_view, std::string_view>& texts) {
    constexpr std::string_view column = "__values_-value-";
    constexpr std::string_view element = "__elements_-";
    if (key.starts_with(element))
        return std::string(key.substr(element.size()));
    if (key.starts_with(column)) {
        const std::string_view number = key.substr(column.size());
        const auto name = texts.find(fmt::format("__values_-key-{}", number));
        if (name == texts.end())
            return std::string(number);
        const Result<Json> parsed = attempt([&] { return Json::parse(name->second, "a column's name"); });
        return !parsed             ? std::string(name->second)
               : parsed->isArray() ? parsed->written()
                                   : std::string(parsed->text());
    }
    std::string label(key.substr(std::min(key.find_first_not_of('_'), key.size())));
    if (const size_t at = label.rfind("_-"); at != label.npos)
        label.replace(at, 2, "/");
    return label.substr(0, label.find_last_not_of('_') + 1);
}

class Naming {
public:
    explicit Naming(const Catalogue& catalogue) : m_catalogue(catalogue) {}

    std::map<std::string, ObjectId> run() && {
        std::set<ObjectId> members;
        for (const auto& [id, object] : m_catalogue.objects) {
            const bool isTensor =
                isGlobalTensor(object) || typeNameOf(object).starts_with("vineyard::Tensor<");
            for (const Json& member : object.items()) {
                if (const std::optional<Json> memberId = member.find("id"))
                    (isTensor ? m_covered : members).insert(idIn(*memberId));
            }
        }
        std::set<ObjectId> named;
        for (const auto& [name, id] : m_catalogue.names) {
            m_covered.insert(id);
            if (named.insert(id).second)
                m_parents.emplace_back(name, id);
        }
        nameMembers();
        // The second round is for members that could not be named after their parents.
        for (const bool takesMembers : {false, true}) {
            for (const auto& [id, object] : m_catalogue.objects) {
                std::string name = fmt::format("{}/{}", unnamedGroup, idText(id));
                while ((takesMembers || !members.contains(id)) && !m_covered.contains(id) && !add(name, id))
                    name += "'";
                nameMembers();
            }
        }
        return std::move(m_names);
    }

private:
    /// False if the name is taken.
    bool add(const std::string& name, ObjectId id) {
        m_budget.spend(name.size());
        if (m_catalogue.names.contains(name) || !m_names.try_emplace(name, id).second)
            return false;
        m_covered.insert(id);
        m_parents.emplace_back(name, id);
        return true;
    }

    void nameMembers() {
        for (; !m_parents.empty(); m_parents.pop_front()) {
            const auto& [parent, parentId] = m_parents.front();
            const Json::Items members = m_catalogue.objects.at(parentId).items();
            std::map<std::string_view, std::string_view> texts;
            for (const Json& member : members)
                texts.try_emplace(member.key(), member.text());
            for (const Json& member : members) {
                const std::optional<Json> id = member.find("id");
                if (!id || m_covered.contains(idIn(*id)) || !m_catalogue.objects.contains(idIn(*id)))
                    continue;
                // Two columns may have one name.
                const std::string label = memberLabel(member.key(), texts);
                if (label.empty() || !add(parent + "/" + label, idIn(*id)))
                    add(fmt::format("{}/{}", parent, member.key()), idIn(*id));
            }
        }
    }

    const Catalogue& m_catalogue;
    std::map<std::string, ObjectId> m_names;
    /// Those that are listed, or are parts of a tensor.
    std::set<ObjectId> m_covered;
    /// Those whose members have yet to be named.
    std::deque<std::pair<std::string, ObjectId>> m_parents;
    TextBudget m_budget{"the names of its members"};
};

} // namespace

std::map<std::string, ObjectId> namesForTheRest(const Catalogue& catalogue) {
    return Naming(catalogue).run();
}

} // namespace tg::vineyard
