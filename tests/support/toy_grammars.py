"""Model-written grammars whose search and model errors are known."""

RULES = """\
[X] ||| le ||| the ||| LogProb=-0.1
[X] ||| chat ||| cat ||| LogProb=-0.1
[X] ||| chat ||| tomcat ||| LogProb=-2 Rare=1
[X] ||| noir ||| black ||| LogProb=-0.1
[X] ||| dort ||| sleeps ||| LogProb=-0.1
[X] ||| chien ||| dog ||| LogProb=-0.1
[X] ||| [X,1] noir ||| black [1] ||| LogProb=-0.05
"""
WEIGHTS = {"LogProb": 1, "Rare": -0.5, "PassThrough": -10, "LanguageModel": 1}
# Alone, `x` is likelier than `y` and `z`; only the next word shows which was right.
GARDEN_PATH = """\
[X] ||| a ||| x
[X] ||| a ||| y
[X] ||| a ||| z
[X] ||| b ||| end
"""
ARPA = """\
\\data\\
ngram 1=7
ngram 2=2

\\1-grams:
-99 <s> 0
-1 </s>
-9 <unk>
-1 x 0
-2 y 0
-3 z 0
-6 end 0

\\2-grams:
-2.5 y end
-0.5 z end

\\end\\
"""
