"""Finds the word endings whose accents a language's stemmer needs, from a list of its words in UTF-8.

    python scripts/accented_endings.py french words.txt

A bare word is one without its accents. An ending is kept if putting its accents back gives more bare
words their true stem. Repeat the commonest words about ten times in the list, or rare verb forms
outvote everyday nouns.

The script rewrites the language's file in tfidf_store/analysis/endings. That changes tokens, so raise
RULES_VERSION in tfidf_store/analysis/analyzer.py.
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
    """Try the endings from the shortest up, so that a longer one can correct a shorter."""
    bare = [strip_accents(word) for word in words]
    true_stems = bare_stems(language, words)
    is_right = [stem == true for stem, true in zip(bare_stems(language, bare), true_stems, strict=True)]
    chosen = []
    for size in range(1, LONGEST_ENDING + 1):
        groups = defaultdict(list)
        for index, word in enumerate(bare):
            if size < len(word):
                groups[word[-size:]].append(index)
        for ending, group in groups.items():
            spellings = Counter(ending_of(words[index], ending) for index in group if not is_right[index])
            best, count_to_beat = None, sum(is_right[index] for index in group) + LEAST_WORDS_GAINED - 1
            for accented, count in spellings.most_common(3):
                if accented and count >= LEAST_WORDS_GAINED:
                    found = bare_stems(language, [bare[index][:-size] + accented for index in group])
                    results = [stem == true_stems[index] for index, stem in zip(group, found, strict=True)]
                    if sum(results) > count_to_beat:
                        best, count_to_beat = (accented, results), sum(results)
            if best:
                chosen.append(best[0])
                for index, result in zip(group, best[1], strict=True):
                    is_right[index] = result
    return sorted(chosen, key=lambda ending: strip_accents(ending)[::-1])


def ending_of(word: str, bare_ending: str) -> str:
    """Return how the word spells the ending, or "" if that begins inside a letter such as œ."""
    spellings = (word[-size:] for size in range(len(bare_ending), 0, -1))
    return next((each for each in spellings if strip_accents(each) == bare_ending), "")


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    language, path = sys.argv[1:]
    listed = [word for word in Path(path).read_text("utf-8").split() if word.isalpha() and word.islower()]
    endings = useful_endings(language, listed)
    (ENDINGS / f"{language}.txt").write_text(textwrap.fill(" ".join(endings), 110) + "\n", "utf-8")
