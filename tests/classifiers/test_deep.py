"""deep_lvq's mathematics and training, with a tiny network. All images are synthetic."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import log_softmax

from lvqflow.classifiers.deep.classifier import DeepLVQ, held_out_rows
from lvqflow.classifiers.deep.head import Head
from lvqflow.classifiers.deep.model import NO_ROW
from lvqflow.classifiers.deep.recipe import TrainingImages
from lvqflow.core.blocks import Blocks
from lvqflow.core.crew import Crew
from lvqflow.core.errors import InputError
from lvqflow.core.preprocessing import Registration, Resizing
from lvqflow.lvq import rules
from lvqflow.vision.features.weights import weights_named
from lvqflow.vision.trained.network import Sight, pretrained_stages
from tests.support.networks import tiny_network

deep = pytest.mark.deep
CROPS = Registration(size=[32, 32], cropped=True)


def stripes(count, seed=0):
    """Class 0 has level stripes in its upper half, and class 1 upright ones: narrow in one kind, wide in the other."""
    rng, y = np.random.default_rng(seed), np.arange(count) % 2
    images, kinds = rng.normal(128, 8, (count, 32, 32)), np.arange(count) // 2 % 2
    for image, c, kind in zip(images, y, kinds, strict=True):
        wave = 60 * np.sin((1.3, 0.45)[kind] * np.arange(32) + rng.uniform(0, 6))
        image[:16] += wave if c else wave[:16, None]
    return images.reshape(count, -1).clip(0, 255).astype(np.uint8), y, kinds


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    network = tiny_network(tmp_path_factory.mktemp("net"), "resnet")
    return DeepLVQ(model=str(network), size=32, epochs=6, dimensions=8, batch_size=64, learning_rate=0.05)


def fitted(classifier, X, y, threads=1, checkpoints=None, seed=0, weights=None):
    weights, is_held_out = np.ones(len(y)) if weights is None else weights, np.arange(len(y)) < len(y) // 8
    images = TrainingImages(Blocks(X, Crew(lambda: threads)), y, weights, is_held_out)
    return classifier.fit_on_images(images, np.arange(len(y)), CROPS, seed, checkpoints)


def assert_same_weights(model, other):
    assert model.network.digest() == other.network.digest()
    np.testing.assert_array_equal(model.head.prototypes, other.head.prototypes)


@deep
@given(st.integers(0, 10**6), st.integers(2, 5), st.integers(1, 3), st.sampled_from([0.5, 1, 5]), st.booleans())
def test_the_torch_costs_and_gradients_are_the_numpy_ones(seed, classes, count, parameter, is_rslvq):
    import torch

    from lvqflow.classifiers.deep.objective import glvq_loss, rslvq_loss, squared_distances

    rng = np.random.default_rng(seed)
    Z, W, y = rng.normal(size=(9, 4)), rng.normal(size=(classes * count, 4)), rng.integers(classes, size=9)
    offsets = Z[:, None] - W
    in_numpy, in_torch = (rules.rslvq_cost, rslvq_loss) if is_rslvq else (rules.glvq_cost, glvq_loss)
    costs, slopes = in_numpy((offsets**2).sum(axis=2), y[:, None] == np.arange(classes).repeat(count), parameter)

    embedding, prototypes = torch.tensor(Z, requires_grad=True), torch.tensor(W, requires_grad=True)
    distances = squared_distances(embedding, prototypes.view(classes, count, 4))
    found = in_torch(distances, torch.tensor(y[:, None] == np.arange(classes)), parameter)
    found.sum().backward()
    np.testing.assert_allclose(found.detach(), costs, atol=1e-10)
    np.testing.assert_allclose(embedding.grad, 2 * np.einsum("sp,spd->sd", slopes, offsets), atol=1e-10)
    np.testing.assert_allclose(prototypes.grad, -2 * np.einsum("sp,spd->pd", slopes, offsets), atol=1e-10)


def test_a_softmax_head_gives_the_probabilities_of_its_linear_scores():
    rng = np.random.default_rng(0)
    W, b, Z = rng.normal(size=(3, 1, 4)), rng.normal(size=3), rng.normal(size=(5, 4))
    head = Head.of({"centres": W[:, 0], "offsets": 0 * W, "biases": b, "log_softness": np.log([2])}, "softmax")
    np.testing.assert_allclose(log_softmax(head.exponents(Z), 1), log_softmax((Z @ W[:, 0].T + b) / 2, 1))


@deep
def test_the_updates_are_adamw_and_an_orthogonal_step():
    import torch

    from lvqflow.classifiers.deep.optimiser import update

    torch.manual_seed(0)
    ours = torch.randn(4, 6)
    theirs, moments = ours.clone().requires_grad_(), [torch.zeros(4, 6), torch.zeros(4, 6)]
    optimiser = torch.optim.AdamW([theirs], lr=0.02, weight_decay=0.05)
    for step in range(5):
        theirs.grad = torch.randn(4, 6)
        optimiser.step()
        update(ours, theirs.grad, moments, 0.1, step, torch.float32)
    np.testing.assert_allclose(ours, theirs.detach(), atol=1e-6)

    kernel, gradient = torch.randn(8, 4, 3, 3), torch.randn(8, 4, 3, 3) * torch.linspace(1, 5, 8).view(8, 1, 1, 1)
    before, (left, _, right) = kernel.clone(), torch.linalg.svd(gradient.flatten(1), full_matrices=False)
    update(kernel, gradient, [torch.zeros_like(kernel)], 0.01, 0, torch.float32)
    assert kernel.norm() == pytest.approx(before.norm())
    assert torch.cosine_similarity((before - kernel).ravel(), (left @ right).ravel(), 0) > 0.95
    assert (before - kernel).norm() / before.norm() == pytest.approx(0.01, rel=0.2)


@deep
@pytest.mark.parametrize("layer_type", ["basic", "bottleneck"])
def test_the_stages_give_what_transformers_gives(layer_type):
    import torch
    from transformers import ResNetConfig, ResNetForImageClassification

    from lvqflow.vision.trained.forward import Normalisation, on_device, stage_maps

    config = ResNetConfig(embedding_size=8, hidden_sizes=[16, 32, 48], depths=[2, 11, 1], layer_type=layer_type)
    model, images = ResNetForImageClassification(config), torch.randn(4, 3, 45, 37)
    with torch.no_grad():
        model(3 * images + 1)  # so that it has statistics
        model.eval().save_pretrained("net")
        expected = model(images, output_hidden_states=True).hidden_states[1:3]
        weights = on_device(pretrained_stages(weights_named("./net", None), 2, in_grey=False), "cpu")
        for found, own in zip(stage_maps(weights, images, Normalisation.STORED), expected, strict=True):
            np.testing.assert_allclose(found, own, rtol=1e-3, atol=1e-4 * float(own.max()))


@pytest.mark.timm
def test_the_stages_give_what_timm_gives():
    import timm
    import torch

    from lvqflow.vision.trained.forward import Normalisation, on_device, stage_maps

    name, grey = "timm/resnet18.a1_in1k", torch.randn(2, 1, 64, 48)
    weights = on_device(pretrained_stages(weights_named(name, None), 4, in_grey=True), "cpu")
    with torch.no_grad():
        expected = timm.create_model(f"hf-hub:{name}", pretrained=True).eval().forward_features(grey.repeat(1, 3, 1, 1))
        np.testing.assert_allclose(stage_maps(weights, grey, Normalisation.STORED)[-1], expected, atol=1e-3)


@deep
def test_a_network_that_is_no_resnet_is_refused():
    with pytest.raises(InputError, match=r"\(vit\) is none"):
        DeepLVQ(model=str(tiny_network("net"))).fingerprint()


@deep
@pytest.mark.parametrize("objective", ["rslvq", "glvq", "softmax"])
def test_each_objective_learns(tiny, objective):
    model, (X, y, _) = fitted(tiny.changed(objective=objective), *stripes(512)[:2]), stripes(100, seed=1)
    assert np.mean(model.scores(X).argmax(axis=1) == y) > 0.95


@deep
def test_prototypes_show_the_kinds_and_the_stripes_decide(tiny):
    X, y, kinds = stripes(512)
    model = fitted(tiny.changed(prototypes_per_class=2, keep_images=True, epochs=9), X, y)
    nearest, embedding = model.gallery.nearest, model.embedding(X)
    assert (nearest != NO_ROW).all() and model.gallery.wins.sum() == 512 - 64
    assert (y[nearest] == np.arange(2)[:, None, None]).all() and model.gallery.wins.min() > 15
    assert np.ptp(kinds[nearest].mean(axis=2), axis=1).max() > 0.8
    distances = np.linalg.norm(embedding[:, None, None] - model.head.prototypes, axis=3)
    np.testing.assert_array_equal(nearest[..., 0], 64 + distances[64:].argmin(axis=0))
    np.testing.assert_array_equal(model.gallery.images.reshape(*nearest.shape, -1), X[nearest])

    evidence = np.mean([model.evidence(x.astype(float), c, 1 - c) for x, c in zip(X[:8], y, strict=False)], axis=0)
    upper, lower = evidence.reshape(2, -1).mean(axis=1)
    assert upper > 2 * abs(lower)


@deep
def test_a_mean_image_needs_ten_subjects(tiny):
    X, y, _ = stripes(64)
    images = TrainingImages(Blocks.of(X), y, np.ones(64), np.zeros(64, bool))
    for subjects, has_portraits in ((np.arange(64) // 8, False), (np.arange(64) // 2, True)):
        gallery = tiny.changed(prototypes_per_class=1).fit_on_images(images, subjects, CROPS, 0, None).gallery
        assert (gallery.portraits.any(), gallery.images) == (has_portraits, None)


@deep
def test_the_seed_changes_the_result_and_the_threads_do_not(tiny):
    X, y, _ = stripes(160)
    first = fitted(tiny, X, y)
    assert_same_weights(first, fitted(tiny, X, y, threads=2))
    assert first.network.digest() != fitted(tiny, X, y, seed=1).network.digest()


@deep
def test_held_out_images_are_not_trained_on(tiny):
    X, y, _ = stripes(160)
    others, short = np.concatenate([255 - X[:20], X[20:]]), tiny.changed(epochs=2)
    assert_same_weights(fitted(short, X, y), fitted(short, others, y))


@deep
@pytest.mark.parametrize("steps_before", [3, 5, 9])
def test_an_interrupted_fit_resumes_to_the_same_result(tiny, monkeypatch, steps_before):
    from lvqflow.classifiers.deep.steps import Stepper

    (X, y, _), numbers, step = stripes(160), [], Stepper.step
    expected = fitted(tiny, X, y)

    def watched(self, rows, rate, number, threads):
        numbers.append(number)
        if len(numbers) == steps_before + 1:
            raise KeyboardInterrupt
        step(self, rows, rate, number, threads)

    monkeypatch.setattr(Stepper, "step", watched)
    with pytest.raises(KeyboardInterrupt):
        fitted(tiny, X, y, checkpoints=Path("saved"))
    assert_same_weights(fitted(tiny, X, y, checkpoints=Path("saved")), expected)
    assert numbers[steps_before + 1 :] == list(range(steps_before // 2 * 2, 12))  # a pass has two steps

    numbers[:] = range(100)
    assert_same_weights(fitted(tiny.changed(keep_images=True), X, y, checkpoints=Path("saved")), expected)
    assert len(numbers) == 100
    assert fitted(tiny, X, 1 - y, checkpoints=Path("saved")).network.digest() != expected.network.digest()
    assert len(numbers) == 112

    for file in Path("saved").iterdir():
        file.write_bytes(file.read_bytes()[:5000])
    assert_same_weights(fitted(tiny, X, y, checkpoints=Path("saved")), expected)


@deep
def test_training_stops_and_goes_back_once_the_held_out_images_do_clearly_worse(tiny, monkeypatch):
    from lvqflow.classifiers.deep.steps import Stepper

    (X, y, _), step = stripes(512), Stepper.step

    def spoiling(self, rows, rate, number, threads):
        """From the eighth pass on, it learns the wrong labels. A pass has seven steps."""
        if number == 7 * 7:
            self._images = self._images._replace(y=1 - y)
        step(self, rows, 0.2 if number >= 7 * 7 else rate, number, threads)

    monkeypatch.setattr(Stepper, "step", spoiling)
    model = fitted(tiny.changed(epochs=12, patience=2), X, y)
    assert model.kept_pass in (7, 8) and len(model.accuracies) == model.kept_pass + 2
    assert np.mean(model.scores(X).argmax(axis=1) == y) > 0.9 > 0.5 > model.accuracies[-1]


@deep
def test_class_weights_shift_the_answers(tiny):
    X, y = np.random.default_rng(0).integers(0, 256, (256, 1024), np.uint8), np.arange(256) % 2
    shares = [fitted(tiny, X, y, weights=np.where(y == c, 1.9, 0.1)).scores(X).argmax(axis=1).mean() for c in (0, 1)]
    assert shares[0] < 0.3 and shares[1] > 0.7


@deep
@pytest.mark.parametrize("objective", ["rslvq", "glvq", "softmax"])
def test_a_step_keeps_all_on_its_device(tiny, objective):
    """Without a GPU, torch's device `meta` stands in. It computes nothing, and refuses to mix with the CPU."""
    from lvqflow.classifiers.deep.steps import Stepper, starting_weights

    (X, y, _), recipe = stripes(40), tiny.changed(objective=objective).recipe(CROPS, 40, 0)
    images = TrainingImages(Blocks.of(X), y, np.ones(40), np.zeros(40, bool))
    stepper = Stepper(recipe, images, starting_weights(recipe, 2), {}, "meta")
    stepper.step(np.arange(40), 0.01, 0, threads=1)
    stepper.measure_statistics(np.arange(40), threads=1)
    stepper.set_offsets(np.ones((2, recipe.prototypes_per_class, 8)))
    assert {each.device.type for own in stepper._moments.values() for each in own} == {"meta"}


