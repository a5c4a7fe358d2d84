"""What a session lets go of when it ends."""

from tests.parties import agreed


class Contested(list):
    """Another thread takes and calls each callback just before this one can."""

    def pop(self):
        if self:
            super().pop()()
        return super().pop()


def test_two_threads_may_let_go_at_once():
    async def main(rt):
        session, calls = rt._session, []
        session.on_end = Contested([*session.on_end, *[lambda: calls.append("called")] * 2])
        assert len(session.on_end) % 2, "the other thread must get the last one"
        return calls

    assert agreed(2, main) == ["called"] * 2
