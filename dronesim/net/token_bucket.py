"""Rate limits."""

from collections import OrderedDict


class TokenBucket:
    """A token bucket: `burst` at once, and `rate` more each second."""

    def __init__(self, rate: float, burst: float) -> None:
        self._rate, self._burst, self._left = rate, burst, burst
        self._then: float | None = None

    def has(self, now: float, amount: float = 1) -> bool:
        if self._then is not None:
            self._left = min(self._burst, self._left + (now - self._then) * self._rate)
        self._then = now
        return self._left >= amount

    def take(self, now: float, amount: float = 1) -> bool:
        if allowed := self.has(now, amount):
            self._left -= amount
        return allowed

    def give(self, amount: float) -> None:
        self._left = min(self._burst, self._left + amount)


class TokenBuckets:
    """A token bucket for each of the addresses lately heard from."""

    def __init__(self, rate: float, burst: float, most: int = 4096) -> None:
        self._rate, self._burst, self._most = rate, burst, most
        self._each: OrderedDict[str, TokenBucket] = OrderedDict()

    def __getitem__(self, key: str) -> TokenBucket:
        bucket = self._each.setdefault(key, TokenBucket(self._rate, self._burst))
        self._each.move_to_end(key)
        if len(self._each) > self._most:
            self._each.popitem(last=False)
        return bucket
