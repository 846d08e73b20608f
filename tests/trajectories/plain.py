"""Dense trajectories written plainly with NumPy, SciPy and OpenCV, to check the fast code."""

import cv2
import numpy as np
from scipy import ndimage

ROOT2 = np.float32(np.sqrt(2))


def moving_texture(frames, height, width, seed=0):
    """A smooth random picture that drifts and turns, so that the flow varies over it."""
    noise = ndimage.gaussian_filter(np.random.default_rng(seed).normal(size=(200, 200)), 2)
    picture = (128 + 50 * noise / noise.std()).clip(0, 255).astype(np.uint8)
    moves = [cv2.getRotationMatrix2D((width / 3, height / 2), 1.5 * t, 1) for t in range(frames)]
    drift = np.array([[0, 0, 0.8], [0, 0, -0.4]])
    return np.stack(
        [
            cv2.warpAffine(
                picture, move + t * drift, (width, height), borderMode=cv2.BORDER_REFLECT
            )
            for t, move in enumerate(moves)
        ]
    )


def two_motions(frames, height, width):
    """As `moving_texture`, but the left third moves on its own, so no camera explains it all."""
    video = moving_texture(frames, height, width)
    video[:, :, : width // 3] = moving_texture(frames, height, width, seed=1)[
        ::-1, :, -(width // 3) :
    ]
    return video


def separable(image, across, down):
    image = ndimage.correlate1d(image, across, axis=-1, mode="nearest")
    return ndimage.correlate1d(image, down, axis=-2, mode="nearest")


def expansion(frame, scale, size):
    sigma = (float(scale) - 1) / 2
    taps = max(3, round(5 * sigma) // 2 * 2 + 1)
    image = cv2.resize(cv2.GaussianBlur(frame.astype(np.float32), (taps, taps), sigma), size)
    i = np.arange(-7, 8)
    g = np.exp(-(i**2) / 4.5) / np.exp(-(i**2) / 4.5).sum()
    m2, m4 = g @ i**2, g @ i**4

    def s(p, q):
        return separable(image.astype(float), g * i**p, g * i**q)

    axx, ayy = ((second - m2 * s(0, 0)) / (m4 - m2**2) for second in (s(2, 0), s(0, 2)))
    return np.stack([s(1, 0) / m2, s(0, 1) / m2, axx, ayy, s(1, 1) / m2**2])


def iterate(old, new, flow):
    (u, v), (height, width) = flow, flow.shape[1:]
    y, x = np.mgrid[:height, :width]
    inside = (x + u >= 0) & (x + u < width - 1) & (y + v >= 0) & (y + v < height - 1)
    moved = np.stack([ndimage.map_coordinates(c, [y + v, x + u], order=1) for c in new])
    dx, dy = np.where(inside, old[:2] - moved[:2], old[:2]) / 2
    p, q, r = np.where(inside, (old[2:] + moved[2:]) / 2, old[2:]) * [[[1]], [[1]], [[0.5]]]
    sides = np.stack([x, y, width - 1 - x, height - 1 - y])
    weight = np.select([sides < 2, sides < 5], [0.14, 0.4472], 1).prod(axis=0)
    p, q, r, ex, ey = weight * [p, q, r, dx + p * u + r * v, dy + r * u + q * v]
    terms = np.stack([p * p + r * r, q * q + r * r, r * (p + q), p * ex + r * ey, r * ex + q * ey])
    window = cv2.getGaussianKernel(11, 1.5).ravel()
    gxx, gyy, gxy, hx, hy = separable(terms, window, window)
    return np.stack([gyy * hx - gxy * hy, gxx * hy - gxy * hx]) / (gxx * gyy - gxy**2 + 0.001)


def flow_pyramid(old, new, scales, sizes):
    flows = []
    for scale, size in zip(scales[::-1], sizes[::-1], strict=True):
        pair = expansion(old, scale, size), expansion(new, scale, size)
        start = flows[0] if flows else np.zeros((2, 1, 1))
        flow = np.stack([cv2.resize(part, size) for part in start]) * ROOT2
        flow = iterate(*pair, iterate(*pair, flow)).astype(np.float32)
        flows.insert(0, np.stack([cv2.medianBlur(part, 5) for part in flow]))
    return flows


def votes(a, b):
    angle = np.arctan2(b, a)[..., None] / (np.pi / 4)
    distance = np.abs((angle - np.arange(8) + 4) % 8 - 4)
    return np.hypot(a, b)[..., None] * np.maximum(1 - distance, 0)


def vote_images(grey, flow):
    hog, mbhx, mbhy = (
        votes(*(cv2.Sobel(image, cv2.CV_32F, *order, ksize=1) for order in ((1, 0), (0, 1))))
        for image in (grey, *flow)
    )
    still = np.hypot(*flow)[..., None] <= 0.4
    return hog, np.dstack([votes(*flow) * ~still, still]), mbhx, mbhy


def describe(image, point, s):
    left, top = np.clip(
        np.rint(point) - s.patch // 2, 0, np.subtract(image.shape[1::-1], s.patch)
    ).astype(int)
    cells, side = s.space_cells, s.patch // s.space_cells
    patch = image[top : top + cells * side, left : left + cells * side]
    sums = patch.reshape(cells, side, cells, side, -1).sum(axis=(1, 3)).swapaxes(0, 1) + 0.05
    return np.sqrt(sums / sums.sum()).ravel()


def finished_row(points, descriptors, t, scale, frames, s):
    path = np.array(points, float) * scale
    steps = np.diff(path, axis=0)
    sizes, mean, spread = np.hypot(*steps.T), path.mean(axis=0), path.std(axis=0)
    if (spread < 3**0.5).all() or (spread > 50).any() or sizes.max() > max(20, 0.7 * sizes.sum()):
        return []
    place = np.clip([*mean / frames.shape[:0:-1], (t - s.length / 2) / len(frames)], 0, 0.999)
    run = s.length // s.time_cells
    histograms = [
        np.reshape(kind[: run * s.time_cells], (s.time_cells, run, -1)).mean(axis=1)
        for kind in zip(*descriptors, strict=True)
    ]
    parts = [t, mean, spread, sizes.sum(), scale, place, steps / sizes.sum(), *histograms]
    return [np.concatenate(parts, axis=None)]


def dense_trajectories(frames, s):
    height, width = frames.shape[1:]
    scales = np.cumprod([1] + [ROOT2] * (s.levels - 1), dtype=np.float32)
    scales = scales[min(height, width) / scales >= s.patch]
    sizes = [(round(width / scale), round(height / scale)) for scale in scales]
    live, rows, old_greys = [[] for _ in scales], [], None
    for t, frame in enumerate(frames):
        greys = [frame]
        for size in sizes[1:]:
            greys.append(cv2.resize(greys[-1], size))
        flows = flow_pyramid(frames[t - 1], frame, scales, sizes) if t else None
        for k, (w, h) in enumerate(sizes):
            images = vote_images(old_greys[k], flows[k]) if t else None
            tracks, live[k] = live[k], []
            for points, descriptors in tracks:
                x, y = np.minimum(np.rint(points[-1]), (w - 1, h - 1)).astype(int)
                descriptors.append([describe(image, points[-1], s) for image in images])
                points.append(points[-1] + flows[k][:, y, x])
                if not (0 < points[-1][0] < w and 0 < points[-1][1] < h):
                    continue
                if len(descriptors) == s.length:
                    rows += finished_row(points, descriptors, t, scales[k], frames, s)
                else:
                    live[k].append((points, descriptors))
            if t % s.interval:
                continue
            strength = cv2.cornerMinEigenVal(greys[k], 3)
            taken = {tuple(points[-1] // s.stride) for points, _ in live[k]}
            for j, i in np.ndindex(h // s.stride, w // s.stride):
                x, y = i * s.stride + s.stride // 2, j * s.stride + s.stride // 2
                if (i, j) not in taken and strength[y, x] > 0.001 * strength.max():
                    live[k].append(([np.float32([x, y])], []))
        old_greys = greys
    return np.array(rows)
