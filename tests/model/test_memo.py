from hookgate.model.memo import Memo


def test_a_memo_asks_once_about_a_short_text():
    asked = []
    memo = Memo(lambda text: asked.append(text) or text.upper())
    assert [memo["a"], memo["b"], memo["a"]] == ["A", "B", "A"]
    assert asked == ["a", "b"]


def test_a_memo_keeps_no_long_text_and_never_outgrows_its_size():
    memo = Memo(len, 10)
    assert memo["x" * 100_000] == 100_000
    assert not memo
    assert [memo["x" * n] for n in range(100)] == list(range(100))
    assert len(memo) <= 10
