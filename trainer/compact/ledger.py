"""What each candidate would add to the cost of the model so far."""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy.sparse import csr_array

from trainer.compact.budget import Budget, Plan
from trainer.cost import node_cost
from trainer.integer.graph import Join, Node, Slice, Value

SHARED = 0.5  # of the price of a signal or function is put on its first user, since others will use it too
_FEATURE_COST = (400, 40)  # typical instructions and flash, to guess how many features are still to come
_LONGER_CALL = 2  # bytes by which a feature's call may pass its mean, when an argument takes a second instruction
# Laying a model out is slow, so while a purchase leaves this much, only one in so many is checked that way.
ROOMY, AUDIT_EVERY = Budget(300, 200, 40), 16


def _nodes(value: Value) -> Iterator[Node]:
    """The stages that compute a value."""
    if isinstance(value, Join):
        for item in value.parts:
            yield from _nodes(item)
    else:
        node = value.node if isinstance(value, Slice) else value
        yield node
        for source in node.inputs:
            yield from _nodes(source)


class Ledger:
    """Prices are quick sums over what is not yet paid for. Near a limit, the whole model's cost decides."""

    def __init__(self, pool: Sequence[Node], plan: Plan, budget: Budget) -> None:
        self.pool, self.plan, self.budget = pool, plan, budget
        self.features: list[Node] = []
        self.ramps = 0
        self.ramp_cost = plan.ramp_cost()

        items: dict[Node | str, int] = {}  # stages, and C functions by name
        costs: list[tuple[float, float]] = []
        needs_of: dict[Node, list[int]] = {}

        def needs(node: Node) -> list[int]:
            if node not in needs_of:
                cost = node_cost(node, plan.cpu)
                prices: dict[Node | str, tuple[float, float]] = {
                    node: (cost.worst_instructions, cost.call + cost.table)
                }
                prices.update({name: (0, size) for name, size in cost.functions.items()})
                for item, price in prices.items():
                    if item not in items:
                        items[item] = len(costs)
                        costs.append(price)
                needs_of[node] = [items[node], *(items[name] for name in cost.functions)]
            return needs_of[node]

        rows = [sorted({item for node in _nodes(feature) for item in needs(node)}) for feature in pool]
        starts = np.cumsum([0, *map(len, rows)])
        self.needs = csr_array((np.ones(starts[-1]), np.concatenate(rows), starts))
        self.unpaid = np.array(costs)
        self.own = np.array([items[feature] for feature in pool])
        self.is_signal = np.array([isinstance(item, Node) and item.size > 1 for item in items])
        self.allowed = np.ones(len(pool), bool)
        self.ramps_allowed = True
        self.read_together: set[bytes] = set()  # the signals of each feature bought
        self.spent = plan.bare_cost()
        self.left = np.subtract(budget, self.spent)[:2] + self._extra()[0]

    def _extra(self) -> np.ndarray:
        return self.needs @ self.unpaid + self.ramp_cost

    def prices(self) -> tuple[np.ndarray, float]:
        """Of each candidate and of one more ramp, as shares of what is left; infinite for what cannot be had."""
        extra, own = self._extra(), self.unpaid[self.own] + self.ramp_cost
        worth = 1 / np.maximum(self.left, 1)
        affordable = self.allowed & (extra <= self.left + 1e-6).all(1)
        ramp_affordable = self.ramps_allowed and (self.ramp_cost <= self.left).all()
        prices = np.where(affordable, (own + SHARED * (extra - own)) @ worth, np.inf)
        return prices, float(self.ramp_cost @ worth) if ramp_affordable else np.inf

    def buy(self, index: int) -> bool:
        """Add a candidate and its ramp if they fit. If not, rule it out with those that would fail as it did."""
        self.allowed[index] = False
        feature = self.pool[index]
        needed = self.needs.indices[self.needs.indptr[index] : self.needs.indptr[index + 1]]
        signals = needed[self.is_signal[needed]]
        new = signals.tobytes() not in self.read_together
        cells = sum(node.size for node in set(_nodes(feature))) if new else 1
        cost = self._cost([*self.features, feature], self.unpaid[needed].sum(0), cells)
        over = np.greater(cost, self.budget)[:2]
        if over.any():
            extra = self._extra()[:, over]
            self.allowed &= (extra < extra[index]).all(1) | (not self.features)
            return False
        if cost.ram + self._ram_to_keep(cost.ram - self.spent.ram) > self.budget.ram:
            self.allowed &= (self.needs[:, signals].sum(1) < len(signals)) | (not self.features)
            return False
        self.features.append(feature)
        self.read_together.add(signals.tobytes())
        self.unpaid[needed] = 0
        self._pay(cost)
        return True

    def buy_ramp(self) -> bool:
        cost = self._cost(self.features, np.zeros(2), 0)
        self.ramps_allowed = bool(np.less_equal(cost, self.budget).all())
        if self.ramps_allowed:
            self._pay(cost)
        return self.ramps_allowed

    def fits(self, features: int, ramps: int) -> bool:
        """Whether the model of the first few purchases keeps to the budget, by its whole cost."""
        spare = 0, _LONGER_CALL * (features - 1), 0  # the frame's allowance covers the first
        return bool((np.add(self.plan.cost(self.features[:features], ramps), spare) <= self.budget).all())

    def _cost(self, features: Sequence[Node], extra: np.ndarray, cells: int) -> Budget:
        """With one more ramp, the `extra` instructions and flash, and at most `cells` more for the features."""
        ram = 2 * (cells + 1)
        guess = np.add(self.spent, (*(extra + self.ramp_cost), ram))
        room = np.subtract(self.budget, guess) - (0, 0, self._ram_to_keep(ram))
        if self.ramps % AUDIT_EVERY and (room > ROOMY).all():
            return Budget(*guess)
        return self.plan.cost(features, self.ramps + 1)

    def _ram_to_keep(self, growth: float) -> float:
        """Every feature takes a cell, so signals may not take the room of those still to come."""
        if not self.features or growth <= 4:
            return 0
        cells = (self.budget.ram - 2 * np.prod(self.plan.shape)) / 2
        return 2 * min(*(self.left / _FEATURE_COST), cells / 6)

    def _pay(self, cost: Budget) -> None:
        self.ramps += 1
        self.spent = cost
        self.left = np.subtract(self.budget, cost)[:2]
