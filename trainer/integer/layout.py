"""Orders a graph's stages and places their cells, so that the workspace is small."""

from collections import Counter, defaultdict
from dataclasses import dataclass

from edge_runtime.errors import MoteletError
from edge_runtime.listing import Span, Stage
from trainer.integer.graph import Join, Node, Slice, Value

MOST_CELLS = 0xFFFF


@dataclass(frozen=True)
class Layout:
    stages: list[Stage]
    cells: int
    result: Span  # where the graph's value ends up


@dataclass(eq=False)
class _Buffer:
    size: int
    joined: bool = False
    first: int = -1  # the stages between which it is in use
    last: int = -1
    at: int = 0


@dataclass(frozen=True)
class _Place:
    buffer: _Buffer
    start: int
    size: int

    def span(self) -> Span:
        return Span(self.buffer.at + self.start, self.size)


@dataclass(eq=False)
class _Step:
    node: Node
    inputs: list[_Place]
    after: list["_Step"]
    out: _Place


class _Steps:
    """A step for each distinct node, depth first, with the parts of each join writing straight into it."""

    def __init__(self) -> None:
        self.steps: list[_Step] = []
        self.of_node: dict[Node, _Step] = {}
        self.joins: dict[Join, tuple[_Buffer, list[_Step]]] = {}

    def makers(self, value: Value) -> list[_Step]:
        if isinstance(value, Join):
            if value not in self.joins:
                self.joins[value] = self._join(value)
            return self.joins[value][1]
        node = value.node if isinstance(value, Slice) else value
        if node not in self.of_node:
            self.of_node[node] = self._step(node)
        return [self.of_node[node]]

    def place(self, value: Value) -> _Place:
        """Only final once every join has been seen."""
        if isinstance(value, Join):
            return _Place(self.joins[value][0], 0, value.size)
        if isinstance(value, Slice):
            whole = self.of_node[value.node].out
            return _Place(whole.buffer, whole.start + value.start, value.size)
        return self.of_node[value].out

    def _step(self, node: Node) -> _Step:
        after = [step for value in node.inputs for step in self.makers(value)]
        self.steps.append(_Step(node, [], after, _Place(_Buffer(node.size), 0, node.size)))
        return self.steps[-1]

    def _join(self, value: Join) -> tuple[_Buffer, list[_Step]]:
        buffer, start, steps = _Buffer(value.size, joined=True), 0, []
        for item in value.parts:
            (step,) = self.makers(item)
            if isinstance(item, Slice) or step.out.buffer.joined:
                step = self._step(Node("copy", item.size, (item,)))
            step.out = _Place(buffer, start, item.size)
            start += item.size
            steps.append(step)
        return buffer, steps


def _schedule(steps: list[_Step]) -> list[_Step]:
    """Always run the ready step that adds the fewest live cells, so a signal is used up before the next is made."""
    rank = {step: i for i, step in enumerate(steps)}
    waiting = {step: len(step.after) for step in steps}
    followers = defaultdict(list)
    for step in steps:
        for earlier in step.after:
            followers[earlier].append(step)
    reads = {step: {place.buffer for place in step.inputs} for step in steps}
    readers = Counter(buffer for step in steps for buffer in reads[step])

    def growth(step: _Step) -> tuple[int, int, int]:
        freed = sum(buffer.size for buffer in reads[step] if readers[buffer] == 1)
        channel = step.node.params[0] if step.node.stage == "condition" else -1  # keeps a sensor's axes together
        return step.node.size - freed, channel, rank[step]

    order: list[_Step] = []
    free: list[_Step] = []  # these write into a join, which takes its room anyway
    costly = [step for step in steps if not step.after]
    while free or costly:
        if free:
            step = free.pop()
        else:
            step = min(costly, key=growth)
            costly.remove(step)
        order.append(step)
        readers.subtract(reads[step])
        for follower in reversed(followers[step]):
            waiting[follower] -= 1
            if not waiting[follower]:
                (free if follower.out.buffer.joined else costly).append(follower)
    return order


def _allocate(buffers: list[_Buffer]) -> int:
    """Put each in the lowest gap that is free for its whole life, and return the cells used.

    Joins go first, since low cells take the shortest instructions to store into; then the largest.
    """
    placed: list[_Buffer] = []
    for buffer in sorted(buffers, key=lambda buffer: (not buffer.joined, -buffer.size, buffer.first)):
        rivals = (other for other in placed if other.first <= buffer.last and buffer.first <= other.last)
        for other in sorted(rivals, key=lambda other: other.at):
            if other.at >= buffer.at + buffer.size:
                break
            buffer.at = max(buffer.at, other.at + other.size)
        placed.append(buffer)
    return max(buffer.at + buffer.size for buffer in placed)


def lay_out(value: Value) -> Layout:
    """The stages that compute `value`, and only those."""
    graph = _Steps()
    graph.makers(value)
    for step in graph.steps:
        step.inputs = [graph.place(item) for item in step.node.inputs]
    order = _schedule(graph.steps)

    buffers = []
    for index, step in enumerate(order):
        if step.node.scratch:
            step.inputs.append(_Place(_Buffer(step.node.scratch), 0, step.node.scratch))
        for place in (step.out, *step.inputs):
            if place.buffer.first < 0:
                place.buffer.first = index
                buffers.append(place.buffer)
            place.buffer.last = index
    result = graph.place(value)
    result.buffer.last = len(order)
    cells = _allocate(buffers)
    if cells > MOST_CELLS:
        raise MoteletError(f"the model needs {cells} cells of workspace, over the limit of {MOST_CELLS}")
    stages = [
        Stage(step.node.stage, step.out.span(), tuple(p.span() for p in step.inputs), step.node.params, step.node.table)
        for step in order
    ]
    return Layout(stages, cells, result.span())
