"""A model's triangles in a tree of bounds, and the distance and ray queries on it.

A triangle has two sides and no thickness, so a model need not be closed, and no point is inside one.
"""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dronesim.flight.jit import kernel, stage
from dronesim.maths import Floats, Singles, Vector

LEAF = 4  # The most triangles in a leaf.
STACK = 72  # More than the tree is deep.
_EVEN_FROM = 40  # The depth from which nodes are halved by count, which bounds the depth whatever the shape.
NODE = np.dtype(
    [
        ("low", "f4", (3,)),  # The corners of the box around its triangles.
        ("high", "f4", (3,)),
        # They also lie between two planes, which on a smooth patch is a far closer bound, whichever way it slopes.
        ("normal", "f4", (3,)),
        ("middle", "f4"),  # Along the normal,
        ("thickness", "f4"),  # and to either side of that.
        ("first", "i4"),  # The first of its two children or, in a leaf, of its triangles.
        ("count", "i4"),  # Of a leaf's triangles; else 0.
    ],
    align=True,
)
Nodes = NDArray[Any]  # Of dtype NODE.
f8: Any = np.float64  # In a kernel, `float` leaves a float32 as it is.


class TriangleTree(NamedTuple):
    nodes: Nodes  # The root is the first.
    triangles: Singles  # (n, 3, 3), in the order of the leaves.


NO_TRIANGLES = TriangleTree(np.zeros(0, NODE), np.zeros((0, 3, 3), np.float32))


def triangle_tree(triangles: Singles) -> TriangleTree:
    ordered, nodes = np.array(triangles, np.float32, order="C"), np.zeros(2 * len(triangles), NODE)
    return TriangleTree(nodes[: _build(nodes, ordered, np.zeros((STACK, 4), np.int64))].copy(), ordered)


def joined(trees: Sequence[TriangleTree]) -> tuple[TriangleTree, list[int]]:
    """Several trees in one pair of arrays, and the root of each."""
    if len(trees) < 2:
        return (trees[0] if trees else NO_TRIANGLES), [0] * len(trees)
    roots = np.cumsum([0, *(len(tree.nodes) for tree in trees)]).tolist()
    nodes, before = np.concatenate([tree.nodes for tree in trees], dtype=NODE), 0
    for tree, root in zip(trees, roots, strict=False):
        own = nodes[root : root + len(tree.nodes)]
        own["first"] += np.where(own["count"] > 0, before, root)
        before += len(tree.triangles)
    return TriangleTree(nodes, np.concatenate([tree.triangles for tree in trees])), roots[:-1]


@stage
def put(row: Floats, vector: Vector) -> None:
    row[0], row[1], row[2] = vector


@stage
def taken(row: Floats) -> Vector:
    return row[0], row[1], row[2]


@stage
def vector_at(rows: Any, n: int) -> Vector:
    return f8(rows[n, 0]), f8(rows[n, 1]), f8(rows[n, 2])


@stage
def corner(triangles: Singles, n: int, k: int) -> Vector:
    return f8(triangles[n, k, 0]), f8(triangles[n, k, 1]), f8(triangles[n, k, 2])


@stage
def minus(a: Vector, b: Vector) -> Vector:
    return a[0] - b[0], a[1] - b[1], a[2] - b[2]


@stage
def moved(a: Vector, share: float, b: Vector) -> Vector:
    return a[0] + share * b[0], a[1] + share * b[1], a[2] + share * b[2]


@stage
def times(a: Vector, factor: float) -> Vector:
    return factor * a[0], factor * a[1], factor * a[2]


@stage
def dot(a: Vector, b: Vector) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@stage
def cross(a: Vector, b: Vector) -> Vector:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


@stage
def direction(a: Vector) -> Vector:
    """A vector at unit length. Zero stays zero."""
    return times(a, 1 / max(math.sqrt(dot(a, a)), 1e-150))


@stage
def normal_of(node: Any) -> Vector:
    return f8(node.normal[0]), f8(node.normal[1]), f8(node.normal[2])


