"""The best documents for a weighted sum of terms: MaxScore with block maxima, in windows of doc ids.

Terms are in order, the commonest first. In each window, the first few cannot lift a document over the
threshold by themselves. Only the others, the essential terms, nominate documents, and the first few are then
looked up for those that are still in the running. If any term is required, the rarest such is the one
essential term. A phrase nominates its documents itself until it has matched 2k times: before that, scores
would exclude too few of them to be worth working out.
"""

from typing import Any

from tfidf_store.errors import CorruptStoreError
from tfidf_store.kernel import cython
from tfidf_store.kernel.base.buffers import f64s, lowest_bit, objects, u8s, u32s, u64s, zeros
from tfidf_store.kernel.base.sorting import sort_between
from tfidf_store.kernel.base.types import Array, bint, f64, i64, p_f64, p_object, p_u8, p_u32, p_u64, u32, u64
from tfidf_store.kernel.postings.cursors import Cursor, cursor_on
from tfidf_store.kernel.postings.posting_list import END, PostingList
from tfidf_store.kernel.scoring.collector import LEAST_SCORE, NEGLIGIBLE, Collector
from tfidf_store.kernel.scoring.phrases import PhraseMatcher
from tfidf_store.kernel.scoring.scorers import TermScorer
from tfidf_store.kernel.scoring.terms import WeightedTerm, can_match
from tfidf_store.kernel.scoring.weights import Weights

WIDEST_WINDOW = 2048
POSTINGS_WORTH_THE_GIL = cython.declare(i64, 5000)
"""A search of fewer postings is over before another thread could take the GIL and give it back."""
SEED_COST = cython.declare(i64, 20)
"""Seeding pays if the query has this many postings for each lookup that it takes."""
MOST_POOLED_SCORERS = 64
MARGIN = cython.declare(f64, 1 - 1e-12)

NOTHING: Any = None

_idle_searches: list[Any] = []


