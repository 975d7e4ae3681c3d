"""The map, near duplicates, outliers, wrong labels and a query, beside umap-learn, Cleanlab and DuckDB."""

import gzip
import io
import zlib
from dataclasses import replace
from pathlib import Path

import numpy as np
from harness import MIB, Bench, timed
from PIL import Image, ImageDraw, ImageFont

FASHION = Path("/usr/share/datasets/fashion-mnist")


def fashion(split):
    images = gzip.decompress((FASHION / f"{split}-images-idx3-ubyte.gz").read_bytes())
    labels = gzip.decompress((FASHION / f"{split}-labels-idx1-ubyte.gz").read_bytes())
    return np.frombuffer(images, "u1", offset=16).reshape(-1, 28, 28), np.frombuffer(labels, "u1", offset=8)


def map_quality(points, pixels, labels):
    from sklearn.manifold import trustworthiness
    from sklearn.neighbors import KNeighborsClassifier

    accuracy = (
        KNeighborsClassifier(10).fit(points[:50_000], labels[:50_000]).score(points[50_000:], labels[50_000:])
    )
    return accuracy, trustworthiness(pixels[:3000].astype("f4"), points[:3000], n_neighbors=10)


def maps(bench):
    import umap
    from sklearn.decomposition import PCA

    images, labels = fashion("train")
    pixels = images.reshape(len(images), -1)
    out = bench.scratch / "map.npy"
    first = bench.cli("map", FASHION, "train/images", "--method", "pca", "-o", out)
    bench.report(
        "Principal components of 60,000 images", f"{first.seconds:.2f} s", "under 2 s", first.seconds < 2
    )
    ours = bench.cli("map", FASHION, "train/images", "-o", out)
    components = PCA(50, random_state=0).fit_transform(pixels.astype("f4"))
    umap.UMAP().fit_transform(components[:5000])  # Compiles it.
    peer = timed(lambda: umap.UMAP().fit_transform(components))
    bench.ratio("Map of 60,000 images, beside umap-learn on 50 components", [ours], [peer], goal=4)
    bench.memory("Map of 60,000 images", ours, under=512 * MIB + 60_000 * 1024)
    figures = zip(
        map_quality(np.load(out), pixels, labels), map_quality(peer.answer, pixels, labels), strict=True
    )
    for (what, goal), (mine, theirs) in zip(
        [("10-NN accuracy", 0.75), ("Trustworthiness", 0.96)], figures, strict=True
    ):
        bench.report(
            f"{what} of the map", f"{mine:.3f} (umap-learn {theirs:.3f})", f"at least {goal}", mine >= goal
        )


def altered(image, kind, random):
    picture = Image.fromarray(image)
    if kind == 0:
        file = io.BytesIO()
        picture.save(file, "JPEG", quality=int(random.integers(40, 90)))
        return np.asarray(Image.open(file))
    if kind == 1:
        side = int(random.integers(16, 57))
        return np.asarray(picture.resize((side, side), Image.BILINEAR).resize((28, 28), Image.BILINEAR))
    changed = (
        image + random.normal(0, random.uniform(2, 10), image.shape)
        if kind == 2
        else image * random.uniform(0.8, 0.95)
    )
    return changed.round().clip(0, 255).astype("u1")


def near_duplicates(bench):
    # The thresholds were chosen on the test split, so these come from the other.
    images = fashion("train")[0][:10_000].copy()
    random = np.random.default_rng(1)
    originals = random.choice(9800, 200, replace=False)
    for number, original in enumerate(originals):
        images[9800 + number] = altered(images[original], number % 4, random)
    np.save(bench.scratch / "images.npy", images)
    groups = bench.cli("audit", bench.scratch / "images.npy", "--near", "--json", status=1).answer[
        "near_duplicates"
    ]
    group_of = {index: number for number, group in enumerate(groups) for _, index in group}
    found = np.mean(
        [group_of.get(9800 + number, -1) == group_of.get(one, -2) for number, one in enumerate(originals)]
    )
    flagged = len(set(group_of) - set(originals) - set(range(9800, 10_000))) / 9600
    bench.report("Altered copies found, of 200 among 10,000", f"{found:.1%}", "at least 95%", found >= 0.95)
    bench.report("Other samples flagged", f"{flagged:.2%}", "under 1%", flagged < 0.01)
    whole = bench.cli("audit", FASHION, "--near", "--json", status=1)
    bench.report("Near duplicates among 70,000", f"{whole.seconds:.2f} s", "under 5 s", whole.seconds < 5)


def drawn_digit(digit, random):
    picture = Image.new("L", (28, 28))
    font = ImageFont.load_default(int(random.integers(22, 30)))
    ImageDraw.Draw(picture).text(
        (int(random.integers(3, 9)), int(random.integers(-4, 1))), str(digit), 255, font
    )
    return np.asarray(picture.rotate(random.uniform(-20, 20), Image.BILINEAR))


