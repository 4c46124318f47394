"""A ranking's formulas, written out."""

from tfidf_store import BM25, TfIdf

_TFS = {"log": "1 + ln(count)", "relative": "count / length", "count": "count", "binary": "1"}
_IDFS = {"smooth": "ln((1 + N) / (1 + df)) + 1", "plain": "ln(N / df)", "none": "1"}


def tf_formula(ranking: TfIdf | BM25) -> str:
    if isinstance(ranking, BM25):
        return f"count / (count + {ranking.k1:g} × (1 - {ranking.b:g} + {ranking.b:g} × length / mean))"
    return _TFS[ranking.tf] + (", or 0 if absent" if ranking.tf in ("log", "binary") else "")


def idf_formula(ranking: TfIdf | BM25) -> str:
    return "ln(1 + (N - df + 0.5) / (df + 0.5))" if isinstance(ranking, BM25) else _IDFS[ranking.idf]
