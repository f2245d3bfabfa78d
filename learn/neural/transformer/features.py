"""The names of the Transformers' features. This module needs none of their libraries."""

# Each network's log10 probability.
FORWARD, BACKWARD = "TransformerForward", "TransformerBackward"
# Probabilities favour short translations. This count of pieces makes up for it.
LENGTH = "TransformerLength"
# The words that only the networks support. The search has its own, fixed weight for them.
ONLY = "TransformerOnly"
# The grammar's advice, by the kind of n-gram: one piece; several; any with a piece of an unknown
# word, which the grammar only copies; and any within words that the user has asked for.
PIECE, PHRASE, COPY, REQUIRED = "AdvicePiece", "AdvicePhrase", "AdviceCopy", "AdviceRequired"
