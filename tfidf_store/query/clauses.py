"""From a query's items to its tree: what scores, what is required, and what is excluded."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from tfidf_store.query.grammar import Item, Text, with_runs_joined
from tfidf_store.query.plain import loose_words, simple_tokens
from tfidf_store.query.tree import (
    MAX_COMPOUNDS,
    Compound,
    Group,
    InField,
    Node,
    Phrase,
    Query,
    grouped,
    in_field,
)
from tfidf_store.query.words import Interpreter, QueryWord, is_in_name, without_negated_verbs


class Clause(NamedTuple):
    """It holds if all the required nodes do, or else any optional one, and no excluded one."""

    required: list[Node]
    optional: list[Node]
    excluded: list[Node]


def query_of(
    items: list[Item],
    interpreter: Interpreter,
    needs_all: bool,
    function_words: frozenset[str],
    may_take_shortcut: bool,
) -> Query:
    """Loose function words are left out, unless the query has nothing else."""
    builder = _Builder(interpreter, needs_all, function_words, function_words, may_take_shortcut)
    query = builder.query(items)
    if function_words and not builder.has_content:
        return _Builder(interpreter, needs_all, function_words, frozenset(), may_take_shortcut).query(items)
    return query


class _Builder:
    """Goes through the items once, and gathers the words that are not excluded."""

    def __init__(
        self,
        interpreter: Interpreter,
        needs_all: bool,
        function_words: frozenset[str],
        dropped: frozenset[str],
        may_take_shortcut: bool,
    ) -> None:
        self._analyzer = interpreter.analyzer
        self._interpreter = interpreter
        self._needs_all = needs_all
        self._function_words, self._dropped = function_words, dropped
        self._quoted: set[str] = set()
        self._may_take_shortcut = may_take_shortcut
        self._scored: list[Node] = []
        self._shown: list[Node] = []
        self._compounds: dict[Node, Compound] = {}
        self.has_content = False
        """Whether anything but loose function words scores."""

    def query(self, items: list[Item]) -> Query:
        required, optional, excluded = self._clause(items, None, False, is_whole=True)
        # A match has a scored node anyway, which is all that most optional nodes ask. But a word that is
        # negated twice scores too.
        if not required and (not all(map(_is_any_word, optional)) or any(map(_has_negation, excluded))):
            required = _parts(grouped("or", optional))
        return Query(
            self._scored, required, excluded, self._shown, list(self._compounds.values()), self._quoted
        )

    def _clause(
        self, items: list[Item], outer: str | None, is_negated: bool, is_whole: bool = False
    ) -> Clause:
        clause = Clause([], [], [])
        for item in with_runs_joined(items):
            body, sign, field = item
            if isinstance(body, Text) and not (sign or body.is_quoted):
                if not (is_whole and self._add_by_shortcut(body, field, clause)):
                    self._add_loose(body, field or outer, is_negated, is_whole, clause)
            elif node := self._node(item, outer, is_negated):
                is_binding = body.is_quoted if isinstance(body, Text) else body.operator == "AND"
                if not (sign == "+" or is_binding or self._needs_all or _is_negation(node)):
                    clause.optional.append(node)
                    continue
                for part in _parts(node):
                    if isinstance(part, Group) and part.operator == "not":
                        clause.excluded.extend(part.parts)
                    else:
                        clause.required.append(part)
        return clause

    def _node(self, item: Item, outer: str | None, is_negated: bool) -> Node | None:
        """Return what a document must have for an item to hold, or None if the item has no word."""
        body, field, is_negated = item.body, item.field or outer, is_negated != (item.sign == "-")
        if isinstance(body, Text):
            node = self._words_in_a_row(body, field, is_negated)
        else:
            if body.operator:
                parts = [self._node(each, field, is_negated) for each in body.items]
                node = grouped("and" if body.operator == "AND" else "or", parts)
            else:
                required, optional, excluded = self._clause(body.items, field, is_negated)
                negation = Group("not", tuple(excluded)) if excluded else None
                node = grouped("and", [*required, None if required else grouped("or", optional), negation])
            node = node and self._interpreter.counted(node)
        return Group("not", (node,)) if node and item.sign == "-" else node

    def _words_in_a_row(self, text: Text, field: str | None, is_negated: bool) -> Node | None:
        """Return the condition for a phrase, or for a word that has an operator."""
        if self._may_take_shortcut and not text.mark and (tokens := simple_tokens(text.text, self._analyzer)):
            whole = Phrase(tuple(tokens), text.slop) if len(tokens) > 1 else tokens[0]
            self._note_quoted(text, tokens, is_negated)
            if not is_negated:
                self._scored += _all_in(tokens, field)
                self._shown += _all_in([whole] if text.slop is None else tokens, field)
                self.has_content = True
            return in_field(whole, field)

        interpreter = self._interpreter
        query_words = interpreter.query_words(text, is_negated or text.is_quoted)
        marked = query_words[-1:] if text.mark else []
        row = query_words[: len(query_words) - len(marked)]
        words = [each.word for each in row]
        self._note_quoted(text, (token for word in words for token in word.tokens + word.extras), is_negated)
        phrase = row[0].condition if len(row) == 1 else interpreter.in_a_row(words, text.slop)
        if not is_negated:
            self._score(query_words, field)
            self._note_compounds(interpreter.compounds(text.text, query_words), field)
            self.has_content |= bool(query_words)
            is_shown_whole = len(row) > 1 and text.slop is None
            shown = [node for each in (marked if is_shown_whole else query_words) for node in each.scored]
            self._shown += _all_in([*shown, phrase] if is_shown_whole and phrase else shown, field)
        # Without its star a stop word would ask for nothing, and a star never loses a match.
        conditions = [each.condition for each in marked if is_negated or each.word.tokens]
        node = grouped("and", [phrase, *conditions])
        return node and in_field(node, field)

    def _add_by_shortcut(self, text: Text, field: str | None, clause: Clause) -> bool:
        """Do as `_add_loose` does for optional words outside any group. Return False if that is needed."""
        if text.mark or self._needs_all or not self._may_take_shortcut:
            return False
        tokens, compounds = loose_words(text.text, self._analyzer, self._dropped)
        if not tokens:
            return False
        for nodes in (self._scored, self._shown, clause.optional):
            nodes += _all_in(tokens, field)
        self._note_compounds(compounds, field)
        self.has_content = True
        return True

    def _add_loose(
        self, text: Text, field: str | None, is_negated: bool, is_whole: bool, clause: Clause
    ) -> None:
        """Any part of a word makes a match of the whole query. A group asks for the word itself."""
        analyzer, dropped = self._analyzer, self._dropped
        kept = without_negated_verbs(text.text + text.mark, analyzer)
        text = text._replace(text=kept.removesuffix(text.mark))
        typed = self._interpreter.query_words(text, is_negated)
        query_words = [
            each._replace(scored=[])
            if each.word.spelling in dropped and _can_be_dropped(each, text.text)
            else each
            for each in typed
        ]
        ngrams = []
        if not is_negated:
            ngrams = self._score(query_words, field)
            self._note_compounds(self._interpreter.compounds(text.text, typed), field)
        # A fixed vocabulary may know a word only as part of an n-gram.
        holders: dict[Node, Node] = {
            stem: ngram for ngram in ngrams for stem in ngram.split(" ") if not analyzer.allowed([stem])
        }
        for word, scored, condition, is_prefix in query_words:
            is_slight = is_prefix and (not word.tokens or word.spelling in self._function_words)
            if scored and self._needs_all and not is_slight:
                clause.required.append(in_field(holders.get(condition, condition), field))
            else:
                clause.optional.extend(_all_in(scored if is_whole or not scored else [condition], field))
            if scored and not is_negated:
                self._shown += _all_in(scored, field)
                self.has_content |= not is_slight
        self._shown += _all_in([*holders.values()], field)

    def _score(self, query_words: list[QueryWord], field: str | None) -> list[str]:
        """Let some neighbouring words score, and return the n-grams that they form."""
        analyzer, ngrams = self._analyzer, []
        if analyzer.ngrams > 1:
            stems = [each.word.tokens[0] for each in query_words if not each.is_prefix]
            ngrams = analyzer.allowed(analyzer.ngrams_of(stems))
        # Parts come last, so that `expand` finds neighbouring words side by side.
        own = [node for each in query_words for node in each.scored[: -len(each.word.extras) or None]]
        parts = [part for each in query_words for part in each.word.extras]
        self._scored += _all_in([*own, *ngrams, *parts], field)
        return ngrams

    def _note_quoted(self, text: Text, tokens: Iterable[str], is_negated: bool) -> None:
        if text.is_quoted:
            self._quoted.update([f"-{token}" for token in tokens] if is_negated else tokens)

    def _note_compounds(self, compounds: Iterable[Compound], field: str | None) -> None:
        for intact, scored, typed in compounds:
            if len(self._compounds) == MAX_COMPOUNDS:
                return
            compound = Compound(in_field(intact, field), tuple(_all_in(scored, field)), typed)
            self._compounds.setdefault(compound.intact, compound)


def _can_be_dropped(query_word: QueryWord, text: str) -> bool:
    """A function word stays if it may be unfinished, or is part of a name such as `a.out`."""
    return not (query_word.is_prefix or is_in_name(query_word.word, text))


def _all_in(nodes: Sequence[Node], field: str | None) -> Sequence[Node]:
    return [in_field(node, field) for node in nodes] if field else nodes


def _parts(node: Node | None) -> list[Node]:
    """Return the nodes that must all hold for this one to."""
    return [*node.parts] if isinstance(node, Group) and node.operator == "and" else [node] if node else []


def _is_negation(node: Node) -> bool:
    return all(isinstance(part, Group) and part.operator == "not" for part in _parts(node))


def _has_negation(node: Node) -> bool:
    return isinstance(node, Group) and (node.operator == "not" or any(map(_has_negation, node.parts)))


def _is_any_word(node: Node) -> bool:
    if isinstance(node, Group):
        return node.operator == "or" and all(map(_is_any_word, node.parts))
    return not isinstance(node.node if isinstance(node, InField) else node, Phrase)
