#include "app/cli/vector_arguments.h"

#include "app/cli/coverage_report.h"
#include "app/cli/terminal.h"

namespace tg::cli {

void VectorArguments::declare(Arguments& arguments) {
    source.declare(arguments);
    arguments.optional("ARRAY", "", name,
                       "Pictures, or a row of numbers for each sample. Not needed if only one is such");
}

Vectors VectorArguments::vectors(Job& job) const {
    const SourcePtr opened = source.open(job);
    std::vector<ArrayPtr> suitable;
    if (!name)
        opened->forEachArray(job, [&](const ArrayPtr& array) {
            if (Vectors::suits(*array))
                suitable.push_back(array);
            return suitable.size() < 2;
        });
    const ArrayPtr array = name                   ? opened->require(*name, job)
                           : suitable.size() == 1 ? suitable[0]
                                                  : opened->onlyArray(job);
    printNotes(*array);
    return Vectors(array);
}

void printLeftOut(int64_t count, const Vectors& vectors) {
    if (count > 0)
        printDiagnostic(fmt::format("warning: left out {}: {}",
                                    vectors.array().pictures() ? "as missing or broken"
                                                               : "for NaN, Inf or missing values",
                                    formatCount(count, "sample")));
}

} // namespace tg::cli
