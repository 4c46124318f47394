"""`python -m tfidf_store` is the `tfidf-store` command."""

from tfidf_store.cli import main

if __name__ == "__main__":
    main()