@cython.final
@cython.cclass
class Search:
    """The working memory of one search at a time."""

    scorer_list: list[Any]
    scorers: p_object
    term_count: i64
    doc_stop: u32
    """All the terms' documents lie below it."""
    has_required: bint
    phrase_list: list[Any]
    phrases: p_object
    phrase_count: i64
    phrase_leads: bint
    """Whether the window's candidates are the first phrase's documents."""
    phrase_matches: i64
    most_led_matches: i64
    exclusion_list: list[Any]
    exclusions: p_object
    exclusion_count: i64
    has_mask: bint
    mask: p_u8
    has_boosts: bint
    boosts: p_f64
    most_boost: f64
    collector: Collector
    buffers: tuple[Any, ...]
    sums: p_f64
    marks: p_u64
    candidates: p_u32
    scores: p_f64
    candidate_count: i64
    collected: i64
    start: u32
    window: u32
    widest_window: u32

    def __init__(self) -> None:
        self.scorer_list = []
        size = WIDEST_WINDOW + 1
        self.buffers = zeros("d", size), zeros("Q", size // 64), zeros("I", size), zeros("d", size)
        self.sums = f64s(self.buffers[0])
        self.marks = u64s(self.buffers[1])
        self.candidates = u32s(self.buffers[2])
        self.scores = f64s(self.buffers[3])

    @cython.cfunc
    def open_terms(self, weighted_terms: list[WeightedTerm], part: i64, weights: Weights) -> None:
        weighted: WeightedTerm
        postings: PostingList
        order_buffer = zeros("Q", len(weighted_terms))
        order: p_u64 = u64s(order_buffer)  # Whether it is required, how rare it is, and its place.
        self.term_count = 0
        i: i64
        for i in range(len(weighted_terms)):
            weighted = weighted_terms[i]
            postings = weighted.lists[part]  # type: ignore[assignment]
            if postings is not None:
                rarity: u64 = END - postings.size
                order[self.term_count] = (cython.cast(u64, weighted.is_required) << 31 | rarity) << 32 | i
                self.term_count += 1
        sort_between(order, 0, self.term_count)
        while len(self.scorer_list) < self.term_count:
            self.scorer_list.append(TermScorer())
        self.scorers = objects(self.scorer_list)
        self.has_required = order[self.term_count - 1] >> 63 != 0
        rarest: i64 = END - (order[self.term_count - 1] >> 32 & END)
        self.doc_stop = 0
        for i in range(self.term_count):
            weighted = weighted_terms[order[i] & END]
            postings = weighted.lists[part]  # type: ignore[assignment]
            scorer: TermScorer = self.scorer_list[i]
            scorer.open(
                postings,
                weighted.weights[part] if weighted.weights else weights,
                weighted.factor,
                weighted.is_required,
            )
            # Beside a rare required term, a long list is hardly read, and measuring it pays only with reuse.
            is_hardly_read: bint = self.has_required and postings.size > 8 * rarest and not postings.uses
            if weighted.factor and (self.collector.k or self.collector.threshold) and not is_hardly_read:
                scorer.use_maxima()
            postings.uses += 1
            self.doc_stop = max(self.doc_stop, postings.doc_stop)
        for scorer in self.scorer_list[: self.term_count]:  # Each weighs the others' documents too.
            if scorer.weights.doc_stop < self.doc_stop:
                raise CorruptStoreError("a segment lies beyond the documents")

    @cython.cfunc
    def run(self) -> None:
        postings: i64 = 0
        i: i64
        for i in range(self.term_count - 1 if self.has_required else 0, self.term_count):
            postings += cython.cast(TermScorer, self.scorers[i]).cursor.postings.size
        if self.collector.k and not (
            self.has_required or self.exclusion_count or self.phrase_count or self.collector.threshold
        ):
            self._seed_threshold(postings)
        self._go_through(postings >= POSTINGS_WORTH_THE_GIL)

    @cython.cfunc
    def _seed_threshold(self, postings: i64) -> None:
        """Score the documents of a rare term first. The best of them spare most of the search's work."""
        last: i64 = self.term_count - 1
        seed: i64 = last
        while (
            seed > 0 and cython.cast(TermScorer, self.scorers[seed]).cursor.postings.size < self.collector.k
        ):
            seed -= 1
        scorer: TermScorer = self.scorer_list[seed]
        if SEED_COST * self.term_count * scorer.cursor.postings.size > postings:
            return
        collector: Collector = self.collector
        self.collector = Collector(collector.k, collector.slack, 0)
        self._swap_with_last(seed)
        self.has_required = scorer.is_required = True
        self._go_through(postings >= 4 * POSTINGS_WORTH_THE_GIL)
        self.has_required = scorer.is_required = False
        self._swap_with_last(seed)
        collector.threshold = self.collector.threshold * (1 - 1e-9)
        self.collector = collector

    @cython.cfunc
    def _swap_with_last(self, place: i64) -> None:
        listed = self.scorer_list
        listed[place], listed[self.term_count - 1] = listed[self.term_count - 1], listed[place]

    @cython.cfunc
    def _go_through(self, is_long: bint) -> None:
        cumulative_bound: f64 = 0
        scorer: TermScorer
        for scorer in self.scorer_list[: self.term_count]:
            scorer.rewind()
            cumulative_bound += scorer.upper_bound
            scorer.cumulative_bound = cumulative_bound
        self.start = 0
        self.window = min(WIDEST_WINDOW if self.collector.threshold else 128, self.widest_window)
        self.candidate_count = self.collected = 0
        while self.start < self.doc_stop or self.collected < self.candidate_count:
            self.collector.make_room()
            if is_long:
                with cython.nogil:
                    self._fill_collector()
            else:
                self._fill_collector()

    @cython.cfunc
    def close(self) -> None:
        """Report any damage that was met, and let go of the lists."""
        scorer: TermScorer
        for scorer in self.scorer_list[: self.term_count]:
            scorer.cursor.postings.require_sound()
            scorer.cursor.postings = scorer.weights = scorer.maximum_buffer = NOTHING
        for phrase in self.phrase_list:
            cython.cast(PhraseMatcher, phrase).require_sound()
        for exclusion in self.exclusion_list:
            cython.cast(Cursor, exclusion).postings.require_sound()
        del self.scorer_list[MOST_POOLED_SCORERS:]
        self.phrase_list = self.exclusion_list = self.collector = NOTHING

    @cython.cfunc
    @cython.nogil
    def _fill_collector(self) -> cython.void:
        """Go on until the documents end, or the collector needs more room."""
        while self._collect():
            threshold: f64 = self.collector.threshold / self.most_boost * MARGIN
            self.start = self._next_start(threshold)
            if self.start >= self.doc_stop:
                return
            stop: u32 = min(self.start + self.window, self.doc_stop)
            self.candidate_count = self._score_window(self.start, stop, threshold)
            self.collected = 0
            self.start = stop
            # The first windows are narrow, so that the threshold is up before much has been read.
            self.window = min(2 * self.window, self.widest_window)

    @cython.cfunc
    @cython.nogil
    def _next_start(self, threshold: f64) -> u32:
        """Return a doc id before which no further document can beat the threshold."""
        if cython.cast(TermScorer, self.scorers[self.term_count - 1]).cumulative_bound <= threshold:
            return END
        start: u32 = self.start if self.has_required else END
        i: i64
        for i in range(self.term_count - 1, -1, -1):
            if self.has_required:
                if not cython.cast(TermScorer, self.scorers[i]).is_required:
                    break
                start = cython.cast(TermScorer, self.scorers[i]).first_from(start)
            elif cython.cast(TermScorer, self.scorers[i]).cumulative_bound > threshold:
                start = min(start, cython.cast(TermScorer, self.scorers[i]).first_from(self.start))
        return start

    @cython.cfunc
    @cython.nogil
    def _score_window(self, start: u32, stop: u32, threshold: f64) -> i64:
        """List the window's documents that beat the threshold, and return how many."""
        last: i64 = self.term_count - 1
        first_essential: i64 = 0
        most: f64 = 0
        i: i64
        for i in range(self.term_count):
            cython.cast(TermScorer, self.scorers[i]).remaining_bound = most
            most += cython.cast(TermScorer, self.scorers[i]).window_bound(start, stop)
            if most <= threshold:
                first_essential = i + 1
        if first_essential > last:
            return 0

        count: i64
        self.phrase_leads = self.phrase_count > 0 and self.phrase_matches < self.most_led_matches
        if self.phrase_leads:
            first_essential = self.term_count
            count = cython.cast(PhraseMatcher, self.phrases[0]).nominate(
                start, stop, self.candidates, self.scores
            )
            self.phrase_matches += count
        elif self.has_required or first_essential == last:
            first_essential = last
            count = cython.cast(TermScorer, self.scorers[last]).nominate(
                start, stop, threshold, self.candidates, self.scores
            )
        else:
            for i in range(first_essential, self.term_count):
                cython.cast(TermScorer, self.scorers[i]).accumulate(start, stop, self.sums, self.marks)
            remaining_bound: f64 = cython.cast(TermScorer, self.scorers[first_essential]).remaining_bound
            count = self._nominate_marked(start, stop, threshold, remaining_bound)
        if self.has_mask:
            count = self._keep_allowed(count)
        while first_essential and count:
            first_essential -= 1
            count = cython.cast(TermScorer, self.scorers[first_essential]).refine(
                count, threshold, self.candidates, self.scores
            )
        return count

    @cython.cfunc
    @cython.nogil
    def _nominate_marked(self, start: u32, stop: u32, threshold: f64, remaining_bound: f64) -> i64:
        sums: p_f64 = self.sums
        candidates: p_u32 = self.candidates
        scores: p_f64 = self.scores
        count: i64 = 0
        word: i64
        for word in range((stop - start + 63) >> 6):
            marks: u64 = self.marks[word]
            self.marks[word] = 0
            while marks:
                place: i64 = 64 * word + lowest_bit(marks)
                marks &= marks - 1
                score: f64 = sums[place]
                sums[place] = 0
                candidates[count] = start + place
                scores[count] = score
                count += score + remaining_bound > threshold
        return count

    @cython.cfunc
    @cython.nogil
    def _keep_allowed(self, count: i64) -> i64:
        kept: i64 = 0
        i: i64
        for i in range(count):
            doc: u32 = self.candidates[i]
            self.candidates[kept] = doc
            self.scores[kept] = self.scores[i]
            kept += self.mask[doc] != 0
        return kept

    @cython.cfunc
    @cython.nogil
    def _collect(self) -> bint:
        """Hand the window's documents to the collector. Say whether it had room for all."""
        while self.collected < self.candidate_count:
            if not self.collector.has_room():
                return False
            doc: u32 = self.candidates[self.collected]
            score: f64 = self.scores[self.collected] * (self.boosts[doc] if self.has_boosts else 1.0)
            score = score if score > NEGLIGIBLE else LEAST_SCORE
            if score > self.collector.threshold and self._meets_conditions(doc):
                self.collector.add(doc, score)
            self.collected += 1
        return True

    @cython.cfunc
    @cython.nogil
    def _meets_conditions(self, doc: u32) -> bint:
        """Positions are read here, last, and only for a document that would enter the best k."""
        i: i64
        for i in range(self.exclusion_count):
            if cython.cast(Cursor, self.exclusions[i]).seek(doc) == doc:
                return False
        for i in range(self.phrase_leads, self.phrase_count):
            if not cython.cast(PhraseMatcher, self.phrases[i]).count_in(doc, 1):
                return False
        return True


def collect(
    collector: Collector,
    weighted_terms: list[WeightedTerm],
    part: i64,
    weights: Weights,
    phrases: list[PhraseMatcher],
    exclusions: list[PostingList],
    mask: bytes | None,
    boosts: tuple[Array, float] | None,
    window: u32,
) -> None:
    """Give the collector a part's documents that score above 0, have the phrases and are in no excluded list.

    The weights are the ranking's. The mask has a byte for each doc id, 0 if it is not allowed. The boosts are
    a factor for each doc id, and the highest of them.
    """
    if not can_match(weighted_terms, part):
        return
    search: Search
    try:
        search = _idle_searches.pop()
    except IndexError:
        search = Search()
    search.collector = collector
    search.open_terms(weighted_terms, part, weights)
    doc_stop: i64 = search.doc_stop
    search.phrase_list = [cython.cast(PhraseMatcher, phrase, typecheck=True) for phrase in phrases]
    search.phrases = objects(search.phrase_list)
    search.phrase_count = len(phrases)
    search.phrase_matches = 0
    search.most_led_matches = 2 * collector.k or END
    search.exclusion_list = [cursor_on(postings) for postings in exclusions]
    search.exclusions = objects(search.exclusion_list)
    search.exclusion_count = len(exclusions)
    search.has_mask = mask is not None
    search.has_boosts = boosts is not None
    search.most_boost = 1
    if (mask is not None and len(mask) < doc_stop) or (boosts is not None and len(boosts[0]) < doc_stop):
        raise CorruptStoreError("a segment lies beyond the documents")
    if mask is not None:
        search.mask = u8s(mask)
    if boosts is not None:
        search.boosts = f64s(boosts[0])
        search.most_boost = max(boosts[1], 1.0)
    search.widest_window = max(1, min(window, WIDEST_WINDOW))
    search.run()
    search.close()
    _idle_searches.append(search)
