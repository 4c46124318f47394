"""From tokens to segments, and the counts that go with them."""
