#include "core/samples/batches.h"

#include "app/cli/dataset_arguments.h"
#include "app/cli/terminal.h"
#include "core/samples/even_samples.h"
#include "core/text/text.h"

#include <fmt/format.h>

#include <cmath>

namespace tg::cli {
namespace {

class Batches final : public Command {
public:
    Description describe() const override {
        return {
            "batches", "Write a split as .npz files of normalised float32 images and uint32 targets",
            "  tensorglass-cli batches mnist/ --split train --batch-size 64 --seed 1 -o batches/\n"
            "  tensorglass-cli batches photos/ --split train --resize 224 --batch-size 32 -o batches/\n"
            "  tensorglass-cli batches mnist.npz --split test --budget 1MiB --mean 0.5 --std 0.5 -o out/"};
    }

    void declare(Arguments& arguments) override {
        m_dataset.declare(arguments);
        arguments.optional("--split", "S", m_split, "Such as train or test. Not needed if there is only one");
        arguments.optional("--batch-size", "N", m_batchSize, "Samples in each batch");
        arguments.optional("--budget", "SIZE", m_budget, "Or as many samples as fit in this, as float32");
        arguments.optional("--resize", "HxW", m_size,
                           "Give every image this height and width, as in 224x224 or just 224");
        arguments.optional("--mean", "M", m_mean,
                           "For (x / D - M) / S, where D is 255 for uint8, 65535 for uint16 and 1 for floats "
                           "(default: the catalogue's, or the training split's)");
        arguments.optional("--std", "S", m_deviation, "The default is chosen as for --mean");
        arguments.flag("--shuffle", m_shuffle, "Shuffle the samples");
        arguments.optional("--seed", "N", m_seed, "Shuffle with this seed (default: 0)");
        arguments.required("-o,--output", "DIR", m_output, "The folder for 00000.npz, 00001.npz and so on");
    }

    ExitStatus run(Job& job) override {
        if (m_batchSize.has_value() == m_budget.has_value())
            fail(ErrorKind::Usage, "give either --batch-size or --budget");
        if (!std::isfinite(m_mean.value_or(0)))
            fail(ErrorKind::Usage, "--mean must be a finite number, not {}", *m_mean);
        if (m_deviation && !(*m_deviation > 0 && std::isfinite(*m_deviation)))
            fail(ErrorKind::Usage, "--std must be above 0 and finite, not {}", *m_deviation);

        const SourcePtr source = m_dataset.source.open(job);
        const std::vector<SamplePair> pairs = m_dataset.pairs(source, job);
        const std::optional<PictureSize> size =
            m_size ? std::optional(within("--resize", [&] { return parsePictureSize(*m_size); }))
                   : std::nullopt;
        const EvenSamples even = evenSamples(chosenPair(pairs), pairs, size, job);
        const Dataset& dataset = even.dataset;
        const Split& split = dataset.splits.front();
        BatchRequest request{m_batchSize ? BatchPlan::ofSize(*split.images, *m_batchSize)
                                         : BatchPlan::ofBudget(*split.images, within("--budget", [&] {
                                               return parseByteSize(*m_budget);
                                           }))};
        if (m_shuffle || m_seed)
            request.shuffleSeed = m_seed.value_or(0);

        // As if the statistics took a pass over this split, which they mostly do.
        job.expect(elementCount(split.images->shape) * (m_mean && m_deviation ? 1 : 2));
        const ChosenNormalisation usual =
            m_mean && m_deviation
                ? ChosenNormalisation{{.divisor = pixelDivisor(split, even.pairs, job)}, "as given"}
                : defaultNormalisation(split, even.pairs, job);
        request.normalisation = {m_mean.value_or(usual.values.mean),
                                 m_deviation.value_or(usual.values.deviation), usual.values.divisor};
        printLine(fmt::format("mean {}, std {} ({}{})", request.normalisation.mean,
                              request.normalisation.deviation,
                              m_mean.has_value() == m_deviation.has_value() ? ""
                              : m_mean                                      ? "std "
                                                                            : "mean ",
                              usual.origin));
        printLine(describeDivision(*split.images, usual.values.divisor));
        if (split.labels && split.labels->dtype == DType::String) {
            for (const SampleClass& each : dataset.classes)
                printLine(fmt::format("target {}: {}", each.target, each.caption()));
        }
        writeBatches(dataset, request, m_output, job);
        printLine(request.plan.describe());
        // With no name given, the batches pass for all that the source holds.
        if (!m_dataset.images && !m_split) {
            for (const LeftOut& other : unpairedImages(*source, pairs, job))
                printDiagnostic("warning: not in the batches: " + printable(other.placed().message()));
        }
        std::vector<LeftOut> losses = lossesOf(*source, {split}, job);
        losses.insert(losses.end(), even.leftOut.begin(), even.leftOut.end());
        for (const LeftOut& loss : losses)
            printDiagnostic("the batches may lack samples: " + printable(loss.placed().message()));
        return losses.empty() ? ExitStatus::Success : ExitStatus::Failure;
    }

private:
    const SamplePair& chosenPair(const std::vector<SamplePair>& pairs) const {
        std::vector<std::string> names;
        for (const SamplePair& pair : pairs) {
            if (m_split ? pair.split == *m_split : pairs.size() == 1)
                return pair;
            names.push_back(inQuotes(pair.split));
        }
        fail(ErrorKind::Usage, "{}; the source has {}",
             m_split ? "there is no split " + inQuotes(*m_split) : "choose a split with --split",
             fmt::join(names, ", "));
    }

    DatasetArguments m_dataset;
    std::optional<std::string> m_split;
    std::optional<int64_t> m_batchSize;
    std::optional<std::string> m_budget;
    std::optional<std::string> m_size;
    std::optional<double> m_mean;
    std::optional<double> m_deviation;
    std::optional<int64_t> m_seed;
    bool m_shuffle = false;
    std::string m_output;
};

} // namespace

std::unique_ptr<Command> batchesCommand() {
    return std::make_unique<Batches>();
}

} // namespace tg::cli
