"""Parses English lines into CoNLL-U. Run it with a Python that has spaCy's en_core_web_sm."""

import html
import sys

import spacy


def main() -> None:
    parser = spacy.load("en_core_web_sm", exclude=["ner", "lemmatizer"])
    for line in parser.pipe(html.unescape(line.strip()) for line in sys.stdin):
        for sentence in line.sents:
            for word in sentence:
                head = 0 if word.head == word else word.head.i - sentence.start + 1
                row = word.i - sentence.start + 1, word.text.strip() or "_", "_", word.pos_
                print(*row, word.tag_, "_", head, word.dep_, "_", "_", sep="\t")
            print()


if __name__ == "__main__":
    main()
