"""The tuner in floating point, to read beside the firmware's and to check it against.

It shares only its dice with the firmware, and runs on MicroPython too. A place is 0 to 255 along
each range, and it takes and gives places, not values.
"""

from math import sqrt

from ucbot.bandit.fixed import draw

SPOTS, ENTRIES = 48, 96  # the most that it keeps of each
MEMORY = 2048  # beyond this many trials all weights are halved, so old ones slowly fade
FAILED, UNKNOWN = -(2**29), 1 - 2**29  # in place of a score
DIP = 0.45  # how far likeness falls along one range, if that is the only one
WIDTH = 48  # in places, as are the next five: the distance at which half of the dip has come
WORDS_APART = 128
NUDGE = 38  # the longest small step of a climb
STRIDE = 13  # how much further it wanders with each trial
FAR = 15  # from every spot, so worth scouting
SIDESTEP = 12
BOWL = 7  # how much lower the first guess is a whole range away from its top
LEAST_NOISE = 0.006
WELL_KNOWN = 0.11  # a deviation below which another trial there would teach little


def dot(one: "list[float]", other: "list[float]") -> float:
    total = 0.0
    for at in range(min(len(one), len(other))):
        total += one[at] * other[at]
    return total


def nudged(along: int, most: int, dice: int) -> int:
    return min(max(along + dice % (2 * most + 1) - most, 0), 255)


class FloatSpot:
    """A setting that has been played."""

    def __init__(self, place: "list[int]") -> None:
        self.place = place
        self.count = self.scored = 0
        self.mean = 0.0  # of its trials' ranks


class FloatEntry:
    """A score that a spot earned. It stands for `weight` trials."""

    def __init__(self, score: int, spot: FloatSpot, weight: int) -> None:
        self.score, self.spot, self.weight = score, spot, weight
        self.rank = 0.0


class Landscape:
    """Gaussian process regression on the spots' mean ranks, in units of their spread."""

    def __init__(self, tuner: "Tuner") -> None:
        tuner.tally()
        self.tuner, spots = tuner, tuner.spots
        level = sum(spot.mean for spot in spots) / len(spots)
        spread = sum((spot.mean - level) ** 2 for spot in spots) / len(spots)
        scatter = sum(each.weight * (each.rank - each.spot.mean) ** 2 for each in tuner.entries)
        repeats = sum(spot.count - 1 for spot in spots)
        # Until repeated trials have shown the noise, take it to be an eighth of the spread.
        noise = (scatter + spread) / (repeats + 8)
        unit = sqrt(4 * spread + noise / 4) + 2**-12
        noise = min(noise / unit**2, 2)

        # A spot with few trials may have been lucky.
        self.leader = max(spots, key=lambda s: (s.mean - level) * s.count / (s.count + 2)).place
        # The first guess is highest between the leader, the start and the middle.
        self.top = [
            along if tuner.words[axis] else (2 * along + tuner.start[axis] + 128) // 4
            for axis, along in enumerate(self.leader)
        ]
        self.triangle: list[list[float]] = []  # the Cholesky factor of the spots' likenesses
        for at, spot in enumerate(spots):
            row = self.solve([tuner.likeness(spot.place, other.place) for other in spots[:at]])
            row.append(sqrt(1 + noise / spot.count + LEAST_NOISE - dot(row, row)))
            self.triangle.append(row)
        usual = sum(self.guess(spot.place) for spot in spots) / len(spots)
        self.heights = self.solve(
            [(spot.mean - level) / unit - self.guess(spot.place) + usual for spot in spots]
        )

    def guess(self, place: "list[int]") -> float:
        """The height expected where nothing has been tried: a bowl that flattens with trials."""
        distances = self.tuner.distances(place, self.top, 48)
        bowl = 16 * BOWL * 100 // (100 + self.tuner.trials) / 16
        return -bowl * sum((apart / 256) ** 2 for apart in distances)

    def solve(self, wanted: "list[float]") -> "list[float]":
        """The x for which triangle . x = wanted, by forward substitution."""
        found: list[float] = []
        for at, row in enumerate(self.triangle):
            found.append((wanted[at] - dot(row, found)) / row[at])
        return found

    def estimate(self, place: "list[int]") -> "tuple[float, float]":
        """The mean and the deviation."""
        known = self.solve([self.tuner.likeness(place, spot.place) for spot in self.tuner.spots])
        return self.guess(place) + dot(known, self.heights), sqrt(max(1 - dot(known, known), 0))

    def index(self, place: "list[int]", optimism: float) -> float:
        mean, deviation = self.estimate(place)
        return mean + optimism * deviation


