"""The papers' figures that show photographs. Each is drawn from whichever samples it is given."""

from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure

from skinrepro.change import growth
from skinrepro.data.datasets import Sample
from skinrepro.experiments.scoring import spread_out, with_truth
from skinrepro.imaging import drawing
from skinrepro.imaging.geometry import warp
from skinrepro.imaging.masks import box_of, touches_frame
from skinrepro.imaging.scores import score
from skinrepro.imaging.sizes import resize, size_of, with_long_side
from skinrepro.methods import segment
from skinrepro.report.style import picture_grid
from skinrepro.runs import Run
from skinrepro.sp_sift import distortions
from skinrepro.sp_sift.evolution import Evolution, evolution
from skinrepro.superpixels import slic
from skinrepro.superpixels.lf_slic import Steps, lf_slic
from skinrepro.superpixels.settings import PUBLISHED
from skinrepro.two_stage.settings import DetectorSettings

Samples = Sequence[Sample]
_SIDE = 512
_GREENS = np.array([[0, 158, 115], [150, 220, 120], [0, 100, 70], [90, 200, 190], [190, 230, 60], [60, 140, 20]])


def _shown(sample: Sample) -> tuple[np.ndarray, np.ndarray]:
    image, truth = with_truth(sample, _SIDE)
    size = with_long_side(size_of(image), _SIDE)
    return resize(image, size), resize(truth, size)


def _by_size(samples: Samples, count: int) -> list[tuple[np.ndarray, np.ndarray]]:
    """From a small lesion to a large one."""
    pairs = sorted(map(_shown, spread_out(samples, 4 * count)), key=lambda pair: pair[1].mean())
    return [pairs[i] for i in np.linspace(0, len(pairs) - 1, min(count, len(pairs))).astype(int)]


def _clear_example(samples: Samples) -> tuple[np.ndarray, np.ndarray]:
    """Of a few samples, the one that best shows the method working: whole, of some size, and well segmented."""

    def merit(pair: tuple[np.ndarray, np.ndarray]) -> float:
        return score(segment(pair[0], "lf-slic"), pair[1])["JI"] - touches_frame(pair[1], 0.1) - (pair[1].mean() < 0.05)

    return max(map(_shown, spread_out(samples, 12)), key=merit)


def examples(samples: Samples, run: Run) -> Figure:
    return picture_grid(
        [(f"{truth.mean():.0%} of the frame", drawing.contour(image, truth)) for image, truth in _by_size(samples, 8)],
        4,
    )


def _boxes(run: Run, images: list[np.ndarray]) -> np.ndarray:
    from skinrepro.learning import weights
    from skinrepro.two_stage import pipeline

    size = run.profile.size
    found = pipeline.detect(
        weights.load(run.trained("detector"), DetectorSettings), np.stack([resize(image, size) for image in images])
    )
    return found[:, :4] / (size * 2) * [size_of(image) * 2 for image in images]


def detections(samples: Samples, run: Run) -> Figure:
    from skinrepro.two_stage.box_scores import box_iou

    pairs, pictures = _by_size(samples, 8), []
    for (image, truth), box in zip(pairs, _boxes(run, [image for image, _ in pairs]), strict=True):
        both = drawing.box(drawing.box(image, box_of(truth), drawing.GREEN), box, drawing.RED)
        pictures.append((f"IoU {box_iou(box[None], truth[None])[0]:.2f}" if box.any() else "no box", both))
    return picture_grid(pictures, 4)


def two_stage_masks(samples: Samples, run: Run) -> Figure:
    pairs, pictures = _by_size(samples, 8), []
    for (image, truth), box in zip(pairs, _boxes(run, [image for image, _ in pairs]), strict=True):
        both, alone = (segment(image, method, run.folder) for method in ("two-stage", "skinnet"))
        painted = drawing.box(image, box)
        for mask, colour in ((truth, drawing.GREEN), (alone, drawing.YELLOW), (both, drawing.RED)):
            painted = drawing.contour(painted, mask, colour)
        pictures.append((f"two-stage {score(both, truth)['JI']:.2f}, alone {score(alone, truth)['JI']:.2f}", painted))
    return picture_grid(pictures, 4)


