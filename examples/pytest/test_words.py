from words import index


def text(length):
    return " ".join(f"Word{number}" for number in range(length))


def test_index_matches_its_baseline(steady):
    cost = steady.warm(index, text(500))
    assert len(cost.result) == 500
    steady.assert_baseline(cost)


def test_index_is_linear(steady):
    steady.assert_growth("O(n)", {n: steady.warm(index, text(n)) for n in (100, 400, 1600)})


def test_index_is_within_budget(steady):
    steady.assert_at_most(steady.warm(index, text(500)), 2_000_000)