@deep
def test_a_gpu_learns_and_repeats_itself(tiny):
    from lvqflow.vision.features.weights import best_device

    if best_device() == "cpu":
        pytest.skip("there is no GPU")
    X, y, _ = stripes(512)
    model = fitted(tiny, X, y)
    assert_same_weights(model, fitted(tiny, X, y))
    assert np.mean(model.scores(X).argmax(axis=1) == y) > 0.95


@deep
def test_changes_to_an_image_keep_its_shapes_and_mirror_it_only_if_allowed():
    import torch

    from lvqflow.classifiers.deep.augmenting import augmented

    down, across = np.indices((120, 60))
    disc = torch.tensor(np.hypot(down - 60, across - 18) < 7, dtype=torch.float32).repeat(200, 1, 1, 1)
    np.testing.assert_allclose(augmented(disc, np.random.default_rng(0), 0, False), disc, atol=1e-4)
    for mirror, share_on_the_right in ((False, 0), (True, 0.5)):
        changed = augmented(disc, np.random.default_rng(0), 1, mirror)[:, 0].numpy()
        assert changed[..., 30:].sum() / changed.sum() == pytest.approx(share_on_the_right, abs=0.1)
        axes = [np.linalg.eigvalsh(np.cov(np.nonzero(each > 0.5))) for each in changed if each.sum() > 100]
        assert np.median([long / short for short, long in axes]) < 1.1


