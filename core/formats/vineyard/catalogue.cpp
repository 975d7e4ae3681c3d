#include "core/formats/vineyard/catalogue.h"

#include "core/formats/vineyard/member_names.h"

#include <charconv>

namespace tg::vineyard {
namespace {

const std::string noLimit = std::to_string(INT64_MAX);

std::string listNames(Connection& connection, const Job& job) {
    return connection.askText("list_name_request", {{"pattern", R"("*")"}, {"limit", noLimit}}, job);
}

std::string listObjects(Connection& connection, const Job& job) {
    // The glob "*" would list every blob as well.
    return connection.askText("list_data_request",
                              {{"pattern", R"(".*")"}, {"regex", "true"}, {"limit", noLimit}}, job);
}

} // namespace

std::optional<Catalogue> Catalogue::fetch(Connection& connection, const Catalogue* known, const Job& job) {
    // The names go first, because asking for them makes the server catch up with its cluster.
    std::string names = listNames(connection, job);
    for (int triesLeft = 3;; --triesLeft) {
        const std::string objects = listObjects(connection, job);
        Catalogue catalogue{.fingerprint = std::hash<std::string>()(names + objects),
                            .replyBytes = std::ssize(objects)};
        if (known && known->fingerprint == catalogue.fingerprint)
            return std::nullopt;
        for (const Json& object : accepted(objects).find("content").value_or(Json()).items())
            catalogue.objects[idIn(object.at("id"))] = object;
        const Json::Items bound = accepted(names).at("names").items();
        for (const Json& name : bound) {
            if (!name.key().empty() && catalogue.objects.contains(idIn(name)))
                catalogue.names[std::string(name.key())] = idIn(name);
        }
        // A name without an object may have been bound anew between our two questions.
        if (catalogue.names.size() != bound.size() && triesLeft > 0) {
            if (const std::string earlier = std::exchange(names, listNames(connection, job));
                names != earlier)
                continue;
        }
        catalogue.givenNames = namesForTheRest(catalogue);
        return catalogue;
    }
}

const Json* Catalogue::find(const std::string& name) const {
    for (const auto* table : {&names, &givenNames}) {
        if (const auto named = table->find(name); named != table->end())
            return &objects.at(named->second);
    }
    ObjectId id = 0;
    if (name.starts_with('o'))
        std::from_chars(name.data() + 1, name.data() + name.size(), id, 16);
    const auto found = idText(id) == name ? objects.find(id) : objects.end();
    return found != objects.end() ? &found->second : nullptr;
}

} // namespace tg::vineyard