class Tuner:
    def __init__(self, start: "list[int]", seed: int, words: "list[int] | None" = None) -> None:
        """`words` gives each range's number of words, or 0 if it is of numbers."""
        self.start, self.seed, self.words = start, seed, words or [0] * len(start)
        self.spots: list[FloatSpot] = []
        self.entries: list[FloatEntry] = []  # in order of score
        self.trials = 0

    def select(self) -> "list[int]":
        if not self.trials:
            return self.start
        lowest, highest = self.entries[0].score, self.entries[-1].score
        if highest <= UNKNOWN or (lowest == highest and self.trials > 10):
            return self._wander()
        landscape = Landscape(self)
        top = self._climb(landscape, self.optimism(), 18 + 2 * len(self.start))
        if self.trials % 2 == 0 and landscape.estimate(top)[1] < WELL_KNOWN:
            top, axis = list(top), self.trials // 2 % len(top)
            if lowest > UNKNOWN:
                return self._scout(top, axis)
            top[axis] = self._nearest(axis, nudged(top[axis], SIDESTEP, self._roll(48)))
        return top

    def optimism(self) -> float:
        """The radius, in deviations. It falls with the trials, and is less with more ranges."""
        return (11 + 27 // (len(self.start) + 2)) * (self.trials + 160) // (self.trials + 80) / 16

    def best(self) -> "list[int]":
        """The place with the highest mean. After any failure, it is a spot that has worked."""
        if not self.entries or self.entries[-1].score <= UNKNOWN:
            return self.start
        landscape = Landscape(self)
        if self.entries[0].score > UNKNOWN:
            return self._climb(landscape, 0, 48)

        def worth(spot: FloatSpot) -> "tuple[bool, bool, float]":
            usually_works = 2 * spot.scored > spot.count
            return usually_works, spot.scored > 0, landscape.index(spot.place, 0)

        return max(self.spots, key=worth).place

    def update(self, place: "list[int]", score: "int | None") -> None:
        self.trials += 1
        same = [spot for spot in self.spots if spot.place == place]
        spot = same[-1] if same else FloatSpot(place)
        if not same:
            self.spots.append(spot)
        self._insert(FloatEntry(FAILED if score is None else score, spot, 1))
        if len(self.entries) > ENTRIES:
            self._shorten()
        if len(self.spots) > SPOTS:
            self._make_room()

    def load(self, state: "list[int]") -> None:
        """Carry on from what the firmware's `save()` gave."""
        axes, self.trials = len(self.start), state[1]
        first = 3 + state[2] * axes
        self.spots = [FloatSpot(state[at : at + axes]) for at in range(3, first, axes)]
        self.entries = [
            FloatEntry(state[at], self.spots[state[at + 1]], state[at + 2])
            for at in range(first, len(state), 3)
        ]

    def tally(self) -> None:
        """Works out each entry's rank, and each spot's count and mean.

        A rank is the share of all trials that one beat, with a tie counting half.
        """
        weights: dict[int, int] = {}
        for entry in self.entries:
            weights[entry.score] = weights.get(entry.score, 0) + entry.weight
        ranks, beaten, total = {}, 0, sum(weights.values())
        for score in sorted(weights):
            ranks[score] = 0.5 if score == UNKNOWN else (beaten + weights[score] / 2) / total
            beaten += weights[score]
        for spot in self.spots:
            spot.count, spot.scored, spot.mean = 0, 0, 0
        for entry in self.entries:
            spot, entry.rank = entry.spot, ranks[entry.score]
            spot.count += entry.weight
            spot.mean += (entry.rank - spot.mean) * entry.weight / spot.count
            if entry.score > UNKNOWN:
                spot.scored += entry.weight

    def distances(self, one: "list[int]", other: "list[int]", words: float) -> "list[float]":
        """How far apart two places are on each axis. Unlike words are `words` apart."""
        return [
            words if self.words[axis] and along != other[axis] else along - other[axis]
            for axis, along in enumerate(one)
        ]

    def likeness(self, one: "list[int]", other: "list[int]") -> float:
        product, dip = 1.0, DIP / sqrt(len(one))
        for apart in self.distances(one, other, WORDS_APART):
            product *= 1 - dip * apart**2 / (WIDTH**2 + apart**2)
        return product

    def _insert(self, entry: FloatEntry) -> None:
        if sum(each.weight for each in self.entries) + entry.weight > MEMORY:
            for each in self.entries:
                each.weight = (each.weight + 1) // 2
        self.entries.insert(len([e for e in self.entries if e.score <= entry.score]), entry)

    def _shorten(self) -> None:
        """Puts one entry in place of the closest two of one spot. Failures are merged last."""
        entries, pairs = self.entries, []
        latest: dict[FloatSpot, int] = {}
        for high, entry in enumerate(entries):
            if entry.spot in latest:
                low = latest[entry.spot]
                cost = (high - low) * (entries[low].weight + entry.weight)
                if entries[low].score == entry.score:
                    pairs.append((False, 0, high, low))
                else:
                    pairs.append((entries[low].score <= UNKNOWN, cost, high, low))
            latest[entry.spot] = high
        _, _, high, low = min(pairs)
        weight = entries[low].weight + entries[high].weight
        score = entries[int(low + (high - low) * entries[high].weight / weight + 0.5)].score
        entries.pop(high)
        self._insert(FloatEntry(score, entries.pop(low).spot, weight))

    def _make_room(self) -> None:
        """Merges two like spots. It costs most to blur unlike, well-known and good ones."""

        def cost(pair: "tuple[FloatSpot, FloatSpot]") -> "tuple[bool, float]":
            one, other = pair
            blur = (1 - self.likeness(one.place, other.place)) * min(one.count, other.count)
            return (one.scored > 0) != (other.scored > 0), blur * (max(one.mean, other.mean) + 0.25)

        self.tally()
        spots = self.spots
        asked = spots[-1], spots[self.trials % SPOTS]
        pair = min([(other, one) for one in asked for other in spots if other is not one], key=cost)
        kept = max(pair, key=lambda spot: (spot.count, spot.mean))
        gone = pair[1] if kept is pair[0] else pair[0]
        if self.entries[0].score > UNKNOWN:
            share = gone.count / (kept.count + gone.count)
            kept.place = [
                along if self.words[axis] else int(along + (gone.place[axis] - along) * share + 0.5)
                for axis, along in enumerate(kept.place)
            ]
        for entry in self.entries:
            if entry.spot is gone:
                entry.spot = kept
        spots[spots.index(gone)] = spots[-1]
        spots.pop()

    def _climb(self, landscape: Landscape, optimism: float, steps: int) -> "list[int]":
        """From the leader, moves along one axis at a time while that raises the index."""
        top = landscape.leader
        highest = landscape.index(top, optimism)
        for step in range(steps):
            place, axis = list(top), (self.trials + step) % len(top)
            dice, is_leap = divmod(self._roll(step), 2)
            if is_leap or self.words[axis]:
                place[axis] = self._nearest(axis, dice % 256)
            else:
                place[axis] = nudged(top[axis], NUDGE, dice)
            index = landscape.index(place, optimism)
            if index > highest:
                top, highest = place, index
        return top

    def _scout(self, top: "list[int]", axis: int) -> "list[int]":
        """A place moved along one axis to as far as can be from every spot, if that is far."""
        tried = sorted(spot.place[axis] for spot in self.spots)
        gaps = [(tried[0], 0), (255 - tried[-1], 255)]
        for at in range(1, len(tried)):
            gaps.append(((tried[at] - tried[at - 1]) // 2, (tried[at] + tried[at - 1]) // 2))
        distance, along = max(gaps)
        place, along = list(top), self._nearest(axis, along)
        if distance > FAR and along not in tried:
            place[axis] = along
        return place

    def _wander(self) -> "list[int]":
        """A random place, which may be further from the start with each trial."""
        place = []
        for axis, along in enumerate(self.start):
            reach = 255 if self.words[axis] else STRIDE * (self.trials + 1)
            low, high = max(along - reach, 0), min(along + reach, 255)
            dice = self._roll(self.trials + 1 + axis)
            place.append(self._nearest(axis, low + dice % (high - low + 1)))
        return place

    def _nearest(self, axis: int, along: int) -> int:
        """The nearest place that has a value. On a list of words, most have none."""
        if not self.words[axis]:
            return along
        apart = 255 / (self.words[axis] - 1)
        return int(round(along / apart) * apart + 0.5)

    def _roll(self, step: int) -> int:
        return draw(self.seed, 512 * self.trials + step % 512)
