"""Random n-gram models, and a backoff scorer that is a dict and a recursion."""

WORDS = "abcd"


def random_model(rng, order, backend="chiasm"):
    """N-gram to (log probability, backoff), with holes. Eighths add up exactly."""
    ngrams = {(word,) for word in ["<s>", "</s>", *WORDS]}
    words = [*WORDS, "<unk>"] if rng.random() < 0.7 else WORDS
    for _ in range(rng.randint(3, 25)):
        sentence = ("<s>", *rng.choices(words, k=rng.randint(1, order + 2)), "</s>")
        start = rng.randrange(len(sentence))
        ngram = sentence[start : start + rng.randint(1, order)]
        ngrams |= {ngram, *((word,) for word in ngram)}
        if backend == "kenlm":  # It refuses missing prefixes, and many missing suffixes.
            ngrams |= {ngram[i:j] for j in range(len(ngram) + 1) for i in range(j)}
    return {
        ngram: (-rng.randint(1, 40) / 8, rng.choice([0, 0, -3, -1, 1]) / 8 * (len(ngram) < order))
        for ngram in sorted(ngrams)
    }


def arpa(model, order):
    sections = [[ngram for ngram in model if len(ngram) == n] for n in range(1, order + 1)]
    lines = ["\\data\\", *(f"ngram {n}={len(s)}" for n, s in enumerate(sections, 1))]
    for n, section in enumerate(sections, 1):
        lines += ["", f"\\{n}-grams:"]
        for ngram in section:
            log_prob, backoff = model[ngram]
            lines.append(f"{log_prob}\t{' '.join(ngram)}" + (f"\t{backoff}" if backoff else ""))
    return "\n".join([*lines, "", "\\end\\", ""])


def backed_off(model, ngram):
    if ngram in model:
        return model[ngram][0]
    if len(ngram) == 1:
        return -100
    return model.get(ngram[:-1], (0, 0))[1] + backed_off(model, ngram[1:])


def expected_scores(model, words):
    known = ("<s>", *(word if word in WORDS else "<unk>" for word in words), "</s>")
    return [backed_off(model, known[:end]) for end in range(2, len(known) + 1)]
