"""Remakes fashion-mnist.npz: test images, and what a small model that this trains makes of them."""

import argparse
import gzip
import itertools
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

SAMPLES = 1000
MAX_BYTES = 600_000
WIDTHS = (784, 128, 32, 10)
EPOCHS = 4
BATCH = 200
RATE = 2e-3


def read_split(folder: Path, name: str) -> tuple[Array, Array]:
    def read(kind: str, header_size: int) -> Array:
        packed = (folder / f"{name}-{kind}-ubyte.gz").read_bytes()
        return np.frombuffer(gzip.decompress(packed), np.uint8, offset=header_size)

    return read("images-idx3", 16).reshape(-1, 28, 28), read("labels-idx1", 8)


def log_softmax(logits: Array) -> Array:
    shifted = logits - logits.max(axis=1, keepdims=True)
    result: Array = shifted - np.log(np.exp(shifted).sum(axis=1, keepdims=True))
    return result


class Perceptron:
    """Dense layers with ReLU between them."""

    def __init__(self, random: np.random.Generator) -> None:
        shapes = list(itertools.pairwise(WIDTHS))
        self.weights = [random.normal(0, (2 / shape[0]) ** 0.5, shape).astype("f4") for shape in shapes]
        self.biases = [np.zeros(width, "f4") for width in WIDTHS[1:]]

    def layers(self, images: Array) -> list[Array]:
        """The values at each layer, from the pixels to the logits."""
        values = [images.reshape(len(images), -1).astype("f4") / 255 - 0.3]
        for weights, biases in zip(self.weights, self.biases, strict=True):
            sums = values[-1] @ weights + biases
            values.append(sums if weights is self.weights[-1] else np.maximum(sums, 0))
        return values

    def gradients(self, images: Array, labels: Array) -> list[Array]:
        """Of the mean cross-entropy: for all the weights, and then for all the biases."""
        *inputs, logits = self.layers(images)
        slope = (np.exp(log_softmax(logits)) - np.eye(WIDTHS[-1], dtype="f4")[labels]) / len(labels)
        of_weights: list[Array] = []
        of_biases: list[Array] = []
        for weights, values in zip(self.weights[::-1], inputs[::-1], strict=True):
            of_weights.insert(0, values.T @ slope)
            of_biases.insert(0, slope.sum(axis=0))
            if weights is not self.weights[0]:
                slope = slope @ weights.T * (values > 0)
        return of_weights + of_biases


def train(images: Array, labels: Array) -> Perceptron:
    """With Adam, at a rate that falls to zero."""
    random = np.random.default_rng(0)
    model = Perceptron(random)
    parameters: list[Array] = [*model.weights, *model.biases]
    means = [np.zeros_like(each) for each in parameters]
    squares = [np.zeros_like(each) for each in parameters]
    batches = np.concatenate([random.permutation(len(images)) for _ in range(EPOCHS)]).reshape(-1, BATCH)
    for step, batch in enumerate(batches, 1):
        rate = RATE * (1 - step / len(batches)) * (1 - 0.999**step) ** 0.5 / (1 - 0.9**step)
        gradients = model.gradients(images[batch], labels[batch])
        for values, gradient, mean, square in zip(parameters, gradients, means, squares, strict=True):
            mean += 0.1 * (gradient - mean)
            square += 0.001 * (gradient**2 - square)
            values[...] -= rate * mean / (np.sqrt(square) + 1e-8)
    return model


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--fashion-mnist", type=Path, default=Path("/usr/share/datasets/fashion-mnist"))
    folder = parser.parse_args().fashion_mnist
    model = train(*read_split(folder, "train"))
    images, labels = (values[:SAMPLES] for values in read_split(folder, "t10k"))
    # Multiples of a power of two leave the low bytes zero, and so compress well.
    embedding, logits = (np.round(values * 256) / 256 + 0.0 for values in model.layers(images)[-2:])
    loss = 0.0 - log_softmax(logits.astype("f8"))[np.arange(SAMPLES), labels]
    out = Path(__file__).resolve().with_name("fashion-mnist.npz")
    np.savez_compressed(
        out, images=images, labels=labels, logits=logits, loss=loss.astype("f4"), embedding=embedding
    )
    if (size := out.stat().st_size) > MAX_BYTES:
        raise SystemExit(f"{out.name} has {size} bytes, more than the {MAX_BYTES} worth embedding")
    print(f"{size} bytes; the model is right about {np.mean(logits.argmax(axis=1) == labels):.1%}")


if __name__ == "__main__":
    main()
