#include "app/cli/coverage_report.h"
#include "app/cli/vector_arguments.h"
#include "core/analysis/neighbours/sample_map.h"
#include "core/export/export.h"

namespace tg::cli {
namespace {

class Map final : public Command {
public:
    Description describe() const override {
        return {"map", "Lay out all the samples in a plane, by UMAP or PCA, as (N, 2) float32",
                "  tensorglass-cli map eval.npz embedding --seed 1 -o map.npy\n"
                "  tensorglass-cli map mnist/ train/images --method pca -o map.csv"};
    }

    void declare(Arguments& arguments) override {
        m_vectors.declare(arguments);
        arguments.optional("--method", "NAME", m_method, "umap or pca (default: umap)");
        arguments.optional("--seed", "N", m_seed, "The same seed gives the same map (default: 0)");
        arguments.required("-o,--output", "OUT", m_output, "A file of any format that export writes");
    }

    ExitStatus run(Job& job) override {
        const MapRequest request{m_method ? std::optional(parseMapMethod(*m_method)) : std::nullopt,
                                 static_cast<uint64_t>(m_seed.value_or(0))};
        if (!schemeOf(m_output))
            writerFor(m_output); // A wrong name is told before the work.
        const Vectors vectors = m_vectors.vectors(job);
        const SampleMap map = mapOf(vectors, request, job);
        exportArrays({.items = {{"map", arrayOf("map", map.points), Slice::all(map.points.shape)}}}, m_output,
                     job);
        printLeftOut(map.leftOut, vectors);
        return conclude(Coverage::of(vectors.array()), Verdict::Figures);
    }

private:
    VectorArguments m_vectors;
    std::optional<std::string> m_method;
    std::optional<int64_t> m_seed;
    Location m_output;
};

} // namespace

std::unique_ptr<Command> mapCommand() {
    return std::make_unique<Map>();
}

} // namespace tg::cli
