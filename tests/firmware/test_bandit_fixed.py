import math
import random
import struct

from ucbot.bandit import fixed


def test_roots_are_exact_on_both_sides_of_every_square():
    for root in range(1, 2**15):
        assert fixed.sqrt(root * root) == root
        assert fixed.sqrt(root * root - 1) == root - 1
    assert fixed.sqrt(2**30 - 1) == 2**15 - 1


def test_the_table_holds_logarithms_to_the_nearest_unit():
    entries = struct.unpack(">65H", fixed._LN_TABLE)
    assert list(entries) == [round(math.log1p(step / 64) * 2**16) for step in range(65)]


def test_no_guess_changes_a_root():
    for square in (0, 1, 2, 3, 10**6 - 1, 10**6, 2**30 - 2):
        for guess in (0, 1, 2, 999, 1000, 32767):
            assert fixed.sqrt_near(square, guess) == math.isqrt(square)


def test_logarithms_hold_to_their_bound():
    rng = random.Random(1)
    spread = [int(2 ** rng.uniform(0, 30)) for _ in range(5000)]
    for number in [*range(1, 3000), *spread, 2**30 - 1]:
        assert abs(fixed.ln(number) / 2**25 - math.log(number)) <= 4e-5


def test_the_random_numbers_are_those_that_stored_logs_were_played_with():
    places = (1, 0), (1, 1), (2**30 - 1, 2**29 + 5), (123456789, 70000)
    from_release_0_2_0 = [180665453, 536752774, 1038812936, 1024782450]
    assert [fixed.draw(*place) for place in places] == from_release_0_2_0