def seeding(samples: Samples, run: Run) -> Figure:
    steps = lf_slic(_clear_example(samples)[0])
    plain, large = (
        slic(steps.image, len(steps.seeds), compactness=PUBLISHED.compactness),
        resize(steps.image, with_long_side(size_of(steps.image), _SIDE)),
    )
    seeds = drawing.dots(drawing.dots(large, 2 * steps.seeds), 2 * steps.anchors, drawing.BLUE)
    grids = [drawing.seams(steps.image, labels) for labels in (plain, steps.graph.labels)]
    return picture_grid(
        [
            ("image", large),
            ("SLIC", grids[0]),
            ("SIFT points (blue) and seeds (green)", seeds),
            ("LF-SLIC", grids[1]),
        ],
        2,
    )


def round_of(steps: Steps, number: int) -> np.ndarray:
    """One round of labelling: the skin's regions in greens, and what is still lesion in red."""
    regions = steps.rounds[number][steps.graph.labels]
    painted = drawing.tint(
        drawing.tint(steps.image, regions >= 0, _GREENS[regions % len(_GREENS)], 0.7),
        regions < 0,
        drawing.RED,
        0.35,
    )
    return drawing.seams(painted, steps.graph.labels)


def labelling(samples: Samples, run: Run) -> Figure:
    steps = lf_slic(_clear_example(samples)[0])
    last, graph = len(steps.rounds) - 1, steps.graph
    border = drawing.seams(drawing.tint(steps.image, graph.on_border[graph.labels], _GREENS[1], 0.7), graph.labels)
    rounds = [(f"after round {n} of {last}", round_of(steps, n)) for n in (min(1, last), (last + 1) // 2, last)]
    return picture_grid(
        [
            ("superpixels", drawing.seams(steps.image, graph.labels)),
            ("the border is skin", border),
            *rounds,
            ("mask", steps.mask),
        ]
    )


def failures(samples: Samples, run: Run) -> Figure:
    cases = [(image, segment(image, "lf-slic"), truth) for image, truth in map(_shown, spread_out(samples, 24))]
    worst = sorted(cases, key=lambda case: score(case[1], case[2])["JI"])[:3]
    rows = [[("image", c[0]), (f"lf-slic: JI {score(c[1], c[2])['JI']:.2f}", c[1]), ("truth", c[2])] for c in worst]
    return picture_grid([row[n] for n in range(3) for row in rows], len(rows))


def four_distortions(samples: Samples, run: Run) -> Figure:
    image = _by_size(samples, 3)[-1][0]
    return picture_grid(
        [
            ("original", image),
            *((kind, distortions.distort(image, kind, 3)[0]) for kind in distortions.KINDS),
        ],
        5,
    )


def _two_visits(samples: Samples) -> tuple[np.ndarray, np.ndarray, Evolution]:
    """Of a few simulated second visits, the one with most matches."""
    wholes = [pair for pair in _by_size(samples, 8) if not touches_frame(pair[1], 0.1)] or _by_size(samples, 1)
    visits = [(image, growth.follow_up(image, truth, 1.15, "one-sided", seed=1).image) for image, truth in wholes]
    results = [(*pair, evolution(*pair)) for pair in visits]
    return max(results, key=lambda found: len(found[2].alignment.matches) * (found[2].change_px > 0))


def overview(samples: Samples, run: Run) -> Figure:
    before, after, result = _two_visits(samples)
    move = result.alignment.before_to_after
    laid = after if move is None else drawing.contour(after, warp(result.before_mask, move, size_of(after)))
    title = "not registered" if move is None else "that border on a simulated later visit"
    return picture_grid([("image", before), ("LF-SLIC's mask", result.before_mask), (title, laid)])


def registration(samples: Samples, run: Run) -> Figure:
    before, after, result = _two_visits(samples)
    matches, masks = result.alignment.matches, drawing.contour(before, result.before_mask)
    masks = masks if result.aligned_mask is None else drawing.contour(masks, result.aligned_mask, drawing.RED)
    pictures = [("first visit", before), ("second visit (simulated)", after)]
    pictures += [(f"{len(matches)} SP-SIFT matches", drawing.links(before, after, matches[:: len(matches) // 40 + 1]))]
    return picture_grid([*pictures, (f"aligned masks: {result.change_px:+.1f} px in diameter", masks)], 2)


def shipped_masks(samples: Samples, run: Run) -> Figure:
    cases = [(image, truth, segment(image)) for image, truth in _by_size(samples, 8)]
    return picture_grid(
        [(f"JI {score(m, t)['JI']:.2f}", drawing.contour(drawing.contour(i, t), m, drawing.RED)) for i, t, m in cases],
        4,
    )


def architecture(samples: Samples, run: Run) -> Figure:
    from skinrepro.report.architecture import detector_diagram

    return detector_diagram()
