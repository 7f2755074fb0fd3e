"""Which of the candidate's hypotheses and tests were real inquiry, and not a form filled in."""

from daytwo.grading.causes import false_causes
from daytwo.grading.episode import RecordedEpisode
from daytwo.grading.text import words
from daytwo.grading.timeline import Noted
from daytwo.protocol.claims import Cause, Hypothesize, Test


def _hypotheses(episode: RecordedEpisode) -> dict[str, Cause]:
    claims = episode.timeline.all(Hypothesize)
    return {each.id: each.cause for claim in claims for each in claim.body.hypotheses}


def alternatives(episode: RecordedEpisode) -> set[str]:
    """The ids of its hypotheses that were not the true cause."""
    return {name for name, cause in _hypotheses(episode).items() if false_causes([cause], episode.truth)}


def discriminating_tests(episode: RecordedEpisode) -> list[Noted[Test]]:
    """Tests in which two different hypotheses on record predict different things."""
    causes = _hypotheses(episode)

    def discriminates(test: Test) -> bool:
        known = [(causes[p.hypothesis], words(p.expect)) for p in test.predictions if p.hypothesis in causes]
        return any(cause != rival and expect != other for cause, expect in known for rival, other in known)

    return [test for test in episode.timeline.all(Test) if discriminates(test.body)]