@kernel
def _build(nodes: Nodes, triangles: Singles, stack: NDArray[np.int64]) -> int:
    """Sort the triangles and fill the nodes, halving each across its longest side. Returns the count of nodes."""
    stack[0, 2], waiting, used = len(triangles), 1, 1
    while waiting:
        waiting -= 1
        node, start, end, depth = nodes[stack[waiting, 0]], stack[waiting, 1], stack[waiting, 2], stack[waiting, 3]
        _enclose(node, triangles, start, end)
        if end - start <= LEAF:
            node.first, node.count = start, end - start
            continue
        split = _divide(triangles, start, end) if depth < _EVEN_FROM else start
        if not start < split < end:
            split = (start + end) // 2
        node.first = used
        for child in range(2):
            stack[waiting, 0], stack[waiting, 3] = used, depth + 1
            stack[waiting, 1], stack[waiting, 2] = split if child else start, end if child else split
            waiting, used = waiting + 1, used + 1
    return used


@stage
def _enclose(node: Any, triangles: Singles, start: int, end: int) -> None:
    low = high = corner(triangles, start, 0)
    total = (0.0, 0.0, 0.0)
    for n in range(start, end):
        a, b, c = corner(triangles, n, 0), corner(triangles, n, 1), corner(triangles, n, 2)
        low = min(low[0], a[0], b[0], c[0]), min(low[1], a[1], b[1], c[1]), min(low[2], a[2], b[2], c[2])
        high = max(high[0], a[0], b[0], c[0]), max(high[1], a[1], b[1], c[1]), max(high[2], a[2], b[2], c[2])
        area = cross(minus(b, a), minus(c, a))
        total = moved(total, 1.0 if dot(total, area) >= 0 else -1.0, area)
    total = direction(total)
    for axis in range(3):
        node.low[axis], node.high[axis], node.normal[axis] = low[axis], high[axis], total[axis]
    normal, least, most = normal_of(node), math.inf, -math.inf
    for n in range(start, end):
        for k in range(3):
            along = dot(normal, corner(triangles, n, k))
            least, most = min(least, along), max(most, along)
    node.middle = (least + most) / 2
    node.thickness = 1.000001 * max(most - node.middle, node.middle - least)  # Rounding never makes it thinner.


@stage
def _divide(triangles: Singles, start: int, end: int) -> int:
    """Put first the triangles whose centres lie in the lower half of them all, and return where the others start."""
    axis, half_way, longest = 0, 0.0, -1.0
    for each in range(3):
        least, most = math.inf, -math.inf
        for n in range(start, end):
            centre = f8(triangles[n, 0, each]) + triangles[n, 1, each] + triangles[n, 2, each]
            least, most = min(least, centre), max(most, centre)
        if most - least > longest:
            axis, half_way, longest = each, (least + most) / 2, most - least
    split = start
    for n in range(start, end):
        if f8(triangles[n, 0, axis]) + triangles[n, 1, axis] + triangles[n, 2, axis] < half_way:
            for k in range(3):
                for i in range(3):
                    triangles[n, k, i], triangles[split, k, i] = triangles[split, k, i], triangles[n, k, i]
            split += 1
    return split


@stage
def _nearest_share(a: Vector, b: Vector) -> tuple[float, float]:
    """How far along a segment it is nearest to the origin, and the square of that distance."""
    along = minus(b, a)
    share = min(max(-dot(a, along) / max(dot(along, along), 1e-300), 0.0), 1.0)
    point = moved(a, share, along)
    return share, dot(point, point)


@stage
def blend(a: Vector, b: Vector, c: Vector, u: float, v: float) -> Vector:
    return moved(moved(a, u, minus(b, a)), v, minus(c, a))


