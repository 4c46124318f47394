"""Lists the accented endings that a language's stemmer needs, from a list of its words in UTF-8.

    python scripts/accented_endings.py french words.txt

List the commonest words about ten times each, or rare verb forms outvote everyday nouns.
The script rewrites the language's file in tfidf_store/analysis/endings.
That changes tokens, so raise RULES_VERSION.
"""

import sys
import textwrap
from collections import Counter, defaultdict
from pathlib import Path

from tfidf_store.analysis.accents import strip_accents
from tfidf_store.analysis.languages import stems

ENDINGS = Path(__file__).resolve().parents[1] / "tfidf_store" / "analysis" / "endings"
LONGEST_ENDING = 8
LEAST_WORDS_GAINED = 12


def bare_stems(language: str, words: list[str]) -> list[str]:
    return [stem if stem.isascii() else strip_accents(stem) for stem in stems(language, words)]


def useful_endings(language: str, words: list[str]) -> list[str]:
    """Return the endings that give more bare words their true stem. A longer one overrules a shorter."""
    bare = [strip_accents(word) for word in words]
    truth = bare_stems(language, words)
    is_right = [stem == true for stem, true in zip(bare_stems(language, bare), truth, strict=True)]
    chosen = []
    for size in range(1, LONGEST_ENDING + 1):
        groups = defaultdict(list)
        for at, word in enumerate(bare):
            if size < len(word):
                groups[word[-size:]].append(at)
        for ending, group in groups.items():
            wrong = Counter(ending_of(words[at], ending) for at in group if not is_right[at])
            best, most = None, sum(is_right[at] for at in group) + LEAST_WORDS_GAINED - 1
            for accented, count in wrong.most_common(3):
                if accented and count >= LEAST_WORDS_GAINED:
                    found = bare_stems(language, [bare[at][:-size] + accented for at in group])
                    results = [stem == truth[at] for at, stem in zip(group, found, strict=True)]
                    if sum(results) > most:
                        best, most = (accented, results), sum(results)
            if best:
                chosen.append(best[0])
                for at, result in zip(group, best[1], strict=True):
                    is_right[at] = result
    return sorted(chosen, key=lambda ending: strip_accents(ending)[::-1])


def ending_of(word: str, bare_ending: str) -> str:
    """Return how the word spells the ending, or "" if that begins inside a letter such as œ."""
    spellings = (word[-size:] for size in range(len(bare_ending), 0, -1))
    return next((each for each in spellings if strip_accents(each) == bare_ending), "")


if __name__ == "__main__":
    language, path = sys.argv[1:]
    listed = [word for word in Path(path).read_text("utf-8").split() if word.isalpha() and word.islower()]
    endings = useful_endings(language, listed)
    (ENDINGS / f"{language}.txt").write_text(textwrap.fill(" ".join(endings), 110) + "\n", "utf-8")
