"""Random lines that are hard to tokenise."""

from random import Random

PIECES = [
    *["The", "the", "US", "us", "Paris", "eau", "l'eau", "don't", "well-known", "Été", "été"],
    *["Mr", "M", "No", "Art", "U.S", "3", "5,300", "1.5", "1990's"],
    *'.....,,?!:;()"%&/-',
    *" " * 40,
]
ODD_PIECES = [*"’'`“\u0301\u200d\u200b\u202e\x00\x1f\x85\xa0❤\ufe0f👩中ก\u0e34한İß", "DOTMULTI"]


def random_lines(seed, pieces):
    rng = Random(seed)
    return ["".join(rng.choices(pieces, k=rng.randint(0, 14))) for _ in range(400)]