def outliers(bench):
    # The threshold was chosen on the test split, so these come from the other.
    clean = fashion("train")[0][-10_000:]
    random = np.random.default_rng(2)
    strangers = {
        "noise": random.integers(0, 256, (20, 28, 28), "u1"),
        "inverted": 255 - clean[random.choice(len(clean), 20)],
        "digits": np.array([drawn_digit(number % 10, random) for number in range(20)]),
    }
    np.save(bench.scratch / "images.npy", np.concatenate([clean, *strangers.values()]))
    report = bench.cli("audit", bench.scratch / "images.npy", "--outliers", "--json", status=1).answer
    found = np.array([index for _, index in report["outliers"]])
    counts = dict(
        zip(strangers, np.bincount((found[found >= 10_000] - 10_000) // 20, minlength=3), strict=True)
    )
    bench.report(
        "Outliers found among 10,000 pictures, of 20 of each kind",
        ", ".join(f"{kind} {count}" for kind, count in counts.items()),
        "90% of noise and inverted",
        counts["noise"] + counts["inverted"] >= 36,
    )
    whole = bench.cli("audit", FASHION, "--outliers", "--json", status=1)
    flagged = len(whole.answer["outliers"])
    bench.report("Outliers in Fashion-MNIST as it is", f"{flagged} of 70,000", "under 0.1%", flagged < 70)
    bench.report("Outliers among 70,000", f"{whole.seconds:.2f} s", "under 5 s", whole.seconds < 5)


def wrong_labels(bench):
    from cleanlab.filter import find_label_issues
    from sklearn.linear_model import LogisticRegression

    (train, train_labels), (test, truth) = fashion("train"), fashion("t10k")
    model = LogisticRegression(max_iter=60).fit(
        train[:10_000].reshape(-1, 784) / np.float32(255), train_labels[:10_000]
    )
    scores = model.predict_proba(test.reshape(-1, 784) / np.float32(255))
    random = np.random.default_rng(0)
    is_flipped = random.random(len(truth)) < 0.05
    labels = np.where(is_flipped, (truth + random.integers(1, 10, len(truth))) % 10, truth)
    np.savez(bench.scratch / "eval.npz", label=labels, scores=scores)
    report = bench.cli(
        "audit", bench.scratch / "eval.npz", "--predictions", "scores", "--json", status=1
    ).answer
    ours = [index for _, index in report["suspect_labels"]]
    theirs = find_label_issues(labels, scores, n_jobs=1)
    mine, peer = is_flipped[ours], is_flipped[theirs]
    flips = is_flipped.sum()
    result = f"{mine.mean():.3f} at recall {mine.sum() / flips:.3f} (Cleanlab {peer.mean():.3f} at {peer.sum() / flips:.3f})"
    bench.report("Precision on wrong labels, with 5% flipped", result, "no lower", mine.mean() >= peer.mean())


def query(bench):
    import duckdb
    import pyarrow as pa
    import pyarrow.parquet as pq

    random = np.random.default_rng(0)
    rows = 10_000_000
    path = bench.scratch / "eval.parquet"
    columns = {
        "label": random.integers(0, 10, rows),
        "pred": random.integers(0, 10, rows),
        "loss": random.random(rows),
    }
    pq.write_table(pa.table(columns), path)
    flags = ["--where", "label != pred", "--sort", "loss", "--descending", "--limit", 100, "--json"]
    sql = "select label, pred, loss from read_parquet(?) where label != pred order by loss desc limit 100"

    def ours():
        run = bench.cli("samples", path, *flags)
        return replace(run, answer=run.answer["columns"]["loss"])

    def peer():
        return timed(lambda: [row[2] for row in duckdb.connect().execute(sql, [str(path)]).fetchall()])

    bench.race("Top 100 of 10 million filtered rows, beside DuckDB", ours, peer, goal=0.5)

    # As the window asks: for the samples' indices, of a file that an earlier query has read.
    connection = duckdb.connect()
    numbered = "select file_row_number from read_parquet(?, file_row_number = true)"

    def later(what, path, where, limit):
        def second():
            connection.execute(sql, [str(path)]).fetchall()
            text = f"{numbered} where {where} order by loss, file_row_number limit {limit}"
            run = timed(lambda: connection.execute(text, [str(path)]).fetchnumpy()["file_row_number"])
            return replace(run, answer=zlib.crc32(run.answer.astype("<i8").tobytes()))

        bench.race(what, lambda: bench.probe("second-query", path, where, limit), second, goal=1)

    later("A second top 100 in one process, beside DuckDB's", path, "label < 7 and pred != 3", 100)
    half = bench.scratch / "half.parquet"
    pq.write_table(pa.table(columns).slice(0, rows // 2), half)
    later("A second query that sorts all that pass of 5 million, beside DuckDB's", half, "pred != 3", rows)


def run(bench: Bench) -> None:
    for part in (near_duplicates, outliers, wrong_labels, query, maps):
        part(bench)
