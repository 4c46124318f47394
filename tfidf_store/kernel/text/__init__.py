"""From UTF-8 to words and tokens, and from words to matches and near spellings."""
