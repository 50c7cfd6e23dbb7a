"""The code under test."""


def unique(words):
    """Return the words in order, each only once."""
    seen = set()
    result = []
    for word in words:
        if word not in seen:
            seen.add(word)
            result.append(word)
    return result


def index(text):
    """Return the different words of a text, in lower case."""
    return unique(text.lower().split())