@kernel
def nearest_weights(a: Vector, b: Vector, c: Vector) -> tuple[float, float, float]:
    """The square of a triangle's distance from the origin, and the weights for `blend` of its nearest point."""
    ab, ac = minus(b, a), minus(c, a)
    normal = cross(ab, ac)
    area = dot(normal, normal)
    if area > 1e-14 * dot(ab, ab) * dot(ac, ac):  # Else it is a line or a point.
        u, v = dot(cross(ac, a), normal), dot(cross(a, ab), normal)
        if u >= 0 and v >= 0 and u + v <= area:
            return dot(a, normal) * dot(a, normal) / area, u / area, v / area
    (on_ab, to_ab), (on_ac, to_ac), (on_bc, to_bc) = _nearest_share(a, b), _nearest_share(a, c), _nearest_share(b, c)
    if to_ab <= min(to_ac, to_bc):
        return to_ab, on_ab, 0.0
    return (to_ac, 0.0, on_ac) if to_ac <= to_bc else (to_bc, 1 - on_bc, on_bc)


@stage
def node_gap(node: Any, p: Vector) -> float:
    """A distance that none of a node's triangles is nearer than."""
    x = max(node.low[0] - p[0], p[0] - node.high[0], 0.0)
    y = max(node.low[1] - p[1], p[1] - node.high[1], 0.0)
    z = max(node.low[2] - p[2], p[2] - node.high[2], 0.0)
    return float(max(math.sqrt(x * x + y * y + z * z), abs(dot(normal_of(node), p) - node.middle) - node.thickness))


@kernel
def mesh_distance(nodes: Nodes, triangles: Singles, root: int, p: Vector, limit: float, reach: float) -> float:
    """The distance from a point to a model's nearest triangle, up to `limit`.

    A `reach` above 0 asks for a rough answer, whose cost does not depend on how fine the triangles are. It is 0 if any
    lies within reach. Otherwise it is between the reach and the true distance.
    """
    stack, gaps = np.empty(STACK, np.int32), np.empty(STACK)
    stack[0], gaps[0], waiting = root, node_gap(nodes[root], p), 1
    while waiting:
        waiting -= 1
        node, gap = nodes[stack[waiting]], gaps[waiting]
        if gap >= limit:
            continue
        if reach > 0 and gap > 1.25 * reach + node.thickness:
            limit = gap
        elif node.count:
            for n in range(node.first, node.first + node.count):
                a, b, c = corner(triangles, n, 0), corner(triangles, n, 1), corner(triangles, n, 2)
                limit = min(limit, math.sqrt(nearest_weights(minus(a, p), minus(b, p), minus(c, p))[0]))
            if limit < reach:
                return 0.0
        else:
            one, other = node_gap(nodes[node.first], p), node_gap(nodes[node.first + 1], p)
            nearer = 1 if other < one else 0
            stack[waiting], gaps[waiting] = node.first + 1 - nearer, max(one, other, gap)
            stack[waiting + 1], gaps[waiting + 1] = node.first + nearer, max(min(one, other), gap)
            waiting += 2
    return limit


@kernel
def mesh_ray(
    nodes: Nodes, triangles: Singles, root: int, start: Vector, way: Vector, limit: float
) -> tuple[float, int]:
    """How many of `way` a ray goes, up to `limit`, until it meets a triangle; and which that is, or -1."""
    stack, found = np.empty(STACK, np.int32), -1
    stack[0], waiting = root, 1
    while waiting:
        waiting -= 1
        node, enters, leaves = nodes[stack[waiting]], 0.0, limit
        for axis in range(3):
            step = way[axis] if way[axis] else 1e-200
            one, other = (node.low[axis] - 1e-9 - start[axis]) / step, (node.high[axis] + 1e-9 - start[axis]) / step
            enters, leaves = max(enters, min(one, other)), min(leaves, max(one, other))
        if enters > leaves:
            continue
        if not node.count:
            stack[waiting], stack[waiting + 1] = node.first, node.first + 1
            waiting += 2
        for n in range(node.first, node.first + node.count):  # Möller and Trumbore's test.
            a = corner(triangles, n, 0)
            ab, ac, offset = minus(corner(triangles, n, 1), a), minus(corner(triangles, n, 2), a), minus(start, a)
            across, along = cross(way, ac), cross(offset, ab)
            size = dot(ab, across)
            u, v, length = dot(offset, across) / size, dot(way, along) / size, dot(ac, along) / size
            if u >= -1e-9 and v >= -1e-9 and u + v <= 1 + 1e-9 and 0 <= length < limit:
                limit, found = length, n
    return limit, found