def test_faces_are_mirrored_and_other_pictures_are_not():
    assert Sight.of(Registration(), 96, None) == Sight([108, 147], [82, 112], of_faces=True, mirror=True)
    assert Sight.of(Resizing(), 96, None) == Sight([64, 64], [96, 96], of_faces=False, mirror=False)
    assert replace(Sight.of(Resizing(), 96, None), mirror=True) == Sight.of(Resizing(), 96, True)


@given(st.integers(0, 10**6), st.integers(1, 30), st.integers(2, 6))
def test_whole_subjects_are_held_out_and_every_class_is_left_to_train_on(seed, people, classes):
    rng = np.random.default_rng(seed)
    subjects, y = rng.integers(people, size=60), np.r_[np.arange(classes), rng.integers(2, size=60 - classes)]
    is_held_out = held_out_rows(subjects, y, seed)
    assert not set(subjects[is_held_out]) & set(subjects[~is_held_out])
    assert set(y[~is_held_out]) == set(y)
    assert is_held_out.any() or len(set(subjects)) <= classes


def test_a_tenth_is_held_out_but_no_more_than_is_needed():
    shares = [held_out_rows(np.arange(rows), np.arange(rows) % 7, 0).sum() for rows in (1000, 30_000)]
    assert shares == [100, 1500]
