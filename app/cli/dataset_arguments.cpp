#include "app/cli/dataset_arguments.h"

#include "app/cli/coverage_report.h"
#include "core/text/text.h"

namespace tg::cli {

void DatasetArguments::declare(Arguments& arguments) {
    source.declare(arguments);
    arguments.optional("--images", "ARRAY", images, "The images, if their name is not a usual one");
    arguments.optional("--labels", "ARRAY", labels, "Their labels: integers, one-hot rows or strings");
}

std::vector<SamplePair> DatasetArguments::pairs(const SourcePtr& opened, Job& job) const {
    std::vector<SamplePair> found = findPairs(opened, source.location, job);
    if (images) {
        std::erase_if(found, [&](const SamplePair& pair) { return pair.images->name != *images; });
        if (found.empty())
            found.push_back({"all", opened->require(*images, job)});
    }
    if (found.empty())
        fail(ErrorKind::Usage,
             "cannot tell which arrays of {} are images; name them with --images and --labels",
             inQuotes(source.location.text()));
    if (labels && found.size() > 1)
        fail(ErrorKind::Usage, "--labels needs --images, as the source has several splits");
    if (labels)
        found.front().labels = opened->require(*labels, job);
    for (const SamplePair& pair : found) {
        printNotes(*pair.images);
        if (pair.labels)
            printNotes(*pair.labels);
    }
    return found;
}

} // namespace tg::cli
