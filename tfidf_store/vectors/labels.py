"""Real words in the place of stems."""

from collections.abc import Callable, Mapping

from tfidf_store.analysis.analyzer import Analyzer
from tfidf_store.analysis.marks import UNSCORED_MARK, is_unscored


def labeller(analyzer: Analyzer, counts: Mapping[str, float]) -> Callable[[str], str]:
    """Return what spells each stem of a token in its commonest way, given counts of the spellings' tokens."""
    if not analyzer.language or analyzer.chars:
        return str
    marked = (
        (-count, name.removeprefix(UNSCORED_MARK)) for name, count in counts.items() if is_unscored(name)
    )
    words = [word for _, word in sorted(marked, reverse=True) if not is_unscored(word)]
    spelt = dict(zip(analyzer.stems(words), words, strict=True))
    return lambda token: " ".join(spelt.get(stem, stem) for stem in token.split(" "))
