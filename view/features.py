"""What each of chiasm's features means, in a line."""

_MEANINGS = {
    "AdviceCopy": "the grammar's support for the pieces of unknown words, which it only copies",
    "AdvicePhrase": "the grammar's support for the output's runs of two to four pieces",
    "AdvicePiece": "the grammar's support for the output's pieces",
    "AdviceRequired": "the pieces of terms and corrections that the output has",
    "Alternation": "log share of the words that change their affix as the inflected ones do",
    "CharacterModel": "log probability of the words' characters",
    "ClassModel": "log probability of the words' classes",
    "CopiedLetters": "letters of the lower-case words that are copied",
    "CopiedName": "names and other such tokens that are copied",
    "CopiedTaught": "copied words that an update has taught",
    "Correction": "a translation stored by `update`",
    "CountEF": "log count of each rule",
    "Dropped": "information of the source words that their rules leave untranslated",
    "EgivenF": "cost of each target, among its source's rules",
    "EgivenFCoherent": "cost of each target, among its source's occurrences",
    "ExactMatch": "a translation stored in the corpus",
    "FgivenE": "cost of each source, among its target's rules",
    "Glue": "pieces joined in order, with no rule",
    "Inflected": "forms that the corpus never has for their source words",
    "Invented": "information of the target words that nothing in their rules' sources causes",
    "IsRareFE": "rules seen at most twice",
    "IsSingletonF": "rules whose source was seen once",
    "IsSingletonFE": "rules seen once",
    "JointModel": "log probability of the words with their linked source words",
    "LanguageModel": "log probability of the words: fluency",
    "LanguageModel_OOV": "words that the language model lacks",
    "LatticeCost": "score of the path through a lattice",
    "LexEgivenF": "word-for-word cost of the target, given the source",
    "LexFgivenE": "word-for-word cost of the source, given the target",
    "LogProb": "log probability of the rules",
    "MarkedRule": "rules that only the Transformer supports, once for each source word",
    "NetworkWord": "target words that only the Transformer supports",
    "NeuralBackward": "a network's score of the target, from the right",
    "NeuralForward": "a network's score of the target, from the left",
    "NeuralInverse": "a network's score of the source, given the target",
    "NeuralLength": "target words, to offset the networks' brevity",
    "NeuralLexical": "a network's score of each source word's translation",
    "PassThrough": "source words that are copied",
    "Pinned": "terms, literals and paired marks that no rule of the corpus gave",
    "Reordering": "rules that change the order",
    "Rules": "rules used",
    "SampleCountF": "log count of each rule's source",
    "StemCount": "log count of the source of each inflected word",
    "StemShare": "log share of each inflected stem, among its source's translations",
    "TaggedConstituent": "stretches of markup that one node spans",
    "TransformerBackward": "a Transformer's log probability, written from the right",
    "TransformerDropped": "`Dropped` again, to weigh against the Transformer's score",
    "TransformerForward": "a Transformer's log probability, written from the left",
    "TransformerLength": "target pieces, to offset the Transformers' brevity",
    "TransformerOnly": "`NetworkWord` again, to offset its cost",
    "TransformerUntaught": "new words of corrections that the output lacks",
    "Transliterated": "unknown names that are respelled",
    "Transliteration": "log odds of each name's spelling, against the likeliest",
    "TwoGaps": "rules with two gaps",
    "UnlinkedE": "target words with no link",
    "UnlinkedF": "source words with no link",
    "UpdateLM": "how much likelier the updates make the words",
    "UpdateRule": "rules learned from updates",
    "WordBias": "how well the words suit the development set",
    "WordPenalty": "−0.434 for each target word",
}


def meaning(feature: str) -> str:
    """Empty for a user's own feature. A name may end in that of a corpus, or in a number."""
    known = [name for name in _MEANINGS if f"{feature}_".startswith(f"{name}_")]
    if not known:
        return ""
    name = max(known, key=len)
    suffix = feature[len(name) + 1 :]
    return _MEANINGS[name] + (f", in {suffix}" if suffix and not suffix.isdecimal() else "")
